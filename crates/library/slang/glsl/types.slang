// GLSL's names for vectors and matrices. A `matCxR` is C rows of R here, so `m[i]` is GLSL's column.

@for n in 2 | 3 | 4
@for prefix; S in ; float | d; double | i; int | u; uint | b; bool | f16; half | f32; float | f64; double
    | i8; int8_t | i16; int16_t | i32; int | i64; int64_t | u8; uint8_t | u16; uint16_t | u32; uint | u64; uint64_t
typealias ${prefix}vec$n = vector<$S, $n>;
@if $S == @FLOATS
typealias ${prefix}mat$n = matrix<$S, $n, $n>;
@for m in 2 | 3 | 4
typealias ${prefix}mat${n}x$m = matrix<$S, $n, $m>;
@end
@end
@end
@end

extension<T, let N : int> Array<T, N>
{
    int length() { return this.getCount(); }
}

extension<T, let N : int> vector<T, N>
{
    int length() { return N; }
}

extension<T, let N : int, let M : int> matrix<T, N, M>
{
    int length() { return N; }
}

// These take the place of the built-in operators.
@for X; generics; left; right in
    | vector<T, M>; let N : int, let M : int; matrix<T, N, M>; vector<T, N>
    | vector<T, N>; let N : int, let M : int; vector<T, M>; matrix<T, N, M>
    | matrix<T, K, M>; let N : int, let M : int, let K : int; matrix<T, N, M>; matrix<T, K, N>
[Differentiable] $X operator* <T : __BuiltinFloatingPointType, $generics>($left left, $right right) { return mul(right, left); }
@end

@for X; sizes in vector<T, N>; let N : int | matrix<T, M, N>; let N : int, let M : int
@if $X == vector<T, N>
[Differentiable] $X operator*= <T : __BuiltinFloatingPointType, $sizes>(inout $X left, matrix<T, N, N> right) { left = mul(right, left); return left; }
@else
[Differentiable] $X operator*= <T : __BuiltinFloatingPointType, $sizes>(inout $X left, matrix<T, M, M> right) { left = mul(right, left); return left; }
@end
bool operator== <T : __BuiltinType, $sizes>($X left, $X right) { return all(left == right); }
bool operator!= <T : __BuiltinType, $sizes>($X left, $X right) { return any(left != right); }
@end
