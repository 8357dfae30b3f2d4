//! The library's templates: `@list`, `@for`, `@if` and `$name`, as docs/library.md describes them.

use std::collections::HashMap;

type Row = Vec<String>;
type Bindings = Vec<(String, String)>;

#[derive(Default)]
pub struct Expander {
    lists: HashMap<String, Vec<Row>>,
}

impl Expander {
    /// Appends the expansion of one file to `out`. Its lists stay defined for later files.
    pub fn expand(&mut self, source: &str, out: &mut String) -> Result<(), String> {
        self.expand_lines(&logical_lines(source), &mut Bindings::new(), out)
    }

    fn expand_lines(&mut self, mut lines: &[String], bindings: &mut Bindings, out: &mut String) -> Result<(), String> {
        while let Some((line, rest)) = lines.split_first() {
            lines = rest;
            let Some((directive, argument)) = directive(line) else {
                out.push_str(&substitute(line, bindings)?);
                out.push('\n');
                continue;
            };
            let malformed = || format!("malformed directive: {line}");
            match directive {
                "list" => {
                    let (name, rows) = argument.split_once(" = ").ok_or_else(malformed)?;
                    let rows = self.rows(rows, bindings)?;
                    self.lists.insert(name.to_owned(), rows);
                }
                "for" => {
                    let (names, rows) = argument.split_once(" in ").ok_or_else(malformed)?;
                    let (body, _) = take_block(&mut lines).ok_or_else(malformed)?;
                    let outer = bindings.len();
                    for row in self.rows(rows, bindings)? {
                        let values = row.into_iter().chain(std::iter::repeat(String::new()));
                        bindings.extend(names.split(';').map(|name| name.trim().to_owned()).zip(values));
                        self.expand_lines(body, bindings, out)?;
                        bindings.truncate(outer);
                    }
                }
                "if" => {
                    let (left, right, wanted) = match (argument.split_once(" =="), argument.split_once(" !=")) {
                        (Some((left, right)), _) => (left, right, true),
                        (_, Some((left, right))) => (left, right, false),
                        _ => return Err(malformed()),
                    };
                    let left = substitute(left, bindings)?;
                    let matches = self.rows(right, bindings)?.iter().any(|row| row[0] == left);
                    let (then, otherwise) = take_block(&mut lines).ok_or_else(malformed)?;
                    self.expand_lines(if matches == wanted { then } else { otherwise }, bindings, out)?;
                }
                _ => return Err(malformed()),
            }
        }
        Ok(())
    }

    fn rows(&self, text: &str, bindings: &Bindings) -> Result<Vec<Row>, String> {
        let mut rows = Vec::new();
        for row in split_unquoted(text, '|') {
            if let Some(name) = row.strip_prefix('@') {
                let name = substitute(name, bindings)?;
                rows.extend_from_slice(self.lists.get(&name).ok_or(format!("no list is called {name}"))?);
            } else {
                let fields = split_unquoted(row, ';').map(|field| substitute(field.trim_matches('`'), bindings));
                rows.push(fields.collect::<Result<_, _>>()?);
            }
        }
        Ok(rows)
    }
}

/// The lines without comments or blanks; a directive's rows continue on lines that start with `|`.
fn logical_lines(source: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in source.lines() {
        let line = line.split_once("//").map_or(line, |(code, _)| code).trim();
        match lines.last_mut() {
            Some(last) if last.starts_with('@') && line.starts_with('|') => {
                let is_first_row = last.ends_with(" in") || last.ends_with(" =");
                last.push_str(if is_first_row { &line[1..] } else { line });
            }
            _ if line.is_empty() => {}
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn directive(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix('@')?;
    Some(line.split_once(' ').unwrap_or((line, "")))
}

/// Takes the lines up to the matching `@end`, split at its `@else`.
fn take_block<'a>(lines: &mut &'a [String]) -> Option<(&'a [String], &'a [String])> {
    let all = *lines;
    let mut depth = 0;
    let mut middle = None;
    for (index, line) in all.iter().enumerate() {
        match directive(line).map(|(name, _)| name) {
            Some("for" | "if") => depth += 1,
            Some("else") if depth == 0 => middle = Some(index),
            Some("end") if depth == 0 => {
                *lines = &all[index + 1..];
                return Some(middle.map_or((&all[..index], &[]), |middle| (&all[..middle], &all[middle + 1..index])));
            }
            Some("end") => depth -= 1,
            _ => {}
        }
    }
    None
}

fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '`';
        c == separator && !quoted
    })
    .map(str::trim)
}

fn substitute(line: &str, bindings: &Bindings) -> Result<String, String> {
    if line.contains("spirv_asm") {
        return Ok(line.into());
    }
    let mut pieces = line.split('$');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            Some(braced) => braced,
            None => piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len())),
        };
        let binding = bindings.iter().rev().find(|(bound, _)| bound == name);
        out.push_str(&binding.ok_or_else(|| format!("${name} is not bound in: {line}"))?.1);
        out.push_str(rest);
    }
    Ok(out)
}
