import "../verdict";

struct Point { float4 position : SV_Position; float2 place : PLACE; }
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float2 sum : SUM; float2x3 frame : FRAME; }
struct Evaluated { float4 position : SV_Position; float2 place : PLACE; float4 constants : CONSTANTS; }

[shader("vertex")]
Point vertexMain(float2 corner : CORNER) { return { float4(corner, 0, 1), corner }; }

Patch constants(InputPatch<Point, 3> inputs, OutputPatch<Point, 3> outputs)
{
    return { { 2, 3, 4 }, 5, inputs[1].place + outputs[2].place, float2x3(0, 1, 2, 3, 4, 5) };
}

[shader("hull")]
[domain("tri")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(3)]
[patchconstantfunc("constants")]
Point hullMain(InputPatch<Point, 3> inputs, uint index : SV_OutputControlPointID)
{
    return { inputs[index].position, inputs[index].place * 2 };
}

// The patch constants are declared first, and still come after the control points.
[shader("domain")]
[domain("tri")]
Evaluated domainMain(Patch patch, float3 weights : SV_DomainLocation, const OutputPatch<Point, 3> points)
{
    Evaluated output = { 0, 0, float4(patch.sum, patch.edges[2] * patch.frame[0][1], patch.inside * patch.frame[1][0]) };
    for (int i = 0; i < 3; i++)
    {
        output.position += weights[i] * points[i].position;
        output.place += weights[i] * points[i].place;
    }
    return output;
}

[shader("fragment")]
float4 fragmentMain(Evaluated input) : SV_Target
{
    return verdict(near(input.place / 8, clipOf(input.position) / 4) && near(input.constants, float4(1, 5, 4, 15)));
}
