//! Splits MSL into tokens that can be edited and joined again without moving any line.

use std::ops::Range;

pub struct Token<'s> {
    /// White space, comments and preprocessor lines.
    leading: &'s str,
    pub text: &'s str,
    pub line: usize,
    pub before: String,
    pub replacement: Option<String>,
    pub after: String,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

pub struct Tokens<'s>(pub Vec<Token<'s>>);

fn leading_length(text: &str) -> usize {
    let mut rest = text.trim_start();
    loop {
        if rest.starts_with("//") || rest.starts_with('#') {
            let mut ends = rest.match_indices('\n').map(|(at, _)| at);
            rest = &rest[ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len())..];
        } else if rest.starts_with("/*") {
            rest = rest.split_once("*/").map_or("", |(_, after)| after);
        } else {
            return text.len() - rest.len();
        }
        rest = rest.trim_start();
    }
}

fn token_length(text: &str) -> usize {
    let word_end = |c: char| !c.is_alphanumeric() && c != '_';
    match text.chars().next() {
        None => 0,
        Some('"') => text[1..].find('"').map_or(text.len(), |at| at + 2),
        Some(first) if !word_end(first) => text.find(word_end).unwrap_or(text.len()),
        Some(_) if text.starts_with("::") || text.starts_with("&&") || text.starts_with("->") => 2,
        Some(first) => first.len_utf8(),
    }
}

impl<'s> Tokens<'s> {
    /// The last token is empty.
    pub fn of(mut source: &'s str) -> Tokens<'s> {
        let mut tokens = Vec::new();
        let mut line = 1;
        loop {
            let (leading, rest) = source.split_at(leading_length(source));
            let (text, rest) = rest.split_at(token_length(rest));
            line += leading.matches('\n').count();
            tokens.push(Token { leading, text, line, before: String::new(), replacement: None, after: String::new() });
            if text.is_empty() {
                return Tokens(tokens);
            }
            source = rest;
        }
    }

    pub fn last(&self) -> usize {
        self.0.len() - 1
    }

    pub fn text(&self, at: usize) -> &'s str {
        self.0.get(at).map_or("", |token| token.text)
    }

    pub fn starts_attribute(&self, at: usize) -> bool {
        self.text(at) == "[" && self.text(at + 1) == "["
    }

    /// The bracket that closes the one at `open`, or `open` itself for any other token.
    /// A `<` counts as a bracket if only types and numbers stand before its `>`.
    pub fn closing(&self, open: usize) -> usize {
        let close = match self.text(open) {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            "<" => return self.closing_angle(open).unwrap_or(open),
            _ => return open,
        };
        let mut depth = 0;
        let found = (open..self.last()).find(|&at| {
            depth += i32::from(self.text(at) == self.text(open)) - i32::from(self.text(at) == close);
            depth == 0
        });
        found.unwrap_or(self.last())
    }

    fn closing_angle(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for at in open..self.last() {
            match self.text(at) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(at),
                ">" => depth -= 1,
                "," | "::" | "*" | "&" => {}
                text if text.starts_with(|c: char| c.is_alphanumeric() || c == '_') => {}
                _ => break,
            }
        }
        None
    }

    /// The positions in `range` that are outside brackets, with each opening bracket.
    pub fn outer(&self, range: Range<usize>) -> Vec<usize> {
        let positions = std::iter::successors(Some(range.start), |&at| Some(self.closing(at) + 1));
        positions.take_while(|&at| at < range.end).collect()
    }

    /// The parts of `range` between its outer commas.
    pub fn list(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let commas = self.outer(range.clone()).into_iter().filter(|&at| self.text(at) == ",");
        let mut start = range.start;
        let parts = commas.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    pub fn joined(&self, range: Range<usize>) -> String {
        range.map(|at| self.text(at)).collect::<Vec<_>>().join(" ")
    }

    pub fn replace(&mut self, at: usize, text: &str) {
        self.0[at].replacement = Some(text.to_string());
    }

    pub fn erase(&mut self, range: Range<usize>) {
        for token in &mut self.0[range] {
            (token.before, token.replacement, token.after) = (String::new(), Some(String::new()), String::new());
        }
    }

    pub fn into_source(self) -> String {
        let parts = self.0.iter().map(|token| {
            [token.leading, &token.before, token.replacement.as_deref().unwrap_or(token.text), &token.after]
        });
        parts.flatten().collect()
    }
}
