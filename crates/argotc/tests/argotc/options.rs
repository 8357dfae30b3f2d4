//! Options are honoured or refused, and never lost.

use crate::command_line::{Folder, SHADER};

const SECRETS: &str = "struct SecretItem { float secretField; };
cbuffer SecretBlock { float secretUniform; }
AppendStructuredBuffer<SecretItem> secretQueue;
[vk::constant_id(1)] const int secretCount = 1;
groupshared float secretShared[2];
[noinline] float secretCurve(float secretInput) { return secretInput * secretInput; }
[shader(\"compute\")] [numthreads(2, 1, 1)]
void kernelName(uint secretThread : SV_GroupIndex) {
    secretShared[secretThread] = secretCurve(secretUniform + secretCount);
    SecretItem secretLocal = { secretShared[0] };
    secretQueue.Append(secretLocal);
}";

#[test]
fn obfuscated_code_has_no_name_text_or_path_of_the_source() {
    let folder = Folder::with(&[("secret.slang", SECRETS)]);
    for target in ["spirv", "metal", "hlsl", "glsl", "wgsl", "cuda", "ptx", "cpp", "opencl-spirv"] {
        folder.succeed(&format!("secret.slang -obfuscate -g -target {target} -o a.out -reflection-json a.json"));
        assert!(!folder.read("a.out").to_lowercase().contains("secret"), "{target}: {}", folder.read("a.out"));
        assert!(folder.read("a.json").contains("secretQueue"));
    }
    assert!(folder.succeed("secret.slang -obfuscate -target hlsl").out.contains("IncrementCounter"));
    folder.succeed("secret.slang -o a.spv -fvk-use-entrypoint-name");
    let listing = folder.succeed("a.spv -obfuscate -target spirv-asm").out.to_lowercase();
    assert!(listing.contains("kernelname") && !listing.contains("secret"), "{listing}");
}

#[test]
fn an_option_is_not_taken_for_an_argument() {
    let folder = Folder::with(&[("a.slang", SHADER)]);
    for flag in ["-warnings-as-errors", "-warnings-disable", "-D", "-I", "-o", "-module-name", "-depfile", "-entry"] {
        let outcome = folder.run(&format!("a.slang -target spirv {flag} -matrix-layout-row-major"));
        assert!(outcome.status == 2 && outcome.err.contains("is an option"), "{flag}: {}", outcome.err);
    }
    folder.succeed("a.slang -target spirv -o - -Xdxc -Zi");
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    let folder = Folder::with(&[("a.slang", SHADER)]);
    for (flags, cause) in [
        ("-Werror", "there is no warning `error`"),
        ("-warnings-as-errors unreachable-cod", "did you mean `unreachable-code`"),
        ("-target wgsl -line-directive-mode standard", "`-line-directive-mode standard` is not supported"),
        ("-validate-uniformity", "not supported"),
        ("-target hlsl -no-hlsl-binding", "`-no-hlsl-binding` is not supported"),
    ] {
        let outcome = folder.run(&format!("a.slang {flags}"));
        assert!(outcome.status != 0 && outcome.err.contains(cause), "{flags}: {}", outcome.err);
    }
    folder.succeed("a.slang -target spirv -no-hlsl-binding");
}

#[test]
fn line_directives_are_as_asked() {
    let folder = Folder::with(&[("a.slang", SHADER)]);
    for (flags, expected) in [
        ("hlsl -line-directive-mode standard", Some("#line 4 \"a.slang\"")),
        ("glsl -line-directive-mode glsl", Some("#line 4 0")),
        ("metal -g -line-directive-mode default", Some("#line 4 \"a.slang\"")),
        ("metal -g -line-directive-mode none", None),
    ] {
        let code = folder.succeed(&format!("a.slang -entry first -target {flags}")).out;
        assert_eq!(code.lines().find(|line| line.starts_with("#line")), expected, "{flags}");
    }
}

#[test]
fn dynamic_dispatch_can_be_forbidden() {
    let source = "interface I { int f(); };
        struct A : I { int f() { return 1; } };
        struct B : I { int f() { return 2; } };
        RWStructuredBuffer<int> data;
        [shader(\"compute\")] [numthreads(1, 1, 1)] void fixed() { I i = A(); data[0] = i.f(); }
        [shader(\"compute\")] [numthreads(1, 1, 1)] void chosen() { I i = A(); if (data[0] > 0) i = B(); data[0] = i.f(); }";
    let folder = Folder::with(&[("a.slang", source)]);
    folder.succeed("a.slang -entry fixed -target spirv -disable-dynamic-dispatch");
    assert!(
        folder.run("a.slang -entry chosen -target spirv -disable-dynamic-dispatch").err.contains("dynamic dispatch")
    );
}

#[test]
#[cfg(unix)]
fn a_replaced_output_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with(&[("a.slang", SHADER), ("a.spv", "old")]);
    let path = folder.0.path().join("a.spv");
    for mode in [0o600, 0o666] {
        std::fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
        folder.succeed("a.slang -o a.spv");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_tool_runs_with_the_callers_stack_limit() {
    let folder = Folder::with(&[("a.slang", SHADER)]);
    let script = "printf '#!/bin/sh\\nulimit -s > seen\\n' > tool; chmod +x tool; ulimit -Ss 4096
        \"$0\" a.slang -entry first -target dxil -dxc-path ./tool -o a.dxil";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_argotc")]).current_dir(folder.0.path()).output().unwrap();
    assert_eq!(folder.read("seen"), "4096\n");
}
