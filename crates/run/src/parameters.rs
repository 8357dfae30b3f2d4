//! Makes a resource for each parameter of a module.

use crate::constants::Constants;
use crate::shape::{Form, Shape, Shapes};
use crate::{
    Arguments, Link, Place, Resource, ResourceKind, Result, Sampler, Specialization, TexelFormat, Texture, Typed, error,
};
use argotc_base::{FxHashMap, FxHashSet};
use argotc_ir::{
    ConstantKind, Dim, Global, GlobalFlags, GlobalId, ImageType, ImageUsage, Module, Opaque, Space, Type, TypeId,
};
use std::rc::Rc;

/// The most elements that an array of resources may have.
pub(crate) const MAX_ELEMENTS: u32 = 1 << 16;

/// A global that is an array of resources, whose elements, if their count is open, are made when first named.
#[derive(Clone, Debug)]
pub(crate) struct ResourceArray {
    pub element: Resource,
    /// The outermost may be unknown.
    pub lengths: Vec<Option<u32>>,
    /// The resource of each element that exists.
    pub made: FxHashMap<u32, usize>,
    /// On CUDA and the CPU, the buffer that holds the elements, and their stride in it.
    pub table: Option<(usize, usize)>,
}

impl Arguments {
    /// Zeros for every parameter: buffers without elements, and textures of one texel.
    /// `module` is as it was lowered for the device's target, before any pass.
    pub fn new(module: &Module) -> Result<Arguments> {
        let mut maker =
            Maker { module, shapes: Shapes::new(Constants::new(module, &[]), [1, 1]), made: Arguments::default() };
        let used = used_globals(module);
        for (id, global) in module.globals.iter() {
            if matches!(global.space, Space::Uniform | Space::Storage | Space::PushConstant | Space::Handle) {
                maker.global(global, used.contains(&id))?;
            }
        }
        for constant in module.constants.items().values() {
            if let (&ConstantKind::Specialization { id, default, name }, Type::Scalar(scalar)) =
                (&constant.kind, module[constant.ty])
            {
                let value = Typed { scalar, bits: default };
                maker.made.specializations.push(Specialization { name: module.names[name].into(), id, value });
            }
        }
        Ok(maker.made)
    }
}

/// Derivatives have no bodies yet, so all that they may be made from counts too.
pub(crate) fn used_globals(module: &Module) -> FxHashSet<GlobalId> {
    let requested = module.differentiation.requests.iter().map(|request| request.of);
    let given = module
        .differentiation
        .rules
        .values()
        .flat_map(|rule| [rule.body, rule.forward, rule.backward])
        .chain(module.differentiation.algebras.values().flat_map(|it| [it.zero, it.add]))
        .flatten();
    let roots = module.entry_points.iter().map(|entry| entry.function).chain(requested).chain(given);
    let functions = module.callees_first(roots).into_iter().map(|id| &module.functions[id]);
    let operands = functions.flat_map(|function| function.ids().flat_map(|id| function.operands(id)));
    operands.filter_map(|operand| operand.as_global()).collect()
}

struct Maker<'m> {
    module: &'m Module,
    shapes: Shapes<'m>,
    made: Arguments,
}

impl Resource {
    pub(crate) fn new(name: &str, kind: ResourceKind, shape: Rc<Shape>) -> Resource {
        use ResourceKind::{DeviceMemory, StorageBuffer, StorageImage, StorageTexelBuffer};
        Resource {
            name: name.into(),
            kind,
            place: Place::Unbound,
            is_used: true,
            is_byte_addressed: false,
            is_writable: matches!(kind, StorageBuffer | DeviceMemory | StorageImage | StorageTexelBuffer),
            bytes: vec![0; if shape.tail().is_some() { shape.size } else { shape.size.next_multiple_of(16) }],
            texture: None,
            sampler: Sampler { linear: true, compare: false },
            shape,
        }
    }
}

