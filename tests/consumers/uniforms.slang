// OpenGL links uniforms by name, and each stage has parameters of its own.

struct Placement { float4 offset; };
struct Tint { float3 colour; float alpha; };

[shader("vertex")]
float4 place(float4 at : POSITION, uniform float scale, uniform Sampler2D map, uniform ConstantBuffer<Placement> own) : SV_Position
{
    return at * scale + map.SampleLevel(at.xy, 0) + own.offset;
}

[shader("fragment")]
float4 shade(uniform float scale, uniform float alpha, uniform ConstantBuffer<Tint> own, uniform SamplerCube map) : SV_Target
{
    return map.Sample(own.colour) * scale + alpha;
}
