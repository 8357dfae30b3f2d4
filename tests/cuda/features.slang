// One use of each thing that C++ and CUDA source spell with a helper of its own.
using namespace linalg;

Texture2D<float4> picture;
Texture2DArray<uint2> layers;
TextureCube<float> sky;
SamplerState linear;
[format("rgba8")] RWTexture2D<float4> canvas;
RWTexture3D<half2> volume;
RWStructuredBuffer<float> many[];
RWStructuredBuffer<float> data;
RWStructuredBuffer<half> halves;
RWStructuredBuffer<Atomic<half>> buffer;
RWStructuredBuffer<Atomic<int64_t>> array;

typealias Of<T : __BuiltinArithmeticType, let Use : CoopMatMatrixUse> = CoopMat<T, MemoryScope.Subgroup, 16, 16, Use>;

[shader("compute")]
[numthreads(32, 1, 1)]
void features(uint3 id : SV_DispatchThreadID)
{
    uint width, height, levels;
    picture.GetDimensions(1, width, height, levels);
    float2 at = float2(id.xy) / float2(width, height);
    float4 colour = picture.SampleLevel(linear, at, 0.5, int2(1, -1)) + picture.SampleGrad(linear, at, at, at);
    colour += picture.GatherGreen(linear, at) + sky.SampleLevel(linear, float3(at, 1), 0) + canvas[id.xy];
    canvas[id.xy] = colour + layers.Load(int4(id, 0)).y;
    volume[id] = volume[id.zyx] + half(many[id.x][levels]);

    let a = Of<half, CoopMatMatrixUse.MatrixA>.Load<CoopMatMatrixLayout.RowMajor>(halves, 0, 16);
    let b = Of<half, CoopMatMatrixUse.MatrixB>.Load<CoopMatMatrixLayout.ColumnMajor>(halves, 256, 16);
    let sum = coopMatMulAdd<float, false>(a, b, Of<float, CoopMatMatrixUse.MatrixAccumulator>(1.0));
    (sum + sum).Store<CoopMatMatrixLayout.RowMajor>(data, 0, 16);

    if (id.x % 3 == 0)
        data[id.x] = WavePrefixSum(colour.x) + WaveActiveMax(double(colour.y)) + float(BFloat16(colour.z)) + 1.0 / 0.0;
    buffer[0].add(WaveReadLaneFirst(halves[id.x]));
    array[0].max(-1, MemoryOrder.SeqCst);
    printf("\"%v2f\" %s??/\n", at, "in\\side");
}
