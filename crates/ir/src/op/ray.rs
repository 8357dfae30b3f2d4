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
        ClusterId "ray_query_cluster_id" Own(2, 2), READS;
        IsSphere "ray_query_is_sphere" Own(2, 2), READS;
        SpherePosition "ray_query_sphere_position" Own(2, 2), READS;
        SphereRadius "ray_query_sphere_radius" Own(2, 2), READS;
        IsLss "ray_query_is_lss" Own(2, 2), READS;
        LssPositions "ray_query_lss_positions" Own(2, 2), READS;
        LssRadii "ray_query_lss_radii" Own(2, 2), READS;
        LssHitValue "ray_query_lss_hit_value" Own(2, 2), READS;
    }
}

family! {
    /// Shader execution reordering. `hit` is the address of a hit object, a `ray` is `origin, near, direction, far`,
    /// and `attributes` is a global in `Space::HitObjectAttribute`.
    HitObject {
        /// `hit`, then the operands of `trace_ray`.
        TraceRay "hit_object_trace_ray" Own(12, 13), ANY;
        /// `hit, scene, instance, primitive, geometry, kind, hit group offset, hit group stride?, ray, attributes,
        /// time?`. Without a stride, the offset is the record's index. Only NVIDIA's extension has it.
        RecordHit "hit_object_record_hit" Own(13, 14), UPDATES;
        /// `hit, flags, miss index, ray, time?`
        RecordMiss "hit_object_record_miss" Own(7, 8), UPDATES;
        /// `hit, query, record index, attributes, kind?`
        RecordQuery "hit_object_record_query" Own(4, 5), UPDATES;
        RecordEmpty "hit_object_record_empty" Own(1, 1), UPDATES;
        /// `hit, index`
        SetRecordIndex "hit_object_set_record_index" Own(2, 2), UPDATES;
        /// `hit, payload`
        Execute "hit_object_execute" Own(2, 2), ANY;
        /// `hit?, hint?, hint bits?`
        Reorder "hit_object_reorder" Own(1, 3), ANY;
        /// `hit, attributes`: writes the latter.
        Attributes "hit_object_attributes" Own(2, 2), UPDATES;
        /// `hit`, as are the rest.
        IsEmpty "hit_object_is_empty" Own(1, 1), READS;
        IsHit "hit_object_is_hit" Own(1, 1), READS;
        IsMiss "hit_object_is_miss" Own(1, 1), READS;
        Flags "hit_object_flags" Own(1, 1), READS;
        Near "hit_object_near" Own(1, 1), READS;
        Far "hit_object_far" Own(1, 1), READS;
        Time "hit_object_time" Own(1, 1), READS;
        WorldOrigin "hit_object_world_origin" Own(1, 1), READS;
        WorldDirection "hit_object_world_direction" Own(1, 1), READS;
        ObjectOrigin "hit_object_object_origin" Own(1, 1), READS;
        ObjectDirection "hit_object_object_direction" Own(1, 1), READS;
        ObjectToWorld "hit_object_object_to_world" Own(1, 1), READS;
        WorldToObject "hit_object_world_to_object" Own(1, 1), READS;
        InstanceCustomIndex "hit_object_instance_custom_index" Own(1, 1), READS;
        InstanceId "hit_object_instance_id" Own(1, 1), READS;
        GeometryIndex "hit_object_geometry_index" Own(1, 1), READS;
        PrimitiveIndex "hit_object_primitive_index" Own(1, 1), READS;
        Kind "hit_object_kind" Own(1, 1), READS;
        RecordIndex "hit_object_record_index" Own(1, 1), READS;
        RecordHandle "hit_object_record_handle" Own(1, 1), READS;
        VertexPositions "hit_object_vertex_positions" Own(1, 1), READS;
        ClusterId "hit_object_cluster_id" Own(1, 1), READS;
        IsSphere "hit_object_is_sphere" Own(1, 1), READS;
        SpherePosition "hit_object_sphere_position" Own(1, 1), READS;
        SphereRadius "hit_object_sphere_radius" Own(1, 1), READS;
        IsLss "hit_object_is_lss" Own(1, 1), READS;
        LssPositions "hit_object_lss_positions" Own(1, 1), READS;
        LssRadii "hit_object_lss_radii" Own(1, 1), READS;
    }
}
