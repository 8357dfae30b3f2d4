//! Links the program so that it starts sooner on GNU/Linux.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const HOT_FUNCTIONS: &str = "hot-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={HOT_FUNCTIONS}");
    let is = |key: &str, value: &str| env::var(key).is_ok_and(|found| found == value);
    if !is("CARGO_CFG_TARGET_OS", "linux") || !is("CARGO_CFG_TARGET_ENV", "gnu") {
        return Ok(());
    }
    // This saves loading `libgcc_s`.
    println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    // At a fixed address the loader has no pointers to patch, which costs a page fault for every few hundred.
    if !env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    if is("PROFILE", "release") {
        let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
        let script = folder.join("hot.ld");
        fs::write(&script, hot_section(&fs::read_to_string(HOT_FUNCTIONS)?))?;
        // Written through a mapping, the file is in the page cache in large pieces, as a copy of it would be.
        for argument in [format!("-T{}", script.display()), "-Wl,--mmap-output-file".into()] {
            if linker_takes(&argument, &folder)? {
                println!("cargo::rustc-link-arg-bins={argument}");
            }
        }
    }
    Ok(())
}

/// A linker script that puts the functions of a typical compile side by side, so that fewer pages are mapped.
fn hot_section(list: &str) -> String {
    let names = list.lines().filter(|line| !line.starts_with('#'));
    let rules: String = names.map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
    format!("SECTIONS {{ .text.hot : {{\n{rules}}} }} INSERT BEFORE .text;\n")
}

/// Linkers differ: gold and mold read no such script.
fn linker_takes(argument: &str, folder: &Path) -> io::Result<bool> {
    let variable = |key| env::var(key).unwrap_or_default();
    fs::write(folder.join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(folder).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={argument}")).output()?.status.success())
}
