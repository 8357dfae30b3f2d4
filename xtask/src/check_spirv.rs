//! `check-spirv`: holds SPIR-V input to a collection of modules. Needs spirv-val and spirv-as.

use crate::Result;
use argotc::{Format, Module, Options, Request};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const USAGE: &str = "FOLDER...    rewrites and disassembles each .spv file that spirv-val accepts";

pub fn run(arguments: &[String]) -> Result {
    let mut paths = Vec::new();
    arguments.iter().try_for_each(|folder| find(Path::new(folder), "spv", &mut paths))?;
    paths.sort();
    let scratch = tempfile::tempdir()?;
    let (mut valid, mut passed) = (0, 0);
    for path in &paths {
        if validate(path)?.is_ok() {
            valid += 1;
            match check(path, &scratch.path().join("module")) {
                Ok(()) => passed += 1,
                Err(error) => eprintln!("{}: {error}", path.display()),
            }
        }
    }
    println!("{passed} of {valid} valid modules pass; spirv-val refuses {} more", paths.len() - valid);
    if passed == valid && valid > 0 { Ok(()) } else { Err("a module failed, or there was none".into()) }
}

pub fn find(folder: &Path, wanted: &str, paths: &mut Vec<PathBuf>) -> Result {
    for entry in std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            find(&path, wanted, paths)?;
        } else if path.extension().is_some_and(|extension| extension == wanted) {
            paths.push(path);
        }
    }
    Ok(())
}

/// The outer error is a tool that cannot run; the inner one is its complaint.
fn tool(program: &str, options: &[&str], path: &Path) -> Result<Result<Vec<u8>>> {
    let output =
        Command::new(program).args(options).arg(path).output().map_err(|error| format!("{program}: {error}"))?;
    let complaint = || format!("{program}: {}", String::from_utf8_lossy(&output.stderr).trim_end()).into();
    Ok(if output.status.success() { Ok(output.stdout.clone()) } else { Err(complaint()) })
}

pub fn validate(path: &Path) -> Result<Result<Vec<u8>>> {
    tool("spirv-val", &["--target-env", "vulkan1.4", "--scalar-block-layout"], path)
}

fn compile(name: &str, bytes: &[u8], format: Format) -> Result<argotc::Output> {
    Ok(Module::from_source(name, bytes, &Options::new())?.compile(&Request::new(format))?)
}

fn check(path: &Path, scratch: &Path) -> Result {
    let original = std::fs::read(path)?;
    let listing = compile("module.spv", &original, Format::SpirvAsm)?;
    if compile("module.spvasm", listing.bytes(), Format::Spirv)?.bytes() != original {
        return Err("our assembler gives other bytes".into());
    }
    std::fs::write(scratch, listing.bytes())?;
    const HEADER_BYTES: usize = 20;
    if tool("spirv-as", &["--preserve-numeric-ids", "-o", "-"], scratch)??[HEADER_BYTES..] != original[HEADER_BYTES..] {
        return Err("spirv-as gives other instructions".into());
    }

    let rewritten = compile("module.spv", &original, Format::Spirv)?;
    std::fs::write(scratch, rewritten.bytes())?;
    validate(scratch)??;
    let reflect = |output: &argotc::Output| -> Result<Value> {
        Ok(serde_json::from_str(&output.reflection_json().ok_or("there is no reflection")?)?)
    };
    same_interface(&reflect(&rewritten)?, &reflect(&compile("module.spv", rewritten.bytes(), Format::Spirv)?)?)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Entry points and their inputs and outputs are the same. A resource is the same, or gone with the dead code.
fn same_interface(before: &Value, after: &Value) -> Result {
    let is_kept = |parameter: &&Value| items(&before["parameters"]).contains(parameter);
    if let Some(changed) = items(&after["parameters"]).iter().find(|parameter| !is_kept(parameter)) {
        return Err(format!("the parameter {} has changed", changed["name"]).into());
    }
    let describe = |entry: &Value| {
        let mut varyings: Vec<String> = items(&entry["parameters"]).iter().map(Value::to_string).collect();
        varyings.sort();
        (["name", "stage", "threadGroupSize"].map(|key| entry[key].clone()), varyings)
    };
    let [before, after] =
        [before, after].map(|json| items(&json["entryPoints"]).iter().map(describe).collect::<Vec<_>>());
    if before == after { Ok(()) } else { Err("an entry point, an input or an output has changed".into()) }
}
