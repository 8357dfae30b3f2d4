//! Builds C programs against both libraries, and runs them.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

const ARCHIVE: &str = "../crates/pack/tests/version-1.argot";

const EXPECTED: &str = "read lights.slang
SPIR-V starts with 07230203 00010300
MSL has kernel void shade
shade: compute, 64 threads
result: set 0, binding 0
scene: set 1, binding 0
the second range: 4 bytes at 28
mistake.slang:2:10: error 30015
picked ptx:cuda_sm_8_0, where multiply has .target sm_80
";

fn succeed(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}\n{out}{err}");
    (out, err)
}

#[test]
#[ignore = "needs CMake, and C and C++ compilers"]
fn c_programs_run_with_either_library() {
    // Cargo does not build such libraries for a test. With the whole workspace, features stay as they were built.
    let mut cargo = Command::new(env!("CARGO"));
    let (built, _) = succeed(cargo.args(["build", "--workspace", "--offline", "--message-format=json"]));
    let shared = Path::new(built.split('"').find(|word| word.ends_with("/libargot.so")).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let run = |compiler: &str, language: &[&str], source: &str, library: &Path| {
        let program = folder.path().join("program");
        let mut command = Command::new(compiler);
        command.args(["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-Iinclude"]).args(language);
        succeed(
            command.args([source, "-x", "none"]).arg(library).args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program),
        );
        succeed(Command::new(program).arg(ARCHIVE))
    };
    for library in [shared, &shared.with_extension("a")] {
        assert_eq!(run("cc", &["-std=c99"], "example/example.c", library), (EXPECTED.into(), String::new()));
    }
    assert_eq!(run("c++", &["-x", "c++"], "tests/misuse.c", shared), Default::default());
    succeed(Command::new("tests/check-cmake").arg(shared.parent().unwrap()));
}
