//! The partial derivatives of the ops that work lane by lane. Each is its own transpose, so both directions use it.

use argotc_ir::Arith::{Add, Div, Mul, Neg, Sub};
use argotc_ir::{Arith, Builder, Compare, InstFlags, Math, Op, Type, Value};
use std::f64::consts::{LN_2, LN_10};

/// Below this a square root's slope stops growing, which keeps it finite at zero.
const SMALLEST_RADICAND: f64 = 1e-7;

pub fn is_by_lane(op: Op) -> bool {
    matches!(op, Op::Arith(_) | Op::Math(_))
}

/// Arithmetic on a derivative, in which zero may be folded away.
pub fn linear(builder: &mut Builder, op: Arith, operands: &[Value]) -> Value {
    let value = builder.apply(op, operands);
    builder.flag(value, InstFlags::DERIVATIVE);
    value
}

struct Formula<'a, 'm> {
    builder: &'a mut Builder<'m>,
    seed: Value,
}

/// `seed` times the derivative of `result` by the operand at `position`, unless that is zero.
pub fn partial(
    builder: &mut Builder,
    op: Op,
    operands: &[Value],
    result: Value,
    position: usize,
    seed: Value,
) -> Option<Value> {
    let mut formula = Formula { builder, seed };
    match op {
        Op::Arith(op) => formula.arithmetic(op, operands, result, position),
        Op::Math(op) => formula.math(op, operands, result, position),
        _ => None,
    }
}

impl Formula<'_, '_> {
    fn number(&mut self, number: f64) -> Value {
        let ty = self.builder.type_of(self.seed);
        match self.builder.module[ty] {
            Type::CoopVector { element, .. } => {
                let number = self.builder.module.float(element, number);
                self.builder.emit(argotc_ir::CoopVector::Fill, ty, &[number])
            }
            _ => self.builder.module.number(ty, number),
        }
    }

    fn with(&mut self, op: impl Into<Op>, value: Value, number: f64) -> Value {
        let number = self.number(number);
        self.builder.apply(op, &[value, number])
    }

    fn times(&mut self, factor: Value) -> Value {
        linear(self.builder, Mul, &[self.seed, factor])
    }

    fn over(&mut self, divisor: Value) -> Value {
        linear(self.builder, Div, &[self.seed, divisor])
    }

    fn negated(&mut self, value: Value) -> Value {
        linear(self.builder, Neg, &[value])
    }

    /// `scale * x * x + offset`, where `scale` is 1 or -1.
    fn square(&mut self, scale: f64, x: Value, offset: f64) -> Value {
        let operands = [self.number(offset), self.builder.apply(Mul, &[x, x])];
        self.builder.apply(if scale < 0.0 { Sub } else { Add }, &operands)
    }

    fn only_if(&mut self, test: Compare, left: Value, right: Value, value: Value) -> Value {
        let (holds, zero) = (self.builder.compare(test, left, right), self.number(0.0));
        self.builder.select(holds, value, zero)
    }

    fn arithmetic(&mut self, op: Arith, operands: &[Value], result: Value, position: usize) -> Option<Value> {
        Some(match (op, position) {
            (Add, _) | (Sub | Arith::Rem | Arith::Mod, 0) => self.seed,
            (Sub | Neg, _) => self.negated(self.seed),
            (Mul, _) => self.times(operands[1 - position]),
            (Div, 0) => self.over(operands[1]),
            (Div, _) => {
                self.seed = self.over(operands[1]);
                let product = self.times(result);
                self.negated(product)
            }
            (Arith::Rem | Arith::Mod, _) => {
                let quotient = self.builder.apply(Div, operands);
                let whole = self.builder.apply(if op == Arith::Rem { Math::Trunc } else { Math::Floor }, &[quotient]);
                let product = self.times(whole);
                self.negated(product)
            }
            _ => return None,
        })
    }

