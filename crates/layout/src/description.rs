//! The input: parameters, their types and their annotations, free of any target.

use crate::{Kind, Rules};
use argotc_base::{FxHashSet, Scalar, Span, Stage, named_enum};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub globals: Vec<Parameter>,
    pub entry_points: Vec<EntryPoint>,
    /// Each `type_param`, with the names of its constraints.
    pub type_parameters: Vec<(String, Vec<String>)>,
    /// Each argument of `getStringHash`, with its hash.
    pub hashed_strings: Vec<(String, u32)>,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub span: Span,
    pub stage: Stage,
    pub parameters: Vec<Parameter>,
    /// Has no name. `None` for `void`.
    pub result: Option<Arc<Variable>>,
    pub thread_group_size: [u32; 3],
    pub attributes: Vec<UserAttribute>,
    /// The signature of a hull shader's `patchconstantfunc`.
    pub patch_constants: Option<Box<EntryPoint>>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub variable: Arc<Variable>,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    Uniform,
    /// Of an entry point's parameter: uniform all the same if it cannot be varying.
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: Arc<Type>,
    pub annotations: Annotations,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Arc<Type>) -> Variable {
        Variable { name: name.into(), span: Span::NONE, ty, annotations: Annotations::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Annotations {
    pub semantic: Option<Semantic>,
    pub registers: Vec<Register>,
    /// `[[vk::binding]]` or `layout(binding, set)`.
    pub binding: Option<DescriptorBinding>,
    /// In bytes, from `packoffset` or `[[vk::offset]]`.
    pub offset: Option<u32>,
    /// GLSL's `align`: the offset is rounded up to a multiple of it.
    pub align: Option<u32>,
    pub location: Option<(u32, Span)>,
    /// The first 32-bit component of the location that it takes.
    pub component: Option<u32>,
    /// The SPIR-V name of the built-in that a varying is. It then takes no location.
    pub builtin: Option<String>,
    /// `[[vk::index]]`: the source of dual-source blending.
    pub blend_index: Option<u32>,
    pub input_attachment: Option<u32>,
    /// Declared in a GLSL file, where a location holds one of GLSL's columns, which is a row here.
    pub is_glsl: bool,
    /// Declared in an HLSL file, where the location that a field states does not count from its struct's.
    pub is_hlsl: bool,
    /// As a clip or cull distance it may be a vector.
    pub packs_distances: bool,
    /// Its `binding` holds even where an option shifts its kind of register.
    pub keeps_binding: bool,
    /// It is a GLSL array whose type has no count here because a specialisation constant gives it.
    pub has_specialized_length: bool,
    pub storage: Storage,
    pub interpolation: Interpolation,
    /// The `payload` parameter of a mesh shader.
    pub payload: bool,
    pub shared: bool,
    pub format: Option<String>,
    pub attributes: Vec<UserAttribute>,
}

/// Where a global uniform asks to be kept.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Storage {
    #[default]
    Default,
    PushConstant,
    ShaderRecord,
    SpecializationConstant(Option<u32>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Interpolation {
    pub flat: bool,
    pub no_perspective: bool,
    pub centroid: bool,
    pub sample: bool,
    pub per_vertex: bool,
    pub invariant: bool,
}

impl Interpolation {
    pub fn union(self, other: Interpolation) -> Interpolation {
        Interpolation {
            flat: self.flat | other.flat,
            no_perspective: self.no_perspective | other.no_perspective,
            centroid: self.centroid | other.centroid,
            sample: self.sample | other.sample,
            per_vertex: self.per_vertex | other.per_vertex,
            invariant: self.invariant | other.invariant,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Semantic {
    /// As written, without the index.
    pub name: String,
    pub index: u32,
    pub span: Span,
}

impl Semantic {
    /// Splits `TEXCOORD1` into a name and an index.
    pub fn parse(text: &str, span: Span) -> Semantic {
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        Semantic { name: name.into(), index: text[name.len()..].parse().unwrap_or(0), span }
    }

    pub fn is_system_value(&self) -> bool {
        self.name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("sv_") || start.eq_ignore_ascii_case("nv_"))
    }
}

/// `register(t3, space1)`. `register(space1)` has the kind [`Kind::Space`] and the space as its index.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Register {
    pub kind: Kind,
    pub index: u32,
    pub space: u32,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DescriptorBinding {
    pub index: u32,
    pub set: u32,
    pub span: Span,
}

#[derive(Clone, PartialEq, Debug)]
pub struct UserAttribute {
    pub name: String,
    pub arguments: Vec<AttributeArgument>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum AttributeArgument {
    Int(i64),
    Float(f64),
    String(String),
}

/// Layouts are remembered by address, so a type that is used twice should share one `Arc`.
#[derive(Clone, Debug)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        rows: u32,
        columns: u32,
        row_major: bool,
    },
    /// `None` is unsized.
    Array(Arc<Type>, Option<u32>),
    Struct(Struct),
    /// Holds the name of the type pointed to, which may be the enclosing one.
    Pointer(String),
    Sampler,
    Resource(Resource),
    Group(Group),
    /// `DescriptorHandle<T>`.
    Handle(Arc<Type>),
    /// `__DynamicResource`.
    DynamicResource,
    /// A value of interface type with room for `payload` bytes.
    Interface {
        name: String,
        payload: u32,
        /// As generated code has it, where the ids are pairs of words. Reflection counts single words.
        has_paired_ids: bool,
    },
    /// A struct whose fields are private and laid out as in C on every target.
    Sealed(Arc<Type>),
    /// A `type_param` that has no argument.
    Parameter(String),
    Stream(Arc<Type>),
    Patch(PatchKind, Arc<Type>, u32),
    MeshOutput(MeshOutput, Arc<Type>, u32),
}

#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// Empty for the body of a `cbuffer`.
    pub name: String,
    pub span: Span,
    pub fields: Vec<Arc<Variable>>,
    /// Its matrices have the order that a GLSL block gives them, not their own.
    pub is_transposed: bool,
    pub attributes: Vec<UserAttribute>,
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub shape: Shape,
    pub access: Access,
    pub array: bool,
    pub multisample: bool,
    /// Has a sampler built in.
    pub combined: bool,
    /// The texel or the element.
    pub element: Option<Arc<Type>>,
    /// The second argument of a structured buffer.
    pub rules: Option<Rules>,
}

impl Resource {
    pub fn new(shape: Shape, access: Access, element: Option<Arc<Type>>) -> Resource {
        Resource { shape, access, array: false, multisample: false, combined: false, element, rules: None }
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.shape, Shape::StructuredBuffer | Shape::ByteAddressBuffer)
    }

    pub fn has_counter(&self) -> bool {
        matches!(self.access, Access::Append | Access::Consume)
    }
}

named_enum! {
    pub enum Shape {
        Texture1D = "texture1D",
        Texture2D = "texture2D",
        Texture3D = "texture3D",
        TextureCube = "textureCube",
        TexelBuffer = "textureBuffer",
        SubpassInput = "subpassInput",
        StructuredBuffer = "structuredBuffer",
        ByteAddressBuffer = "byteAddressBuffer",
        AccelerationStructure = "accelerationStructure",
    }
}

named_enum! {
    pub enum Access {
        Read = "read",
        ReadWrite = "readWrite",
        Write = "write",
        RasterOrdered = "rasterOrdered",
        Append = "append",
        Consume = "consume",
        Feedback = "feedback",
    }
}

/// A type that keeps its element in a buffer or a descriptor set of its own.
#[derive(Clone, Debug)]
pub struct Group {
    pub kind: GroupKind,
    pub element: Arc<Type>,
    /// The second argument of `ConstantBuffer`, or a GLSL block's `layout`.
    pub rules: Option<Rules>,
}

named_enum! {
    pub enum GroupKind {
        ConstantBuffer = "constantBuffer",
        ParameterBlock = "parameterBlock",
        TextureBuffer = "textureBuffer",
        /// GLSL's `buffer` block.
        StorageBlock = "shaderStorageBuffer",
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PatchKind {
    Input,
    Output,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MeshOutput {
    Vertices,
    Indices,
    Primitives,
}

impl Type {
    /// The type below all array dimensions.
    pub fn innermost(&self) -> &Type {
        let mut ty = self;
        while let Type::Array(element, _) = ty {
            ty = element;
        }
        ty
    }

    /// Whether it or one of its parts is opaque.
    pub fn holds_resources(&self) -> bool {
        self.holds(Type::is_opaque)
    }

    pub(crate) fn holds(&self, is_wanted: fn(&Type) -> bool) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![self];
        while let Some(ty) = pending.pop() {
            match ty.innermost() {
                Type::Struct(definition) if seen.insert(std::ptr::from_ref(definition)) => {
                    pending.extend(definition.fields.iter().map(|field| &*field.ty))
                }
                ty if is_wanted(ty) => return true,
                _ => {}
            }
        }
        false
    }

    /// Whether this is something that is bound, not stored.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Type::Sampler | Type::Resource(_) | Type::Group(_) | Type::DynamicResource)
    }
}
