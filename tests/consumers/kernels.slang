// Kernels whose plain translation one of the consumers refuses.

RWStructuredBuffer<uint> data;
RWStructuredBuffer<float> reals;
RWStructuredBuffer<uint64_t> longs;
RWTexture2D<float4> picture;
RWTexture2D<float2> motion;
RWTexture2D<uint> counts[3];
RWStructuredBuffer<uint> buffers[3];
[vk::constant_id(0)] const uint parts = 0;
[vk::constant_id(1)] const int wide = 40;
[vk::constant_id(2)] const float huge = 1e30;

struct Stack { uint items[40]; uint size; };
static Stack everyones;

[noinline] void push(inout Stack stack, uint item) { stack.items[stack.size++] = item; if (item > 3) return; stack.size++; }
[noinline] uint share(uint all, uint among) { return among != 0 ? all / among : 0; }
[noinline] int signedShare(int all, int among) { return among != 0 ? all % among : 0; }
[noinline] uint pick(uint pair[2][3], uint row) { uint sum = 0; for (int i = 0; i < 3; i++) sum += pair[row][i]; return sum; }
[noinline] void remember(uint item) { everyones.items[everyones.size++] = item; }

[noinline]
uint follow(uint at)
{
    while (data[7] != at)
    {
        switch (at)
        {
        case 0: return 1;
        default: at = data[at]; break;
        }
    }
    return 0;
}

[shader("compute")] [numthreads(1, 1, 1)]
void jumps()
{
    for (uint i = 1; i < data[0]; i++)
    {
        switch (data[i])
        {
        case 0: continue;
        case 1: data[i] = 5;
        case 2: if (data[2] > 1) return; else continue;
        default: data[i] = follow(i);
        }
        data[i + 100] = 1;
    }
}

[shader("compute")] [numthreads(1, 1, 1)]
void stores()
{
    Stack stack = {};
    push(stack, data[0]);
    remember(data[1]);
    remember(data[2]);
    float4x4 table = reals[0];
    table[data[1]][data[2]] = 1;
    table[data[3]] = 2;
    float4 rows[50] = {};
    rows[data[1]][data[4]] = 3;
    reals[0] = table[data[5]][data[6]] + rows[data[7]].y + stack.items[data[8]] + everyones.items[data[9]];
}

[shader("compute")] [numthreads(1, 1, 1)]
void faultsThatNeverRun()
{
    uint pair[2][3] = { { 1, 2, data[1] }, { 4, 5, 6 } };
    data[0] = share(data[1], 0) + share(data[2], 3) + signedShare(data[3], 0) + signedShare(data[4], 2);
    for (uint i = 0; i < 3; i++)
        if (data[i] > 0)
            data[i] = data[5] / i + pick(pair, 0);
    if (data[6] > 0)
        data[6] = pick(pair, 2);
}

[shader("compute")] [numthreads(1, 1, 1)]
void overridesThatNeverRun()
{
    uint pair[2] = { data[1], data[2] };
    if (parts > 0)
        data[0] = 100 / parts + data[1] % parts + (data[2] << wide) + (1 << wide) + pair[wide];
    if (wide < 0)
        reals[0] = huge * huge + clamp(reals[1], huge, 1) + smoothstep(huge, huge, reals[2]) + log(float(parts));
}

[shader("compute")] [numthreads(1, 1, 1)]
void extremes()
{
    reals[0] = clamp(reals[1], -3.402823466e+38, 3.402823466e+38) * 7.038531e-26 + 1e-45;
    if (data[0] > 0)
        reals[1] = sqrt(-1.0) + log(0.0) + 1.0 / 0.0 + float(int(1e20)) + normalize(float2(0)).x + acos(2.0);
    data[1] = isnan(reals[2] * 2) + isinf(reals[3]);
}

[shader("compute")] [numthreads(1, 1, 1)]
void endless() { while (true) data[0]++; }

[shader("compute")] [numthreads(1, 1, 1)]
void wideNumbers() { longs[longs[1]] = clamp(longs[2] >> 32, 11, 23) << longs[3]; uint2 pair = data[0]; data[1] = pair[longs[4]]; }

[shader("compute")] [numthreads(8, 8, 1)]
void onlyWrites(uint2 at : SV_DispatchThreadID) { picture[at] = 1; }

[shader("compute")] [numthreads(8, 8, 1)]
void onlyReads(uint2 at : SV_DispatchThreadID) { reals[at.x] = motion[at].y; }

[shader("compute")] [numthreads(1, 1, 1)]
void chosenResources()
{
    InterlockedAdd(buffers[data[0]][1], buffers[data[1]][2]);
    counts[data[2]][uint2(1)] = buffers[data[3]].getCount();
}

struct Grid { int cells[3][3]; float4x4 turn; };
RWStructuredBuffer<Grid> grids;
ConstantBuffer<Grid> fixedGrid;

[shader("compute")] [numthreads(1, 1, 1)]
void twoSubscripts()
{
    grids[1] = fixedGrid;
    grids[0].cells[1][data[0]] = int(grids[2].turn[data[1]][data[2]]);
    InterlockedAdd(grids[0].cells[2][1], grids[3].cells[data[3]][0]);
}

[shader("compute")] [numthreads(4, 1, 1)]
void sameTexelForAll() { reals[0] = picture[uint2(0)].x; }
