// The buffer holds a zero that no compiler can see, the line of a check that failed, and how many checks ran.
RWStructuredBuffer<int> outputBuffer;

#define ZERO outputBuffer[0]
#define CHECK(holds) check(holds, __LINE__)

void check(bool holds, int at)
{
    if (!holds)
        outputBuffer[1] = at;
    outputBuffer[2]++;
}
