//! The table of contents, as `docs/archive-format.md` specifies it.

use crate::wire::{Decoder, Encoder};

pub const MAGIC: [u8; 8] = *b"\x89ARGOT\r\n";
pub const VERSION: u32 = 1;
/// The magic, the version, and the table's size and hash.
pub const HEADER_SIZE: usize = 32;
pub const MAX_TABLE_SIZE: u32 = 16 << 20;
pub const MAX_BLOB_SIZE: u32 = 1 << 30;

pub const STORED: u32 = 0;
pub const DEFLATED: u32 = 1;

#[doc(hidden)]
pub const CODE: &str = "code";
#[doc(hidden)]
pub const REFLECTION: &str = "reflection";

#[derive(Clone, Copy, Debug)]
pub struct Blob {
    pub method: u32,
    pub stored_size: u32,
    pub size: u32,
    pub hash: u128,
}

/// A function of a [`Variant`](crate::Variant) that a host can start.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    name: String,
    stage: String,
    symbol: String,
}

impl EntryPoint {
    /// As the source has it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As `-stage` spells it, such as `vertex`, `fragment` or `compute`.
    pub fn stage(&self) -> &str {
        &self.stage
    }

    /// Its name in the code, which is the one that a driver wants.
    pub fn symbol(&self) -> &str {
        &self.symbol
    }
}

#[doc(hidden)]
pub fn entry_point(name: String, stage: String, symbol: String) -> EntryPoint {
    EntryPoint { name, stage, symbol }
}

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Description {
    pub label: String,
    pub format: String,
    pub priority: u32,
    pub requirements: Vec<String>,
    pub tools: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
}

#[derive(Debug)]
pub struct Record {
    pub description: Description,
    /// Each part's name and blob.
    pub parts: Vec<(String, u32)>,
}

#[derive(Debug, Default)]
pub struct Table {
    pub blobs: Vec<Blob>,
    pub variants: Vec<Record>,
}

impl Table {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Encoder::default();
        out.list(&self.blobs, |out, blob| {
            [blob.method, blob.stored_size, blob.size].into_iter().for_each(|number| out.number(number));
            out.hash(blob.hash);
        });
        out.list(&self.variants, |out, Record { description, parts }| {
            out.text(&description.label);
            out.text(&description.format);
            out.number(description.priority);
            out.list(&description.requirements, |out, name| out.text(name));
            out.list(&description.tools, |out, tool| out.text(tool));
            out.list(&description.entry_points, |out, entry| {
                [&entry.name, &entry.stage, &entry.symbol].into_iter().for_each(|text| out.text(text))
            });
            out.list(parts, |out, (name, blob)| {
                out.text(name);
                out.number(*blob);
            });
        });
        out.0
    }

    /// What follows the variants is left for later additions.
    pub fn decode(bytes: &[u8]) -> Option<Table> {
        let mut input = Decoder(bytes);
        let blobs = input.list(|input| {
            Some(Blob {
                method: input.number()?,
                stored_size: input.number()?,
                size: input.number()?,
                hash: input.hash()?,
            })
        })?;
        let variants = input.list(|input| {
            let description = Description {
                label: input.text()?,
                format: input.text()?,
                priority: input.number()?,
                requirements: input.list(Decoder::text)?,
                tools: input.list(Decoder::text)?,
                entry_points: input.list(|input| Some(entry_point(input.text()?, input.text()?, input.text()?)))?,
            };
            let is_blob = |&index: &u32| (index as usize) < blobs.len();
            let parts = input.list(|input| Some((input.text()?, input.number().filter(is_blob)?)))?;
            parts.iter().any(|(name, _)| name == CODE).then_some(Record { description, parts })
        })?;
        Some(Table { blobs, variants })
    }
}
