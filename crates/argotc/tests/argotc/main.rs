//! The program and the library, used as their users would.

mod archive;
mod build;
mod command_line;
mod cpu;
mod devices;
mod diagnostics;
mod edges;
mod embedding;
mod features;
mod files;
mod hlsl;
mod hostile;
mod interface;
mod interop;
mod library;
mod limits;
#[cfg(unix)]
mod manual;
mod metal;
mod numbers;
mod opencl;
mod options;
mod ptx;
mod run;
mod shading_languages;
mod spirv;
mod standard_library;
mod tensors;
mod varyings;
