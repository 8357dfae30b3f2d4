//! The passes for WGSL.

use crate::elementwise::split_transfers;
use crate::metal::endings::{ENDINGS, INLINE_ENDINGS};
use crate::switches::{FALLTHROUGH, NARROW_SWITCHES};
use crate::{Context, EXITS, EXPAND, HANDLES, OPTIMIZE, Pass, Profile, STORAGE, TIDY, VIEWS};
use argotc_base::Diagnostic;
use argotc_ir::{
    Arith, Bits, Compare, Data, Family, Function, GlobalFlags, GlobalId, Image, Linear, Memory, Module, Op, Scalar,
    Space, Type, Value,
};

pub const WGSL: Profile = Profile {
    passes: &[
        INLINE_ENDINGS,
        OPTIMIZE,
        HANDLES,
        VIEWS,
        ENDINGS,
        EXPAND,
        STORAGE,
        ATOMICS,
        TIDY,
        FALLTHROUGH,
        NARROW_SWITCHES,
        EXITS,
        TIDY,
    ],
    lacks,
    has_matrix,
};

/// WGSL's atomics are types. Afterwards a global that must have them is `VOLATILE`, and is never moved whole.
const ATOMICS: Pass = Pass { name: "atomics", run: mark_atomics };

fn root_global(function: &Function, pointer: Value) -> Option<GlobalId> {
    let outer = |&part: &Value| function.defined_by(part, Memory::Access).map(|access| function.operand(access, 0));
    std::iter::successors(Some(pointer), outer).last()?.as_global()
}

fn mark_atomics(module: &mut Module, context: &mut Context) -> Result<(), Diagnostic> {
    for global in module.globals.values_mut() {
        if global.flags.contains(GlobalFlags::READ_ONLY) || !matches!(global.space, Space::Storage | Space::Workgroup) {
            global.flags.remove(GlobalFlags::VOLATILE);
        }
    }
    for id in module.live_functions() {
        let function = &module.functions[id];
        let atomics = function.ids().filter(|&inst| function[inst].op.family() == Family::Atomic);
        for root in atomics.filter_map(|inst| root_global(function, function.operand(inst, 0))) {
            let global = &mut module.globals[root];
            if matches!(global.space, Space::Storage | Space::Workgroup) {
                global.flags = (global.flags | GlobalFlags::VOLATILE) - GlobalFlags::READ_ONLY;
            }
        }
    }
    split_transfers(module, context, |module, function, pointer| {
        root_global(function, pointer).is_some_and(|root| module.globals[root].flags.contains(GlobalFlags::VOLATILE))
    });
    Ok(())
}

fn has_matrix(ty: Type) -> bool {
    match ty {
        Type::StoredMatrix { element, rows, columns, stride, transposed: false } => {
            stride == element.bytes() * u32::from(columns).next_power_of_two()
                && has_matrix(Type::Matrix { element, rows, columns })
        }
        _ => matches!(ty, Type::Matrix { element: Scalar::F16 | Scalar::F32, rows: 2.., columns: 2.. }),
    }
}

fn lacks(op: Op, ty: Type) -> bool {
    match (op, ty) {
        (Op::Arith(Arith::Mod) | Op::Bits(Bits::MulHigh) | Op::Linear(Linear::Inverse), _) => true,
        (Op::Compare(Compare::IsNan | Compare::IsInf), _) | (Op::Image(Image::Gather), Type::Array { .. }) => true,
        (Op::Data(Data::Select), _) => !matches!(ty, Type::Scalar(_) | Type::Vector { .. }),
        (Op::Derivative(_), Type::Scalar(element) | Type::Vector { element, .. }) => element != Scalar::F32,
        (Op::Linear(_), Type::Matrix { .. }) => !has_matrix(ty),
        (Op::Linear(_), Type::Scalar(_)) => true,
        _ => false,
    }
}
