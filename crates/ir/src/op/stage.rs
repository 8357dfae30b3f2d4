//! Operations of the rasterisation stages.

use super::Class::Float;
use super::Rule::{Own, Same};

family! {
    /// Differences across a quad of lanes.
    Derivative {
        Ddx "ddx" Same(Float, 1), CONVERGENT;
        Ddy "ddy" Same(Float, 1), CONVERGENT;
        Fwidth "fwidth" Same(Float, 1), CONVERGENT;
        DdxCoarse "ddx_coarse" Same(Float, 1), CONVERGENT;
        DdyCoarse "ddy_coarse" Same(Float, 1), CONVERGENT;
        FwidthCoarse "fwidth_coarse" Same(Float, 1), CONVERGENT;
        DdxFine "ddx_fine" Same(Float, 1), CONVERGENT;
        DdyFine "ddy_fine" Same(Float, 1), CONVERGENT;
        FwidthFine "fwidth_fine" Same(Float, 1), CONVERGENT;
    }
}

family! {
    /// An op that ends the invocation is not a terminator: `unreachable` follows it.
    Pipeline {
        /// Makes the invocation a helper: it runs on, and writes nothing outside itself.
        Discard "discard" Own(0, 0), ANY;
        /// Ends a fragment invocation.
        Kill "kill" Own(0, 0), ANY;
        IsHelper "is_helper" Own(0, 0), READS;
        /// `pointer` to an input.
        InterpolateAtCentroid "interpolate_at_centroid" Own(1, 1), CONVERGENT;
        /// `pointer, sample`
        InterpolateAtSample "interpolate_at_sample" Own(2, 2), CONVERGENT;
        /// `pointer, offset`
        InterpolateAtOffset "interpolate_at_offset" Own(2, 2), CONVERGENT;
        BeginInterlock "begin_interlock" Own(0, 0), ANY;
        EndInterlock "end_interlock" Own(0, 0), ANY;
        /// `stream?`, as for `end_primitive`.
        EmitVertex "emit_vertex" Own(0, 1), UPDATES;
        EndPrimitive "end_primitive" Own(0, 1), UPDATES;
        /// `vertex count, primitive count`
        SetMeshOutputs "set_mesh_outputs" Own(2, 2), ANY;
        /// `x, y, z, payload?`, the last a global. Ends the invocation.
        EmitMeshTasks "emit_mesh_tasks" Own(3, 4), ANY;
    }
}
