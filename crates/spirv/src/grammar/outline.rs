//! What a reader needs to know of an instruction without following its whole pattern.

use super::generated_tables::{ENTRIES, LISTS, TABLES};
use super::kind;

#[derive(Clone, Copy)]
pub struct Outline {
    pub has_result_type: bool,
    pub has_result: bool,
    /// How many ids it must start with, counting those two.
    pub ids: u8,
    pub rest: Rest,
}

/// What follows the ids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    /// Nothing, or only what may be left out.
    Optional,
    AnyIds,
    AnyIntegers,
    /// Something that must be there. Also stands for an opcode that does not exist.
    Other,
}

impl Outline {
    const UNKNOWN: Outline = Outline { has_result_type: false, has_result: false, ids: 0, rest: Rest::Other };

    const fn of_entry(entry: &[u32; 6]) -> Outline {
        const ANY_IDS: u32 = 2 << 8 | kind::ID_REF.0 as u32;
        const ANY_INTEGERS: u32 = 2 << 8 | kind::LITERAL_INTEGER.0 as u32;
        let (start, count) = (entry[2] as usize >> 8, entry[2] as u8);
        let mut outline = Outline { rest: Rest::Optional, ..Outline::UNKNOWN };
        while outline.ids < count {
            let operand = LISTS[start + outline.ids as usize];
            if operand < kind::ID_RESULT_TYPE.0 as u32 || operand > kind::ID_REF.0 as u32 {
                outline.rest = match operand {
                    ANY_IDS => Rest::AnyIds,
                    ANY_INTEGERS => Rest::AnyIntegers,
                    0x100.. => Rest::Optional,
                    _ => Rest::Other,
                };
                break;
            }
            outline.has_result_type |= operand == kind::ID_RESULT_TYPE.0 as u32;
            outline.has_result |= operand == kind::ID_RESULT.0 as u32;
            outline.ids += 1;
        }
        outline
    }

    #[inline]
    pub fn of(opcode: u32) -> Outline {
        /// The opcodes of the core, which are dense.
        static COMMON: [Outline; 512] = {
            let (mut outlines, mut at) = ([Outline::UNKNOWN; 512], TABLES[kind::OP.0 as usize].2.start);
            while ENTRIES[at][0] < 512 {
                outlines[ENTRIES[at][0] as usize] = Outline::of_entry(&ENTRIES[at]);
                at += 1;
            }
            outlines
        };
        match COMMON.get(opcode as usize) {
            Some(&outline) => outline,
            None => kind::OP.get(opcode).map_or(Outline::UNKNOWN, |entry| Outline::of_entry(entry.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::{Category, Count};

    #[test]
    fn outlines_agree_with_the_grammar() {
        for entry in (0..=0xffff).filter_map(|opcode| kind::OP.get(opcode)) {
            let outline = Outline::of(entry.value());
            let ids = entry.operands().take_while(|it| it.kind.category() == Category::Id && it.count == Count::One);
            assert_eq!(usize::from(outline.ids), ids.count(), "{}", entry.name());
            assert_eq!((outline.has_result_type, outline.has_result), (entry.has_result_type(), entry.has_result()));
        }
    }
}
