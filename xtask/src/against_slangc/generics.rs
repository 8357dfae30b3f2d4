//! Generic functions and structs, and sets of overloads.

use super::generator::{Bound, Form, Generator, Hole, Node, line};
use super::types::{BOOL, Declared, FLOAT, INT, Shape, Type, holes, joined, scalar};
use crate::tree::ValueType;
use argotc_base::Scalar::*;

/// Stands for the conforming type in the members of a `Bound`.
pub fn this_type() -> Type {
    Type::Declared(Declared { name: "$".into(), ..Declared::default() }.into())
}

pub fn with_type(form: &Form, ty: &Type) -> Form {
    let replaced = |other: &Type| if *other == this_type() { ty.clone() } else { other.clone() };
    let hole = |hole: &Hole| match hole {
        Hole::Exact(other) => Hole::Exact(replaced(other)),
        Hole::Converted(other) => Hole::Converted(replaced(other)),
        Hole::Place(other) => Hole::Place(replaced(other)),
        Hole::Base(other) => Hole::Base(replaced(other)),
        Hole::Indexed(other) => Hole::Indexed(replaced(other)),
        Hole::Index(limit) => Hole::Index(*limit),
    };
    let (text, holes) = (form.text.replace('$', &ty.to_string()), form.holes.iter().map(hole).collect());
    Form { result: replaced(&form.result), text, holes, is_place: form.is_place }
}

pub fn library_bounds() -> Vec<Bound> {
    let this = this_type();
    let form = |result: &Type, text: &str| Form {
        result: result.clone(),
        text: text.into(),
        holes: vec![Hole::Exact(this.clone()); text.matches('@').count()],
        is_place: false,
    };
    let compared = ["(@ < @)", "(@ >= @)", "(@ == @)"].map(|text| form(&BOOL, text));
    let arithmetic = ["(@ + @)", "(@ * @)", "(@ - $(2))", "(-(@))"].map(|text| form(&this, text));
    let bound = |name: &str, conformers: &[Type], more: &[Form]| Bound {
        name: name.into(),
        conformers: conformers.into(),
        members: [&compared[..], &arithmetic, more].concat(),
    };
    let (reals, integers) = ([FLOAT, scalar(F64), scalar(F16)], [INT, scalar(U32), scalar(I16), scalar(U64)]);
    let vectors = [Type::Number(F32, Shape::Vector(2)), Type::Number(I32, Shape::Vector(3))];
    vec![
        Bound {
            name: "IComparable".into(),
            conformers: vec![INT, FLOAT, vectors[0].clone()],
            members: compared.to_vec(),
        },
        bound("IArithmetic", &[&reals[..], &integers, &vectors].concat(), &[]),
        bound("IFloat", &[&reals[..], &vectors[..1]].concat(), &[form(&FLOAT, "(@).toFloat()"), form(&this, "$(1.5)")]),
        bound("IInteger", &integers, &[form(&INT, "(@).toInt()"), form(&this, "(@ ^ @)")]),
        bound("__BuiltinFloatingPointType", &reals, &[form(&this, "max(@, @)"), form(&this, "abs(@)")]),
        bound("__BuiltinIntegerType", &integers, &[form(&this, "min(@, @)"), form(&this, "(@ & @)")]),
    ]
}

impl Generator {
    /// Declares `T` in the current scope. `example` is a value of it.
    fn generic_parameter(&mut self, bound: &Bound, example: &str) -> Type {
        let ty = self.declare(Declared { name: "T".into(), simplest: example.into(), ..Declared::default() });
        self.forms.extend(bound.members.iter().map(|member| with_type(member, &ty)));
        ty
    }

    fn argument_for(&mut self, bound: &Bound) -> Type {
        if self.takes_risk(4) { self.plain_type() } else { self.random.pick(&bound.conformers) }
    }

    pub fn generic_function(&mut self) -> Node {
        let bound = self.random.pick(&self.bounds);
        if bound.name.starts_with("__") && self.random.one_in(2) {
            self.vector_function(&bound)
        } else {
            self.generic_over(bound)
        }
    }

