//! An interface and the types that conform to it, for use both as a constraint and as the type of a value.

use super::generator::{Bound, Form, Generator, Hole, Node, fixed, line};
use super::generics::{this_type, with_type};
use super::structs::Field;
use super::types::{BOOL, Declared, INT, Type};
use crate::tree::ValueType;

#[derive(Clone)]
enum Requirement {
    Method {
        taken: Type,
        result: Type,
    },
    Mutating {
        taken: Type,
    },
    Property(Type),
    Subscript(Type),
    Static(Type),
    Constant,
    /// It takes and gives a `This`, so only a constraint reaches it.
    Combine,
    /// One method makes a value of an associated type, and another takes it.
    Associated,
}

impl Requirement {
    fn text(&self, name: &str) -> String {
        match self {
            Requirement::Method { taken, result } => format!("{result} {name}({taken} given)"),
            Requirement::Mutating { taken } => format!("[mutating] void {name}({taken} given)"),
            Requirement::Property(ty) => format!("property {ty} {name}"),
            Requirement::Subscript(ty) => format!("__subscript(int index) -> {ty}"),
            Requirement::Static(result) => format!("static {result} {name}()"),
            Requirement::Constant => format!("static const int {name}"),
            Requirement::Combine => format!("This {name}(This given)"),
            Requirement::Associated => {
                format!("associatedtype A{name};\nA{name} {name}();\nstatic int {name}Of(A{name} given)")
            }
        }
    }

    fn form(&self, name: &str) -> Form {
        let this = this_type();
        let (result, text, holes) = match self.clone() {
            Requirement::Method { taken, result } => {
                (result, format!("(@).{name}(@)"), vec![Hole::Exact(this), Hole::Converted(taken)])
            }
            Requirement::Mutating { taken } => {
                (Type::Void, format!("(@).{name}(@)"), vec![Hole::Place(this), Hole::Converted(taken)])
            }
            Requirement::Property(ty) => (ty, format!("(@).{name}"), vec![Hole::Base(this)]),
            Requirement::Subscript(ty) => (ty, "@[@]".into(), vec![Hole::Base(this), Hole::Converted(INT)]),
            Requirement::Static(result) => (result, format!("{this}.{name}()"), Vec::new()),
            Requirement::Constant => (INT, format!("{this}.{name}"), Vec::new()),
            Requirement::Combine => (this.clone(), format!("(@).{name}(@)"), vec![Hole::Exact(this); 2]),
            Requirement::Associated => (INT, format!("{this}.{name}Of((@).{name}())"), vec![Hole::Exact(this)]),
        };
        Form { result, text, holes, is_place: matches!(self, Requirement::Property(_) | Requirement::Subscript(_)) }
    }

    fn serves_values(&self) -> bool {
        !matches!(self, Requirement::Static(_) | Requirement::Constant | Requirement::Combine | Requirement::Associated)
    }
}

impl Generator {
    fn requirement(&mut self) -> Requirement {
        let ty = self.plain_type();
        match self.random.below(9) {
            0 | 1 => Requirement::Mutating { taken: ty },
            2 | 3 => Requirement::Property(ty),
            4 => Requirement::Subscript(ty),
            5 => Requirement::Static(ty),
            6 => Requirement::Constant,
            7 => Requirement::Combine,
            _ => Requirement::Associated,
        }
    }

    fn witness(&mut self, owner: &Type, field: &Field, name: &str, requirement: &Requirement) -> Node {
        let fields = std::slice::from_ref(field);
        let method = |this: &mut Self, taken: &Type, result: &Type, mutates| {
            this.inside(owner, fields, mutates, |this| {
                this.add_variable(taken, "given", true);
                match mutates {
                    true => fixed(format!("{{\n{} = @;\n}}", field.name), vec![this.converted(&field.ty, 2)]),
                    false => this.body(result),
                }
            })
        };
        let code = match requirement {
            Requirement::Method { taken, result } => method(self, taken, result, false),
            Requirement::Mutating { taken } => method(self, taken, &Type::Void, true),
            Requirement::Combine => method(self, owner, owner, false),
            Requirement::Property(ty) | Requirement::Subscript(ty) => self.accessors(owner, fields, ty, true),
            Requirement::Static(result) => self.scoped(|this| this.body(result)),
            Requirement::Constant => fixed(format!("= {};", self.random.below(9)), Vec::new()),
            Requirement::Associated => {
                let ty = self.plain_type();
                let made = self.inside(owner, fields, false, |this| this.body(&ty));
                let used = self.scoped(|this| {
                    this.add_variable(&ty, "given", true);
                    this.body(&INT)
                });
                let text = format!("typealias A{name} = {ty};\n{ty} {name}() @\nstatic int {name}Of({ty} given) @\n");
                return fixed(text, vec![made, used]);
            }
        };
        fixed(format!("{} @\n", requirement.text(name)), vec![code])
    }

