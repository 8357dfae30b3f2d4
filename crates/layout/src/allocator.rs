//! Hands out the registers and spaces that no annotation has claimed.

use crate::{Kind, UNBOUNDED};
use argotc_base::FxHashMap;
use std::collections::BTreeMap;

/// The owner of a range that is taken by no parameter.
pub(crate) const NOBODY: usize = usize::MAX;

/// Ranges that are taken, as a map from the start to the end and the owner.
#[derive(Default)]
struct Ranges {
    taken: BTreeMap<u32, (u32, usize)>,
    /// Everything below is taken.
    first_free: u32,
}

#[derive(Default)]
pub(crate) struct Allocator {
    ranges: FxHashMap<(Kind, u32), Ranges>,
}

impl Allocator {
    /// Takes a range, and returns the owner of one that it overlaps.
    pub fn claim(&mut self, kind: Kind, space: u32, index: u32, count: u32, owner: usize) -> Option<usize> {
        if count == 0 {
            return None;
        }
        let taken = &mut self.ranges.entry((kind, space)).or_default().taken;
        let (mut start, mut end) = (index, index.saturating_add(count));
        let mut overlapped = None;
        while let Some((&other, &(other_end, other_owner))) = taken.range(..end).next_back()
            && other_end > start
        {
            overlapped = Some(other_owner);
            taken.remove(&other);
            (start, end) = (start.min(other), end.max(other_end));
        }
        taken.insert(start, (end, overlapped.unwrap_or(owner)));
        overlapped
    }

    pub fn owner(&self, kind: Kind, space: u32, index: u32) -> Option<usize> {
        let (_, &(end, owner)) = self.ranges.get(&(kind, space))?.taken.range(..=index).next_back()?;
        (index < end).then_some(owner)
    }

    /// Takes the first free range of `count`.
    pub fn allocate(&mut self, kind: Kind, space: u32, count: u32) -> u32 {
        let ranges = self.ranges.entry((kind, space)).or_default();
        let mut index = ranges.first_free;
        for (&start, &(end, _)) in ranges.taken.range(index..) {
            if start == ranges.first_free {
                ranges.first_free = end;
            }
            if count != UNBOUNDED && start.saturating_sub(index) >= count.max(1) {
                break;
            }
            index = end;
        }
        self.claim(kind, space, index, count, NOBODY);
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_the_first_gap_that_is_wide_enough() {
        let mut allocator = Allocator::default();
        assert_eq!(allocator.claim(Kind::Sampler, 0, 1, 1, 7), None);
        assert_eq!(allocator.claim(Kind::Sampler, 0, 4, 2, 8), None);
        assert_eq!(allocator.claim(Kind::Sampler, 0, 5, 1, 9), Some(8));
        let indices = [3, 2, 1, 1].map(|count| allocator.allocate(Kind::Sampler, 0, count));
        assert_eq!(indices, [6, 2, 0, 9]);
        assert_eq!(allocator.allocate(Kind::Sampler, 1, 1), 0);
    }
}
