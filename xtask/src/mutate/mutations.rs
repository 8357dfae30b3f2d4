//! Small changes to Slang source. They are made on its tokens, and never add or remove a line before the last.

use crate::random::Random;
use std::ops::Range;

const SCALARS: &[&str] =
    &["int", "uint", "float", "bool", "half", "double", "int64_t", "uint64_t", "int16_t", "uint16_t", "uint8_t"];
const QUALIFIERS: &[&str] = &[
    "const",
    "static",
    "static const",
    "in",
    "out",
    "inout",
    "uniform",
    "precise",
    "no_diff",
    "row_major",
    "column_major",
    "groupshared",
    "public",
    "private",
    "internal",
    "nointerpolation",
    "globallycoherent",
    "extern",
    "export",
    "override",
    "__constref",
    "constexpr",
];
/// Each word may stand for another of its row.
const KIN: &[&[&str]] = &[
    &["StructuredBuffer", "RWStructuredBuffer"],
    &["ByteAddressBuffer", "RWByteAddressBuffer"],
    &["ConstantBuffer", "ParameterBlock"],
    &["Texture2D", "RWTexture2D", "Texture2DArray", "Sampler2D"],
    &["SamplerState", "SamplerComparisonState"],
    &["in", "out", "inout"],
    &["let", "var"],
    &["public", "internal", "private"],
    &["break", "continue"],
    &["true", "false"],
    &["is", "as"],
    &["get", "set"],
    &["IArithmetic", "IFloat", "IInteger", "IComparable", "IDifferentiable"],
    &["Differentiable", "ForwardDifferentiable", "BackwardDifferentiable"],
    &["+", "-", "*", "/", "%"],
    &["&", "|", "^", "&&", "||"],
    &["==", "!=", "<=", ">="],
    &["+=", "-=", "*=", "|=", "="],
    &["++", "--"],
];

#[derive(Clone, Debug)]
pub struct Mutation {
    place: Range<usize>,
    text: String,
    /// Goes at the end of the file.
    declaration: String,
}

impl Mutation {
    fn new(place: Range<usize>, text: impl Into<String>) -> Mutation {
        Mutation { place, text: text.into(), declaration: String::new() }
    }

    pub fn describe(&self, source: &str) -> String {
        let line = source[..self.place.start].matches('\n').count() + 1;
        format!("line {line}: `{}` becomes `{}`", &source[self.place.clone()], self.text)
    }
}

/// The mutations must be in the order of the source.
pub fn apply(source: &str, mutations: &[Mutation]) -> String {
    let (mut mutant, mut done) = (String::new(), 0);
    for mutation in mutations {
        mutant.extend([&source[done..mutation.place.start], &mutation.text]);
        done = mutation.place.end;
    }
    mutant + &source[done..] + "\n" + &mutations.iter().map(|it| &it.declaration[..]).collect::<String>()
}

/// How long the comment, string, word, number or operator is that `rest` starts with.
fn token_length(rest: &str) -> usize {
    let through = |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
    let run = |is_part: &dyn Fn(char) -> bool| rest.find(|letter| !is_part(letter)).unwrap_or(rest.len());
    match rest.chars().next().unwrap_or(' ') {
        _ if rest.starts_with("//") => run(&|letter| letter != '\n'),
        _ if rest.starts_with("/*") => through(2, "*/"),
        '#' => run(&|letter| letter != '\n'),
        '"' => through(1, "\""),
        '0'..='9' => run(&|letter| letter.is_ascii_alphanumeric() || letter == '.'),
        first if is_in_word(first) => run(&is_in_word),
        _ if rest.get(..2).is_some_and(|two| KIN.iter().any(|row| row.contains(&two)) || two == "->") => 2,
        first => first.len_utf8(),
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit())
}

fn is_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

/// All of the source, piece by piece.
fn pieces(source: &str) -> impl Iterator<Item = Range<usize>> {
    let at = |start: usize| (start < source.len()).then(|| start..start + token_length(&source[start..]));
    std::iter::successors(at(0), move |last| at(last.end))
}

pub fn without_comments(source: &str) -> String {
    pieces(source).map(|piece| &source[piece]).filter(|text| !is_comment(text)).collect()
}

/// A numeric type's element and the rest of its name: `float` and `3x3`.
fn numeric_type(word: &str) -> Option<(&str, &str)> {
    SCALARS.iter().find_map(|&scalar| {
        let shape = word.strip_prefix(scalar)?;
        matches!(shape.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']).then_some((scalar, shape))
    })
}

fn literal_type(literal: &str) -> Option<&'static str> {
    let digits = literal.trim_end_matches(['u', 'U', 'f']);
    match &literal[digits.len()..] {
        "" if digits.parse::<i32>().is_ok() => Some("int"),
        "u" | "U" if digits.parse::<u32>().is_ok() => Some("uint"),
        "" | "f" if digits.contains('.') && digits.parse::<f32>().is_ok() => Some("float"),
        _ => None,
    }
}

