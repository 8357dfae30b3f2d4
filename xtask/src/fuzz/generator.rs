//! Makes random programs that have one right result on every device.
//!
//! Expressions have no side effects, so their order does not matter, and no `inout` argument has an alias. Floats hold
//! small whole numbers, on which arithmetic is exact however it is fused or reordered.

use super::Node;
use super::types::Type;
use crate::random::Random;
use crate::tree::Role;
use argotc_ir::Scalar;
use std::rc::Rc;

/// Each thread has this many words of the buffer: its input, then the hash of what it observed.
pub const WORDS: usize = 5;

/// The threads that run each program.
pub const THREADS: usize = 4;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_writable: bool,
    pub is_global: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// Each with `in`, `inout` or `out`.
    pub parameters: Vec<(&'static str, Type)>,
    pub result: Type,
    pub is_pure: bool,
}

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    loops: usize,
    can_break: bool,
    /// The number in the label of an enclosing loop.
    label: Option<usize>,
}

pub struct Generator {
    pub random: Random,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The types that this program favours.
    types: Vec<Type>,
    /// What the function being written returns.
    result: Option<Type>,
    is_pure: bool,
    /// How many more statements it may have.
    budget: usize,
    prefix: String,
    names: usize,
}

/// Each takes two words.
const EFFECTS: &[&str] = &[
    "data[base + (@ & 3u)] = @;\n",
    "data[base + (@ & 1u)] += @;\n",
    "InterlockedXor(data[base + (@ & 3u)], @);\n",
    "observe(across(@) + across(@ & 1u));\n",
    "defer observe(@ ^ @);\n",
];

fn statement(text: impl Into<String>, children: Vec<Node>) -> Node {
    Node::new(Role::Statement, text, children)
}

/// The declarations of a program that `void pSEED()` runs.
pub fn generate(seed: u64) -> Node {
    let (variables, functions, types, result, is_pure, budget, names) = Default::default();
    let (random, prefix) = (Random(seed), format!("p{seed}"));
    Generator { random, variables, functions, types, result, is_pure, budget, prefix, names }.program()
}

impl Generator {
    fn name(&mut self, letter: char) -> String {
        self.names += 1;
        if "Sfg".contains(letter) {
            format!("{}_{letter}{}", self.prefix, self.names)
        } else {
            format!("{letter}{}", self.names)
        }
    }

    pub fn any_type(&mut self) -> Type {
        self.random.pick(&self.types)
    }

    fn program(&mut self) -> Node {
        let mut items = self.choose_types();
        let mut body = Vec::new();
        for _ in 0..self.random.below(4) {
            let (mut name, ty) = (self.name('g'), self.any_type());
            let (value, shared) = (vec![self.constant(&ty)], format!("groupshared {ty} {name}[{THREADS}];\n"));
            match self.random.pick(&[None, None, Some(shared), Some(format!("RWStructuredBuffer<{ty}> {name};\n"))]) {
                None => items.push(statement(format!("static {ty} {name} = @;\n"), value)),
                Some(declaration) => {
                    items.push(statement(declaration, vec![]));
                    body.push(statement(format!("{ty} first_{name} = @;\n{name}[thread] = first_{name};\n"), value));
                    name += "[thread]";
                }
            }
            self.variables.push(Variable { name, ty, is_writable: true, is_global: true });
        }
        for _ in 0..self.random.below(4) {
            items.push(self.function());
        }
        (self.result, self.is_pure, self.budget) = (None, false, 6 + self.random.below(12));
        body.extend((0..3).map(|_| self.declaration()));
        body.extend(self.statements(Nesting::default(), self.budget));
        body.extend(self.variables.clone().iter().map(|variable| self.observe_all(variable)));
        items.push(Node::new(Role::Fixed, format!("void {}() {{\n@}}\n", self.prefix), vec![Node::sequence(body)]));
        Node::sequence(items)
    }

