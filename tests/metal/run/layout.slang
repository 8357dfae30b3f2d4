// init: 1 2 3 4 5 6 7 8 9 10 11 12 0 0 0 0 0 0
// expect: 1 2 3 4 5 6 70 8 9 10 11 12 15 8 270 30 3 1
// Checks: packed vectors, matrices in both orders, and whole structs keep their places in memory.

struct Item
{
    float3 position;
    float3 velocity;
    row_major float2x3 rows;
    column_major float2x3 columns;
}

RWStructuredBuffer<Item> outputBuffer;

[shader("compute")]
[numthreads(1, 1, 1)]
void computeMain()
{
    Item item = outputBuffer[0];
    item.rows[0][0] *= 10;
    uint count, stride;
    outputBuffer.GetDimensions(count, stride);
    item.columns[0] = float3(dot(item.velocity, float3(1)), item.rows[0][1], mul(item.rows, item.position).x + 157);
    item.columns[1] = float3(item.position.z * 10, item.position[int(item.position.y)], count);
    outputBuffer[0] = item;
}
