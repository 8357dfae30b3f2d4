// init: 0 0 0
// expect: 0 0 19
#include "check.hlsli"

struct Padded { double d; float f; };
struct Bits { uint a : 3; uint16_t b : 2; uint c : 4; };
struct Holder { half h; Padded p; half k; };

void updatesUseTheCommonType()
{
    int i = 7 + ZERO;
    i *= 0.5;
    CHECK(i == 3);
    i = -8;
    i /= 2u;
    CHECK(i == 0x7ffffffc);
    int2 v = 7;
    v *= float2(0.5, 1.5);
    CHECK(v.x == 3 && v.y == 10);
}

void literalsTakeTheOtherType()
{
    int i = ZERO - 1;
    CHECK((i & 0xFFFFFFF0) >> 4 == -1 && i / 0x80000000 == 0);
    uint16_t s = 65535 + ZERO;
    CHECK(s + 1 == 0 && s + 1u == 65536 && max(s, 1) + 1 == 0);
    half h = 2048 + ZERO;
    CHECK(h + 1.0f == 2049);
    int64_t least = -2147483648;
    CHECK(least < 0 && (int)2.9999999999 == 2);
    uint64_t wide = 65536 * 65536;
    CHECK(wide >> 32 == 1);
    double tenth = 0.1, third = 1.0 / 3.0, rounded = float(0.1);
    CHECK(tenth == 0.1l && third == 1.0l / 3.0l && rounded != 0.1l);
}

void integers()
{
    uint16_t small = 1 + ZERO;
    int negative = ZERO - 2;
    CHECK(small + negative > 0);
    int one = 1 + ZERO;
    CHECK(one << 33 == 2 && one << (34 + ZERO) == 4 && small << 17 == 2);
    CHECK(~(ZERO == 0) == -2);
    CHECK(sizeof(bool) == 4 && sizeof(Padded) == 16 && sizeof(Holder) == 32 && sizeof(int) - 5 > 0);
    unsigned int const all = -1;
    min16float coarse = 1.5;
    CHECK(all > 0 && coarse == 1.5);
}

void order()
{
    int i = ZERO, a[2] = { 7, 7 };
    a[i++] = i;
    CHECK(a[0] == 0);
    i = 0;
    a[i] = ++i;
    CHECK(a[1] == 1);
}

[numthreads(1, 1, 1)]
void main()
{
    updatesUseTheCommonType();
    literalsTakeTheOtherType();
    integers();
    order();
    CHECK(round(0.5 + ZERO) == 0 && round(2.5 + ZERO) == 2 && round(3.5 + ZERO) == 4);
    CHECK(determinant(int2x2(1, 2, 3, 4 + ZERO)) / 4 == -0.5 && sizeof(Bits) == 12);
    CHECK(WaveActiveAllEqual(int2(1, 2)).y);
}