    fn choose_types(&mut self) -> Vec<Node> {
        use Scalar::{Bool, F32, I8, I16, I32, I64, U8, U16, U32, U64};
        self.types = vec![Type::Scalar(I32), Type::Scalar(U32)];
        let mut definitions = Vec::new();
        for _ in 0..5 {
            let (element, inner) = (self.random.pick(&[I32, U32, F32, F32, Bool]), self.any_type());
            let ty = match self.random.below(8) {
                0..3 => Type::Scalar(self.random.pick(&[Bool, F32, F32, I8, U8, I16, U16, I64, U64])),
                3 | 4 => Type::Vector(element, 2 + self.random.below(3)),
                5 if self.random.one_in(2) => Type::Matrix(self.random.pick(&[I32, F32]), 2, 2 + self.random.below(2)),
                _ if inner.leaves().len() > 4 => continue,
                5 | 6 if !matches!(inner, Type::Array(..)) => Type::Array(Rc::new(inner), 2 + self.random.below(2)),
                _ => {
                    let (name, fields) = (self.name('S'), vec![inner, Type::Scalar(element)]);
                    definitions
                        .push(statement(format!("struct {name} {{ {} m0; {} m1; }}\n", fields[0], fields[1]), vec![]));
                    Type::Struct(Rc::new((name, fields)))
                }
            };
            self.types.push(ty);
        }
        definitions
    }

