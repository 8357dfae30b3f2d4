//! Textures.

use super::Rule::Own;

family! {
    /// `image` is an image or a combined one, and `sampler` is absent with the latter. An array's layer is the last
    /// coordinate. A texel is four of the image's elements; a comparing `image_sample` gives one.
    Image {
        /// The operands are listed in [`sample`]. It needs derivatives unless it has a level or gradients.
        Sample "image_sample" Own(3, 11), CONVERGENT_READ;
        /// `image, sampler?, coordinate, compare?, offset?, component?, residency?`.
        /// The offset may be an array of four.
        Gather "image_gather" Own(3, 7), READS;
        /// `image, coordinate, level?, sample?, offset?, residency?` with integer coordinates, for images of any usage.
        Load "image_load" Own(2, 6), READS;
        /// `image, coordinate, texel, sample?`
        Store "image_store" Own(3, 4), WRITES;
        /// `image, coordinate, sample?`: the address of a texel's first element, for atomics.
        TexelPointer "image_texel_pointer" Own(2, 3), PURE;
        /// `image, level?`: `u32` extents (two for a cube), then the layers of an array.
        Size "image_size" Own(1, 2), PURE;
        /// `image`: a `u32`, as for `image_samples`.
        Levels "image_levels" Own(1, 1), PURE;
        Samples "image_samples" Own(1, 1), PURE;
        /// `image, sampler?, coordinate`: two `f32`, the level clamped and unclamped.
        QueryLod "image_query_lod" Own(3, 3), CONVERGENT;
        /// `image, sampler, coordinate, granularity, coarse, bias?, level?, gradient x?, gradient y?, min level?`:
        /// the texels that a sample would read, as the struct of SPIR-V's `OpImageSampleFootprintNV`.
        Footprint "image_footprint" Own(5, 10), CONVERGENT;
        /// `image, sampler`: the two as a combined image.
        Combine "image_combine" Own(2, 2), PURE;
        /// `combined`: its image alone.
        OfCombined "image_of_combined" Own(1, 1), PURE;
        /// `code`: whether the `u32` that a read wrote through its `residency` pointer tells of mapped texels only.
        IsResident "image_is_resident" Own(1, 1), PURE;
    }
}

/// The positions of `image_sample`'s operands. All after the coordinate are optional.
pub mod sample {
    pub const IMAGE: usize = 0;
    pub const SAMPLER: usize = 1;
    pub const COORDINATE: usize = 2;
    pub const COMPARE: usize = 3;
    pub const OFFSET: usize = 4;
    pub const BIAS: usize = 5;
    pub const LEVEL: usize = 6;
    pub const GRADIENT_X: usize = 7;
    pub const GRADIENT_Y: usize = 8;
    pub const MIN_LEVEL: usize = 9;
    pub const RESIDENCY: usize = 10;
}
