//! Random expressions that are defined for all values of their operands.

use super::Node;
use super::generator::{Function, Generator, Variable};
use super::types::Type;
use crate::tree::Role;
use argotc_ir::Scalar;

const WORD: Type = Type::Scalar(Scalar::U32);
const BOOLEAN: Type = Type::Scalar(Scalar::Bool);

/// In these, `T` is the operands' type, and `M` one less than its width.
const INTEGER: &[&str] = &[
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ & @)",
    "(@ | @)",
    "(@ ^ @)",
    "(~@)",
    "(-@)",
    "(@ / ((@ & T(63)) + T(1)))",
    "(@ % ((@ & T(63)) + T(1)))",
    "(@ / T(4))",
    "(@ % T(8))",
    "(@ << (@ & T(M)))",
    "(@ >> (@ & T(M)))",
    "min(@, @)",
    "max(@, @)",
];
const SIGNED: &[&str] =
    &["abs(@)", "(@ / (T(-2) - (@ & T(15))))", "(@ % (T(-2) - (@ & T(15))))", "clamp(@, T(-9), T(77))"];
const UNSIGNED_WORD: &[&str] = &["countbits(@)", "reversebits(@)", "firstbitlow(@)", "firstbithigh(@)"];
const FLOAT: &[&str] = &[
    "clamp(@ + @, T(-999), T(999))",
    "clamp(@ - @, T(-999), T(999))",
    "clamp(@ * @ + @, T(-999), T(999))",
    "floor(@ * T(0.5))",
    "ceil(@ / T(4))",
    "trunc(@ * T(0.75))",
    "(-@)",
    "abs(@)",
    "min(@, @)",
    "max(@, @)",
    "step(@, @)",
    "saturate(@)",
];

impl Generator {
    pub fn any_scalar(&mut self) -> Scalar {
        self.any_type().element().unwrap_or(Scalar::I32)
    }

    fn literal(&mut self, scalar: Scalar) -> String {
        let (ty, highest) = (Type::Scalar(scalar), scalar.truncate(u64::MAX));
        let bits = match self.random.below(8) {
            0 => self.random.pick(&[highest, highest >> 1, (highest >> 1) + 1]),
            1 => self.random.bits(),
            2 => 1 << self.random.below(scalar.bits() as usize),
            3 => (self.random.below(9) as u64).wrapping_neg(),
            _ => self.random.pick(&[0, 0, 1, 1, 2, 3, 5, 8, 31]),
        };
        match scalar {
            Scalar::Bool => (bits & 1 != 0).to_string(),
            Scalar::F32 => format!("({}.0)", bits as i64 % 999),
            Scalar::U32 => format!("{}u", bits as u32),
            Scalar::I32 if bits < 1 << 31 => bits.to_string(),
            Scalar::I64 | Scalar::U64 => format!("{ty}({bits:#x}ull)"),
            _ => format!("{ty}({:#x}u)", scalar.truncate(bits)),
        }
    }

    fn construction(&mut self, ty: &Type, part: &mut dyn FnMut(&mut Generator, &Type) -> Node) -> Node {
        let parts: Vec<Node> = ty.parts().iter().map(|inner| part(self, inner)).collect();
        Node::new(Role::Value(ty.clone()), ty.construct(&vec!["@".into(); parts.len()]), parts)
    }

    pub fn constant(&mut self, ty: &Type) -> Node {
        match *ty {
            Type::Scalar(scalar) => Node::new(Role::Value(ty.clone()), self.literal(scalar), vec![]),
            _ => self.construction(ty, &mut Generator::constant),
        }
    }

    /// A part of `variable` that has the type `wanted`.
    pub fn place(&mut self, variable: &Variable, wanted: &Type, depth: usize) -> Node {
        let (mut text, mut indices, mut ty) = (variable.name.clone(), Vec::new(), variable.ty.clone());
        while ty != *wanted {
            let parts = ty.parts();
            let index =
                self.random.pick(&(0..parts.len()).filter(|&index| parts[index].holds(wanted)).collect::<Vec<_>>());
            text += &match ty {
                Type::Struct(_) => ty.selector(index),
                _ if depth > 0 && self.random.one_in(3) => {
                    indices.push(self.expression(&WORD, depth - 1));
                    format!("[@ % {}u]", parts.len())
                }
                Type::Vector(..) => format!(".{}", &"xyzw"[index..=index]),
                _ => ty.selector(index),
            };
            ty = parts[index].clone();
        }
        Node::new(Role::Fixed, text, indices)
    }

    fn leaf(&mut self, ty: &Type, depth: usize) -> Node {
        let holders: Vec<Variable> = self.variables.iter().filter(|variable| variable.ty.holds(ty)).cloned().collect();
        match self.random.below(6) {
            ..=3 if !holders.is_empty() => {
                let holder = self.random.pick(&holders);
                Node::new(Role::Value(ty.clone()), "@", vec![self.place(&holder, ty, depth)])
            }
            5 => self.constant(ty),
            _ if matches!(ty, Type::Scalar(_)) => {
                let input = Node::new(Role::Value(WORD), format!("data[base + {}]", self.random.below(4)), vec![]);
                converted(input, Scalar::U32, ty)
            }
            _ => self.construction(ty, &mut |generator, part| generator.leaf(part, 0)),
        }
    }

