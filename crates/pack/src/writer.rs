//! Makes an archive. Its bytes depend on the variants alone.

use crate::table::{self, Blob, Description, Record, Table};
use crate::wire::{Encoder, hash};
use std::collections::HashMap;

/// A named part of a variant. It is compressed when made, so that threads can share that work.
pub struct Part {
    name: String,
    blob: Blob,
    stored: Vec<u8>,
}

impl Part {
    pub fn new(name: &str, content: &[u8]) -> Result<Part, String> {
        let size = u32::try_from(content.len()).ok().filter(|&size| size <= table::MAX_BLOB_SIZE);
        let size = size.ok_or_else(|| format!("the {name} of a variant is larger than 1 GiB"))?;
        let (method, stored) = match miniz_oxide::deflate::compress_to_vec(content, 6) {
            deflated if deflated.len() < content.len() => (table::DEFLATED, deflated),
            _ => (table::STORED, content.to_vec()),
        };
        let blob = Blob { method, stored_size: stored.len() as u32, size, hash: hash(content) };
        Ok(Part { name: name.into(), blob, stored })
    }
}

pub fn write(variants: &[(Description, Vec<Part>)]) -> Result<Vec<u8>, String> {
    let (mut contents, mut blobs, mut known) = (Table::default(), Vec::new(), HashMap::new());
    for (description, parts) in variants {
        let mut record = Record { description: description.clone(), parts: Vec::new() };
        for Part { name, blob, stored } in parts {
            let index = known.entry((blob.method, stored)).or_insert_with(|| {
                blobs.extend_from_slice(stored);
                contents.blobs.push(*blob);
                contents.blobs.len() as u32 - 1
            });
            record.parts.push((name.clone(), *index));
        }
        contents.variants.push(record);
    }
    let contents = contents.encode();
    if contents.len() > table::MAX_TABLE_SIZE as usize {
        return Err("the archive's table of contents is larger than 16 MiB".into());
    }
    let mut header = Encoder(table::MAGIC.into());
    header.number(table::VERSION);
    header.number(contents.len() as u32);
    header.hash(hash(&contents));
    Ok([header.0, contents, blobs].concat())
}
