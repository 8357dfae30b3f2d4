//! Keeps away from forms that NVIDIA's Vulkan driver gets wrong, which `docs/spirv.md` lists. It goes after the last
//! [`TIDY`](crate::TIDY), which would undo it.

use crate::{Context, Pass};
use argotc_base::Diagnostic;
use argotc_ir::{
    Arith, Bits, Builder, Compare, Control, Data, Function, InstId, Math, Module, Op, Operands, Rewriter, Scalar,
    TypeId, Value,
};

pub const NVIDIA_FAULTS: Pass = Pass { name: "nvidia-faults", run };

/// How many instructions are looked through for where a value comes from.
const REACH: u32 = 4;

#[derive(Clone, Copy)]
enum Hazard {
    /// For `sm_90`, two integer minima or maxima become one instruction, which loses a negation of an operand.
    FusedExtremum,
    /// The negation of the lowest 16-bit integer does not wrap once it is widened.
    NarrowNegation,
    /// The driver crashes if a loop carries a `bool` that its body did not compute.
    CarriedBool,
}

fn run(module: &mut Module, _: &mut Context) -> Result<(), Diagnostic> {
    for id in module.live_functions() {
        let function = &module.functions[id];
        let code = Code { module, function };
        if function.ids().all(|inst| code.hazard(inst).is_none()) {
            continue;
        }
        let mut copied_up_to = InstId(0);
        Rewriter::run(module, id, &mut |rewriter, inst| {
            if inst < copied_up_to {
                return Some(rewriter.map(inst.into()));
            }
            Some(match (Code { module: rewriter.module, function: rewriter.old }).hazard(inst)? {
                Hazard::FusedExtremum => chosen_by_comparison(rewriter, inst),
                Hazard::NarrowNegation => {
                    let negated = rewriter.copy(inst);
                    wrapped(rewriter, negated)
                }
                Hazard::CarriedBool => {
                    let jump = with_words_for_bools(rewriter, inst);
                    if rewriter.old[inst].op == Control::Loop.into() {
                        copied_up_to = receive_words(rewriter, inst);
                    }
                    jump
                }
            })
        });
    }
    Ok(())
}

struct Code<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Code<'_> {
    fn hazard(&self, id: InstId) -> Option<Hazard> {
        let (op, operands) = (self.function[id].op, || self.function.operands(id).iter().copied());
        let width = || self.integer(id).map(Scalar::bits);
        match op {
            Op::Math(Math::Min | Math::Max) if width()? <= 32 => {
                let is_risky = |source: InstId| {
                    [op, Control::Call.into()].contains(&self.function[source].op) || self.is_negation(source)
                };
                operands().any(|it| self.comes_from(it, &is_risky, REACH)).then_some(Hazard::FusedExtremum)
            }
            Op::Arith(_) if width()? == 16 && self.is_negation(id) => Some(Hazard::NarrowNegation),
            Op::Data(Data::Convert) if width()? == 16 => {
                let is_negated = self.comes_from(self.function.operand(id, 0), &|it| self.is_negation(it), REACH);
                is_negated.then_some(Hazard::NarrowNegation)
            }
            Op::Control(Control::Loop | Control::Repeat) => {
                let is_bool = |value| self.module.type_of(self.function, value) == TypeId::BOOL;
                operands().any(is_bool).then_some(Hazard::CarriedBool)
            }
            _ => None,
        }
    }

    fn integer(&self, id: InstId) -> Option<Scalar> {
        self.module.lanes(self.function[id].ty).map(|(element, _)| element).filter(|element| element.is_integer())
    }

    /// Whether it negates an integer, in any of the ways that the driver knows.
    fn is_negation(&self, id: InstId) -> bool {
        let Some(element) = self.integer(id) else { return false };
        let operand = |index| self.function.operand(id, index);
        let is = |index, number: i64| {
            let (value, bits) = (operand(index), element.truncate(number as u64));
            let lanes = argotc_ir::Numbers::of_constant(self.module, value);
            lanes.is_some_and(|numbers| numbers.lanes().contains(&bits))
        };
        let is_inverted = |index| self.function.defined_by(operand(index), Arith::Not).is_some();
        match self.function[id].op {
            Op::Arith(Arith::Neg) => true,
            Op::Arith(Arith::Sub) => is(0, 0),
            Op::Arith(Arith::Mul) => is(0, -1) || is(1, -1),
            Op::Arith(Arith::Div) => is(1, -1),
            Op::Arith(Arith::Add) => is_inverted(0) && is(1, 1) || is_inverted(1) && is(0, 1),
            _ => false,
        }
    }

    /// Looks through what costs the driver no instruction.
    fn comes_from(&self, value: Value, is_wanted: &dyn Fn(InstId) -> bool, reach: u32) -> bool {
        use Data::{Bitcast, Construct, Convert, Extract, Insert, Shuffle};
        let Some(id) = value.as_inst() else { return false };
        match self.function[id].op {
            Op::Data(Bitcast | Convert | Construct | Extract | Insert | Shuffle) => {
                let mut sources = self.function.operands(id).iter().take(4);
                reach > 0 && sources.any(|&source| self.comes_from(source, is_wanted, reach - 1))
            }
            _ => is_wanted(id),
        }
    }
}

fn chosen_by_comparison(rewriter: &mut Rewriter, extremum: InstId) -> Value {
    let (left, right) = (rewriter.operand(extremum, 0), rewriter.operand(extremum, 1));
    let order = if rewriter.old[extremum].op == Math::Min.into() { Compare::Lt } else { Compare::Gt };
    let is_left = rewriter.compare(order, left, right);
    rewriter.select(is_left, left, right)
}

/// The same 16-bit integer, by way of an instruction that the driver does not see through.
fn wrapped(builder: &mut Builder, value: Value) -> Value {
    let element = builder.module.lanes(builder.type_of(value)).map_or(Scalar::I16, |(element, _)| element);
    let wide = builder.convert(value, Scalar::I32);
    let low_half = builder.apply(Bits::BitFieldExtract, &[wide, Value::index(0), Value::index(16)]);
    builder.convert(low_half, element)
}

fn with_words_for_bools(rewriter: &mut Rewriter, jump: InstId) -> Value {
    let mut operands = rewriter.operands(jump);
    for operand in &mut operands {
        if rewriter.type_of(*operand) == TypeId::BOOL {
            *operand = rewriter.convert(*operand, Scalar::U32);
        }
    }
    rewriter.copy_with(jump, &operands)
}

/// Writes the parameters of a loop, and gives the old instruction after them.
fn receive_words(rewriter: &mut Rewriter, opener: InstId) -> InstId {
    let old = rewriter.old;
    let parameters = opener.0 + 1..opener.0 + 1 + old.operands(opener).len() as u32;
    let types = parameters.clone().map(|id| old[InstId(id)].ty);
    let received: Operands =
        types.map(|ty| rewriter.param(if ty == TypeId::BOOL { TypeId::U32 } else { ty })).collect();
    for (id, value) in parameters.clone().map(InstId).zip(received) {
        let value = if old[id].ty == TypeId::BOOL { rewriter.convert(value, Scalar::Bool) } else { value };
        rewriter.bind(id, value);
    }
    InstId(parameters.end)
}
