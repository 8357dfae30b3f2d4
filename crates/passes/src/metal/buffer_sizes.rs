//! Works out the lengths of runtime arrays, which Metal cannot tell, from a table that the host binds.
//!
//! The table is at [`BUFFER_SIZES_SLOT`], and has the size in bytes of the buffer in each slot. An `array_length`
//! stays if its buffer has no slot of its own.

use super::BUFFER_SIZES_SLOT;
use crate::{Context, Pass};
use argotc_base::{Diagnostic, Span};
use argotc_ir::{
    Arith, Binding, BindingClass, Builder, Data, Field, Global, Memory, Module, Rewriter, Scalar, Space, Struct,
    StructLayout, Type, TypeId, Value,
};

pub const BUFFER_SIZES: Pass = Pass { name: "buffer-sizes", run };

fn add_table(module: &mut Module) -> Value {
    let sizes = module.intern_type(Type::Array { element: TypeId::U32, length: Value::NONE, stride: 4 });
    let name = module.names.intern("buffer_sizes");
    let layout = Some(StructLayout { size: 0, alignment: 4, value: TypeId::VOID });
    let block =
        module.add_struct(Struct { name, fields: vec![Field { name, ty: sizes, offset: 0 }], layout, is_block: true });
    let binding = Some(Binding { class: BindingClass::Buffer, set: 0, index: BUFFER_SIZES_SLOT });
    module.add_global(Global { binding, ..Global::new(name, Space::Uniform, block, Span::NONE) }).into()
}

/// The slot of a buffer, or of the first in an array of them.
fn slot(builder: &mut Builder, pointer: Value, depth: u32) -> Option<Value> {
    if let Some(global) = pointer.as_global() {
        let binding = builder.module.globals[global].binding.filter(|binding| binding.class == BindingClass::Buffer)?;
        return Some(builder.module.u32(binding.index));
    }
    let id = pointer.as_inst().filter(|_| depth < 16)?;
    match (builder.function[id].op, builder.function.operands(id)) {
        (op, &[condition, first, second]) if op == Data::Select.into() => {
            let (first, second) = (slot(builder, first, depth + 4)?, slot(builder, second, depth + 4)?);
            Some(builder.select(condition, first, second))
        }
        (op, &[array, index]) if op == Memory::Access.into() => {
            builder.module.part_count(builder.pointee(array).0)?;
            let (mut element, mut step) = (builder.pointee(pointer).0, 1);
            while let Type::Array { element: inner, .. } = builder.module[element] {
                (step, element) = (step * builder.module.part_count(element)?, inner);
            }
            let (first, index) = (slot(builder, array, depth + 1)?, builder.convert(index, Scalar::U32));
            let step = builder.module.u32(step);
            let distance = builder.apply(Arith::Mul, &[index, step]);
            Some(builder.apply(Arith::Add, &[first, distance]))
        }
        _ => None,
    }
}

fn run(module: &mut Module, context: &mut Context) -> Result<(), Diagnostic> {
    let mut table = None;
    for id in module.live_functions() {
        if !module.functions[id].ops().contains(Memory::ArrayLength) {
            continue;
        }
        context.untidy.push(id);
        Rewriter::run(module, id, &mut |rewriter, inst| {
            rewriter.old.defined_by(inst.into(), Memory::ArrayLength)?;
            let buffer = rewriter.operand(inst, 0);
            let array = *rewriter.module.struct_of(rewriter.pointee(buffer).0)?.fields.last()?;
            let Type::Array { stride, .. } = rewriter.module[array.ty] else { return None };
            let slot = slot(rewriter, buffer, 0)?;
            let table = *table.get_or_insert_with(|| add_table(rewriter.module));
            let sizes = rewriter.access(table, Value::index(0));
            let size = rewriter.access(sizes, slot);
            let operands = [rewriter.load(size), rewriter.module.u32(array.offset)];
            let operands = [rewriter.apply(Arith::Sub, &operands), rewriter.module.u32(stride.max(1))];
            Some(rewriter.apply(Arith::Div, &operands))
        });
    }
    Ok(())
}
