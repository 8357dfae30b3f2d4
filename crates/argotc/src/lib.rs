//! A GPU shader and kernel compiler for Slang, HLSL and SPIR-V.
//!
//! Load a [`Module`] once, then compile it for any number of entry points and targets, from any number of threads.
//! Whatever has no method of its own is set with the flags of the command line.

#![deny(missing_docs)]

mod api;
mod backend;
#[doc(hidden)]
pub mod cli;
mod compilation;
mod flags;
mod format;
mod frontend;
mod guard;
mod metal;
mod report;
mod settings;
mod spirv_input;
mod toolchain;
mod warnings;

pub use api::{Module, Options, Output, Request};
pub use format::Format;
pub use report::{Diagnostic, Error};
