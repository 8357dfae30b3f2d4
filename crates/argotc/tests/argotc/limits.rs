//! Deep, explosive and circular input, from a caller's thread with a small stack.

use argotc::{Format, Module, Options, Request};
use std::io::ErrorKind;
use std::path::Path;

const LIMIT: u32 = 90001;

/// Declarations and statements, for a depth.
type Shape = fn(usize) -> (String, String);

fn each(count: usize, text: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|level| text(level, level + 1)).collect()
}

fn nest(depth: usize, open: &str, inside: &str, close: &str) -> String {
    open.repeat(depth) + inside + &close.repeat(depth)
}

fn body(statements: String) -> (String, String) {
    (String::new(), statements)
}

/// The first error's number, or `None` if it compiles.
fn first_error((declarations, statements): (String, String)) -> Option<u32> {
    let source = format!(
        "{declarations}\nRWStructuredBuffer<float> d;\n[shader(\"compute\")] [numthreads(1, 1, 1)]\n\
         void main() {{ float x = d[0]; int i = int(d[1]);\n{statements}\nd[0] = x; }}"
    );
    let options = Options::new().resolver(|path: &Path| match path.file_name().and_then(|name| name.to_str()) {
        Some("again.h") => Ok("#include \"again.h\"".into()),
        Some("hen.slang") => Ok("import egg;".into()),
        Some("egg.slang") => Ok("import hen;".into()),
        _ => Err(ErrorKind::NotFound.into()),
    });
    let compile = move || Module::from_source("main.slang", source, &options)?.compile(&Request::new(Format::Spirv));
    let result = std::thread::Builder::new().stack_size(128 << 10).spawn(compile).unwrap().join().unwrap();
    result.err().map(|error| error.diagnostics().iter().find(|it| it.is_error()).unwrap().code())
}

const NESTS: &[(&str, Shape)] = &[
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
    ("inheritance", |n| {
        let derived = each(n, |base, derived| format!("interface I{derived} : I{base} {{}}\n"));
        let ends = format!("interface I0 {{ float f(); }} struct S : I{n} {{ float f() {{ return 1; }} }}");
        (derived + &ends, "I0 s = S(); x = s.f();".into())
    }),
];

#[test]
fn two_hundred_levels_compile() {
    for (name, shape) in NESTS {
        assert_eq!(first_error(shape(200)), None, "{name}");
    }
}

#[test]
fn five_thousand_levels_are_refused() {
    for (name, shape) in NESTS {
        assert_eq!(first_error(shape(5000)), Some(LIMIT), "{name}");
    }
}

#[test]
fn a_type_that_doubles_at_each_level_is_measured_in_linear_time() {
    let pairs = |levels| {
        let aliases = each(levels, |half, whole| format!("typealias P{whole} = Pair<P{half}>;\n"));
        format!("struct Pair<T> {{ T a; T b; }} typealias P0 = uint8_t;\n{aliases}")
    };
    let check = "static_assert(sizeof(P30) == 1 << 30, \"the size\");";
    assert_eq!(first_error((pairs(30), check.into())), None);
    assert!(first_error((pairs(200), "x = sizeof(P200);".into())).is_some());
}

#[test]
fn unrolling_without_end_is_refused() {
    let loops = nest(200, "[ForceUnroll] for (int j = 0; j < 2; j++) {", "x = sin(x);", "}");
    assert_eq!(first_error(body(loops)), Some(LIMIT));
}

#[test]
fn cycles_are_errors() {
    let cycles = [
        ("#include \"again.h\"", ""),
        ("import hen;", ""),
        ("struct A { B b; } struct B { A a; }", "A a;"),
        ("interface I : J {} interface J : I {}", ""),
        ("typealias A = B; typealias B = A;", ""),
        ("static const int a = b; static const int b = a;", "x = a;"),
        ("float f(float x) { return g(x); } float g(float x) { return f(x); }", "x = f(x);"),
    ];
    for (declarations, statements) in cycles {
        let error = first_error((declarations.into(), statements.into()));
        assert!(error.is_some_and(|code| code != 99999), "{declarations}: {error:?}");
    }
}
