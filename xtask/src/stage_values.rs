//! Random types of what passes between stages, and random code that reads and writes them.
//!
//! Floats stay multiples of a small power of two, so that no compiler's order of operations rounds them, and no
//! integer is made from a float.

use crate::random::Random;
use crate::tree::{Role, ValueType};
use std::fmt;

pub type Node = crate::tree::Node<Type>;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub scalar: &'static str,
    /// 1 unless it is a matrix.
    pub rows: usize,
    pub lanes: usize,
}

impl Type {
    pub const fn vector(scalar: &'static str, lanes: usize) -> Type {
        Type { scalar, rows: 1, lanes }
    }

    /// A vector of one of the `scalars`, or a matrix of floats.
    pub fn random(random: &mut Random, scalars: &[&'static str]) -> Type {
        match random.pick(scalars) {
            "bool" => Type::vector("bool", 1),
            "matrix" => Type { scalar: "float", rows: 2 + random.below(3), lanes: 2 + random.below(3) },
            scalar => Type::vector(scalar, 1 + random.below(4)),
        }
    }

    pub fn is_float(self) -> bool {
        self.scalar == "float"
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type { scalar, rows: 1, lanes: 1 } => write!(formatter, "{scalar}"),
            Type { scalar, rows: 1, lanes } => write!(formatter, "{scalar}{lanes}"),
            Type { scalar, rows, lanes } => write!(formatter, "{scalar}{rows}x{lanes}"),
        }
    }
}

impl ValueType for Type {
    fn simplest_value(&self) -> String {
        format!("{self}(1)")
    }
}

/// A parameter, or a field of a struct.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub shape: Shape,
    pub length: Option<usize>,
    /// Each is followed by a space.
    pub modifiers: String,
    pub semantic: Option<String>,
    pub location: Option<usize>,
}

#[derive(Clone)]
pub enum Shape {
    Leaf(Type),
    Struct(String, Vec<Variable>),
}

/// A scalar, a vector or a matrix in a variable. Each `#` in the path stands for an index below one of the `lengths`.
#[derive(Clone)]
pub struct Leaf {
    pub path: String,
    pub lengths: Vec<usize>,
    pub ty: Type,
}

impl Variable {
    pub fn new(name: impl Into<String>, shape: Shape) -> Variable {
        Variable { name: name.into(), shape, length: None, modifiers: String::new(), semantic: None, location: None }
    }

    pub fn declaration(&self, direction: &str) -> String {
        let location = self.location.map_or(String::new(), |location| format!("[[vk::location({location})]] "));
        let length = self.length.map_or(String::new(), |length| format!("[{length}]"));
        let semantic = self.semantic.as_ref().map_or(String::new(), |semantic| format!(" : {semantic}"));
        format!("{location}{direction}{}{} {}{length}{semantic}", self.modifiers, self.type_name(), self.name)
    }

    /// Whether it or a field of it has a modifier with this text.
    pub fn has_modifier(&self, text: &str) -> bool {
        self.modifiers.contains(text)
            || matches!(&self.shape, Shape::Struct(_, fields) if fields.iter().any(|field| field.has_modifier(text)))
    }

    pub fn type_name(&self) -> String {
        match &self.shape {
            Shape::Leaf(ty) => ty.to_string(),
            Shape::Struct(name, _) => name.clone(),
        }
    }

    /// Of its own struct, if it is one.
    pub fn definition(&self) -> String {
        let Shape::Struct(name, fields) = &self.shape else { return String::new() };
        let members: String = fields.iter().map(|field| format!("    {};\n", field.declaration(""))).collect();
        format!("struct {name} {{\n{members}}}\n")
    }

    /// Of all the structs that its declaration needs.
    pub fn definitions(&self) -> String {
        let Shape::Struct(_, fields) = &self.shape else { return String::new() };
        fields.iter().map(Variable::definitions).chain([self.definition()]).collect()
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        let path = format!("{}{}", self.name, if self.length.is_some() { "[#]" } else { "" });
        let lengths = Vec::from_iter(self.length);
        match &self.shape {
            &Shape::Leaf(ty) => vec![Leaf { path, lengths, ty }],
            Shape::Struct(_, fields) => {
                let enclose = |leaf: Leaf| Leaf {
                    path: format!("{path}.{}", leaf.path),
                    lengths: [&lengths[..], &leaf.lengths].concat(),
                    ty: leaf.ty,
                };
                fields.iter().flat_map(Variable::leaves).map(enclose).collect()
            }
        }
    }
}

