// The textured, lit mesh that `cargo xtask draw` checks.

struct Camera
{
    float3x4 model;
    float4x4 projection;
}

struct Light
{
    float3 direction;
    float ambient;

    float shade(float3 normal)
    {
        return lerp(ambient, 1.0, max(dot(normalize(normal), direction), 0.0));
    }
}

struct Material
{
    Texture2D<float4> albedo;
    SamplerState filter;
}

ConstantBuffer<Camera> camera;
ConstantBuffer<Light> light;
ParameterBlock<Material> material;

struct Vertex
{
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
}

struct Fragment
{
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
}

[shader("vertex")]
Fragment vertexMain(Vertex input)
{
    float3 world = mul(camera.model, float4(input.position, 1.0));
    Fragment output;
    output.position = mul(camera.projection, float4(world, 1.0));
    output.normal = mul((float3x3)camera.model, input.normal);
    output.uv = input.uv;
    return output;
}

[shader("fragment")]
float4 fragmentMain(Fragment input) : SV_Target
{
    float4 colour = material.albedo.Sample(material.filter, input.uv);
    return float4(colour.rgb * light.shade(input.normal), colour.a);
}
