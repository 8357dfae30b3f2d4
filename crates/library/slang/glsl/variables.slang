// GLSL's built-in variables.

@for name; X; builtin in
    | Position; float4; position | PointSize; float; point_size | FragDepth; float; frag_depth
    | Layer; int; layer | ViewportIndex; int; viewport_index | FragStencilRefARB; int; frag_stencil_ref
    | TessLevelOuter; Array<float, 4>; tess_level_outer | TessLevelInner; Array<float, 2>; tess_level_inner
    | PrimitiveShadingRateEXT; int; primitive_shading_rate
property $X gl_$name { ref { return __builtin<$X>($builtin); } }
@end

@list GLSL_INPUTS =
    | VertexIndex; int; vertex_index | InstanceIndex; int; instance_index | BaseVertex; int; base_vertex
    | BaseInstance; int; base_instance | DrawID; int; draw_index | ViewIndex; int; view_index | DeviceIndex; int; device_index
    | PrimitiveID; int; primitive_id | PrimitiveIDIn; int; primitive_id | InvocationID; int; invocation_id
    | TessCoord; float3; tess_coord | PatchVerticesIn; int; patch_vertices
    | FragCoord; float4; frag_coord | FrontFacing; bool; front_facing | PointCoord; float2; point_coord
    | SampleID; int; sample_id | SamplePosition; float2; sample_position | HelperInvocation; bool; helper_invocation
    | FragSizeEXT; int2; frag_size | FragInvocationCountEXT; int; frag_invocation_count | ShadingRateEXT; int; shading_rate
    | BaryCoordEXT; float3; bary_coord | BaryCoordNoPerspEXT; float3; bary_coord_no_perspective
    | NumWorkGroups; uint3; num_workgroups | WorkGroupID; uint3; workgroup_id | GlobalInvocationID; uint3; global_invocation_id
    | LocalInvocationID; uint3; local_invocation_id | LocalInvocationIndex; uint; local_invocation_index
    | NumSubgroups; uint; num_subgroups | SubgroupID; uint; subgroup_id | SubgroupSize; uint; subgroup_size
    | SubgroupInvocationID; uint; subgroup_local_invocation_id
    | InstanceID; int; instance_id | CurrentRayTimeNV; float; current_ray_time | ClusterIDNV; int; cluster_id
    | HitTriangleVertexPositionsEXT; Array<float3, 3>; hit_triangle_vertex_positions
@for name; relation in @LANE_MASKS
@list GLSL_INPUTS = @GLSL_INPUTS | Subgroup${name}Mask; uint4; subgroup_${relation}_mask
@end
@for name; X; builtin in
    | LaunchID; uint3; launch_id | LaunchSize; uint3; launch_size | InstanceCustomIndex; int; instance_custom_index
    | GeometryIndex; int; ray_geometry_index | IncomingRayFlags; uint; incoming_ray_flags | CullMask; uint; cull_mask
    | WorldRayOrigin; float3; world_ray_origin | WorldRayDirection; float3; world_ray_direction
    | ObjectRayOrigin; float3; object_ray_origin | ObjectRayDirection; float3; object_ray_direction
    | RayTmin; float; ray_tmin | RayTmax; float; ray_tmax | HitT; float; ray_tmax | HitKind; uint; hit_kind
    | ObjectToWorld; float4x3; object_to_world | WorldToObject; float4x3; world_to_object
@list GLSL_INPUTS = @GLSL_INPUTS | ${name}EXT; $X; $builtin | ${name}NV; $X; $builtin
@end

@for name; X; builtin in @GLSL_INPUTS
property $X gl_$name { get { return __builtin<$X>($builtin); } }
@end

@for name in @TRANSFORMS
property float3x4 gl_${name}3x4EXT { get { return ${name}3x4(); } }
@end

@for name; value in 2Vertical; 1 | 4Vertical; 2 | 2Horizontal; 4 | 4Horizontal; 8
static const int gl_ShadingRateFlag${name}PixelsEXT = $value;
@end

property uint3 gl_WorkGroupSize { get { return __op(workgroup_size); } }
