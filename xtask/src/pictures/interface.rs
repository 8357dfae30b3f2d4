//! Random attributes, varyings and render targets.

use crate::random::Random;
use crate::stage_values::{Shape, Type, Variable};

/// The most locations that a variable can take on any target.
fn room(variable: &Variable) -> usize {
    variable.length.unwrap_or(1)
        * match &variable.shape {
            Shape::Leaf(ty) => {
                if ty.rows > 1 {
                    ty.rows.max(ty.lanes)
                } else {
                    1
                }
            }
            Shape::Struct(_, fields) => fields.iter().map(room).sum(),
        }
}

pub fn shuffle<T>(random: &mut Random, items: &mut [T]) {
    (1..items.len()).for_each(|index| items.swap(index, random.below(index + 1)));
}

/// States the locations of one in `odds` of the variables, out of order and with two gaps at most.
pub fn place(random: &mut Random, variables: &mut [Variable], odds: usize) {
    let mut chosen: Vec<_> = variables.iter_mut().filter(|_| random.one_in(odds)).collect();
    shuffle(random, &mut chosen);
    let mut next = 0;
    for (index, variable) in chosen.into_iter().enumerate() {
        next += if index < 2 { random.below(2) } else { 0 };
        variable.location = Some(next);
        next += room(variable);
    }
}

pub struct Interface<'a> {
    pub random: &'a mut Random,
    pub seed: u64,
    /// The default order of matrices.
    pub row_major: bool,
    /// Whether to keep to what slangc gets right.
    pub suits_slangc: bool,
    pub names: usize,
    pub texture_coordinates: usize,
}

impl Interface<'_> {
    /// Vertex inputs. The host takes a name that starts with `i` to be of an instance.
    pub fn attributes(&mut self) -> Vec<Variable> {
        self.variables(3 + self.seed as usize % 9, false, false, 2)
    }

    pub fn varyings(&mut self) -> Vec<Variable> {
        self.variables(3 + self.seed as usize % 10, true, false, 2)
    }

    fn variables(&mut self, mut left: usize, is_varying: bool, inherits: bool, depth: usize) -> Vec<Variable> {
        let mut variables = Vec::new();
        while left > 0 {
            let variable = self.variable(left, is_varying, inherits, depth);
            if room(&variable) <= left {
                left -= room(&variable);
                variables.push(variable);
            }
        }
        variables
    }

    fn variable(&mut self, left: usize, is_varying: bool, inherits: bool, depth: usize) -> Variable {
        self.names += 1;
        let number = self.names;
        let letter = if is_varying { "v" } else { self.random.pick(&["a", "a", "i"]) };
        let is_struct = depth > 0 && self.random.one_in(4);
        // slangc stops at an output that is an array of structs, and overlaps the fields of such an input.
        let may_be_array = !(is_struct && self.suits_slangc);
        let length =
            (may_be_array && self.random.one_in(if is_struct { 2 } else { 5 })).then(|| 1 + self.random.below(3));
        let has_semantic =
            !inherits && if is_struct { self.random.one_in(2) } else { !is_varying || !self.random.one_in(6) };
        let (shape, modifiers) = if is_struct {
            let inner = 1 + self.random.below(left.min(6));
            let fields = self.variables(inner, is_varying, inherits || has_semantic, depth - 1);
            // slangc does not make an integer flat if it inherits a modifier.
            let has_integers = fields.iter().flat_map(Variable::leaves).any(|leaf| !leaf.ty.is_float());
            let passes_on = is_varying
                && !(has_integers && self.suits_slangc)
                && !fields.iter().any(|field| field.has_modifier(" "));
            let modifiers = match passes_on {
                true if has_integers => self.random.pick(&["nointerpolation ", "noperspective ", "centroid "]),
                true => self.interpolation(Type::vector("float", 1)),
                false => "",
            };
            (Shape::Struct(format!("S{}_{number}", self.seed), fields), modifiers.into())
        } else {
            let scalars = ["float", "float", "float", "matrix", "matrix", "int", "uint", "bool"];
            let ty = Type::random(self.random, &scalars[..7 + usize::from(is_varying)]);
            let interpolation = match ty.scalar {
                _ if !is_varying => "",
                // slangc does not make an array of them flat by itself.
                "bool" if length.is_some() && self.suits_slangc => "nointerpolation ",
                _ => self.interpolation(ty),
            };
            // slangc drops the order of an array.
            (
                Shape::Leaf(ty),
                [interpolation, if length.is_none() || !self.suits_slangc { self.order(ty) } else { "" }].concat(),
            )
        };
        let mut variable = Variable { length, modifiers, ..Variable::new(format!("{letter}{number}"), shape) };
        variable.semantic = has_semantic.then(|| self.semantic(room(&variable), depth == 2));
        variable
    }

    fn interpolation(&mut self, ty: Type) -> &'static str {
        let modes = [
            "nointerpolation ",
            "noperspective ",
            "linear ",
            "centroid ",
            "sample ",
            "noperspective centroid ",
            "noperspective sample ",
        ];
        // slangc takes only one modifier.
        let count = if self.suits_slangc { 5 } else { modes.len() };
        if self.random.one_in(2) { "" } else { self.random.pick(&modes[..if ty.is_float() { count } else { 1 }]) }
    }

    /// slangc counts locations by the default order, which may be too few.
    fn order(&mut self, ty: Type) -> &'static str {
        match self.random.below(4) {
            _ if ty.rows == 1 => "",
            0 if !self.suits_slangc || self.row_major || ty.rows <= ty.lanes => "row_major ",
            1 if !self.suits_slangc || !self.row_major || ty.lanes <= ty.rows => "column_major ",
            _ => "",
        }
    }

    /// Only what no array encloses shares a name with others.
    fn semantic(&mut self, room: usize, may_share: bool) -> String {
        if may_share && self.random.one_in(3) {
            self.texture_coordinates += room;
            return format!("TEXCOORD{}", self.texture_coordinates - room);
        }
        self.names += 1;
        format!("N{}_{}", self.names, self.random.pick(&["", "", "0", "2"]))
    }

    /// Out of order, and with gaps. One is the `float4 total`.
    pub fn targets(&mut self) -> Vec<Variable> {
        let mut targets = vec![Variable::new("total", Shape::Leaf(Type::vector("float", 4)))];
        for number in 0..self.random.below(4) {
            let ty = Type::random(self.random, &["float", "float", "int", "uint"]);
            let length = (number == 0 && self.random.one_in(4)).then_some(2);
            targets.push(Variable { length, ..Variable::new(format!("t{number}"), Shape::Leaf(ty)) });
        }
        shuffle(self.random, &mut targets);
        let mut next = 0;
        for (index, target) in targets.iter_mut().enumerate() {
            next += if index < 3 { usize::from(self.random.one_in(3)) } else { 0 };
            target.semantic = Some(format!("SV_Target{next}"));
            next += room(target);
        }
        shuffle(self.random, &mut targets);
        targets
    }
}
