// c = a * b for square matrices whose size is a multiple of 16. A workgroup makes one tile of 16 by 16.
// One source serves every device: those with matrix units get the first case, and the rest the second.
using namespace linalg;

StructuredBuffer<half> a;
StructuredBuffer<half> b;
RWStructuredBuffer<float> c;
// Says which case ran: 1 for matrix units, 0 for plain loops.
RWStructuredBuffer<uint> usedMatrixUnits;

typealias Left = CoopMat<half, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixA>;
typealias Right = CoopMat<half, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixB>;
typealias Sum = CoopMat<float, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixAccumulator>;

void withMatrixUnits(uint2 corner, uint size)
{
    Sum sum = Sum(0.0);
    for (uint k = 0; k < size; k += 16)
    {
        let left = Left.Load<CoopMatMatrixLayout.RowMajor>(a, corner.y * size + k, size);
        let right = Right.Load<CoopMatMatrixLayout.RowMajor>(b, k * size + corner.x, size);
        sum = coopMatMulAdd<float, false>(left, right, sum);
    }
    sum.Store<CoopMatMatrixLayout.RowMajor>(c, corner.y * size + corner.x, size);
}

void withLoops(uint2 corner, uint size, uint lane)
{
    for (uint element = lane; element < 256; element += 32)
    {
        uint row = corner.y + element / 16, column = corner.x + element % 16;
        float sum = 0;
        for (uint k = 0; k < size; k++)
            sum += float(a[row * size + k]) * float(b[k * size + column]);
        c[row * size + column] = sum;
    }
}

[shader("compute")]
[numthreads(32, 1, 1)]
void multiply(uint3 group : SV_GroupID, uint lane : SV_GroupIndex, uniform uint size)
{
    __target_switch
    {
    case spvCooperativeMatrixKHR:
    case _cuda_sm_8_0:
        withMatrixUnits(group.xy * 16, size);
        usedMatrixUnits[0] = 1;
        break;
    default:
        withLoops(group.xy * 16, size, lane);
        usedMatrixUnits[0] = 0;
    }
}