impl Maker<'_> {
    fn global(&mut self, global: &Global, is_used: bool) -> Result {
        let name = &self.module.names[global.name];
        let (mut ty, mut lengths) = (global.ty, Vec::new());
        while let Type::Array { element, length, .. } = self.module[ty] {
            lengths.push(length.present().map(|length| self.shapes.constants.length(length)).transpose()?);
            ty = element;
        }
        let mut resource = match self.resource(name, ty, global.space) {
            Err(_) if !is_used => return Ok(()),
            resource => resource?,
        };
        resource.is_used = is_used;
        resource.is_writable &= !global.flags.contains(GlobalFlags::READ_ONLY);
        if let Some(binding) = global.binding.filter(|_| global.space != Space::PushConstant) {
            resource.place = Place::Bound { binding, sampler_binding: global.sampler_binding, element: 0 };
        }
        if lengths.is_empty() {
            return self.add(resource, 0);
        }
        let count = lengths.iter().fold(1u32, |count, length| count.saturating_mul(length.unwrap_or(1)));
        self.made.arrays.push(ResourceArray { element: resource, lengths, made: FxHashMap::default(), table: None });
        for element in 0..count {
            self.made.array_element(self.made.arrays.len() - 1, element)?;
        }
        Ok(())
    }

    fn resource(&mut self, name: &str, ty: TypeId, space: Space) -> Result<Resource> {
        let plain = |kind| Resource::new(name, kind, Shape::nothing());
        Ok(match (space, self.module[ty]) {
            (Space::Uniform, _) => Resource::new(name, ResourceKind::UniformBuffer, self.shapes.of(ty)?),
            (Space::Storage, _) => Resource::new(name, ResourceKind::StorageBuffer, self.shapes.of(ty)?),
            (Space::PushConstant, _) => Resource::new(name, ResourceKind::PushConstants, self.shapes.of(ty)?),
            (Space::Device, _) => {
                let (pointee, layout) = (self.shapes.of(ty)?, self.module.struct_of(ty).and_then(|inner| inner.layout));
                let stride = layout.map_or(0, |layout| layout.size.next_multiple_of(layout.alignment)) as usize;
                let shape = if pointee.tail().is_some() { pointee } else { Shape::repeat(pointee, None, stride) };
                Resource::new(name, ResourceKind::DeviceMemory, shape)
            }
            (_, Type::Image(image)) => image_resource(name, image, false)?,
            (_, Type::SampledImage(image)) => image_resource(name, image, true)?,
            (_, Type::Sampler { comparison }) => {
                Resource { sampler: Sampler { linear: true, compare: comparison }, ..plain(ResourceKind::Sampler) }
            }
            (_, Type::Opaque(Opaque::AccelerationStructure)) => plain(ResourceKind::AccelerationStructure),
            _ => return error(format!("the parameter `{name}` is of a kind that cannot be bound")),
        })
    }

    /// What a pointer or a handle of this type leads to.
    fn referent(&mut self, name: &str, ty: TypeId, is_used: bool) -> Result<Resource> {
        let (ty, space) = self.module.pointee(ty).unwrap_or((ty, Space::Handle));
        let flags = self.module.struct_of(ty).map(|block| block.flags).unwrap_or_default();
        let is_byte_addressed = flags.contains(GlobalFlags::BYTE_ADDRESS);
        let mut target = Resource { is_used, is_byte_addressed, ..self.resource(name, ty, space)? };
        target.is_writable &= !flags.contains(GlobalFlags::READ_ONLY);
        Ok(target)
    }

    /// Adds a resource, and one for each pointer or handle in it.
    fn add(&mut self, resource: Resource, depth: u32) -> Result {
        let (owner, shape, is_used) = (self.made.resources.len(), resource.shape.clone(), resource.is_used);
        let path = if resource.name.starts_with('$') { String::new() } else { resource.name.clone() };
        self.made.resources.push(resource);
        if let Some((0, stride, &Shape { form: Form::Reference(ty), .. })) = shape.tail()
            && self.module.pointee(ty).is_none_or(|(_, space)| space != Space::Device)
        {
            let (element, made) = (self.referent(&path, ty, is_used)?, FxHashMap::default());
            // It needs no contents if the kernel is to run with none of its elements.
            self.made.resources[owner].is_used = false;
            self.made.arrays.push(ResourceArray { element, lengths: vec![None], made, table: Some((owner, stride)) });
        }
        let mut references = Vec::new();
        find_references(&shape, &path, 0, &mut references);
        for &(ref name, offset, ty) in &references {
            if depth > 16 || self.made.resources.len() > MAX_ELEMENTS as usize {
                return error(format!("the parameter `{name}` is nested too deeply, or among too many"));
            }
            // An append buffer's elements go by its own name.
            let is_counted =
                |own: &&str| references.iter().any(|(other, ..)| other.strip_suffix(".counter") == Some(own));
            let name = name.strip_suffix(".elements").filter(is_counted).unwrap_or(name);
            self.made.links.push(Link { owner, offset, target: self.made.resources.len() });
            let target = self.referent(name, ty, is_used)?;
            // On CUDA and the CPU a count follows a buffer's address, and the shape knows only of the address.
            let bytes = &mut self.made.resources[owner].bytes;
            if target.kind == ResourceKind::StorageBuffer && shape.tail().is_none() {
                bytes.resize(bytes.len().max(offset + 16), 0);
            }
            self.add(target, depth + 1)?;
        }
        Ok(())
    }
}

fn find_references(shape: &Shape, path: &str, offset: usize, found: &mut Vec<(String, usize, TypeId)>) {
    match &shape.form {
        &Form::Reference(ty) => found.push((path.into(), offset, ty)),
        Form::Fields(fields) if shape.leaves > 0 => {
            for (name, at, field) in fields {
                find_references(field, format!("{path}.{name}").trim_start_matches('.'), offset + at, found);
            }
        }
        &Form::Repeat { ref element, count: Some(count), stride } => {
            let before = found.len();
            for index in 0..count {
                find_references(element, &format!("{path}[{index}]"), offset + index * stride, found);
                if found.len() == before {
                    break;
                }
            }
        }
        _ => {}
    }
}

fn image_resource(name: &str, image: ImageType, combined: bool) -> Result<Resource> {
    let Some(format) = TexelFormat::of(image).filter(|_| !image.multisampled && image.dim != Dim::Subpass) else {
        return error(format!("`{name}` cannot be bound: multisampled images and packed formats are not supported"));
    };
    let kind = match (image.dim, image.usage) {
        (Dim::Buffer, ImageUsage::Sampled) => ResourceKind::UniformTexelBuffer,
        (Dim::Buffer, _) => ResourceKind::StorageTexelBuffer,
        _ if combined => ResourceKind::CombinedImageSampler,
        (_, ImageUsage::Sampled) => ResourceKind::SampledImage,
        _ => ResourceKind::StorageImage,
    };
    let (ImageType { dim, arrayed, components, element, .. }, layers) =
        (image, if image.dim == Dim::Cube { 6 } else { 1 });
    let mut resource = Resource::new(name, kind, Shape::nothing());
    resource.sampler = Sampler { linear: image.element.is_float(), compare: image.depth };
    resource.set_texture(Texture { dim, arrayed, extent: [1; 3], levels: 1, layers, format, components, element })?;
    Ok(resource)
}
