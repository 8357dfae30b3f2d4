// init: 0 0 0
// expect: 0 0 26
// Checks: the component-wise functions that the library builds from other ops.

#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    NEAR(log10(f(1000)), 3.0);
    NEAR(exp10(float2(f(2), 0)), float2(100, 1));
    NEAR(degrees(radians(f(30))), 30.0);
    NEAR(sinpi(f(0.5)) + cospi(f(1)) + tanpi(f(0.25)), 1.0);
    NEAR(rcp(f(4)), 0.25);
    NEAR(fmod(f(-7), 4.0), -3.0);
    NEAR(ldexp(f(3), f(2)), 12.0);
    NEAR(ldexp(float2(f(3), 1), int2(i(-1), 3)), float2(1.5, 8));
    CHECK(saturate(float3(f(-1), 0.5, 2)) == float3(0, 0.5, 1));
    CHECK(sign(float3(f(-2), 0, 9)) == int3(-1, 0, 1));
    CHECK(fdim(float2(f(5), 1), float2(3, 2)) == float2(2, 0));
    CHECK(min3(f(2), 1.0, 3.0) == 1 && max3(f(2), 1.0, 3.0) == 3 && median3(f(3), 1.0, 2.0) == 2);
    CHECK(copysign(float2(f(2), -3), float2(asfloat(u(0x80000000)), 1)) == float2(-2, 3));
    CHECK(asuint(nextafter(f(1), 2.0)) == 0x3f800001);
    CHECK(asuint(nextafter(f(-1), 2.0)) == 0xbf7fffff);
    CHECK(isfinite(float3(f(1), asfloat(u(0x7f800000)), asfloat(u(0x7fc00000)))) == bool3(true, false, false));
    CHECK(mad(i(3), 4, 5) == 17);
    CHECK(clamp(int2(i(-5), 9), 0, 7) == int2(0, 7));
    CHECK(select(bool2(i(1) > 0, false), int2(1, 2), int2(3, 4)) == int2(1, 4));

    float whole;
    int exponent;
    CHECK(modf(f(-2.25), whole) == -0.25 && whole == -2);
    CHECK(frexp(f(12), exponent) == 0.75 && exponent == 4);

    CHECK(dot(int3(i(1), 2, 3), int3(4, 5, 6)) == 32);
    CHECK(cross(int3(i(1), 2, 3), int3(4, 5, 6)) == int3(-3, 6, -3));
    CHECK(dst(float4(9, f(2), 3, 9), float4(9, 4, 9, 5)) == float4(1, 8, 3, 5));
    NEAR(lit(f(0.5), 0.5, 2), float4(1, 0.5, 0.25, 1));
    NEAR(lit(f(-0.5), 0.5, 2), float4(1, 0, 0, 1));
}
