//! Writes the ops on cooperative matrices as work on the elements that each lane holds.
//!
//! Afterwards a cooperative matrix or vector is only filled, indexed and passed along, so it can be an array. The one
//! exception is `coop_mul_add` on CUDA, which stays where tensor cores can do it.

use super::waves::WAVE_SIZE;
use crate::counting::Counting;
use crate::subgroups::input;
use crate::{Context, Pass};
use argotc_base::{Diagnostic, FxHashMap};
use argotc_ir::{
    Arith, Builder, Builtin, Compare, Control, Coop, CoopVector, Data, Family, FunctionId, Global, InstFlags, Math,
    MatrixUse, Memory, MemoryClasses, Module, Op, Operands, Rewriter, Scalar, Scope, Space, Subgroup, Type, TypeId,
    Value,
};

pub const MATRICES_IN_WAVES: Pass =
    Pass { name: "matrices", run: |module, context| run(module, context, Spread::Dealt, None) };
pub const MATRICES_IN_WARPS: Pass =
    Pass { name: "matrices", run: |module, context| run(module, context, Spread::Tiled, None) };
/// For PTX, whose writer has the other ops.
pub const MATRIX_REDUCTIONS: Pass =
    Pass { name: "matrices", run: |module, context| run(module, context, Spread::Tiled, Some(Coop::Reduce.into())) };

const TILE: u32 = 8;

/// Which lane holds which element.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    /// Row by row, each element goes to the next lane of the wave.
    Dealt,
    /// As `mma` wants it, and as the PTX writer describes it.
    Tiled,
}

#[derive(Clone, Copy)]
struct Shape {
    element: Scalar,
    rows: u32,
    columns: u32,
    usage: MatrixUse,
}

/// A matrix whose elements every lane can read.
#[derive(Clone, Copy)]
struct Published {
    shape: Shape,
    memory: Value,
}

fn is_cooperative(ty: Type) -> bool {
    matches!(ty, Type::CoopMatrix { .. } | Type::CoopVector { .. })
}

fn run(module: &mut Module, context: &mut Context, spread: Spread, only: Option<Op>) -> Result<(), Diagnostic> {
    if !module.types.items().values().iter().any(|&ty| is_cooperative(ty)) {
        return Ok(());
    }
    let (mut boards, mut refused) = (FxHashMap::default(), None);
    for id in module.live_functions() {
        if only.is_some_and(|op| !module.functions[id].ops().contains(op)) {
            continue;
        }
        context.untidy.push(id);
        Rewriter::run(module, id, &mut |rewriter, inst| {
            let (old, operands) = (rewriter.old[inst], rewriter.operands(inst));
            let computes = matches!(old.op.family(), Family::Arith | Family::Math | Family::CoopVector)
                || old.op == Data::Convert.into();
            (old.op.family() == Family::Coop || (computes && is_cooperative(rewriter.module[old.ty]))).then_some(())?;
            only.is_none_or(|op| op == old.op).then_some(())?;
            let lowered = Matrices { builder: rewriter, spread, boards: &mut boards }.lower(old.op, old.ty, &operands);
            lowered
                .map_err(|what| refused = Some(Diagnostic::unsupported(old.span, format!("{what} on this target"))))
                .ok()
        });
    }
    refused.map_or(Ok(()), Err)
}

struct Matrices<'a, 'm> {
    builder: &'a mut Builder<'m>,
    spread: Spread,
    /// For each type, the shared memory where the threads of a CPU show each other their elements.
    boards: &'a mut FxHashMap<TypeId, Value>,
}

impl Matrices<'_, '_> {
    fn shape(&self, ty: TypeId) -> Result<Shape, String> {
        let module = &*self.builder.module;
        let Type::CoopMatrix { element, scope: Scope::Subgroup, rows, columns, usage } = module[ty] else {
            return Err("a cooperative matrix that is shared by more than a subgroup".into());
        };
        let (rows, columns) = (module.default_u32(rows).unwrap_or(1), module.default_u32(columns).unwrap_or(1));
        match self.spread {
            Spread::Tiled if (rows | columns) % TILE != 0 => {
                Err("a cooperative matrix whose sides are not multiples of 8".into())
            }
            _ if rows.checked_mul(columns).is_none_or(|size| size % WAVE_SIZE != 0 || size > 1 << 20) => {
                Err("a cooperative matrix of this size".into())
            }
            _ => Ok(Shape { element, rows, columns, usage }),
        }
    }

    fn shape_of(&self, matrix: Value) -> Result<Shape, String> {
        self.shape(self.builder.type_of(matrix))
    }