    fn math(&mut self, op: Math, operands: &[Value], result: Value, position: usize) -> Option<Value> {
        use Math::*;
        let x = operands[0];
        let factor = match op {
            Fract => return Some(self.seed),
            Ldexp => return (position == 0).then(|| self.builder.apply(Ldexp, &[self.seed, operands[1]])),
            Fma if position == 2 => return Some(self.seed),
            Fma => operands[1 - position],
            Min | Max => return Some(self.extremum(op, operands[position], operands[1 - position])),
            Clamp => return Some(self.clamp(operands, position)),
            Pow => self.power(x, operands[1], result, position),
            Abs => self.builder.apply(Sign, &[x]),
            Exp => result,
            Exp2 => self.with(Mul, result, LN_2),
            Rsqrt => {
                let ratio = self.builder.apply(Div, &[result, x]);
                self.with(Mul, ratio, -0.5)
            }
            Sin => self.builder.apply(Cos, &[x]),
            Cos => {
                let sine = self.builder.apply(Sin, &[x]);
                self.builder.apply(Neg, &[sine])
            }
            Tan => self.square(1.0, result, 1.0),
            Sinh => self.builder.apply(Cosh, &[x]),
            Cosh => self.builder.apply(Sinh, &[x]),
            Tanh => self.square(-1.0, result, 1.0),
            Atan2 => {
                let squares = [x, operands[1]].map(|it| self.builder.apply(Mul, &[it, it]));
                let numerator = if position == 0 { operands[1] } else { self.builder.apply(Neg, &[x]) };
                let sum = self.builder.apply(Add, &squares);
                self.builder.apply(Div, &[numerator, sum])
            }
            _ => {
                let divisor = self.reciprocal_slope(op, x)?;
                return Some(self.over(divisor));
            }
        };
        Some(self.times(factor))
    }

    fn reciprocal_slope(&mut self, op: Math, x: Value) -> Option<Value> {
        use Math::*;
        let (radicand, scale) = match op {
            Log => return Some(x),
            Log2 => return Some(self.with(Mul, x, LN_2)),
            Log10 => return Some(self.with(Mul, x, LN_10)),
            Atan => return Some(self.square(1.0, x, 1.0)),
            Atanh => return Some(self.square(-1.0, x, 1.0)),
            Sqrt => (self.with(Max, x, SMALLEST_RADICAND), 2.0),
            Asin => (self.square(-1.0, x, 1.0), 1.0),
            Acos => (self.square(-1.0, x, 1.0), -1.0),
            Asinh => (self.square(1.0, x, 1.0), 1.0),
            Acosh => (self.square(1.0, x, -1.0), 1.0),
            _ => return None,
        };
        let root = self.builder.apply(Sqrt, &[radicand]);
        Some(self.with(Mul, root, scale))
    }

    /// Equal operands share the derivative.
    fn extremum(&mut self, op: Math, own: Value, other: Value) -> Value {
        let [won, lost] = if op == Math::Max { [[other, own], [own, other]] } else { [[own, other], [other, own]] };
        // `step(a, b)` is 1 where `a <= b`, and works on cooperative vectors too.
        let steps = [won, lost].map(|operands| self.builder.apply(Math::Step, &operands));
        let lead = self.builder.apply(Sub, &steps);
        let doubled = self.with(Add, lead, 1.0);
        let share = self.with(Mul, doubled, 0.5);
        if self.builder.module.lanes(self.builder.type_of(own)).is_none() {
            return self.times(share);
        }
        let (product, zero) = (self.times(share), self.number(0.0));
        self.only_if(Compare::Gt, share, zero, product)
    }

    fn clamp(&mut self, operands: &[Value], position: usize) -> Value {
        let [x, low, high] = [operands[0], operands[1], operands[2]];
        match position {
            0 => {
                let above = self.only_if(Compare::Ge, x, low, self.seed);
                self.only_if(Compare::Le, x, high, above)
            }
            1 => self.only_if(Compare::Lt, x, low, self.seed),
            _ => self.only_if(Compare::Gt, x, high, self.seed),
        }
    }

    /// Zero for a base of zero or less, where the power has no slope or no value.
    fn power(&mut self, base: Value, exponent: Value, result: Value, position: usize) -> Value {
        let factor = match position {
            0 => self.builder.apply(Div, &[exponent, base]),
            _ => self.builder.apply(Math::Log, &[base]),
        };
        let (slope, zero) = (self.builder.apply(Mul, &[result, factor]), self.number(0.0));
        self.only_if(Compare::Gt, base, zero, slope)
    }
}
