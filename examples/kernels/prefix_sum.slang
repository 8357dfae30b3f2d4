// The inclusive prefix sums of each run of 1,024 values, for subgroups of any size.
static const uint THREADS = 256;

StructuredBuffer<uint4> values;
RWStructuredBuffer<uint4> sums;
groupshared uint waveTotals[THREADS];

[shader("compute")]
[numthreads(THREADS, 1, 1)]
void prefix_sum(uint3 id : SV_DispatchThreadID, uint thread : SV_GroupIndex)
{
    uint4 own = values[id.x];
    own.y += own.x;
    own.z += own.y;
    own.w += own.z;

    uint before = WavePrefixSum(own.w);
    uint wave = thread / WaveGetLaneCount();
    if (WaveGetLaneIndex() == WaveGetLaneCount() - 1)
        waveTotals[wave] = before + own.w;
    GroupMemoryBarrierWithGroupSync();

    for (uint earlier = 0; earlier < wave; earlier++)
        before += waveTotals[earlier];
    sums[id.x] = own + before;
}
