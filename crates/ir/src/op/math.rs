//! Arithmetic and the mathematical functions.

use super::Class::{Any, Float, Integer, Logical, Number};
use super::Rule::{Own, Same, Test};

family! {
    /// Integers wrap. Dividing an integer by zero gives an undefined value.
    Arith {
        Add "add" Same(Number, 2), PURE;
        Sub "sub" Same(Number, 2), PURE;
        Mul "mul" Same(Number, 2), PURE;
        /// Integers round toward zero.
        Div "div" Same(Number, 2), PURE;
        /// Has the sign of the first operand, as in C.
        Rem "rem" Same(Number, 2), PURE;
        /// Has the sign of the second operand, as in GLSL. For floats it is `x - y * floor(x / y)`.
        Mod "mod" Same(Number, 2), PURE;
        Neg "neg" Same(Number, 1), PURE;
        And "and" Same(Logical, 2), PURE;
        Or "or" Same(Logical, 2), PURE;
        Xor "xor" Same(Logical, 2), PURE;
        Not "not" Same(Logical, 1), PURE;
        /// A shift by the width or more gives an undefined value.
        Shl "shl" Same(Integer, 2), PURE;
        /// Keeps the sign of a signed integer.
        Shr "shr" Same(Integer, 2), PURE;
    }
}

family! {
    /// With a NaN only `ne` is true.
    Compare {
        Eq "eq" Test(Any, 2), PURE;
        Ne "ne" Test(Any, 2), PURE;
        Lt "lt" Test(Number, 2), PURE;
        Le "le" Test(Number, 2), PURE;
        Gt "gt" Test(Number, 2), PURE;
        Ge "ge" Test(Number, 2), PURE;
        IsNan "is_nan" Test(Float, 1), PURE;
        IsInf "is_inf" Test(Float, 1), PURE;
        /// `vector` of booleans, as for `all`.
        Any "any" Own(1, 1), PURE;
        All "all" Own(1, 1), PURE;
    }
}

family! {
    /// For integers of any width.
    Bits {
        /// `value`: gives `u32` of the same shape, as do the next two.
        CountBits "count_bits" Own(1, 1), PURE;
        /// The position of the lowest set bit, or all ones.
        FirstBitLow "first_bit_low" Own(1, 1), PURE;
        /// The position of the highest set bit (clear bit, if the value is negative), or all ones.
        FirstBitHigh "first_bit_high" Own(1, 1), PURE;
        ReverseBits "reverse_bits" Same(Integer, 1), PURE;
        /// `value, offset, count`, the last two `u32` scalars. Extends the sign of a signed value.
        BitFieldExtract "bit_field_extract" Own(3, 3), PURE;
        /// `base, inserted, offset, count`
        BitFieldInsert "bit_field_insert" Own(4, 4), PURE;
        /// The upper half of the full product.
        MulHigh "mul_high" Same(Integer, 2), PURE;
    }
}

family! {
    /// Element by element, as in GLSL.std.450.
    Math {
        Abs "abs" Same(Number, 1), PURE;
        Sign "sign" Same(Number, 1), PURE;
        /// With one NaN, gives the other operand, as does `max`.
        Min "min" Same(Number, 2), PURE;
        Max "max" Same(Number, 2), PURE;
        /// `value, low, high`
        Clamp "clamp" Same(Number, 3), PURE;
        Floor "floor" Same(Float, 1), PURE;
        Ceil "ceil" Same(Float, 1), PURE;
        Trunc "trunc" Same(Float, 1), PURE;
        /// Halves go either way.
        Round "round" Same(Float, 1), PURE;
        RoundEven "round_even" Same(Float, 1), PURE;
        Fract "fract" Same(Float, 1), PURE;
        Sqrt "sqrt" Same(Float, 1), PURE;
        Rsqrt "rsqrt" Same(Float, 1), PURE;
        Exp "exp" Same(Float, 1), PURE;
        Exp2 "exp2" Same(Float, 1), PURE;
        Log "log" Same(Float, 1), PURE;
        Log2 "log2" Same(Float, 1), PURE;
        Log10 "log10" Same(Float, 1), PURE;
        Pow "pow" Same(Float, 2), PURE;
        Sin "sin" Same(Float, 1), PURE;
        Cos "cos" Same(Float, 1), PURE;
        Tan "tan" Same(Float, 1), PURE;
        Asin "asin" Same(Float, 1), PURE;
        Acos "acos" Same(Float, 1), PURE;
        Atan "atan" Same(Float, 1), PURE;
        /// `y, x`
        Atan2 "atan2" Same(Float, 2), PURE;
        Sinh "sinh" Same(Float, 1), PURE;
        Cosh "cosh" Same(Float, 1), PURE;
        Tanh "tanh" Same(Float, 1), PURE;
        Asinh "asinh" Same(Float, 1), PURE;
        Acosh "acosh" Same(Float, 1), PURE;
        Atanh "atanh" Same(Float, 1), PURE;
        Fma "fma" Same(Float, 3), PURE;
        /// `from, to, weight`
        Lerp "lerp" Same(Float, 3), PURE;
        /// `edge, value`
        Step "step" Same(Float, 2), PURE;
        /// `low, high, value`
        Smoothstep "smoothstep" Same(Float, 3), PURE;
        /// `value, exponent`, the latter `i32` of the same shape.
        Ldexp "ldexp" Own(2, 2), PURE;
        FrexpMantissa "frexp_mantissa" Same(Float, 1), PURE;
        /// `value`: gives `i32` of the same shape.
        FrexpExponent "frexp_exponent" Own(1, 1), PURE;
    }
}

family! {
    /// Vectors and matrices. Matrices here hold floats, in two to four rows and columns.
    Linear {
        /// `vector, vector` of floats or integers: gives the element type.
        Dot "dot" Own(2, 2), PURE;
        /// `value`: a float scalar or vector.
        Length "length" Own(1, 1), PURE;
        Distance "distance" Own(2, 2), PURE;
        Normalize "normalize" Same(Float, 1), PURE;
        Cross "cross" Same(Float, 2), PURE;
        Reflect "reflect" Same(Float, 2), PURE;
        /// `incident, normal, ratio`, the last a scalar.
        Refract "refract" Own(3, 3), PURE;
        FaceForward "face_forward" Same(Float, 3), PURE;
        /// `left, right`: HLSL's `mul` of two matrices, or of a matrix and a vector in either order.
        MatMul "mat_mul" Own(2, 2), PURE;
        Transpose "transpose" Own(1, 1), PURE;
        Determinant "determinant" Own(1, 1), PURE;
        Inverse "inverse" Own(1, 1), PURE;
    }
}

family! {
    /// Between `f32` vectors and a `u32` whose low bits hold the first element.
    Pack {
        PackHalf2x16 "pack_half2x16" Own(1, 1), PURE;
        PackUnorm2x16 "pack_unorm2x16" Own(1, 1), PURE;
        PackSnorm2x16 "pack_snorm2x16" Own(1, 1), PURE;
        PackUnorm4x8 "pack_unorm4x8" Own(1, 1), PURE;
        PackSnorm4x8 "pack_snorm4x8" Own(1, 1), PURE;
        UnpackHalf2x16 "unpack_half2x16" Own(1, 1), PURE;
        UnpackUnorm2x16 "unpack_unorm2x16" Own(1, 1), PURE;
        UnpackSnorm2x16 "unpack_snorm2x16" Own(1, 1), PURE;
        UnpackUnorm4x8 "unpack_unorm4x8" Own(1, 1), PURE;
        UnpackSnorm4x8 "unpack_snorm4x8" Own(1, 1), PURE;
    }
}
