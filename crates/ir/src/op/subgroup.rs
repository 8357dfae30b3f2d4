//! Operations across the active lanes of a subgroup.

use super::Rule::Own;

family! {
    /// A `value` is a scalar or a vector, a `lane` a `u32`, and a `mask` four `u32`.
    Subgroup {
        /// True in the first active lane.
        Elect "subgroup_elect" Own(0, 0), CONVERGENT;
        /// `condition`, as for `any` and `ballot`.
        All "subgroup_all" Own(1, 1), CONVERGENT;
        Any "subgroup_any" Own(1, 1), CONVERGENT;
        Ballot "subgroup_ballot" Own(1, 1), CONVERGENT;
        /// `value`: gives one boolean.
        AllEqual "subgroup_all_equal" Own(1, 1), CONVERGENT;
        /// `mask`: this lane's bit.
        InverseBallot "subgroup_inverse_ballot" Own(1, 1), CONVERGENT;
        /// `mask, lane`
        BallotBit "subgroup_ballot_bit" Own(2, 2), PURE;
        /// `mask, kind`, the latter a `ScanKind`.
        BallotCount "subgroup_ballot_count" Own(2, 2), CONVERGENT;
        /// `mask`: its lowest lane; `ballot_last` gives the highest.
        BallotFirst "subgroup_ballot_first" Own(1, 1), PURE;
        BallotLast "subgroup_ballot_last" Own(1, 1), PURE;
        /// `value`
        BroadcastFirst "subgroup_broadcast_first" Own(1, 1), CONVERGENT;
        /// `value, lane`, where all lanes name the same one.
        Broadcast "subgroup_broadcast" Own(2, 2), CONVERGENT;
        /// `value, lane`. The next three take a lane relative to this one.
        Shuffle "subgroup_shuffle" Own(2, 2), CONVERGENT;
        ShuffleXor "subgroup_shuffle_xor" Own(2, 2), CONVERGENT;
        ShuffleUp "subgroup_shuffle_up" Own(2, 2), CONVERGENT;
        ShuffleDown "subgroup_shuffle_down" Own(2, 2), CONVERGENT;
        /// `value, distance, cluster size?`
        Rotate "subgroup_rotate" Own(2, 3), CONVERGENT;
        /// `value`: the mask of the lanes that have the same one.
        Partition "subgroup_partition" Own(1, 1), CONVERGENT;
        /// `value, lane`
        QuadBroadcast "subgroup_quad_broadcast" Own(2, 2), CONVERGENT;
        /// `value, direction`: the constant 0 for horizontal, 1 for vertical, 2 for diagonal.
        QuadSwap "subgroup_quad_swap" Own(2, 2), CONVERGENT;
        /// `condition`, as for `quad_any`.
        QuadAll "subgroup_quad_all" Own(1, 1), CONVERGENT;
        QuadAny "subgroup_quad_any" Own(1, 1), CONVERGENT;
    }
}

family! {
    /// `value, kind, cluster size?, partition mask?`, where `kind` is a [`ScanKind`].
    Reduce {
        Add "subgroup_add" Own(2, 4), CONVERGENT;
        Mul "subgroup_mul" Own(2, 4), CONVERGENT;
        Min "subgroup_min" Own(2, 4), CONVERGENT;
        Max "subgroup_max" Own(2, 4), CONVERGENT;
        And "subgroup_and" Own(2, 4), CONVERGENT;
        Or "subgroup_or" Own(2, 4), CONVERGENT;
        Xor "subgroup_xor" Own(2, 4), CONVERGENT;
    }
}

argotc_base::named_enum! {
    /// As an operand, an integer constant that counts in this order.
    pub enum ScanKind {
        Reduce = "reduce",
        Inclusive = "inclusive",
        Exclusive = "exclusive",
    }
}
