//! The C interface. `include/argot.h` documents each function, and what its caller promises.
#![expect(unsafe_code, reason = "this is a foreign interface")]

mod archive;
mod code;
#[cfg(feature = "compiler")]
mod compiler;
mod foreign;
mod messages;

use std::ffi::c_char;

#[unsafe(no_mangle)]
extern "C" fn argot_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
