//! The stages and targets that the library's functions are limited to.

use argotc_base::Stage::{self, *};
use argotc_base::capability::{Family, Requirement};

const HITS: &[Stage] = &[Intersection, AnyHit, ClosestHit];
const RAYS: &[Stage] = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
const HAVE_DERIVATIVES: &[Stage] =
    &[Fragment, Compute, Mesh, Amplification, RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];

/// For a function at the top level.
pub(super) fn of_function(name: &str) -> Option<Requirement> {
    let stages: &[Stage] = match name {
        "clip"
        | "IsHelperLane"
        | "GetAttributeAtVertex"
        | "EvaluateAttributeAtCentroid"
        | "EvaluateAttributeAtSample"
        | "EvaluateAttributeSnapped"
        | "interpolateAtCentroid"
        | "interpolateAtSample"
        | "interpolateAtOffset"
        | "beginInvocationInterlock"
        | "endInvocationInterlock"
        | "subpassLoad" => &[Fragment],
        "ddx" | "ddy" | "ddx_fine" | "ddy_fine" | "ddx_coarse" | "ddy_coarse" | "dFdx" | "dFdy" | "fwidth" => {
            HAVE_DERIVATIVES
        }
        "memoryBarrierAtomicCounter" => &[Compute],
        "SetMeshOutputCounts" => &[Mesh],
        "DispatchMesh" => &[Amplification],
        "TraceRay" | "TraceMotionRay" => &[RayGeneration, ClosestHit, Miss],
        "CallShader" => &[RayGeneration, ClosestHit, Miss, Callable],
        "ReportHit" => &[Intersection],
        "IgnoreHit" | "AcceptHitAndEndSearch" => &[AnyHit],
        "DispatchRaysIndex" | "DispatchRaysDimensions" => RAYS,
        "WorldRayOrigin" | "WorldRayDirection" | "RayTMin" | "RayTCurrent" | "RayFlags" => {
            &[Intersection, AnyHit, ClosestHit, Miss]
        }
        "InstanceIndex" | "InstanceID" | "PrimitiveIndex" | "GeometryIndex" | "ObjectToWorld3x4"
        | "ObjectToWorld4x3" | "WorldToObject3x4" | "WorldToObject4x3" => HITS,
        "HitKind" => &[AnyHit, ClosestHit],
        "abort" => {
            return Some(Requirement::only(
                &[Family::Spirv, Family::Glsl, Family::Hlsl, Family::Cpp, Family::Cuda],
                Stage::ALL,
            ));
        }
        _ => return None,
    };
    Some(Requirement::only(Family::ALL, stages))
}

pub(super) fn of_method(name: &str) -> Option<Requirement> {
    match name {
        "SubpassLoad" => Some(Requirement::only(Family::ALL, &[Fragment])),
        _ if name.starts_with("WriteSamplerFeedback") => Some(Requirement::only(&[Family::Hlsl], Stage::ALL)),
        _ => None,
    }
}

/// The extension that a function of `owner` needs on SPIR-V, where a profile may have another that does the same job.
pub(super) fn feature_of(owner: &str, name: &str) -> Option<&'static str> {
    let is_curve_query = owner == "HitObject" && (name.contains("Lss") || name.contains("Sphere"));
    let is_nvidia_glsl = name.starts_with("hitObject") && name.ends_with("NV");
    (is_curve_query || is_nvidia_glsl).then_some("spvShaderInvocationReorderNV")
}
