// flags: -target spirv-asm
[[vk::push_constant]] float pushed; //~ error 90101

[shader("vertex")]
float4 overlap(float4x3 wide,
    float next) : SV_Position //~ error 90101
{
    return wide[3].x + next;
}

[shader("fragment")]
float4 twice(uniform float own) : SV_Target2 //~ warning 90100
{
    return pushed + own;
}
