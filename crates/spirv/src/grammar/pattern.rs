//! Which operand an instruction expects next.

use super::{Category, Count, Entry, Kind, Operand, bits, kind};
use smallvec::SmallVec;

/// The operands still to come, the next one last. Enumerants add their parameters as they are met.
#[derive(Default)]
pub struct Pattern(SmallVec<[Operand; 16]>);

impl Pattern {
    pub fn new(instruction: Entry) -> Pattern {
        let mut pattern = Pattern::default();
        instruction.operands().rev().for_each(|operand| pattern.0.push(operand));
        pattern
    }

    /// The operands of `instruction` that follow its result type and result.
    pub fn of_inputs(instruction: Entry) -> Pattern {
        let is_input = |operand: &Operand| !matches!(operand.kind, kind::ID_RESULT | kind::ID_RESULT_TYPE);
        Pattern(instruction.operands().rev().filter(is_input).collect())
    }

    /// The operands of an instruction of `set` that `OpExtInst` or `OpSpecConstantOp` names.
    pub fn of_extended(set: Kind, instruction: Entry) -> Pattern {
        let mut pattern = Pattern::of_inputs(instruction);
        // Later versions of a non-semantic set append operands.
        if set.name().starts_with("NonSemantic.") {
            pattern.allow_further(kind::ID_REF);
        }
        pattern
    }

    pub fn allow_further(&mut self, kind: Kind) {
        self.0.insert(0, Operand { kind, count: Count::Any });
    }

    /// Steps over the next operand. A pair comes as its two halves; the literal half of an `OpSwitch` pair is
    /// as wide as the selector, so it counts as context-dependent.
    pub fn advance(&mut self) -> Option<Kind> {
        let Operand { kind, count } = *self.0.last()?;
        if count != Count::Any {
            self.0.pop();
        }
        let (first, second) = match kind {
            kind::PAIR_LITERAL_INTEGER_ID_REF => (kind::LITERAL_CONTEXT_DEPENDENT_NUMBER, kind::ID_REF),
            kind::PAIR_ID_REF_LITERAL_INTEGER => (kind::ID_REF, kind::LITERAL_INTEGER),
            kind::PAIR_ID_REF_ID_REF => (kind::ID_REF, kind::ID_REF),
            _ => return Some(kind),
        };
        self.0.push(Operand { kind: second, count: Count::One });
        Some(first)
    }

    /// Expects the parameters of an enumerant or mask. Fails with the part of `value` that the grammar lacks.
    pub fn expect_parameters(&mut self, kind: Kind, value: u32) -> Result<(), u32> {
        let mut add = |value| {
            kind.get(value).map(|entry| entry.operands().rev().for_each(|operand| self.0.push(operand))).ok_or(value)
        };
        match kind.category() {
            Category::BitEnum => bits(value).rev().try_for_each(add),
            Category::ValueEnum => add(value),
            _ => Ok(()),
        }
    }

    /// The operand that must still come, if the instruction cannot end here.
    pub fn missing(&self) -> Option<Kind> {
        self.0.last().filter(|operand| operand.count == Count::One).map(|operand| operand.kind)
    }
}
