//! Splits loads and stores of whole arrays and structs into those of their parts.

use crate::Context;
use crate::kinds::is_aggregate;
use argotc_ir::{Builder, Function, InstId, Memory, Module, Op, Operands, Rewriter, Value};

/// `is_chosen` is asked about the pointer.
pub fn split_transfers(module: &mut Module, context: &mut Context, is_chosen: fn(&Module, &Function, Value) -> bool) {
    let must_split = |module: &Module, function: &Function, inst: InstId| {
        let pointer = function.operand(inst, 0);
        matches!(function[inst].op, Op::Memory(Memory::Load | Memory::Store))
            && module.pointee(module.type_of(function, pointer)).is_some_and(|(ty, _)| is_aggregate(module[ty]))
            && is_chosen(module, function, pointer)
    };
    for id in module.live_functions() {
        let function = &module.functions[id];
        if function.ids().any(|inst| must_split(module, function, inst)) {
            Rewriter::run(module, id, &mut |rewriter, inst| {
                let operands = must_split(rewriter.module, rewriter.old, inst).then(|| rewriter.operands(inst))?;
                let is_store = rewriter.old[inst].op == Memory::Store.into();
                Some(transfer(rewriter, operands[0], is_store.then(|| operands[1])))
            });
            context.untidy.push(id);
        }
    }
}

/// Stores `value`, or without one, loads.
fn transfer(builder: &mut Builder, pointer: Value, value: Option<Value>) -> Value {
    let ty = builder.pointee(pointer).0;
    let count = builder.module.part_count(ty).filter(|_| is_aggregate(builder.module[ty]));
    let parts: Operands = (0..count.unwrap_or(0))
        .map(Value::index)
        .map(|index| {
            let (element, part) = (builder.access(pointer, index), value.map(|value| builder.extract(value, index)));
            transfer(builder, element, part)
        })
        .collect();
    match (count, value) {
        (None, None) => return builder.load(pointer),
        (Some(_), None) => return builder.construct(ty, &parts),
        (None, Some(value)) => builder.store(pointer, value),
        (Some(_), Some(_)) => {}
    }
    Value::NONE
}
