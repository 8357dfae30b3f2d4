//! Fits types with an explicit layout to a language that lays structs out as C does, with aligned and packed vectors.

use argotc_base::IdVec;
use argotc_ir::{Module, Scalar, Space, Struct, StructId, Type, TypeId};

const LARGEST_ALIGNMENT: u32 = 16;

/// A field in the order of memory.
pub(crate) struct Member {
    pub index: usize,
    /// The bytes before it, or `None` if it overlaps the member before.
    pub padding: Option<u32>,
}

pub(crate) struct Padding<'m> {
    module: &'m Module,
    /// For each struct and array, a power of two that divides every address where it lies. 0 if it lies nowhere.
    alignments: IdVec<TypeId, u8>,
    /// For each struct, the room from each field to the next.
    rooms: IdVec<StructId, Vec<u32>>,
}

/// The largest power of two that divides both.
fn common(alignment: u32, offset: u32) -> u32 {
    1 << (alignment | offset).trailing_zeros()
}

fn aligned_size(element: Scalar, count: u8) -> u32 {
    element.bytes() * u32::from(count).next_power_of_two()
}

fn in_memory_order(record: &Struct) -> Vec<usize> {
    let mut order: Vec<usize> = (0..record.fields.len()).collect();
    order.sort_by_key(|&index| record.fields[index].offset);
    order
}

impl<'m> Padding<'m> {
    pub fn of(module: &'m Module) -> Padding<'m> {
        let alignments = vec![0; module.types.items().len()].into();
        let mut padding = Padding { module, alignments, rooms: vec![Vec::new(); module.structs.len()].into() };
        for global in module.globals.values().iter().filter(|global| global.space.has_explicit_layout()) {
            padding.constrain(global.ty, LARGEST_ALIGNMENT);
        }
        for &ty in module.types.items().values() {
            match ty {
                Type::Pointer { pointee, space: Space::Device } => padding.constrain(pointee, 1),
                Type::Pointer { pointee, .. } if module.struct_of(pointee).is_some_and(|record| record.is_block) => {
                    padding.constrain(pointee, LARGEST_ALIGNMENT);
                }
                _ => {}
            }
        }
        padding
    }

    fn constrain(&mut self, ty: TypeId, alignment: u32) {
        let module = self.module;
        let own = match module[ty] {
            Type::Array { stride, .. } => stride,
            Type::Struct(id) if !module.structs[id].is_block => {
                module.structs[id].layout.map_or(0, |layout| layout.size)
            }
            Type::Struct(_) => 0,
            _ => return,
        };
        let (alignment, known) = (common(alignment, own), u32::from(self.alignments[ty]));
        if known != 0 && known <= alignment {
            return;
        }
        self.alignments[ty] = alignment as u8;
        match module[ty] {
            Type::Array { element, .. } => self.constrain(element, alignment),
            Type::Struct(id) => {
                let record = &module.structs[id];
                let mut end = record.layout.filter(|_| !record.is_block).map_or(u32::MAX, |layout| layout.size);
                self.rooms[id].resize(record.fields.len(), 0);
                for index in in_memory_order(record).into_iter().rev() {
                    let field = record.fields[index];
                    self.rooms[id][index] = std::mem::replace(&mut end, field.offset).saturating_sub(field.offset);
                    self.constrain(field.ty, common(alignment, field.offset));
                }
            }
            _ => {}
        }
    }

    /// Whether a part of a struct or array is a vector that cannot have the alignment or size of its value.
    pub fn is_packed(&self, whole: TypeId, index: usize) -> bool {
        let (part, offset, room) = match self.module[whole] {
            Type::Array { element, stride, .. } if stride > 0 => (element, 0, stride),
            Type::Struct(id) if self.module.structs[id].layout.is_some() => {
                let field = self.module.structs[id].fields[index];
                (field.ty, field.offset, self.rooms[id].get(index).copied().unwrap_or(0))
            }
            _ => return false,
        };
        let Type::Vector { element, count } = self.module[part] else { return false };
        let size = aligned_size(element, count);
        room < size || common(u32::from(self.alignments[whole]).max(1), offset) < size
    }

    /// The size of a part as it is declared. That of a runtime array is 0.
    pub fn size_of_part(&self, whole: TypeId, index: usize) -> u32 {
        let module = self.module;
        let part = match module[whole] {
            Type::Array { element, .. } => element,
            Type::Struct(id) => module.structs[id].fields[index].ty,
            _ => whole,
        };
        match module[part] {
            Type::Scalar(scalar) => scalar.bytes(),
            Type::Vector { element, count } if self.is_packed(whole, index) => element.bytes() * u32::from(count),
            Type::Vector { element, count } => aligned_size(element, count),
            Type::Array { length, stride, .. } => {
                let stride = if stride == 0 { self.size_of_part(part, 0) } else { stride };
                stride.saturating_mul(module.as_u32(length).unwrap_or(0))
            }
            Type::Struct(id) => module.structs[id].layout.map_or(0, |layout| layout.size),
            Type::SampledImage(_) => 16,
            _ => 8,
        }
    }

    /// The members of a struct, and the bytes after the last.
    pub fn members(&self, ty: TypeId) -> (Vec<Member>, u32) {
        let Some(record) = self.module.struct_of(ty) else { return (Vec::new(), 0) };
        let mut end = 0;
        let members = in_memory_order(record).into_iter().filter_map(|index| {
            let (field, size) = (record.fields[index], self.size_of_part(ty, index));
            // In C an empty struct takes a byte, so it is left out.
            if size == 0 && self.module.struct_of(super::types::innermost(self.module, field.ty)).is_some_and(is_empty)
            {
                return None;
            }
            let padding = field.offset.checked_sub(std::mem::replace(&mut end, field.offset.saturating_add(size)));
            Some(Member { index, padding })
        });
        let members = members.collect();
        (members, record.layout.filter(|_| !record.is_block).map_or(0, |layout| layout.size.saturating_sub(end)))
    }
}

fn is_empty(record: &Struct) -> bool {
    record.layout.is_some_and(|layout| layout.size == 0)
}
