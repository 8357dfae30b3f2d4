// init: 0 0 0
// expect: 0 0 8
#version 460
#extension GL_GOOGLE_include_directive : require
#include "check.glsl"

#if !GL_KHR_shader_subgroup_basic || defined(GL_OES_texture_3D)
#error These are the extensions of another profile.
#endif

int global;

void addToBoth(inout int a, inout int b) { a += 1; b += 10; }
int writeAndLook(inout int a) { a = 5; return global; }
void giveThree(out int a) { a = 3; }

int intOrFloat(int x) { return 1; }
int intOrFloat(float x) { return 2; }
int pairOrDouble(vec2 x) { return 1; }
int pairOrDouble(double x) { return 2; }
int early(float x) { return 1; }
int callsEarly() { return early(ZERO); }
int early(int x) { return 2; }

// GLSL has no functions of these names.
float saturate(double x) { return 42; }
float mul(float a, float b) { return 46; }

void main()
{
    int x = ZERO;
    addToBoth(x, x);
    CHECK(x == 10);
    global = 1;
    CHECK(writeAndLook(global) == 1 && global == 5);
    float converted;
    giveThree(converted);
    CHECK(converted == 3);

    CHECK(intOrFloat(1u) == 2 && pairOrDouble(converted) == 2);
    CHECK(dot(ivec2(1, 2), ivec2(3, 4 + ZERO)) / 2 == 5.5 && abs(3u + ZERO) / 2 == 1.5 && mix(1, 4, 1 + ZERO) / 8 == 0.5);
    CHECK(callsEarly() == 1 && early(ZERO) == 2);
    CHECK(saturate(converted) == 42 && mul(2, 3) == 46);
    CHECK(VULKAN == 100 && GL_core_profile == 1);
}