    fn function(&mut self) -> Node {
        let (name, is_pure, result, outer) =
            (self.name('f'), self.random.one_in(3), self.any_type(), self.variables.len());
        (self.result, self.is_pure, self.budget) = (Some(result.clone()), is_pure, 2 + self.random.below(6));
        let (mut parameters, mut declared, mut body, mut outputs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..1 + self.random.below(3) {
            let mode = if is_pure { "in" } else { self.random.pick(&["in", "inout", "inout", "out"]) };
            let variable = Variable { name: self.name('a'), ty: self.any_type(), is_writable: true, is_global: false };
            declared.push(format!("{mode} {} {}", variable.ty, variable.name));
            parameters.push((mode, variable.ty.clone()));
            if mode == "out" { outputs.push(variable) } else { self.variables.push(variable) }
        }
        for output in outputs {
            let text = format!("{} first{1} = @;\n{1} = first{1};\n", output.ty, output.name);
            body.push(Node::new(Role::Fixed, text, vec![self.expression(&output.ty, 1)]));
            self.variables.push(output);
        }
        body.extend(self.statements(Nesting::default(), self.budget));
        let attribute = self.random.pick(&["", "", "[noinline] ", "[ForceInline] "]);
        let text = format!("{attribute}{result} {name}({}) {{\n@return @;\n}}\n", declared.join(", "));
        let node =
            statement(text, vec![Node::new(Role::Fixed, "@", vec![Node::sequence(body)]), self.expression(&result, 2)]);
        self.variables.truncate(outer);
        self.functions.push(Function { name, parameters, result, is_pure });
        node
    }

    fn observe_all(&mut self, variable: &Variable) -> Node {
        let leaves = variable.ty.leaves().into_iter();
        Node::sequence(
            leaves.map(|leaf| statement(format!("observe(int64_t({}{leaf}));\n", variable.name), vec![])).collect(),
        )
    }

    fn statements(&mut self, nesting: Nesting, most: usize) -> Vec<Node> {
        (0..most).map_while(|_| (self.budget > 0).then(|| self.statement(nesting))).collect()
    }

    /// Sometimes it ends by leaving.
    fn block(&mut self, nesting: Nesting, may_leave: bool) -> Node {
        let (outer, count) = (self.variables.len(), 1 + self.random.below(3));
        let mut body = self.statements(Nesting { depth: nesting.depth + 1, ..nesting }, count);
        if may_leave && self.random.one_in(2) {
            body.extend(self.exit(nesting));
        }
        self.variables.truncate(outer);
        Node::sequence(body)
    }

    fn exit(&mut self, nesting: Nesting) -> Option<Node> {
        Some(match (self.random.below(5), self.result.clone()) {
            (0 | 2, _) if nesting.label.is_some() => statement(format!("break l{};\n", nesting.label?), vec![]),
            (0 | 1, _) if nesting.can_break => statement("break;\n", vec![]),
            (2 | 3, _) if nesting.loops > 0 => statement("continue;\n", vec![]),
            (_, Some(result)) => statement("return @;\n", vec![self.expression(&result, 1)]),
            (4, None) if nesting.depth > 1 => statement("return;\n", vec![]),
            _ => return None,
        })
    }

    fn declaration(&mut self) -> Node {
        let (name, ty) = (self.name('v'), self.any_type());
        let node = statement(format!("{ty} {name} = @;\n"), vec![self.expression(&ty, 2)]);
        self.variables.push(Variable { name, ty, is_writable: true, is_global: false });
        node
    }

    fn statement(&mut self, nesting: Nesting) -> Node {
        self.budget -= 1;
        let word = Type::Scalar(Scalar::U32);
        let chosen = match self.random.below(if nesting.depth < 4 { 20 } else { 11 }) {
            0 | 1 => None,
            2 | 3 if !self.is_pure => {
                let ty = Type::Scalar(self.any_scalar());
                Some(statement("observe(int64_t(@));\n", vec![self.expression(&ty, 2)]))
            }
            4 if !self.is_pure => {
                Some(statement(self.random.pick(EFFECTS), vec![self.expression(&word, 1), self.expression(&word, 2)]))
            }
            5 | 6 if nesting.loops < 2 => self.call(),
            ..11 => self.assignment(),
            11..14 => Some(statement("if (@) {\n@}\n", vec![self.condition(), self.block(nesting, true)])),
            14 | 15 => {
                let children = vec![self.condition(), self.block(nesting, true), self.block(nesting, true)];
                Some(statement("if (@) {\n@} else {\n@}\n", children))
            }
            16 => Some(self.switch(nesting)),
            _ if nesting.loops < 3 => Some(self.repetition(nesting)),
            _ => self.assignment(),
        };
        chosen.unwrap_or_else(|| self.declaration())
    }

    /// Only its second operand may have an effect, which shows whether that was evaluated.
    fn condition(&mut self) -> Node {
        let boolean = Type::Scalar(Scalar::Bool);
        if self.is_pure || !self.random.one_in(5) {
            return self.expression(&boolean, 2);
        }
        let text = self.random.pick(&["@ && noted(@)", "@ || noted(@)", "@ ? true : !noted(@)"]);
        Node::new(Role::Value(boolean.clone()), text, vec![self.expression(&boolean, 1), self.expression(&boolean, 1)])
    }

    fn writable(&self) -> Vec<Variable> {
        self.variables
            .iter()
            .filter(|variable| variable.is_writable && !(variable.is_global && self.is_pure))
            .cloned()
            .collect()
    }

    fn assignment(&mut self) -> Option<Node> {
        let candidates = Some(self.writable()).filter(|candidates| !candidates.is_empty())?;
        let variable = self.random.pick(&candidates);
        let mut ty = variable.ty.clone();
        while !ty.parts().is_empty() && self.random.one_in(2) {
            ty = self.random.pick(&ty.parts());
        }
        let mut place = self.place(&variable, &ty, 1);
        if let (Type::Vector(element, count), true) = (&ty, self.random.one_in(3)) {
            let first = self.random.below(*count);
            let lanes = [first, (first + 1 + self.random.below(count - 1)) % count].map(|lane| &"xyzw"[lane..=lane]);
            (place, ty) =
                (Node::new(Role::Fixed, format!("@.{}", lanes.concat()), vec![place]), Type::Vector(*element, 2));
        }
        let is_integer = ty.element().is_some_and(Scalar::is_integer);
        Some(match self.random.below(8) {
            0 if is_integer => statement(self.random.pick(&["@++;\n", "--@;\n"]), vec![place]),
            1..4 if is_integer => {
                let operator = self.random.pick(&["+", "-", "*", "^", "|", "&"]);
                statement(format!("@ {operator}= @;\n"), vec![place, self.expression(&ty, 2)])
            }
            _ => statement("@ = @;\n", vec![place, self.expression(&ty, 3)]),
        })
    }

    fn call(&mut self) -> Option<Node> {
        let callees: Vec<Function> =
            self.functions.iter().filter(|callee| callee.is_pure || !self.is_pure).cloned().collect();
        let callee = self.random.pick(Some(&callees).filter(|callees| !callees.is_empty())?);
        let (mut free, mut before, mut arguments) = (self.writable(), Vec::new(), Vec::new());
        for (mode, ty) in &callee.parameters {
            if *mode == "in" {
                arguments.push(self.expression(ty, 1));
                continue;
            }
            let variable = match free.iter().rposition(|variable| !variable.is_global && variable.ty.holds(ty)) {
                Some(position) => free.remove(position),
                None => {
                    let variable =
                        Variable { name: self.name('v'), ty: ty.clone(), is_writable: true, is_global: false };
                    before.push((
                        statement(format!("{ty} {} = @;\n", variable.name), vec![self.constant(ty)]),
                        variable.clone(),
                    ));
                    variable
                }
            };
            arguments.push(self.place(&variable, ty, 1));
        }
        let (mut nodes, declared): (Vec<Node>, Vec<Variable>) = before.into_iter().unzip();
        let name = self.name('v');
        let holes = vec!["@"; arguments.len()].join(", ");
        nodes.push(statement(format!("{} {name} = {}({holes});\n", callee.result, callee.name), arguments));
        self.variables.extend(declared);
        self.variables.push(Variable { name, ty: callee.result, is_writable: true, is_global: false });
        Some(Node::sequence(nodes))
    }

    fn switch(&mut self, nesting: Nesting) -> Node {
        let ty = Type::Scalar(self.random.pick(&[Scalar::I32, Scalar::U32]));
        let selector = self.expression(&ty, 1);
        let mut labels = vec!["case 0:", "case 1:", "case 2: case 5:", "case 3:", "default:"];
        let mut cases = Vec::new();
        for _ in 0..2 + self.random.below(3) {
            let (label, end) =
                (labels.remove(self.random.below(labels.len())), self.random.pick(&["break;\n", "break;\n", ""]));
            let may_leave = self.random.one_in(3);
            cases.push(statement(
                format!("{label} {{\n@@}}\n"),
                vec![
                    Node::new(Role::Fixed, "@", vec![self.block(Nesting { can_break: true, ..nesting }, may_leave)]),
                    statement(end, vec![]),
                ],
            ));
        }
        statement("switch (@ & 7) {\n@}\n", vec![selector, Node::new(Role::Fixed, "@", vec![Node::sequence(cases)])])
    }

    fn repetition(&mut self, nesting: Nesting) -> Node {
        let (counter, is_fixed) = (self.name('i'), self.random.one_in(2));
        let limit = match is_fixed {
            true => Node::new(Role::Fixed, self.random.below(5).to_string(), vec![]),
            false => Node::new(Role::Fixed, "(@ & 3)", vec![self.expression(&Type::Scalar(Scalar::I32), 1)]),
        };
        self.variables.push(Variable {
            name: counter.clone(),
            ty: Type::Scalar(Scalar::I32),
            is_writable: false,
            is_global: false,
        });
        let may_leave = self.random.one_in(4);
        let (form, own_label) = (self.random.below(6), self.names);
        let label = if form == 2 { Some(own_label) } else { nesting.label };
        let body = self.block(Nesting { loops: nesting.loops + 1, can_break: true, label, ..nesting }, may_leave);
        self.variables.pop();
        let attribute = match form {
            2 => format!("l{own_label}: "),
            _ if is_fixed => self.random.pick(&["", "[unroll] ", "[ForceUnroll] ", "[loop] "]).into(),
            _ => String::new(),
        };
        match form {
            0 => statement(format!("int {counter} = 0;\nwhile ({counter}++ < @) {{\n@}}\n"), vec![limit, body]),
            1 => statement(format!("int {counter} = 0;\ndo {{\n@}} while (++{counter} < @);\n"), vec![body, limit]),
            _ => statement(
                format!("{attribute}for (int {counter} = 0; {counter} < @; {counter}++) {{\n@}}\n"),
                vec![limit, body],
            ),
        }
    }
}
