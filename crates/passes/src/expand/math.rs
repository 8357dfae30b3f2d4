//! Formulas for arithmetic, comparisons and the mathematical functions.

use super::Expander;
use argotc_ir::Arith::{Add, And, Div, Mul, Neg, Or, Rem, Shr, Sub, Xor};
use argotc_ir::{Arith, Compare, Math, Scalar, Value};

impl Expander<'_, '_> {
    pub(super) fn arithmetic(&mut self, op: Arith, element: Scalar, operands: &[Value]) -> Option<Value> {
        Some(match (op, operands) {
            (Rem | Arith::Mod, &[x, y]) if element.is_float() => {
                let quotient = self.apply(Div, &[x, y]);
                let whole = self.apply(if op == Rem { Math::Trunc } else { Math::Floor }, &[quotient]);
                let multiple = self.apply(Mul, &[whole, y]);
                self.apply(Sub, &[x, multiple])
            }
            (Rem, &[x, y]) => {
                let quotient = self.apply(Div, &[x, y]);
                let multiple = self.apply(Mul, &[quotient, y]);
                self.apply(Sub, &[x, multiple])
            }
            (Arith::Mod, _) if element.is_unsigned() => self.apply(Rem, operands),
            (Arith::Mod, &[_, y]) => {
                let remainder = self.apply(Rem, operands);
                let signs = self.apply(Xor, &[remainder, y]);
                let tests =
                    [self.compare_with(Compare::Lt, signs, 0.0), self.compare_with(Compare::Ne, remainder, 0.0)];
                let (is_wrong, moved) = (self.apply(And, &tests), self.apply(Add, &[remainder, y]));
                self.select(is_wrong, moved, remainder)
            }
            (Neg, &[x]) if element.is_integer() => {
                let zero = self.number(x, 0.0);
                self.apply(Sub, &[zero, x])
            }
            (Xor, &[x, y]) if element == Scalar::Bool => self.compare(Compare::Ne, x, y),
            _ => return None,
        })
    }

    pub(super) fn comparison(&mut self, op: Compare, element: Scalar, operands: &[Value]) -> Option<Value> {
        let x = operands[0];
        Some(match op {
            Compare::Any | Compare::All => {
                let lanes = self.parts(x);
                self.reduce(if op == Compare::Any { Or } else { And }, &lanes)
            }
            // By the bits, because a target without these may also assume that there is no NaN.
            Compare::IsNan | Compare::IsInf => {
                let unsigned = Scalar::integer(element.bits(), false)?;
                let bits = self.reinterpret(x, unsigned);
                let sign = self.bit_pattern(bits, u64::MAX >> (65 - element.bits()));
                let magnitude = self.apply(And, &[bits, sign]);
                let infinity = self.bit_pattern(bits, argotc_ir::float_to_bits(element, f64::INFINITY));
                self.compare(if op == Compare::IsNan { Compare::Gt } else { Compare::Eq }, magnitude, infinity)
            }
            _ => return None,
        })
    }

