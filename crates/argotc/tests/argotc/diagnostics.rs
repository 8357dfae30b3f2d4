//! Each file in `tests/diagnostics` marks the lines that get a message: `//~ error 30015`, `//~ warning 41010`.
//! A first line such as `// flags: -target spirv` gives the command line. No other message may appear.

use std::path::Path;
use std::process::Command;

/// Line, severity and code.
type Mark = (usize, String, u32);

fn marked(source: &str) -> Vec<Mark> {
    let marks =
        source.lines().zip(1..).flat_map(|(text, line)| text.split("//~ ").skip(1).map(move |mark| (line, mark)));
    let mark = |(line, mark): (usize, &str)| {
        let (severity, code) = mark.trim().split_once(' ').unwrap();
        (line, severity.into(), code.parse().unwrap())
    };
    marks.map(mark).collect()
}

fn reported(messages: &str) -> Vec<Mark> {
    let mark = |(heading, place): (&str, &str)| {
        let (severity, rest) = heading.split_once("[E").filter(|(severity, _)| !severity.contains(' '))?;
        let line = place.rsplit(':').nth(1).and_then(|line| line.parse().ok()).unwrap_or(0);
        Some((line, severity.into(), rest[..5].parse().ok()?))
    };
    messages.lines().zip(messages.lines().skip(1)).filter_map(mark).collect()
}

#[test]
fn messages_appear_where_they_are_marked() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnostics");
    let mut failures = String::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let source = std::fs::read_to_string(&path).unwrap();
        let flags = source.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or("");
        let output =
            Command::new(env!("CARGO_BIN_EXE_argotc")).arg(&path).args(flags.split_whitespace()).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        let (expected, found) = (marked(&source), reported(&messages));
        assert!(!expected.is_empty(), "{} marks nothing", path.display());
        for (what, these, others) in [("missing", &expected, &found), ("unexpected", &found, &expected)] {
            for (line, severity, code) in these.iter().filter(|mark| !others.contains(mark)) {
                failures += &format!("{}:{line}: {what} {severity} {code}\n", path.display());
            }
        }
        assert_eq!(
            output.status.code(),
            Some(expected.iter().any(|mark| mark.1 == "error").into()),
            "{}\n{messages}",
            path.display()
        );
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn textures_and_their_methods_are_shown_as_users_write_them() {
    let errors = |source: &str| crate::command_line::Folder::with(&[("a.slang", source)]).run("a.slang").err;
    for ty in
        ["RWTexture2DArray<uint2>", "Sampler2DShadow", "RWBuffer<int>", "Texture2DMS<float>", "SamplerCube<half4>"]
    {
        let errors = errors(&format!("int f({ty} it) {{ return it; }}"));
        assert!(errors.contains(&format!("`{ty}`")), "{errors}");
    }
    let errors = errors("void f(Texture2DArray it) { it.Sample(1); }");
    assert!(errors.contains("`float4 Sample(SamplerState, float3, int2)`"), "{errors}");
}
