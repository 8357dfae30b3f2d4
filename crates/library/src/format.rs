//! The form of the index, shared by the build script that writes it and the crate that reads it.

/// The columns of an item's row. Names are offsets into one string, so no row holds a pointer.
pub mod column {
    pub const START: usize = 0;
    pub const END: usize = 1;
    pub const NAME_START: usize = 2;
    pub const NAME_END: usize = 3;
    pub const PARENT: usize = 4;
    pub const FLAGS: usize = 5;
    pub const MEMBERS_START: usize = 6;
    pub const MEMBERS_END: usize = 7;
    pub const COUNT: usize = 8;
}

pub mod flag {
    pub const CONTAINER: u32 = 1;
    pub const TYPE: u32 = 2;
    pub const GENERIC: u32 = 4;
    pub const FIELD: u32 = 8;
    pub const GLSL: u32 = 16;
    pub const EXTENSION: u32 = 32;
    pub const NAMESPACE: u32 = 64;
}

/// A slot of the hash table: a scope and a name, and the items that they select.
/// A slot that selects nothing is free.
pub mod slot {
    pub const SCOPE: usize = 0;
    pub const NAME_START: usize = 1;
    pub const NAME_END: usize = 2;
    pub const ITEMS_START: usize = 3;
    pub const ITEMS_END: usize = 4;
    pub const COUNT: usize = 5;
}

/// The scope of declarations that have no parent.
pub const TOP_LEVEL: u32 = u32::MAX;
/// The scope in which a name selects the extensions that have such a member.
pub const EXTENSIONS_BY_MEMBER: u32 = u32::MAX - 1;
/// The scope in which the empty name selects the extensions that list interfaces.
pub const CONFORMING_EXTENSIONS: u32 = u32::MAX - 2;

/// The slots to try for a key, in order. `slots` is a power of two.
pub fn probe(scope: u32, name: &str, slots: usize) -> impl Iterator<Item = usize> {
    let hash = name.bytes().fold(scope ^ 0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let first = (hash ^ (hash >> 15)) as usize;
    (0..slots).map(move |step| first.wrapping_add(step) & (slots - 1))
}
