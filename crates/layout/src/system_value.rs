//! The `SV_` semantics: which stages read and write each, and as what type.

use crate::{Semantic, Type};
use argotc_base::{Scalar, Stage, named_enum};

named_enum! {
    pub enum SystemValue {
        Barycentrics = "sv_barycentrics",
        ClipDistance = "sv_clipdistance",
        Coverage = "sv_coverage",
        CullDistance = "sv_culldistance",
        CullPrimitive = "sv_cullprimitive",
        Depth = "sv_depth",
        DepthGreaterEqual = "sv_depthgreaterequal",
        DepthLessEqual = "sv_depthlessequal",
        DeviceIndex = "sv_deviceindex",
        DispatchThreadId = "sv_dispatchthreadid",
        DomainLocation = "sv_domainlocation",
        DrawIndex = "sv_drawindex",
        FragInvocationCount = "sv_fraginvocationcount",
        FragSize = "sv_fragsize",
        GroupId = "sv_groupid",
        GroupIndex = "sv_groupindex",
        GroupThreadId = "sv_groupthreadid",
        GsInstanceId = "sv_gsinstanceid",
        InnerCoverage = "sv_innercoverage",
        InsideTessFactor = "sv_insidetessfactor",
        InstanceId = "sv_instanceid",
        IntersectionAttributes = "sv_intersectionattributes",
        IsFrontFace = "sv_isfrontface",
        OutputControlPointId = "sv_outputcontrolpointid",
        PointCoord = "sv_pointcoord",
        PointSize = "sv_pointsize",
        Position = "sv_position",
        PrimitiveId = "sv_primitiveid",
        RayPayload = "sv_raypayload",
        RenderTargetArrayIndex = "sv_rendertargetarrayindex",
        SampleIndex = "sv_sampleindex",
        ShadingRate = "sv_shadingrate",
        StartInstanceLocation = "sv_startinstancelocation",
        StartVertexLocation = "sv_startvertexlocation",
        StencilRef = "sv_stencilref",
        Target = "sv_target",
        TessFactor = "sv_tessfactor",
        VertexId = "sv_vertexid",
        ViewId = "sv_viewid",
        ViewportArrayIndex = "sv_viewportarrayindex",
        VulkanInstanceId = "sv_vulkaninstanceid",
        VulkanSamplePosition = "sv_vulkansampleposition",
        VulkanVertexId = "sv_vulkanvertexid",
        WaveIndex = "sv_waveindex",
        WaveLaneCount = "sv_wavelanecount",
        WaveLaneIndex = "sv_wavelaneindex",
    }
}

const VERTEX: u16 = 1 << Stage::Vertex as u16;
const HULL: u16 = 1 << Stage::Hull as u16;
const DOMAIN: u16 = 1 << Stage::Domain as u16;
const GEOMETRY: u16 = 1 << Stage::Geometry as u16;
const FRAGMENT: u16 = 1 << Stage::Fragment as u16;
const COMPUTE: u16 = 1 << Stage::Compute as u16;
const MESH: u16 = 1 << Stage::Mesh as u16;
const AMPLIFICATION: u16 = 1 << Stage::Amplification as u16;
const BEFORE_RASTER: u16 = VERTEX | HULL | DOMAIN | GEOMETRY | MESH;
const WORKGROUPS: u16 = COMPUTE | MESH | AMPLIFICATION;
const NOT_RAYS: u16 = BEFORE_RASTER | FRAGMENT | WORKGROUPS;

/// The types that a semantic may be declared with.
#[derive(Clone, Copy)]
enum Accepts {
    Anything,
    /// From so many to so many components.
    Integers(u32, u32),
    Floats(u32, u32),
    /// One float, or an array of them.
    FloatList,
}

impl SystemValue {
    pub fn of(semantic: &Semantic) -> Option<SystemValue> {
        semantic.is_system_value().then(|| SystemValue::from_name(&semantic.name.to_ascii_lowercase()))?
    }

