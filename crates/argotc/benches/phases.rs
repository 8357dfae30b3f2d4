//! Times each phase of the `argotc` program, and how its time grows with the input.
//!
//! `cargo bench -p argotc [-- FILE...]`. Every run is a new process, so the figures include cold caches and page faults.
//! The variable `ARGOTC` names another build to measure.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// Microseconds for each phase, then for the whole process.
fn run(source: &Path, output: &Path) -> Vec<(String, f64)> {
    let mut command = Command::new(std::env::var_os("ARGOTC").unwrap_or(env!("CARGO_BIN_EXE_argotc").into()));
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

/// A compute shader with `count` of one thing.
fn scaled(shape: &str, count: usize, folder: &Path) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let calls = || each(&|n| format!("x = f{n}(x);\n"));
    let function = |n| format!("public float f{n}(float x) {{ return sin(x) * {n}.5 + x; }}\n");
    let (declarations, body) = match shape {
        "functions" => (each(&function), calls()),
        "statements" => (String::new(), each(&|n| format!("float v{n} = x * {n}.5; x = v{n} + data[{n}];\n"))),
        "branches" => {
            (String::new(), each(&|n| format!("if (x > {n}.5) {{ x -= data[{n}]; }} else {{ data[{n}] = x; }}\n")))
        }
        "instances" => {
            ("float f<let N : int>(float x) { return x * N + 1; }\n".into(), each(&|n| format!("x = f<{n}>(x);\n")))
        }
        _ => {
            (0..count).for_each(|n| {
                std::fs::write(folder.join(format!("m{n}.slang")), function(n)).expect("a writable folder")
            });
            (each(&|n| format!("import m{n};\n")), calls())
        }
    };
    format!(
        "{declarations}RWStructuredBuffer<float> data;\n[shader(\"compute\")] [numthreads(1, 1, 1)]\n\
         void main() {{\nfloat x = data[0];\n{body}data[0] = x;\n}}\n"
    )
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (source, output) = (folder.path().join("main.slang"), folder.path().join("out.spv"));
    let write = |text: String| std::fs::write(&source, text).expect("a writable folder");
    write(scaled("functions", 0, folder.path()));
    let given = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(PathBuf::from);
    for file in [source.clone()].into_iter().chain(given) {
        println!(
            "{}, median microseconds of 201 runs",
            if file == source { "a trivial shader".as_ref() } else { file.as_path() }.display()
        );
        medians(&file, &output, 201).iter().for_each(|(phase, time)| println!("  {phase:12}{time:8.0}"));
    }
    println!("growth, median milliseconds of 5 runs\n  {:12}{:>8}{:>8}{:>8}", "", 1000, 10000, "ratio");
    for shape in ["functions", "statements", "branches", "instances", "modules"] {
        let [small, large] = [1000, 10000].map(|count| {
            write(scaled(shape, count, folder.path()));
            medians(&source, &output, 5).pop().map_or(0.0, |(_, time)| time / 1000.0)
        });
        println!("  {shape:12}{small:8.1}{large:8.1}{:8.1}", large / small);
    }
}
