// In GLSL mode these take the place of the built-in operators.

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
