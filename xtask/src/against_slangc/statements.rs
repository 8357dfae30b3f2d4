//! Statements, bodies and plain functions.

use super::generator::{Form, Generator, Hole, Node, fixed, line};
use super::types::{BOOL, Declared, INT, Shape, Type, holes};
use argotc_base::Scalar;

impl Generator {
    /// Uses what was declared, and then shows every variable.
    pub fn main_body(&mut self) -> Node {
        let declared = self.forms.clone();
        let types: Vec<Type> = self.types.iter().filter(|ty| matches!(ty, Type::Declared(_))).cloned().collect();
        let mut lines: Vec<Node> = types.iter().rev().take(2).map(|ty| self.variable(ty)).collect();
        for _ in 0..3 {
            lines.push(self.statement(1));
            let form = (!declared.is_empty()).then(|| self.random.pick(&declared));
            lines.extend(form.map(|form| self.use_of(&form)));
        }
        let variables: Vec<Form> = self.forms.iter().filter(|it| it.is_place && it.holes.is_empty()).cloned().collect();
        lines.extend(variables.iter().map(|it| self.shown(&it.result, fixed(&it.text, Vec::new()))));
        Node::sequence(lines)
    }

    fn use_of(&mut self, form: &Form) -> Node {
        let mut lines = Vec::new();
        for hole in &form.holes {
            if let Hole::Place(ty) = hole {
                lines.push(self.variable(ty));
            }
        }
        let assigned = (form.is_place && self.random.one_in(2)).then(|| self.fill(form, 1, true)).flatten();
        lines.extend(match assigned {
            Some(place) => Some(self.assignment(&form.result, place)),
            None => self.fill(form, 1, false).map(|value| self.shown(&form.result, value)),
        });
        Node::sequence(lines)
    }

    /// Records the value, and for a number its type too.
    pub fn shown(&mut self, ty: &Type, value: Node) -> Node {
        let name = self.name("shown");
        let views = match ty {
            Type::Void => return line("@;", vec![value]),
            Type::Number(..) => return line(format!("show({}, @);", &name[5..]), vec![value]),
            Type::Optional(inner) => {
                let content = self.shown(inner, fixed(&name, Vec::new()));
                return line(format!("if (let {name} = @) {{\n@}}"), vec![value, content]);
            }
            Type::Tuple(items) => {
                items.iter().enumerate().map(|(at, item)| (format!("@._{at}"), item.clone())).collect()
            }
            Type::Array(element, length) => (0..*length).map(|at| (format!("@[{at}]"), Type::clone(element))).collect(),
            Type::Declared(declared) => declared.views.clone(),
        };
        let show = |(view, ty): (String, Type)| self.shown(&ty, fixed(view.replace('@', &name), Vec::new()));
        let parts = views.into_iter().map(show).collect();
        line(format!("{{\nlet {name} = @;\n@}}"), vec![value, Node::sequence(parts)])
    }

    fn variable(&mut self, ty: &Type) -> Node {
        let name = self.name("v");
        let keyword = self.random.pick(&["", "", "", "", "var", "let", "const "]);
        let (text, value) = match keyword {
            "var" | "let" => (keyword.into(), self.value(ty, 2)),
            _ => (format!("{keyword}{ty}"), self.initializer(ty, 1)),
        };
        self.add_variable(ty, &name, matches!(keyword, "" | "var"));
        line(format!("{text} {name} = @;"), vec![value])
    }

    fn assignment(&mut self, ty: &Type, place: Node) -> Node {
        match ty {
            Type::Number(element, _) if *element != Scalar::Bool && self.random.one_in(2) => {
                let update = self.update(ty, place, 1);
                self.shown(ty, update)
            }
            _ => line("@ = @;", vec![place, self.initializer(ty, 1)]),
        }
    }

    fn block(&mut self, depth: usize) -> Node {
        self.scoped(|this| Node::sequence((0..1 + this.random.below(2)).map(|_| this.statement(depth)).collect()))
    }

