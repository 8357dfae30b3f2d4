//! The typing rules of texture operations.

use super::{Checked, Typing, require};
use crate::{Class, Dim, Image, ImageType, ImageUsage, Scalar, Space, Type, TypeId, sample};

impl Typing<'_> {
    fn image_operand(&self) -> Checked<ImageType> {
        match self.module[self.ty(0)] {
            Type::Image(image) | Type::SampledImage(image) => Ok(image),
            _ => self.wrong(0, "an image"),
        }
    }

    /// Checks the image and the sampler of an op that filters.
    fn sampled(&self) -> Checked<ImageType> {
        let image = self.image_operand()?;
        let filters = !image.multisampled && !matches!(image.dim, Dim::Buffer | Dim::Subpass);
        self.want(image.usage == ImageUsage::Sampled && filters, 0, "an image that can be sampled")?;
        match self.module[self.ty(0)] {
            Type::Image(_) => self.want(matches!(self.module[self.ty(1)], Type::Sampler { .. }), 1, "a sampler")?,
            _ => self.want(!self.has(1), 1, "none")?,
        }
        Ok(image)
    }

    /// Checks the coordinate and the sample of an op that names one texel.
    fn texel_address(&self, sample: usize) -> Checked<ImageType> {
        let image = self.image_operand()?;
        self.counted(1, Class::Integer, image.dimensions() + u32::from(image.arrayed && image.dim != Dim::Cube))?;
        self.optional(sample, Class::Integer, 1).and(Ok(image))
    }

    fn residency(&self, position: usize) -> Checked {
        self.want(!self.has(position) || self.pointer(position)?.0 == TypeId::U32, position, "a pointer to a `u32`")
    }

    fn sample(&mut self) -> Checked<TypeId> {
        let image = self.sampled()?;
        self.counted(sample::COORDINATE, Class::Float, image.dimensions() + u32::from(image.arrayed))?;
        self.optional(sample::OFFSET, Class::Integer, image.dimensions())?;
        for position in [sample::COMPARE, sample::BIAS, sample::LEVEL, sample::MIN_LEVEL] {
            self.optional(position, Class::Float, 1)?;
        }
        if self.has(sample::GRADIENT_X) || self.has(sample::GRADIENT_Y) {
            self.counted(sample::GRADIENT_X, Class::Float, image.dimensions())?;
            self.counted(sample::GRADIENT_Y, Class::Float, image.dimensions())?;
        }
        let choices = [sample::BIAS, sample::LEVEL, sample::GRADIENT_X].into_iter().filter(|&at| self.has(at));
        require(choices.count() < 2, "takes only one of a bias, a level and gradients")?;
        self.residency(sample::RESIDENCY)?;
        Ok(self.module.vector_type(image.element, if self.has(sample::COMPARE) { 1 } else { 4 }))
    }

    fn gather(&mut self) -> Checked<TypeId> {
        let image = self.sampled()?;
        self.want(matches!(image.dim, Dim::D2 | Dim::Cube | Dim::Rect), 0, "a 2D or cube image")?;
        self.counted(2, Class::Float, image.dimensions() + u32::from(image.arrayed))?;
        self.optional(3, Class::Float, 1)?;
        match self.module[self.ty(4)] {
            Type::Array { element, length, .. } => {
                let pairs = matches!(self.module.lanes(element), Some((scalar, 2)) if scalar.is_integer());
                self.want(pairs && self.module.as_u32(length) == Some(4), 4, "one offset or four")?
            }
            _ => self.optional(4, Class::Integer, 2)?,
        }
        self.optional(5, Class::Integer, 1).and(self.residency(6))?;
        Ok(self.module.vector_type(image.element, 4))
    }

    pub(super) fn image(&mut self, op: Image) -> Checked<TypeId> {
        match op {
            Image::Sample => self.sample(),
            Image::Gather => self.gather(),
            Image::Load => {
                let image = self.texel_address(3)?;
                self.optional(2, Class::Integer, 1)?;
                self.optional(4, Class::Integer, image.dimensions()).and(self.residency(5))?;
                Ok(self.module.vector_type(image.element, 4))
            }
            Image::Store => {
                let image = self.texel_address(3)?;
                self.want(image.usage != ImageUsage::Sampled, 0, "a storage image")?;
                self.vector(2, image.element, 4).and(Ok(TypeId::VOID))
            }
            Image::TexelPointer => {
                let image = self.texel_address(2)?;
                self.want(image.usage != ImageUsage::Sampled, 0, "a storage image")?;
                Ok(self.module.pointer_type(TypeId::scalar(image.element), Space::Image))
            }
            Image::Size => {
                let image = self.image_operand()?;
                self.optional(1, Class::Integer, 1)?;
                let extents = if image.dim == Dim::Cube { 2 } else { image.dimensions() };
                Ok(self.module.vector_type(Scalar::U32, extents + u32::from(image.arrayed)))
            }
            Image::Levels | Image::Samples => self.image_operand().and(Ok(TypeId::U32)),
            Image::QueryLod => {
                let image = self.sampled()?;
                let with_layer = self.counted(2, Class::Float, image.dimensions() + u32::from(image.arrayed));
                with_layer.or_else(|_| self.counted(2, Class::Float, image.dimensions()))?;
                Ok(self.module.vector_type(Scalar::F32, 2))
            }
            Image::Footprint => {
                self.counted(2, Class::Float, self.sampled()?.dimensions()).and(self.integers(3..=3))?;
                self.exact(4, TypeId::BOOL)?;
                (5..self.operands.len())
                    .filter(|&at| self.has(at))
                    .try_for_each(|at| self.lanes(at, Class::Float).map(drop))?;
                require(self.module.struct_of(self.stated()?).is_some(), "gives a struct").and(self.stated())
            }
            Image::Combine => {
                let Type::Image(image) = self.module[self.ty(0)] else { return self.wrong(0, "an image") };
                self.want(matches!(self.module[self.ty(1)], Type::Sampler { .. }), 1, "a sampler")?;
                Ok(self.module.intern_type(Type::SampledImage(image)))
            }
            Image::OfCombined => match self.module[self.ty(0)] {
                Type::SampledImage(image) => Ok(self.module.intern_type(Type::Image(image))),
                _ => self.wrong(0, "a combined image"),
            },
            Image::IsResident => self.exact(0, TypeId::U32).and(Ok(TypeId::BOOL)),
        }
    }
}
