//! The types of generated programs.

use argotc_base::Scalar::{self, *};
use std::fmt;
use std::rc::Rc;

/// The commonest come more than once.
pub const SCALARS: &[Scalar] =
    &[I32, I32, I32, I32, F32, F32, F32, U32, U32, Bool, I8, U8, I16, U16, I64, U64, F16, F64];

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Scalar,
    Vector(usize),
    Matrix(usize, usize),
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A form of this type is a statement.
    Void,
    Number(Scalar, Shape),
    Optional(Rc<Type>),
    Tuple(Vec<Type>),
    Array(Rc<Type>, usize),
    Declared(Rc<Declared>),
}

/// A struct, an enum, an interface or a generic parameter.
#[derive(Default)]
pub struct Declared {
    pub name: String,
    pub simplest: String,
    /// What shows its content: each a text with `@` for the value, and its type.
    pub views: Vec<(String, Type)>,
    /// The types of the items of an initialiser list that builds it.
    pub listed: Option<Vec<Type>>,
    /// The types that convert to it without a cast.
    pub sources: Vec<Type>,
    /// Whether it is data of a fixed size, which a buffer can hold.
    pub is_data: bool,
}

impl PartialEq for Declared {
    fn eq(&self, other: &Declared) -> bool {
        self.name == other.name
    }
}

pub const INT: Type = scalar(I32);
pub const FLOAT: Type = scalar(F32);
pub const BOOL: Type = scalar(Bool);

pub const fn scalar(element: Scalar) -> Type {
    Type::Number(element, Shape::Scalar)
}

pub fn scalar_name(element: Scalar) -> String {
    match element {
        Bool => "bool".into(),
        I32 => "int".into(),
        U32 => "uint".into(),
        F16 => "half".into(),
        F32 => "float".into(),
        F64 => "double".into(),
        _ => format!("{}int{}_t", if element.is_signed() { "" } else { "u" }, element.bits()),
    }
}

impl Type {
    pub fn is_interface(&self) -> bool {
        matches!(self, Type::Declared(declared) if !declared.is_data && declared.listed.is_none() && !declared.sources.is_empty())
    }

    fn holds(&self, is_wanted: fn(&Type) -> bool) -> bool {
        is_wanted(self)
            || match self {
                Type::Void | Type::Number(..) => false,
                Type::Optional(inner) | Type::Array(inner, _) => inner.holds(is_wanted),
                Type::Tuple(items) => items.iter().any(|item| item.holds(is_wanted)),
                Type::Declared(declared) => declared.views.iter().any(|(_, ty)| ty.holds(is_wanted)),
            }
    }

    pub fn holds_optional(&self) -> bool {
        self.holds(|ty| matches!(ty, Type::Optional(_)))
    }

    pub fn holds_tuple(&self) -> bool {
        self.holds(|ty| matches!(ty, Type::Tuple(_)))
    }

    pub fn holds_interface(&self) -> bool {
        self.holds(Type::is_interface)
    }

    pub fn is_data(&self) -> bool {
        match self {
            Type::Void => false,
            Type::Number(..) => true,
            Type::Optional(inner) | Type::Array(inner, _) => inner.is_data(),
            Type::Tuple(items) => items.iter().all(Type::is_data),
            Type::Declared(declared) => declared.is_data,
        }
    }
}

pub fn joined(parts: impl IntoIterator<Item = impl fmt::Display>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

/// `@, @, @`
pub fn holes(count: usize) -> String {
    joined(std::iter::repeat_n('@', count))
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => write!(out, "void"),
            Type::Number(element, Shape::Scalar) => write!(out, "{}", scalar_name(*element)),
            Type::Number(element, Shape::Vector(count)) => write!(out, "{}{count}", scalar_name(*element)),
            Type::Number(element, Shape::Matrix(rows, columns)) => {
                write!(out, "{}{rows}x{columns}", scalar_name(*element))
            }
            Type::Optional(inner) => write!(out, "Optional<{inner}>"),
            Type::Tuple(items) => write!(out, "Tuple<{}>", joined(items)),
            Type::Array(element, length) => write!(out, "Array<{element}, {length}>"),
            Type::Declared(declared) => write!(out, "{}", declared.name),
        }
    }
}

impl crate::tree::ValueType for Type {
    fn simplest_value(&self) -> String {
        match self {
            Type::Void => String::new(),
            Type::Number(element, Shape::Scalar) => format!("{}_3", scalar_name(*element)),
            Type::Number(element, _) => format!("{self}({}_3)", scalar_name(*element)),
            Type::Optional(inner) => format!("{self}({})", inner.simplest_value()),
            Type::Tuple(items) => format!("makeTuple({})", joined(items.iter().map(Type::simplest_value))),
            Type::Array(element, length) => format!("filled<{element}, {length}>({})", element.simplest_value()),
            Type::Declared(declared) => declared.simplest.clone(),
        }
    }
}
