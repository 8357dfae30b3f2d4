// The signature keeps its order and its unused parts, and a varying without a semantic is given one.
// has: main(float2 _in_input_unused : UNUSED0, float4 _in_frag_coord : SV_Position, nointerpolation uint _in_input_tag : LOCATION1,
// has: [branch] if (
// has: : SV_ClipDistance0
// has: EvaluateAttributeAtSample(_in_input_colour,

struct Input { float2 unused : UNUSED; float4 position : SV_Position; uint tag; sample float4 colour : COLOR1; float clip[2] : SV_ClipDistance; }
struct Output { float4 colour : SV_Target1; uint mask : SV_Coverage; }

Texture2D<float2> image;
TextureCube cube;
SamplerState filter;
RasterizerOrderedTexture2D<float> ordered;

[shader("fragment")]
Output main(Input input, bool isFront : SV_IsFrontFace)
{
    [branch] if (input.clip[1] < 0)
        discard;
    uint status;
    let texel = image.Sample(filter, input.colour.xy, int2(1, 0), 0, status);
    ordered[uint2(input.position.xy)] += image.CalculateLevelOfDetail(filter, texel) + fwidth(texel.x);
    let colour = EvaluateAttributeAtSample(input.colour, input.tag) + cube.SampleBias(filter, input.colour.xyz, 1);
    return { colour + image.GatherGreen(filter, texel), isFront && CheckAccessFullyMapped(status) ? 1 : 3 };
}