    /// How many elements a lane holds.
    fn length(&self, ty: TypeId) -> Result<u32, String> {
        if let Type::CoopVector { length, .. } = self.builder.module[ty] {
            return Ok(self.builder.module.default_u32(length).unwrap_or(0));
        }
        let shape = self.shape(ty)?;
        Ok(shape.rows * shape.columns / if self.spread == Spread::Tiled { 32 } else { WAVE_SIZE })
    }

    fn by(&mut self, op: Arith, value: Value, number: u32) -> Value {
        self.builder.apply(op, &[value, Value::index(number)])
    }

    /// `high * base + low`
    fn digits(&mut self, high: Value, base: u32, low: Value) -> Value {
        let high = self.by(Arith::Mul, high, base);
        self.builder.apply(Arith::Add, &[high, low])
    }

    fn split(&mut self, value: Value, base: u32) -> [Value; 2] {
        [self.by(Arith::Div, value, base), self.by(Arith::Rem, value, base)]
    }

    /// The row and column of one of this lane's elements.
    fn position(&mut self, shape: Shape, index: Value) -> [Value; 2] {
        let lane = input(self.builder, Builtin::SubgroupLocalInvocationId);
        if self.spread == Spread::Dealt {
            let element = self.digits(index, WAVE_SIZE, lane);
            return self.split(element, shape.columns);
        }
        let ([tile, second], [line, pair]) = (self.split(index, 2), self.split(lane, 4));
        let (along, [down, across]) = (self.digits(pair, 2, second), self.split(tile, shape.columns / TILE));
        let [row, column] = if shape.usage == MatrixUse::B { [along, line] } else { [line, along] };
        [self.digits(down, TILE, row), self.digits(across, TILE, column)]
    }

    fn repeat(&mut self, count: u32, body: &mut dyn FnMut(&mut Self, Value)) {
        let counting = Counting::begin(self.builder, Value::index(count));
        body(self, counting.index);
        counting.end(self.builder);
    }

    /// A volatile load keeps the variable in memory, where one element can change without a copy of the rest.
    fn contents(&mut self, variable: Value) -> Value {
        let value = self.builder.load(variable);
        self.builder.flag(value, InstFlags::VOLATILE);
        value
    }

    fn set(&mut self, variable: Value, index: Value, element: Value) {
        let place = self.builder.access(variable, index);
        self.builder.store(place, element);
    }

    fn build(&mut self, ty: TypeId, element: &mut dyn FnMut(&mut Self, Value) -> Value) -> Result<Value, String> {
        let (length, variable) = (self.length(ty)?, self.builder.variable(ty));
        self.repeat(length, &mut |this, index| {
            let value = element(this, index);
            this.set(variable, index, value);
        });
        Ok(self.contents(variable))
    }

    /// Waits for the other lanes. A warp's shuffles do so by themselves.
    fn meet(&mut self) {
        if self.spread == Spread::Dealt {
            self.barrier();
        }
    }

    fn barrier(&mut self) {
        let scope = Value::index(Scope::Subgroup as u32);
        self.builder.effect(Memory::Barrier, &[scope, scope, Value::index(MemoryClasses::WORKGROUP.bits())]);
    }

    /// On the CPU a [`Matrices::meet`] must follow, and another after the last read.
    fn publish(&mut self, matrix: Value) -> Result<Published, String> {
        let (shape, ty) = (self.shape_of(matrix)?, self.builder.type_of(matrix));
        if self.spread == Spread::Tiled {
            return Ok(Published { shape, memory: matrix });
        }
        let (module, span) = (&mut *self.builder.module, self.builder.span);
        let board = *self.boards.entry(ty).or_insert_with(|| {
            let threads = |size: [Value; 3]| size.iter().map(|&it| module.default_u32(it).unwrap_or(1)).product();
            let most: u32 = module.entry_points.iter().map(|entry| threads(entry.workgroup_size)).max().unwrap_or(1);
            let (name, ty) = (module.names.intern("matrices"), module.array_type(ty, most.next_multiple_of(WAVE_SIZE)));
            module.add_global(Global::new(name, Space::Workgroup, ty, span)).into()
        });
        let thread = input(self.builder, Builtin::LocalInvocationIndex);
        self.set(board, thread, matrix);
        Ok(Published { shape, memory: board })
    }

