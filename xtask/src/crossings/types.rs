//! The types of the fields that are crossed with each kind of storage, and the scalars in them.

use crate::random::Random;
use argotc_base::Scalar::{self, *};
use std::fmt::Write;

const SCALARS: [Scalar; 12] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];
/// The widths of the bit fields that share one integer.
pub const BIT_WIDTHS: [u32; 2] = [3, 5];

#[derive(Clone, Debug)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    /// `order` is `row_major`, `column_major` or empty.
    Matrix {
        element: Scalar,
        rows: usize,
        columns: usize,
        order: &'static str,
    },
    Array(Box<Type>, usize),
    Struct(Vec<Type>),
    Enum(Scalar),
    BitFields(Scalar),
    Pointer,
}

/// One scalar of a field.
#[derive(Clone)]
pub struct Leaf {
    /// From the field, such as `[1].f0[2]`.
    pub path: String,
    /// The same as positions.
    pub steps: Vec<usize>,
    /// An enum, a bit field, a pointer or a scalar.
    pub ty: Type,
}

pub fn scalar_name(scalar: Scalar) -> String {
    match scalar {
        Bool => "bool".into(),
        F16 => "half".into(),
        F32 => "float".into(),
        F64 => "double".into(),
        _ => format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits()),
    }
}

/// The types that a program must declare before it names them.
#[derive(Default)]
pub struct Declarations {
    pub text: String,
    /// Makes the matrices that do not hold floats `row_major`.
    pub has_integer_rows: bool,
}

impl Declarations {
    fn declare(&mut self, name: String, declaration: String) -> String {
        if !self.text.contains(&declaration) {
            _ = writeln!(self.text, "{declaration}");
        }
        name
    }

    pub fn name(&mut self, ty: &Type) -> String {
        match ty {
            &Type::Scalar(scalar) => scalar_name(scalar),
            &Type::Vector(element, count) => format!("vector<{}, {count}>", scalar_name(element)),
            &Type::Matrix { element, rows, columns, .. } => match self.matrix(ty) {
                ("", plain) => plain,
                (order, plain) => {
                    let name = format!("{order}_{}_{rows}x{columns}", element.name());
                    self.declare(name.clone(), format!("typedef {order} {plain} {name};"))
                }
            },
            Type::Array(element, count) => format!("Array<{}, {count}>", self.name(element)),
            Type::Struct(fields) => {
                let body = self.fields(fields, ";").join(" ");
                let name = format!("S{:04x}", xxhash_rust::xxh3::xxh3_64(format!("{fields:?}").as_bytes()) as u32);
                self.declare(name.clone(), format!("struct {name} {{ {body} }};"))
            }
            &Type::Enum(tag) => {
                let name = format!("Enum_{}", tag.name());
                self.declare(name.clone(), format!("enum {name} : {} {{ First }};", scalar_name(tag)))
            }
            &Type::BitFields(word) => {
                let (name, word, [low, high]) = (format!("Bits_{}", word.name()), scalar_name(word), BIT_WIDTHS);
                self.declare(name.clone(), format!("struct {name} {{ {word} f0 : {low}; {word} f1 : {high}; }};"))
            }
            Type::Pointer => "Ptr<float>".into(),
        }
    }

    /// Its order, and its name without one.
    fn matrix(&self, ty: &Type) -> (&'static str, String) {
        let &Type::Matrix { element, rows, columns, order } = ty else { return Default::default() };
        let order = if self.has_integer_rows && !element.is_float() { "row_major" } else { order };
        (order, format!("matrix<{}, {rows}, {columns}>", scalar_name(element)))
    }

    /// Declares `f0`, `f1` and so on, each with `end` after it.
    pub fn fields(&mut self, fields: &[Type], end: &str) -> Vec<String> {
        let field = |(index, ty): (usize, &Type)| match (ty, self.matrix(ty)) {
            (Type::Matrix { .. }, (order, plain)) => format!("{order} {plain} f{index}{end}").trim_start().into(),
            _ => format!("{} f{index}{end}", self.name(ty)),
        };
        fields.iter().enumerate().map(field).collect()
    }
}

