// What the pipelines in `stages` share. The picture is 8 pixels wide and high.

bool near<let N : int>(vector<float, N> a, vector<float, N> b) { return all(abs(a - b) < 0.01); }

// Where a pixel lies in clip space.
float2 clipOf(float4 pixel) { return pixel.xy / 4 - 1; }

float4 verdict(bool isRight) { return isRight ? float4(0, 1, 0, 1) : float4(1, 0, 0, 1); }
