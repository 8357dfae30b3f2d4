//! Cuts Slang text into declarations and statements by its brackets alone, since it may not parse.

use crate::tree::{Node, Role, ValueType};

const TYPE_WORDS: [&str; 7] = ["struct", "class", "interface", "enum", "namespace", "typealias", "cbuffer"];
const FILE_WORDS: [&str; 15] = [
    "extension",
    "typedef",
    "import",
    "module",
    "implementing",
    "__include",
    "uniform",
    "groupshared",
    "static",
    "extern",
    "export",
    "public",
    "internal",
    "func",
    "__generic",
];
const STATEMENT_WORDS: [&str; 12] =
    ["if", "else", "for", "while", "do", "switch", "return", "defer", "try", "catch", "let", "var"];

#[derive(Clone)]
pub struct Item(pub String);

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// `text` has no comments.
pub fn split(text: &str) -> Vec<Item> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    for (at, character) in text.char_indices() {
        quote = match (quote, character) {
            (None, '"' | '\'') => Some(character),
            (Some(open), _) if character == '\n' || character == open && !text[..at].ends_with('\\') => None,
            _ => quote,
        };
        let in_string = quote.is_some();
        let is_directive = text[start..].trim_start().starts_with('#');
        if !in_string && !is_directive {
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        }
        let goes_on = || {
            let rest = text[at + 1..].trim_start();
            rest.starts_with([';', ',']) || ["else", "catch"].iter().any(|word| rest.starts_with(word))
        };
        let ends = match character {
            '\n' => is_directive && text[start..at].contains('#') && !text[..at].ends_with('\\'),
            ';' | '}' => !is_directive && !in_string && depth <= 0 && !goes_on(),
            _ => false,
        };
        if ends {
            items.push(Item(text[start..=at].trim().into()));
            start = at + 1;
        }
    }
    items.extend(Some(text[start..].trim()).filter(|rest| !rest.is_empty()).map(|rest| Item(rest.into())));
    items
}

impl Item {
    /// What comes before its body or its value, without attributes.
    fn head(&self) -> &str {
        let mut text = self.0.as_str();
        while let Some((_, rest)) = text.split_once(']').filter(|_| text.starts_with('[')) {
            text = rest.trim_start_matches(']').trim_start();
        }
        text.split(['{', '=', ';']).next().unwrap_or_default()
    }

    fn is_function(&self) -> bool {
        let head = self.head();
        let before = head.split(['(', '<']).next().unwrap_or_default();
        let is_typed = words(before).count() > 1 && before.contains(' ') || head.contains("> ");
        head.contains("operator") || head.contains('(') && is_typed
    }

    pub fn is_statement(&self) -> bool {
        let head = self.head();
        let is_resource = ["Buffer", "Texture", "Sampler", "ParameterBlock"].iter().any(|name| head.contains(name));
        match words(head).next() {
            _ if self.0.starts_with('#') => false,
            Some(first) if STATEMENT_WORDS.contains(&first) || head.starts_with(&format!("{first}: ")) => true,
            Some(first) if TYPE_WORDS.contains(&first) || FILE_WORDS.contains(&first) => false,
            _ if words(head).any(|word| TYPE_WORDS.contains(&word)) => false,
            Some(first) if is_resource && first.starts_with(char::is_uppercase) => self.0.contains('='),
            _ => !self.is_function(),
        }
    }

    /// The name that it declares, as far as that can be told.
    pub fn name(&self) -> Option<&str> {
        let head = self.head();
        let mut after_keyword = words(head).skip_while(|word| !TYPE_WORDS.contains(word));
        match after_keyword.next() {
            Some(_) => after_keyword.find(|word| *word != "class"),
            None if head.contains("extension") => None,
            None if self.is_function() => words(head.split(['(', '<']).next()?).last(),
            None => words(head.split([':', '[', '(', '.']).next()?).skip(1).last(),
        }
    }
}

/// No part of an example is a value of a known type.
#[derive(Clone, PartialEq)]
pub enum Untyped {}

impl ValueType for Untyped {
    fn simplest_value(&self) -> String {
        match *self {}
    }
}

/// The text as a tree in which any declaration or statement may be left out.
pub fn tree(text: &str) -> Node<Untyped> {
    let node = |Item(text): Item| match text.find('{').zip(text.rfind('}')) {
        Some((open, close)) if open < close => {
            let around = format!("{}{{\n@}}{}\n", &text[..open], &text[close + 1..]);
            Node::new(Role::Statement, around, vec![tree(&text[open + 1..close])])
        }
        _ => Node::new(Role::Statement, text + "\n", Vec::new()),
    };
    Node::sequence(split(text).into_iter().map(node).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_told_from_statements_and_named() {
        let text = "#define A {\nstruct S { int a; };\n[ForceInline] int f<T>(T x) { return 1; }\n\
                    RWStructuredBuffer<int> b;\nS s = { 1 };\nif (s.a) { f(\";\"); } else f(2);\nb[0] = f(s);";
        let items = split(text);
        let statements: Vec<bool> = items.iter().map(Item::is_statement).collect();
        assert_eq!(statements, [false, false, false, false, true, true, true]);
        assert_eq!(items[1..4].iter().map(Item::name).collect::<Vec<_>>(), [Some("S"), Some("f"), Some("b")]);
    }
}