    /// In a warp, all lanes must ask for elements of one tile.
    fn read(&mut self, Published { shape, memory }: Published, [row, column]: [Value; 2]) -> Value {
        if self.spread == Spread::Dealt {
            let (element, wave) = (self.digits(row, shape.columns, column), input(self.builder, Builtin::SubgroupId));
            let [index, lane] = self.split(element, WAVE_SIZE);
            let thread = self.digits(wave, WAVE_SIZE, lane);
            let place = [thread, index].into_iter().fold(memory, |whole, index| self.builder.access(whole, index));
            return self.builder.load(place);
        }
        let ([down, row], [across, column]) = (self.split(row, TILE), self.split(column, TILE));
        let [line, along] = if shape.usage == MatrixUse::B { [column, row] } else { [row, column] };
        let (tile, [pair, second]) = (self.digits(down, shape.columns / TILE, across), self.split(along, 2));
        let lane = self.digits(line, 4, pair);
        let [low, high] = [0, 1].map(|which| {
            let index = self.digits(tile, 2, Value::index(which));
            let own = self.builder.extract(memory, index);
            self.builder.apply(Subgroup::Shuffle, &[own, lane])
        });
        let is_second = self.builder.compare(Compare::Ne, second, Value::index(0));
        self.builder.select(is_second, high, low)
    }

