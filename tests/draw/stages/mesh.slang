// flags: -fvk-invert-y
import "../verdict";

struct Payload { float scale; }
struct Corner { float4 position : SV_Position; float2 place : PLACE; float2x3 frame : FRAME; }
struct Face { nointerpolation uint tag : TAG; uint id : SV_PrimitiveID; bool isHidden : SV_CullPrimitive; }

groupshared Payload shared;

[shader("amplification")]
[numthreads(1, 1, 1)]
void amplificationMain()
{
    shared.scale = 3;
    DispatchMesh(1, 1, 1, shared);
}

void place(out vertices Corner corners[3], uint index, float2 corner)
{
    corners[index].position.xy = corner;
    corners[index].position.zw = float2(0, 1);
}

// The first face is hidden, or it would win the depth test.
[shader("mesh")]
[outputtopology("triangle")]
[numthreads(3, 1, 1)]
void meshMain(uint index : SV_GroupIndex, in payload Payload given, out vertices Corner corners[3],
    out indices uint3 triangles[2], OutputPrimitives<Face, 2> faces)
{
    SetMeshOutputCounts(3, 2);
    let corner = float2(index == 1 ? 3 : -1, index == 2 ? 3 : -1);
    place(corners, index, corner);
    corners[index].place = corner * given.scale;
    corners[index].frame[0] = float3(1, 2, 3);
    corners[index].frame._m10_m12 = float2(4, 6);
    corners[index].frame[1][1] = 5;
    if (index < 2)
        triangles[index] = uint3(0, 1, 2);
    if (index == 0)
    {
        // Lavapipe's code generator fails on a cull flag that is not a constant.
        faces[0] = { 20, 30, true };
        faces[1] = { 21, 31, false };
    }
}

[shader("fragment")]
float4 fragmentMain(Corner input, uint id : SV_PrimitiveID) : SV_Target
{
    return verdict(near(input.place, clipOf(input.position) * float2(3, -3)) && id == 31
        && near(mul(float2(10, 1), input.frame), float3(14, 25, 36)));
}
