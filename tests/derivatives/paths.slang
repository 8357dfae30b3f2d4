// Ways in which a value can travel, and library functions. `cargo xtask derivatives` compares the derivatives of each
// namespace's `f` with finite differences, near (0.3, 0.55, 0.8).

namespace case1
{
    [Differentiable] float f(float x, float y, float z) { float w; return modf(x * 3.5, w) + w; }
}

namespace case2
{
    [Differentiable] float f(float x, float y, float z) { int e; return frexp(x, e); }
}

namespace case3
{
    [Differentiable] float f(float x, float y, float z) { return ldexp(x, 3); }
}

namespace case4
{
    [Differentiable] float f(float x, float y, float z) { return ldexp(x, y); }
}

namespace case5
{
    [Differentiable] float f(float x, float y, float z) { return float(ldexp(double(x), double(y))); }
}

namespace case6
{
    [Differentiable] float f(float x, float y, float z) { return copysign(x, -y); }
}

namespace case7
{
    [Differentiable] float f(float x, float y, float z) { return fdim(y, x) + fmax(x, y) + fmin(x, z) + fabs(x) + powr(x, y) + divide(x, y); }
}

namespace case8
{
    [Differentiable] float f(float x, float y, float z) { return sinpi(x) + cospi(y) + tanpi(z) + exp10(x) + log10(y); }
}

namespace case9
{
    [Differentiable] float f(float x, float y, float z) { return asinh(x) + acosh(1 + y) + atanh(z); }
}

namespace case10
{
    [Differentiable] float f(float x, float y, float z) { return max3(x, y, z) + median3(x, y, z); }
}

namespace case11
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return faceforward(v, v.yzx, v).x; }
}

namespace case12
{
    [Differentiable] float f(float x, float y, float z) { return dot2add(half2(1, 2), half2(1, 2), x); }
}

namespace case13
{
    [Differentiable] float f(float x, float y, float z) { return bit_cast<float>(x) + y; }
}

namespace case14
{
    [Differentiable] float f(float x, float y, float z) { return reinterpret<float>(x) + y; }
}

namespace case15
{
    [Differentiable] float f(float x, float y, float z) { return sign(x) * y; }
}

namespace case16
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return determinant(float3x3(v, v.yzx * v, v.zxy + 1)); }
}

namespace case17
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return lit(x, y, z).z + dst(float4(v, 1), float4(v, 2)).y; }
}

namespace case18
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return refract(normalize(v), normalize(float3(-1, -y, 0)), z).x + reflect(v, v.zxy).y; }
}

namespace case19
{
    Texture2D t;
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return t.Load(int3(v)).x + x; }
}

namespace cooperative20
{
    [Differentiable] float f(float x, float y, float z) { var a = CoopVec<float, 2>(x, y); return a.mod(CoopVec<float, 2>(0.2))[0]; }
}

namespace cooperative21
{
    [Differentiable] float f(float x, float y, float z) { var a = CoopVec<float, 2>(x, y); return clamp(a, CoopVec<float, 2>(0.4), CoopVec<float, 2>(z))[1] + max(a, a * a)[0] + tanh(a)[0] + atan(a)[1] + log2(a)[0] + sin(a)[1]; }
}

namespace case22
{
    [Differentiable] float f(float x, float y, float z) { Conditional<float, true> c = Optional<float>(x); return c.get().value * y; }
}

namespace case23
{
    [Differentiable] float f(float x, float y, float z) { Conditional<float, true> c = x; return c.get().value * y; }
}

namespace case24
{
    [Differentiable] float f(float x, float y, float z) { Optional<float> a = x; return select(y>0, a, z).value * y; }
}

namespace case25
{
    [Differentiable] T h<T : IFloat>(T a, T b) { return max(a, b) * min(a, b); }
    [Differentiable] float f(float x, float y, float z) { return h(x, y); }
}

namespace case26
{
    [Differentiable] T h<T : __BuiltinFloatingPointType>(T a, T b) { T r = a; r += b; r *= a; r++; return max(r, b) % a; }
    [Differentiable] float f(float x, float y, float z) { return h(x, y); }
}

