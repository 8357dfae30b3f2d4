// Vertex and fragment functions with every kind of input and output.
// has: [[clip_distance]] [2]
// has: [[user(TEXCOORD_2)]]
// has: [[user(INDEX), flat]]
// has: [[user(COLOR), centroid_no_perspective]]
// has: [[depth(greater)]]
// has: [[color(1)]]
// has: [[function_constant(4)]]
// has: [[amplification_id]]
// has: interpolate_at_centroid()
// has: if (!is_discarded)

struct Varyings
{
    float4 position : SV_Position;
    float2x2 frame : TEXCOORD1;
    nointerpolation int index : INDEX;
    centroid noperspective float3 color : COLOR;
    float2 uv : UV;
    float clip[2] : SV_ClipDistance;
    uint layer : SV_RenderTargetArrayIndex;
}

struct Targets
{
    float4 color : SV_Target0;
    float depth : SV_DepthGreaterEqual;
    uint coverage : SV_Coverage;
}

[vk::constant_id(4)] const float exposure = 1.5;
[vk::input_attachment_index(1)] SubpassInput<float4> previous;
RWStructuredBuffer<uint> counts;
RasterizerOrderedTexture2D<float4> ordered;

[shader("vertex")]
Varyings vertexMain(float4x4 model : MODEL, float3 position : POSITION, uint vertex : SV_VertexID,
                    uint instance : SV_InstanceID, uint view : SV_ViewID)
{
    Varyings result = {};
    result.position = mul(model, float4(position, 1));
    result.frame = float2x2(model);
    result.index = vertex + instance;
    result.clip = { position.x, position.y };
    result.layer = view;
    return result;
}

[shader("fragment")]
Targets fragmentMain(Varyings input, bool isFront : SV_IsFrontFace, uint sample : SV_SampleIndex,
                     uint coverage : SV_Coverage, uint primitive : SV_PrimitiveID, float3 weights : SV_Barycentrics)
{
    if (input.clip[1] > 1)
        discard;
    InterlockedAdd(counts[primitive], 1);
    ordered[uint2(input.position.xy)] += 1;
    float2 uv = mul(input.frame, EvaluateAttributeAtCentroid(input.uv) + ddx(input.uv));
    float4 color = float4(input.color * weights, uv.x) * exposure + previous.SubpassLoad();
    return { isFront && !IsHelperLane() ? color : -color, input.position.z + input.index, coverage >> sample };
}
