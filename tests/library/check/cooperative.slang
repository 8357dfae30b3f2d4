// Cooperative matrices and vectors, with NVIDIA's additions.
using namespace linalg;
typealias Tile<T : ICoopElement, let use : CoopMatMatrixUse> = CoopMat<T, MemoryScope.Subgroup, 16, 16, use>;
typealias Sums = Tile<half, CoopMatMatrixUse.MatrixAccumulator>;

RWByteAddressBuffer bytes;
RWStructuredBuffer<half> halves;
uniform half* memory;
groupshared uint4 scratch[64];

half unpack(uint* block, uint blockAt[2], uint inside[2]) { return half(*block >> inside[1] * 8 & 0xff); }

[shader("compute")] [numthreads(32, 1, 1)]
void multiplyMatrices()
{
    TensorLayout<2, CoopMatClampMode.Constant> tensor;
    tensor = tensor.BlockSize(1, 4).Dimension(40, 64).Slice(16, 16, 32, 16).ClampValue(0);
    TensorView<2, false, 1, 0> transposed;

    let a = Tile<half, CoopMatMatrixUse.MatrixA>.Load<uint>(bytes, 0, tensor, unpack);
    var sums = Sums.Load<CoopMatMatrixLayout.ColumnMajor>(scratch, 0, 2);
    sums = coopMatMulAdd<half, false>(a, sums.Transpose(), Sums.Load(memory, sums, tensor, transposed));
    sums = sums.MapElement((uint row, uint column, half value) => row < column ? half(0) : value);
    sums = sums.ReduceRow<16>((half x, half y) => max(x, y)) * half(2);
    sums.convertUse<CoopMatMatrixUse.MatrixA>().Store(halves, 0, tensor, transposed.Clip(0, 8, 0, 16));
}

[shader("compute")] [numthreads(32, 1, 1)]
void multiplyVectors()
{
    let type = CoopVecComponentType.Float16;
    let input = coopVecLoad<8, half>(halves, 16);
    var output = coopVecMatMulAdd<half, 4, 8>(input, type, bytes, 0, type, bytes, 64, type, CoopVecMatrixLayout.RowMajor, false, 16);
    output.matMulAccum(input, type, (void*)memory, type, CoopVecMatrixLayout.InferencingOptimal, false, 0);
    output = max(exp2(sin(output)), CoopVec<half, 4>(0)) * half(2);
    output.storeAny(scratch, 32);
    output.storeCoherent(memory);
    coopVecOuterProductAccumulate(input, output, bytes, 128, 0, CoopVecMatrixLayout.TrainingOptimal, type);
    coopVecReduceSumAccumulate(output, halves, 0);
}
