//! Stage inputs and outputs as globals: one for each location, and one for each built-in.

use super::describe::{opaque_parts, peel};
use super::per_vertex::TRIANGLE;
use super::split::{Conversion, Node, Shape, Varying};
use crate::{Lowerer, Place};
use argotc_base::{Code, Diagnostic, Scalar, Span, Stage};
use argotc_ir::{Builtin, Global, GlobalFlags, GlobalId, Mode, Space, Type, TypeId, Value};
use argotc_layout::{self as layout, Interpolation, Kind, MeshOutput, Semantic, SystemValue, TypeLayout, VarLayout};
use argotc_sema::{self as sema, DefId, Ty};
use argotc_syntax::ast::Modifiers;
use std::rc::Rc;

/// More clip or cull distances than any device offers.
const MAX_DISTANCES: u32 = 64;

/// The way from a varying parameter down to one of its parts.
#[derive(Clone)]
pub(super) struct Path {
    name: String,
    span: Span,
    space: Space,
    location: u32,
    blend_index: Option<u32>,
    semantic: Option<Semantic>,
    interpolation: Interpolation,
    pub flags: GlobalFlags,
    /// How many vertices or primitives each global has an element for.
    pub vertices: Option<u32>,
}

impl Path {
    pub fn new(space: Space) -> Path {
        let (name, span, interpolation, flags) = Default::default();
        Path { name, span, space, location: 0, blend_index: None, semantic: None, interpolation, flags, vertices: None }
    }

    fn kind(&self) -> Kind {
        if self.space == Space::Input { Kind::Input } else { Kind::Output }
    }

    fn enter(&self, var: &VarLayout) -> Path {
        let (variable, binding) = (&var.variable, var.binding(self.kind()));
        let separator = if self.name.is_empty() { "" } else { "." };
        let own_name = if variable.name.is_empty() { "result" } else { &variable.name };
        Path {
            name: format!("{}{separator}{own_name}", self.name),
            span: variable.span.or(self.span),
            location: self.location.saturating_add(binding.map_or(0, |binding| binding.index)),
            blend_index: variable.annotations.blend_index.or(self.blend_index),
            semantic: var.semantic.clone(),
            interpolation: self.interpolation.union(variable.annotations.interpolation),
            ..*self
        }
    }
}

/// The scalar and the component count that Vulkan gives a built-in, and its length if it is an array.
fn builtin_shape(builtin: Builtin) -> (Scalar, u32, Option<u32>) {
    use Builtin::*;
    match builtin {
        Position | FragCoord => (Scalar::F32, 4, None),
        TessCoord | BaryCoord | BaryCoordNoPerspective => (Scalar::F32, 3, None),
        PointCoord | SamplePosition => (Scalar::F32, 2, None),
        PointSize | FragDepth => (Scalar::F32, 1, None),
        ClipDistance | CullDistance => (Scalar::F32, 1, Some(1)),
        TessLevelOuter => (Scalar::F32, 1, Some(4)),
        TessLevelInner => (Scalar::F32, 1, Some(2)),
        SampleMask => (Scalar::U32, 1, Some(1)),
        FrontFacing | FullyCovered | CullPrimitive => (Scalar::Bool, 1, None),
        GlobalInvocationId | WorkgroupId | LocalInvocationId | PrimitiveTriangleIndices => (Scalar::U32, 3, None),
        FragSize | PrimitiveLineIndices => (Scalar::U32, 2, None),
        _ => (Scalar::U32, 1, None),
    }
}

