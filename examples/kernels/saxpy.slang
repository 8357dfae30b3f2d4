// y = a * x + y, four elements to a thread.
StructuredBuffer<float4> x;
RWStructuredBuffer<float4> y;

[shader("compute")]
[numthreads(256, 1, 1)]
void saxpy(uint3 id : SV_DispatchThreadID, uniform float a, uniform uint count)
{
    if (id.x < count)
        y[id.x] = a * x[id.x] + y[id.x];
}
