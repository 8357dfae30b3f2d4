//! Interning: equal things get equal ids, so comparing them compares integers.

use crate::{Id, IdVec, define_id};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::ops::Index;

define_id! {
    /// A string in one [`Interner`].
    pub struct Symbol;
}

impl Symbol {
    /// The empty string, in every interner.
    pub const EMPTY: Symbol = Symbol(0);
}

/// Strings, stored end to end. Symbols count up from [`Symbol::EMPTY`] in the order of first use.
#[derive(Clone, Debug)]
pub struct Interner {
    text: String,
    /// Symbol `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Symbol>,
}

impl Default for Interner {
    fn default() -> Self {
        Interner::with_capacity(0)
    }
}

fn slice<'a>(text: &'a str, bounds: &[u32], symbol: Symbol) -> &'a str {
    &text[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize]
}

impl Interner {
    pub fn with_capacity(symbols: usize) -> Interner {
        let mut bounds = Vec::with_capacity(symbols + 2);
        bounds.extend([0, 0]);
        Interner { text: String::with_capacity(symbols * 8), bounds, table: HashTable::with_capacity(symbols) }
    }

    pub fn intern(&mut self, string: &str) -> Symbol {
        if string.is_empty() {
            return Symbol::EMPTY;
        }
        let Interner { text, bounds, table } = self;
        let hash = FxBuildHasher.hash_one(string);
        if let Some(&symbol) = table.find(hash, |&symbol| slice(text, bounds, symbol) == string) {
            return symbol;
        }
        let symbol = Symbol::from_index(bounds.len() - 1);
        text.push_str(string);
        bounds.push(text.len() as u32);
        table.insert_unique(hash, symbol, |&symbol| FxBuildHasher.hash_one(slice(text, bounds, symbol)));
        symbol
    }

    /// The symbol of `string`, if it was interned before.
    pub fn find(&self, string: &str) -> Option<Symbol> {
        if string.is_empty() {
            return Some(Symbol::EMPTY);
        }
        self.table.find(FxBuildHasher.hash_one(string), |&symbol| &self[symbol] == string).copied()
    }
}

impl Index<Symbol> for Interner {
    type Output = str;
    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        slice(&self.text, &self.bounds, symbol)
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
