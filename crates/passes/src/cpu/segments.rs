//! Splits a kernel where its threads must wait for each other: at barriers and wave ops, and at the borders of the
//! constructs that hold them. Between two such points lies a segment, which each thread can run by itself.

use argotc_base::IdVec;
use argotc_ir::{Control, Family, Function, InstId, Memory, Module, Op};

#[derive(Clone, Copy, Default)]
pub struct Fact {
    /// The instruction ends a segment. For an opener: all threads go through the construct together.
    pub splits: bool,
    /// Where its value is defined.
    pub segment: u32,
    /// Its value is needed in another segment.
    pub crosses: bool,
    /// An address or a value that never changes, which is worked out again wherever it is needed.
    pub is_repeatable: bool,
}

pub fn is_meeting(op: Op) -> bool {
    op == Memory::Barrier.into() || matches!(op.family(), Family::Subgroup | Family::Reduce)
}

pub fn analyze(module: &Module, function: &Function) -> IdVec<InstId, Fact> {
    let mut facts: IdVec<InstId, Fact> = vec![Fact::default(); function.len()].into();
    let mut open: Vec<InstId> = Vec::new();
    for id in function.ids() {
        match function[id].op {
            Op::Control(op) if op.is_opener() => open.push(id),
            Op::Control(Control::End) => {
                let inner = open.pop().is_some_and(|opener| facts[opener].splits);
                open.last().into_iter().for_each(|&outer| facts[outer].splits |= inner);
            }
            op if is_meeting(op) => open.last().into_iter().chain([&id]).for_each(|&at| facts[at].splits = true),
            _ => {}
        }
    }
    let mut segment = 0;
    for id in function.ids() {
        let op = function[id].op;
        match op {
            Op::Control(op) if op.is_opener() => open.push(id),
            Op::Control(op) if op.is_divider() => {
                facts[id].splits = open.last().is_some_and(|&opener| facts[opener].splits)
            }
            Op::Control(Control::End) => facts[id].splits = open.pop().is_some_and(|opener| facts[opener].splits),
            _ => {}
        }
        let reads_constant = || {
            module
                .pointee(module.type_of(function, function.operand(id, 0)))
                .is_some_and(|(_, space)| space.is_read_only())
        };
        facts[id].is_repeatable =
            matches!(op, Op::Memory(Memory::Access | Memory::View)) || (op == Memory::Load.into() && reads_constant());
        segment += u32::from(facts[id].splits);
        facts[id].segment = segment;
    }
    for id in function.ids().rev() {
        // What ends a segment reads its operands in that segment.
        let (user, Fact { crosses, is_repeatable, .. }) = (facts[id].segment - u32::from(facts[id].splits), facts[id]);
        for operand in function.operands(id).iter().filter_map(|operand| operand.as_inst()) {
            facts[operand].crosses |= facts[operand].segment != user || (crosses && is_repeatable);
        }
    }
    facts
}
