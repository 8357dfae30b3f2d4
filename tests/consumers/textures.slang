// Each way of reading a texture, which the versions of GLSL and WGSL have in part.

TextureCubeArray cubes;
Texture2DArray layers;
TextureCube cube;
Texture2D picture;
Texture1DArray ramps;
Texture3D volume;
Texture2DMS<float4> samples;
Texture2D<uint2> numbers;
Buffer<float4> texels;
SamplerState smooth;
SamplerComparisonState closer;
[format("r32ui")] RWTexture2DArray<uint> counts : register(u1);

#define FRAGMENT(name, value) [shader("fragment")] float4 name(float4 at : AT) : SV_Target { return value; }
#define VERTEX(name, value) [shader("vertex")] float4 name(float4 at : AT) : SV_Position { return value; }

FRAGMENT(cubesCompared, cubes.SampleCmp(closer, at, 1))
FRAGMENT(cubesAtBase, cubes.SampleCmpLevelZero(closer, at, 1))
FRAGMENT(cubeAtBase, cube.SampleCmpLevelZero(closer, at.xyz, 1))
FRAGMENT(layersAtBase, layers.SampleCmpLevelZero(closer, at.xyz, 1))
FRAGMENT(layersAtBaseMoved, layers.SampleCmpLevelZero(closer, at.xyz, 1, int2(1)))
FRAGMENT(layersComparedMoved, layers.SampleCmp(closer, at.xyz, 1, int2(1)))
FRAGMENT(rampsCompared, ramps.SampleCmp(closer, at.xy, 1, 1) + ramps.SampleCmpLevelZero(closer, at.xy, 1))
FRAGMENT(gatheredCubes, cubes.GatherCmp(closer, at, 1) + cube.GatherCmp(closer, at.xyz, 1))
FRAGMENT(gatheredNumbers, numbers.GatherGreen(smooth, at.xy))
FRAGMENT(clamped, picture.Sample(smooth, at.xy, int2(1), 2) + volume.SampleGrad(smooth, at.xyz, 1, 2, int3(1), 3))
FRAGMENT(level, picture.CalculateLevelOfDetail(smooth, at.xy) + cubes.CalculateLevelOfDetailUnclamped(smooth, at.xyz))
FRAGMENT(loaded, samples.Load(int2(at.xy), 1, int2(1)) + ramps.Load(int3(at.xyz), 1) + numbers.Load(int3(at.xyz)).y)
FRAGMENT(texel, texels[int(at.x)])
FRAGMENT(mixed, picture.SampleCmp(closer, at.xy, 1) + picture.SampleLevel(smooth, at.xy, 1.5) + picture[int2(1)])
FRAGMENT(derivatives, ddx_fine(at) + ddy_coarse(at) + fwidth(at))
FRAGMENT(interpolated, EvaluateAttributeAtCentroid(at) + EvaluateAttributeAtSample(at, 1))
VERTEX(comparedEarly, picture.SampleCmpLevelZero(closer, at.xy, 1) + layers.SampleCmpLevelZero(closer, at.xyz, 1))
VERTEX(gatheredEarly, picture.Gather(smooth, at.xy) + volume.SampleGrad(smooth, at.xyz, 1, 2))
VERTEX(storedEarly, counts[int3(at.xyz)])

[shader("fragment")]
uint counted(float4 at : AT) : SV_Target
{
    uint old, width, height, count;
    InterlockedAdd(counts[int3(at.xyz)], 1, old);
    samples.GetDimensions(width, height, count);
    return old + width;
}

struct Targets { float4 colours[3] : SV_Target; };

[shader("fragment")]
Targets chosenTarget(nointerpolation uint i : I, bool isFront : SV_IsFrontFace, out float depth : SV_DepthLessEqual)
{
    Targets targets = {};
    targets.colours[i] = isFront;
    depth = 0.5;
    return targets;
}

[shader("fragment")]
float4 legacy(float3x3 frame : FRAME, bool flag : FLAG, float grid[2][2] : GRID, out uint mask : SV_Coverage) : COLOR0
{
    mask = 1;
    return frame[flag].x + grid[flag][1];
}
