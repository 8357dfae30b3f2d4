//! What a program has declared so far. Each declaration adds forms: typed texts with holes, from which later code is made.

use super::types::{BOOL, INT, SCALARS, Shape, Type, joined};
use crate::random::Random;
use crate::tree::Role;
use argotc_base::Scalar;
use std::rc::Rc;

pub type Node = crate::tree::Node<Type>;

pub fn fixed(text: impl Into<String>, children: Vec<Node>) -> Node {
    Node::new(Role::Fixed, text, children)
}

/// A line or a declaration that shrinking may leave out.
pub fn line(text: impl Into<String>, children: Vec<Node>) -> Node {
    Node::new(Role::Statement, text.into() + "\n", children)
}

#[derive(Clone)]
pub enum Hole {
    Exact(Type),
    /// A value that converts to the type, or a list.
    Converted(Type),
    /// Something that can be assigned.
    Place(Type),
    /// A place if the whole form is wanted as one, and else a value.
    Base(Type),
    /// The same, but as a place it is a variable. slangc cannot assign to an element of a property.
    Indexed(Type),
    /// An integer below this.
    Index(usize),
}

#[derive(Clone)]
pub struct Form {
    pub result: Type,
    pub text: String,
    pub holes: Vec<Hole>,
    pub is_place: bool,
}

impl Form {
    /// Of its result and its holes.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        let taken = self.holes.iter().filter_map(|hole| match hole {
            Hole::Exact(ty) | Hole::Converted(ty) | Hole::Place(ty) | Hole::Base(ty) | Hole::Indexed(ty) => Some(ty),
            Hole::Index(_) => None,
        });
        taken.chain([&self.result])
    }
}

/// An interface that can constrain a generic parameter.
#[derive(Clone)]
pub struct Bound {
    pub name: String,
    pub conformers: Vec<Type>,
    /// In terms of `Generator::this`.
    pub members: Vec<Form>,
}

pub struct Generator {
    pub seed: u64,
    pub random: Random,
    pub forms: Vec<Form>,
    /// Those that are no numbers, and the numbers whose parts have forms.
    pub types: Vec<Type>,
    pub bounds: Vec<Bound>,
    /// How many more choices may break the rules.
    pub risks: usize,
    /// Whether nothing may be assigned here.
    pub is_pure: bool,
    names: usize,
}

/// Its source has `run`, and may have parameters that only reflection sees.
pub struct Program {
    pub seed: u64,
    pub tree: Node,
}

/// The macro under which a program declares parameters.
pub const REFLECTED: &str = "REFLECTED";

pub fn generate(seed: u64) -> Program {
    let mut random = Random(seed);
    let risks = usize::from(random.one_in(5));
    let (forms, types, bounds) = (Vec::new(), Vec::new(), super::generics::library_bounds());
    let mut generator = Generator { seed, random, forms, types, bounds, risks, is_pure: false, names: 0 };
    let mut parts: Vec<Node> = (0..2 + generator.random.below(2)).map(|_| generator.declaration()).collect();
    if generator.random.one_in(6) {
        parts.push(generator.parameter());
    }
    parts.push(fixed("void run() {\n@}\n", vec![generator.main_body()]));
    Program { seed, tree: fixed(format!("namespace p{seed} {{\n@}}\n"), vec![Node::sequence(parts)]) }
}

impl Generator {
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// For what a namespace does not hide from the other programs of a file.
    pub fn unique_name(&mut self, stem: &str) -> String {
        format!("{}_{}", self.name(stem), self.seed)
    }

    /// Whether to make a choice here that may be an error.
    pub fn takes_risk(&mut self, odds: usize) -> bool {
        let takes = self.risks > 0 && self.random.one_in(odds);
        self.risks -= usize::from(takes);
        takes
    }

    pub fn add(&mut self, result: &Type, text: impl Into<String>, holes: Vec<Hole>) {
        self.forms.push(Form { result: result.clone(), text: text.into(), holes, is_place: false });
    }

    pub fn add_place(&mut self, result: &Type, text: impl Into<String>, holes: Vec<Hole>) {
        self.forms.push(Form { result: result.clone(), text: text.into(), holes, is_place: true });
    }

    pub fn add_variable(&mut self, ty: &Type, name: &str, is_place: bool) {
        self.forms.push(Form { result: ty.clone(), text: name.into(), holes: Vec::new(), is_place });
    }

