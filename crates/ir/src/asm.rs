//! Target code that the user wrote, carried through unread.

use crate::TypeId;
use argotc_base::{Span, Symbol};

#[derive(Clone, PartialEq, Debug)]
pub enum Asm {
    /// From `__intrinsic_asm`: a function's name, or an expression in which `$0`, `$1`... are the arguments.
    Text(Symbol),
    /// From `spirv_asm`. Operands stand in the order of the binary form.
    Spirv(Vec<AsmInst>),
}

#[derive(Clone, PartialEq, Debug)]
pub struct AsmInst {
    /// Such as `OpIAdd`.
    pub opcode: Symbol,
    pub operands: Vec<AsmOperand>,
    pub span: Span,
}

#[derive(Clone, PartialEq, Debug)]
pub enum AsmOperand {
    /// An enumerant, an extended instruction, or the set `glsl450`.
    Name(Symbol),
    Number(u32),
    String(Symbol),
    /// Names and numbers joined by `|`.
    Mask(Vec<AsmOperand>),
    /// `%name`, local to the block.
    Id(Symbol),
    /// The value of the whole block.
    Result,
    /// One of the `asm` instruction's arguments, counted from 0.
    Argument(u32),
    Type(TypeId),
}
