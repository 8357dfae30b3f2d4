// Ray queries, and hit objects in the cross-vendor extension.
RaytracingAccelerationStructure scene;
RWStructuredBuffer<float3> results;

struct Payload
{
    float3 color;
};

float3 inspect(HitObject hit)
{
    let attributes = hit.GetAttributes<BuiltInTriangleIntersectionAttributes>();
    return hit.GetRayDesc().Origin + hit.GetObjectToWorld3x4()[0].xyz + hit.GetRayFlags() + attributes.barycentrics.x;
}

[shader("raygeneration")]
void generate()
{
    RayDesc ray = { results[0], 0, results[1], 100 };
    RayQuery<RAY_FLAG_CULL_OPAQUE> query;
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    while (query.Proceed())
    {
        if (query.CandidateProceduralPrimitiveNonOpaque())
            query.CommitProceduralPrimitiveHit(query.CandidateWorldToObject3x4()[0].w);
    }

    Payload payload = { query.CommittedGetIntersectionTriangleVertexPositions()[1] };
    HitObject hit = HitObject.TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, payload);
    if (hit.IsMiss())
        hit = HitObject.FromRayQuery(query);
    else if (hit.GetInstanceID() == 3)
        hit = HitObject.MakeMotionMiss(1, ray, 0.5);
    MaybeReorderThread(hit, 1, 2);
    HitObject.Invoke(hit, payload);
    CallShader(0, payload);
    results[DispatchRaysIndex().x] = payload.color + inspect(hit);
}
