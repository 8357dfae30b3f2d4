//! The typing rules of cooperative matrices and vectors.

use super::{Checked, Typing, require};
use crate::{Coop, CoopVector, MatrixUse, Scalar, Scope, Type, TypeId, Value};

type Shape = (Scalar, Value, Value, MatrixUse);

impl Typing<'_> {
    fn shape(&self, ty: TypeId) -> Option<Shape> {
        let Type::CoopMatrix { element, rows, columns, usage, .. } = self.module[ty] else { return None };
        Some((element, rows, columns, usage))
    }

    fn matrix_operand(&self, position: usize) -> Checked<Shape> {
        self.shape(self.ty(position)).map_or_else(|| self.wrong(position, "a cooperative matrix"), Ok)
    }

    fn matrix_result(&self) -> Checked<Shape> {
        self.shape(self.stated()?).ok_or_else(|| "gives a cooperative matrix".into())
    }

    /// Extents that depend on specialisation constants are taken on trust.
    fn agree(&self, pairs: &[(Value, Value)]) -> Checked {
        let differ =
            |&(x, y): &(Value, Value)| self.module.as_u32(x).zip(self.module.as_u32(y)).is_some_and(|(x, y)| x != y);
        require(!pairs.iter().any(differ), "has matrices that do not fit together")
    }

    /// Checks the pointee, then the stride and what follows it.
    fn placement(&self, pointee: TypeId, stride: usize) -> Checked {
        self.want(self.module.lanes(pointee).is_some(), 0, "a pointer to a scalar or a vector")?;
        self.integers(stride..=stride).and(self.known(stride + 1, 2))?;
        self.known_if_present(stride + 2, Scope::ALL.len())
    }

    pub(super) fn cooperative_matrix(&mut self, op: Coop) -> Checked<TypeId> {
        match op {
            Coop::Load => self.placement(self.pointer(0)?.0, 1).and(self.matrix_result()).and(self.stated()),
            Coop::Store => self.placement(self.writable(0)?, 2).and(self.matrix_operand(1)).and(Ok(TypeId::VOID)),
            Coop::LoadTensor | Coop::StoreTensor => {
                self.pointer(0).and(self.matrix_operand(1)).and(self.known(3, 5))?;
                self.want(self.module.struct_of(self.ty(2)).is_some(), 2, "a tensor's layout")?;
                if self.has(4) {
                    self.known(5, 2).and(self.enumerants(&[6]))?;
                }
                if op == Coop::LoadTensor { Ok(self.ty(1)) } else { self.writable(0).and(Ok(TypeId::VOID)) }
            }
            Coop::MulAdd => {
                let (a, b, c) = (self.matrix_operand(0)?, self.matrix_operand(1)?, self.matrix_operand(2)?);
                self.agree(&[(a.1, c.1), (a.2, b.1), (b.2, c.2)]).and(self.known_if_present(3, 2))?;
                let uses = (a.3, b.3, c.3) == (MatrixUse::A, MatrixUse::B, MatrixUse::Accumulator);
                require(uses, "needs an A, a B and an accumulator matrix")?;
                let element = self.declared.and_then(|declared| self.module.scalar_of(declared));
                Ok(self.module.with_scalar(self.ty(2), element.unwrap_or(c.0)))
            }
            Coop::Scale => self.vector(1, self.matrix_operand(0)?.0, 1).and(Ok(self.ty(0))),
            Coop::Length => self.matrix_operand(0).and(Ok(TypeId::U32)),
            Coop::Coordinates => self.matrix_operand(0).and(self.known(1, 2)).and(Ok(self.ty(0))),
            Coop::ConvertUse | Coop::Transpose => {
                let (from, to) = (self.matrix_operand(0)?, self.matrix_result()?);
                let (rows, columns) = if op == Coop::Transpose { (to.2, to.1) } else { (to.1, to.2) };
                self.agree(&[(from.1, rows), (from.2, columns)]).and(self.stated())
            }
            Coop::Reduce => {
                require(self.matrix_operand(0)?.0 == self.matrix_result()?.0, "changes the element type")?;
                self.known(1, 5).and(self.stated())
            }
        }
    }

    fn vector_operand(&self, position: usize) -> Checked {
        self.want(matches!(self.module[self.ty(position)], Type::CoopVector { .. }), position, "a cooperative vector")
    }

    fn vector_result(&self) -> Checked<TypeId> {
        require(matches!(self.module[self.stated()?], Type::CoopVector { .. }), "gives a cooperative vector")?;
        self.stated()
    }

    /// Checks the address of an array, and the offset that follows it.
    fn array_place(&self, position: usize) -> Checked {
        let is_array = matches!(self.module[self.pointer(position)?.0], Type::Array { .. });
        self.want(is_array, position, "a pointer to an array").and(self.integers(position + 1..=position + 1))
    }

    fn enumerants(&self, positions: &[usize]) -> Checked {
        positions.iter().try_for_each(|&position| self.known(position, u32::MAX as usize).map(drop))
    }

    pub(super) fn cooperative_vector(&mut self, op: CoopVector) -> Checked<TypeId> {
        match op {
            CoopVector::Fill => {
                let element = self.module.scalar_of(self.vector_result()?).map_or(TypeId::VOID, TypeId::scalar);
                self.exact(0, element).and(self.stated())
            }
            CoopVector::Load => {
                self.array_place(0).and(self.known_if_present(2, Scope::ALL.len())).and(self.vector_result())
            }
            CoopVector::Store | CoopVector::Accumulate => {
                self.array_place(0).and(self.writable(0)).and(self.vector_operand(2))?;
                self.known_if_present(3, Scope::ALL.len()).and(Ok(TypeId::VOID))
            }
            CoopVector::MatMul => {
                self.vector_operand(0).and(self.array_place(2)).and(self.enumerants(&[1, 4, 5, 6, 7]))?;
                self.integers(8..=8)?;
                if self.has(9) {
                    self.array_place(9).and(self.enumerants(&[11]))?;
                }
                self.vector_result()
            }
            CoopVector::AddOuterProduct => {
                self.array_place(0).and(self.writable(0)).and(self.vector_operand(2)).and(self.vector_operand(3))?;
                self.enumerants(&[4, 5]).and(self.integers(6..=6)).and(Ok(TypeId::VOID))
            }
        }
    }
}