    pub fn generic_over(&mut self, bound: Bound) -> Node {
        let (name, fixed_result) = (self.name("f"), self.random.one_in(2).then(|| self.some_number()));
        let is_written = self.random.one_in(4);
        let function = self.scoped(|this| {
            let ty = this.generic_parameter(&bound, "first");
            ["first", "second"].into_iter().for_each(|name| this.add_variable(&ty, name, true));
            this.add_variable(&INT, "N", false);
            let (result, direction) = (fixed_result.clone().unwrap_or(ty), if is_written { "inout " } else { "" });
            let (generics, clause) = match this.random.one_in(3) {
                true => ("T".into(), format!(" where T : {}", bound.name)),
                false => (format!("T : {}", bound.name), String::new()),
            };
            let header =
                format!("{result} {name}<{generics}, let N : int = 3>({direction}T first, T second){clause} @");
            line(header, vec![this.body(&result)])
        });
        for _ in 0..2 {
            let ty = self.argument_for(&bound);
            let first = if is_written { Hole::Place(ty.clone()) } else { Hole::Exact(ty.clone()) };
            let (text, second) = match self.random.below(3) {
                0 => (format!("{name}<{ty}, 5>(@, @)"), Hole::Converted(ty.clone())),
                _ => (format!("{name}(@, @)"), Hole::Exact(ty.clone())),
            };
            self.add(fixed_result.as_ref().unwrap_or(&ty), text, vec![first, second]);
        }
        function
    }

    /// Over the element and the length of a vector.
    fn vector_function(&mut self, bound: &Bound) -> Node {
        let name = self.name("f");
        let body = self.scoped(|this| {
            let element = this.generic_parameter(bound, "first[0]");
            let vector =
                this.declare(Declared { name: "vector<T, N>".into(), simplest: "first".into(), ..Declared::default() });
            let (whole, part) = (|| Hole::Exact(vector.clone()), || Hole::Exact(element.clone()));
            ["first", "second"].into_iter().for_each(|name| this.add_variable(&vector, name, true));
            this.add_place(&element, "@[N - 1]", vec![Hole::Indexed(vector.clone())]);
            // The interpreter cannot run slangc's `OpSDot`.
            this.add(
                &element,
                if bound.conformers[0] == FLOAT { "dot(@, @)" } else { "(@ * @)[0]" },
                vec![whole(), whole()],
            );
            this.add(&vector, "(@ * @)", vec![whole(), part()]);
            this.add(&vector, "(@ + @)", vec![whole(), whole()]);
            this.add(&BOOL, "(@ != @)", vec![whole(), whole()]);
            this.add(&BOOL, "any(@ < @)", vec![whole(), whole()]);
            this.body(&vector)
        });
        let Type::Number(element, _) = self.random.pick(&bound.conformers) else {
            unreachable!("its types are scalars")
        };
        let count = 2 + self.random.below(2);
        let ty = self.introduce(Type::Number(element, Shape::Vector(count)));
        self.add(&ty, format!("{name}(@, @)"), vec![Hole::Exact(ty.clone()); 2]);
        let parameters = "vector<T, N> first, vector<T, N> second";
        line(format!("vector<T, N> {name}<T : {}, let N : int>({parameters}) @", bound.name), vec![body])
    }

    pub fn generic_struct(&mut self) -> Node {
        let (name, bound, result) = (self.name("G"), self.random.pick(&self.bounds), self.some_number());
        let method = |this: &mut Self, result: Option<&Type>| {
            this.scoped(|this| {
                let ty = this.generic_parameter(&bound, "item");
                ["item", "items[N - 1]", "given"].into_iter().for_each(|name| this.add_variable(&ty, name, false));
                this.add_variable(&INT, "N", false);
                this.body(result.unwrap_or(&ty))
            })
        };
        let bodies = vec![method(self, None), method(self, Some(&result))];
        let argument = self.argument_for(&bound);
        let (items, instance) = (Type::Array(argument.clone().into(), 2), format!("{name}<{argument}, 2>"));
        let ty = self.declare(Declared {
            simplest: format!("{instance}({}, {})", argument.simplest_value(), items.simplest_value()),
            name: instance,
            views: vec![("@.item".into(), argument.clone()), ("@.items".into(), items.clone())],
            listed: Some(vec![argument.clone(), items]),
            is_data: argument.is_data(),
            ..Declared::default()
        });
        self.add_place(&argument, "@.item", vec![Hole::Base(ty.clone())]);
        for (result, text) in [(&argument, "@.own(@)"), (&result, "@.added(@)")] {
            self.add(result, text, vec![Hole::Exact(ty.clone()), Hole::Converted(argument.clone())]);
        }
        let generics = format!("<T : {}, let N : int>", bound.name);
        let structure = format!("struct {name}{generics} {{\nT item;\nT items[N];\nT own(T given) @\n}}");
        line(format!("{structure}\nextension{generics} {name}<T, N> {{\n{result} added(T given) @\n}}"), bodies)
    }

