//! Cooperative matrices.

use super::composite::conversion;
use super::function::Operation;
use super::stored::Direction;
use super::{Words, Writer};
use crate::grammar::{capability, cooperative_matrix_operands as mask, op};
use argotc_ir::{Coop, MatrixUse, Scalar, Scope, Type, TypeId, Value};

impl Writer<'_> {
    pub(super) fn cooperative_matrix_type(
        &mut self,
        element: Scalar,
        scope: Scope,
        shape: [Value; 2],
        usage: MatrixUse,
    ) -> u32 {
        self.requirements.capability(capability::VULKAN_MEMORY_MODEL);
        self.computes_with(element);
        match element {
            Scalar::BF16 => self.requirements.capability(capability::B_FLOAT16_COOPERATIVE_MATRIX_KHR),
            Scalar::F8E4M3 | Scalar::F8E5M2 => self.requirements.capability(capability::FLOAT8_COOPERATIVE_MATRIX_EXT),
            _ => {}
        }
        let [rows, columns] = shape.map(|length| self.static_constant(length));
        let operands = [self.scalar_type(element), self.u32(scope as u32), rows, columns, self.u32(usage as u32)];
        self.declare(op::TYPE_COOPERATIVE_MATRIX_KHR, None, &operands)
    }

    /// Converts a cooperative matrix or vector to `result`.
    pub(super) fn convert_cooperative(&mut self, value: u32, from: Scalar, to: Scalar, result: TypeId) -> u32 {
        let ty = self.ty(result);
        let (opcode, between) = conversion(from, to);
        let between = match (between, self.module[result]) {
            _ if from == to => return value,
            (Some(element), Type::CoopMatrix { scope, rows, columns, usage, .. }) => {
                self.cooperative_matrix_type(element, scope, [rows, columns], usage)
            }
            (Some(element), Type::CoopVector { length, .. }) => {
                let operands = [self.scalar_type(element), self.static_constant(length)];
                self.declare(op::TYPE_VECTOR_ID_EXT, None, &operands)
            }
            _ => return self.emit(opcode, ty, &[value]),
        };
        let widened = self.emit(opcode, between, &[value]);
        self.emit(op::BITCAST, ty, &[widened])
    }

    pub(super) fn cooperative(&mut self, op: Coop, operation: &Operation) -> u32 {
        let operands = operation.operands;
        match op {
            Coop::Load => self.matrix_access(op::COOPERATIVE_MATRIX_LOAD_KHR, Direction::Load, operation),
            Coop::Store => self.matrix_access(op::COOPERATIVE_MATRIX_STORE_KHR, Direction::Store, operation),
            Coop::MulAdd => {
                let mut words = self.ids(&operands[..3]);
                let signed = |ty| self.module.scalar_of(ty).is_some_and(Scalar::is_signed);
                let flags = [
                    (signed(self.type_of(operands[0])), mask::MATRIX_A_SIGNED_COMPONENTS_KHR),
                    (signed(self.type_of(operands[1])), mask::MATRIX_B_SIGNED_COMPONENTS_KHR),
                    (signed(self.type_of(operands[2])), mask::MATRIX_C_SIGNED_COMPONENTS_KHR),
                    (signed(operation.ty), mask::MATRIX_RESULT_SIGNED_COMPONENTS_KHR),
                    (
                        operation.optional(3).is_some_and(|flag| self.known(flag) != 0),
                        mask::SATURATING_ACCUMULATION_KHR,
                    ),
                ];
                words.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1).reduce(|all, bit| all | bit));
                self.finish(op::COOPERATIVE_MATRIX_MUL_ADD_KHR, operation, &words)
            }
            Coop::Scale => match self.module[operation.ty] {
                Type::CoopVector { .. } => self.direct(op::VECTOR_TIMES_SCALAR, operation),
                _ => self.direct(op::MATRIX_TIMES_SCALAR, operation),
            },
            Coop::Coordinates | Coop::ConvertUse | Coop::Transpose | Coop::Reduce => {
                self.unsupported(operation.op.name())
            }
            Coop::Length => {
                let matrix = self.ty(self.type_of(operands[0]));
                self.finish(op::COOPERATIVE_MATRIX_LENGTH_KHR, operation, &[matrix])
            }
        }
    }

    fn matrix_access(&mut self, opcode: u32, direction: Direction, operation: &Operation) -> u32 {
        let (operands, scope) = operation.operands.split_at(if direction == Direction::Load { 3 } else { 4 });
        let [leading @ .., stride, column_major] = operands else { return 0 };
        let scope = scope.first().and_then(|scope| scope.present());
        let mut words: Words = self.ids(leading);
        let layout = match self.module.as_u32(*column_major) {
            Some(layout) => self.u32(layout),
            None => self.static_constant(*column_major),
        };
        words.extend([layout, self.id(*stride)]);
        words.extend(self.memory_operands(leading[0], operation.flags, [None, scope], direction));
        self.finish(opcode, operation, &words)
    }
}
