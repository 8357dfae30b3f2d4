//! What a pointer points into.

use argotc_ir::{Function, GlobalId, InstId, Memory, Value};
use smallvec::SmallVec;

/// The pointer at the start of a chain of `access` instructions, and those in order.
pub fn accesses(function: &Function, mut pointer: Value) -> (Value, SmallVec<[InstId; 4]>) {
    let mut chain = SmallVec::new();
    while let Some(access) = function.defined_by(pointer, Memory::Access) {
        chain.push(access);
        pointer = function.operand(access, 0);
    }
    chain.reverse();
    (pointer, chain)
}

pub fn root_global(function: &Function, pointer: Value) -> Option<GlobalId> {
    accesses(function, pointer).0.as_global()
}