namespace case27
{
    [Differentiable] float f(float x, float y, float z) { float s, c; sincos(x, s, c); return s * c * y; }
}

namespace case28
{
    [Differentiable] float f(float x, float y, float z) { return smoothstep(x, z, y) + lerp(x, y, z) + saturate(x) + rcp(y) + frac(z) + fmod(z, x) + mad(x, y, z); }
}

namespace case29
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return mul(float1x3(v), float3x1(v))[0][0] + mul(v, v) + transpose(float3x1(v))[0][1]; }
}

namespace case30
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); float2x2 m = float2x2(v, x); return (sin(m) * m + pow(m, m))._m01 + max(m, m * m)._11 + lerp(m, m * m, m)[1][1]; }
}

namespace case31
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return length(x) + distance(x, y) + normalize(v).x + distance(v, v * v); }
}

namespace case32
{
    [Differentiable] float h<A : IArray<float>>(A a) { return a[0] * a[1]; }
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return h(v); }
}

namespace case33
{
    [Differentiable] float f(float x, float y, float z) { Optional<float> a = x * y; if (let w = a) return w * z; return 0; }
}

namespace case34
{
    [Differentiable] float f(float x, float y, float z) { let t = makeTuple(x, y, 1); return t._0 * t._1; }
}

namespace case35
{
    [Differentiable] float f(float x, float y, float z) { var t = makeTuple(x, y); t._0 = t._1 * z; return t._1_0._1; }
}

namespace case36
{
    [Differentiable] float f(float x, float y, float z) { float a[3] = { x, y, z }; int i = int(x); a[i + 1] *= a[i]; return a[i + 1]; }
}

namespace case37
{
    interface I : IDifferentiable { [Differentiable] float m(float a); }
    struct S : I { float w; [Differentiable] float m(float a) { return w * a; } }
    [Differentiable] float f(float x, float y, float z) { I i = S(x); return i.m(y); }
}

namespace case38
{
    interface I : IDifferentiable { [Differentiable] float m(float a); }
    struct S : I { float w; [Differentiable] float m(float a) { return w * a; } }
    struct R : I { float w, u; [Differentiable] float m(float a) { return w * a * u; } }
    [Differentiable] float f(float x, float y, float z) { I i; if (y>0) i = S(x); else i = R(x, y); return i.m(y); }
}

namespace case39
{
    interface I : IDifferentiable { }
    struct S : I { float w; }
    [Differentiable] float f(float x, float y, float z) { I i = S(x); return (i as S).value.w * y; }
}

namespace case40
{
    struct S : IDifferentiable { float w; property float p { [Differentiable] get { return w; } [Differentiable] set { w = newValue * newValue; } } }
    [Differentiable] float f(float x, float y, float z) { S s; s.p = x; return s.p * y; }
}

namespace case41
{
    struct S : IDifferentiable { float w; property float p { get { return w; } set { w = newValue * newValue; } } }
    [Differentiable] float f(float x, float y, float z) { S s; s.p = x; return s.w * y; }
}

namespace case42
{
    struct S : IDifferentiable { float w; __subscript(int i)->float { [Differentiable] get { return w; } [Differentiable] set { w = newValue; } } }
    [Differentiable] float f(float x, float y, float z) { S s = { x }; s[0] *= y; return s[0]; }
}

namespace case43
{
    struct S : IDifferentiable { float w; __subscript(int i)->float { get { return w; } set { w = newValue; } } }
    [Differentiable] float f(float x, float y, float z) { S s = { x }; s[0] = y * x; return s.w; }
}

namespace case44
{
    struct S : IDifferentiable { float w; [Differentiable] __init(float a) { w = a * a; } }
    [Differentiable] float f(float x, float y, float z) { S s = S(x); return s.w * y; }
}

