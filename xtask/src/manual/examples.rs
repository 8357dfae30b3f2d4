//! Finds a page's examples, and makes programs of those that are fragments.

use super::items::{self, Item, words};

/// What the manual marks Slang with. It marks the host's code as C++.
const LANGUAGES: [&str; 9] = ["", "slang", "hlsl", "csharp", "c#", "glsl", "swift", "rust", "cpp"];

const KERNEL: &str = "[shader(\"compute\")] [numthreads(1, 1, 1)]";

pub struct Example {
    pub line: usize,
    text: String,
    items: Vec<Item>,
}

pub fn in_page(page: &str) -> Vec<Example> {
    let (mut examples, mut lines) = (Vec::new(), page.lines().enumerate());
    while let Some((number, line)) = lines.next() {
        let Some((margin, language)) = line.split_once("```") else { continue };
        if !margin.chars().all(|it| it == ' ' || it == '>') {
            continue;
        }
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| !line.contains("```"));
        let unquoted =
            body.map(|line| if margin.contains('>') { line.trim_start().trim_start_matches('>') } else { line });
        let text = fill_gaps(&without_comments(&unquoted.collect::<Vec<_>>().join("\n")));
        if LANGUAGES.contains(&language.trim_matches(['`', ' ']).to_lowercase().as_str()) && text.contains([';', '{']) {
            examples.push(Example { line: number + 1, items: items::split(&text), text });
        }
    }
    examples
}

fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(at) = text.find(['/', '"']) {
        let (before, rest) = text.split_at(at);
        let length_to = |end: &str| rest[1..].find(end).map_or(rest.len(), |it| it + 1 + end.len());
        kept += before;
        text = match rest.get(..2) {
            Some("//") => &rest[rest.find('\n').unwrap_or(rest.len())..],
            Some("/*") => &rest[length_to("*/")..],
            _ => {
                let (copied, rest) = rest.split_at(if rest.starts_with('"') { length_to("\"") } else { 1 });
                kept += copied;
                rest
            }
        };
    }
    kept + text
}

/// The manual writes `...` for what does not matter.
fn fill_gaps(text: &str) -> String {
    const GAPS: [(&str, &str); 5] = [("= ...", "= {}"), ("= ;", "= {};"), (", ...)", ")"), ("...;", ""), ("...", "")];
    let fill = |line: &str| match line.trim_start().starts_with('#') {
        true => line.to_owned(),
        false => GAPS.iter().fold(line.to_owned(), |line, (gap, filling)| line.replace(gap, filling)),
    };
    text.split_inclusive('\n').map(fill).collect()
}

fn joined<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    items.into_iter().map(|item| format!("{}\n", item.0)).collect()
}

impl Example {
    pub fn declarations(&self) -> impl Iterator<Item = Item> {
        self.items.iter().filter(|item| !item.is_statement()).cloned()
    }

    /// The latest of the page's earlier declarations that it names, directly or through others, and does not replace.
    fn context(&self, earlier: &[Item]) -> String {
        let mut declared: Vec<&str> = self.items.iter().filter_map(Item::name).collect();
        let mut named: Vec<&str> = words(&self.text).collect();
        let mut needed = Vec::new();
        for item in earlier.iter().rev() {
            if let Some(name) = item.name().filter(|name| named.contains(name) && !declared.contains(name)) {
                declared.push(name);
                named.extend(words(&item.0));
                needed.push(item);
            }
        }
        joined(needed.into_iter().rev())
    }

    /// The programs that it may stand for, the likeliest first.
    pub fn forms(&self, earlier: &[Item]) -> Vec<String> {
        let (statements, declarations): (Vec<_>, Vec<_>) = self.items.iter().partition(|item| item.is_statement());
        let is_member =
            |item: &&Item| words(&item.0).take(3).any(|it| ["property", "__init", "__subscript"].contains(&it));
        let mut forms = Vec::new();
        if self
            .items
            .iter()
            .any(|item| is_member(&item) && !item.0.starts_with("struct") && !item.0.starts_with("interface"))
        {
            forms.push(format!("struct Example {{\n{}\n}}\n", self.text));
        }
        let is_whole = super::has_entry_point(&self.text);
        if !statements.is_empty() && !is_whole {
            forms.push(format!("{}{KERNEL} void example() {{\n{}}}\n", joined(declarations), joined(statements)));
        }
        forms.push(match self.text.contains("[shader(") {
            true => self.text.clone(),
            false => self.text.replacen("[numthreads(", "[shader(\"compute\")] [numthreads(", 1),
        });
        let context = self.context(earlier);
        let lacks_a_name = |form: &str| super::ours(form).is_err_and(|error| error.contains("undefined identifier"));
        forms
            .into_iter()
            .map(|form| if lacks_a_name(&form) { format!("{context}{form}\n") } else { form + "\n" })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fragment_goes_into_a_kernel_after_the_declarations_that_it_needs() {
        let page =
            "```hlsl\nstruct A { int a; } struct Unused {}\n```\n```bash\nls;\n```\n> ```\n> A x = ...; // text\n> ```";
        let [first, second] = &in_page(page)[..] else { panic!("two examples are Slang") };
        let forms = second.forms(&first.declarations().collect::<Vec<_>>());
        assert_eq!(forms[0], format!("struct A {{ int a; }}\n{KERNEL} void example() {{\nA x = {{}};\n}}\n\n"));
    }
}
