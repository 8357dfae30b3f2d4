//! The program and the library, used as their users would.

mod command_line;
mod diagnostics;
mod library;
mod run;
mod metal;
mod spirv;
