// C = A * B for square matrices of halves, summed in floats, on matrix hardware with subgroups of 32.
//
// A workgroup makes a 128x128 block of C, and each of its four subgroups a 64x64 quarter. While one slice of A and B
// is multiplied out of shared memory, the next is on its way from the buffers.
using namespace linalg;

typealias MatrixA = CoopMat<half, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixA>;
typealias MatrixB = CoopMat<half, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixB>;
typealias MatrixC = CoopMat<float, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixAccumulator>;

#ifndef SIZE
#define SIZE 4096
#endif
static const uint THREADS = 128;
static const uint BLOCK = 128;
static const uint DEPTH = 32;

// From here on, lengths count chunks of eight halves. The extra chunk puts each row in other banks.
static const uint ROW = SIZE / 8;
static const uint A_WIDTH = DEPTH / 8, A_STRIDE = A_WIDTH + 1, A_SLICE = BLOCK * A_STRIDE;
static const uint B_WIDTH = BLOCK / 8, B_STRIDE = B_WIDTH + 1, B_SLICE = DEPTH * B_STRIDE;
static const uint LOADS = BLOCK * A_WIDTH / THREADS;

StructuredBuffer<uint4> a;
StructuredBuffer<uint4> b;
RWStructuredBuffer<float> c;
groupshared uint4 slicesOfA[2 * A_SLICE];
groupshared uint4 slicesOfB[2 * B_SLICE];

// One thread's share of a slice.
struct Share
{
    uint4 ofA[LOADS];
    uint4 ofB[LOADS];

    [ForceInline]
    __init(uint2 corner, uint thread, uint slice)
    {
        [ForceUnroll] for (uint i = 0; i < LOADS; i++)
        {
            ofA[i] = a[(corner.y + thread / A_WIDTH + i * (THREADS / A_WIDTH)) * ROW + slice * A_WIDTH + thread % A_WIDTH];
            ofB[i] = b[(slice * DEPTH + thread / B_WIDTH + i * (THREADS / B_WIDTH)) * ROW + corner.x / 8 + thread % B_WIDTH];
        }
    }

    [ForceInline]
    void publish(uint thread, uint side)
    {
        [ForceUnroll] for (uint i = 0; i < LOADS; i++)
        {
            slicesOfA[side * A_SLICE + (thread / A_WIDTH + i * (THREADS / A_WIDTH)) * A_STRIDE + thread % A_WIDTH] = ofA[i];
            slicesOfB[side * B_SLICE + (thread / B_WIDTH + i * (THREADS / B_WIDTH)) * B_STRIDE + thread % B_WIDTH] = ofB[i];
        }
    }
}

[shader("compute")]
[numthreads(THREADS, 1, 1)]
void gemm(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint2 corner = group.xy * BLOCK;
    uint2 quarter = uint2(thread / 32 % 2, thread / 64) * 64;
    MatrixC sums[4][4];
    [ForceUnroll] for (uint i = 0; i < 16; i++)
        sums[i / 4][i % 4] = MatrixC(0.0);

    Share(corner, thread, 0).publish(thread, 0);
    for (uint slice = 0; slice < SIZE / DEPTH; slice++)
    {
        // After the last slice comes the first again, which costs less than a branch.
        Share next = Share(corner, thread, (slice + 1) % (SIZE / DEPTH));
        uint side = slice % 2;
        GroupMemoryBarrierWithGroupSync();
        [ForceUnroll] for (uint k = 0; k < DEPTH; k += 16)
        {
            MatrixB right[4];
            [ForceUnroll] for (uint j = 0; j < 4; j++)
                right[j] = MatrixB.Load<CoopMatMatrixLayout.RowMajor>(slicesOfB, side * B_SLICE + k * B_STRIDE + quarter.x / 8 + j * 2, B_STRIDE);
            [ForceUnroll] for (uint i = 0; i < 4; i++)
            {
                let left = MatrixA.Load<CoopMatMatrixLayout.RowMajor>(slicesOfA, side * A_SLICE + (quarter.y + i * 16) * A_STRIDE + k / 8, A_STRIDE);
                [ForceUnroll] for (uint j = 0; j < 4; j++)
                    sums[i][j] = coopMatMulAdd<float, false>(left, right[j], sums[i][j]);
            }
        }
        next.publish(thread, 1 - side);
    }

    uint2 origin = corner + quarter;
    [ForceUnroll] for (uint i = 0; i < 16; i++)
        sums[i / 4][i % 4].Store<CoopMatMatrixLayout.RowMajor>(c, (origin.y + i / 4 * 16) * SIZE + origin.x + i % 4 * 16, SIZE);
}
