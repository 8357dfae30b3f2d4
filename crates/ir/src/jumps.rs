//! Where the values go that control instructions pass.

use crate::{Control, Function, InstId, Op, Structure};

/// The marker whose parameters receive what an instruction passes, and the position of the first such operand.
/// A `switch` passes to every case; this gives the first.
pub fn receiver(function: &Function, structure: &Structure, id: InstId) -> Option<(InstId, usize)> {
    let target = || function.operand(id, 0).as_inst();
    let Op::Control(op) = function[id].op else { return None };
    match op {
        Control::Loop => Some((id, 0)),
        Control::Switch | Control::Fallthrough => Some((InstId(id.0 + 1), 1)),
        Control::Repeat => Some((target()?, 1)),
        Control::Continue => Some((structure.next_marker(target()?), 1)),
        Control::Exit => Some((structure.end(target()?), 1)),
        _ => None,
    }
}

/// The dividers of a construct: its `else`, its `continuing` or its cases.
pub fn dividers(structure: &Structure, opener: InstId) -> impl Iterator<Item = InstId> {
    std::iter::successors(Some(structure.next_marker(opener)), |&marker| Some(structure.next_marker(marker)))
        .take_while(move |&marker| marker != structure.end(opener))
}
