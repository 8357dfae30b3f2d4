//! Addresses, loads and stores, atomics and barriers.

use super::Rule::{Own, Variadic};

family! {
    Memory {
        /// The address of fresh, undefined memory that lasts to the end of the region.
        Variable "variable" Own(0, 0), PURE;
        /// `pointer, alignment?`: gives the pointee's value type. The alignment defaults to its largest scalar's.
        Load "load" Own(1, 2), READS;
        /// `pointer, value, alignment?`
        Store "store" Own(2, 3), WRITES;
        /// `pointer, alignment, scope`: a load that sees what others in the scope stored coherently.
        LoadCoherent "load_coherent" Own(3, 3), UPDATES;
        /// `pointer, value, alignment, scope`
        StoreCoherent "store_coherent" Own(4, 4), UPDATES;
        /// `pointer, index`: the address of a part. A struct's field is named by `Value::index`.
        Access "access" Own(2, 2), PURE;
        /// `pointer, count, stride`: the address that lies `count * stride` bytes further on. For C++ and CUDA source
        /// it may point to another type.
        Offset "offset" Own(3, 3), PURE;
        /// `pointer`: the `u32` length of the runtime array that ends this block.
        ArrayLength "array_length" Own(1, 1), PURE;
        /// `buffer`: the same memory as a block of another type.
        View "buffer_view" Own(1, 1), PURE;
        /// `value`: the same value, marked as differing between lanes, for indexing an array of resources.
        NonUniform "non_uniform" Own(1, 1), PURE;
        /// `execution scope, memory scope, classes`: waits for all threads in the scope, and acts as a fence.
        Barrier "barrier" Own(3, 3), ANY;
        /// `scope, classes`: acquires and releases the given `MemoryClasses`.
        Fence "fence" Own(2, 2), UPDATES;
        /// `format, arguments...`: scalars and vectors, as in C's `printf`.
        Printf "printf" Variadic(1), WRITES;
        /// `format, arguments...`: stops the device with a message. `unreachable` follows.
        Abort "abort" Variadic(1), ANY;
        DebugBreak "debug_break" Own(0, 0), WRITES;
        /// `scope`: a `u64` or two `u32` that count ticks.
        Clock "clock" Own(1, 1), UPDATES;
    }
}

family! {
    /// Each ends with `ordering?, scope?`. By default it is relaxed, over the workgroup for workgroup memory and
    /// otherwise over the device. All but a store give the old value.
    Atomic {
        /// `pointer`
        Load "atomic_load" Own(1, 3), UPDATES;
        /// `pointer, value`, as are the rest but the last.
        Store "atomic_store" Own(2, 4), UPDATES;
        Exchange "atomic_exchange" Own(2, 4), UPDATES;
        Add "atomic_add" Own(2, 4), UPDATES;
        Sub "atomic_sub" Own(2, 4), UPDATES;
        Min "atomic_min" Own(2, 4), UPDATES;
        Max "atomic_max" Own(2, 4), UPDATES;
        And "atomic_and" Own(2, 4), UPDATES;
        Or "atomic_or" Own(2, 4), UPDATES;
        Xor "atomic_xor" Own(2, 4), UPDATES;
        /// `pointer, expected, value`. It compares bits, and never fails spuriously.
        CompareExchange "atomic_compare_exchange" Own(3, 5), UPDATES;
    }
}

argotc_base::named_enum! {
    /// As an operand, an integer constant that counts in this order, which is that of Slang's `MemoryOrder`.
    pub enum Ordering {
        Relaxed = "relaxed",
        Acquire = "acquire",
        Release = "release",
        AcquireRelease = "acquire_release",
        SequentiallyConsistent = "sequentially_consistent",
    }
}

bitflags::bitflags! {
    /// As an operand, an integer constant.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct MemoryClasses: u32 {
        const BUFFER = 1;
        const WORKGROUP = 2;
        const IMAGE = 4;
        const OUTPUT = 8;
    }
}
