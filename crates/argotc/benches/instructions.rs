//! Counts the instructions of whole runs with callgrind, and compares them with `instructions.txt`.
//!
//! `cargo bench -p argotc --bench instructions [-- --record]`. Unlike a time, a count is the same on a busy machine.

mod support;

use std::path::Path;
use std::process::{Command, ExitCode};

/// Room for another version of Rust or of the C library.
const MOST_GROWTH: f64 = 1.1;

fn count(arguments: &str, project: &Path) -> f64 {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let profile = folder.path().join("profile");
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--tool=callgrind"]).arg(format!("--callgrind-out-file={}", profile.display()));
    // The loader reads every variable, and searches every folder of `LD_LIBRARY_PATH`.
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.arg(support::compiler()).args(arguments.split(' ')).arg("-o").arg(folder.path().join("out"));
    assert!(command.current_dir(project).status().expect("valgrind starts").success(), "{arguments}");
    let profile = std::fs::read_to_string(profile).expect("callgrind writes a profile");
    profile.lines().find_map(|line| line.strip_prefix("summary: ")?.parse().ok()).expect("a profile has a total")
}

fn main() -> ExitCode {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let record = package.join("benches/instructions.txt");
    let (mut measured, mut holds) = (String::new(), true);
    for line in std::fs::read_to_string(&record).expect("the recorded counts").lines() {
        let (recorded, arguments) = line.trim_start().split_once(' ').expect("a count and a command line");
        let (recorded, now) = (recorded.parse::<f64>().expect("a count"), count(arguments, &package.join("../..")));
        println!("{now:10} {:+6.1}% {arguments}", (now / recorded - 1.0) * 100.0);
        measured += &format!("{now:9} {arguments}\n");
        holds &= now <= recorded * MOST_GROWTH;
    }
    if std::env::args().any(|argument| argument == "--record") {
        std::fs::write(record, measured).expect("a writable record");
    } else if !holds {
        eprintln!("a count grew by more than a tenth: find the cause, or pass `-- --record` if the work is needed");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
