//! Ray tracing. Operands and results are those of the SPIR-V instruction of the same name.

use super::Rule::Own;

family! {
    /// A `payload` is a global in the space that suits it.
    Ray {
        /// `scene, flags, mask, hit group offset, hit group stride, miss index, origin, near, direction, far, payload,
        /// time?`
        TraceRay "trace_ray" Own(11, 12), ANY;
        /// `index, payload`
        ExecuteCallable "execute_callable" Own(2, 2), ANY;
        /// `distance, kind`: whether the hit was accepted.
        ReportIntersection "report_intersection" Own(2, 2), ANY;
        /// Ends the invocation, as does `terminate_ray`; `unreachable` follows.
        IgnoreIntersection "ignore_intersection" Own(0, 0), ANY;
        TerminateRay "terminate_ray" Own(0, 0), ANY;
        /// `address`: the acceleration structure at a `u64`.
        SceneFromAddress "scene_from_address" Own(1, 1), PURE;
    }
}

family! {
    /// The first operand is the address of the query.
    RayQuery {
        /// `query, scene, flags, mask, origin, near, direction, far`
        Initialize "ray_query_initialize" Own(8, 8), UPDATES;
        Proceed "ray_query_proceed" Own(1, 1), UPDATES;
        Terminate "ray_query_terminate" Own(1, 1), UPDATES;
        Confirm "ray_query_confirm" Own(1, 1), UPDATES;
        /// `query, distance`
        Generate "ray_query_generate" Own(2, 2), UPDATES;
        Near "ray_query_near" Own(1, 1), READS;
        Flags "ray_query_flags" Own(1, 1), READS;
        WorldOrigin "ray_query_world_origin" Own(1, 1), READS;
        WorldDirection "ray_query_world_direction" Own(1, 1), READS;
        CandidateBoxOpaque "ray_query_candidate_box_opaque" Own(1, 1), READS;
        /// `query, committed`, as are the rest: the constant 1 for the committed hit, 0 for the candidate.
        IntersectionType "ray_query_intersection_type" Own(2, 2), READS;
        Distance "ray_query_distance" Own(2, 2), READS;
        InstanceCustomIndex "ray_query_instance_custom_index" Own(2, 2), READS;
        InstanceId "ray_query_instance_id" Own(2, 2), READS;
        HitGroupOffset "ray_query_hit_group_offset" Own(2, 2), READS;
        GeometryIndex "ray_query_geometry_index" Own(2, 2), READS;
        PrimitiveIndex "ray_query_primitive_index" Own(2, 2), READS;
        Barycentrics "ray_query_barycentrics" Own(2, 2), READS;
        FrontFace "ray_query_front_face" Own(2, 2), READS;
        ObjectOrigin "ray_query_object_origin" Own(2, 2), READS;
        ObjectDirection "ray_query_object_direction" Own(2, 2), READS;
        /// Gives four rows of three, as does `world_to_object`.
        ObjectToWorld "ray_query_object_to_world" Own(2, 2), READS;
        WorldToObject "ray_query_world_to_object" Own(2, 2), READS;
        VertexPositions "ray_query_vertex_positions" Own(2, 2), READS;
    }
}