namespace case45
{
    struct B : IDifferentiable { float w; }
    struct S : B, IDifferentiable { float u; }
    [Differentiable] float f(float x, float y, float z) { S s = { x, y }; return s.w * s.u; }
}

namespace case46
{
    struct S : IDifferentiable { float w; [Differentiable][mutating] void m(float a) { w *= a; } }
    [Differentiable] float f(float x, float y, float z) { S s = { x }; s.m(y); return s.w; }
}

namespace case47
{
    [Differentiable] void h(inout float2 b) { b = b * b.yx; }
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); h(v.zx); return v.x * v.z; }
}

namespace case48
{
    [Differentiable] void h(inout float a, inout float b) { a *= b; b *= a; }
    [Differentiable] float f(float x, float y, float z) { h(x, x); return x * y; }
}

namespace case49
{
    [Differentiable] void h(__ref float a) { a *= a; }
    [Differentiable] float f(float x, float y, float z) { h(x); return x * y; }
}

namespace case50
{
    [Differentiable] void h(inout double a) { a *= a; }
    [Differentiable] float f(float x, float y, float z) { double d = x; h(d); return float(d) * y; }
}

namespace case51
{
    [Differentiable] float f(float x, float y, float z) { float* p = &x; return *p * y; }
}

namespace case52
{
    [Differentiable] float f(float x, float y, float z) { let l = (float a) => a * y; return l(2.0) * x; }
}

namespace case53
{
    [Differentiable] float h<F : IFunc<float, float>>(F k, float a) { return k(a); }
    [Differentiable] float f(float x, float y, float z) { return h((float a) => a * a, x); }
}

namespace case54
{
    struct K : IDifferentiableFunc<float, float>, IDifferentiable { float w; [Differentiable] float operator()(float a) { return a * w; } }
    [Differentiable] float h<F : IDifferentiableFunc<float, float>>(F k, float a) { return k(a); }
    [Differentiable] float f(float x, float y, float z) { return h(K(y), x); }
}

namespace case55
{
    [Differentiable] float sq(float a) { return a * a; }
    [Differentiable] float h(functype(float)->float k, float a) { return k(a); }
    [Differentiable] float f(float x, float y, float z) { return h(sq, x); }
}

namespace case56
{
    [Differentiable] T h<T>(T a) { return a; }
    [Differentiable] float f(float x, float y, float z) { return h(x) * y; }
}

namespace case57
{
    [Differentiable] T h<T : IArithmetic>(T a) { return a * a; }
    [Differentiable] float f(float x, float y, float z) { return h(x) * y; }
}

namespace case58
{
    [Differentiable] T h<T : __BuiltinArithmeticType>(T a) { return a * a; }
    [Differentiable] float f(float x, float y, float z) { return h(x) * y; }
}

namespace case59
{
    [Differentiable] vector<T, 3> h<T : __BuiltinArithmeticType>(vector<T, 3> a) { return a * a; }
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); return h(v).x; }
}

namespace case60
{
    [Differentiable] void acc<T : IFloat>(inout float s, T a) { s *= a.toFloat(); }
    [Differentiable] float h<each T : IFloat>(expand each T a) { float s = 1; expand acc(s, each a); return s; }
    [Differentiable] float f(float x, float y, float z) { return h(x, y, z); }
}

namespace case61
{
    [Differentiable] float f(float x, float y, float z) { float r = x; { defer r *= y; r *= z; } return r; }
}

namespace case62
{
    [Differentiable] float h(float a) throws int { if (a>5) throw 1; return a * a; }
    [Differentiable] float f(float x, float y, float z) { float r = 0; do { r = try h(x); } catch { r = y; } return r * y; }
}

namespace case63
{
    [Differentiable] float h(float a) throws float { if (a<5) throw a * a; return a; }
    [Differentiable] float f(float x, float y, float z) { float r = 0; do { r = try h(x); } catch (e: float) { r = e; } return r * y; }
}

namespace case64
{
    [Differentiable] float f(float x, float y, float z) { float3 v = float3(x, y, z); float2x2 m = (float2x2)float4(v, x); m._m00_m11 = v.zy * x; return ((float4)m).x * ((float2x1)m)[1][0]; }
}

