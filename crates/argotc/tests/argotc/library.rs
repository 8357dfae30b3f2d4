//! The Rust interface.

use argotc::{Format, Module, Options, Request};
use std::io::ErrorKind;

const GENERIC: &str = "import scale; RWStructuredBuffer<int> data;
    [numthreads(1, 1, 1)] void main<let N : int>() { data[0] = N * factor; }";

fn load(source: &str) -> Result<Module, argotc::Error> {
    let options = Options::new().include_dir("memory").define("FACTOR", "100").resolver(|path| {
        let is_known = path == std::path::Path::new("memory/scale.slang");
        is_known.then(|| "static const int factor = FACTOR;".into()).ok_or(ErrorKind::NotFound.into())
    });
    Module::from_source("main.slang", source, &options)
}

#[test]
fn threads_share_one_module_for_many_specialisations() {
    let module = &load(GENERIC).unwrap();
    assert_eq!(module.dependencies().len(), 1);
    std::thread::scope(|scope| {
        for number in 1..4 {
            scope.spawn(move || {
                let request =
                    Request::new(Format::SpirvAsm).entry_point("main").flags(["-specialize", &number.to_string()]);
                let output = module.compile(&request).unwrap();
                assert!(str::from_utf8(output.bytes()).unwrap().contains(&format!(" {number}00\n")));
                assert!(output.reflection_json().unwrap().contains("\"data\""));
            });
        }
    });
}

#[test]
fn errors_are_structured() {
    let error = load("int f()\n{ return missing; }").unwrap_err();
    let [diagnostic] = error.diagnostics() else { panic!("{error}") };
    let place = diagnostic.location().unwrap();
    assert_eq!((diagnostic.code(), &*place.file, place.line, place.column), (30015, "main.slang", 2, 10));
    assert!(diagnostic.is_error() && error.to_string().contains("{ return missing; }"));
}

#[test]
fn a_request_cannot_change_what_was_loaded_or_name_files() {
    let module = load(GENERIC).unwrap();
    for flags in [["-D", "X"], ["-o", "a.spv"], ["-target", "ir"]] {
        assert_eq!(module.compile(&Request::new(Format::Spirv).flags(flags)).unwrap_err().diagnostics()[0].code(), 17);
    }
}

#[test]
fn deep_input_is_safe_on_a_small_stack() {
    let compile = |depth: usize| {
        let value = format!("{}data[1]{}", "abs(1 + (".repeat(depth), "))".repeat(depth));
        let source =
            format!("RWStructuredBuffer<int> data; [numthreads(1, 1, 1)] void main() {{ data[0] = {value}; }}");
        let result = load(&source).and_then(|module| module.compile(&Request::new(Format::Spirv)));
        result.map(drop).map_err(|error| error.diagnostics()[0].code())
    };
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(move || [200, 20_000].map(compile));
    assert_eq!(thread.unwrap().join().unwrap(), [Ok(()), Err(90001)]);
}
