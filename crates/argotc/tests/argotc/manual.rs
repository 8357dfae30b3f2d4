//! The commands that the manual shows.

use crate::command_line::Folder;
use std::path::Path;
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// `...` stands for anything.
fn matches(line: &str, pattern: &str) -> bool {
    let mut parts = pattern.split("...");
    let rest = parts.next().and_then(|first| line.strip_prefix(first));
    let rest = parts.fold(rest, |rest, part| Some(rest?.split_once(part)?.1));
    rest.is_some_and(|rest| rest.is_empty() || pattern.ends_with("..."))
}

/// A `toml` block is the manifest, a `sh` block runs, and a `text` block has some of the lines printed, in order.
/// Gives how many of those there were.
fn follow(page: &str) -> usize {
    let (folder, page) = (Folder::with(&[]), std::fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap());
    let programs = Path::new(env!("CARGO_BIN_EXE_argotc")).parent().unwrap();
    let shell = |script: &str| {
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("exec 2>&1; PATH=$PROGRAMS:$PATH\n{script}")]).current_dir(folder.0.path());
        let output = command.env("PROGRAMS", programs).env("ROOT", ROOT).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{script}{printed}");
        printed
    };
    let (mut printed, mut count) = (shell("cp -r \"$ROOT/examples\" ."), 0);
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", text) => folder.write("argot.toml", text.as_bytes()),
            ("sh", script) => printed = shell(script),
            (_, shown) => {
                let mut lines = printed.lines();
                for pattern in shown.lines() {
                    assert!(lines.any(|line| matches(line, pattern)), "{pattern}\nis not in\n{printed}");
                    count += 1;
                }
            }
        }
    }
    count
}

#[test]
fn the_page_on_builds_is_true() {
    assert!(follow("build.md") > 0);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_page_on_archives_is_true() {
    assert!(follow("pack.md") > 0);
}
