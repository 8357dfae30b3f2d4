//! Interning: equal things get equal ids, so comparing them compares integers.

use crate::{Id, IdVec, define_id};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::ops::Index;

define_id! {
    /// A string in one [`Interner`].
    #[derive(Default)]
    pub struct Symbol;
}

impl Symbol {
    /// The empty string, in every interner.
    pub const EMPTY: Symbol = Symbol(0);
}

/// Strings that an [`Interner`] starts with, hashed when argotc is built. The first is the empty string.
#[derive(Debug)]
pub struct Seed {
    pub text: &'static str,
    pub bounds: &'static [u16],
    /// Open addressing; 0 is a free slot.
    pub table: &'static [u16],
}

static NO_SEED: Seed = Seed { text: "", bounds: &[0, 0], table: &[0] };

const fn hash(mut bytes: &[u8]) -> u64 {
    const fn mix(hash: u64, word: u64) -> u64 {
        (hash.rotate_left(5) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5)
    }
    let mut hash = bytes.len() as u64;
    while let Some((word, rest)) = bytes.split_first_chunk() {
        hash = mix(hash, u64::from_le_bytes(*word));
        bytes = rest;
    }
    let tail = match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
        (Some(low), Some(high), _) => u32::from_le_bytes(*low) as u64 | (u32::from_le_bytes(*high) as u64) << 32,
        (_, _, []) => 0,
        _ => (bytes[0] as u64) << 8 | (bytes[bytes.len() / 2] as u64) << 16 | (bytes[bytes.len() - 1] as u64) << 24,
    };
    mix(hash, tail).rotate_left(26)
}

impl Seed {
    pub const fn bounds<const N: usize>(words: &[&str]) -> [u16; N] {
        let mut bounds = [0; N];
        let mut index = 0;
        while index < words.len() {
            bounds[index + 1] = bounds[index] + words[index].len() as u16;
            index += 1;
        }
        bounds
    }

    /// `N` is a power of two above the number of words.
    pub const fn table<const N: usize>(words: &[&str]) -> [u16; N] {
        let mut table = [0; N];
        let mut index = 1;
        while index < words.len() {
            let mut slot = hash(words[index].as_bytes()) as usize % N;
            while table[slot] != 0 {
                slot = (slot + 1) % N;
            }
            table[slot] = index as u16;
            index += 1;
        }
        table
    }

    /// The symbol of one of the words, for use in a constant.
    pub const fn symbol(&self, word: &str) -> Symbol {
        let mut slot = hash(word.as_bytes()) as usize;
        loop {
            let index = self.table[slot % self.table.len()] as usize;
            assert!(index != 0, "the word is not in the seed");
            let (start, end) = (self.bounds[index] as usize, self.bounds[index + 1] as usize);
            let mut same = 0;
            while start + same < end && same < word.len() && word.as_bytes()[same] == self.text.as_bytes()[start + same]
            {
                same += 1;
            }
            if same == word.len() && same == end - start {
                return Symbol(index as u32);
            }
            slot += 1;
        }
    }

    #[inline]
    fn find(&self, word: &[u8], hash: u64) -> Option<Symbol> {
        let mask = self.table.len() - 1;
        let mut slot = hash as usize & mask;
        while let index @ 1.. = usize::from(self.table[slot]) {
            if self.text.as_bytes()[self.bounds[index].into()..self.bounds[index + 1].into()] == *word {
                return Some(Symbol(index as u32));
            }
            slot = (slot + 1) & mask;
        }
        None
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// Strings, stored end to end. Symbols count up from [`Symbol::EMPTY`]: the seed's, then in the order of first use.
#[derive(Clone, Debug)]
pub struct Interner {
    seed: &'static Seed,
    text: String,
    /// The `i`th symbol after the seed's is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    /// Indices into `bounds`.
    table: HashTable<u32>,
}

impl Default for Interner {
    fn default() -> Self {
        Interner::with_capacity(0)
    }
}

fn slice<'a>(text: &'a str, bounds: &[u32], index: u32) -> &'a str {
    &text[bounds[index as usize] as usize..bounds[index as usize + 1] as usize]
}

