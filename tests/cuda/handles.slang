// On CUDA and the CPU a handle is the resource itself, wherever it is kept.
interface ISource
{
    float read(uint index);
}

struct Scaled : ISource
{
    float factor;
    StructuredBuffer<float>.Handle values;
    float read(uint index) { return factor * values[index]; }
}

struct Constant : ISource
{
    ConstantBuffer<float2>.Handle pair;
    float read(uint index) { return (*pair)[index]; }
}

uniform StructuredBuffer<float>.Handle input;
uniform ConstantBuffer<float2>.Handle pair;
uniform RWStructuredBuffer<float>.Handle output;
RWStructuredBuffer<Scaled> kept;
AppendStructuredBuffer<float> queue;
[SpecializationConstant] const float factor = 10;

[shader("compute")]
[numthreads(2, 1, 1)]
void handles(uint thread : SV_GroupIndex)
{
    kept[thread] = Scaled(factor + thread, input);
    ISource source = Constant(pair);
    if (thread == 1)
        source = Scaled(3, input);
    DeviceMemoryBarrierWithGroupSync();
    output[thread] = kept[1 - thread].read(thread);
    output[2 + thread] = source.read(thread);
    queue.Append(7);
}
