// init: 0 0 0
// expect: 0 0 14
#include "check.hlsli"

struct Pair { int a; int b; };
struct Mixed { float2 v; int i; bool b; uint u[2]; };
struct Derived : Pair { float c; };

void scalarsFillEverything()
{
    Pair pair = (Pair)-1;
    CHECK(pair.a == -1 && pair.b == -1);
    Mixed mixed = (Mixed)(2.5 + ZERO);
    CHECK(mixed.v.y == 2.5 && mixed.i == 2 && mixed.b && mixed.u[1] == 2);
    int counter = 3;
    Derived derived = (Derived)(counter++);
    CHECK(derived.b == 3 && derived.c == 3 && counter == 4);
    Pair pairs[2] = (Pair[2])4;
    CHECK(pairs[1].b == 4);
}

void castsTakeScalarsInOrder()
{
    Pair pair = (Pair)int2(3, 4);
    CHECK(pair.b == 4 && ((float2)pair).y == 4 && (int)pair == 3);
    Mixed mixed = { 1, 2, 3, 4, 5, 6 };
    CHECK(((Pair)mixed).b == 2 && ((int4)mixed).w == 1);
    int six[6] = { 1, 2, 3, 4, 5, 6 };
    int grid[2][3] = (int[2][3])six;
    CHECK(grid[1][0] == 4);
}

void listsAreFlattened()
{
    Mixed mixed = { 1, float2(2, 3), { 0, 5 }, 6 };
    CHECK(mixed.v.y == 2 && mixed.i == 3 && !mixed.b && mixed.u[0] == 5);
    float2 uneven[2] = { { 1 }, { 2, 3, 4 } };
    CHECK(uneven[0].y == 2);
    float4 v = float4(1, 2, 3, 4);
    float counted[] = { v + ZERO, 5 };
    CHECK(counted[3] == 4 && sizeof(counted) == 20);
}

void shapesAreCut()
{
    float4 v = float4(1, 2, 3, 4) + ZERO;
    float3 shorter = v;
    CHECK(shorter.z == 3 && (float)v == 1 && (shorter + v).z == 6 && dot(v, shorter) == 14);
    float2x2 square = v;
    float4 back = square;
    CHECK(square[0][1] == 2 && back.z == 3);
    float3x3 m = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
    float2x2 corner = m;
    CHECK(corner[1][1] == 5 && mul(m, v).y == 32 && mul(float2(1, 2), m).z == 15);
}

void bitsAreKept()
{
    uint3 low, high;
    asuint(double3(1, 2, -2) + ZERO, low, high);
    CHECK(all(low == 0) && high.x == 0x3FF00000 && high.z == 0xC0000000 && asuint(2.0f) == high.y && vk::SubgroupScope == 3);
}

[numthreads(1, 1, 1)]
void main()
{
    scalarsFillEverything();
    castsTakeScalarsInOrder();
    listsAreFlattened();
    shapesAreCut();
    bitsAreKept();
}
