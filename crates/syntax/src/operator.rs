//! The operators, and the names under which they are overloaded.

use crate::sym;
use argotc_base::{Symbol, named_enum};

named_enum! {
    pub enum BinaryOp {
        Add = "+",
        Sub = "-",
        Mul = "*",
        Div = "/",
        Rem = "%",
        Shl = "<<",
        Shr = ">>",
        BitAnd = "&",
        BitOr = "|",
        BitXor = "^",
        And = "&&",
        Or = "||",
        Eq = "==",
        Ne = "!=",
        Lt = "<",
        Le = "<=",
        Gt = ">",
        Ge = ">=",
    }
}

impl BinaryOp {
    /// `operator+`
    pub fn symbol(self) -> Symbol {
        match self {
            BinaryOp::Add => sym::OP_ADD,
            BinaryOp::Sub => sym::OP_SUB,
            BinaryOp::Mul => sym::OP_MUL,
            BinaryOp::Div => sym::OP_DIV,
            BinaryOp::Rem => sym::OP_REM,
            BinaryOp::Shl => sym::OP_SHL,
            BinaryOp::Shr => sym::OP_SHR,
            BinaryOp::BitAnd => sym::OP_BIT_AND,
            BinaryOp::BitOr => sym::OP_BIT_OR,
            BinaryOp::BitXor => sym::OP_BIT_XOR,
            BinaryOp::And => sym::OP_AND,
            BinaryOp::Or => sym::OP_OR,
            BinaryOp::Eq => sym::OP_EQ,
            BinaryOp::Ne => sym::OP_NE,
            BinaryOp::Lt => sym::OP_LT,
            BinaryOp::Le => sym::OP_LE,
            BinaryOp::Gt => sym::OP_GT,
            BinaryOp::Ge => sym::OP_GE,
        }
    }

    /// `operator+=`, for the operators that have such a form.
    pub fn assign_symbol(self) -> Option<Symbol> {
        Some(match self {
            BinaryOp::Add => sym::OP_ADD_ASSIGN,
            BinaryOp::Sub => sym::OP_SUB_ASSIGN,
            BinaryOp::Mul => sym::OP_MUL_ASSIGN,
            BinaryOp::Div => sym::OP_DIV_ASSIGN,
            BinaryOp::Rem => sym::OP_REM_ASSIGN,
            BinaryOp::Shl => sym::OP_SHL_ASSIGN,
            BinaryOp::Shr => sym::OP_SHR_ASSIGN,
            BinaryOp::BitAnd => sym::OP_BIT_AND_ASSIGN,
            BinaryOp::BitOr => sym::OP_BIT_OR_ASSIGN,
            BinaryOp::BitXor => sym::OP_BIT_XOR_ASSIGN,
            _ => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        self >= BinaryOp::Eq
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum UnaryOp {
    Plus,
    Neg,
    Not,
    BitNot,
    PreInc,
    PreDec,
    PostInc,
    PostDec,
    Deref,
    AddressOf,
}

impl UnaryOp {
    pub fn symbol(self) -> Symbol {
        match self {
            UnaryOp::Plus => sym::OP_ADD,
            UnaryOp::Neg => sym::OP_SUB,
            UnaryOp::Not => sym::OP_NOT,
            UnaryOp::BitNot => sym::OP_BIT_NOT,
            UnaryOp::PreInc | UnaryOp::PostInc => sym::OP_INC,
            UnaryOp::PreDec | UnaryOp::PostDec => sym::OP_DEC,
            UnaryOp::Deref => sym::OP_MUL,
            UnaryOp::AddressOf => sym::OP_BIT_AND,
        }
    }
}
