// init: 0 0 0
// expect: 0 0 15
// Checks: products, transposes and determinants of every element type, and functions applied by row.

#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let wide = int2x3(i(1), 2, 3, 4, 5, 6);
    let tall = transpose(wide);
    CHECK(tall == int3x2(1, 4, 2, 5, 3, 6));
    CHECK(mul(wide, tall) == int2x2(14, 32, 32, 77));
    CHECK(mul(wide, int3(1, 0, 2)) == int2(7, 16));
    CHECK(mul(int2(1, 2), wide) == int3(9, 12, 15));

    let real = float2x3(wide);
    CHECK(mul(real, transpose(real)) == float2x2(14, 32, 32, 77));
    CHECK(mul(real, float3(1, 0, 2)) == float2(7, 16));
    CHECK(mul(float2(1, 2), real) == float3(9, 12, 15));
    CHECK(mul(real, 2.0) == real + real);

    CHECK(determinant(int2x2(i(1), 2, 3, 4)) == -2);
    CHECK(determinant(int3x3(i(2), 0, 1, 1, 3, 2, 1, 1, 4)) == 18);
    CHECK(determinant(int4x4(i(1), 2, 3, 4, 5, 6, 7, 9, 2, 6, 4, 8, 3, 1, 1, 2)) == 46);

    CHECK(max(real, float2x3(3.5)) == float2x3(3.5, 3.5, 3.5, 4, 5, 6));
    CHECK(abs(-wide) == wide);
    CHECK(floor(real * 0.5) == float2x3(0, 1, 1, 2, 2, 3));
    CHECK(any(wide > 5) && !all(wide > 1));
}
