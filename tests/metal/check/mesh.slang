// An object function that starts a mesh function.
// has: [[payload]]
// has: set_threadgroups_per_grid(
// has: topology::triangle>
// has: [[primitive_culled]]

struct Payload
{
    float scale;
}

struct Vertex
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
}

struct Face
{
    bool isCulled : SV_CullPrimitive;
    float shade : SHADE;
}

groupshared Payload shared;

[shader("amplification")]
[numthreads(1, 1, 1)]
void objectMain(uint group : SV_GroupID)
{
    shared.scale = group;
    DispatchMesh(2, 1, 1, shared);
}

[shader("mesh")]
[numthreads(3, 1, 1)]
[outputtopology("triangle")]
void meshMain(uint index : SV_GroupIndex, in payload Payload received, out indices uint3 triangles[1],
              out vertices Vertex corners[3], out primitives Face faces[1])
{
    SetMeshOutputCounts(3, 1);
    corners[index] = { float4(index * received.scale), float2(index) };
    if (index > 0)
        return;
    triangles[0] = uint3(0, 1, 2);
    faces[0] = { received.scale == 0, 0.5 };
}
