//! Deep and explosive shaders, for the tests of the limits and for their benchmark.

/// Declarations and statements, for a depth.
pub type Shape = fn(usize) -> (String, String);

pub fn each(count: usize, text: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|level| text(level, level + 1)).collect()
}

fn nest(depth: usize, open: &str, inside: &str, close: &str) -> String {
    open.repeat(depth) + inside + &close.repeat(depth)
}

fn body(statements: String) -> (String, String) {
    (String::new(), statements)
}

/// The errors that name a limit: argotc's own, and slangc's for instantiation without end.
pub const LIMITS: [u32; 2] = [90001, 40002];

pub fn shader((declarations, statements): (String, String)) -> String {
    format!(
        "{declarations}\nRWStructuredBuffer<float> d;\n[shader(\"compute\")] [numthreads(1, 1, 1)]\n\
         void main() {{ float x = d[0]; int i = int(d[1]);\n{statements}\nd[0] = x; }}"
    )
}

pub const NESTS: &[(&str, Shape)] = &[
    ("parentheses", |n| body(format!("x = {};", nest(n, "(", "x", " + 1)")))),
    ("blocks", |n| body(nest(n, "{ x += 1;", "", "}"))),
    ("branches", |n| body(nest(n, "if (x > d[2]) { x += d[3];", "", "}"))),
    ("loops", |n| body(nest(n, "for (int j = 0; j < i; j++) { x += d[j];", "", "}"))),
    ("switches", |n| body(nest(n, "switch (int(d[i++])) { case 1: x += 2;", "", "break; }"))),
    ("else if", |n| body(each(n, |k, _| format!("if (i == {k}) x = d[{k}]; else ")) + "x = 1;")),
    ("conditionals", |n| body(format!("x = {} 1;", each(n, |k, _| format!("i == {k} ? d[{k}] : "))))),
    ("calls", |n| body(format!("x = {};", nest(n, "max(1, ", "x", ")")))),
    ("casts", |n| body(format!("x = {}x;", "(float)".repeat(n)))),
    ("swizzles", |n| body(format!("float4 v = x; v{}.x = 1; x = v.y;", ".yxzw".repeat(n)))),
    ("lambdas", |n| body(format!("x = {};", nest(n, "((float y) => ", "y", ")(x)")))),
    ("arrays", |n| body(format!("float a{} = {};", "[1]".repeat(n), nest(n, "{", "x", "}")))),
    ("macro calls", |n| ("#define F(a) (a + 1)".into(), format!("x = {};", nest(n, "F(", "x", ")")))),
    ("conditions", |n| (format!("#if {}\n#endif", nest(n, "(", "1", ")")), String::new())),
    ("generics", |n| ("struct B<T> { T v; }".into(), format!("{} b = {{}};", nest(n, "B<", "float", " >")))),
    ("namespaces", |n| {
        (nest(n, "namespace s {", "float f() { return 1; }", "}"), format!("x = {}f();", "s::".repeat(n)))
    }),
    ("instances", |n| {
        let down = "float f<let N : int>(float x) { if (N == 0) return x; else return sin(f<N - 1>(x)); }";
        (down.into(), format!("x = f<{n}>(x);"))
    }),
    ("inheritance", |n| {
        let derived = each(n, |base, derived| format!("interface I{derived} : I{base} {{}}\n"));
        let ends = format!("interface I0 {{ float f(); }} struct S : I{n} {{ float f() {{ return 1; }} }}");
        (derived + &ends, "I0 s = S(); x = s.f();".into())
    }),
];

/// Each level doubles the work, or asks for one level more.
pub const EXPLOSIONS: &[(&str, Shape)] = &[
    ("type instances", |_| {
        let deeper = "struct B<T> { T v; } float f<T>(T t, float x) { return x > 0 ? f(B<T>(t), x) : x; }";
        (deeper.into(), "x = f(x, x);".into())
    }),
    ("unrolling", |n| body(nest(n, "[ForceUnroll] for (int j = 0; j < 2; j++) {", "x = sin(x);", "}"))),
    ("macros", |n| {
        let doubles = each(n, |half, whole| format!("#define M{whole} M{half} M{half}\n"));
        (format!("#define M0 x += 1;\n{doubles}"), format!("M{n}"))
    }),
    ("inlining", |n| {
        let twice = |half, whole| format!("[ForceInline] float f{whole}(float x) {{ return f{half}(f{half}(x)); }}\n");
        (format!("float f0(float x) {{ return sin(x); }}\n{}", each(n, twice)), format!("x = f{n}(x);"))
    }),
    ("fields", |n| {
        let aliases = each(n, |half, whole| format!("typealias P{whole} = Pair<P{half}>;\n"));
        let pair = "struct Pair<T> { float v; ConstantBuffer<T> a; ConstantBuffer<T> b; } struct P0 { float v; }";
        (format!("{pair}\n{aliases}uniform P{n} pairs;"), "x = pairs.v;".into())
    }),
    ("value instances", |_| {
        let wider = "float f<let N : int>(float x) { return x > 0 ? f<2 * N>(x) + f<2 * N + 1>(x) : x; }";
        (wider.into(), "x = f<1>(x);".into())
    }),
];
