// Counts bytes: first within each workgroup, then for all.
static const uint BINS = 256;
static const uint ITEMS = 16;

StructuredBuffer<uint> words;
RWStructuredBuffer<uint> counts;
groupshared uint groupCounts[BINS];

[shader("compute")]
[numthreads(BINS, 1, 1)]
void histogram(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    groupCounts[thread] = 0;
    GroupMemoryBarrierWithGroupSync();
    for (uint item = 0; item < ITEMS; item++)
    {
        uint word = words[(group.x * ITEMS + item) * BINS + thread];
        for (uint shift = 0; shift < 32; shift += 8)
            InterlockedAdd(groupCounts[(word >> shift) & 0xff], 1);
    }
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(counts[thread], groupCounts[thread]);
}
