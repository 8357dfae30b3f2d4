//! Expressions of a wanted type. A divisor is never zero, a shift is short, and a float that becomes an integer is in range.

use super::generator::{Form, Generator, Hole, Node, fixed};
use super::types::{BOOL, INT, Shape, Type, holes, scalar, scalar_name};
use crate::tree::{Role, ValueType};
use argotc_base::Scalar::{self, *};

/// How many numbers the buffer `inputs` has. Each is its own index.
pub const INPUTS: usize = 4;

pub fn typed(ty: &Type, text: impl Into<String>, children: Vec<Node>) -> Node {
    Node::new(Role::Value(ty.clone()), text, children)
}

impl Generator {
    pub fn value(&mut self, ty: &Type, depth: usize) -> Node {
        let fits = |form: &&Form| form.result == *ty && (depth > 0 || form.holes.is_empty());
        let forms: Vec<Form> = self.forms.iter().filter(fits).cloned().collect();
        if !forms.is_empty() && !self.random.one_in(3) {
            let form = self.random.pick(&forms);
            if let Some(filled) = self.fill(&form, depth.saturating_sub(1), false) {
                return filled;
            }
        }
        match (depth.checked_sub(1), self.random.below(12)) {
            (None, _) => self.literal(ty),
            // slangc finds no common type for two values of one interface.
            (Some(depth), 0) if !ty.is_interface() => {
                let parts = vec![self.value(&BOOL, depth), self.value(ty, depth), self.value(ty, depth)];
                typed(ty, "(@ ? @ : @)", parts)
            }
            (Some(depth), 1) if let Some(place) = self.place(ty, depth) => {
                typed(ty, "(@ = @)", vec![place, self.converted(ty, depth)])
            }
            (Some(depth), _) => match *ty {
                Type::Number(element, shape) => self.arithmetic(element, shape, depth),
                _ => self.built(ty, depth),
            },
        }
    }

    /// `None` if a place for it is lacking.
    pub fn fill(&mut self, form: &Form, depth: usize, as_place: bool) -> Option<Node> {
        let fill = |hole: &Hole| match hole {
            Hole::Base(ty) if as_place => self.place(ty, depth),
            Hole::Indexed(ty) if as_place => self.place(ty, 0),
            Hole::Place(ty) => self.place(ty, depth),
            Hole::Exact(ty) | Hole::Base(ty) | Hole::Indexed(ty) => Some(self.value(ty, depth)),
            Hole::Converted(ty) => Some(self.converted(ty, depth)),
            Hole::Index(limit) if self.random.one_in(2) => {
                Some(fixed(self.random.below(*limit).to_string(), Vec::new()))
            }
            Hole::Index(limit) => Some(fixed(format!("uint(@) % {limit}"), vec![self.value(&INT, depth.min(1))])),
        };
        let parts = form.holes.iter().map(fill).collect::<Option<Vec<Node>>>()?;
        Some(if as_place || form.result == Type::Void {
            fixed(&form.text, parts)
        } else {
            typed(&form.result, &form.text, parts)
        })
    }

    pub fn place(&mut self, ty: &Type, depth: usize) -> Option<Node> {
        let is_allowed = self.takes_risk(20);
        let fits =
            |form: &&Form| (form.is_place || is_allowed) && form.result == *ty && (depth > 0 || form.holes.is_empty());
        let forms: Vec<Form> = self.forms.iter().filter(fits).cloned().collect();
        let form = (!forms.is_empty() && !self.is_pure).then(|| self.random.pick(&forms))?;
        self.fill(&form, depth.saturating_sub(1), true)
    }

    /// A value that converts to `ty` without a cast, unless a risk is taken.
    pub fn converted(&mut self, ty: &Type, depth: usize) -> Node {
        // A cast to a struct is a list of one item, which is too short for a tuple in it.
        if self.takes_risk(8) && !ty.holds_tuple() {
            let other = if self.random.one_in(2) { self.some_type() } else { self.some_scalar() };
            let is_inexact = matches!(other, Type::Number(element, _) if element.is_float());
            let value = if is_inexact { self.literal_of(&other, false) } else { self.value(&other, 0) };
            return fixed("@", vec![value]);
        }
        let converted = match (ty, self.random.below(3)) {
            (Type::Number(element, Shape::Scalar | Shape::Vector(_)), 0) => {
                let Type::Number(_, shape) = *ty else { unreachable!() };
                let (from, shape) = (self.some_element(), if self.random.one_in(3) { Shape::Scalar } else { shape });
                self.convertible(from, *element, shape, depth)
            }
            (Type::Optional(_), 0) if self.random.one_in(2) => fixed("none", Vec::new()),
            // slangc takes some interface values for their content, which is no `Optional` of the interface.
            (Type::Optional(inner), 0 | 1) if inner.is_data() => self.value(inner, depth),
            (Type::Declared(declared), 0 | 1) if !declared.sources.is_empty() && !ty.holds_tuple() => {
                let source = self.random.pick(&declared.sources);
                self.value(&source, depth)
            }
            _ => return self.value(ty, depth),
        };
        typed(ty, "@", vec![fixed("@", vec![converted])])
    }