fn builtin_of(value: SystemValue, stage: Stage, path: &Path) -> Option<Builtin> {
    use SystemValue::*;
    let is_input = path.space == Space::Input;
    Some(match value {
        Barycentrics if path.interpolation.no_perspective => Builtin::BaryCoordNoPerspective,
        Barycentrics => Builtin::BaryCoord,
        ClipDistance => Builtin::ClipDistance,
        Coverage => Builtin::SampleMask,
        CullDistance => Builtin::CullDistance,
        CullPrimitive => Builtin::CullPrimitive,
        Depth | DepthGreaterEqual | DepthLessEqual => Builtin::FragDepth,
        DeviceIndex => Builtin::DeviceIndex,
        DispatchThreadId => Builtin::GlobalInvocationId,
        DomainLocation => Builtin::TessCoord,
        DrawIndex => Builtin::DrawIndex,
        FragInvocationCount => Builtin::FragInvocationCount,
        FragSize => Builtin::FragSize,
        GroupId => Builtin::WorkgroupId,
        GroupIndex => Builtin::LocalInvocationIndex,
        GroupThreadId => Builtin::LocalInvocationId,
        GsInstanceId | OutputControlPointId => Builtin::InvocationId,
        InnerCoverage => Builtin::FullyCovered,
        InsideTessFactor => Builtin::TessLevelInner,
        InstanceId | VulkanInstanceId => Builtin::InstanceIndex,
        IsFrontFace => Builtin::FrontFacing,
        PointCoord => Builtin::PointCoord,
        PointSize => Builtin::PointSize,
        Position if stage == Stage::Fragment => Builtin::FragCoord,
        Position => Builtin::Position,
        PrimitiveId => Builtin::PrimitiveId,
        RenderTargetArrayIndex => Builtin::Layer,
        SampleIndex => Builtin::SampleId,
        ShadingRate if is_input => Builtin::ShadingRate,
        ShadingRate => Builtin::PrimitiveShadingRate,
        StartInstanceLocation => Builtin::BaseInstance,
        StartVertexLocation => Builtin::BaseVertex,
        StencilRef => Builtin::FragStencilRef,
        TessFactor => Builtin::TessLevelOuter,
        VertexId | VulkanVertexId => Builtin::VertexIndex,
        ViewId => Builtin::ViewIndex,
        ViewportArrayIndex => Builtin::ViewportIndex,
        VulkanSamplePosition => Builtin::SamplePosition,
        WaveIndex => Builtin::SubgroupId,
        WaveLaneCount => Builtin::SubgroupSize,
        WaveLaneIndex => Builtin::SubgroupLocalInvocationId,
        IntersectionAttributes | RayPayload | Target => return None,
    })
}

/// Whether the library's `__builtin` means an output in this stage.
fn is_written(builtin: Builtin, stage: Stage) -> bool {
    use Builtin::*;
    match builtin {
        Position | PointSize | ClipDistance | CullDistance | Layer | ViewportIndex => stage != Stage::Fragment,
        FragDepth | FragStencilRef | PrimitiveShadingRate | CullPrimitive => true,
        PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices => true,
        TessLevelOuter | TessLevelInner => stage == Stage::Hull,
        _ => false,
    }
}

