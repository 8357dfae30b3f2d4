// init: 0 0 0
// expect: 0 0 12
// Checks: GLSL's operators and functions.

import glsl;
#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    mat2 m = mat2(f(1), 2, 3, 4);
    CHECK(m * vec2(1, 10) == vec2(31, 42));
    CHECK(vec2(1, 10) * m == vec2(21, 43));
    CHECK((m * mat2(0, 1, 2, 0))[0] == vec2(3, 4));
    CHECK(outerProduct(vec2(f(1), 2), vec2(10, 100))[1] == vec2(100, 200));
    NEAR(inverse(m)[0], vec2(-2, 1));
    CHECK(vec2(f(1), 2) != vec2(1, 3));
    NEAR(mod(f(-7), 4.0), 1.0);
    CHECK(mix(vec2(f(1), 2), vec2(3, 4), lessThan(ivec2(i(0), 9), ivec2(5))) == vec2(3, 2));
    CHECK(findMSB(i(-9)) == 3 && findLSB(u(0)) == -1);

    uint carry, high, low;
    CHECK(uaddCarry(u(0xffffffff), 2u, carry) == 1 && carry == 1);
    CHECK(usubBorrow(u(1), 2u, carry) == 0xffffffff && carry == 1);
    umulExtended(u(0x80000001), 6u, high, low);
    CHECK(high == 3 && low == 6);
}
