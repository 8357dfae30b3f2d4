// The buffer holds a zero that no compiler can see, the line of a check that failed, and how many checks ran.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Output { int zero; int failedAt; int count; } outputBuffer;

#define ZERO outputBuffer.zero
#define CHECK(holds) check(holds, __LINE__)

void check(bool holds, int at)
{
    if (!holds)
        outputBuffer.failedAt = at;
    outputBuffer.count++;
}
