//! The operations, in families. A row gives an op's name, typing rule and effects, and its doc comment the
//! operands. An operand marked `?` may be `Value::NONE`, or left out at the end.

/// Declares a family, one row for each op.
macro_rules! family {
    ($(#[$meta:meta])* $family:ident { $($(#[$doc:meta])* $variant:ident $name:literal $rule:expr, $effects:ident;)* }) => {
        argotc_base::named_enum! { $(#[$meta])* pub enum $family { $($(#[$doc])* $variant = $name,)* } }

        impl $family {
            pub(super) const ROWS: &'static [($crate::Rule, $crate::Effects)] = &[$(($rule, $crate::Effects::$effects),)*];
        }

        impl From<$family> for $crate::Op {
            #[inline]
            fn from(op: $family) -> $crate::Op {
                $crate::Op::$family(op)
            }
        }
    };
}

mod control;
mod cooperative;
mod data;
mod image;
mod math;
mod memory;
mod ray;
mod stage;
mod subgroup;

pub use control::Control;
pub use cooperative::{Coop, CoopVector};
pub use data::Data;
pub use image::{Image, sample};
pub use math::{Arith, Bits, Compare, Linear, Math, Pack};
pub use memory::{Atomic, Memory, MemoryClasses, Ordering};
pub use ray::{HitObject, Ray, RayQuery};
pub use stage::{Derivative, Pipeline};
pub use subgroup::{Reduce, ScanKind, Subgroup};

macro_rules! families {
    ($($family:ident)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        pub enum Op { $($family($family),)* }

        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Family { $($family,)* }

        const FAMILY_COUNT: usize = [$(Family::$family),*].len();
        $(const _: () = assert!($family::ALL.len() <= 64, "an OpSet has 64 bits for each family");)*

        impl Op {
            pub fn name(self) -> &'static str {
                match self { $(Op::$family(op) => op.name(),)* }
            }

            pub fn from_name(name: &str) -> Option<Op> {
                None$(.or_else(|| $family::from_name(name).map(Op::$family)))*
            }

            pub fn all() -> impl Iterator<Item = Op> {
                [$($family::ALL.iter().map(|&op| Op::$family(op)).collect::<Vec<Op>>()),*].into_iter().flatten()
            }

            #[inline]
            fn position(self) -> (Family, usize) {
                match self { $(Op::$family(op) => (Family::$family, op as usize),)* }
            }

            #[inline]
            fn row(self) -> (Rule, Effects) {
                match self { $(Op::$family(op) => $family::ROWS[op as usize],)* }
            }
        }
    };
}

families!(Control Memory Data Arith Compare Bits Math Linear Pack Atomic Image Derivative Pipeline Subgroup Reduce Ray RayQuery HitObject Coop CoopVector);

impl Op {
    pub fn family(self) -> Family {
        self.position().0
    }

    pub fn rule(self) -> Rule {
        self.row().0
    }

    #[inline]
    pub fn effects(self) -> Effects {
        self.row().1
    }
}

/// How an op's operands and result are typed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rule {
    /// This many operands, all of the result's type: a scalar or a vector of the class.
    /// `Arith` also takes cooperative matrices and vectors, and `Math` cooperative vectors.
    Same(Class, u8),
    /// This many operands of one scalar or vector type of the class; booleans of that shape result.
    Test(Class, u8),
    /// From the first to the second number of operands, typed as the op's comment says.
    Own(u8, u8),
    /// At least this many operands, typed as the op's comment says.
    Variadic(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Float,
    Integer,
    /// Float or integer.
    Number,
    /// Integer or boolean.
    Logical,
    Any,
}

impl Class {
    pub fn contains(self, scalar: crate::Scalar) -> bool {
        match self {
            Class::Float => scalar.is_float(),
            Class::Integer => scalar.is_integer(),
            Class::Number => scalar != crate::Scalar::Bool,
            Class::Logical => !scalar.is_float(),
            Class::Any => true,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Effects: u8 {
        /// The result depends on memory or other changing state.
        const READS = 1;
        /// Stays even if its result is unused.
        const WRITES = 2;
        /// Depends on which lanes run it, so it is never merged, duplicated or moved to another region.
        const CONVERGENT = 4;
    }
}

impl Effects {
    pub const PURE: Effects = Effects::empty();
    pub const UPDATES: Effects = Effects::READS.union(Effects::WRITES);
    pub const CONVERGENT_READ: Effects = Effects::READS.union(Effects::CONVERGENT);
    pub const ANY: Effects = Effects::all();
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct OpSet([u64; FAMILY_COUNT]);

impl OpSet {
    #[inline]
    pub fn insert(&mut self, op: Op) {
        let (family, index) = op.position();
        self.0[family as usize] |= 1 << index;
    }

    #[inline]
    pub fn contains(&self, op: impl Into<Op>) -> bool {
        let (family, index) = op.into().position();
        self.0[family as usize] >> index & 1 != 0
    }

    pub fn contains_family(&self, family: Family) -> bool {
        self.0[family as usize] != 0
    }

    pub fn intersects(&self, other: &OpSet) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    pub fn include(&mut self, other: &OpSet) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_op_has_a_name_of_its_own() {
        for op in Op::all() {
            assert_eq!(Op::from_name(op.name()), Some(op));
        }
    }
}