    pub fn statement(&mut self, depth: usize) -> Node {
        let places: Vec<Form> = self.forms.iter().filter(|form| form.is_place).cloned().collect();
        match (self.random.below(16), depth.checked_sub(1)) {
            (0..=4, _) if !places.is_empty() => {
                let form = self.random.pick(&places);
                match self.fill(&form, 1, true) {
                    Some(place) => self.assignment(&form.result, place),
                    None => self.variable(&form.result),
                }
            }
            (5, _) => {
                let value = self.mixed();
                self.shown(&INT, value)
            }
            (6, Some(depth)) => {
                line("if (@) {\n@} else {\n@}", vec![self.value(&BOOL, 1), self.block(depth), self.block(depth)])
            }
            (7, Some(depth)) => self.scoped(|this| {
                let counter = this.name("i");
                this.add_variable(&INT, &counter, false);
                line(
                    format!("for (int {counter} = 0; {counter} < int_3 - 1; {counter}++) {{\n@}}"),
                    vec![this.block(depth)],
                )
            }),
            (8, Some(depth)) if self.random.one_in(2) => {
                line("{\ndefer {\n@}\n@}", vec![self.block(depth), self.block(depth)])
            }
            (9, Some(_)) if self.random.one_in(2) => self.lambda(),
            (10, _) => {
                let ty = self.some_type();
                let value = self.value(&ty, 2);
                self.shown(&ty, value)
            }
            _ => {
                let ty = self.some_type();
                self.variable(&ty)
            }
        }
    }

    fn lambda(&mut self) -> Node {
        let (name, taken, result) = (self.name("lambda"), self.some_number(), self.some_number());
        let was_pure = std::mem::replace(&mut self.is_pure, true);
        // slangc crashes on a lambda that captures an interface value.
        let outer = self.forms.clone();
        self.forms.retain(|form| form.result.is_data());
        let (parameters, holes) = self.parameters(std::slice::from_ref(&taken));
        let body = self.value(&result, 2);
        (self.forms, self.is_pure) = (outer, was_pure);
        self.add(&result, format!("{name}(@)"), holes);
        line(format!("let {name} = ({parameters}) => @;"), vec![body])
    }

    /// A function's code, in the scope of its parameters.
    pub fn body(&mut self, result: &Type) -> Node {
        let mut lines = Vec::new();
        if *result == Type::Void || self.random.one_in(3) {
            lines.push(self.statement(0));
        }
        if *result != Type::Void {
            lines.push(fixed("return @;\n", vec![self.initializer(result, 2)]));
        }
        fixed("{\n@}", vec![Node::sequence(lines)])
    }

    /// A function with the `header`, which ends in its name. Gives what a call passes.
    pub fn routine(&mut self, header: &str, taken: &[Type], result: &Type) -> (Node, Vec<Hole>) {
        self.scoped(|this| {
            let (parameters, holes) = this.parameters(taken);
            (line(format!("{header}({parameters}) @"), vec![this.body(result)]), holes)
        })
    }

    pub fn function(&mut self) -> Node {
        let (name, result) = (self.name("f"), self.some_type());
        let (taken, optional) = ([self.some_type()], Type::Number(self.some_element(), Shape::Scalar));
        let was_pure = std::mem::replace(&mut self.is_pure, true);
        let default = self.literal(&optional);
        self.is_pure = was_pure;
        let (function, mut passed) = self.scoped(|this| {
            let (parameters, passed) = this.parameters(&taken);
            this.add_variable(&optional, "optional", true);
            let text = format!("{result} {name}({parameters}, {optional} optional = @) @");
            (line(text, vec![default, this.body(&result)]), passed)
        });
        self.add(&result, format!("{name}(@)"), passed.clone());
        passed.push(Hole::Converted(optional));
        self.add(&result, format!("{name}({})", holes(2)), passed);
        function
    }

    pub fn declare(&mut self, declared: Declared) -> Type {
        let ty = Type::Declared(declared.into());
        self.types.push(ty.clone());
        ty
    }
}