/// Leaves out the variable or field at a position in preorder, which counts down on the way. No struct becomes empty.
pub fn remove_variable(variables: &mut Vec<Variable>, position: &mut usize, may_be_empty: bool) -> bool {
    for index in 0..variables.len() {
        if may_be_empty || variables.len() > 1 {
            if *position == 0 {
                variables.remove(index);
                return true;
            }
            *position -= 1;
        }
        if let Shape::Struct(_, fields) = &mut variables[index].shape
            && remove_variable(fields, position, false)
        {
            return true;
        }
    }
    false
}

impl Leaf {
    /// The path to each of its elements.
    pub fn elements(&self) -> Vec<String> {
        self.lengths.iter().fold(vec![self.path.clone()], |paths, &length| {
            paths.iter().flat_map(|path| (0..length).map(|index| path.replacen('#', &index.to_string(), 1))).collect()
        })
    }
}

/// Whether two compilers' results differ by no more than rounding does.
pub fn is_near(value: f64, wanted: f64) -> bool {
    (value - wanted).abs() <= 0.01 + 2e-5 * wanted.abs()
}

pub fn statement(text: impl Into<String>, children: Vec<Node>) -> Node {
    Node::new(Role::Statement, text.into() + "\n", children)
}

/// Writes code in a function that has a `uint pick`.
pub struct Writer<'a> {
    pub random: &'a mut Random,
    pub readable: Vec<Leaf>,
}