    pub fn variadic_function(&mut self) -> Node {
        let (name, bound) = (self.name("f"), self.random.pick(&self.bounds));
        let step = self.scoped(|this| {
            let ty = this.generic_parameter(&bound, "item");
            this.add_variable(&ty, "item", true);
            this.value(&INT, 2)
        });
        for _ in 0..2 {
            let passed: Vec<Hole> = (0..self.random.below(4)).map(|_| Hole::Exact(self.argument_for(&bound))).collect();
            self.add(&INT, format!("{name}({})", holes(passed.len())), passed);
        }
        let (bound, pack) = (bound.name, "(expand each T items) {\nint total = countof(T);");
        let each = format!("void {name}Step<T : {bound}>(inout int total, T item) {{\ntotal = total * 3 + @;\n}}");
        line(
            format!(
                "{each}\nint {name}<each T : {bound}>{pack}\nexpand {name}Step(total, each items);\nreturn total;\n}}"
            ),
            vec![step],
        )
    }

    /// Each overload gives its own number. The calls pass what one of them takes, or something near it.
    pub fn overload_set(&mut self) -> Node {
        let (name, arity) = (self.name("pick"), 1 + usize::from(self.random.one_in(3)));
        let (mut overloads, mut signatures) = (Vec::new(), Vec::new());
        for number in 0..2 + self.random.below(3) {
            let mut generics = Vec::new();
            let (taken, mut passed): (Vec<String>, Vec<Type>) =
                (0..arity).map(|at| self.overloaded_parameter(at, &mut generics)).unzip();
            let generics = if generics.is_empty() { String::new() } else { format!("<{}>", joined(generics)) };
            let optional = if self.random.one_in(10) { ", int optional = 0" } else { "" };
            let signature = format!("{name}{generics}({}{optional})", joined(taken));
            if signatures.contains(&signature) {
                continue;
            }
            overloads.push(line(format!("int {signature} {{ return {number}; }}"), Vec::new()));
            signatures.push(signature);
            for ty in &mut passed {
                if let Type::Number(_, shape @ (Shape::Scalar | Shape::Vector(_))) = *ty
                    && self.random.one_in(3)
                {
                    *ty = Type::Number(self.some_element(), if self.random.one_in(3) { Shape::Scalar } else { shape });
                }
            }
            self.add(&INT, format!("{name}({})", holes(arity)), passed.into_iter().map(Hole::Exact).collect());
        }
        // slangc cannot infer a `T` without constraints from an interface value whose content is not known.
        if signatures.iter().any(|it| ["T0>", "T0,", "T1>"].iter().any(|free| it.contains(free))) {
            let call = format!("{name}(");
            self.forms.retain(|form| !form.text.starts_with(&call) || !form.types().any(Type::is_interface));
        }
        Node::sequence(overloads)
    }

    /// Its text, and a type that fits it exactly.
    fn overloaded_parameter(&mut self, position: usize, generics: &mut Vec<String>) -> (String, Type) {
        let bound = self.random.pick(&self.bounds);
        let (text, ty) = match self.random.below(10) {
            0 => {
                generics.push(format!("T{position}"));
                (format!("T{position}"), self.some_type())
            }
            1 if let (true, Type::Number(element, _)) = (bound.name.starts_with("__"), &bound.conformers[0]) => {
                generics.push(format!("T{position} : {}, let N{position} : int", bound.name));
                (format!("vector<T{position}, N{position}>"), Type::Number(*element, Shape::Vector(2)))
            }
            1 | 2 => {
                generics.push(format!("T{position} : {}", bound.name));
                (format!("T{position}"), self.random.pick(&bound.conformers))
            }
            _ => {
                let ty = self.some_type();
                (ty.to_string(), ty)
            }
        };
        (format!("{text} a{position}"), ty)
    }
}
