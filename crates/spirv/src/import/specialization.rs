//! Reduces `OpSpecConstantOp` to what other languages allow in a size: C's operators on scalars.

use super::Importer;
use crate::binary::Result;
use argotc_ir::{Arith, Compare, Data, Op, Operands, TypeId, Value};

impl Importer<'_> {
    /// `None` for an operation that is plain already. It is well typed.
    pub(super) fn plain_expression(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Option<Value>> {
        let index = operands.get(1).and_then(|&index| self.module.as_u32(index));
        let is_by_lane = match op {
            Op::Compare(op) => !matches!(op, Compare::Any | Compare::All),
            _ => matches!(op, Op::Arith(_) | Op::Data(Data::Convert | Data::Select)),
        };
        Ok(Some(match (op, self.module.lanes(ty), index) {
            (Op::Data(Data::Extract), _, Some(index)) => return Ok(self.module.constant_part(operands[0], index)),
            (Op::Data(Data::Insert), _, Some(index)) => {
                let mut parts = self.parts_of(operands[0])?;
                parts.iter_mut().skip(index as usize).take(1).for_each(|part| *part = operands[2]);
                self.construct(ty, &parts)?
            }
            (_, Some((element, count @ 2..)), _) if is_by_lane => {
                let parts = operands.iter().map(|&operand| self.parts_of(operand)).collect::<Result<Vec<_>>>()?;
                let lane = |lane: u32| {
                    let own: Operands = parts.iter().map(|all| all[(lane as usize).min(all.len() - 1)]).collect();
                    self.emit(op, TypeId::scalar(element), &own)
                };
                let lanes = (0..count).map(lane).collect::<Result<Operands>>()?;
                self.construct(ty, &lanes)?
            }
            (Op::Arith(op @ (Arith::Rem | Arith::Mod)), Some((element, _)), _) if element.is_signed() => {
                self.remainder(op, operands[0], operands[1])?
            }
            (Op::Arith(Arith::Mod), Some((element, _)), _) if element.is_unsigned() => {
                self.apply(Arith::Rem, operands)?
            }
            _ => return Ok(None),
        }))
    }

    /// By way of the quotient, since the languages differ in the sign of `%`.
    fn remainder(&mut self, op: Arith, dividend: Value, divisor: Value) -> Result<Value> {
        let quotient = self.apply(Arith::Div, &[dividend, divisor])?;
        let multiple = self.apply(Arith::Mul, &[quotient, divisor])?;
        let remainder = self.apply(Arith::Sub, &[dividend, multiple])?;
        if op == Arith::Rem {
            return Ok(remainder);
        }
        let (signs, zero) = (self.apply(Arith::Xor, &[remainder, divisor])?, self.module.zero(self.type_of(divisor)));
        let tests = [self.compare(Compare::Lt, &[signs, zero])?, self.compare(Compare::Ne, &[remainder, zero])?];
        let (is_wrong, moved) = (self.apply(Arith::And, &tests)?, self.apply(Arith::Add, &[remainder, divisor])?);
        self.select(is_wrong, moved, remainder)
    }
}
