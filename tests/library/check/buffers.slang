// Buffers, their atomics, and descriptor handles.
RWByteAddressBuffer bytes;
RWByteAddressBuffer banks[4];
RWStructuredBuffer<float3> points;
AppendStructuredBuffer<uint2> appended;
ConsumeStructuredBuffer<uint2> consumed;
uniform Texture2D.Handle image;
uniform SamplerState.Handle how;
uniform RWStructuredBuffer<float4>.Handle results;
uniform int* numbers;

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    uint count, stride, word;
    float real;
    uint64_t wide;
    points.GetDimensions(count, stride);
    points[count - 1] = __getStructuredBufferElementPtr(points, id)[1];
    appended.Append(consumed.Consume() + uint2(count, stride));

    bytes.Store3(0, bytes.Load4(id * 16).xyz);
    bytes.InterlockedXor(4, 1, word);
    bytes.InterlockedAddF32(word, 1.0, real);
    bytes.InterlockedCompareExchangeFloatBitwise(8, real, 2.0, real);
    banks[NonUniformResourceIndex(id)].InterlockedMax64(16, uint64_t(real), wide);
    bytes.InterlockedCompareExchangeU64(24, wide, 1, wide);

    Texture2D<float4> other = ResourceDescriptorHeap[id];
    results[0] = nonuniform(image).SampleLevel(how, 0.5, 0) + other[uint2(image)];
    storeCoherent<4, MemoryScope.Device>(numbers, loadAligned<16>(numbers + 4));
}
