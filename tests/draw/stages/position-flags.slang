// flags: -fvk-invert-y -fvk-use-dx-position-w
import "../verdict";

[shader("vertex")]
float4 vertexMain(float2 corner : CORNER, out float2 place : PLACE) : SV_Position
{
    place = corner;
    return float4(corner * 2, 0, 2);
}

[shader("fragment")]
float4 fragmentMain(float2 place : PLACE, float4 pixel : SV_Position) : SV_Target
{
    return verdict(near(float3(place.x, -place.y, 2), float3(clipOf(pixel), pixel.w)));
}
