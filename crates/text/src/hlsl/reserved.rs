//! The names that HLSL and its library have taken.

use crate::names::{WordFilter, contains_word};

/// Keywords and types, in ASCII order.
const LANGUAGE: &str = "\
    AppendStructuredBuffer BlendState Buffer BuiltInTriangleIntersectionAttributes ByteAddressBuffer CompileShader \
    ComputeShader ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader \
    GeometryShader HullShader InputPatch LineStream NULL OutputPatch PixelShader PointStream RasterizerState RayDesc \
    RayQuery RaytracingAccelerationStructure RenderTargetView ResourceDescriptorHeap SamplerComparisonState \
    SamplerDescriptorHeap SamplerState StructuredBuffer SubpassInput SubpassInputMS Technique TextureBuffer \
    TriangleStream VertexShader alignas alignof asm asm_fragment auto break case catch cbuffer center centroid char \
    class column_major compile compile_fragment const const_cast constexpr continue decltype default delete discard \
    do dx dynamic_cast else enum explicit export extern false for friend fxgroup globallycoherent goto groupshared \
    hlsl if in indices inline inout interface line lineadj linear long matrix mutable namespace new nointerpolation \
    noperspective nullptr operator out packoffset pass payload pixelfragment point precise primitives private \
    protected public register reinterpret_cast reordercoherent return row_major sample sampler sampler1D sampler2D \
    sampler3D samplerCUBE sampler_state shared short signed sizeof snorm stateblock stateblock_state static \
    static_assert static_cast std string struct switch tbuffer technique technique10 technique11 template texture \
    this throw triangle triangleadj true try typedef typeid typename uniform union unorm unsigned using vector \
    vertexfragment vertices virtual vk void volatile wchar_t while";

/// Functions, in ASCII order.
const LIBRARY: &str = "\
    AcceptHitAndEndSearch AllMemoryBarrier AllMemoryBarrierWithGroupSync Barrier CallShader CheckAccessFullyMapped \
    DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync DispatchMesh DispatchRaysDimensions DispatchRaysIndex \
    EvaluateAttributeAtSample EvaluateAttributeCentroid EvaluateAttributeSnapped GeometryIndex GetAttributeAtVertex \
    GroupMemoryBarrier GroupMemoryBarrierWithGroupSync HitKind IgnoreHit InstanceID InstanceIndex IsHelperLane \
    NonUniformResourceIndex ObjectRayDirection ObjectRayOrigin ObjectToWorld4x3 PrimitiveIndex QuadAll QuadAny \
    RayFlags RayTCurrent RayTMin ReportHit SetMeshOutputCounts TraceRay WorldRayDirection WorldRayOrigin \
    WorldToObject4x3 abort abs acos all and any asdouble asfloat asfloat16 asin asint asint16 asuint asuint16 atan \
    atan2 ceil clamp clip cos cosh countbits cross ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees \
    determinant distance dot dst exp exp2 f16tof32 f32tof16 faceforward firstbithigh firstbitlow floor fma fmod frac \
    frexp fwidth isfinite isinf isnan ldexp length lerp lit log log10 log2 mad max min modf msad4 mul noise \
    normalize or pow printf radians rcp reflect refract reversebits round rsqrt saturate select sign sin sincos sinh \
    smoothstep sqrt step tan tanh tex1D tex2D tex3D texCUBE transpose trunc";

/// The starts of families of types, macros and constants.
const FAMILIES: &str = "RAY_FLAG HIT_KIND COMMITTED_ CANDIDATE_ SPECIALIZATION_CONSTANT_ RasterizerOrdered \
    RWTexture RWBuffer RWByteAddress RWStructured FeedbackTexture Texture1D Texture2D Texture3D TextureCube \
    Interlocked WaveActive WaveGet WaveIs WavePrefix WaveRead QuadRead";

const SCALARS: &str = "bool int uint dword half float double min10float min16float min12int min16int min16uint \
    int16_t int32_t int64_t uint16_t uint32_t uint64_t float16_t float32_t float64_t";

fn is_numeric_type(name: &str) -> bool {
    let is_shape = |shape: &str| matches!(shape.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']);
    name.starts_with(['b', 'd', 'f', 'h', 'i', 'm', 'u'])
        && SCALARS.split(' ').filter_map(|it| name.strip_prefix(it)).any(is_shape)
}

pub fn is_reserved(name: &str, is_member: bool) -> bool {
    static FILTER: WordFilter = WordFilter::of(&[LANGUAGE, LIBRARY]);
    let is_listed =
        FILTER.may_contain(name) && (contains_word(LANGUAGE, name) || (!is_member && contains_word(LIBRARY, name)));
    let is_in_family =
        name.starts_with(char::is_uppercase) && FAMILIES.split(' ').any(|family| name.starts_with(family));
    is_listed || is_in_family || is_numeric_type(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_word_is_found_and_plain_names_are_free() {
        assert!(LANGUAGE.split(' ').chain(LIBRARY.split(' ')).all(|word| is_reserved(word, false)));
        assert!(["half4x3", "uint16_t2", "RWTexture2DArray"].into_iter().all(|word| is_reserved(word, true)));
        assert!(["main", "color", "float5", "integer", "Wave"].into_iter().all(|word| !is_reserved(word, false)));
        assert!(!is_reserved("length", true));
    }
}
