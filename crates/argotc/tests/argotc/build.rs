//! `argotc build`.

use crate::command_line::Folder;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const MANIFEST: &str = "targets = [\"spirv-asm\", \"metal\"]\ninclude = [\"first\", \"second\"]\n\
    [[shader]]\nfiles = \"src/**/*.slang\"\n";

fn kernel(before: &str, value: &str) -> String {
    format!("{before}\nRWStructuredBuffer<int> data; [numthreads(1, 1, 1)] void main() {{ data[0] = {value}; }}")
}

fn project() -> Folder {
    Folder::with(&[
        ("argot.toml", MANIFEST),
        ("src/a.slang", &kernel("#include \"value.h\"", "VALUE")),
        ("src/deep/b.slang", &kernel("", "222")),
        ("src/module.slang", "int unused() { return 1; }"),
        ("src/.#a.slang", "an editor's file"),
        ("second/value.h", "#define VALUE 111"),
    ])
}

/// How many units were compiled and how many were fresh.
fn build(folder: &Folder) -> String {
    folder.succeed("build").err.lines().last().unwrap().split(", in").next().unwrap().into()
}

/// It is killed when dropped.
struct Running(Child);

impl Running {
    fn start(folder: &Folder, args: &[&str]) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_argotc"));
        command.current_dir(folder.0.path()).args(["build", "--message-format", "json"]).args(args);
        Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// The lines that it prints. Waiting too long for one fails the test.
    fn lines(&mut self) -> impl Iterator<Item = String> + use<> {
        let (out, (sender, receiver)) = (self.0.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || BufReader::new(out).lines().try_for_each(|line| sender.send(line.ok()?).ok()));
        std::iter::repeat_with(move || receiver.recv_timeout(Duration::from_secs(60)).unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn only_what_changed_is_compiled_and_nothing_stale_is_kept() {
    let folder = project();
    let holds = |value: &str| {
        folder.read("out/src/a.metal").contains(value) && folder.read("out/src/a.spv-asm").contains(value)
    };
    assert_eq!([build(&folder), build(&folder)], ["3 compiled, 0 fresh", "0 compiled, 3 fresh"]);
    assert!(holds("111") && folder.read("out/src/deep/b.metal").contains("222"));

    // The same size and time, but other bytes.
    let header = folder.0.path().join("second/value.h");
    let time = header.metadata().unwrap().modified().unwrap();
    folder.write("second/value.h", b"#define VALUE 333");
    fs::File::options().write(true).open(header).unwrap().set_modified(time).unwrap();
    assert!(build(&folder) == "1 compiled, 2 fresh" && holds("333"));

    folder.write("first/value.h", b"#define VALUE 444 + MORE");
    assert_eq!(folder.run("build").status, 1);
    let again = folder.run("build");
    assert!(again.status == 1 && again.err.contains("MORE") && again.err.contains("0 compiled") && holds("333"));
    folder.write("argot.toml", format!("{MANIFEST}defines = {{ MORE = 1 }}").as_bytes());
    assert!(build(&folder) == "3 compiled, 0 fresh" && holds("445"));

    folder.write("out/src/a.metal", b"edited");
    fs::remove_file(folder.0.path().join("out/src/deep/b.spv-asm")).unwrap();
    assert!(build(&folder) == "2 compiled, 1 fresh" && holds("445"));
    folder.write("out/.argot-cache", b"damaged");
    folder.write("out/src/a.metal.argotc-tmp", b"from a killed build");
    assert_eq!(build(&folder), "3 compiled, 0 fresh");
    assert!(!folder.0.path().join("out/src/a.metal.argotc-tmp").exists());
}

#[cfg(unix)]
#[test]
fn a_link_that_becomes_a_file_is_noticed() {
    let folder = project();
    folder.write("src/a.slang", kernel("#define VALUE 1\n#include \"a.h\"\n#include \"b.h\"", "VALUE").as_bytes());
    folder.write("src/a.h", b"#pragma once");
    std::os::unix::fs::symlink("a.h", folder.0.path().join("src/b.h")).unwrap();
    build(&folder);
    fs::remove_file(folder.0.path().join("src/b.h")).unwrap();
    folder.write("src/b.h", b"#undef VALUE\n#define VALUE 555");
    assert!(build(&folder) == "1 compiled, 2 fresh" && folder.read("out/src/a.metal").contains("555"));
}

#[test]
fn permutations_entry_points_and_profiles_name_the_outputs() {
    let manifest = "\u{feff}output = 'bin'\r\n\
        [[shader]]\r\nfiles = ['a.slang']\r\ntargets = ['glsl', 'hlsl:sm_5_0', 'hlsl:sm_6_0']\r\nreflection = true\r\n\
        defines = { D = [true, '2/1'], PLAIN = 1000 }\r\nconstants = { C = [10, 20] }\r\n\
        [[shader]]\r\nfiles = ['a.slang']\r\ntargets = ['spirv', 'metal']\r\narchive = true\r\ndefines = { D = 7, PLAIN = 0 }";
    let source = kernel("extern static const int C = 70;", "PLAIN + C + D");
    let folder = Folder::with(&[("game/argot.toml", manifest), ("game/a.slang", &source)]);
    folder.succeed("build game");
    assert!(folder.read("game/bin/a.C=10.D=1.main.glsl").contains("1011"));
    assert!(folder.read("game/bin/a.C=20.D=2%2F1.sm_5_0.hlsl").contains("1022"));
    assert!(folder.read("game/bin/a.C=20.D=1.sm_6_0.hlsl.json").contains("\"data\""));
    assert_eq!(folder.succeed("run game/bin/a.argot --device reference --set data=0 --print data").out, "77\n");
}

#[test]
fn flags_can_name_entry_points_with_their_stages() {
    let manifest = "[[shader]]\nfiles = '*.hlsl'\ntargets = 'glsl'\n\
        flags = ['-entry', 'vs', '-stage', 'vertex', '-entry', 'ps', '-stage', 'fragment']";
    let source = "float4 vs() : SV_Position { return 1; } float4 ps() : SV_Target { return 2; }";
    let folder = Folder::with(&[("argot.toml", manifest), ("a.hlsl", source)]);
    assert_eq!(build(&folder), "1 compiled, 0 fresh");
    assert_eq!(["vs", "ps"].map(|it| folder.read(&format!("out/a.{it}.glsl")).contains("gl_Position")), [true, false]);
}

#[test]
fn mistakes_in_the_manifest_have_a_place() {
    let mistakes = [
        ("defnes = {}", "did you mean `defines`?", 5),
        ("targets = ['vulkan']", "`vulkan` is not supported", 5),
        ("flags = ['-o', 'x.spv']", "cannot name files", 5),
        ("defines = { A = [] }", "at least one value", 5),
        ("reflection = ", "expected", 5),
        ("[[shader]]\nfiles = '*.hlsl'", "no file matches", 6),
        ("[[shader]]\nfiles = 'src/a.slang'", "written twice", 5),
    ];
    let folder = project();
    for (line, message, number) in mistakes {
        folder.write("argot.toml", format!("{MANIFEST}{line}\n").as_bytes());
        let outcome = folder.run("build");
        let is_placed = outcome.err.contains(&format!("argot.toml:{number}:"));
        assert!(outcome.status == 1 && outcome.err.contains(message) && is_placed, "{line}: {}", outcome.err);
    }
}

#[test]
fn watching_rebuilds_what_an_edit_affects() {
    let folder = project();
    let mut watcher = Running::start(&folder, &["--watch"]);
    let mut lines = watcher.lines();
    let mut round = || {
        let mut text = String::new();
        while !text.contains(r#""type":"finished""#) {
            text += &lines.next().unwrap();
        }
        text
    };
    // As an editor saves, so that no round sees half a file.
    let save = |name: &str, text: &str| {
        folder.write("draft", text.as_bytes());
        fs::rename(folder.0.path().join("draft"), folder.0.path().join(name)).unwrap();
    };
    assert!(round().contains(r#""success":true,"compiled":3"#));
    save("second/value.h", "#define VALUE oops");
    let failed = round();
    assert!(
        failed.contains(r#""severity":"error","code":30015"#)
            && failed.contains(r#""compiled":1,"fresh":2,"failed":1"#)
    );
    save("second/value.h", "#define VALUE 777");
    let mended = round();
    assert!(
        mended.contains(r#"{"type":"output","path":"out/src/a.metal","source":"src/a.slang"}"#)
            && !mended.contains("b.metal")
    );
    assert!(folder.read("out/src/a.metal").contains("777"));
    save("argot.toml", "[[");
    assert!(round().contains(r#""file":"argot.toml""#));
    save("argot.toml", MANIFEST);
    assert!(round().contains(r#""success":true,"compiled":0"#));
    save("src/new.slang", &kernel("", "888"));
    assert!(round().contains(r#""compiled":1,"fresh":3"#) && folder.read("out/src/new.metal").contains("888"));
}

#[test]
fn killed_and_simultaneous_builds_corrupt_nothing() {
    let folder = project();
    let describe = |more: u32| {
        let axis: Vec<u32> = (0..12).collect();
        folder.write("argot.toml", format!("{MANIFEST}exclude = 'src/*/*'\ndefines = {{ N = {axis:?} }}").as_bytes());
        folder.write("second/value.h", format!("#define VALUE N + {more}").as_bytes());
    };
    let is_whole = |number: u32, more: u32| {
        let text = folder.read(&format!("out/src/a.N={number}.metal"));
        text.contains(&format!("= {};", number + more)) && text.ends_with("}\n")
    };
    describe(1000);
    build(&folder);
    describe(2000);
    let mut victim = Running::start(&folder, &[]);
    victim.lines().find(|line| line.contains("a.N=2.metal"));
    drop(victim);
    assert!((0..12).all(|number| is_whole(number, 1000) || is_whole(number, 2000)));

    // The cache still describes the first build, and some outputs do not.
    describe(1000);
    let mut both = [(); 2].map(|()| Running::start(&folder, &[]));
    assert!(both.iter_mut().all(|running| running.0.wait().unwrap().success()));
    assert!((0..12).all(|number| is_whole(number, 1000)));
    assert_eq!(build(&folder), "0 compiled, 24 fresh");
}
