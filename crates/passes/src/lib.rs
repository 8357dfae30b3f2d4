//! Optimisation, differentiation and legalisation of the IR. Internal to argotc: nothing here is a stable interface.
//!
//! A [`Pass`] is one function in one file, headed by what it needs and what it guarantees.
//! A target is a [`Profile`]: a plain list of passes, and the facts about the target that they ask for.

mod autodiff;
mod counting;
mod jumps;
mod exits;
mod expand;
mod handles;
mod kinds;
mod optimize;
mod pipeline;
mod private;
mod simplify;
mod storage;
mod vulkan;

pub use exits::EXITS;
pub use expand::EXPAND;
pub use storage::STORAGE;
pub use handles::HANDLES;
pub use optimize::{OPTIMIZE, TIDY};
pub use pipeline::{Context, Options, Pass, Profile, run};
pub use vulkan::VULKAN;
