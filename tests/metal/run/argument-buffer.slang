// init: 4 0 0 0
// expect: 4 0 12 1
// Checks: the resources of a parameter block are reached, and measured, through its argument buffer.

struct Scene
{
    float3 tint;
    Texture2D<float4> albedo;
    StructuredBuffer<int> empty;
    RWTexture2D<int> marks;
}

ParameterBlock<Scene> scene;
RWStructuredBuffer<int> outputBuffer;

[shader("compute")]
[numthreads(1, 1, 1)]
void computeMain()
{
    uint count, stride, width, height;
    scene.empty.GetDimensions(count, stride);
    scene.albedo.GetDimensions(width, height);
    scene.marks[uint2(0)] = outputBuffer[0];
    outputBuffer[1] = count + int(scene.tint.z);
    outputBuffer[2] = scene.marks[uint2(0)] * 3;
    outputBuffer[3] = width;
}
