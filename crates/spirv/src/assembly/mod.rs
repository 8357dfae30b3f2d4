//! The text form, in the syntax of SPIRV-Tools.

mod assemble;
mod disassemble;
mod id_names;
mod number;

pub use assemble::assemble;
pub use disassemble::{Ids, disassemble};
