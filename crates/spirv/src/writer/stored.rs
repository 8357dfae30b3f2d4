//! Between values and their form in memory. SPIR-V gives a type with a layout an id of its own, has no booleans
//! in buffers, and has matrices only of floats.

use super::types::{stored_bool, stored_scalar};
use super::{Words, Writer};
use crate::grammar::op;
use argotc_ir::{Scalar, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Load,
    Store,
}

impl Direction {
    /// Orders two things as the source and the destination.
    fn order<T>(self, stored: T, value: T) -> (T, T) {
        if self == Direction::Load { (stored, value) } else { (value, stored) }
    }
}

impl Writer<'_> {
    /// Turns `id` from `stored` into its value type `value`, or back.
    pub(super) fn transfer(&mut self, id: u32, stored: TypeId, value: TypeId, direction: Direction) -> u32 {
        let declared = self.declared(stored);
        if declared.plain {
            return id;
        }
        let (_, result) = direction.order(declared.id, self.ty(value));
        match self.module[stored] {
            Type::StoredBool { count, bytes } => {
                let (from, to) = direction.order(stored_bool(bytes), Scalar::Bool);
                self.convert(id, from, to, count.into())
            }
            Type::StridedVector { element, count, .. } => {
                let (from, to) = direction.order(stored_scalar(element), element);
                self.convert(id, from, to, count.into())
            }
            Type::StoredMatrix { element, rows, columns, transposed, .. } => {
                let shape = [rows, columns].map(u32::from);
                let (_, shape) = direction.order(if transposed { [shape[1], shape[0]] } else { shape }, shape);
                let lines =
                    self.transfer_lines(id, direction.order(stored_scalar(element), element), shape, transposed);
                self.construct(result, &lines)
            }
            _ if declared.id == self.ty(value) => id,
            _ if self.minor >= 4 && !declared.reshaped => self.emit(op::COPY_LOGICAL, result, &[id]),
            _ => {
                let parts = (0..).zip(self.part_types(stored).into_iter().zip(self.part_types(value)));
                let transfer_part = |(index, (stored, value))| {
                    let ty = self.ty(direction.order(stored, value).0);
                    let part = self.emit(op::COMPOSITE_EXTRACT, ty, &[id, index]);
                    self.transfer(part, stored, value, direction)
                };
                let parts: Words = parts.map(transfer_part).collect();
                self.construct(result, &parts)
            }
        }
    }

    /// The `count` vectors of `length` lanes that a matrix held as an array becomes.
    fn transfer_lines(
        &mut self,
        id: u32,
        (from, to): (Scalar, Scalar),
        [count, length]: [u32; 2],
        flip: bool,
    ) -> Words {
        let (lane_type, line_type) = (self.scalar_type(from), self.vector_type(from, length));
        let transfer_line = |line| {
            let taken = if flip {
                let path_length = if count > 1 { 3 } else { 2 };
                let lane = |lane| self.emit(op::COMPOSITE_EXTRACT, lane_type, &[id, lane, line][..path_length]);
                let lanes: Words = (0..length).map(lane).collect();
                if length > 1 { self.construct(line_type, &lanes) } else { lanes[0] }
            } else {
                self.emit(op::COMPOSITE_EXTRACT, line_type, &[id, line])
            };
            self.convert(taken, from, to, length)
        };
        (0..count).map(transfer_line).collect()
    }
}