    pub(super) fn math(&mut self, op: Math, element: Scalar, operands: &[Value]) -> Option<Value> {
        let x = operands[0];
        Some(match (op, operands) {
            (Math::Abs, _) if element.is_unsigned() => x,
            (Math::Abs, _) if element.is_integer() => {
                let negated = self.apply(Neg, &[x]);
                self.apply(Math::Max, &[x, negated])
            }
            (Math::Sign, _) => {
                let tests = [Compare::Gt, Compare::Lt].map(|test| self.compare_with(test, x, 0.0));
                let counts = tests.map(|holds| self.convert(holds, element));
                self.apply(Sub, &counts)
            }
            (Math::Min | Math::Max, &[_, y]) if element.is_integer() => {
                let keeps = self.compare(if op == Math::Min { Compare::Lt } else { Compare::Gt }, x, y);
                self.select(keeps, x, y)
            }
            (Math::Clamp, &[_, low, high]) => {
                let raised = self.apply(Math::Max, &[x, low]);
                self.apply(Math::Min, &[raised, high])
            }
            (Math::Round, _) => self.apply(Math::RoundEven, operands),
            (Math::Fract, _) => {
                let whole = self.apply(Math::Floor, &[x]);
                self.apply(Sub, &[x, whole])
            }
            (Math::Rsqrt, _) => {
                let quotient = [self.number(x, 1.0), self.apply(Math::Sqrt, &[x])];
                self.apply(Div, &quotient)
            }
            (Math::Fma, &[_, y, z]) => {
                let product = self.apply(Mul, &[x, y]);
                self.apply(Add, &[product, z])
            }
            (Math::Lerp, &[_, y, weight]) => {
                let one = self.number(x, 1.0);
                let rest = self.apply(Sub, &[one, weight]);
                let terms = [self.apply(Mul, &[x, rest]), self.apply(Mul, &[y, weight])];
                self.apply(Add, &terms)
            }
            (Math::Step, &[edge, value]) => {
                let (below, zero, one) =
                    (self.compare(Compare::Lt, value, edge), self.number(x, 0.0), self.number(x, 1.0));
                self.select(below, zero, one)
            }
            (Math::Smoothstep, &[low, high, value]) => {
                let ratio = [self.apply(Sub, &[value, low]), self.apply(Sub, &[high, low])];
                let clamped = [self.apply(Div, &ratio), self.number(x, 0.0), self.number(x, 1.0)];
                let t = self.apply(Math::Clamp, &clamped);
                let falling = self.with_number(Mul, t, -2.0);
                let factor = self.with_number(Add, falling, 3.0);
                self.reduce(Mul, &[t, t, factor])
            }
            (Math::Asinh | Math::Acosh, _) if element != Scalar::F64 => {
                let square = self.apply(Mul, &[x, x]);
                let radicand = self.with_number(Add, square, if op == Math::Asinh { 1.0 } else { -1.0 });
                let magnitude = if op == Math::Asinh { self.apply(Math::Abs, &[x]) } else { x };
                let terms = [magnitude, self.apply(Math::Sqrt, &[radicand])];
                let sum = self.apply(Add, &terms);
                let factors = [self.apply(Math::Sign, &[x]), self.apply(Math::Log, &[sum])];
                self.apply(Mul, &factors)
            }
            (Math::Atanh, _) if element != Scalar::F64 => {
                let one = self.number(x, 1.0);
                let ratio = [self.apply(Add, &[one, x]), self.apply(Sub, &[one, x])];
                let ratio = self.apply(Div, &ratio);
                let logarithm = self.apply(Math::Log, &[ratio]);
                self.with_number(Mul, logarithm, 0.5)
            }
            (Math::Ldexp, &[_, exponent]) => {
                // In two steps, because the whole power may overflow where the result does not.
                let half = self.with_number(Shr, exponent, 1.0);
                let halves = [half, self.apply(Sub, &[exponent, half])].map(|part| self.convert(part, element));
                let [first, second] = halves.map(|part| self.apply(Math::Exp2, &[part]));
                self.reduce(Mul, &[x, first, second])
            }
            (Math::FrexpMantissa | Math::FrexpExponent, _) => self.split_float(op, element, x)?,
            _ => return None,
        })
    }

    /// Takes a normal number or zero apart by its bits.
    fn split_float(&mut self, op: Math, element: Scalar, x: Value) -> Option<Value> {
        let mantissa_bits = if element == Scalar::F64 { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS } - 1;
        let [exponent_mask, half] = [f64::INFINITY, 0.5].map(|number| argotc_ir::float_to_bits(element, number));
        let bits = self.reinterpret(x, Scalar::integer(element.bits(), false)?);
        let is_zero = self.compare_with(Compare::Eq, x, 0.0);
        if op == Math::FrexpMantissa {
            let (others, half) = (self.bit_pattern(bits, !exponent_mask), self.bit_pattern(bits, half));
            let kept = self.apply(And, &[bits, others]);
            let mantissa = self.apply(Or, &[kept, half]);
            let mantissa = self.reinterpret(mantissa, element);
            return Some(self.select(is_zero, x, mantissa));
        }
        let mask = self.bit_pattern(bits, exponent_mask);
        let field = self.apply(And, &[bits, mask]);
        let biased = self.with_number(Shr, field, mantissa_bits.into());
        let biased = self.convert(biased, Scalar::I32);
        let (exponent, zero) =
            (self.with_number(Sub, biased, (half >> mantissa_bits) as f64), self.number(biased, 0.0));
        Some(self.select(is_zero, zero, exponent))
    }
}