    /// Fills a pattern's holes with operands of one type.
    fn operation(&mut self, result: &Type, pattern: &str, operand: &Type, depth: usize) -> Node {
        let width = operand.element().map_or(0, |element| element.bits() - 1);
        let text = pattern.replace('M', &width.to_string()).replace('T', &operand.to_string());
        // Narrow integers may be promoted on the way.
        let text = if width < 31 && result == operand { format!("{result}({text})") } else { text };
        let operands = pattern.matches('@').map(|_| self.expression(operand, depth - 1)).collect();
        Node::new(Role::Value(result.clone()), text, operands)
    }

    pub fn expression(&mut self, ty: &Type, depth: usize) -> Node {
        let value = |text: &str, operands| Node::new(Role::Value(ty.clone()), text, operands);
        let callees: Vec<Function> =
            self.functions.iter().filter(|callee| callee.is_pure && callee.result == *ty).cloned().collect();
        match (self.random.below(16), ty) {
            _ if depth == 0 => self.leaf(ty, 0),
            (..3, _) => self.leaf(ty, depth),
            (3, _) if !callees.is_empty() => {
                let callee = self.random.pick(&callees);
                let arguments: Vec<Node> = callee.parameters.iter().map(|(_, ty)| self.leaf(ty, 0)).collect();
                value(&format!("{}({})", callee.name, vec!["@"; arguments.len()].join(", ")), arguments)
            }
            (_, Type::Array(..)) => self.leaf(ty, depth),
            (4, _) => {
                value("(@ ? @ : @)", [&BOOLEAN, ty, ty].map(|operand| self.expression(operand, depth - 1)).into())
            }
            (5, Type::Vector(..) | Type::Matrix(..)) | (_, Type::Struct(_)) => {
                self.construction(ty, &mut |generator, part| generator.expression(part, depth - 1))
            }
            (6 | 7, Type::Scalar(_) | Type::Vector(..)) => {
                let from = if let Type::Scalar(_) = ty {
                    self.any_scalar()
                } else {
                    self.random.pick(&[Scalar::I32, Scalar::F32])
                };
                converted(self.expression(&ty.of(from), depth - 1), from, ty)
            }
            (8, &Type::Vector(element, count)) => {
                let width = 2 + self.random.below(3);
                let lanes: String = (0..count).map(|_| ['x', 'y', 'z', 'w'][self.random.below(width)]).collect();
                value(&format!("@.{lanes}"), vec![self.expression(&Type::Vector(element, width), depth - 1)])
            }
            (9, Type::Vector(..)) => value(
                "select(@, @, @)",
                [&ty.of(Scalar::Bool), ty, ty].map(|operand| self.expression(operand, depth - 1)).into(),
            ),
            (10, &Type::Vector(Scalar::F32, count @ ..4)) => {
                let operands = [Type::Vector(Scalar::F32, 2), Type::Matrix(Scalar::F32, 2, count)];
                value(
                    "clamp(mul(@, @), -999.0, 999.0)",
                    operands.map(|operand| self.expression(&operand, depth - 1)).into(),
                )
            }
            (10, &Type::Scalar(element @ (Scalar::I32 | Scalar::U32))) => {
                self.operation(ty, "dot(@, @)", &Type::Vector(element, 2), depth)
            }
            _ => self.arithmetic(ty, depth),
        }
    }

    fn arithmetic(&mut self, ty: &Type, depth: usize) -> Node {
        let (element, is_scalar) = (ty.element().unwrap_or(Scalar::I32), matches!(ty, Type::Scalar(_)));
        let patterns = match element {
            Scalar::Bool if is_scalar && self.random.one_in(3) => &["(@ && @)", "(@ || @)", "(!@)", "(@ != @)"],
            Scalar::Bool if is_scalar && self.random.one_in(8) => {
                let pattern = self.random.pick(&["any(@)", "all(@)"]);
                return self.operation(ty, pattern, &Type::Vector(Scalar::Bool, 2), depth);
            }
            Scalar::Bool => {
                let comparison = format!("(@ {} @)", self.random.pick(&["<", "<=", ">", ">=", "==", "!="]));
                let compared = Some(self.any_scalar())
                    .filter(|&scalar| scalar != Scalar::Bool && (is_scalar || scalar.bits() == 32));
                return self.operation(ty, &comparison, &ty.of(compared.unwrap_or(Scalar::I32)), depth);
            }
            Scalar::F32 => FLOAT,
            Scalar::U32 if is_scalar && self.random.one_in(6) => UNSIGNED_WORD,
            _ if element.is_signed() && self.random.one_in(6) => SIGNED,
            _ => INTEGER,
        };
        let pattern = self.random.pick(patterns);
        self.operation(ty, pattern, ty, depth)
    }
}

/// Keeps a float small and whole, and within the range of the integer that it becomes.
fn converted(operand: Node, from: Scalar, to: &Type) -> Node {
    let whole = to.of(Scalar::I32);
    let text = match (from, to.element()) {
        (_, Some(Scalar::Bool)) => format!("{to}({whole}(@) & 5)"),
        (Scalar::F32, _) => format!("{to}({whole}(@))"),
        (_, Some(Scalar::F32)) => format!("{to}({whole}(@) >> 23)"),
        _ => format!("{to}(@)"),
    };
    Node::new(Role::Value(to.clone()), text, vec![operand])
}
