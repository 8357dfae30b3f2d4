// What an HLSL file sees in place of the core's declarations of these names, or besides them.

// A minimum precision is 32 bits, as in DXC's SPIR-V.
@for name; S in min16float; float | min10float; float | min16int; int | min12int; int | min16uint; uint
typealias $name = $S;
@for n in 1 | 2 | 3 | 4
typealias $name$n = vector<$S, $n>;
@for m in 1 | 2 | 3 | 4
typealias $name${n}x$m = matrix<$S, $n, $m>;
@end
@end
@end

typealias sampler = SamplerState;

@for X; sizes in @SHAPES
[Differentiable] $X round<T : __BuiltinFloatingPointType$sizes>($X x) { return rint(x); }
@end

// The core's gives one answer for all the elements.
bool WaveActiveAllEqual<T : __BuiltinType>(T value) { return __op(subgroup_all_equal, value); }

vector<bool, N> WaveActiveAllEqual<T : __BuiltinType, let N : int>(vector<T, N> value)
{
    vector<bool, N> result;
    @for i in @INDICES
    if ($i < N) result[$i] = __op<bool>(subgroup_all_equal, value[$i]);
    @end
    return result;
}

matrix<bool, N, M> WaveActiveAllEqual<T : __BuiltinType, let N : int, let M : int>(matrix<T, N, M> value)
{
    matrix<bool, N, M> result;
    @for i in @INDICES
    @for j in @INDICES
    if ($i < N && $j < M) result[$i][$j] = __op<bool>(subgroup_all_equal, value[$i][$j]);
    @end
    @end
    return result;
}

double asdouble(uint low, uint high) { return __op(bitcast, uint2(low, high)); }

vector<double, N> asdouble<let N : int>(vector<uint, N> low, vector<uint, N> high)
{
    vector<double, N> result;
    @for i in @INDICES
    if ($i < N) result[$i] = __op<double>(bitcast, uint2(low[$i], high[$i]));
    @end
    return result;
}