    /// What `work` declares is forgotten afterwards.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (forms, types) = (self.forms.len(), self.types.len());
        let result = work(self);
        self.forms.truncate(forms);
        self.types.truncate(types);
        result
    }

    pub fn some_element(&mut self) -> Scalar {
        self.random.pick(SCALARS)
    }

    pub fn some_scalar(&mut self) -> Type {
        Type::Number(self.some_element(), Shape::Scalar)
    }

    pub fn some_number(&mut self) -> Type {
        let shape = match self.random.below(12) {
            0 => return self.introduce(Type::Number(Scalar::F32, Shape::Matrix(2, 2))),
            1..=3 => Shape::Vector(2 + self.random.below(2)),
            _ => Shape::Scalar,
        };
        let element = self.some_element();
        self.introduce(Type::Number(element, shape))
    }

    pub fn some_type(&mut self) -> Type {
        let ty = match self.random.below(16) {
            0..=4 if !self.types.is_empty() => return self.random.pick(&self.types),
            // slangc fails on a `none` whose content would hold another, or an interface value.
            5 => Type::Optional(Rc::new(
                Some(self.plain_type()).filter(|it| !it.holds_optional() && !it.holds_interface()).unwrap_or(INT),
            )),
            // slangc cannot put an interface value into a tuple.
            6 => Type::Tuple(
                [self.plain_type(), self.some_number()].map(|it| if it.is_data() { it } else { INT }).into(),
            ),
            7 => Type::Array(Rc::new(self.plain_type()), 2),
            _ => return self.some_number(),
        };
        self.introduce(ty)
    }

    /// A number or a declared type.
    pub fn plain_type(&mut self) -> Type {
        let declared: Vec<Type> = self.types.iter().filter(|ty| matches!(ty, Type::Declared(_))).cloned().collect();
        if declared.is_empty() || self.random.one_in(2) { self.some_number() } else { self.random.pick(&declared) }
    }

    /// Adds the forms that take a built-in type apart.
    pub fn introduce(&mut self, ty: Type) -> Type {
        if self.types.contains(&ty) || matches!(ty, Type::Number(_, Shape::Scalar)) {
            return ty;
        }
        self.types.push(ty.clone());
        let (whole, base) = (|| Hole::Exact(ty.clone()), || Hole::Base(ty.clone()));
        match &ty {
            &Type::Number(element, Shape::Vector(count)) => {
                self.add_place(
                    &Type::Number(element, Shape::Scalar),
                    "@[@]",
                    vec![Hole::Indexed(ty.clone()), Hole::Index(count)],
                );
                // slangc writes invalid code for a swizzle of a swizzle as a place, and refuses to index one.
                self.add(&Type::Number(element, Shape::Vector(2)), "@.yx", vec![whole()]);
                let lanes = vec![Hole::Place(ty.clone()), Hole::Converted(Type::Number(element, Shape::Vector(2)))];
                self.add(&Type::Void, "@.yx = @", lanes);
            }
            &Type::Number(element, Shape::Matrix(rows, columns)) => {
                self.add_place(
                    &Type::Number(element, Shape::Vector(columns)),
                    "@[@]",
                    vec![Hole::Indexed(ty.clone()), Hole::Index(rows)],
                );
                self.add_place(&Type::Number(element, Shape::Scalar), "@._m10", vec![base()]);
            }
            Type::Optional(inner) => {
                let test = self.random.pick(&["@.hasValue", "(@ == none)", "(@ != none)"]);
                self.add(&BOOL, test, vec![whole()]);
                self.add(inner, format!("valueOr<{inner}>(@, @)"), vec![whole(), Hole::Exact(Type::clone(inner))]);
            }
            Type::Tuple(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.add_place(item, format!("@._{index}"), vec![base()]);
                }
                self.add(&Type::Tuple(items.iter().rev().cloned().collect()), "@._1_0", vec![whole()]);
            }
            Type::Array(element, length) => {
                self.add_place(element, "@[@]", vec![Hole::Indexed(ty.clone()), Hole::Index(*length)])
            }
            _ => {}
        }
        ty
    }

    /// Declares parameters in the current scope, and gives their text and what a call passes for them.
    pub fn parameters(&mut self, types: &[Type]) -> (String, Vec<Hole>) {
        let declare = |ty: &Type| {
            let (name, is_written) = (self.name("a"), !self.is_pure && self.random.one_in(6));
            self.add_variable(ty, &name, true);
            match is_written {
                true => (format!("inout {ty} {name}"), Hole::Place(ty.clone())),
                false => (format!("{ty} {name}"), Hole::Converted(ty.clone())),
            }
        };
        let (texts, holes): (Vec<String>, Vec<Hole>) = types.iter().map(declare).unzip();
        (joined(texts), holes)
    }

    fn declaration(&mut self) -> Node {
        match self.random.below(24) {
            0..=5 => self.structure(),
            6..=9 => self.interface(),
            10..=12 => self.overload_set(),
            13..=15 => self.generic_function(),
            16 => self.generic_struct(),
            17 => self.variadic_function(),
            18 => self.enumeration(),
            19 => self.extension(),
            20 => self.function(),
            21 => self.global(),
            22 => self.builtin_operator(),
            _ => self.derivative(),
        }
    }

    fn global(&mut self) -> Node {
        let (name, ty, is_constant) = (self.name("g"), self.some_number(), self.random.one_in(2));
        let (forms, was_pure) = (std::mem::take(&mut self.forms), std::mem::replace(&mut self.is_pure, true));
        let value = self.literal(&ty);
        (self.forms, self.is_pure) = (forms, was_pure);
        self.add_variable(&ty, &name, !is_constant);
        line(format!("static {}{ty} {name} = @;", if is_constant { "const " } else { "" }), vec![value])
    }

    fn parameter(&mut self) -> Node {
        let name = self.unique_name("parameter");
        let field = |position| {
            let ty = self.some_type();
            line(format!("{} field{position};", if ty.is_data() { ty } else { INT }), Vec::new())
        };
        let fields = (0..3).map(field).collect();
        let holder = self.random.pick(&["ConstantBuffer<Block>", "StructuredBuffer<Block>", "ParameterBlock<Block>"]);
        line(
            format!("#ifdef {REFLECTED}\nstruct Block {{\n@}}\n{holder} {name};\n#endif"),
            vec![Node::sequence(fields)],
        )
    }
}
