//! `argot_code`.

use crate::foreign::pointer;
use std::ffi::{CString, c_char, c_void};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Line([u8; 16]);

pub struct Code {
    /// With at least one zero after the code.
    lines: Vec<Line>,
    size: usize,
    pub reflection: Reflection,
}

pub enum Reflection {
    Json(CString),
    #[cfg(feature = "compiler")]
    Compiled(Box<crate::compiler::Compiled>),
}

impl Code {
    pub fn new(bytes: &[u8], reflection: Reflection) -> Box<Code> {
        let mut lines = vec![Line([0; 16]); bytes.len() / 16 + 1];
        lines.iter_mut().zip(bytes.chunks(16)).for_each(|(line, part)| line.0[..part.len()].copy_from_slice(part));
        Box::new(Code { lines, size: bytes.len(), reflection })
    }
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_bytes(code: Option<&Code>) -> *const c_void {
    code.map_or(std::ptr::null(), |code| code.lines.as_ptr().cast())
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_size(code: Option<&Code>) -> usize {
    code.map_or(0, |code| code.size)
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_reflection_json(code: Option<&Code>) -> *const c_char {
    pointer(match code.map(|code| &code.reflection) {
        Some(Reflection::Json(json)) => Some(json),
        #[cfg(feature = "compiler")]
        Some(Reflection::Compiled(compiled)) => compiled.json(),
        None => None,
    })
}

#[unsafe(no_mangle)]
extern "C" fn argot_code_free(_: Option<Box<Code>>) {}
