Texture2D texture;
SamplerState linearSampler;
uniform int2 shift;
float4 shifted() { return texture.Sample(linearSampler, 0, shift); } //~ error 40012
