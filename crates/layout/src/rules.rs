//! The byte rules: the size and alignment of data.

use argotc_base::{Scalar, named_enum};

named_enum! {
    pub enum Rules {
        /// Also WGSL's uniform buffers.
        Std140 = "std140",
        /// Also WGSL's storage buffers.
        Std430 = "std430",
        /// Also Direct3D's structured buffers, and `sizeof`.
        Scalar = "scalar",
        /// Direct3D's constant buffers.
        ConstantBuffer = "cbuffer",
        /// Also Metal's structured buffers, which hold packed vectors.
        C = "c",
        Cuda = "cuda",
        Metal = "metal",
    }
}

/// The size of a Direct3D constant register.
const REGISTER: u64 = 16;

/// Sizes are wide so that a type too large for any target is seen to be.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Extent {
    pub size: u64,
    pub align: u32,
}

impl Extent {
    pub const EMPTY: Extent = Extent { size: 0, align: 1 };

    pub fn new(size: u32, align: u32) -> Extent {
        Extent { size: size.into(), align }
    }
}

impl Rules {
    pub fn scalar_size(self, scalar: Scalar) -> u32 {
        match (self, scalar) {
            (Rules::C | Rules::Cuda | Rules::Metal, Scalar::Bool) => 1,
            _ => scalar.bytes(),
        }
    }

    pub(crate) fn vector(self, scalar: Scalar, count: u32) -> Extent {
        let element = self.scalar_size(scalar);
        let size = element.saturating_mul(count);
        let padded = element * count.min(4).next_power_of_two();
        match self {
            Rules::Std140 | Rules::Std430 => Extent::new(size, padded),
            Rules::Metal => Extent::new(size.max(padded), padded),
            // CUDA's half vectors are made of `__half2`.
            Rules::Cuda if scalar == Scalar::F16 && count > 1 => Extent::new(size.max(padded), 4),
            Rules::Cuda if count == 2 || count == 4 => Extent::new(size, size.min(16)),
            Rules::Scalar | Rules::ConstantBuffer | Rules::C | Rules::Cuda => Extent::new(size, element),
        }
    }

    /// The least alignment of an array or a struct.
    fn aggregate_align(self) -> u32 {
        if matches!(self, Rules::Std140 | Rules::ConstantBuffer) { REGISTER as u32 } else { 1 }
    }

    /// Whether the next field may use the padding at the end of an array or a struct.
    fn lends_tail_padding(self) -> bool {
        matches!(self, Rules::Scalar | Rules::ConstantBuffer)
    }

    /// The extent and the stride.
    pub(crate) fn array(self, element: Extent, count: u32) -> (Extent, u64) {
        let align = element.align.max(self.aggregate_align());
        let stride = element.size.next_multiple_of(align.into());
        let last = if self.lends_tail_padding() { element.size } else { stride };
        let size = count.checked_sub(1).map_or(0, |others| stride.saturating_mul(others.into()).saturating_add(last));
        (Extent { size, align }, stride)
    }

    /// The offset of a field that follows `end` bytes of others.
    pub(crate) fn place(self, end: u64, field: Extent) -> u64 {
        let offset = end.next_multiple_of(field.align.into());
        let straddles = field.size > 0 && offset / REGISTER != (offset + field.size - 1) / REGISTER;
        if self == Rules::ConstantBuffer && straddles { offset.next_multiple_of(REGISTER) } else { offset }
    }

    pub(crate) fn finish_struct(self, fields: Extent) -> Extent {
        let align = fields.align.max(self.aggregate_align());
        let size = if self.lends_tail_padding() { fields.size } else { fields.size.next_multiple_of(align.into()) };
        Extent { size, align }
    }
}
