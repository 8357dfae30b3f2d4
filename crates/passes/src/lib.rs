//! Optimisation, differentiation and legalisation of the IR. Internal to argotc: nothing here is a stable interface.
//!
//! A [`Pass`] is one function in one file, headed by what it needs and what it guarantees.
//! A target is a [`Profile`]: a plain list of passes, and the facts about the target that they ask for.

mod aliases;
mod atomic_formats;
mod autodiff;
mod builtins;
mod counting;
mod cpu;
mod division;
mod draw_bases;
mod elementwise;
mod empty_parameters;
mod exits;
mod expand;
mod glsl;
mod handles;
mod hlsl;
mod indices;
mod jumps;
mod kinds;
mod matrices;
mod metal;
mod narrow;
mod offsets;
mod opencl;
mod optimize;
mod parameters;
mod pipeline;
mod places;
mod planar;
mod points;
mod private;
mod ptx;
mod retype;
mod samplers;
mod simplify;
mod specialized;
mod storage;
mod subgroups;
mod switches;
mod views;
mod vulkan;
mod wgsl;
mod words;

pub use atomic_formats::ATOMIC_FORMATS;
pub use autodiff::DIFFERENTIATE;
pub use cpu::{CPU, CUDA};
pub use draw_bases::drop_draw_bases;
pub use exits::EXITS;
pub use expand::EXPAND;
pub use glsl::glsl;
pub use handles::HANDLES;
pub use hlsl::{FXC_5_0, FXC_5_1, HLSL, HLSL_FOR_EITHER, bind_for_direct3d};
pub use metal::{BUFFER_SIZES_SLOT, METAL, MetalBindings, MetalSlot, bind_for_metal};
pub use opencl::opencl;
pub use optimize::{OPTIMIZE, TIDY};
pub use parameters::gather_parameters;
pub use pipeline::{Context, Options, Pass, Profile, run};
pub use ptx::{FAST_PTX, PTX};
pub use samplers::SEPARATE_SAMPLERS;
pub use storage::STORAGE;
pub use views::VIEWS;
pub use vulkan::VULKAN;
pub use wgsl::{ELEMENT_DISTANCE, WGSL, bind_for_webgpu, make_barriers_uniform};
pub use words::address_by_words;
