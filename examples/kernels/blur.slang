// A 5x5 binomial blur of a grey image, whose edge repeats.
static const float WEIGHTS[5] = { 0.0625, 0.25, 0.375, 0.25, 0.0625 };

StructuredBuffer<float> image;
RWStructuredBuffer<float> blurred;

[shader("compute")]
[numthreads(32, 8, 1)]
void blur(int3 id : SV_DispatchThreadID, uniform int width, uniform int height)
{
    if (id.x >= width || id.y >= height)
        return;
    float sum = 0;
    [ForceUnroll] for (int down = 0; down < 5; down++)
    {
        int row = clamp(id.y + down - 2, 0, height - 1) * width;
        [ForceUnroll] for (int across = 0; across < 5; across++)
            sum += WEIGHTS[down] * WEIGHTS[across] * image[row + clamp(id.x + across - 2, 0, width - 1)];
    }
    blurred[id.y * width + id.x] = sum;
}
