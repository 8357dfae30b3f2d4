//! Cooperative matrices.

use super::Rule::Own;

family! {
    /// `extract` and `insert` reach the elements that this lane holds. In a load or store `pointer` is the address of
    /// an array's element, `stride` counts such elements, and `column major` is a constant.
    Coop {
        /// `pointer, stride, column major`
        Load "coop_load" Own(3, 3), CONVERGENT_READ;
        /// `pointer, matrix, stride, column major`
        Store "coop_store" Own(4, 4), ANY;
        /// `a, b, c, saturate?`: `a * b + c`. Signedness follows the types.
        MulAdd "coop_mul_add" Own(3, 4), CONVERGENT;
        /// `matrix, scalar`
        Scale "coop_scale" Own(2, 2), PURE;
        /// `matrix`: how many elements this lane holds, as a `u32`.
        Length "coop_length" Own(1, 1), PURE;
    }
}
