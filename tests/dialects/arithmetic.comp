// init: 0 0 0
// expect: 0 0 10
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "check.glsl"

void main()
{
    mat2 a = mat2(1, 2, 3, 4), b = mat2(5, 6, 7, 8 + ZERO);
    CHECK((a * b)[0][1] == 34 && (a * vec2(1, 2)).x == 7 && (vec2(1, 2) * a).x == 5);
    CHECK(2.0 * a == mat2(2, 4, 6, 8) && a * 2 == a + a);
    a *= b;
    b *= 2.0;
    CHECK(a[1][0] == 31 && b[0][1] == 12);

    CHECK(0xFFFFFFFF == -1 && 0xFFFFFFFF >> 4 == -1 && 0x80000000 < 0 && 1l << 40 > 0 && 65535us + 1us == 0us);
    double tenth = 0.1, third = 1.0 / 3.0;
    CHECK(tenth == 0.1lf && third == 1.0lf / 3.0lf);
    CHECK((ZERO - 7) % 3 == 2 && (ZERO + 7) % 3 == 1);
    CHECK(sign(ZERO - 2.5) / 2 == -0.5);
    CHECK(!(true ^^ ZERO == 0) && (false ^^ true || false) && (true ^^ true && false));
    CHECK(mix(1.0, 4.0, 1 + ZERO) == 4 && mix(1, 4, ZERO == 0) / 8 == 0);
    bool tested;
    if (tested = ZERO == 0)
        CHECK(__VERSION__ == 460);
}
