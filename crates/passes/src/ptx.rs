//! The passes for PTX, whose writer takes any jump, any type in memory, and handles as plain values.

use crate::division::CONSTANT_DIVISORS;
use crate::expand::{EXPAND_FAST, EXPAND_FUSED};
use crate::matrices::MATRICES_FOR_PTX;
use crate::specialized::COMPUTE_SPECIALIZED;
use crate::subgroups::SUBGROUPS;
use crate::texel_formats::KNOWN_FORMATS;
use crate::{OPTIMIZE, Profile, TIDY};
use argotc_ir::{Arith, Math, Op, Scalar, Type};

pub const PTX: Profile = Profile {
    passes: &[
        OPTIMIZE,
        KNOWN_FORMATS,
        COMPUTE_SPECIALIZED,
        MATRICES_FOR_PTX,
        SUBGROUPS,
        EXPAND_FUSED,
        TIDY,
        CONSTANT_DIVISORS,
    ],
    lacks,
    has_matrix: |_| true,
};

/// For `-fp-mode fast`, which allows the approximations that hold only in a narrow range.
pub const FAST_PTX: Profile = Profile {
    passes: &[
        OPTIMIZE,
        KNOWN_FORMATS,
        COMPUTE_SPECIALIZED,
        MATRICES_FOR_PTX,
        SUBGROUPS,
        EXPAND_FAST,
        TIDY,
        CONSTANT_DIVISORS,
    ],
    lacks: |op, ty| match (op, ty) {
        (Op::Math(Math::Log2 | Math::Sin | Math::Cos), Type::Scalar(element) | Type::Vector { element, .. }) => {
            element == Scalar::F64
        }
        _ => lacks(op, ty),
    },
    ..PTX
};

fn lacks(op: Op, ty: Type) -> bool {
    use Math::*;
    let (Type::Scalar(element) | Type::Vector { element, .. } | Type::Matrix { element, .. }) = ty else {
        return false;
    };
    match op {
        Op::Linear(_) | Op::Pack(_) | Op::Arith(Arith::Mod) => true,
        Op::Arith(Arith::Rem) => element.is_float(),
        Op::Bits(_) => element.bits() < 32,
        Op::Math(Abs | Min | Max | Floor | Ceil | Trunc | Round | RoundEven | Sqrt | Fma) => false,
        Op::Math(Rsqrt | Exp2) => element == Scalar::F64,
        Op::Math(_) => true,
        _ => false,
    }
}
