// init: 0 0 0 0 0 0
// expect: 6 4 3 30 1 8
// not on wgsl: its group-shared memory has no atomics on floats.
// Checks: atomics on group-shared memory, on a vector's component and on floats, and an exchange that cannot fail.

RWStructuredBuffer<uint3> outputBuffer;
groupshared uint total;
groupshared float weight;

[shader("compute")]
[numthreads(4, 1, 1)]
void computeMain(uint index : SV_GroupIndex)
{
    if (index == 0)
    {
        total = 0;
        weight = 0;
    }
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(total, index);
    InterlockedAdd(weight, 7.5);
    InterlockedAdd(outputBuffer[0].y, 1);
    InterlockedMax(outputBuffer[0].z, index);
    uint found;
    InterlockedCompareExchange(outputBuffer[1].z, 0, 8, found);
    if (found == 0)
        InterlockedAdd(outputBuffer[1].y, 1);
    GroupMemoryBarrierWithGroupSync();
    if (index == 0)
    {
        outputBuffer[0].x = total;
        outputBuffer[1].x = uint(weight);
    }
}