impl Type {
    pub fn leaves(&self) -> Vec<Leaf> {
        let inside = |parts: Vec<Type>, is_named: bool| {
            let of_part = |(index, part): (usize, Type)| {
                let step = if is_named { format!(".f{index}") } else { format!("[{index}]") };
                part.leaves().into_iter().map(move |leaf| Leaf {
                    path: step.clone() + &leaf.path,
                    steps: [&[index], &leaf.steps[..]].concat(),
                    ty: leaf.ty,
                })
            };
            parts.into_iter().enumerate().flat_map(of_part).collect()
        };
        let own = |path: String, steps| Leaf { path, steps, ty: self.clone() };
        match self {
            &Type::Vector(element, count) => inside(vec![Type::Scalar(element); count], false),
            &Type::Matrix { element, rows, columns, .. } => inside(vec![Type::Vector(element, columns); rows], false),
            Type::Array(element, count) => inside(vec![(**element).clone(); *count], false),
            Type::Struct(fields) => inside(fields.clone(), true),
            Type::BitFields(_) => (0..BIT_WIDTHS.len()).map(|index| own(format!(".f{index}"), vec![index])).collect(),
            _ => vec![own(String::new(), Vec::new())],
        }
    }

    /// What lies in memory for a leaf's type.
    pub fn scalar(&self) -> Scalar {
        match *self {
            Type::Scalar(scalar) | Type::Enum(scalar) | Type::BitFields(scalar) => scalar,
            _ => U64,
        }
    }

    /// Whether slangc refuses it on SPIR-V, crashes or writes an invalid module.
    pub fn breaks_slangc(&self) -> bool {
        matches!(
            self,
            Type::Matrix { rows: 1, .. } | Type::Matrix { columns: 1, .. } | Type::Matrix { element: U16, .. }
        )
    }

    /// Whether it or any of its parts passes the test.
    pub fn has(&self, test: &dyn Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                &Type::Vector(element, _) | &Type::Matrix { element, .. } => test(&Type::Scalar(element)),
                &Type::Enum(scalar) | &Type::BitFields(scalar) => test(&Type::Scalar(scalar)),
                Type::Array(element, _) => element.has(test),
                Type::Struct(fields) => fields.iter().any(|field| field.has(test)),
                Type::Scalar(_) | Type::Pointer => false,
            }
    }
}

/// Every scalar, vector, enum and bit field, every shape of a float matrix, and a sample of the other matrices, of
/// arrays and of structs. The order is random too, since padding depends on the neighbours.
pub fn all(random: &mut Random) -> Vec<Type> {
    let mut plain: Vec<Type> = SCALARS.map(Type::Scalar).into();
    for element in [Bool, U8, I16, F16, I32, F32, U64, F64] {
        plain.extend((2..=4).map(|count| Type::Vector(element, count)));
    }
    plain.extend([U8, I16, U32, I64].map(Type::Enum));
    plain.extend([U8, U16, U32, U64].map(Type::BitFields));
    plain.push(Type::Pointer);
    let matrix = |random: &mut Random, element, [rows, columns]: [usize; 2]| Type::Matrix {
        element,
        rows,
        columns,
        order: random.pick(&["", "", "row_major", "column_major"]),
    };
    let mut types = plain.clone();
    types.extend((0..9).map(|shape| matrix(random, F32, [2 + shape / 3, 2 + shape % 3])));
    for element in [F16, F16, F64, I32, U16, Bool] {
        let shape = random.pick(&[[2, 2], [2, 3], [3, 2], [3, 3]]);
        types.push(matrix(random, element, shape));
    }
    for shape in [[1, 1], [1, 3], [3, 1]] {
        types.push(matrix(random, F32, shape));
    }
    // Half of the parts are of 32 bits, which every target has.
    let part = |random: &mut Random| match random.below(6) {
        0 => {
            let shape = random.pick(&[[2, 2], [2, 3], [3, 2]]);
            matrix(random, F32, shape)
        }
        1 | 2 => random.pick(&[Type::Scalar(F32), Type::Vector(F32, 2), Type::Vector(F32, 3)]),
        _ => random.pick(&plain),
    };
    let array = |element| Type::Array(Box::new(element), 2);
    for _ in 0..4 {
        types.push(array(part(random)));
        types.push(Type::Struct(vec![part(random), part(random)]));
    }
    for _ in 0..2 {
        types.push(array(Type::Struct(vec![part(random), part(random)])));
        types.push(Type::Struct(vec![Type::Struct(vec![part(random), Type::Scalar(F32)]), array(part(random))]));
    }
    types.push(array(array(part(random))));
    types.extend([Type::Scalar(F32), Type::Scalar(U32)].into_iter().cycle().take(12));
    for last in (1..types.len()).rev() {
        types.swap(last, random.below(last + 1));
    }
    types
}
