//! Name lookup, types, generics and overloads. Internal to argotc: nothing here is a stable interface.

mod def;
pub mod tree;
mod types;

pub use def::*;
pub use types::{Mentions, Operation, Ty, TyVec, Type, Types, Tys};
