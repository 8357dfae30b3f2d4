// GLSL's subgroup functions.

bool subgroupElect() { return WaveIsFirstLane(); }
@for name; hlsl in subgroupAll; WaveActiveAllTrue | subgroupAny; WaveActiveAnyTrue | subgroupQuadAll; QuadAll | subgroupQuadAny; QuadAny
    | allInvocations; WaveActiveAllTrue | anyInvocation; WaveActiveAnyTrue | allInvocationsEqual; WaveActiveAllEqual
bool $name(bool condition) { return $hlsl(condition); }
@end

uint4 subgroupBallot(bool condition) { return WaveActiveBallot(condition); }
bool subgroupInverseBallot(uint4 mask) { return __op(subgroup_inverse_ballot, mask); }
bool subgroupBallotBitExtract(uint4 mask, uint lane) { return __op(subgroup_ballot_bit, mask, lane); }
uint subgroupBallotFindLSB(uint4 mask) { return __op(subgroup_ballot_first, mask); }
uint subgroupBallotFindMSB(uint4 mask) { return __op(subgroup_ballot_last, mask); }

@list SCANS = ; 0u | Inclusive; 1u | Exclusive; 2u
@for scan; kind in @SCANS
uint subgroupBallot${scan}BitCount(uint4 mask) { return __op(subgroup_ballot_count, mask, $kind); }
@end

@for X; sizes in @VECTORS
bool subgroupAllEqual<T : __BuiltinType$sizes>($X value) { return __op(subgroup_all_equal, value); }
uint4 subgroupPartitionNV<T : __BuiltinType$sizes>($X value) { return __op(subgroup_partition, value); }

@for name; op; parameters; operands in
    | BroadcastFirst; broadcast_first
    | Broadcast; broadcast; , uint lane; , lane
    | Shuffle; shuffle; , uint lane; , lane
    | ShuffleXor; shuffle_xor; , uint mask; , mask
    | ShuffleUp; shuffle_up; , uint distance; , distance
    | ShuffleDown; shuffle_down; , uint distance; , distance
    | Rotate; rotate; , uint distance; , distance
    | ClusteredRotate; rotate; , uint distance, uint clusterSize; , distance, clusterSize
    | QuadBroadcast; quad_broadcast; , uint lane; , lane
    | QuadSwapHorizontal; quad_swap; ; , 0u
    | QuadSwapVertical; quad_swap; ; , 1u
    | QuadSwapDiagonal; quad_swap; ; , 2u
$X subgroup$name<T : __BuiltinType$sizes>($X value$parameters) { return __op(subgroup_$op, value$operands); }
@end

@for hlsl; op; constraint; name in @REDUCTIONS
$X subgroupClustered$name<T : $constraint$sizes>($X value, uint clusterSize) { return __op(subgroup_$op, value, 0u, clusterSize); }
@for scan; kind in @SCANS
$X subgroup$scan$name<T : $constraint$sizes>($X value) { return __op(subgroup_$op, value, $kind); }
$X subgroupPartitioned$scan${name}NV<T : $constraint$sizes>($X value, uint4 mask) { return __op(subgroup_$op, value, $kind, _, mask); }
@end
@end
@end
