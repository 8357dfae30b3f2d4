//! Times each phase of the `argotc` program.
//!
//! `cargo bench -p argotc --bench phases [-- FILE...]`. Every run is a new process, so the figures include cold
//! caches and page faults.

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// Microseconds for each phase, then for the whole process.
fn run(source: &Path, output: &Path) -> Vec<(String, f64)> {
    let mut command = Command::new(support::compiler());
    command.arg(source).args(["-target", "spirv", "-report-perf-benchmark", "-o"]).arg(output);
    let start = Instant::now();
    let result = command.output().expect("argotc starts");
    let whole = start.elapsed().as_secs_f64() * 1e6;
    let report = String::from_utf8_lossy(&result.stderr);
    assert!(result.status.success(), "{report}");
    let phase = |line: &str| {
        let (name, time) = line.strip_prefix("time: ")?.strip_suffix(" us")?.rsplit_once(' ')?;
        Some((name.trim().to_owned(), time.parse().ok()?))
    };
    report.lines().filter_map(phase).chain([("process".into(), whole)]).collect()
}

fn medians(source: &Path, output: &Path, runs: usize) -> Vec<(String, f64)> {
    let samples: Vec<_> = (0..runs).map(|_| run(source, output)).collect();
    let median = |phase: usize| {
        let mut times: Vec<f64> = samples.iter().map(|sample| sample[phase].1).collect();
        times.sort_by(f64::total_cmp);
        times[runs / 2]
    };
    samples[0].iter().enumerate().map(|(phase, (name, _))| (name.clone(), median(phase))).collect()
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let given = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(PathBuf::from);
    for file in [Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/empty.slang")].into_iter().chain(given) {
        println!("{}, median microseconds of 201 runs", file.display());
        let phases = medians(&file, &folder.path().join("out.spv"), 201);
        phases.iter().for_each(|(phase, time)| println!("  {phase:12}{time:8.0}"));
    }
}