    /// The same where the type is known for certain, so that a list will do too.
    pub fn initializer(&mut self, ty: &Type, depth: usize) -> Node {
        let mut items = match ty {
            _ if self.random.one_in(2) || ty.holds_interface() => return self.converted(ty, depth),
            &Type::Number(element, Shape::Vector(count)) => vec![scalar(element); count],
            &Type::Number(element, Shape::Matrix(rows, columns)) => vec![scalar(element); rows * columns],
            Type::Array(element, length) => vec![Type::clone(element); *length],
            Type::Tuple(items) => items.clone(),
            Type::Declared(declared) if let Some(items) = &declared.listed => items.clone(),
            _ => return self.converted(ty, depth),
        };
        // slangc crashes where a list has too few or too many items for a tuple.
        if self.takes_risk(4) && !ty.holds_tuple() {
            // Items may reach other fields, where a negative float would not be in range.
            items = vec![INT; items.len() + 1];
        } else if !matches!(ty, Type::Tuple(_))
            && (self.takes_risk(3) || self.random.one_in(4) && items.iter().all(|it| matches!(it, Type::Number(..))))
            && !ty.holds_tuple()
        {
            items.truncate(self.random.below(items.len() + 1));
            // slangc takes `uint3 v = { i, 2 }` for `uint3(uint2(i), 2)`, though not `{ 1, 2 }` or `{ i, j }`.
            if matches!(ty, Type::Number(element, Shape::Vector(3)) if element.is_integer()) && items.len() == 2 {
                items.pop();
            }
        }
        // slangc refuses a list in which an interface value takes part.
        let outer = self.forms.clone();
        self.forms.retain(|form| !form.types().any(Type::holds_interface));
        let parts = items.iter().map(|item| self.initializer(item, depth.saturating_sub(1))).collect();
        self.forms = outer;
        typed(ty, format!("{{ {} }}", holes(items.len())), parts)
    }

    /// A value that may become a float. slangc takes a constant `uint64_t` for signed when it converts it.
    fn operand(&mut self, element: Scalar, shape: Shape, depth: usize) -> Node {
        let value = self.value(&Type::Number(element, shape), depth);
        if element == U64 { fixed("same(@)", vec![value]) } else { value }
    }

    fn convertible(&mut self, from: Scalar, to: Scalar, shape: Shape, depth: usize) -> Node {
        let value = self.operand(from, shape, depth);
        if from.is_float() && to.is_integer() { fixed("bounded(@)", vec![value]) } else { value }
    }

    pub fn literal(&mut self, ty: &Type) -> Node {
        self.literal_of(ty, true)
    }

    fn literal_of(&mut self, ty: &Type, may_be_negative: bool) -> Node {
        let &Type::Number(element, shape) = ty else { return self.built(ty, 0) };
        let count = match shape {
            Shape::Scalar => return typed(ty, self.scalar_literal(element, may_be_negative), Vec::new()),
            Shape::Vector(count) => count,
            Shape::Matrix(rows, columns) => rows * columns,
        };
        let parts = (0..count).map(|_| self.literal_of(&scalar(element), may_be_negative)).collect();
        typed(ty, format!("{ty}({})", holes(count)), parts)
    }

    fn scalar_literal(&mut self, element: Scalar, may_be_negative: bool) -> String {
        let number =
            if element.is_float() { self.random.below(8) } else { self.random.pick(&[1, 2, 3, 5, 7, 100, 200, 300]) };
        let sign = if may_be_negative && !element.is_unsigned() && self.random.one_in(5) { "-" } else { "" };
        let fraction = self.random.pick(&["0", "5"]);
        let literal = match element {
            _ if !self.is_pure && self.random.one_in(3) => {
                return format!("{}_{}", scalar_name(element), self.random.pick(&[0, 3, 3]));
            }
            Bool => self.random.pick(&["true", "false"]).into(),
            I32 => format!("{sign}{number}"),
            U32 => format!("{number}u"),
            I64 => format!("{sign}{number}ll"),
            U64 => format!("{number}ull"),
            F16 => format!("{sign}{number}.{fraction}h"),
            F32 => format!("{sign}{number}.{fraction}"),
            F64 => format!("{sign}{number}.{fraction}l"),
            _ => format!("{}({sign}{})", scalar_name(element), number % 128),
        };
        // A member access would bind tighter than the sign, or be read as part of the number.
        if literal.starts_with('-') { format!("({literal})") } else { literal }
    }

