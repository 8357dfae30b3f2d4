//! The mathematical functions of `float` and `double`, over their whole range and to within about 2 ulp.
//!
//! Each is written once for both types, and becomes one function of the module, which every use calls. Its arithmetic
//! is `precise`, since a driver that reordered it would undo the corrections for rounding. The series are Taylor's.

mod bits;
mod exponential;
mod number;
mod pair;
mod trigonometric;

use super::{Expander, Style};
use argotc_ir::{Arith, Builder, Control, Function, InstFlags, Math, Op, Scalar, Type, Value};
use number::Number;
use std::cell::RefCell;

type Body = dyn for<'a> Fn(&[Number<'a>]) -> Number<'a>;

impl Expander<'_, '_> {
    /// The operands are scalars, and the first is a `float` or a `double`.
    pub(super) fn routine(&mut self, op: Op, element: Scalar, operands: &[Value]) -> Value {
        let is_quick = op == Math::Exp.into()
            && self.shared.style == Style::Fused
            && !(self.lacks)(Math::Exp2.into(), Type::Scalar(element));
        if is_quick {
            return self.write(operands, &|operands| exponential::exp_by_exp2(operands[0]));
        }
        // Every step of a remainder is exact, and not every version of GLSL has `precise`.
        let flags =
            if op == Arith::Rem.into() && element == Scalar::F32 { InstFlags::empty() } else { InstFlags::PRECISE };
        self.call_shared(op.name(), flags, operands, &move |operands| formula(op, operands))
    }

    fn write(&mut self, operands: &[Value], body: &Body) -> Value {
        let host = RefCell::new(self);
        let operands: Vec<Number> = operands.iter().map(|&value| Number { value, host: &host }).collect();
        body(&operands).value
    }

    /// Calls the function of this name for the first operand's type, which is written at its first use.
    fn call_shared(&mut self, name: &'static str, flags: InstFlags, operands: &[Value], body: &Body) -> Value {
        let types: Vec<_> = operands.iter().map(|&operand| self.builder.type_of(operand)).collect();
        if let Some(&(.., id)) = self.shared.routines.iter().find(|it| (it.0, it.1) == (name, types[0])) {
            return self.builder.call(id, operands);
        }
        let (span, module) = (self.builder.span, &mut *self.builder.module);
        let symbol = module.names.intern(&format!("{name}_{}", argotc_ir::type_name(module, types[0])));
        let mut builder = Builder::new(module, Function::new(symbol, types[0], span));
        let parameters: Vec<Value> = types.iter().map(|&ty| builder.param(ty)).collect();
        let mut expander = Expander { builder: &mut builder, lacks: self.lacks, flags, shared: self.shared };
        let result = expander.write(&parameters, body);
        builder.function.result = builder.type_of(result);
        builder.effect(Control::Return, &[result]);
        let function = builder.finish();
        let id = module.functions.push(function);
        self.shared.routines.push((name, types[0], id));
        self.builder.call(id, operands)
    }
}

/// Calls a part that several routines have in common.
fn call<'a>(name: &'static str, operands: &[Number<'a>], body: &Body) -> Number<'a> {
    let values: Vec<Value> = operands.iter().map(|operand| operand.value).collect();
    operands[0].build(&|it| it.call_shared(name, it.flags, &values, body))
}

pub fn has_routine(op: Op) -> bool {
    use Math::*;
    matches!(
        op,
        Op::Arith(Arith::Rem)
            | Op::Math(Floor | Ceil | Trunc | RoundEven | Sqrt | Ldexp | FrexpMantissa | FrexpExponent)
            | Op::Math(Exp | Exp2 | Log | Log2 | Log10 | Pow | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh)
            | Op::Math(Sin | Cos | Tan | Asin | Acos | Atan2)
    )
}

fn formula<'a>(op: Op, operands: &[Number<'a>]) -> Number<'a> {
    use Math::*;
    let x = operands[0];
    let Op::Math(op) = op else { return bits::remainder(x, operands[1]) };
    match op {
        Sqrt => bits::sqrt(x),
        Ldexp => bits::ldexp(x, operands[1]),
        FrexpMantissa => bits::frexp_mantissa(x),
        FrexpExponent => bits::frexp_exponent(x),
        Exp => exponential::exp(x),
        Exp2 => exponential::exp2(x),
        Log | Log2 | Log10 => exponential::log(op, x),
        Pow => exponential::pow(x, operands[1]),
        Sinh | Cosh | Tanh => exponential::hyperbolic(op, x),
        Asinh | Acosh | Atanh => exponential::inverse_hyperbolic(op, x),
        Sin | Cos | Tan => trigonometric::circular(op, x),
        Asin | Acos => trigonometric::arcsine(op, x),
        Atan2 => trigonometric::atan2(x, operands[1]),
        _ => bits::round(op, x),
    }
}
