//! The passes for C++ and CUDA source. Both compute with scalars, and leave vectorising to the next compiler.

mod inputs;
mod segments;
mod shuffles;
mod textures;
mod threads;
mod warps;
mod waves;

pub use threads::{INLINE_PER_THREAD, THREADS};
pub use waves::WAVE_SIZE;

use crate::elementwise::SHARED_SCALARS;
use crate::matrices;
use crate::specialized::COMPUTE_SPECIALIZED;
use crate::subgroups::{SUBGROUPS, SUBGROUPS_IN_MEMORY};
use crate::texel_formats::KNOWN_FORMATS;
use crate::{EXITS, EXPAND, OPTIMIZE, Profile, STORAGE, TIDY};
use argotc_ir::{Arith, Bits, Data, Math, Op, Scalar, Type};

pub const CPU: Profile = Profile {
    // STORAGE compares and converts vectors of booleans, which must be expanded too.
    passes: &[
        OPTIMIZE,
        KNOWN_FORMATS,
        COMPUTE_SPECIALIZED,
        matrices::MATRICES_IN_WAVES,
        textures::TEXTURES,
        threads::INLINE_PER_THREAD,
        SUBGROUPS_IN_MEMORY,
        inputs::THREADS_AND_SINGLES,
        EXPAND,
        STORAGE,
        SHARED_SCALARS,
        EXPAND,
        TIDY,
        EXITS,
        TIDY,
    ],
    lacks,
    has_matrix: |_| false,
};

pub const CUDA: Profile = Profile {
    passes: &[
        OPTIMIZE,
        KNOWN_FORMATS,
        COMPUTE_SPECIALIZED,
        matrices::MATRICES_IN_WARPS,
        SUBGROUPS,
        warps::WARPS,
        EXPAND,
        STORAGE,
        SHARED_SCALARS,
        EXPAND,
        TIDY,
        EXITS,
        TIDY,
    ],
    // Spelled as a maximum of `x` and `-x`, it loses the negation in ptxas for `sm_90`.
    lacks: |op, ty| (op, ty) != (Math::Abs.into(), Type::Scalar(Scalar::I32)) && lacks(op, ty),
    ..CPU
};

fn lacks(op: Op, ty: Type) -> bool {
    use Math::*;
    match op {
        Op::Image(argotc_ir::Image::Gather) => return matches!(ty, Type::Array { .. }),
        Op::Ray(_) | Op::RayQuery(_) | Op::HitObject(_) => return true,
        _ => {}
    }
    let (Type::Scalar(element) | Type::Vector { element, .. } | Type::Matrix { element, .. }) = ty else {
        return false;
    };
    let is_vector = matches!(ty, Type::Vector { .. });
    match op {
        Op::Linear(_) | Op::Pack(_) | Op::Arith(Arith::Mod) => true,
        Op::Data(op) => is_vector && matches!(op, Data::Convert | Data::Select),
        Op::Arith(_) | Op::Compare(_) | Op::Math(_) | Op::Bits(_)
            if is_vector || (element.is_float() && element.bits() < 32) =>
        {
            true
        }
        Op::Bits(op) => {
            element.bits() < 32 || matches!(op, Bits::BitFieldExtract | Bits::BitFieldInsert | Bits::MulHigh)
        }
        Op::Compare(op) => matches!(op, argotc_ir::Compare::IsNan | argotc_ir::Compare::IsInf),
        Op::Math(op) => {
            element == Scalar::Bool
                || element.is_integer()
                || matches!(
                    op,
                    Sign | Clamp | Round | Fract | Lerp | Step | Smoothstep | Ldexp | FrexpMantissa | FrexpExponent
                )
        }
        _ => false,
    }
}
