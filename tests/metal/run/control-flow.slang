// init: 7 0 0 0 0
// expect: 7 21 34 112 9
// Checks: values that change places in a loop, a `continue` that skips to a step with effects, and deep exits.

RWStructuredBuffer<int> outputBuffer;

[shader("compute")]
[numthreads(1, 1, 1)]
void computeMain()
{
    int count = outputBuffer[0], a = 1, b = 1;
    for (int i = 0; i < count; i++)
    {
        int next = a + b;
        a = b;
        b = next;
    }
    outputBuffer[1] = a;
    outputBuffer[2] = b;
    int sum = 0;
    for (int i = 0; i < count; outputBuffer[4]++, i++)
    {
        switch (i % 3)
        {
        case 0:
            continue;
        case 1:
            sum += 50;
        default:
            sum += i;
        }
    }
    outputBuffer[3] = sum;
    outer: while (true)
    {
        for (int j = 0; j < count; j++)
        {
            if (++outputBuffer[4] == 9)
                break outer;
        }
    }
}
