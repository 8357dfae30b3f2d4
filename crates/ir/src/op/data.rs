//! Building, taking apart and converting values.

use super::Rule::{Own, Variadic};

family! {
    Data {
        /// `parts...`: exactly the composite's parts, so scalars for a vector and rows for a matrix.
        /// One scalar fills a cooperative matrix.
        Construct "construct" Variadic(0), PURE;
        /// `composite, index`. A struct's field is named by `Value::index`; other indices may vary.
        Extract "extract" Own(2, 2), PURE;
        /// `composite, index, part`: a copy with one part replaced.
        Insert "insert" Own(3, 3), PURE;
        /// `first, second, lanes...`: a vector of lanes, which are `Value::index` and count through both vectors.
        Shuffle "shuffle" Own(4, 6), PURE;
        /// `condition, if true, if false`. A vector condition picks by lane; a scalar one picks values of any type.
        Select "select" Own(3, 3), PURE;
        /// `value`: converts each element of a scalar, vector or cooperative type as C does. Integers wrap and
        /// floats round toward zero when they become integers; anything but zero is true.
        Convert "convert" Own(1, 1), PURE;
        /// `value`: the same bits as another scalar, vector or device pointer of the same size. Not for booleans.
        /// On Metal a buffer, an image, a sampler and an acceleration structure are 64 bits too.
        Bitcast "bitcast" Own(1, 1), PURE;
        /// `value, other?`: the value, with the derivative of the other or with none. The optimiser removes it.
        Attach "attach" Own(1, 2), PURE;
    }
}
