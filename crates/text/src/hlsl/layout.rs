//! Structs in buffers. HLSL places members by its own rules, so padding moves each to the offset that it must have,
//! and one that no padding can move there is an error.

use super::Hlsl;
use super::resource::{Globals, Kind};
use crate::dialect::Dialect;
use crate::printer::{Printer, emit};
use crate::types::innermost;
use argotc_ir::{Module, Scalar, StructId, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

/// The size of a constant register.
const REGISTER: u32 = 16;

/// More padding than a constant buffer has bytes.
const MAX_PADDING: u32 = 1 << 16;

#[derive(Clone, Copy)]
struct Extent {
    size: u32,
    alignment: u32,
}

pub struct Layouts {
    /// The structs that follow the rules of constant buffers.
    in_registers: FxHashSet<StructId>,
    extents: RefCell<FxHashMap<StructId, Extent>>,
}

impl Layouts {
    pub fn of(module: &Module, globals: &Globals) -> Layouts {
        let in_constants = globals.live.iter().filter(|&&id| matches!(Kind::of(module, id), Kind::Constants));
        let mut pending: Vec<TypeId> = in_constants.map(|&id| module.globals[id].ty).collect();
        let mut in_registers = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if let Type::Struct(id) = module[innermost(module, ty)]
                && in_registers.insert(id)
            {
                pending.extend(module.structs[id].fields.iter().map(|field| field.ty));
            }
        }
        Layouts { in_registers, extents: RefCell::default() }
    }
}

impl Hlsl<'_> {
    /// The room that HLSL gives a type. It is an error if that changes the stride of an array.
    fn extent(&self, printer: &mut Printer, ty: TypeId, in_registers: bool) -> Extent {
        let module = self.module;
        match module[ty] {
            Type::Array { element, length, stride } => {
                let Extent { size, alignment } = self.extent(printer, element, in_registers);
                let alignment = if in_registers { REGISTER } else { alignment };
                let (own_stride, count) = (size.next_multiple_of(alignment), module.default_u32(length).unwrap_or(2));
                if count > 1 && size > 0 && own_stride != if stride == 0 { size } else { stride } {
                    printer.unsupported(format_args!("a stride of {stride} bytes where HLSL has {own_stride}"));
                }
                Extent { size: own_stride.saturating_mul(count.saturating_sub(1)).saturating_add(size), alignment }
            }
            Type::Struct(id) => {
                if let Some(&known) = self.layouts.extents.borrow().get(&id) {
                    return known;
                }
                let mut whole = Extent { size: 0, alignment: if in_registers { REGISTER } else { 1 } };
                for field in &module.structs[id].fields {
                    let Extent { size, alignment } = self.extent(printer, field.ty, in_registers);
                    whole =
                        Extent { size: field.offset.saturating_add(size), alignment: whole.alignment.max(alignment) };
                }
                if !in_registers {
                    whole.size = whole.size.next_multiple_of(whole.alignment);
                }
                self.layouts.extents.borrow_mut().insert(id, whole);
                whole
            }
            _ => {
                let (element, count) = module.lanes(ty).unwrap_or((Scalar::U32, 1));
                if element == Scalar::F16 {
                    self.require(printer, (6, 2), "`half` in a buffer");
                }
                Extent { size: element.bytes() * count, alignment: element.bytes() }
            }
        }
    }

    /// Checks the stride of a structured buffer's array.
    pub fn check_elements(&self, printer: &mut Printer, array: TypeId) {
        self.extent(printer, array, false);
    }

    pub fn laid_out_members(&self, printer: &mut Printer, ty: TypeId, id: StructId) {
        let (in_registers, mut end) = (self.layouts.in_registers.contains(&id), 0u32);
        for (index, field) in self.module.structs[id].fields.iter().enumerate() {
            let Extent { size, alignment } = self.extent(printer, field.ty, in_registers);
            let placed = |end: u32| {
                let offset = end.next_multiple_of(alignment);
                let straddles = in_registers && offset % REGISTER + size > REGISTER;
                if straddles { offset.next_multiple_of(REGISTER) } else { offset }
            };
            while placed(end) < field.offset && field.offset - end < MAX_PADDING {
                let registers = if in_registers && end % REGISTER == 0 { (field.offset - end) / REGISTER } else { 0 };
                printer.indent();
                end = if registers > 0 {
                    emit!(printer, "uint4 _padding_{end}[{registers}];\n");
                    end + registers * REGISTER
                } else {
                    emit!(printer, "uint _padding_{end};\n");
                    end.next_multiple_of(4) + 4
                };
            }
            if placed(end) != field.offset && size > 0 {
                printer
                    .unsupported(format_args!("`{}` at the offset {}", &self.module.names[field.name], field.offset));
            }
            printer.indent();
            self.declare(printer, field.ty, &|printer| printer.field_name(ty, index));
            printer.push(";\n");
            end = field.offset.saturating_add(size);
        }
    }
}
