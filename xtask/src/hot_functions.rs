//! `hot-functions`: lists the functions that typical compiles run, which the linker then puts side by side.

use crate::check_spirv::find;
use crate::options::Options;
use crate::{Result, root};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const USAGE: &str =
    "[--every N] FOLDER...    profiles the .slang, .vert, .frag and .comp files there with valgrind";

const LIST: &str = "crates/argotc/hot-functions.txt";
const HEADER: &str = "# Written by `cargo xtask hot-functions`. A name that is out of date costs only speed.\n";

/// The list has a part for each of these: the least percentage of compiles that run a function.
const TIERS: [usize; 3] = [80, 25, 3];

const KINDS: [(&str, &str); 4] = [
    ("slang", "-fvk-use-entrypoint-name"),
    ("vert", "-lang hlsl -entry main -stage vertex"),
    ("frag", "-lang hlsl -entry main -stage fragment"),
    ("comp", "-lang hlsl -entry main -stage compute"),
];

pub fn run(arguments: &[String]) -> Result {
    let mut options = Options::new(arguments);
    let every = options.value("--every")?.unwrap_or(1usize).max(1);
    let (folders, program) = (options.rest()?, build_with_symbols()?);
    let (mut compiles, mut uses) = (0, BTreeMap::<String, usize>::new());
    for (extension, flags) in KINDS {
        let mut paths = Vec::new();
        folders.iter().try_for_each(|folder| find(Path::new(folder), extension, &mut paths))?;
        paths.sort();
        for path in paths.iter().step_by(every) {
            let Some(profile) = profile(&program, path, flags)? else { continue };
            compiles += 1;
            functions(&profile).into_iter().for_each(|name| *uses.entry(name.into()).or_default() += 1);
        }
    }
    if uses.is_empty() {
        return Err("no shader was compiled".into());
    }
    let tier = |count: usize| TIERS.iter().position(|&least| count * 100 >= least * compiles);
    let hot: BTreeSet<_> = uses.iter().filter_map(|(name, &count)| Some((tier(count)?, name))).collect();
    std::fs::write(root().join(LIST), hot.iter().fold(HEADER.to_owned(), |list, (_, name)| list + name + "\n"))?;
    println!("{} functions, from {compiles} compiles", hot.len());
    Ok(())
}

/// The profile stays as it is, since the hashes in names depend on it.
fn build_with_symbols() -> Result<PathBuf> {
    let (folder, mut cargo) = (root().join("target"), Command::new(env!("CARGO")));
    cargo.args(["rustc", "--release", "--package", "argotc", "--bin", "argotc", "--target-dir"]).arg(&folder);
    match cargo.args(["--", "-Cstrip=none"]).current_dir(root()).status()?.success() {
        true => Ok(folder.join("release/argotc")),
        false => Err("the build failed".into()),
    }
}

/// `None` if the file does not compile by itself.
fn profile(program: &Path, shader: &Path, flags: &str) -> Result<Option<String>> {
    let folder = tempfile::tempdir()?;
    let (profile, output) = (folder.path().join("profile"), folder.path().join("out"));
    // Most compiles replace a file.
    std::fs::write(&output, "")?;
    let mut command = Command::new("valgrind");
    command.args(["--tool=callgrind", "--demangle=no", "--compress-strings=no"]);
    command.arg(format!("--callgrind-out-file={}", profile.display())).arg(program).args(flags.split(' ')).arg(shader);
    let run = command.args(["-target", "spirv", "-o"]).arg(output).output();
    let compiled = run.map_err(|error| format!("valgrind: {error}"))?.status.success();
    Ok(if compiled { Some(std::fs::read_to_string(profile)?) } else { None })
}

/// The mangled names in a profile. A hash changes with the compiler's version, so it stays only where it tells the
/// instances of another crate's generic apart.
fn functions(profile: &str) -> BTreeSet<&str> {
    const HASH: &str = "0123456789abcdefE";
    // callgrind marks a recursive call with `'2`.
    let names = profile.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next());
    let names = names.filter(|name| name.starts_with("_ZN") || name.starts_with("_R") || *name == "main");
    let hash_start = |name: &str| {
        name.len().checked_sub(HASH.len()).filter(|&start| name[..start].ends_with("17h") && name.contains("argotc"))
    };
    names.map(|name| &name[..hash_start(name).unwrap_or(name.len())]).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn our_names_lose_their_hash_and_the_c_library_is_left_out() {
        let profile = "fn=_ZN6argotc1b17h0123456789abcdefE'2\n3 4\nfn=malloc\nfn=_ZN4core1b17hfedcba9876543210E\n";
        assert_eq!(Vec::from_iter(super::functions(profile)), ["_ZN4core1b17hfedcba9876543210E", "_ZN6argotc1b17h"]);
    }
}
