//! Deep, explosive and circular input, from a caller's thread with a small stack.

use crate::hostile::{EXPLOSIONS, LIMITS, NESTS, each, shader};
use argotc::{Format, Module, Options, Request};
use std::io::ErrorKind;
use std::path::Path;

/// The first error's number, or `None` if it compiles.
fn first_error(parts: (String, String)) -> Option<u32> {
    let source = shader(parts);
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

#[test]
fn two_hundred_levels_compile() {
    for (name, shape) in NESTS {
        assert_eq!(first_error(shape(200)), None, "{name}");
    }
}

#[test]
fn five_thousand_levels_are_refused() {
    for (name, shape) in NESTS {
        let error = first_error(shape(5000));
        assert!(error.is_some_and(|code| LIMITS.contains(&code)), "{name}: {error:?}");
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
fn work_without_end_is_refused() {
    for (name, shape) in EXPLOSIONS {
        let error = first_error(shape(60));
        assert!(error.is_some_and(|code| LIMITS.contains(&code)), "{name}: {error:?}");
    }
}

#[test]
fn a_type_that_holds_itself_is_refused_wherever_it_is_used() {
    let holders =
        ["ConstantBuffer<#>", "ParameterBlock<#>", "Conditional<#, true>", "InputPatch<#, 3>", "vector<#, 2>"];
    let types =
        ["struct S { float v; @S b; }", "struct G<let N : int> { float v; @G<N+1> b; @G<N*2> c; } typealias S = G<1>;"];
    let uses = [
        ("uniform S s;", "x = s.v;"),
        ("uniform S* s;", "x = s.v;"),
        ("ByteAddressBuffer bytes;", "x = bytes.Load<S>(0).v;"),
        ("", "S s; s.v = x; let inner = s.b; x = s.v;"),
    ];
    for holder in holders {
        for ty in types {
            let wrap = |word: &str| word.strip_prefix('@').map_or(word.into(), |held| holder.replace('#', held));
            let ty = ty.split(' ').map(wrap).collect::<Vec<_>>().join(" ");
            for (declarations, statements) in uses {
                let error = first_error((format!("{ty}\n{declarations}"), statements.into()));
                assert!(error.is_some_and(|code| code != 99999), "{ty} {declarations} {statements}: {error:?}");
            }
        }
    }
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
