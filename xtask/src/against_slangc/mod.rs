//! Compares random typed programs with slangc: whether they compile, their values, and their reflection.
//!
//! Both compilers' code runs in the interpreter. Where slangc is at fault, the generator avoids the construct, and
//! says so there.

mod comparison;
mod derivatives;
mod expressions;
mod generator;
mod generics;
mod interfaces;
mod statements;
mod structs;
mod types;

use crate::options::Options;
use crate::{Result, root};
use comparison::{Aspect, Comparison, Difference, File, Misreading};
use generator::{Program, generate};

pub const USAGE: &str = "[--seed FIRST] [--count N] [--batch N] [--no-shrink] [--show]";

/// The smallest program found that differs in the same way.
fn shrunk(planted_fault: Option<Misreading>, mut difference: Difference) -> (Program, Difference) {
    let mut comparison = Comparison { planted_fault, ..Comparison::default() };
    let Program { seed, mut tree } = generate(difference.seed);
    let (aspect, cause) = (difference.aspect, difference.detail.split(':').next().map(String::from));
    let is_about_error = !matches!(aspect, Aspect::Values | Aspect::Reflection);
    tree.shrink(&mut |candidate| {
        let program = Program { seed, tree: candidate.clone() };
        // Most candidates lack a declaration, which is found sooner without slangc.
        if comparison.accepts(&program) == (aspect == Aspect::OnlySlangcAccepts) {
            return false;
        }
        let is_same = |it: &Difference| {
            it.aspect == aspect && (!is_about_error || it.detail.split(':').next() == cause.as_deref())
        };
        let found = comparison.differences(&[program]).into_iter().flatten().find(is_same);
        found.map(|found| difference = found).is_some()
    });
    (Program { seed, tree }, difference)
}

pub fn run(arguments: &[String]) -> Result {
    let mut options = Options::new(arguments);
    let (first, count): (u64, u64) = (options.value("--seed")?.unwrap_or(0), options.value("--count")?.unwrap_or(1000));
    let size = options.value::<usize>("--batch")?.unwrap_or(200).max(1);
    let [keeps_whole, show] = ["--no-shrink", "--show"].map(|name| options.flag(name));
    options.finish()?;
    if show {
        print!("{}", File::of(&[&generate(first)]).source);
        return Ok(());
    }
    let (folder, mut comparison, mut findings) = (root().join("target/against-slangc"), Comparison::default(), 0);
    let mut failures = 0;
    std::fs::create_dir_all(&folder)?;
    for seeds in (first..first + count).collect::<Vec<_>>().chunks(size) {
        for difference in comparison.differences(&seeds.iter().copied().map(generate).collect::<Vec<_>>())? {
            let (program, Difference { seed, aspect, detail }) =
                if keeps_whole { (generate(difference.seed), difference) } else { shrunk(None, difference) };
            let path = folder.join(format!("{seed}.slang"));
            std::fs::write(&path, File::of(&[&program]).source)?;
            println!("{}: {aspect:?}: {detail}", path.display());
            *if aspect == Aspect::SlangcFails { &mut failures } else { &mut findings } += 1;
        }
    }
    let Comparison { ran, values, refused, reflected, .. } = comparison;
    println!(
        "{count} programs from seed {first}: both ran {ran} ({values} values, {reflected} reflections) and refused {refused}; slangc failed on {failures}; {findings} differences"
    );
    if findings == 0 { Ok(()) } else { Err("some programs differ from slangc's".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caught(fault: Misreading, aspect: Aspect, count: u64) -> Difference {
        let mut comparison = Comparison { planted_fault: Some(fault), ..Comparison::default() };
        let differences = comparison.differences(&(0..count).map(generate).collect::<Vec<_>>()).unwrap();
        differences.into_iter().find(|it| it.aspect == aspect).unwrap_or_else(|| panic!("{fault:?} is not caught"))
    }

    #[test]
    #[ignore = "needs slangc"]
    fn a_planted_fault_is_caught_and_shrunk() {
        let lost_write = ["inout ", ""];
        let difference = caught(lost_write, Aspect::Values, 100);
        let whole = generate(difference.seed).tree.source();
        let small = shrunk(Some(lost_write), difference).0.tree.source();
        assert!(small.len() < whole.len() / 2 && small.contains("inout "), "{small}");
    }

    #[test]
    #[ignore = "needs slangc"]
    fn faults_in_acceptance_and_reflection_are_caught() {
        caught(["[mutating] ", ""], Aspect::OnlySlangcAccepts, 30);
        caught([" field1;", " field1[2];"], Aspect::Reflection, 10);
    }
}
