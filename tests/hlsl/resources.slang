// Each line that starts with `// has:` is in the HLSL.
// has: StructuredBuffer<Item> items : register(t0);
// has: ByteAddressBuffer bytes : register(t1);
// has: RWByteAddressBuffer counts : register(u0);
// has: RWStructuredBuffer<float4> log_1 : register(u1);
// has: log_1.IncrementCounter()
// has: Texture2D<float4> combined : register(t2);
// has: SamplerState combined_sampler : register(s0);
// has: SamplerComparisonState comparing : register(s1);
// has: RWTexture2D<unorm float4> picture : register(u2);
// has: Texture2D<float4> many[] : register(t4, space2);
// has: tbuffer _buffer_table : register(t4)
// has: ResourceDescriptorHeap[index]

struct Item { float3x4 transform; bool isOn; half2 size; }
struct Table { float4 rows[2]; }

StructuredBuffer<Item> items;
ByteAddressBuffer bytes;
RWByteAddressBuffer counts;
AppendStructuredBuffer<float4> log;
Sampler2D combined;
Texture2DArray<float> shadows;
SamplerComparisonState comparing;
RWTexture2D<unorm float4> picture;
Texture2D many[] : register(t4, space2);
TextureBuffer<Table> table;
RWTexture3D<uint> voxels;
Texture2DMS<int2> samples;
RaytracingAccelerationStructure scene;
RWStructuredBuffer<double> precisely;
RWStructuredBuffer<float> sums;
uniform Texture2D.Handle bindless;
uniform StructuredBuffer<float4>.Handle readable;
uniform RWStructuredBuffer<float4>.Handle writable;
uniform RWByteAddressBuffer.Handle raw;
uniform ConstantBuffer<Table>.Handle constants;
uniform SamplerState.Handle filter;

groupshared int total;

[shader("compute")]
[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    let item = items[id.x];
    let place = float2(id.xy) * float2(item.size);
    float4 value = float4(mul(item.transform, bytes.Load<float4>(id.y * 16)), item.isOn);
    value += combined.SampleLevel(place, 0) + table.rows[id.z] + many[NonUniformResourceIndex(id.x)][id.xy];
    value += shadows.SampleCmpLevelZero(comparing, float3(place, 1), 0.5) + shadows.GatherCmp(comparing, float3(place, 0), 0.5);
    value += bindless.SampleGrad(filter, place, place, place) + readable[id.x] + constants.rows[1] + samples.Load(id.xy, 1).y;
    uint width, height, layers, levels, count, stride;
    shadows.GetDimensions(1, width, height, layers, levels);
    items.GetDimensions(count, stride);
    InterlockedAdd(voxels[id], width + levels + count);
    InterlockedMin(total, WavePrefixSum(int(id.x)));
    InterlockedAdd(sums[0], value.x);
    GroupMemoryBarrierWithGroupSync();
    counts.InterlockedAddF32(8, value.y);
    counts.InterlockedAddI64(16, total);
    precisely[id.x] = floor(precisely[id.y]);
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(scene, 0, 0xff, { value.xyz, 0, value.wzy, 10 });
    query.Proceed();
    picture[id.xy] = select(value > 0, value, query.CommittedRayT());
    writable[id.x] = value;
    raw.Store(4, id.x);
    log.Append(value);
}