    /// A struct of one field. It may leave the first requirement to a default, and may conform by an extension.
    fn conformer(
        &mut self,
        interface: &str,
        requirements: &[(String, Requirement)],
        has_default: bool,
    ) -> (Type, Node) {
        let (name, field) = (self.name("C"), Field { name: self.name("m"), ty: self.some_type() });
        let declared = Declared {
            name: name.clone(),
            simplest: format!("{name}({})", field.ty.simplest_value()),
            views: vec![(format!("@.{}", field.name), field.ty.clone())],
            listed: Some(vec![field.ty.clone()]),
            is_data: field.ty.is_data(),
            ..Declared::default()
        };
        let ty = self.declare(declared);
        self.add(&ty, format!("{name}(@)"), vec![Hole::Converted(field.ty.clone())]);
        let skipped = usize::from(has_default && self.random.one_in(2) || self.takes_risk(12));
        let mut members: Vec<Node> =
            requirements[skipped..].iter().map(|(name, it)| self.witness(&ty, &field, name, it)).collect();
        if has_default && skipped == 0 {
            members[0] = fixed("override @", vec![members[0].clone()]);
        }
        let stored = format!("{} {};", field.ty, field.name);
        let text = match self.random.one_in(4) {
            true => format!("struct {name} {{ {stored} }}\nextension {name} : {interface} {{\n@}}"),
            false => format!("struct {name} : {interface} {{\n{stored}\n@}}"),
        };
        (ty, line(text, vec![Node::sequence(members)]))
    }

    pub fn interface(&mut self) -> Node {
        let name = self.name("I");
        let first = Requirement::Method { taken: self.some_scalar(), result: self.some_number() };
        let requirements = [(self.name("r"), first.clone()), (self.name("r"), self.requirement())];
        let members: Vec<Form> = requirements.iter().map(|(name, it)| it.form(name)).collect();
        let Requirement::Method { taken, result } = first else { unreachable!() };
        let has_default = self.random.one_in(4);
        let declared = requirements.each_ref().map(|(name, requirement)| {
            let is_storage = matches!(requirement, Requirement::Property(_) | Requirement::Subscript(_));
            requirement.text(name) + if is_storage { " { get; set; }" } else { ";" }
        });
        let method = match has_default {
            true => self.scoped(|this| {
                let own =
                    this.declare(Declared { name: "This".into(), simplest: "this".into(), ..Declared::default() });
                this.types.pop();
                this.forms.push(with_type(&members[1], &own));
                this.add_variable(&taken, "given", true);
                fixed(declared[0].replace(';', " @"), vec![this.body(&result)])
            }),
            false => fixed(&declared[0], Vec::new()),
        };
        let header = match self.random.one_in(3) {
            true => format!("interface {name}Base {{\n{}\n}}\ninterface {name} : {name}Base {{\n@\n}}\n", declared[1]),
            false => format!("interface {name} {{\n{}\n@\n}}\n", declared[1]),
        };
        let (conformers, mut parts): (Vec<Type>, Vec<Node>) =
            (0..2).map(|_| self.conformer(&name, &requirements, has_default)).unzip();
        for (member, (_, requirement)) in members.iter().zip(&requirements) {
            let mut form = with_type(member, &conformers[0]);
            // After `-` or `~`, slangc cannot choose between such a member and its requirement.
            if matches!(requirement, Requirement::Property(_) | Requirement::Constant) && !form.result.is_interface() {
                (form.text, form.is_place) = (format!("same({})", form.text), false);
            }
            self.forms.push(form);
        }
        let view = (format!("@.{}({})", requirements[0].0, taken.simplest_value()), result);
        // `as` would make an `Optional` that holds another.
        if conformers.iter().all(|it| it.is_data() && !it.holds_optional()) && self.random.one_in(2) {
            parts.push(self.dynamic_use(&name, view.clone(), &conformers));
            let dynamic = self.types[self.types.len() - 1].clone();
            let served = members.iter().zip(&requirements).filter(|(_, (_, it))| it.serves_values());
            self.forms.extend(served.map(|(member, _)| with_type(member, &dynamic)));
        }
        self.bounds.push(Bound { name, conformers, members });
        if self.random.one_in(2) {
            parts.push(self.generic_over(self.bounds[self.bounds.len() - 1].clone()));
        }
        line(header + "@", vec![method, Node::sequence(parts)])
    }

    /// Declares the interface as a type, with a function that chooses its content at run time.
    fn dynamic_use(&mut self, name: &str, view: (String, Type), conformers: &[Type]) -> Node {
        let simplest = format!("make{name}(true)");
        let contents = conformers.iter().map(|ty| self.value(ty, 1)).collect();
        let ty = self.declare(Declared {
            name: name.into(),
            simplest,
            views: vec![view],
            sources: conformers.into(),
            ..Declared::default()
        });
        self.add(&ty, format!("make{name}(@)"), vec![Hole::Exact(BOOL)]);
        let tested = self.random.pick(conformers);
        // In functions of their own, as slangc takes `(a = b) is T` for a cast.
        self.add(&BOOL, format!("is{name}(@)"), vec![Hole::Exact(ty.clone())]);
        self.add(&Type::Optional(tested.clone().into()), format!("as{name}(@)"), vec![Hole::Exact(ty)]);
        let tests = format!(
            "bool is{name}({name} value) {{ return value is {tested}; }}\n\
             Optional<{tested}> as{name}({name} value) {{ return value as {tested}; }}"
        );
        line(format!("{name} make{name}(bool first) {{\nif (first) return @;\nreturn @;\n}}\n{tests}"), contents)
    }
}
