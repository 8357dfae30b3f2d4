// init: 0 0 0
// expect: 0 0 11
// Checks: built-in types used through the library's interfaces.

#include "checks.slangh"

T polynomial<T : IArithmetic>(T x) { return x * x - x / T(2) + -T(3); }
T mask<T : IInteger>(T x) { return (x << 2 | T(1)) & ~T(8); }
int order<T : IComparable>(T a, T b) { return a < b ? -1 : a == b ? 0 : 1; }
float halved<T : IFloat>(T x) { return x.scale(0.5).toFloat(); }

int sum<A : IArray<int>>(A values)
{
    int total = 0;
    for (int at = 0; at < values.getCount(); at++)
        total += values[at];
    return total;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    CHECK(polynomial(i(4)) == 11);
    CHECK(polynomial(float2(f(4), 2)) == float2(11, 0));
    CHECK(mask(int2(i(3), 4)) == int2(5, 17));
    CHECK(order(f(1), 2.0) == -1 && order(u(2), 2u) == 0);
    CHECK(order(float2(f(1), 5), float2(2, 3)) == -1);
    CHECK(order(makeTuple(i(1), 5), makeTuple(1, 3)) == 1);
    CHECK(halved(f(3)) == 1.5);
    CHECK(int.minValue == i(-0x7fffffff - 1) && asuint(float.maxValue) == u(0x7f7fffff));

    int values[3] = { i(1), 2, 3 };
    CHECK(sum(values) == 6 && sum(int2(i(4), 5)) == 9);

    CHECK(!select(i(1) > 0, none, 5).hasValue && select(i(1) > 0, 5, none).value == 5);

    Conditional<int, true> present = i(7);
    Conditional<int, false> absent = i(7);
    CHECK(present.get().value == 7 && !absent.get().hasValue);
}
