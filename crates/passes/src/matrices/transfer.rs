//! Loads and stores of a matrix, an element or two at a time.

use super::{Matrices, Spread};
use crate::subgroups::input;
use argotc_ir::{Arith, Builtin, Compare, Control, MatrixUse, Memory, Operands, Scalar, TypeId, Value};

#[derive(Clone, Copy)]
struct Place {
    address: Value,
    /// The bits below the element, if it is only a part of what lies there.
    shift: Option<Value>,
}

fn unsigned(scalar: Scalar) -> Scalar {
    Scalar::integer(scalar.bits(), false).unwrap_or(Scalar::U32)
}

impl Matrices<'_, '_> {
    /// `lines` is the address of the first, and the stride.
    pub(super) fn load(&mut self, ty: TypeId, lines: [Value; 2], is_column_major: bool) -> Result<Value, String> {
        let (variable, element) = (self.builder.variable(ty), self.shape(ty)?.element);
        self.transfer(ty, lines, is_column_major, &mut |this, place, indices| {
            let mut loaded = this.builder.load(place.address);
            if let Some(shift) = place.shift {
                let word = this.bits_of(loaded);
                let shifted = this.builder.apply(Arith::Shr, &[word, shift]);
                loaded = this.builder.convert(shifted, unsigned(element));
            }
            for (lane, &index) in (0..).map(Value::index).zip(indices) {
                let part = if indices.len() == 1 { loaded } else { this.builder.extract(loaded, lane) };
                let part = this.builder.bitcast(part, TypeId::scalar(element));
                this.set(variable, index, part);
            }
        })?;
        Ok(self.contents(variable))
    }

    pub(super) fn store(&mut self, matrix: Value, lines: [Value; 2], is_column_major: bool) -> Result<Value, String> {
        // Another lane may still have to load what this one is about to overwrite. Where lanes cannot wait for each
        // other, such a lane's copy may be spoilt, so only the first lane's is ever stored.
        if self.spread == Spread::Whole {
            let lane = input(self.builder, Builtin::SubgroupLocalInvocationId);
            let is_first = self.builder.compare(Compare::Eq, lane, Value::index(0));
            self.builder.begin(Control::If, &[is_first]);
        } else {
            self.barrier();
        }
        let done = self.transfer(self.builder.type_of(matrix), lines, is_column_major, &mut |this, place, indices| {
            let parts: Operands = indices.iter().map(|&it| this.builder.extract(matrix, it)).collect();
            let stored = this.builder.pointee(place.address).0;
            let value = match (&parts[..], place.shift) {
                (&[part], Some(shift)) => this.merged(place.address, part, shift),
                (&[part], None) => part,
                _ => this.builder.construct(stored, &parts),
            };
            let value = this.builder.bitcast(value, stored);
            this.builder.store(place.address, value);
        });
        if self.spread == Spread::Whole {
            self.builder.end()
        } else {
            self.barrier()
        }
        done.map(|()| Value::NONE)
    }

    fn scalar_of(&self, value: Value) -> Scalar {
        self.builder.module.scalar_of(self.builder.type_of(value)).unwrap_or(Scalar::U32)
    }

    fn bits_of(&mut self, value: Value) -> Value {
        let ty = TypeId::scalar(unsigned(self.scalar_of(value)));
        self.builder.bitcast(value, ty)
    }

    /// The bits at `address`, with `part` in place of those from `shift` up.
    fn merged(&mut self, address: Value, part: Value, shift: Value) -> Value {
        let old = self.builder.load(address);
        let (old, part) = (self.bits_of(old), self.bits_of(part));
        let (wide, ones) = (self.scalar_of(old), self.scalar_of(part).truncate(u64::MAX));
        let placed = [self.builder.module.scalar(wide, ones), self.builder.convert(part, wide)];
        let [mask, part] = placed.map(|bits| self.builder.apply(Arith::Shl, &[bits, shift]));
        let covered = self.builder.apply(Arith::And, &[old, mask]);
        let rest = self.builder.apply(Arith::Xor, &[old, covered]);
        self.builder.apply(Arith::Or, &[rest, part])
    }

    /// The array and the index that make up `start`, for a target that cannot add to an address.
    fn array_around(&self, start: Value, element: Scalar) -> Result<[Value; 2], String> {
        let (function, unit) = (&self.builder.function, self.builder.pointee(start).0);
        match (function.defined_by(start, Memory::Access), self.builder.module.lanes(unit)) {
            (Some(access), Some((scalar, 1 | 2 | 4))) if scalar.bytes() >= element.bytes() => {
                Ok([0, 1].map(|at| function.operand(access, at)))
            }
            (Some(_), _) => Err("a cooperative matrix in an array of this type".into()),
            (None, _) => Err("a cooperative matrix behind a pointer".into()),
        }
    }

    fn place_in(
        &mut self,
        [array, first]: [Value; 2],
        bytes: Value,
        (scalar, count): (Scalar, u32),
        element: Scalar,
    ) -> Place {
        let [scalars, bytes] = self.split(bytes, scalar.bytes());
        let ([units, lane], first) = (self.split(scalars, count), self.builder.convert(first, Scalar::U32));
        let index = self.builder.apply(Arith::Add, &[first, units]);
        let unit = self.builder.access(array, index);
        let address = if count == 1 { unit } else { self.builder.access(unit, lane) };
        let shift = (scalar.bytes() > element.bytes()).then(|| self.by(Arith::Mul, bytes, 8));
        Place { address, shift: shift.map(|shift| self.builder.convert(shift, unsigned(scalar))) }
    }

    /// Calls `each` with every address of this lane's elements, and the indices of those that lie there.
    fn transfer(
        &mut self,
        ty: TypeId,
        [start, stride]: [Value; 2],
        is_column_major: bool,
        each: &mut dyn FnMut(&mut Self, Place, &[Value]),
    ) -> Result<(), String> {
        let (shape, (unit, space)) = (self.shape(ty)?, self.builder.pointee(start));
        let (scalar, count) = self.builder.module.lanes(unit).unwrap_or((Scalar::U32, 1));
        let stride = self.builder.convert(stride, Scalar::U32);
        let stride = self.by(Arith::Mul, stride, scalar.bytes() * count);
        // As in Vulkan, each line starts at a multiple of 16 bytes, or of its length if that is less.
        let are_neighbours = self.spread == Spread::Tiled && is_column_major == (shape.usage == MatrixUse::B);
        let run = 1 + u32::from(are_neighbours);
        let stored = self.builder.module.vector_type(shape.element, run);
        let pointer = self.builder.module.pointer_type(stored, space);
        let array = (self.spread == Spread::Whole).then(|| self.array_around(start, shape.element)).transpose()?;
        self.repeat(self.length(ty)? / run, &mut |this, step| {
            let indices: Operands = (0..run).map(|which| this.digits(step, run, Value::index(which))).collect();
            let [row, column] = this.position(shape, indices[0]);
            let [line, along] = if is_column_major { [column, row] } else { [row, column] };
            let before = this.builder.apply(Arith::Mul, &[line, stride]);
            let bytes = this.digits(along, shape.element.bytes(), before);
            let place = match array {
                Some(array) => this.place_in(array, bytes, (scalar, count), shape.element),
                None => Place {
                    address: this.builder.emit(Memory::Offset, pointer, &[start, bytes, Value::index(1)]),
                    shift: None,
                },
            };
            each(this, place, &indices);
        });
        Ok(())
    }
}
