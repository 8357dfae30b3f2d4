// The pull of gravity on each body from all the others. A body is a position and a mass.
static const float SOFTENING = 0.01;

StructuredBuffer<float4> bodies;
RWStructuredBuffer<float4> accelerations;

[shader("compute")]
[numthreads(128, 1, 1)]
void nbody(uint3 id : SV_DispatchThreadID, uniform uint count)
{
    float3 position = bodies[id.x].xyz;
    float3 acceleration = 0;
    for (uint other = 0; other < count; other++)
    {
        float4 body = bodies[other];
        float3 offset = body.xyz - position;
        float nearness = rsqrt(dot(offset, offset) + SOFTENING);
        acceleration += offset * (body.w * nearness * nearness * nearness);
    }
    accelerations[id.x] = float4(acceleration, 0);
}