    fn lower(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, String> {
        let element = self.builder.module.scalar_of(ty).unwrap_or(Scalar::U32);
        let settings: [u32; 4] =
            std::array::from_fn(|at| operands.get(at).and_then(|&it| self.builder.module.as_u32(it)).unwrap_or(0));
        match op {
            Op::Coop(Coop::Length) => self.length(self.builder.type_of(operands[0])).map(Value::index),
            Op::Coop(Coop::Load) => {
                let variable = self.builder.variable(ty);
                self.transfer(ty, [operands[0], operands[1]], settings[2] != 0, &mut |this, place, indices| {
                    let loaded = this.builder.load(place);
                    for (lane, &index) in (0..).map(Value::index).zip(indices) {
                        let part = if indices.len() == 1 { loaded } else { this.builder.extract(loaded, lane) };
                        this.set(variable, index, part);
                    }
                })?;
                Ok(self.contents(variable))
            }
            Op::Coop(Coop::Store) => {
                let (ty, is_column_major) = (self.builder.type_of(operands[1]), settings[3] != 0);
                // Another lane may still have to load what this one is about to overwrite.
                self.barrier();
                self.transfer(ty, [operands[0], operands[2]], is_column_major, &mut |this, place, indices| {
                    let parts: Operands = indices.iter().map(|&it| this.builder.extract(operands[1], it)).collect();
                    let run = this.builder.pointee(place).0;
                    let value = if parts.len() == 1 { parts[0] } else { this.builder.construct(run, &parts) };
                    this.builder.store(place, value);
                })?;
                self.barrier();
                Ok(Value::NONE)
            }
            Op::Coop(Coop::MulAdd) => self.multiply_add(ty, operands, settings[3] != 0),
            Op::Coop(Coop::Coordinates) => {
                let (shape, axis) = (self.shape(ty)?, settings[1] as usize % 2);
                self.build(ty, &mut |this, index| {
                    let position = this.position(shape, index);
                    this.builder.convert(position[axis], element)
                })
            }
            Op::Coop(op @ (Coop::ConvertUse | Coop::Transpose)) => {
                let (shape, source) = (self.shape(ty)?, self.publish(operands[0])?);
                self.meet();
                let result = self.build(ty, &mut |this, index| {
                    let [row, column] = this.position(shape, index);
                    let value = this.read(source, if op == Coop::Transpose { [column, row] } else { [row, column] });
                    this.builder.convert(value, element)
                });
                self.meet();
                result
            }
            Op::Coop(Coop::Reduce) if let Some(combine) = operands[2].as_function() => {
                self.reduce(ty, operands[0], settings[1], combine)
            }
            Op::CoopVector(CoopVector::Fill) => self.build(ty, &mut |_, _| operands[0]),
            Op::Coop(Coop::Scale) => self.by_element(Arith::Mul.into(), ty, operands),
            Op::Coop(_) | Op::CoopVector(_) => Err(format!("`{}`", op.name())),
            _ => self.by_element(op, ty, operands),
        }
    }

    /// `mask` is that of [`Coop::Reduce`]. Lanes must read the same tile, so for 2x2 blocks each looks at all elements.
    fn reduce(&mut self, ty: TypeId, matrix: Value, mask: u32, combine: FunctionId) -> Result<Value, String> {
        let (shape, source) = (self.shape(ty)?, self.publish(matrix)?);
        let rows = if mask == 1 { 1 } else { source.shape.rows };
        let columns = if mask == 2 { 1 } else { source.shape.columns };
        let [yes, no] = [true, false].map(|truth| self.builder.module.bool(truth));
        self.meet();
        let result = self.build(ty, &mut |this, index| {
            let (own, element) = (this.position(shape, index), TypeId::scalar(shape.element));
            let (total, is_first) = (this.builder.variable(element), this.builder.variable(TypeId::BOOL));
            let zero = this.builder.module.zero(element);
            this.builder.store(total, zero);
            this.builder.store(is_first, yes);
            this.repeat(rows * columns, &mut |this, step| {
                let [row, column] = this.split(step, columns);
                let at = [if mask == 1 { own[0] } else { row }, if mask == 2 { own[1] } else { column }];
                let value = this.read(source, at);
                let mut belongs = yes;
                for axis in (0..2).filter(|_| mask == 4) {
                    let block = this.by(Arith::Div, at[axis], 2);
                    let is_own = this.builder.compare(Compare::Eq, block, own[axis]);
                    belongs = this.builder.apply(Arith::And, &[belongs, is_own]);
                }
                this.builder.begin(Control::If, &[belongs]);
                let (before, starts) = (this.builder.load(total), this.builder.load(is_first));
                let combined = this.builder.call(combine, &[before, value]);
                let after = this.builder.select(starts, value, combined);
                this.builder.store(total, after);
                this.builder.store(is_first, no);
                this.builder.end();
            });
            this.builder.load(total)
        });
        self.meet();
        result
    }

    fn by_element(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, String> {
        let element = TypeId::scalar(self.builder.module.scalar_of(ty).unwrap_or(Scalar::U32));
        self.build(ty, &mut |this, index| {
            let part = |&whole: &Value| match is_cooperative(this.builder.module[this.builder.type_of(whole)]) {
                true => this.builder.extract(whole, index),
                false => whole,
            };
            let parts: Operands = operands.iter().map(part).collect();
            this.builder.emit(op, element, &parts)
        })
    }

    /// Calls `each` with every address of this lane's elements, and the indices of those that lie there.
    fn transfer(
        &mut self,
        ty: TypeId,
        [start, stride]: [Value; 2],
        is_column_major: bool,
        each: &mut dyn FnMut(&mut Self, Value, &[Value]),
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
        self.repeat(self.length(ty)? / run, &mut |this, step| {
            let indices: Operands = (0..run).map(|which| this.digits(step, run, Value::index(which))).collect();
            let [row, column] = this.position(shape, indices[0]);
            let [line, along] = if is_column_major { [column, row] } else { [row, column] };
            let before = this.builder.apply(Arith::Mul, &[line, stride]);
            let bytes = this.digits(along, shape.element.bytes(), before);
            let place = this.builder.emit(Memory::Offset, pointer, &[start, bytes, Value::index(1)]);
            each(this, place, &indices);
        });
        Ok(())
    }

    fn multiply_add(&mut self, ty: TypeId, operands: &[Value], saturates: bool) -> Result<Value, String> {
        use Scalar::*;
        let (a, b, sum) = (self.shape_of(operands[0])?, self.shape_of(operands[1])?, self.shape(ty)?);
        let has_hardware = match (a.element, b.element, sum.element) {
            (F16, F16, F16 | F32) | (BF16, BF16, F32) | (I8 | U8, I8 | U8, I32) => true,
            (I8 | U8, I8 | U8, U32) => !saturates,
            _ => false,
        };
        let fits = (a.rows | a.columns) % (2 * TILE) == 0 && self.builder.type_of(operands[2]) == ty;
        if self.spread == Spread::Tiled && has_hardware && fits {
            return Ok(self.builder.emit(Coop::MulAdd, ty, operands));
        }
        let clamps = saturates && sum.element.is_integer() && sum.element.bits() < 64;
        let wide = match sum.element {
            _ if clamps => I64,
            element if element.is_float() && element.bits() < 32 => F32,
            element => element,
        };
        let (left, right) = (self.publish(operands[0])?, self.publish(operands[1])?);
        self.meet();
        let result = self.build(ty, &mut |this, index| {
            let ([row, column], total) = (this.position(sum, index), this.builder.variable(TypeId::scalar(wide)));
            let first = this.builder.extract(operands[2], index);
            let first = this.builder.convert(first, wide);
            this.builder.store(total, first);
            this.repeat(a.columns, &mut |this, inner| {
                let factors = [this.read(left, [row, inner]), this.read(right, [inner, column])];
                let factors = factors.map(|factor| this.builder.convert(factor, wide));
                let terms = [this.builder.load(total), this.builder.apply(Arith::Mul, &factors)];
                let more = this.builder.apply(Arith::Add, &terms);
                this.builder.store(total, more);
            });
            let mut total = this.builder.load(total);
            if clamps {
                let highest = sum.element.truncate(u64::MAX) >> u32::from(sum.element.is_signed());
                let lowest = if sum.element.is_signed() { !highest } else { 0 };
                let [lowest, highest] = [lowest, highest].map(|bits| this.builder.module.scalar(I64, bits));
                total = this.builder.apply(Math::Clamp, &[total, lowest, highest]);
            }
            this.builder.convert(total, sum.element)
        });
        self.meet();
        result
    }
}
