// A ray query, and memory reached by address.
// has: intersection_query<
// has: struct Node;

struct Node
{
    float3 origin;
    Node* next;
}

RaytracingAccelerationStructure scene;
uniform Node* first;
RWStructuredBuffer<float> distances;

[shader("compute")]
[numthreads(1, 1, 1)]
void computeMain()
{
    for (Node* node = first; node != nullptr; node = node->next)
    {
        RayQuery<RAY_FLAG_NONE> query;
        query.TraceRayInline(scene, RAY_FLAG_FORCE_NON_OPAQUE, 0xff, { node[1].origin, 0, float3(0, 0, 1), 100 });
        while (query.Proceed())
        {
            if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE)
                query.CommitNonOpaqueTriangleHit();
        }
        if (query.CommittedStatus() == COMMITTED_TRIANGLE_HIT)
            distances[query.CommittedPrimitiveIndex()] = query.CommittedRayT() + query.CommittedObjectToWorld3x4()[0][3];
    }
}
