// init: 0 0 0
// expect: 0 0 6
// Checks: atomic functions and Atomic<T> on shared memory.

#include "checks.slangh"

groupshared int plain;
groupshared Atomic<uint> counter;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    int old;
    plain = i(5);
    InterlockedAdd(plain, 3, old);
    CHECK(old == 5 && plain == 8);
    InterlockedMin(plain, -2);
    InterlockedCompareExchange(plain, -2, 6, old);
    CHECK(old == -2 && plain == 6);
    InterlockedCompareStore(plain, 0, 9);
    CHECK(plain == 6);

    counter.store(u(10));
    CHECK(counter.increment() == 10 && counter.sub(4) == 11 && counter.max(9) == 7);
    CHECK(counter.compareExchange(9, 12) == 9 && counter.xor(5) == 12 && counter.load() == 9);
    counter += 3;
    counter++;
    CHECK(counter.exchange(0) == 13);
}
