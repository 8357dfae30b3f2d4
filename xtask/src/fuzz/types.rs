//! The types of generated programs.

use argotc_ir::Scalar;
use std::fmt;
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Matrix(Scalar, usize, usize),
    Array(Rc<Type>, usize),
    /// The fields are `m0`, `m1` and so on.
    Struct(Rc<(String, Vec<Type>)>),
}

impl Type {
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Scalar(_) => Vec::new(),
            &Type::Vector(element, count) => vec![Type::Scalar(element); count],
            &Type::Matrix(element, rows, columns) => vec![Type::Vector(element, columns); rows],
            Type::Array(element, count) => vec![(**element).clone(); *count],
            Type::Struct(definition) => definition.1.clone(),
        }
    }

    /// Selects a part by a constant.
    pub fn selector(&self, index: usize) -> String {
        if let Type::Struct(_) = self { format!(".m{index}") } else { format!("[{index}]") }
    }

    pub fn element(&self) -> Option<Scalar> {
        match *self {
            Type::Scalar(element) | Type::Vector(element, _) | Type::Matrix(element, ..) => Some(element),
            _ => None,
        }
    }

    /// The same shape with other elements.
    pub fn of(&self, element: Scalar) -> Type {
        match *self {
            Type::Vector(_, count) => Type::Vector(element, count),
            Type::Matrix(_, rows, columns) => Type::Matrix(element, rows, columns),
            _ => Type::Scalar(element),
        }
    }

    pub fn holds(&self, wanted: &Type) -> bool {
        self == wanted || self.parts().iter().any(|part| part.holds(wanted))
    }

    /// The selectors that lead to each scalar.
    pub fn leaves(&self) -> Vec<String> {
        let parts = self.parts().into_iter().enumerate();
        let leaves =
            parts.flat_map(|(index, part)| part.leaves().into_iter().map(move |rest| self.selector(index) + &rest));
        if let Type::Scalar(_) = self { vec![String::new()] } else { leaves.collect() }
    }

    /// Builds a value from its parts. An array's list is no expression, so it fits only where one is initialised.
    pub fn construct(&self, parts: &[String]) -> String {
        match self {
            Type::Array(..) => format!("{{ {} }}", parts.join(", ")),
            _ => format!("{self}({})", parts.join(", ")),
        }
    }
}

impl crate::tree::ValueType for Type {
    fn simplest_value(&self) -> String {
        match self {
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix(..) => format!("{self}(1)"),
            _ => self.construct(&self.parts().iter().map(Type::simplest_value).collect::<Vec<_>>()),
        }
    }
}

fn scalar_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".into(),
        Scalar::F32 => "float".into(),
        Scalar::I32 => "int".into(),
        Scalar::U32 => "uint".into(),
        _ => format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits()),
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            &Type::Scalar(element) => formatter.write_str(&scalar_name(element)),
            &Type::Vector(element, count) => write!(formatter, "{}{count}", scalar_name(element)),
            &Type::Matrix(element, rows, columns) => write!(formatter, "{}{rows}x{columns}", scalar_name(element)),
            Type::Array(element, count) => write!(formatter, "{element}[{count}]"),
            Type::Struct(definition) => formatter.write_str(&definition.0),
        }
    }
}
