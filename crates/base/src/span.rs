//! Places in source text.

/// A byte range in the one address space that all source files of a compilation share.
/// Offset 0 belongs to no file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NONE: Span = Span { start: 0, end: 0 };

    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub const fn is_none(self) -> bool {
        self.start == 0
    }

    /// From the start of `self` to the end of `last`. Macros can put `last` first; then it is left out.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: self.end.max(last.end) }
    }

    pub fn or(self, fallback: Span) -> Span {
        if self.is_none() { fallback } else { self }
    }
}
