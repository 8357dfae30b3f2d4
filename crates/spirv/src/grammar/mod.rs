//! Khronos's grammar: the names, operands and requirements of instructions and enumerants.
//!
//! A name or a list in the generated tables is one word: its start, then its length in the low byte.

mod generated_names;
mod generated_tables;
mod outline;
mod pattern;

pub use generated_names::*;
use generated_tables::{ENTRIES, LISTS, SPELLINGS, TABLES, TEXT};
pub use outline::{Outline, Rest};
pub use pattern::Pattern;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Category {
    Instructions,
    BitEnum,
    ValueEnum,
    Id,
    Literal,
    Composite,
}

/// Name, category, entries in order of value, and spellings in alphabetical order.
struct Table(u32, Category, Range<usize>, Range<usize>);

fn range(packed: u32) -> Range<usize> {
    let start = (packed >> 8) as usize;
    start..start + (packed & 0xff) as usize
}

fn text(packed: u32) -> &'static str {
    &TEXT[range(packed)]
}

/// A kind of operand, or a set of instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Kind(u8);

impl Kind {
    fn table(self) -> &'static Table {
        &TABLES[self.0 as usize]
    }

    fn all() -> impl Iterator<Item = Kind> {
        (0..TABLES.len() as u8).map(Kind)
    }

    /// The core operand kind that the grammar calls `name`.
    pub fn named(name: &str) -> Option<Kind> {
        Kind::all().find(|kind| kind.name() == name)
    }

    /// The instructions that `OpExtInstImport` with this name brings in.
    pub fn extended_set(import: &str) -> Option<Kind> {
        Kind::all().filter(|&kind| kind != kind::OP && kind.category() == Category::Instructions).find(|kind| {
            let name = kind.name();
            import == name || name.ends_with('.') && import.starts_with(name)
        })
    }

    pub fn name(self) -> &'static str {
        text(self.table().0)
    }

    pub fn category(self) -> Category {
        self.table().1
    }

    pub fn get(self, value: u32) -> Option<Entry> {
        let entries = &ENTRIES[self.table().2.clone()];
        if let Some(entry) = entries.get(value as usize).filter(|entry| entry[0] == value) {
            return Some(Entry(entry));
        }
        // Values count up from 0 with few gaps, so a common entry lies at or shortly before its own value.
        let near = &entries[..entries.len().min(value as usize + 1)];
        let gap = near.last()?[0].checked_sub(value)? as usize;
        let near = &near[(near.len() - 1).saturating_sub(gap)..];
        near.binary_search_by_key(&value, |entry| entry[0]).ok().map(|index| Entry(&near[index]))
    }

    /// Looks up a name, or an older spelling of one.
    pub fn find(self, name: &str) -> Option<Entry> {
        let spellings = &SPELLINGS[self.table().3.clone()];
        let index = spellings.binary_search_by_key(&name, |spelling| text(spelling[0])).ok()?;
        Some(Entry(&ENTRIES[spellings[index][1] as usize]))
    }

    /// The name of `value` for a message.
    pub fn describe(self, value: u32) -> String {
        self.get(value).map_or_else(|| value.to_string(), |entry| entry.name().into())
    }
}

/// An instruction or an enumerant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Entry(&'static [u32; 6]);

impl Entry {
    pub fn value(self) -> u32 {
        self.0[0]
    }

    pub fn name(self) -> &'static str {
        text(self.0[1])
    }

    pub fn operands(self) -> impl DoubleEndedIterator<Item = Operand> {
        LISTS[range(self.0[2])].iter().map(|&packed| Operand {
            kind: Kind(packed as u8),
            count: [Count::One, Count::Optional, Count::Any][packed as usize >> 8],
        })
    }

    /// Any one of these enables the entry. For a capability: the ones that it implies.
    pub fn capabilities(self) -> &'static [u32] {
        &LISTS[range(self.0[3])]
    }

    /// Any one of these enables the entry before [`Entry::core_since`].
    pub fn extensions(self) -> impl Iterator<Item = &'static str> + Clone {
        LISTS[range(self.0[4])].iter().map(|&packed| text(packed))
    }

    /// The minor number of the first version of SPIR-V 1 that has the entry without an extension.
    pub fn core_since(self) -> Option<u8> {
        Some(self.0[5] as u8).filter(|&minor| minor != u8::MAX)
    }

    pub fn has_result_type(self) -> bool {
        self.operands().next().is_some_and(|operand| operand.kind == kind::ID_RESULT_TYPE)
    }

    pub fn has_result(self) -> bool {
        self.operands().take(2).any(|operand| operand.kind == kind::ID_RESULT)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Count {
    One,
    Optional,
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Operand {
    pub kind: Kind,
    pub count: Count,
}

/// The set bits of a mask, lowest first, which is the order of their parameters.
pub fn bits(mask: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..u32::BITS - mask.leading_zeros()).map(|shift| 1 << shift).filter(move |bit| mask & bit != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn promoted_names_keep_their_old_spelling() {
        let value = |kind: Kind, name| kind.find(name).map(Entry::value);
        assert_eq!(value(kind::OP, "OpDemoteToHelperInvocationEXT"), Some(5380));
        assert_eq!(value(kind::OP, "OpDemoteToHelperInvocation"), Some(5380));
        assert_eq!(value(kind::CAPABILITY, "VulkanMemoryModelKHR"), Some(5345));
        assert_eq!(kind::CAPABILITY.describe(5345), "VulkanMemoryModel");
    }

    #[test]
    fn every_entry_is_found_by_its_name() {
        for kind in Kind::all() {
            for entry in ENTRIES[kind.table().2.clone()].iter().map(Entry) {
                assert_eq!(kind.find(entry.name()).map(Entry::value), Some(entry.value()));
            }
        }
    }
}
