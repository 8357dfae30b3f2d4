//! Checks and runs Metal Shading Language without Apple's tools. See docs/metal.md.

mod attributes;
pub mod check;
mod declaration;
pub mod device;
mod stand_in;
mod tokens;
mod translate;
