//! How many times a loop can repeat.

use argotc_ir::{Control, Function, InstId, Module, Op, Operands, Structure, Value};

/// A loop that is seen to repeat more often than this counts as unbounded.
const MAX_SIMULATED: u32 = 1 << 16;
/// How deep a counter's or a condition's expression may be.
const MAX_DEPTH: u32 = 4;

/// The bound that the source states, or that follows from a counter with a constant start, step and limit.
pub fn most_repeats(module: &mut Module, function: &Function, structure: &Structure, opener: InstId) -> Option<u32> {
    let first = InstId(opener.0 + 1 + function.params_after(opener).len() as u32);
    if function[first].op == Control::MaxIterations.into() {
        return module.as_u32(function.operand(first, 0));
    }
    let continuing = structure.next_marker(opener);
    let is_jump = |id: InstId, op: Control| function[id].op == op.into() && function.operand(id, 0) == opener.into();
    let continues: Vec<InstId> =
        (first.0..continuing.0).map(InstId).filter(|&id| is_jump(id, Control::Continue)).collect();
    let simulation = Simulation { function, opener, continuing, continues: &continues };
    let mut id = first;
    while id < *continues.first()? {
        if function[id].op == Control::If.into() {
            let leaves = |marker: InstId| {
                let last = InstId(structure.next_marker(marker).0 - 1);
                function[last].op == Control::Exit.into()
                    && function.operand(last, 0) <= opener.into()
                    && last < continues[0]
            };
            let skips = |marker: InstId| {
                (marker.0..structure.next_marker(marker).0)
                    .map(InstId)
                    .any(|jump| function.operand(jump, 0) == id.into())
            };
            for (marker, when) in [(id, true), (structure.next_marker(id), false)] {
                if leaves(marker)
                    && !skips(marker)
                    && let Some(count) =
                        simulation.run(module, function.operand(id, 0), when, InstId(structure.end(opener).0 - 1))
                {
                    return Some(count);
                }
            }
        }
        let is_opener = matches!(function[id].op, Op::Control(op) if op.is_opener());
        id = InstId(if is_opener { structure.end(id).0 } else { id.0 } + 1);
    }
    None
}

struct Simulation<'a> {
    function: &'a Function,
    opener: InstId,
    continuing: InstId,
    continues: &'a [InstId],
}

impl Simulation<'_> {
    /// The rounds until `condition` is `when`, if the integers that it depends on are constants in each.
    fn run(&self, module: &mut Module, condition: Value, when: bool, repeat: InstId) -> Option<u32> {
        let mut state = Operands::from_slice(self.function.operands(self.opener));
        let passed = self.function.operands(repeat).get(1..)?;
        for count in 0..MAX_SIMULATED {
            let truth = self.evaluate(module, &state, condition, MAX_DEPTH)?;
            if (module.as_u32(truth)? != 0) == when {
                return Some(count);
            }
            state = passed
                .iter()
                .map(|&next| self.evaluate(module, &state, next, MAX_DEPTH).unwrap_or(Value::NONE))
                .collect();
        }
        None
    }

    fn evaluate(&self, module: &mut Module, state: &[Value], value: Value, depth: u32) -> Option<Value> {
        let Some(id) = value.as_inst() else { return Some(value) };
        let function = self.function;
        if let Some(position) = function.params_after(self.opener).position(|parameter| parameter == id) {
            return Some(state[position]).filter(|value| value.is_constant());
        }
        if let Some(position) = function.params_after(self.continuing).position(|parameter| parameter == id) {
            let passed = function.operand(self.continues[0], 1 + position);
            let is_same = self.continues.iter().all(|&jump| function.operand(jump, 1 + position) == passed);
            return self.evaluate(module, state, passed, depth).filter(|_| is_same);
        }
        let depth = depth.checked_sub(1)?;
        let operands: Operands = function
            .operands(id)
            .iter()
            .map(|&operand| self.evaluate(module, state, operand, depth))
            .collect::<Option<_>>()?;
        module.fold(function[id].op, function[id].ty, &operands)
    }
}
