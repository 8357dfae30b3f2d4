// init: 0 0 0
// expect: 0 0 10
#include "check.hlsli"

int boolOrFloat(bool x) { return 1; }
int boolOrFloat(float x) { return 2; }
int pairOrDouble(float2 x) { return 1; }
int pairOrDouble(double x) { return 2; }
int pairOrInts(float2 x) { return 1; }
int pairOrInts(int3 x) { return 2; }
int early(float x) { return 1; }
int callsEarly() { return early(ZERO); }
int early(int x) { return 2; }

// An intrinsic wins over the first. The second is no intrinsic in HLSL.
float rsqrt(float x) { return 42; }
float max3(int a, int b, int c) { return 44; }

enum Plain { First, Second = 5, Third };
static int outer = 9;
static int unset;

struct Counter
{
    int n;
    void step() { n++; }
    int get() { return n; }
};
struct Twice { Counter counter; void step() { counter.step(); counter.step(); } };
static const Counter fixed = { 5 };

struct Box
{
    int v;
    static int made;
    int plus(int = 1);
    int plus(float);
    int operator[](int i) { return v + i; }
};
int Box::made = 2;
int Box::plus(int n) { return v + n + made; }
int Box::plus(float) { return -1; }

static int ticks;
int tick() { return ++ticks; }
static const int firstTick = tick();

void doubled(inout float x) { x = (x + 0.75) * 2; }

[numthreads(1, 1, 1)]
void main()
{
    float four = 4 + ZERO;
    CHECK(boolOrFloat(ZERO) == 1 && pairOrDouble(four) == 1 && pairOrDouble(1.0) == 2);
    CHECK(pairOrInts(float3(1, 2, 3)) == 2);
    CHECK(callsEarly() == 1 && early(ZERO) == 2);
    CHECK(rsqrt(four) < 1 && max3(four, four, four) == 44);

    int i = 7;
    for (int i = 0; i < 3; i++) {}
    for (int outer = 0; outer < 3; outer++) {}
    for (int step = 0; step < 3; step++) {}
    CHECK(i == 7 && outer == 9 && step(1.0, 2.0) == 1);

    float fromEnum = Third;
    CHECK(fromEnum == 6 && unset == 0);

    Twice all[2] = { 1, 2 };
    all[ZERO + 1].step();
    CHECK(all[1].counter.get() == 4 && fixed.get() == 5);

    Box box = { 3 };
    CHECK(box.plus(2) == 7 && box.plus(four) == -1 && box[2] == 5);
    CHECK(firstTick == 1 && firstTick == 1);

    int converted = 1;
    doubled(converted);
    CHECK(converted == 3);
}