    /// A value that is no number, from its parts.
    fn built(&mut self, ty: &Type, depth: usize) -> Node {
        match ty {
            Type::Optional(_) if self.random.one_in(3) => typed(ty, format!("{ty}(none)"), Vec::new()),
            Type::Optional(inner) => typed(ty, format!("{ty}(@)"), vec![self.value(inner, depth)]),
            Type::Tuple(items) => {
                let parts = items.iter().map(|item| self.value(item, depth)).collect();
                typed(ty, format!("makeTuple({})", holes(items.len())), parts)
            }
            Type::Array(element, length) => {
                typed(ty, format!("filled<{element}, {length}>(@)"), vec![self.value(element, depth)])
            }
            _ => typed(ty, ty.simplest_value(), Vec::new()),
        }
    }

    fn arithmetic(&mut self, element: Scalar, shape: Shape, depth: usize) -> Node {
        let ty = Type::Number(element, shape);
        match self.random.below(8) {
            0..=2 => {
                let from = if matches!(shape, Shape::Matrix(..)) { element } else { self.used_element(shape) };
                let text = if self.random.one_in(4) { format!("(({ty})@)") } else { format!("{ty}(@)") };
                typed(&ty, text, vec![self.convertible(from, element, shape, depth)])
            }
            3 | 4 if element == Bool && shape == Shape::Scalar => {
                let text = self.random.pick(&["(@ && @)", "(@ || @)", "(@ != !@)"]);
                typed(&ty, text, vec![self.value(&ty, depth), self.value(&ty, depth)])
            }
            _ if element == Bool => {
                let text = format!("(@ {} @)", self.random.pick(&["<", "<=", ">", ">=", "==", "!="]));
                let sides = [self.used_element(shape), self.some_element()].map(|it| if it == Bool { I32 } else { it });
                typed(&ty, text, sides.map(|side| self.operand(side, shape, depth)).into())
            }
            3 if let Some(place) = self.place(&ty, depth) => self.update(&ty, place, depth),
            4 => {
                let text = if element.is_integer() { self.random.pick(&["(-(@))", "(~(@))"]) } else { "(-(@))" };
                typed(&ty, text, vec![self.value(&ty, depth)])
            }
            _ => {
                let text = self.operator(element);
                let right = if self.random.one_in(3) { scalar(element) } else { ty.clone() };
                typed(&ty, format!("(@ {text})"), vec![self.value(&ty, depth), self.value(&right, depth)])
            }
        }
    }

    /// The element of some form of this shape, so that casts reach what has been declared.
    fn used_element(&mut self, shape: Shape) -> Scalar {
        let element = |form: &Form| match form.result {
            Type::Number(element, other) if other == shape => Some(element),
            _ => None,
        };
        let mut elements: Vec<Scalar> = self.forms.iter().filter_map(element).collect();
        elements.push(self.some_element());
        self.random.pick(&elements)
    }

    /// An operator and its right side.
    fn operator(&mut self, element: Scalar) -> &'static str {
        let integers =
            ["+ @", "- @", "* @", "& @", "| @", "^ @", "/ small(@)", "% small(@)", "<< small(@)", ">> small(@)"];
        self.random.pick(&integers[..if element.is_integer() { integers.len() } else { 3 }])
    }

    /// `+=`, `++` and the like, on a number that is no `bool`.
    pub fn update(&mut self, ty: &Type, place: Node, depth: usize) -> Node {
        let &Type::Number(element, _) = ty else { unreachable!("only numbers are updated") };
        if self.random.one_in(3) {
            return typed(ty, self.random.pick(&["(@++)", "(++@)", "(@--)", "(--@)"]), vec![place]);
        }
        let operator = self.operator(element);
        let operand =
            if operator.ends_with(')') { self.value(&scalar(element), depth) } else { self.converted(ty, depth) };
        typed(ty, format!("(@ {})", operator.replacen(' ', "= ", 1)), vec![place, operand])
    }

    /// An operation on numbers of two types. Its own type is for the compilers to find.
    pub fn mixed(&mut self) -> Node {
        let (Type::Number(first, shape), second) = (self.some_number(), self.some_element()) else { unreachable!() };
        let other = if self.random.one_in(3) && matches!(shape, Shape::Vector(_)) { shape } else { Shape::Scalar };
        let are_integers = first.is_integer() && second.is_integer();
        let mut parts = vec![self.operand(first, shape, 1), self.operand(second, other, 0)];
        let text = match self.random.below(8) {
            _ if matches!(shape, Shape::Matrix(..)) => "@ * @".into(),
            // slangc joins a `bool` and a float to whichever comes first.
            0 | 1 if first == Bool && second.is_float() || first.is_float() && second == Bool => "@ + @".into(),
            0 => "bool_3 ? @ : @".into(),
            1 if first != Bool => format!("{}(@, @)", self.random.pick(&["min", "max"])),
            _ => format!("@ {}", self.operator(if are_integers { I32 } else { F32 })),
        };
        if !text.contains("small") && self.random.one_in(2) {
            parts.reverse();
        }
        fixed(text, parts)
    }
}
