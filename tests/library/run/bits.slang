// init: 0 0 0
// expect: 0 0 18
// not on wgsl: it has no doubles.
// not on metal: it has no doubles.
// Checks: bit counts, fields, views and packing.

#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    CHECK(countbits(uint2(u(0xf0f0), 1)) == uint2(8, 1));
    CHECK(firstbitlow(u(0x50)) == 4 && firstbithigh(u(0x50)) == 6);
    CHECK(reversebits(u(3)) == 0xc0000000);
    CHECK(bitfieldExtract(i(0x0f00), 8, 4) == -1);
    CHECK(bitfieldInsert(u(0xffff), 0u, 4, 8) == 0xf00f);
    CHECK(asuint(float2(f(1), -2)) == uint2(0x3f800000, 0xc0000000));
    CHECK(f32tof16(float2(f(1), -2)) == uint2(0x3c00, 0xc000));
    CHECK(f16tof32(u(0xabcd3800)) == 0.5);

    uint low, high;
    asuint(asdouble(u(7), 0x40000000), low, high);
    CHECK(low == 7 && high == 0x40000000);

    CHECK(unpack_s8s32(u(0x80ff7f01)) == int4(1, 127, -1, -128));
    CHECK(unpack_u8u32(u(0x80ff7f01)) == uint4(1, 127, 255, 128));
    CHECK(pack_s8(int4(i(1), -1, 258, -128)) == 0x8002ff01);
    CHECK(pack_clamp_s8(int4(i(300), -300, 5, -1)) == 0xff05807f);
    CHECK(pack_clamp_u8(int4(i(300), -300, 5, 255)) == 0xff0500ff);
    CHECK(packUnorm4x8(float4(f(0), 1, 2, -1)) == 0x00ffff00);
    CHECK(unpackHalf2x16ToFloat(u(0xc0003c00)) == float2(1, -2));
    CHECK(dot4add_i8packed(u(0xff010203), 0x02020202, 1) == 11);
    CHECK(dot4add_u8packed(u(0xff010203), 0x02020202, 1) == 523);
}
