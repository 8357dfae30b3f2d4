//! The types of textures.

use crate::Scalar;
use argotc_base::named_enum;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ImageType {
    pub dim: Dim,
    /// Reads give four of these, and writes take four.
    pub element: Scalar,
    /// How many of the four the source declared.
    pub components: u8,
    pub arrayed: bool,
    pub multisampled: bool,
    pub depth: bool,
    pub usage: ImageUsage,
    pub format: ImageFormat,
}

named_enum! {
    pub enum Dim {
        D1 = "1d",
        D2 = "2d",
        D3 = "3d",
        Cube = "cube",
        Rect = "rect",
        Buffer = "buffer",
        Subpass = "subpass",
    }
}

named_enum! {
    pub enum ImageUsage {
        Sampled = "sampled",
        Read = "read",
        Write = "write",
        ReadWrite = "read_write",
    }
}

impl ImageType {
    /// The coordinates of a sample, without the layer.
    pub fn dimensions(self) -> u32 {
        match self.dim {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D2 | Dim::Rect | Dim::Subpass => 2,
            Dim::D3 | Dim::Cube => 3,
        }
    }
}

named_enum! {
    /// Under GLSL's names, in SPIR-V's order.
    pub enum ImageFormat {
        Unknown = "unknown",
        Rgba32f = "rgba32f",
        Rgba16f = "rgba16f",
        R32f = "r32f",
        Rgba8 = "rgba8",
        Rgba8Snorm = "rgba8_snorm",
        Rg32f = "rg32f",
        Rg16f = "rg16f",
        R11fG11fB10f = "r11f_g11f_b10f",
        R16f = "r16f",
        Rgba16 = "rgba16",
        Rgb10A2 = "rgb10_a2",
        Rg16 = "rg16",
        Rg8 = "rg8",
        R16 = "r16",
        R8 = "r8",
        Rgba16Snorm = "rgba16_snorm",
        Rg16Snorm = "rg16_snorm",
        Rg8Snorm = "rg8_snorm",
        R16Snorm = "r16_snorm",
        R8Snorm = "r8_snorm",
        Rgba32i = "rgba32i",
        Rgba16i = "rgba16i",
        Rgba8i = "rgba8i",
        R32i = "r32i",
        Rg32i = "rg32i",
        Rg16i = "rg16i",
        Rg8i = "rg8i",
        R16i = "r16i",
        R8i = "r8i",
        Rgba32ui = "rgba32ui",
        Rgba16ui = "rgba16ui",
        Rgba8ui = "rgba8ui",
        R32ui = "r32ui",
        Rgb10A2ui = "rgb10_a2ui",
        Rg32ui = "rg32ui",
        Rg16ui = "rg16ui",
        Rg8ui = "rg8ui",
        R16ui = "r16ui",
        R8ui = "r8ui",
        R64ui = "r64ui",
        R64i = "r64i",
    }
}

impl ImageFormat {
    /// How many channels it has, their type, and whether they are normalised. `None` if it is unknown or packed.
    pub fn channels(self) -> Option<(u8, Scalar, bool)> {
        let (channels, rest) = self.name().split_at(self.name().find(|letter: char| letter.is_ascii_digit())?);
        let (bits, kind) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
        let scalar = match (kind, bits.parse().ok()?) {
            ("f", 16) => Scalar::F16,
            ("f", _) => Scalar::F32,
            (_, bits) => Scalar::integer(bits, matches!(kind, "i" | "_snorm"))?,
        };
        Some((channels.len() as u8, scalar, matches!(kind, "" | "_snorm")))
    }
}