impl Interner {
    pub fn with_capacity(symbols: usize) -> Interner {
        let mut bounds = Vec::with_capacity(symbols + 1);
        bounds.push(0);
        let text = String::with_capacity(symbols * 8);
        Interner { seed: &NO_SEED, text, bounds, table: HashTable::with_capacity(symbols) }
    }

    pub fn seeded(seed: &'static Seed) -> Interner {
        Interner { seed, ..Interner::with_capacity(200) }
    }

    pub fn intern(&mut self, string: &str) -> Symbol {
        let code = hash(string.as_bytes());
        if let Some(symbol) = self.find_hashed(string, code) {
            return symbol;
        }
        let Interner { seed, text, bounds, table } = self;
        let index = bounds.len() as u32 - 1;
        text.push_str(string);
        bounds.push(text.len() as u32);
        table.insert_unique(code, index, |&index| hash(slice(text, bounds, index).as_bytes()));
        Symbol(seed.len() as u32 + index)
    }

    /// In the order of their numbers.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..(self.seed.len() + self.bounds.len() - 1) as u32).map(Symbol)
    }

    /// The symbol of `string`, if it was interned before.
    pub fn find(&self, string: &str) -> Option<Symbol> {
        self.find_hashed(string, hash(string.as_bytes()))
    }

    #[inline]
    fn find_hashed(&self, string: &str, hash: u64) -> Option<Symbol> {
        if string.is_empty() {
            return Some(Symbol::EMPTY);
        }
        self.seed.find(string.as_bytes(), hash).or_else(|| {
            let is_it = |&index: &u32| {
                let (start, end) = (self.bounds[index as usize], self.bounds[index as usize + 1]);
                self.text.as_bytes()[start as usize..end as usize] == *string.as_bytes()
            };
            let index = self.table.find(hash, is_it)?;
            Some(Symbol(self.seed.len() as u32 + index))
        })
    }
}

impl Index<Symbol> for Interner {
    type Output = str;
    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        let Seed { text, bounds, .. } = self.seed;
        match symbol.0.checked_sub(self.seed.len() as u32) {
            Some(index) => slice(&self.text, &self.bounds, index),
            None => &text[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize],
        }
    }
}

/// Values of any hashable type, each stored once.
#[derive(Clone, Debug)]
pub struct InternSet<I, T> {
    items: IdVec<I, T>,
    table: HashTable<I>,
}

impl<I, T> Default for InternSet<I, T> {
    fn default() -> Self {
        InternSet { items: IdVec::default(), table: HashTable::new() }
    }
}

impl<I: Id, T: Hash + Eq> InternSet<I, T> {
    pub fn with_capacity(items: usize) -> Self {
        InternSet { items: Vec::with_capacity(items).into(), table: HashTable::with_capacity(items) }
    }

    pub fn intern(&mut self, item: T) -> I {
        let InternSet { items, table } = self;
        let hash = FxBuildHasher.hash_one(&item);
        if let Some(&id) = table.find(hash, |&id| items[id] == item) {
            return id;
        }
        let id = items.push(item);
        table.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&items[id]));
        id
    }

    pub fn items(&self) -> &IdVec<I, T> {
        &self.items
    }
}

impl<I: Id, T> Index<I> for InternSet<I, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_strings_share_a_symbol_across_growth() {
        let mut names = Interner::default();
        let symbols: Vec<Symbol> = (0..1000).map(|n| names.intern(&format!("name{n}"))).collect();
        for (n, &symbol) in symbols.iter().enumerate() {
            assert_eq!(names.intern(&format!("name{n}")), symbol);
            assert_eq!(&names[symbol], format!("name{n}"));
        }
        assert_eq!(names.intern(""), Symbol::EMPTY);
        assert_eq!(names.find("other"), None);
    }
}
