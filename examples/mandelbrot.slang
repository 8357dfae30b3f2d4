// Draws the Mandelbrot set, one thread for each pixel:
//
//     argotc run examples/mandelbrot.slang --groups 40,30 --set image=zeros:320x240 --save image=mandelbrot.png

RWTexture2D<float4> image;

static const int maxSteps = 64;

struct Complex
{
    float re;
    float im;

    Complex squared() { return Complex(re * re - im * im, 2 * re * im); }
    float norm() { return re * re + im * im; }
}

Complex operator+(Complex a, Complex b) { return Complex(a.re + b.re, a.im + b.im); }

// How soon the orbit of `c` escapes, as a smooth count of steps.
Optional<float> escapeTime(Complex c)
{
    var z = c;
    for (int step = 0; step < maxSteps; step++)
    {
        if (z.norm() > 256)
            return step + 4 - log2(log2(z.norm()));
        z = z.squared() + c;
    }
    return none;
}

[shader("compute")]
[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID)
{
    uint2 size;
    image.GetDimensions(size.x, size.y);
    if (any(pixel >= size))
        return;

    let point = (float2(pixel) + 0.5 - float2(size) / 2) * 2.5 / size.y;
    var colour = float3(0);
    if (let time = escapeTime(Complex(point.x - 0.65, point.y)))
        colour = 0.5 + 0.5 * cos(3 + 0.15 * time + float3(0, 0.6, 1));
    image[pixel] = float4(colour, 1);
}
