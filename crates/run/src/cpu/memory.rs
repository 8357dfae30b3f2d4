//! A buffer's memory, fenced so that a kernel which runs far past its end faults, and harms nothing else.

use crate::{Result, failure};
use region::Protection;

/// Address space, not memory.
const FENCE_BYTES: usize = 64 << 20;
/// A kernel may load a whole vector of this size at a buffer's last element.
const SLACK_BYTES: usize = 64;

pub struct Fenced {
    pages: region::Allocation,
    size: usize,
}

impl Fenced {
    pub fn zeros(size: usize) -> Result<Fenced> {
        let made = region::alloc(size + SLACK_BYTES + 2 * FENCE_BYTES, Protection::NONE).and_then(|pages| {
            let fenced = Fenced { pages, size };
            // The range lies inside the pages, which nothing else knows of yet.
            unsafe { region::protect(fenced.start(), size + SLACK_BYTES, Protection::READ_WRITE) }.and(Ok(fenced))
        });
        made.map_err(|cause| failure(format!("cannot allocate {size} bytes: {cause}")))
    }

    pub fn start(&self) -> *mut u8 {
        self.pages.as_ptr::<u8>().cast_mut().wrapping_add(FENCE_BYTES)
    }

    /// Only while no kernel runs.
    pub fn bytes(&mut self) -> &mut [u8] {
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.size) }
    }
}