impl Writer<'_> {
    fn index(&mut self, length: usize) -> String {
        if self.random.one_in(3) { format!("pick % {length}") } else { self.random.below(length).to_string() }
    }

    fn element(&mut self, leaf: &Leaf) -> String {
        leaf.lengths.iter().fold(leaf.path.clone(), |path, &length| path.replacen('#', &self.index(length), 1))
    }

    /// A constant whose elements differ.
    pub fn constant(&mut self, ty: Type) -> String {
        if ty.scalar == "bool" {
            return self.random.one_in(2).to_string();
        }
        let first = self.random.below(4);
        let numbers: Vec<String> = (0..ty.rows * ty.lanes).map(|index| (1 + (first + index) % 7).to_string()).collect();
        format!("{ty}({})", numbers.join(", "))
    }

    /// Some vector or scalar that is in a value, or is made from it, and its lanes.
    fn vector_of(&mut self, text: &str, Type { rows, lanes, .. }: Type) -> (String, usize) {
        match self.random.below(6) {
            _ if rows == 1 => (text.into(), lanes),
            0 => (format!("{text}[{}]", self.index(rows)), lanes),
            1 => (format!("transpose({text})[{}]", self.index(lanes)), rows),
            2 => (format!("{text}[{}][{}]", self.index(rows), self.index(lanes)), 1),
            3 => (format!("{text}._m{}{}_m{}0", self.random.below(rows), lanes - 1, rows - 1), 2),
            _ => self.product(text, rows, lanes),
        }
    }

    fn product(&mut self, matrix: &str, rows: usize, lanes: usize) -> (String, usize) {
        match self.random.one_in(2) {
            true => (format!("mul({matrix}, {})", self.constant(Type::vector("float", lanes))), rows),
            false => (format!("mul({}, {matrix})", self.constant(Type::vector("float", rows))), lanes),
        }
    }

    /// As a `ty`, with the lanes in turn from `first` on.
    fn converted(text: &str, from: Type, ty: Type, first: usize) -> String {
        let lanes: String = (first..first + ty.lanes).map(|lane| ['x', 'y', 'z', 'w'][lane % from.lanes]).collect();
        let picked = if from.lanes == 1 { text.into() } else { format!("{text}.{lanes}") };
        if (ty.scalar, from.scalar) == ("uint", "int") {
            format!("{ty}({picked} & 15)")
        } else {
            format!("{ty}({picked})")
        }
    }

    fn read(&mut self, ty: Type) -> String {
        let fits = |leaf: &&Leaf| match ty.rows {
            1 => ty.is_float() || !leaf.ty.is_float(),
            _ => leaf.ty == ty || (leaf.ty.rows, leaf.ty.lanes) == (ty.lanes, ty.rows),
        };
        let leaves: Vec<Leaf> = self.readable.iter().filter(fits).cloned().collect();
        if leaves.is_empty() {
            return self.constant(ty);
        }
        let leaf = self.random.pick(&leaves);
        let text = self.element(&leaf);
        if leaf.ty == ty {
            return text;
        }
        if ty.rows > 1 {
            return format!("transpose({text})");
        }
        let (text, lanes) = self.vector_of(&text, leaf.ty);
        Writer::converted(&text, Type::vector(leaf.ty.scalar, lanes), ty, self.random.below(4))
    }

    pub fn value(&mut self, ty: Type, depth: usize) -> Node {
        let (text, operands) = match self.random.below(5) {
            _ if ty.scalar == "bool" => ("(@ % 2 == 0)".into(), vec![Type::vector("uint", 1)]),
            0..3 if ty.rows > 1 => {
                (format!("{ty}({})", vec!["@"; ty.rows].join(", ")), vec![Type { rows: 1, ..ty }; ty.rows])
            }
            _ if depth == 0 => (self.read(ty), Vec::new()),
            0 => ("(@ + @)".into(), vec![ty; 2]),
            1 => (format!("(@ * {})", self.constant(ty)), vec![ty]),
            2 if ty.is_float() => (self.random.pick(&["(@ - @)", "max(@, @)", "min(@, @)"]).into(), vec![ty; 2]),
            2 => (self.random.pick(&["(@ ^ @)", "(@ | @)", "max(@, @)"]).into(), vec![ty; 2]),
            _ => (self.read(ty), Vec::new()),
        };
        let children = operands.into_iter().map(|ty| self.value(ty, depth.saturating_sub(1))).collect();
        Node::new(Role::Value(ty), text, children)
    }

    /// Statements that add every number in `leaf` to a `float4 sum`, each with a weight of its own.
    pub fn digest(&mut self, leaf: &Leaf) -> Vec<Node> {
        let (Type { scalar, rows, lanes }, sum) = (leaf.ty, Type::vector("float", 4));
        let add = |text: String| {
            let (text, lanes) = if rows > 1 { self.product(&text, rows, lanes) } else { (text, lanes) };
            let text = Writer::converted(&text, Type::vector(scalar, lanes), sum, 0);
            statement(format!("sum += {text} * {};", self.constant(sum)), Vec::new())
        };
        leaf.elements().into_iter().map(add).collect()
    }

    /// Statements that write all of `leaf`, and perhaps a part of it again.
    pub fn fill(&mut self, leaf: &Leaf) -> Vec<Node> {
        let Type { scalar, rows, lanes } = leaf.ty;
        let assign = |path: String| statement(format!("{path} = @;"), vec![self.value(leaf.ty, 1)]);
        let mut statements: Vec<Node> = leaf.elements().into_iter().map(assign).collect();
        if lanes > 1 && self.random.one_in(2) {
            let (part, lanes) = match self.random.below(3) {
                0 if rows > 1 => (format!("[{}]", self.index(rows)), lanes),
                1 if rows > 1 => (format!("._m{}0_m0{}", rows - 1, lanes - 1), 2),
                _ if rows > 1 => (format!("[{}][{}]", self.index(rows), self.index(lanes)), 1),
                0 => (".yx".into(), 2),
                _ => (format!("[{}]", self.index(lanes)), 1),
            };
            let (path, operator) = (self.element(leaf), self.random.pick(&["=", "+="]));
            let value = self.value(Type::vector(scalar, lanes), 0);
            statements.push(statement(format!("{path}{part} {operator} @;"), vec![value]));
        }
        statements
    }
}
