// Sums each run of 4,096 values.
static const uint THREADS = 256;
static const uint ITEMS = 16;

StructuredBuffer<float> values;
RWStructuredBuffer<float> sums;
groupshared float partial[THREADS];

[shader("compute")]
[numthreads(THREADS, 1, 1)]
void reduction(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    float sum = 0;
    for (uint item = 0; item < ITEMS; item++)
        sum += values[(group.x * ITEMS + item) * THREADS + thread];
    partial[thread] = sum;
    for (uint distance = THREADS / 2; distance > 0; distance /= 2)
    {
        GroupMemoryBarrierWithGroupSync();
        if (thread < distance)
            partial[thread] += partial[thread + distance];
    }
    if (thread == 0)
        sums[group.x] = partial[0];
}