impl Lowerer<'_> {
    /// The globals of a varying parameter, field or result.
    pub(super) fn varying(&mut self, ty: Ty, var: &VarLayout, outer: &Path) -> Rc<Node> {
        let path = outer.enter(var);
        let has_vertices = self.stage == Stage::Geometry && path.space == Space::Input || path.interpolation.per_vertex;
        let ty = peel(self.program, ty);
        match (self.program.types[ty], &*var.layout.ty, var.layout.element()) {
            (sema::Type::Array { element, .. }, &layout::Type::Array(_, count), Some(inner))
                if has_vertices && path.vertices.is_none() =>
            {
                let path = Path { vertices: Some(count.unwrap_or(TRIANGLE)), ..path };
                Node::new(self.value_type(ty), Shape::Array(self.varying_node(element, inner, path)))
            }
            _ => self.varying_node(ty, &var.layout, path),
        }
    }

    fn varying_node(&mut self, ty: Ty, layout: &TypeLayout, mut path: Path) -> Rc<Node> {
        let ty = peel(self.program, ty);
        let value = self.value_type(ty);
        let first_argument = opaque_parts(self.program, ty).and_then(|(_, args)| args.first().copied());
        let shape = match (&*layout.ty, layout.element().zip(first_argument), self.program.types[ty]) {
            (layout::Type::Struct(_), ..) => {
                let fields = &self.fields(ty).stored;
                let parts =
                    fields.iter().zip(layout.fields()).map(|(field, var)| (None, self.varying(field.ty, var, &path)));
                Shape::Parts(parts.collect())
            }
            (&layout::Type::Array(_, count), _, sema::Type::Array { element, .. })
                if let (layout::Type::Struct(_), Some(inner)) = (layout.ty.innermost(), layout.element()) =>
            {
                let locations = inner.usage.count(path.kind());
                let part = |index: u32| {
                    let (name, location) = (format!("{}[{index}]", path.name), path.location + index * locations);
                    (None, self.varying_node(element, inner, Path { name, location, ..path.clone() }))
                };
                Shape::Parts((0..count.unwrap_or(0)).map(part).collect())
            }
            (layout::Type::Stream(_), Some((inner, element)), _) => {
                Shape::Stream(self.varying_node(element, inner, path))
            }
            (&layout::Type::MeshOutput(MeshOutput::Indices, _, count), Some((_, element)), _) => {
                let element = self.value_type(element);
                let builtin = match self.builder.module.part_count(element) {
                    Some(3) => Builtin::PrimitiveTriangleIndices,
                    Some(2) => Builtin::PrimitiveLineIndices,
                    _ => Builtin::PrimitivePointIndices,
                };
                path.vertices = Some(count);
                let global = self.builtin_global(builtin, None, &path);
                let varying = Varying { global, is_arrayed: true, conversion: Conversion::None };
                Shape::Array(Node::new(element, Shape::Varying(varying)))
            }
            (
                &(layout::Type::Patch(_, _, count) | layout::Type::MeshOutput(_, _, count)),
                Some((inner, element)),
                _,
            ) => {
                path.vertices = Some(count);
                path.flags.remove(GlobalFlags::PATCH);
                let is_per_primitive = matches!(*layout.ty, layout::Type::MeshOutput(MeshOutput::Primitives, ..));
                path.flags.set(GlobalFlags::PER_PRIMITIVE, is_per_primitive);
                Shape::Array(self.varying_node(element, inner, path))
            }
            _ => {
                let has_location = layout.usage.has(path.kind());
                let system_value = path.semantic.as_ref().and_then(SystemValue::of).filter(|_| !has_location);
                match system_value.and_then(|it| Some((it, builtin_of(it, self.stage, &path)?))) {
                    Some((system_value, builtin)) => self.system_value(system_value, builtin, value, &path),
                    None => self.located(value, &path),
                }
            }
        };
        Node::new(value, shape)
    }

    /// The flags of an input or output that holds `ty`.
    fn varying_flags(&mut self, mut ty: TypeId, path: &Path) -> GlobalFlags {
        let is_fragment_input = self.stage == Stage::Fragment && path.space == Space::Input;
        // Only what the rasteriser reads is interpolated.
        let is_interpolated =
            if path.space == Space::Input { self.stage != Stage::Vertex } else { self.stage != Stage::Fragment };
        while let Type::Array { element, .. } = self.builder.module[ty] {
            ty = element;
        }
        let is_smooth = matches!(self.builder.module.scalar_of(ty), Some(Scalar::F16 | Scalar::F32 | Scalar::Bool));
        let asked = path.interpolation;
        let mut flags = path.flags;
        flags.set(GlobalFlags::INVARIANT, asked.invariant && path.space == Space::Output);
        if asked.per_vertex && is_fragment_input && path.vertices.is_some() {
            return flags | GlobalFlags::PER_VERTEX;
        }
        let is_flat = (asked.flat || asked.per_vertex) && is_interpolated || is_fragment_input && !is_smooth;
        flags.set(GlobalFlags::FLAT, is_flat);
        if is_interpolated && !is_flat {
            flags.set(GlobalFlags::NO_PERSPECTIVE, asked.no_perspective);
            flags.set(GlobalFlags::CENTROID, asked.centroid && !asked.sample);
            flags.set(GlobalFlags::SAMPLE, asked.sample);
        }
        flags
    }

    fn add_varying_global(&mut self, ty: TypeId, path: &Path, finish: &dyn Fn(&mut Global)) -> GlobalId {
        let flags = self.varying_flags(ty, path);
        let module = &mut *self.builder.module;
        let ty = path.vertices.map_or(ty, |count| module.array_type(ty, count));
        let mut global = Global { flags, ..Global::new(module.names.intern(&path.name), path.space, ty, path.span) };
        finish(&mut global);
        module.add_global(global)
    }

    /// Its stages link by the order of their signatures, so a varying that no code uses still takes its place.
    pub(super) fn is_direct3d(&self) -> bool {
        self.interface.model() == layout::Model::Direct3D
    }

    /// No interface carries a `bool`, so one travels as a `uint`, and a pointer as two.
    fn carried_type(&mut self, ty: TypeId) -> TypeId {
        match self.builder.module[ty] {
            Type::Array { element, length, stride } => {
                let element = self.carried_type(element);
                self.builder.module.intern_type(Type::Array { element, length, stride })
            }
            Type::Pointer { .. } => self.builder.module.vector_type(Scalar::U32, 2),
            _ if self.builder.module.scalar_of(ty) == Some(Scalar::Bool) => {
                self.builder.module.with_scalar(ty, Scalar::U32)
            }
            _ => ty,
        }
    }

    fn located(&mut self, value: TypeId, path: &Path) -> Shape {
        let semantic = path.semantic.as_ref().map_or(String::new(), |it| format!("{}{}", it.name, it.index));
        let is_target = path.semantic.as_ref().filter(|it| SystemValue::of(it) == Some(SystemValue::Target));
        if let Some(target) = is_target.filter(|it| it.index != path.location && path.blend_index.is_none())
            && self.interface.model().has_descriptor_sets()
            && self.stage == Stage::Fragment
        {
            let message = format!("`{semantic}` is written to location {}", path.location);
            let warning = Diagnostic::warning(Code(90100), target.span, message)
                .with_note("as in slangc, outputs take locations in the order of their declaration")
                .with_help("add `[[vk::location]]` to choose another");
            self.error(warning);
        }
        let (semantic, ty) = (self.builder.module.names.intern(&semantic), self.carried_type(value));
        let global = self.add_varying_global(ty, path, &|global| {
            (global.location, global.index, global.semantic) = (Some(path.location), path.blend_index, semantic);
        });
        if path.space == Space::Output || self.is_direct3d() {
            self.interface.entry.interface.push(global);
        }
        Shape::Varying(Varying { global, is_arrayed: path.vertices.is_some(), conversion: Conversion::None })
    }

    /// The entry point's one global for a built-in. It has the type `wanted` if it is new and that is given.
    fn builtin_global(&mut self, builtin: Builtin, wanted: Option<TypeId>, path: &Path) -> GlobalId {
        if let Some(&global) = self.interface.entry.builtins.get(&(builtin, path.space)) {
            return global;
        }
        let (scalar, count, length) = builtin_shape(builtin);
        let element = self.builder.module.vector_type(scalar, count);
        let ty =
            wanted.unwrap_or_else(|| length.map_or(element, |length| self.builder.module.array_type(element, length)));
        let is_patch = matches!(builtin, Builtin::TessLevelOuter | Builtin::TessLevelInner);
        let is_barycentric = matches!(builtin, Builtin::BaryCoord | Builtin::BaryCoordNoPerspective);
        let asked = path.interpolation;
        let mut path = Path { name: builtin.name().into(), ..path.clone() };
        path.flags.set(GlobalFlags::PATCH, is_patch);
        path.interpolation = Interpolation {
            centroid: asked.centroid && is_barycentric,
            sample: asked.sample && (is_barycentric || builtin == Builtin::FragCoord),
            invariant: asked.invariant,
            ..Interpolation::default()
        };
        let global = self.add_varying_global(ty, &path, &|global| global.builtin = Some(builtin));
        self.interface.entry.builtins.insert((builtin, path.space), global);
        global
    }

    fn system_value(&mut self, system_value: SystemValue, builtin: Builtin, value: TypeId, path: &Path) -> Shape {
        let is_input = path.space == Space::Input;
        if builtin == Builtin::PointSize && is_input && self.stage == Stage::Fragment {
            return Shape::Constant(self.builder.module.number(value, 1.0));
        }
        let mut path = path.clone();
        let is_per_vertex =
            matches!(builtin, Builtin::Position | Builtin::PointSize | Builtin::ClipDistance | Builtin::CullDistance);
        let exists = match builtin {
            Builtin::InstanceIndex | Builtin::VertexIndex => is_input && self.stage == Stage::Vertex,
            Builtin::FrontFacing => is_input,
            Builtin::Layer | Builtin::ViewportIndex => !is_input || self.stage == Stage::Fragment,
            _ => true,
        };
        if !exists && (!self.is_direct3d() || path.vertices.is_some()) {
            let name = path.semantic.as_ref().map_or("", |semantic| &semantic.name);
            self.error(Diagnostic::unsupported(path.span, format!("passing `{name}` between stages")));
        }
        if builtin == Builtin::FragDepth && self.interface.entry.builtins.contains_key(&(builtin, path.space)) {
            self.error(Diagnostic::error(Code(30705), path.span, "a fragment shader can have only one depth output"));
        }
        if is_input && !is_per_vertex {
            path.vertices = None;
        }
        let global = self.builtin_global(builtin, None, &path);
        let options = self.interface.options();
        let is_last_before_raster = matches!(self.stage, Stage::Vertex | Stage::Domain | Stage::Geometry | Stage::Mesh);
        let conversion = match system_value {
            // HLSL has the very semantic.
            SystemValue::VertexId | SystemValue::InstanceId | SystemValue::Position if self.is_direct3d() => {
                Conversion::None
            }
            SystemValue::VertexId => Conversion::Relative(self.builtin_global(Builtin::BaseVertex, None, &path)),
            SystemValue::InstanceId => Conversion::Relative(self.builtin_global(Builtin::BaseInstance, None, &path)),
            SystemValue::Position if options.invert_y && !is_input && is_last_before_raster => Conversion::NegateY,
            SystemValue::Position if options.dx_position_w && self.stage == Stage::Fragment => Conversion::InvertW,
            _ if builtin_shape(builtin).2.is_some() => self.slice(global, builtin, value, &path),
            _ => Conversion::None,
        };
        match system_value {
            SystemValue::DepthGreaterEqual => self.interface.entry.modes.push((Mode::DepthGreater, 0)),
            SystemValue::DepthLessEqual => self.interface.entry.modes.push((Mode::DepthLess, 0)),
            // Reading it makes the shader run for each sample, even if the value goes unused.
            SystemValue::SampleIndex => self.interface.entry.interface.push(global),
            _ => {}
        }
        if self.is_direct3d() {
            self.interface.entry.interface.push(global);
        }
        Shape::Varying(Varying { global, is_arrayed: path.vertices.is_some(), conversion })
    }

    /// Several semantics share the array of a built-in. That of the clip or cull distances grows to hold them all.
    fn slice(&mut self, id: GlobalId, builtin: Builtin, value: TypeId, path: &Path) -> Conversion {
        let module = &mut *self.builder.module;
        let start = path.semantic.as_ref().map_or(0, |semantic| semantic.index);
        let end = start.saturating_add(module.part_count(value).unwrap_or(1));
        let mut global = module.globals[id].clone();
        let array =
            if path.vertices.is_some() { module.part_type(global.ty, 0).unwrap_or(global.ty) } else { global.ty };
        if module.part_count(array).is_some_and(|length| length >= end) {
            return Conversion::Slice(start);
        }
        if !matches!(builtin, Builtin::ClipDistance | Builtin::CullDistance) || end > MAX_DISTANCES {
            self.error(Diagnostic::error(Code(30701), path.span, format!("`{}` has too many elements", path.name)));
            return Conversion::None;
        }
        let array = module.array_type(TypeId::F32, end);
        global.ty = path.vertices.map_or(array, |count| module.array_type(array, count));
        module.replace_global(id, global);
        Conversion::Slice(start)
    }

    /// The library's `__builtin`.
    pub(crate) fn builtin(&mut self, builtin: Builtin, ty: Ty) -> Place {
        let ty = self.value_type(ty);
        let space = if is_written(builtin, self.stage) { Space::Output } else { Space::Input };
        let global = self.builtin_global(builtin, Some(ty), &Path { span: self.builder.span, ..Path::new(space) });
        let negates = builtin == Builtin::Position && self.interface.options().invert_y;
        let conversion = if negates { Conversion::NegateY } else { Conversion::None };
        self.node_place(&Node::new(ty, Shape::Varying(Varying { global, is_arrayed: false, conversion })), Value::NONE)
    }

    pub(super) fn invocation_id(&mut self) -> Value {
        let global = self.builtin_global(Builtin::InvocationId, None, &Path::new(Space::Input));
        self.builder.load(global.into())
    }

    /// A place that is all of a new global.
    pub(super) fn whole_global(&mut self, global: Global) -> Rc<Node> {
        let ty = global.ty;
        let global = self.builder.module.add_global(global);
        Node::new(ty, Shape::Varying(Varying { global, is_arrayed: false, conversion: Conversion::None }))
    }

    /// One of GLSL's global `in` and `out` variables.
    pub(super) fn global_varying(&mut self, def: DefId, ty: Ty, var: &VarLayout) -> Place {
        let node = self.interface.entry.varyings.get(&def).cloned().unwrap_or_else(|| {
            let modifiers = self.program.defs[def].modifiers;
            let mut path = Path::new(if modifiers.contains(Modifiers::OUT) { Space::Output } else { Space::Input });
            path.flags.set(GlobalFlags::PATCH, modifiers.contains(Modifiers::PATCH));
            let node = self.varying(ty, var, &path);
            self.interface.entry.varyings.insert(def, node.clone());
            node
        });
        self.node_place(&node, Value::NONE)
    }
}
