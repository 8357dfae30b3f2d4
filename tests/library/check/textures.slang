// Every family of texture method, on every shape.
SamplerState plain;
SamplerComparisonState comparing;

Texture1D line;
Texture1DArray lines;
Texture2D plane;
Texture2DArray planes;
Texture3D volume;
TextureCube cube;
TextureCubeArray cubes;
Texture2DMS<float4> multisampled;
Texture2DMSArray<uint2> multisampledLayers;
Texture2D<half2> narrow;
Sampler2D combined;
Sampler2DArrayShadow shadows;
DepthTexture2D depth;
Buffer<float3> texels;
RWBuffer<uint> counts;
RWTexture1DArray<float2> storedLines;
RWTexture2D<uint> storedPlane;
RWTexture3D<half4> storedVolume;
RWTexture2DMS<float4> storedSamples;
WTexture2D<float4> written;
[vk::input_attachment_index(0)] SubpassInput subpass;
[vk::input_attachment_index(1)] SubpassInputMS<uint4> subpassSamples;

float4 filter(float4 p)
{
    float4 sum = 0;
    uint status;
    sum += line.Sample(plain, p.x, 1) + lines.SampleGrad(plain, p.xy, p.z, p.w, 1) + line.SampleCmp(comparing, p.x, 1);
    sum += plane.Sample(plain, p.xy, int2(1), 2, status) + plane.SampleBias(plain, p.xy, 1, int2(1), 2, status);
    sum += planes.SampleLevel(plain, p.xyz, 1, int2(1), status) + volume.SampleGrad(plain, p.xyz, p.yzw, p.xzw, int3(1), 2);
    sum += cube.SampleBias(plain, p.xyz, 1) + cubes.SampleGrad(plain, p, p.xyz, p.yzw) + cubes.SampleCmpLevelZero(comparing, p, 1);
    sum += depth.SampleCmpLevel(comparing, p.xy, 1, 2, int2(1), status) + depth.SampleCmpBias(comparing, p.xy, 1, 2);
    sum += combined.Sample(p.xy) + combined.SampleLevelZero(p.xy) + shadows.SampleCmpGrad(p.xyz, 1, p.xy, p.zw);
    sum += plane.CalculateLevelOfDetail(plain, p.xy) + cubes.CalculateLevelOfDetailUnclamped(comparing, p.xyz);
    sum += plane.Gather(plain, p.xy) + planes.GatherBlue(plain, p.xyz, int2(p.zw), status) + cube.GatherAlpha(plain, p.xyz);
    sum += combined.GatherGreen(p.xy, int2(0), int2(1), int2(2), int2(3)) + depth.GatherCmp(comparing, p.xy, 1, int2(1));
    sum += narrow.Sample(plain, p.xy).y + narrow.GatherRed(plain, p.xy) + plane.queryFootprintFineLevel(1, plain, p.xy, 2).anchor.x;
    return CheckAccessFullyMapped(status) ? sum : 0;
}

float4 fetch(int4 p)
{
    uint status;
    float4 sum = line.Load(p.xy) + lines.Load(p.xyz, 1) + plane.Load(p.xyz, int2(1), status) + planes.Load(p) + volume.Load(p);
    sum += line[p.x] + plane[p.xy] + plane.mips[1][p.xy] + combined.Load(p.xyz) + texels[p.x].z + texels.Load(p.y, status).x;
    sum += multisampled.Load(p.xy, 1) + multisampled[p.xy, 2] + multisampled.sample[3][p.xy] + multisampledLayers.Load(p.xyz, 1, int2(1)).y;
    return sum + subpass.SubpassLoad() + subpassSamples.SubpassLoad(1);
}

void store(uint3 p)
{
    storedLines[p.xy] += 1;
    storedVolume[p].zw = storedVolume.Load(p).xy;
    storedSamples[p.xy, 1] = storedSamples.Load(p.xy, 0);
    written.Store(p.xy, 1);
    InterlockedMax(storedPlane[p.xy], counts[0]);
    InterlockedAdd(counts[p.x], 1, p.y);
    counts[p.y] = 2;
}

float measure()
{
    uint a, b, c, d;
    float x, y, z, w;
    line.GetDimensions(a);
    lines.GetDimensions(a, x, y, z);
    cubes.GetDimensions(uint(x + y + z), a, b, c, d);
    storedVolume.GetDimensions(x, y, z);
    multisampledLayers.GetDimensions(x, y, w, z);
    texels.GetDimensions(a);
    return a + b + c + d + x + y + z + w;
}

[shader("fragment")]
float4 shade(float4 p : POINT) : SV_Target
{
    store(uint3(p.xyz));
    return filter(p) + fetch(int4(p)) + measure();
}

[shader("vertex")]
float4 place(float2 p : POINT) : SV_Position
{
    return combined.Sample(p) + plane.SampleBias(plain, p, 1, int2(1), 2);
}
