//! Checks that time and memory grow linearly, and that input past a limit is refused within a second and 1 GB.
//!
//! `cargo bench -p argotc --bench growth`. It needs GNU `time` and `prlimit`, and exits with 1 if a figure is missed.

#[path = "../tests/argotc/hostile.rs"]
mod hostile;
mod support;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

const MOST_GROWTH: f64 = 13.0;
const MOST_MILLISECONDS_TO_REFUSE: f64 = 1000.0;

struct Cost {
    milliseconds: f64,
    megabytes: f64,
    messages: String,
}

/// The fastest of five runs, each with 1 GB of address space.
fn cost(source: &str, folder: &Path) -> Cost {
    std::fs::write(folder.join("main.slang"), source).expect("a writable folder");
    let run = |_| {
        let mut command = Command::new("prlimit");
        command.args(["--as=1000000000", "time", "--quiet", "--format=%M"]).arg(support::compiler());
        let start = Instant::now();
        let result = command.args(["main.slang", "-o", "out.spv"]).current_dir(folder).output();
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let report = String::from_utf8_lossy(&result.expect("prlimit starts").stderr).into_owned();
        let (messages, kilobytes) = report.trim_end().rsplit_once('\n').unwrap_or(("", report.trim_end()));
        let megabytes = kilobytes.parse::<f64>().unwrap_or_else(|_| panic!("{report}")) / 1024.0;
        Cost { milliseconds, megabytes, messages: messages.into() }
    };
    (0..5).map(run).min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds)).expect("five runs")
}

/// A compute shader with `count` of one thing.
fn scaled(shape: &str, count: usize, folder: &Path) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let calls = || each(&|n| format!("x = f{n}(x);\n"));
    let function = |n| format!("public float f{n}(float x) {{ return sin(x) * {n}.5 + x; }}\n");
    let (declarations, body) = match shape {
        "functions" => (each(&function), calls()),
        "statements" => (String::new(), each(&|n| format!("float v{n} = x * {n}.5; x = v{n} + d[{n}];\n"))),
        "branches" => (String::new(), each(&|n| format!("if (x > {n}.5) {{ x -= d[{n}]; }} else {{ d[{n}] = x; }}\n"))),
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
    hostile::shader((declarations, body))
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (folder, mut holds) = (folder.path(), true);
    println!("{:16}{:>20}{:>20}{:>16}", "growth", "1,000", "10,000", "ratios");
    for shape in ["functions", "statements", "branches", "instances", "modules"] {
        let [small, large] = [1000, 10000].map(|count| cost(&scaled(shape, count, folder), folder));
        assert_eq!(large.messages, "", "{shape}");
        let (time, memory) = (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
        let [small, large] = [small, large].map(|it| format!("{:8.1} ms {:5.1} MB", it.milliseconds, it.megabytes));
        println!("{shape:16}{small}{large}{time:8.1}{memory:8.1}");
        holds &= time.max(memory) <= MOST_GROWTH;
    }
    println!("\nrefusal");
    for (shapes, levels) in [(hostile::NESTS, 20_000), (hostile::EXPLOSIONS, 60)] {
        for (name, shape) in shapes {
            let Cost { milliseconds, megabytes, messages } = cost(&hostile::shader(shape(levels)), folder);
            let is_refused = hostile::LIMITS.iter().any(|code| messages.contains(&format!("error[E{code}]")));
            let remark = if is_refused { "" } else { "  no limit was named" };
            println!("{name:16}{milliseconds:8.1} ms {megabytes:5.1} MB{remark}");
            holds &= is_refused && milliseconds <= MOST_MILLISECONDS_TO_REFUSE;
        }
    }
    ExitCode::from(u8::from(!holds))
}