namespace case65
{
    [Differentiable] float f(float x, float y, float z) { float r = x; switch (int(y * 4)) { case 2: r *= y; case 3: r *= z; break; default: r = 0; } return r; }
}

namespace case66
{
    [Differentiable] float f(float x, float y, float z) { float r = x; [MaxIters(9)] while (r<3) { r += y * r; if (r>2) break; } return r; }
}

namespace case67
{
    [Differentiable] float f(float x, float y, float z) { float r = x; for (int i = 0; i<3; i++) { for (int j = 0; j<2; j++) { if (j == i) continue; r = sin(r) * y + z; } } return r; }
}

namespace case68
{
    [Differentiable] float h(Tuple<float, int> t) { return t._0; }
    [Differentiable] float f(float x, float y, float z) { let t = makeTuple(x, 1); return h(t) * y; }
}

namespace case69
{
    struct S : IDifferentiable { float w; }
    [Differentiable] float h(S a[2]) { return a[0].w * a[1].w; }
    [Differentiable] float f(float x, float y, float z) { S a[2] = { { x }, { y } }; return h(a); }
}

namespace case70
{
    [Differentiable] float h(float a[]) { return a[0] * a[1]; }
    [Differentiable] float f(float x, float y, float z) { float a[2] = { x, y }; return h(a); }
}

namespace case71
{
    [Differentiable] float f(float x, float y, float z) { let p = diffPair(x, y); return p.p * p.d; }
}

namespace case72
{
    extension float { [Differentiable] float sq() { return this * this; } }
    [Differentiable] float f(float x, float y, float z) { return x.sq() * y; }
}

namespace case73
{
    [ForwardDerivative(hf)] float h(float a) { return a * a; }
    [Differentiable] DifferentialPair<float> hf(DifferentialPair<float> a) { return diffPair(a.p * a.p, 2 * a.p * a.d); }
    [Differentiable] float f(float x, float y, float z) { return h(x) * y; }
}

namespace case74
{
    interface I { [Differentiable] float m(float a) { return a * a; } }
    struct S : I { }
    [Differentiable] float h<T : I>(T t, float a) { return t.m(a); }
    [Differentiable] float f(float x, float y, float z) { return h(S(), x); }
}

namespace case75
{
    interface I : IDifferentiable { property float p { [Differentiable] get; } }
    struct S : I { float p; }
    [Differentiable] float h<T : I>(T t) { return t.p * t.p; }
    [Differentiable] float f(float x, float y, float z) { return h(S(x)); }
}

namespace case76
{
    interface I : IDifferentiable { property float p { [Differentiable] get; } }
    struct S : I { float w; property float p { get { return w; } } }
    [Differentiable] float h<T : I>(T t) { return t.p * t.p; }
    [Differentiable] float f(float x, float y, float z) { return h(S(x)); }
}

namespace case77
{
    [ForwardDerivative(hf)] float h(float a, constexpr int n) { return asfloat(asuint(a)) * n; }
    DifferentialPair<float> hf(DifferentialPair<float> a, constexpr int n) { return diffPair(a.p * n, a.d * n); }
    [Differentiable] float f(float x, float y, float z) { return h(x, 2) * y; }
}

namespace case78
{
    [ForwardDerivative(hf)] float h(float a) { return a * a; }
    DifferentialPair<float> hf(DifferentialPair<float> a) { return diffPair(h(a.p), 2 * a.p * a.d); }
    [Differentiable] float f(float x, float y, float z) { return h(x) * y; }
}

namespace case79
{
    [Differentiable] float f(float x, float y, float z) { float r = x; [MaxIters(5)] for (int i = 0; i<5; i++) r = sin(r); return r; }
}

namespace pointerToLocal
{
    [Differentiable] float read(float* p) { return *p * *p; }
    [Differentiable] float f(float x, float y, float z) { return read(&x) * y; }
}
