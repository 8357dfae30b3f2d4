//! Makes 0 of each constant index that is out of range. Unrolling leaves such ones in code that never runs, and the
//! compilers of HLSL, GLSL and WGSL refuse them. It goes after the last [`TIDY`](crate::TIDY).

use crate::{Context, Pass};
use argotc_base::Diagnostic;
use argotc_ir::{Data, Memory, Module, Op, Value};

pub const BOUND_INDICES: Pass = Pass { name: "bound-indices", run };

fn run(module: &mut Module, _: &mut Context) -> Result<(), Diagnostic> {
    for id in module.live_functions() {
        for inst in module.functions[id].ids() {
            let function = &module.functions[id];
            if matches!(function[inst].op, Op::Memory(Memory::Access) | Op::Data(Data::Extract | Data::Insert))
                && let Some((scalar, bits)) = module.as_bits(function.operand(inst, 1))
            {
                let whole = module.type_of(function, function.operand(inst, 0));
                let count = module.part_count(module.pointee(whole).map_or(whole, |(pointee, _)| pointee));
                if !(0..count.unwrap_or(u32::MAX).into()).contains(&scalar.extend(bits)) {
                    module.functions[id].operands_mut(inst)[1] = Value::index(0);
                }
            }
        }
    }
    Ok(())
}
