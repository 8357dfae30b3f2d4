//! Structs and enums, with their members and operators, and extensions.

use super::generator::{Generator, Hole, Node, fixed, line};
use super::types::{BOOL, Declared, INT, Shape, Type, holes, joined, scalar, scalar_name};
use crate::tree::ValueType;
use argotc_base::Scalar::*;

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

impl Generator {
    pub fn structure(&mut self) -> Node {
        let name = self.name("S");
        let (mut members, mut fields, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        let has_bits = self.random.one_in(4);
        for _ in 0..1 + self.random.below(3) {
            let name = self.name("m");
            if has_bits && !self.random.one_in(3) {
                let ty = scalar(self.random.pick(&[I32, U32, U32, U8, I16, U64]));
                members.push(fixed(format!("{ty} {name} : {};\n", 2 + self.random.below(6)), Vec::new()));
                fields.push(Field { name, ty });
                continue;
            }
            let ty = self.some_type();
            members.push(match matches!(ty, Type::Number(..)) && self.random.one_in(4) {
                true => fixed(format!("{ty} {name} = @;\n"), vec![self.literal(&ty)]),
                false => fixed(format!("{ty} {name};\n"), Vec::new()),
            });
            listed.push(ty.clone());
            fields.push(Field { name, ty });
        }
        let mut sources = Vec::new();
        if self.random.one_in(4) || listed.is_empty() && self.random.one_in(2) {
            listed = vec![self.some_number()];
            let converts = self.random.one_in(2);
            sources.extend(converts.then(|| listed[0].clone()));
            members.push(self.constructor(&fields, &listed[0], converts));
        }
        let simplest = format!("{name}({})", joined(listed.iter().map(Type::simplest_value)));
        let views = fields.iter().map(|field| (format!("@.{}", field.name), field.ty.clone())).collect();
        let is_data = fields.iter().all(|field| field.ty.is_data());
        let declared = Declared { name: name.clone(), simplest, views, listed: Some(listed.clone()), sources, is_data };
        let ty = self.declare(declared);
        self.add(&ty, format!("{name}({})", holes(listed.len())), listed.into_iter().map(Hole::Converted).collect());
        for field in &fields {
            self.add_place(&field.ty, format!("@.{}", field.name), vec![Hole::Base(ty.clone())]);
        }
        members.extend((0..self.random.below(3)).map(|_| self.member(&ty, &fields)));
        let mut after = Vec::new();
        if self.random.one_in(4) {
            after.push(line(format!("extension {name} {{\n@}}"), vec![self.member(&ty, &fields)]));
        }
        if self.random.one_in(3) {
            after.push(self.free_operator(&ty));
        }
        line(format!("struct {name} {{\n@}}\n@"), vec![Node::sequence(members), Node::sequence(after)])
    }

    fn constructor(&mut self, fields: &[Field], taken: &Type, converts: bool) -> Node {
        let stores = self.scoped(|this| {
            this.add_variable(taken, "given", true);
            fields
                .iter()
                .map(|field| fixed(format!("{} = @;\n", field.name), vec![this.converted(&field.ty, 1)]))
                .collect()
        });
        let mark =
            if converts { format!("__implicit_conversion({}) ", self.random.pick(&[100, 300])) } else { String::new() };
        fixed(format!("{mark}__init({taken} given) {{\n@}}\n"), vec![Node::sequence(stores)])
    }

    /// Runs `work` where `this` and its fields are in scope.
    pub fn inside<T>(&mut self, ty: &Type, fields: &[Field], mutates: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.add_variable(ty, "this", mutates);
            // Twice, to be chosen more often than what lies outside.
            fields.iter().chain(fields).for_each(|field| this.add_variable(&field.ty, &field.name, mutates));
            work(this)
        })
    }

    /// The accessors of a property or a subscript.
    pub fn accessors(&mut self, owner: &Type, fields: &[Field], ty: &Type, has_setter: bool) -> Node {
        let mut accessors = vec![fixed("get @\n", vec![self.inside(owner, fields, false, |this| this.body(ty))])];
        if has_setter {
            let store = self.inside(owner, fields, true, |this| {
                (0..3).for_each(|_| this.add_variable(ty, "newValue", false));
                let field = this.random.pick(fields);
                line(format!("{} = @;", field.name), vec![this.converted(&field.ty, 2)])
            });
            accessors.push(fixed("set {\n@}\n", vec![store]));
        }
        fixed("{\n@}", vec![Node::sequence(accessors)])
    }

    fn member(&mut self, owner: &Type, fields: &[Field]) -> Node {
        let is_builtin = matches!(owner, Type::Number(..));
        let (name, result) = (if is_builtin { self.unique_name("e") } else { self.name("e") }, self.plain_type());
        let receiver = if is_builtin { "(@)" } else { "@" };
        let has_subscript = self
            .forms
            .iter()
            .any(|form| form.text == "@[@]" && matches!(&form.holes[0], Hole::Base(it) if it == owner));
        match self.random.below(8) {
            0 | 1 => {
                let has_setter = !fields.is_empty() && !self.random.one_in(4);
                let accessors = self.accessors(owner, fields, &result, has_setter);
                let add = if has_setter { Self::add_place } else { Self::add };
                add(self, &result, format!("{receiver}.{name}"), vec![Hole::Base(owner.clone())]);
                line(format!("property {result} {name} @"), vec![accessors])
            }
            2 if !fields.is_empty() && !has_subscript => {
                let accessors = self.scoped(|this| {
                    this.add_variable(&INT, "index", false);
                    this.accessors(owner, fields, &result, true)
                });
                self.add_place(&result, "@[@]", vec![Hole::Base(owner.clone()), Hole::Converted(INT)]);
                line(format!("__subscript(int index) -> {result} @"), vec![accessors])
            }
            3 => {
                let taken = [self.some_type()];
                let (method, passed) = self.routine(&format!("static {result} {name}"), &taken, &result);
                self.add(&result, format!("{owner}.{name}(@)"), passed);
                method
            }
            4 if !fields.is_empty() => {
                let taken = self.some_number();
                let body = self.inside(owner, fields, false, |this| {
                    this.add_variable(&taken, "other", true);
                    this.body(&result)
                });
                self.add(&result, "@(@)", vec![Hole::Place(owner.clone()), Hole::Exact(taken.clone())]);
                line(format!("{result} operator()({taken} other) @"), vec![body])
            }
            _ => {
                let (mutates, taken) = (self.random.one_in(2), [self.some_type()]);
                let result = if mutates && self.random.one_in(2) { Type::Void } else { result };
                let header = format!("{}{result} {name}", if mutates { "[mutating] " } else { "" });
                let (method, mut passed) =
                    self.inside(owner, fields, mutates, |this| this.routine(&header, &taken, &result));
                passed.insert(0, if mutates { Hole::Place(owner.clone()) } else { Hole::Exact(owner.clone()) });
                self.add(&result, format!("{receiver}.{name}(@)"), passed);
                method
            }
        }
    }

    /// An overload whose first operand is an `owner`.
    fn free_operator(&mut self, owner: &Type) -> Node {
        let (other, result) = (self.plain_type(), self.plain_type());
        let (symbol, text) = self.random.pick(&[
            ("-", "(-(@))"),
            ("!", "(!(@))"),
            ("-", "(@ - @)"),
            ("==", "(@ == @)"),
            ("<<", "(@ << @)"),
            ("&&", "(@ && @)"),
            ("+=", "(@ += @)"),
        ]);
        let (direction, first) =
            if symbol == "+=" { ("inout ", Hole::Place(owner.clone())) } else { ("", Hole::Exact(owner.clone())) };
        let (mut parameters, mut passed) = (format!("{direction}{owner} left"), vec![first]);
        let body = self.scoped(|this| {
            this.add_variable(owner, "left", true);
            if text.matches('@').count() == 2 {
                this.add_variable(&other, "right", true);
                parameters += &format!(", {other} right");
                passed.push(Hole::Exact(other));
            }
            this.body(&result)
        });
        self.add(&result, text, passed);
        line(format!("{result} operator{symbol}({parameters}) @"), vec![body])
    }

    /// An overload on numbers. Whether it takes the place of the built-in operator is for the compilers to find.
    pub fn builtin_operator(&mut self) -> Node {
        let (name, symbol) = (self.name("use"), self.random.pick(&["+", "*", "<", "==", "&", "<<", "||", "-=", "*="]));
        let number = |this: &mut Self| {
            let elements = [I32, U32, Bool, F32];
            let element = this.random.pick(&elements[..if matches!(symbol, "&" | "<<") { 2 } else { 4 }]);
            // slangc gives `||` on vectors of integers their type, and `!` on them invalid code.
            let element = if symbol == "||" { Bool } else { element };
            Type::Number(element, this.random.pick(&[Shape::Scalar, Shape::Scalar, Shape::Vector(2)]))
        };
        let (left, right) = (number(self), number(self));
        let left = if symbol.ends_with('=') && matches!(left, Type::Number(Bool, _)) { INT } else { left };
        let other = if self.random.one_in(2) { right.clone() } else { number(self) };
        let direction = if matches!(symbol, "-=" | "*=") { "inout " } else { "" };
        let shown = self.shown(&INT, fixed(format!("left {symbol} right"), Vec::new()));
        self.add(&Type::Void, format!("{name}::apply()"), Vec::new());
        let (first, second) = (left.simplest_value(), other.simplest_value());
        let overload = format!("int operator{symbol}({direction}{left} a, {right} b) {{ return 100; }}");
        line(
            format!(
                "namespace {name} {{\n{overload}\nvoid apply() {{\n{left} left = {first};\n{other} right = {second};\n@}}\n}}"
            ),
            vec![shown],
        )
    }

    pub fn enumeration(&mut self) -> Node {
        let (name, tag) = (self.name("E"), self.random.pick(&[I32, I32, U32, U8, I16, U64]));
        let flags = if self.random.one_in(4) { "[Flags] " } else { "" };
        let second = self.random.pick(&["B", "B = 4", "B = 1 << 3"]);
        let views = vec![(format!("{}(@)", scalar_name(tag)), scalar(tag))];
        let simplest = format!("{name}.B");
        let ty = self.declare(Declared { name: name.clone(), simplest, views, is_data: true, ..Declared::default() });
        let operand = || Hole::Exact(ty.clone());
        ["A", "C"].into_iter().for_each(|case| self.add(&ty, format!("{name}.{case}"), Vec::new()));
        let (bitwise, comparison) = (self.random.pick(&["|", "&", "^"]), self.random.pick(&["==", "!=", "<", ">="]));
        self.add(&ty, format!("(@ {bitwise} @)"), vec![operand(), operand()]);
        self.add(&BOOL, format!("(@ {comparison} @)"), vec![operand(), operand()]);
        self.add(&ty, format!("{name}(@)"), vec![Hole::Exact(scalar(tag))]);
        let number = self.some_scalar();
        self.add(&number, format!("{number}(@)"), vec![operand()]);
        let extension = match self.random.below(4) {
            0 => line(format!("extension {name} {{\n@}}"), vec![self.member(&ty, &[])]),
            _ => Node::sequence(Vec::new()),
        };
        line(format!("{flags}enum {name} : {} {{ A, {second}, C }}\n@", scalar_name(tag)), vec![extension])
    }

    pub fn extension(&mut self) -> Node {
        let owner = self.some_number();
        line(format!("extension {owner} {{\n@}}"), vec![self.member(&owner, &[])])
    }
}
