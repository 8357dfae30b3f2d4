// init: 2147483647 -2147483648 65535 127 0 0 0 0
// expect: -2147483648 -2147483648 1 -128 -2 1 -2147483647 3
// Checks: integers of every width wrap, although overflow is undefined in C++ and narrow ones are promoted there.

RWStructuredBuffer<int> outputBuffer;

[shader("compute")]
[numthreads(1, 1, 1)]
void computeMain()
{
    int high = outputBuffer[0], low = outputBuffer[1];
    uint16_t wide = uint16_t(outputBuffer[2]);
    int8_t narrow = int8_t(outputBuffer[3]);
    outputBuffer[0] = high + 1;
    outputBuffer[1] = -low;
    outputBuffer[2] = int(wide * wide);
    outputBuffer[3] = int(narrow + int8_t(1));
    outputBuffer[4] = high << 1;
    outputBuffer[5] = high + 1 < high ? 1 : 0;
    outputBuffer[6] = (int2(high, low) + int2(2, 0)).x;
    outputBuffer[7] = int((uint16_t2(wide) * uint16_t2(wide - 2, 1)).x);
}
