//! Strings and arrays on their way to and from C. An object crosses as an `Option` of a reference or a `Box`.

use crate::messages::Messages;
use std::ffi::{CStr, CString, OsString, c_char, c_void};
use std::mem::MaybeUninit;

/// Where a further result goes, if the caller wants it.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub fn give<T>(out: Out<T>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub fn pointer(text: Option<&CString>) -> *const c_char {
    text.map_or(std::ptr::null(), |text| text.as_ptr())
}

/// A C string, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> Option<&[u8]> {
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn utf8(&self, what: &str) -> Result<&str, Messages> {
        let text = self.bytes().and_then(|bytes| str::from_utf8(bytes).ok());
        text.ok_or_else(|| Messages::misuse(&format!("{what} is NULL or not UTF-8")))
    }

    pub fn path(&self, what: &str) -> Result<OsString, Messages> {
        #[cfg(unix)]
        if let Some(bytes) = self.bytes() {
            return Ok(std::os::unix::ffi::OsStringExt::from_vec(bytes.into()));
        }
        self.utf8(what).map(Into::into)
    }
}

/// `None` for a null `start`, unless it has no items.
///
/// # Safety
/// Otherwise `start` points to `count` items that outlive `'a`.
pub unsafe fn items<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    match (count, start.is_null()) {
        (0, _) => Some(&[]),
        (_, true) => None,
        (_, false) => Some(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// # Safety
/// As for [`items`].
pub unsafe fn bytes<'a>(start: *const c_void, size: usize) -> Option<&'a [u8]> {
    unsafe { items(start.cast(), size) }
}
