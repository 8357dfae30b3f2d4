use std::ffi::OsString;

/// The program to measure. The variable `ARGOTC` names another build, by its absolute path.
pub fn compiler() -> OsString {
    std::env::var_os("ARGOTC").unwrap_or(env!("CARGO_BIN_EXE_argotc").into())
}
