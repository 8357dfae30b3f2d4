//! The transcendental functions of `f32`, from `exp2`, `log2`, `sin` and `cos`, as accurate as Vulkan asks.

use super::Expander;
use argotc_ir::Arith::{Add, Div, Mul, Neg, Sub};
use argotc_ir::{Compare, Math, Scalar, Value};
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

/// `atan(x) / x` in powers of `x * x` from the highest, within 2e-8 up to 1 (Abramowitz and Stegun, 4.4.49).
const ARCTANGENT: [f64; 9] = [
    0.0028662257,
    -0.0161657367,
    0.0429096138,
    -0.0752896400,
    0.1065626393,
    -0.1420889944,
    0.1999355085,
    -0.3333314528,
    1.0,
];

impl Expander<'_, '_> {
    pub(super) fn transcendental(&mut self, op: Math, operands: &[Value]) -> Option<Value> {
        let x = operands[0];
        Some(match op {
            Math::Exp => {
                let power = self.with_number(Mul, x, LOG2_E);
                self.apply(Math::Exp2, &[power])
            }
            Math::Log => {
                let power = self.apply(Math::Log2, operands);
                self.with_number(Mul, power, LN_2)
            }
            Math::Pow => {
                let power = self.apply(Math::Log2, &[x]);
                let power = self.apply(Mul, &[power, operands[1]]);
                self.apply(Math::Exp2, &[power])
            }
            Math::Tan => {
                let ratio = [self.apply(Math::Sin, operands), self.apply(Math::Cos, operands)];
                self.apply(Div, &ratio)
            }
            Math::Asin | Math::Acos => {
                let one = self.number(x, 1.0);
                let factors = [self.apply(Sub, &[one, x]), self.apply(Add, &[one, x])];
                let square = self.apply(Mul, &factors);
                let other = self.apply(Math::Sqrt, &[square]);
                self.apply(Math::Atan2, &if op == Math::Asin { [x, other] } else { [other, x] })
            }
            Math::Atan => {
                let one = self.number(x, 1.0);
                self.apply(Math::Atan2, &[x, one])
            }
            Math::Atan2 => self.angle(x, operands[1]),
            Math::Sinh | Math::Cosh => {
                let negated = self.apply(Neg, operands);
                let powers = [self.apply(Math::Exp, operands), self.apply(Math::Exp, &[negated])];
                let twice = self.apply(if op == Math::Sinh { Sub } else { Add }, &powers);
                self.with_number(Mul, twice, 0.5)
            }
            Math::Tanh => {
                let (power, one, two) =
                    (self.with_number(Mul, x, 2.0 * LOG2_E), self.number(x, 1.0), self.number(x, 2.0));
                let grown = self.apply(Math::Exp2, &[power]);
                let divisor = self.apply(Add, &[grown, one]);
                let gap = self.apply(Div, &[two, divisor]);
                self.apply(Sub, &[one, gap])
            }
            _ => return None,
        })
    }

    /// Works in the first octant, and mirrors the angle from there.
    fn angle(&mut self, y: Value, x: Value) -> Value {
        let sides = [self.apply(Math::Abs, &[y]), self.apply(Math::Abs, &[x])];
        let (short, long) = (self.apply(Math::Min, &sides), self.apply(Math::Max, &sides));
        let (slope, is_origin) = (self.apply(Div, &[short, long]), self.compare_with(Compare::Eq, long, 0.0));
        let slope = self.select(is_origin, long, slope);
        let (square, highest) = (self.apply(Mul, &[slope, slope]), self.number(x, ARCTANGENT[0]));
        let ratio = ARCTANGENT[1..].iter().fold(highest, |sum, &coefficient| {
            let coefficient = self.number(x, coefficient);
            self.apply(Math::Fma, &[sum, square, coefficient])
        });
        let mut angle = self.apply(Mul, &[ratio, slope]);
        let is_steep = self.compare(Compare::Gt, sides[0], sides[1]);
        for (is_mirrored, axis) in [(is_steep, FRAC_PI_2), (self.has_sign(x), PI), (self.has_sign(y), 0.0)] {
            let axis = self.number(x, axis);
            let mirrored = self.apply(Sub, &[axis, angle]);
            angle = self.select(is_mirrored, mirrored, angle);
        }
        angle
    }

    fn has_sign(&mut self, value: Value) -> Value {
        let ty = self.builder.module.with_scalar(self.builder.type_of(value), Scalar::I32);
        let bits = self.builder.bitcast(value, ty);
        self.compare_with(Compare::Lt, bits, 0.0)
    }
}
