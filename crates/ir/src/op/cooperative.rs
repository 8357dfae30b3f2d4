//! Cooperative matrices and vectors.

use super::Rule::Own;

family! {
    /// `extract` and `insert` reach the elements that this lane holds. In a load or store `pointer` is the address of
    /// an array's element, `stride` counts such elements, and `column major` is a constant.
    Coop {
        /// `pointer, stride, column major, scope?`. With a scope it is coherent over that scope, as is a store.
        Load "coop_load" Own(3, 4), CONVERGENT_READ;
        /// `pointer, matrix, stride, column major, scope?`
        Store "coop_store" Own(4, 5), ANY;
        /// `pointer, matrix, layout, clamp mode, view?, has dimensions?, permutation?, decode?`, as in
        /// SPV_NV_tensor_addressing. `layout` is a struct of arrays of block sizes, sizes, strides, offsets and spans,
        /// then the clamp value; `view` one of arrays of sizes and strides, then the clip's four numbers.
        /// The permutation has four bits an axis. Clipped elements come from `matrix`.
        LoadTensor "coop_load_tensor" Own(4, 8), CONVERGENT_READ;
        StoreTensor "coop_store_tensor" Own(4, 7), ANY;
        /// `a, b, c, saturate?`: `a * b + c`. Signedness follows the types.
        MulAdd "coop_mul_add" Own(3, 4), CONVERGENT;
        /// `matrix, scalar`
        Scale "coop_scale" Own(2, 2), PURE;
        /// `matrix`: how many elements this lane holds, as a `u32`.
        Length "coop_length" Own(1, 1), PURE;
        /// `matrix, axis`: one of the same type in which each element is its own row (axis 0) or column (axis 1).
        Coordinates "coop_coordinates" Own(2, 2), PURE;
        /// `matrix`: the same elements in a matrix of another use.
        ConvertUse "coop_convert_use" Own(1, 1), CONVERGENT;
        /// `matrix`: an accumulator, transposed into a B matrix.
        Transpose "coop_transpose" Own(1, 1), CONVERGENT;
        /// `matrix, mask, function`: combines the elements of each row (1), column (2), both (3) or 2x2 block (4).
        Reduce "coop_reduce" Own(3, 3), CONVERGENT;
    }
}

family! {
    /// An `array` is the address of an array, and an `offset` counts bytes in it. A `type` and a `layout` are
    /// constants, numbered as SPIR-V's `ComponentType` and `CooperativeVectorMatrixLayout`.
    CoopVector {
        /// `scalar`
        Fill "coop_vector_fill" Own(1, 1), PURE;
        /// `array, offset, scope?`. With a scope it is coherent over that scope, as is a store.
        Load "coop_vector_load" Own(2, 3), READS;
        /// `array, offset, vector, scope?`
        Store "coop_vector_store" Own(3, 4), WRITES;
        /// `vector, type, matrix array, offset, type, columns, layout, transpose, stride, bias array?, offset?, type?`
        MatMul "coop_vector_mat_mul" Own(9, 12), READS;
        /// `array, offset, a, b, layout, type, stride`: adds the outer product to a matrix, atomically.
        AddOuterProduct "coop_vector_add_outer_product" Own(7, 7), UPDATES;
        /// `array, offset, vector`: adds each element, atomically.
        Accumulate "coop_vector_accumulate" Own(3, 3), UPDATES;
    }
}
