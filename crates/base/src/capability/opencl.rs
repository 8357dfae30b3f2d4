//! The description of an OpenCL device, which decides what its code has, emulates or is refused.

/// The default has nothing optional.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct OpenClDevice {
    /// The `N` of the SPIR-V 1.`N` that its version guarantees.
    pub spirv_minor: u8,
    pub half: bool,
    pub double: bool,
    /// Loads, stores, exchanges, sums and differences.
    pub base_atomics_64: bool,
    pub extended_atomics_64: bool,
    /// Votes, ballots, shuffles and arithmetic among the active lanes, in divergent code too.
    pub subgroups: bool,
    /// The subgroup size to ask for: the least of those that it is said to have.
    pub simd_width: Option<u32>,
    pub images: bool,
    pub read_write_images: bool,
    pub volume_writes: bool,
}

impl OpenClDevice {
    /// The lanes of a wave where the passes for the CPU stand in for subgroups.
    pub const EMULATED_WAVE: u32 = 8;

    /// Whether a capability is part of a description.
    pub fn is_described_by(name: &str) -> bool {
        ["opencl_", "cl_khr_"].iter().any(|prefix| name.trim_start_matches('_').starts_with(prefix))
    }

    /// With no description among the names, a device has whatever cannot be emulated, and nothing else.
    pub fn from_capabilities<'a>(names: impl Iterator<Item = &'a str>) -> OpenClDevice {
        let names: Vec<&str> =
            names.filter(|name| Self::is_described_by(name)).map(|name| name.trim_start_matches('_')).collect();
        let has = |name: &str| names.contains(&name);
        let assumed = |name| names.is_empty() || has(name);
        let (read_write_images, volume_writes) =
            (assumed("opencl_read_write_images"), assumed("cl_khr_3d_image_writes"));
        let extended_atomics_64 = assumed("cl_khr_int64_extended_atomics");
        OpenClDevice {
            spirv_minor: if has("opencl_2_2") { 2 } else { 0 },
            half: has("cl_khr_fp16"),
            double: assumed("cl_khr_fp64"),
            base_atomics_64: extended_atomics_64 || has("cl_khr_int64_base_atomics"),
            extended_atomics_64,
            subgroups: has("opencl_subgroups"),
            simd_width: [8, 16, 32].into_iter().find(|width| has(&format!("opencl_simd_{width}"))),
            images: read_write_images || volume_writes || has("opencl_images"),
            read_write_images,
            volume_writes,
        }
    }
}
