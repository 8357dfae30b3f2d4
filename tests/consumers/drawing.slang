// Vertex and fragment shaders whose plain translation one of the consumers refuses.

struct Light { float2 colour; float range[2]; };
struct Object { float2x2 turn; Light lights[2]; };
[[vk::push_constant]] ConstantBuffer<Object> object;

RWStructuredBuffer<float4> corners;
Texture1D ramp;
Texture2D picture;
Texture2DArray layers;
Texture2D pictures[3];
Texture2D everything[] : register(t0, space1);
SamplerState smooth;
SamplerState samplers[2];

[noinline] float4 corner(uint i) { return corners[i]; }

[shader("vertex")]
float4 onlyReads(uint i : SV_VertexID) : SV_Position { return corner(i) + corner(i + 1); }

[shader("vertex")]
float4 pushed(float2 place : POSITION, uint i : SV_InstanceID) : SV_Position
{
    Light light = object.lights[i];
    return float4(mul(object.turn, place) + object.turn[i], light.colour[i], object.lights[1].range[i]);
}

[shader("fragment")]
float4 lines(float u : U) : SV_Target
{
    return ramp.Sample(smooth, u, 1) + ramp.SampleBias(smooth, u, 2) + ramp.SampleGrad(smooth, u, 1, 2, -1);
}

[shader("fragment")]
float4 offsets(float2 uv : UV, nointerpolation int2 step : STEP) : SV_Target
{
    return picture.Gather(smooth, uv, int2(12, 0)) + layers.GatherRed(smooth, uv.xyx, step)
        + layers.Load(step.xyxy, int2(9, -1)) + picture.GatherRed(smooth, uv, step, int2(1), int2(20), -step);
}

[shader("fragment")]
float4 sampledInLoops(float2 uv : UV) : SV_Target
{
    float4 sum = 0;
    while (sum.x < uv.x)
        sum += picture.Sample(smooth, uv + sum.xy);
    return sum;
}

[shader("fragment")]
float4 chosen(float2 uv : UV, nointerpolation uint i : I) : SV_Target
{
    float4 sum = 0;
    for (uint j = 0; j < 3; j++)
        sum += pictures[j].Sample(samplers[i], uv);
    return sum;
}

[shader("fragment")]
float4 unbounded(nointerpolation uint i : I) : SV_Target { return everything[NonUniformResourceIndex(i)].Load(0); }

[shader("fragment")]
half4 halves(half4 colour : COLOR) : SV_Target { return colour * colour; }

[shader("fragment")]
void writes(float4 place : SV_Position)
{
    [flatten] if (place.x > 1) corners[0] = corner(1);
    AllMemoryBarrier();
}

[shader("fragment")]
float4 generatedFirst(bool isFront : SV_IsFrontFace, uint primitive : SV_PrimitiveID, uint sample : SV_SampleIndex, float4 colour : COLOR) : SV_Target
{
    return isFront ? colour : primitive + sample;
}
