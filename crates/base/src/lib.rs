//! What every other crate shares. Internal to argotc: nothing here is a stable interface.

mod diagnostic;
mod id;
mod intern;
mod scalar;
mod span;
mod stage;

pub use diagnostic::{Code, Diagnostic, Label, Severity};
pub use id::{Id, IdVec};
pub use intern::{InternSet, Interner, Seed, Symbol};
pub use rustc_hash::{FxHashMap, FxHashSet};
pub use scalar::Scalar;
pub use span::Span;
pub use stage::{Stage, Target};
