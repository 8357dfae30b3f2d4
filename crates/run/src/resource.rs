//! What a host hands to a kernel.

use crate::Texture;
use crate::shape::Shape;
use argotc_ir::Binding;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Resource {
    /// The parameter's path in reflection, such as `params.inputs[1]` or `$globals`.
    pub name: String,
    pub kind: ResourceKind,
    pub place: Place,
    /// Whether the kernel may reach it. A device need not bind the others.
    pub is_used: bool,
    /// Whether the kernel may change it.
    pub is_writable: bool,
    /// Whether it is a `ByteAddressBuffer` on a target that tells those from other buffers of words.
    pub is_byte_addressed: bool,
    /// A buffer's content, or a texture's texels: level by level, each with all its layers.
    pub bytes: Vec<u8>,
    /// Of an image or a texel buffer.
    pub texture: Option<Texture>,
    /// Of a sampler or a combined image.
    pub sampler: Sampler,
    pub(crate) shape: Rc<Shape>,
}

argotc_base::named_enum! {
    pub enum ResourceKind {
        StorageBuffer = "storage_buffer",
        UniformBuffer = "uniform_buffer",
        PushConstants = "push_constants",
        /// Reached through a pointer.
        DeviceMemory = "device_memory",
        UniformTexelBuffer = "uniform_texel_buffer",
        StorageTexelBuffer = "storage_texel_buffer",
        SampledImage = "sampled_image",
        StorageImage = "storage_image",
        CombinedImageSampler = "combined_image_sampler",
        Sampler = "sampler",
        AccelerationStructure = "acceleration_structure",
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// `element` counts through an array of resources, row by row. Where a target binds the sampler of a combined
    /// image apart, that goes to `sampler_binding`.
    Bound { binding: Binding, sampler_binding: Option<Binding>, element: u32 },
    /// Push constants, or whatever a [`Link`](crate::Link) leads to.
    Unbound,
}

/// Coordinates repeat.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Sampler {
    /// Filters linearly, within a level and between levels.
    pub linear: bool,
    /// Passes where the reference is less than the texel.
    pub compare: bool,
}