struct Tokens<'a> {
    texts: Vec<&'a str>,
    places: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    fn of(source: &'a str) -> Tokens<'a> {
        let is_code = |text: &str| !text.trim().is_empty() && !is_comment(text) && !text.starts_with('#');
        let places: Vec<_> = pieces(source).filter(|piece| is_code(&source[piece.clone()])).collect();
        Tokens { texts: places.iter().map(|place| &source[place.clone()]).collect(), places }
    }

    fn near(&self, at: usize, step: isize) -> &'a str {
        at.checked_add_signed(step).and_then(|at| self.texts.get(at).copied()).unwrap_or(";")
    }

    fn declared_types(&self) -> Vec<&'a str> {
        let pairs = self.texts.windows(2).filter(|pair| matches!(pair[0], "struct" | "interface" | "enum"));
        pairs.map(|pair| pair[1]).filter(|name| is_name(name)).collect()
    }

    /// Whether a type and a name follow the start of a declaration here.
    fn starts_declaration(&self, at: usize) -> bool {
        let is_type = numeric_type(self.texts[at]).is_some() || self.texts[at].starts_with(char::is_uppercase);
        is_type && is_name(self.near(at, 1)) && matches!(self.near(at, -1), ";" | "{" | "}" | "(" | "," | "]")
    }

    fn other_type(&self, at: usize, random: &mut Random) -> Option<Mutation> {
        let (word, declared) = (self.texts[at], self.declared_types());
        let text = match numeric_type(word) {
            Some((scalar, _)) if random.one_in(4) => format!("{scalar}{}", random.pick(&["", "2", "3", "4", "2x2"])),
            Some((_, shape)) => format!("{}{shape}", random.pick(SCALARS)),
            None if declared.contains(&word) => random.pick(&declared).into(),
            None => return None,
        };
        Some(Mutation::new(self.places[at].clone(), text))
    }

    fn other_word(&self, at: usize, random: &mut Random) -> Option<Mutation> {
        let row = KIN.iter().find(|row| row.contains(&self.texts[at]))?;
        Some(Mutation::new(self.places[at].clone(), random.pick(row)))
    }

    fn added_qualifier(&self, at: usize, random: &mut Random) -> Option<Mutation> {
        let text = format!("{} {}", random.pick(QUALIFIERS), self.texts[at]);
        self.starts_declaration(at).then(|| Mutation::new(self.places[at].clone(), text))
    }

    /// Also an attribute without arguments.
    fn dropped_qualifier(&self, at: usize, _: &mut Random) -> Option<Mutation> {
        let is_attribute = matches!(self.near(at, -1), ";" | "{" | "}" | "]")
            && (self.texts[at], self.near(at, 2)) == ("[", "]")
            && is_name(self.near(at, 1));
        let end = self.places[at + if is_attribute { 2 } else { 0 }].end;
        (is_attribute || QUALIFIERS.contains(&self.texts[at])).then(|| Mutation::new(self.places[at].start..end, ""))
    }

    fn named_literal(&self, at: usize, _: &mut Random) -> Option<Mutation> {
        let (literal, name) = (self.texts[at], format!("constant{at}"));
        let declaration = format!("static const {} {name} = {literal};\n", literal_type(literal)?);
        Some(Mutation { declaration, ..Mutation::new(self.places[at].clone(), name) })
    }

    fn spelled_constant(&self, at: usize, _: &mut Random) -> Option<Mutation> {
        let value = self.texts.windows(6).find_map(|run| match *run {
            ["const", _, name, "=", value, ";"] if name == self.texts[at] && self.near(at, 1) != "=" => Some(value),
            _ => None,
        });
        Some(Mutation::new(self.places[at].clone(), value?))
    }

    fn other_literal(&self, at: usize, random: &mut Random) -> Option<Mutation> {
        let (literal, ty) = (self.texts[at], literal_type(self.texts[at])?);
        let suffixes: &[&str] = if ty == "float" { &["", "h", "lf"] } else { &["", "u", "ll", ".0", ".5"] };
        let text = format!("{}{}", literal.trim_end_matches(['u', 'U', 'f']), random.pick(suffixes));
        Some(Mutation::new(self.places[at].clone(), text))
    }

    fn inferred_type(&self, at: usize, random: &mut Random) -> Option<Mutation> {
        let keyword = random.pick(&["var", "let"]);
        (self.starts_declaration(at) && self.near(at, 2) == "=")
            .then(|| Mutation::new(self.places[at].clone(), keyword))
    }
}

/// Up to `count` mutations that do not overlap, in the order of the source.
pub fn draw(source: &str, count: usize, random: &mut Random) -> Vec<Mutation> {
    let kinds = [
        Tokens::other_type,
        Tokens::other_type,
        Tokens::other_type,
        Tokens::other_word,
        Tokens::added_qualifier,
        Tokens::added_qualifier,
        Tokens::dropped_qualifier,
        Tokens::named_literal,
        Tokens::spelled_constant,
        Tokens::other_literal,
        Tokens::inferred_type,
    ];
    let (tokens, mut drawn) = (Tokens::of(source), Vec::<Mutation>::new());
    for _ in 0..count {
        let kind = random.pick(&kinds);
        let mut choices: Vec<_> = (0..tokens.texts.len()).filter_map(|at| kind(&tokens, at, random)).collect();
        choices.retain(|it| {
            let is_apart = |other: &Mutation| other.place.end < it.place.start || it.place.end < other.place.start;
            it.text != source[it.place.clone()] && drawn.iter().all(is_apart)
        });
        drawn.extend((!choices.is_empty()).then(|| random.pick(&choices)));
    }
    drawn.sort_by_key(|mutation| mutation.place.start);
    drawn
}
