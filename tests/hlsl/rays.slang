// has: void closest(inout Payload payload_2, Attributes attributes_1)
// has: [shader("intersection")]

struct Payload { float3 colour; }
struct Attributes { float3 normal; }

RaytracingAccelerationStructure scene;
RWTexture2D<float4> picture;

[shader("raygeneration")]
void generate()
{
    Payload payload = { float3(0) };
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 0, 0, { float3(0), 0, float3(DispatchRaysIndex()), 100 }, payload);
    CallShader(0, payload.colour);
    picture[DispatchRaysIndex().xy] = float4(payload.colour, 1);
}

[shader("intersection")]
void intersect() { ReportHit(RayTMin() + PrimitiveIndex(), 0, Attributes(ObjectRayDirection())); }

void reject(float3 normal) { if (normal.x < 0) IgnoreHit(); }

[shader("anyhit")]
void consider(inout Payload payload, Attributes attributes) { reject(attributes.normal); }

[shader("closesthit")]
void closest(inout Payload payload, Attributes attributes) { payload.colour = mul(ObjectToWorld(), float4(attributes.normal, 0)); }

[shader("miss")]
void miss(inout Payload payload) { payload.colour = WorldRayDirection(); }

[shader("callable")]
void brighten(inout float3 colour) { colour *= 2; }
