import "../verdict";

struct Pair { float2 place; int count; }

struct Between
{
    float4 position : SV_Position;
    float first : SV_ClipDistance0;
    float rest[2] : SV_ClipDistance1;
    Pair pairs[2];
    bool flag;
    float2x3 matrix;
    float weights[2];
    nointerpolation uint vertex;
    uint instance : SV_InstanceID;
}

[shader("vertex")]
Between vertexMain(inout float2 corner : CORNER, int vertex : SV_VertexID, uint instance : SV_InstanceID)
{
    Between output;
    output.position = float4(corner, 0, 1);
    output.first = 1;
    output.rest = { 2, 3 };
    output.pairs = { { corner, 5 }, { corner * 2, 6 } };
    output.flag = true;
    output.matrix = float2x3(1, 2, 3, 4, 5, 6);
    output.weights = { 7, 8 };
    output.vertex = vertex + 9;
    output.instance = instance + 10;
    corner += 1;
    return output;
}

[shader("fragment")]
void fragmentMain(float2 corner : CORNER, Between input, out float4 colour : SV_Target)
{
    let place = clipOf(input.position);
    let side = int(input.position.x) % 2;
    colour = verdict(near(corner, place + 1) && near(input.pairs[side].place, place * (side + 1))
        && input.pairs[side].count == 5 + side && input.flag && near(input.matrix[1], float3(4, 5, 6))
        && near(float4(input.first, input.rest[0], input.rest[1], input.weights[side]), float4(1, 2, 3, 7 + side))
        && near(EvaluateAttributeAtCentroid(input.matrix[0]), float3(1, 2, 3))
        && input.vertex == 9 && input.instance == 10);
}