    /// The stages that read it, those that write it, and its types.
    fn row(self) -> (u16, u16, Accepts) {
        use {Accepts::*, SystemValue::*};
        let integer = Integers(1, 1);
        match self {
            Barycentrics => (FRAGMENT, 0, Floats(3, 3)),
            ClipDistance | CullDistance => (FRAGMENT, BEFORE_RASTER, FloatList),
            Coverage => (FRAGMENT, FRAGMENT, integer),
            CullPrimitive => (0, MESH, integer),
            Depth | DepthGreaterEqual | DepthLessEqual => (0, FRAGMENT, Floats(1, 1)),
            DeviceIndex | WaveLaneCount | WaveLaneIndex => (NOT_RAYS, 0, integer),
            DispatchThreadId | GroupId | GroupThreadId => (WORKGROUPS, 0, Integers(1, 3)),
            DomainLocation => (DOMAIN, 0, Floats(2, 3)),
            DrawIndex => (VERTEX | MESH | AMPLIFICATION, 0, integer),
            FragInvocationCount | InnerCoverage | SampleIndex => (FRAGMENT, 0, integer),
            FragSize => (FRAGMENT, 0, Integers(2, 2)),
            GroupIndex | WaveIndex => (WORKGROUPS, 0, integer),
            GsInstanceId => (GEOMETRY, 0, integer),
            InsideTessFactor | TessFactor => (DOMAIN, HULL, FloatList),
            InstanceId => (VERTEX | FRAGMENT, VERTEX, integer),
            IntersectionAttributes | RayPayload | Target => (u16::MAX, u16::MAX, Anything),
            IsFrontFace => (FRAGMENT, GEOMETRY, integer),
            OutputControlPointId => (HULL, 0, integer),
            PointCoord | VulkanSamplePosition => (FRAGMENT, 0, Floats(2, 2)),
            PointSize => (0, BEFORE_RASTER, Floats(1, 1)),
            Position => (GEOMETRY | FRAGMENT, BEFORE_RASTER, Floats(2, 4)),
            PrimitiveId => (HULL | DOMAIN | GEOMETRY | FRAGMENT, GEOMETRY | MESH, integer),
            RenderTargetArrayIndex | ViewportArrayIndex => (FRAGMENT, BEFORE_RASTER, integer),
            ShadingRate => (FRAGMENT, VERTEX | GEOMETRY | MESH, integer),
            StartInstanceLocation | StartVertexLocation | VertexId | VulkanInstanceId | VulkanVertexId => {
                (VERTEX, 0, integer)
            }
            StencilRef => (0, FRAGMENT, integer),
            ViewId => (BEFORE_RASTER | FRAGMENT, 0, integer),
        }
    }

    pub(crate) fn is_allowed(self, stage: Stage, is_output: bool) -> bool {
        let (readers, writers, _) = self.row();
        (if is_output { writers } else { readers }) & (1 << stage as u16) != 0
    }

    /// Whether a mesh shader writes it for a primitive rather than for a vertex.
    pub fn is_per_primitive(self) -> bool {
        use SystemValue::*;
        matches!(self, CullPrimitive | PrimitiveId | RenderTargetArrayIndex | ShadingRate | ViewportArrayIndex)
    }

    /// `None` if the semantic may have this type; otherwise, in words, the types that it may have.
    pub(crate) fn expected_type(self, ty: &Type) -> Option<String> {
        let accepts = self.row().2;
        let shape = match *(if matches!(accepts, Accepts::FloatList) { ty.innermost() } else { ty }) {
            Type::Scalar(scalar) => Some((scalar, 1)),
            Type::Vector(scalar, count) => Some((scalar, count)),
            _ => None,
        };
        let fits = |is_float: bool, least, most| {
            shape.is_some_and(|(scalar, count): (Scalar, u32)| {
                scalar.is_float() == is_float && (least..=most).contains(&count)
            })
        };
        let spell = |scalar: &str, least: u32, most: u32| {
            let one = |count| if count == 1 { format!("`{scalar}`") } else { format!("`{scalar}{count}`") };
            (least..=most).map(one).collect::<Vec<_>>().join(" or ")
        };
        match accepts {
            Accepts::Anything => None,
            Accepts::Integers(least, most) => (!fits(false, least, most)).then(|| spell("uint", least, most)),
            Accepts::Floats(least, most) => (!fits(true, least, most)).then(|| spell("float", least, most)),
            Accepts::FloatList => (!fits(true, 1, 1)).then(|| "`float` or an array of `float`".into()),
        }
    }
}
