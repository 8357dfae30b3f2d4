//! The derivatives of a vector's length and direction. Its squares may be out of range, so it is scaled first.

use super::partials::{linear, one_for_zero, scale_of};
use argotc_ir::{Arith, Builder, Linear, Math, Value};

/// The direction of a vector, which is zero for zero, and the two factors of its length.
fn measure(builder: &mut Builder, vector: Value) -> (Value, [Value; 2]) {
    let count = builder.module.part_count(builder.type_of(vector)).unwrap_or(1);
    let lanes: Vec<Value> = (0..count).map(|lane| builder.extract(vector, Value::index(lane))).collect();
    let scale = scale_of(builder, &lanes);
    let spread = builder.splat(scale, count);
    let scaled = builder.apply(Arith::Div, &[vector, spread]);
    let square = builder.emit(Linear::Dot, builder.type_of(scale), &[scaled, scaled]);
    let square = one_for_zero(builder, square);
    let length = builder.apply(Math::Sqrt, &[square]);
    let length = builder.splat(length, count);
    (builder.apply(Arith::Div, &[scaled, length]), [length, spread])
}

/// The gradient of `length`.
pub fn direction(builder: &mut Builder, vector: Value) -> Value {
    measure(builder, vector).0
}

/// `seed` times the Jacobian of `normalize`, which is its own transpose: what is across the vector, over its length.
pub fn turning(builder: &mut Builder, vector: Value, seed: Value) -> Value {
    let (ty, (direction, length)) = (builder.type_of(vector), measure(builder, vector));
    let (element, count) = (builder.module.part_type(ty, 0).unwrap_or(ty), builder.module.part_count(ty).unwrap_or(1));
    let along = builder.emit(Linear::Dot, element, &[direction, seed]);
    let along = builder.splat(along, count);
    let along = linear(builder, Arith::Mul, &[along, direction]);
    let across = linear(builder, Arith::Sub, &[seed, along]);
    length.into_iter().fold(across, |quotient, factor| linear(builder, Arith::Div, &[quotient, factor]))
}
