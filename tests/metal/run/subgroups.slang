// init: 5 3 8 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 5 3 8 1 0 1 2 2 9 9 8 9 3 5 1 8 11 11 4 11 0 5 0 8 17 17 17 17
// not on wgsl: it has no 64-bit integers.
// not on vulkan: lavapipe lacks the partitioned subgroup operations of WaveMatch.
// Checks: lanes that part in branches and loops, and the operations that Metal has only for other types.

RWStructuredBuffer<int> outputBuffer;

[shader("compute")]
[numthreads(4, 1, 1)]
void computeMain(uint lane : SV_GroupIndex)
{
    int value = outputBuffer[lane];
    bool isOdd = value % 2 == 1;
    outputBuffer[4 + lane] = WavePrefixCountBits(isOdd);
    if (isOdd)
        outputBuffer[8 + lane] = WaveActiveSum(value);
    else
        outputBuffer[8 + lane] = WaveActiveMax(value);
    outputBuffer[12 + lane] = int(WaveReadLaneAt(int64_t(value) << 33, lane ^ 1) >> 33);
    outputBuffer[16 + lane] = WaveMatch(isOdd).x;
    for (uint round = 0; round < 2; round++)
    {
        if (lane / 2 == round)
            outputBuffer[20 + lane] = WavePrefixSum(value);
    }
    outputBuffer[24 + lane] = int(WaveActiveSum(int64_t(value)));
}
