// init: 0 0 0
// expect: 0 0 8
#version 460
#extension GL_GOOGLE_include_directive : require
#include "check.glsl"

struct Pair { int a; float b; };
struct Nest { Pair pair; vec2 v[2]; };

const mat3 IDENTITY = mat3(1.0);
shared int sized[gl_WorkGroupSize.x + 1];
shared int asMany[sized.length()];

void main()
{
    int counter = 2 + ZERO;
    CHECK(mat2(counter++) == mat2(2, 0, 0, 2) && counter == 3);
    CHECK(mat3x2(3) == mat3x2(3, 0, 0, 3, 0, 0) && IDENTITY[1] == vec3(0, 1, 0));
    mat3x2 wide = mat3x2(1, 2, 3, 4, 5, 6 + ZERO);
    CHECK(mat3(wide) == mat3(1, 2, 0, 3, 4, 0, 5, 6, 1));
    CHECK(mat2x3(wide) == mat2x3(1, 2, 0, 3, 4, 0));
    vec4 v = vec4(1, 2, 3, 4) + ZERO;
    CHECK(vec3(v) == v.xyz && float(v) == 1 && vec3(v.xy, v.zw).z == 3 && ivec2(mat2(v)).y == 2);

    int[2][3] grid = int[2][3](int[3](1, 2, 3), int[3](4, 5, 6));
    CHECK(grid.length() == 2 && grid[1][0] == 4 && asMany.length() == 2);

    Nest nest = Nest(Pair(1, 2 + ZERO), vec2[](vec2(1), vec2(2)));
    Nest other = nest;
    CHECK(nest == other);
    other.v[1].y = 3;
    CHECK(nest != other && nest.pair == other.pair && nest.v != other.v);
}
