//! Crosses types with kinds of storage, and qualifiers with places, and compares each crossing with slangc.

mod blocks;
mod bytes;
mod kernel;
mod marks;
mod offsets;
mod qualifiers;
mod types;
mod varyings;

use crate::options::Options;
use crate::{Result, root};

pub const USAGE: &str = "[--part bytes|varyings|blocks|qualifiers]... [--device NAME]... [--seed N] [--layout NAME]... [--unreduced] [--verbose]";

const ORDERS: [&str; 2] = ["-matrix-layout-column-major", "-matrix-layout-row-major"];

/// A difference, in the least program that was found to show it.
pub struct Finding {
    title: String,
    problem: String,
    source: String,
}

#[derive(Default)]
pub struct Tally {
    reduces: bool,
    crossings: usize,
    findings: Vec<Finding>,
    /// The crossings that slangc or the target cannot have, each with the reason.
    passed_over: Vec<String>,
}

impl Tally {
    fn pass_over(&mut self, reason: String) {
        self.passed_over.push(reason.lines().next().unwrap_or_default().into());
    }
}

fn compile(name: &str, content: &[u8], format: argotc::Format, flags: &[&str]) -> Result<Vec<u8>> {
    let module = argotc::Module::from_source(name, content, &argotc::Options::new())?;
    Ok(module.compile(&argotc::Request::new(format).flags(flags))?.bytes().into())
}

/// The values of an option that may be repeated, or all that it can have.
fn chosen(options: &mut Options, name: &str, all: &[&str]) -> Result<Vec<String>> {
    let mut values = Vec::new();
    while let Some(value) = options.value(name)? {
        values.push(value);
    }
    Ok(if values.is_empty() { all.iter().map(|&value| value.into()).collect() } else { values })
}

pub fn run(arguments: &[String]) -> Result {
    let mut options = Options::new(arguments);
    let parts = chosen(&mut options, "--part", &["bytes", "varyings", "blocks", "qualifiers"])?;
    let devices = chosen(&mut options, "--device", &bytes::DEVICES)?;
    let (seed, layouts) = (options.value("--seed")?.unwrap_or(0), chosen(&mut options, "--layout", &bytes::LAYOUTS)?);
    let (reduces, is_verbose) = (!options.flag("--unreduced"), options.flag("--verbose"));
    options.finish()?;

    let (folder, mut written) = (root().join("target/crossings"), 0);
    let mut failed_apart = false;
    std::fs::create_dir_all(&folder)?;
    let mut report = |what: &str, cross: &dyn Fn(&mut Tally) -> Result| -> Result {
        let mut tally = Tally { reduces, ..Tally::default() };
        cross(&mut tally)?;
        for Finding { title, problem, source } in &tally.findings {
            let path = folder.join(format!("{}-{written}.slang", what.replace(' ', "-")));
            std::fs::write(&path, format!("// {title}\n{source}"))?;
            println!("DIFFERS {title}\n  {}\n  {}", problem.trim_end(), path.display());
            written += 1;
        }
        tally.passed_over.iter().filter(|_| is_verbose).for_each(|reason| println!("passed over {reason}"));
        let Tally { crossings, findings, passed_over, .. } = tally;
        println!("{what}: {crossings} crossings, {} findings, {} passed over", findings.len(), passed_over.len());
        Ok(())
    };
    for part in &parts {
        match &**part {
            "bytes" => {
                for device in &devices {
                    // PoCL crashes in a process that has used lavapipe.
                    if device == "opencl" && devices.len() > 1 {
                        let mut alone = std::process::Command::new(std::env::current_exe()?);
                        alone.args(["crossings", "--part", "bytes", "--device", device, "--seed", &seed.to_string()]);
                        alone.args(layouts.iter().flat_map(|layout| ["--layout", layout]));
                        failed_apart |= !alone.args((!reduces).then_some("--unreduced")).status()?.success();
                        continue;
                    }
                    report(&format!("bytes on {device}"), &|tally| {
                        bytes::Bench::open(device)?.cross(seed, &layouts, tally)
                    })?;
                }
            }
            "varyings" => report(part, &|tally| varyings::cross(seed, &[], tally))?,
            "blocks" => report(part, &|tally| blocks::cross(seed, blocks::PROGRAMS, &[], tally))?,
            "qualifiers" => report(part, &|tally| qualifiers::cross("", true, &str::to_owned, tally))?,
            _ => return Err(format!("there is no part `{part}`").into()),
        }
    }
    if written == 0 && !failed_apart { Ok(()) } else { Err("some crossings differ".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn findings(reduces: bool, cross: &dyn Fn(&mut Tally) -> Result) -> Vec<Finding> {
        let mut tally = Tally { reduces, ..Tally::default() };
        cross(&mut tally).unwrap();
        assert!(tally.crossings > 0);
        tally.findings
    }

    #[test]
    fn every_qualifier_shows_in_the_code_or_is_refused() {
        let found = findings(false, &|tally| qualifiers::cross("", false, &str::to_owned, tally));
        let described: Vec<_> = found.iter().map(|it| format!("{}: {}\n{}", it.title, it.problem, it.source)).collect();
        assert!(described.is_empty(), "{}", described.join("\n"));
    }

    #[test]
    fn a_qualifier_that_is_lost_in_one_place_is_found() {
        let lose = |source: &str| source.replace("struct S { precise", "struct S {");
        let found = findings(false, &|tally| qualifiers::cross("precise", false, &lose, tally));
        assert!(!found.is_empty() && found.iter().all(|it| it.source.contains("struct S { precise")));
    }

    #[test]
    #[ignore = "needs slangc"]
    fn a_matrix_in_the_wrong_order_is_found_and_reduced_to_its_field() {
        let found = findings(true, &|tally| {
            let mut bench = bytes::Bench::open("reference")?;
            bench.planted = vec![ORDERS[1]];
            let square = types::Type::Matrix { element: argotc_base::Scalar::F32, rows: 2, columns: 2, order: "" };
            let number = types::Type::Scalar(argotc_base::Scalar::U32);
            bench.report(vec![number.clone(), square, number], vec![kernel::Storage::Writable], &[], tally)
        });
        let titles: Vec<&str> = found.iter().map(|it| &*it.title).collect();
        assert_eq!(titles, ["reference : `matrix<float, 2, 2> f0;` in writable"]);
    }

    #[test]
    #[ignore = "needs slangc"]
    fn varyings_in_the_wrong_order_are_found() {
        let found = findings(false, &|tally| varyings::cross(0, &[ORDERS[1]], tally));
        assert!(!found.is_empty() && found.iter().all(|it| it.title.contains("Matrix")));
    }

    #[test]
    #[ignore = "needs slangc"]
    fn a_binding_that_is_off_is_found() {
        let shifted = ["-fvk-u-shift", "1", "all"];
        let found = findings(false, &|tally| blocks::cross(0, 1, &shifted, tally));
        assert!(found.iter().any(|it| it.title.starts_with("spirv")));
    }
}
