import "../verdict";

struct Corner { float4 position : SV_Position; float2 place : PLACE; float2x3 frame : FRAME; }
struct Emitted { float4 position : SV_Position; float2 place : PLACE; float3x2 frame : FRAME; uint primitive : SV_PrimitiveID; }

[shader("vertex")]
Corner vertexMain(float2 corner : CORNER) { return { float4(corner, 0, 1), corner, float2x3(1, 2, 3, 4, 5, 6) }; }

void emit(inout TriangleStream<Emitted> stream, Corner corner, uint primitive)
{
    stream.Append({ corner.position, corner.place * 3, transpose(corner.frame), primitive });
}

// Only the second instance draws.
[shader("geometry")]
[instance(2)]
[maxvertexcount(3)]
void geometryMain(triangle Corner corners[3], inout TriangleStream<Emitted> stream, uint instance : SV_GSInstanceID,
    uint primitive : SV_PrimitiveID)
{
    for (uint i = 0; i < 3 * instance; i++)
        emit(stream, corners[i], primitive + 4 + instance);
    stream.RestartStrip();
}

[shader("fragment")]
float4 fragmentMain(Emitted input) : SV_Target
{
    return verdict(near(input.place, clipOf(input.position) * 3) && input.primitive == 5
        && near(input.frame[2], float2(3, 6)));
}
