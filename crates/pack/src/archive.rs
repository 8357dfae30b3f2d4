//! Opens an archive, chooses a variant and reads it.

use crate::Error;
use crate::capability::provides;
use crate::table::{self, EntryPoint, Record, Table};
use crate::wire::{Decoder, hash};
use std::cmp::Reverse;
use std::fmt;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

/// An open `.argot` file. Threads can share it.
pub struct Archive {
    table: Table,
    /// Where each blob starts.
    offsets: Vec<u64>,
    source: Mutex<Box<dyn Source>>,
}

fn damaged(problem: &str) -> Error {
    Error::Damaged(problem.into())
}

/// Fewer bytes come back if the source ends.
fn read_at(source: &mut dyn Source, offset: u64, size: u32) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(size.min(1 << 20) as usize);
    source.seek(SeekFrom::Start(offset))?;
    source.take(size.into()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Archive {
    /// Reads a file's table of contents, and keeps the file open.
    pub fn open(path: impl AsRef<Path>) -> Result<Archive, Error> {
        Archive::from_reader(std::fs::File::open(path)?)
    }

    /// The same for bytes in memory, such as a `Vec<u8>` or the result of `include_bytes!`.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Archive, Error> {
        Archive::from_reader(Cursor::new(bytes))
    }

    /// The same for any stream that holds the archive from its start to its end.
    pub fn from_reader(mut source: impl Read + Seek + Send + 'static) -> Result<Archive, Error> {
        let header = read_at(&mut source, 0, table::HEADER_SIZE as u32)?;
        let mut header = Decoder(header.strip_prefix(&table::MAGIC).ok_or(Error::NotAnArchive)?);
        let cut_short = || damaged("it ends too early");
        match header.number().ok_or_else(cut_short)? {
            table::VERSION => {}
            other => return Err(Error::UnknownVersion(other)),
        }
        let (size, expected) = header.number().zip(header.hash()).ok_or_else(cut_short)?;
        if size > table::MAX_TABLE_SIZE {
            return Err(damaged("its table of contents is larger than 16 MiB"));
        }
        let contents = read_at(&mut source, table::HEADER_SIZE as u64, size)?;
        if contents.len() < size as usize {
            return Err(cut_short());
        }
        if hash(&contents) != expected {
            return Err(damaged("its table of contents has the wrong hash"));
        }
        let table = Table::decode(&contents).ok_or_else(|| damaged("its table of contents is malformed"))?;

        let (mut offsets, mut end) = (Vec::new(), table::HEADER_SIZE as u64 + u64::from(size));
        for blob in &table.blobs {
            offsets.push(end);
            end += u64::from(blob.stored_size);
        }
        match source.seek(SeekFrom::End(0))? {
            length if length == end => Ok(Archive { table, offsets, source: Mutex::new(Box::new(source)) }),
            length => Err(Error::Damaged(format!("it has {length} bytes, and should have {end}"))),
        }
    }

    /// Every variant, in the order in which they were declared.
    pub fn variants(&self) -> impl ExactSizeIterator<Item = Variant<'_>> {
        self.table.variants.iter().enumerate().map(|(index, record)| Variant { archive: self, index, record })
    }

    /// The variant of the highest priority that `device` can run; among equals, the first.
    ///
    /// `device` names the formats that the device loads and the capabilities that it has. A version such as
    /// `spirv_1_5` stands for the earlier ones too. With an `entry_point`, only variants that hold it count.
    pub fn select(&self, entry_point: Option<&str>, device: &[impl AsRef<str>]) -> Result<Variant<'_>, Error> {
        let holds_entry = |variant: &Variant| {
            entry_point.is_none_or(|name| variant.entry_points().iter().any(|entry| entry.name() == name))
        };
        let candidates = || self.variants().filter(holds_entry);
        let usable = candidates().filter(|variant| variant.missing(device).is_empty());
        usable.min_by_key(|variant| Reverse(variant.priority())).ok_or_else(|| {
            let (foreign, near): (Vec<_>, Vec<_>) = candidates().partition(|it| it.missing(device) == [it.format()]);
            let near = near.iter().map(|it| format!("\n  `{}` needs {}", it.label(), it.missing(device).join(", ")));
            let foreign =
                foreign.iter().map(|it| format!("\n  `{}` needs a device that loads {}", it.label(), it.format()));
            let mut reasons: Vec<String> = near.chain(foreign).collect();
            reasons.dedup();
            Error::NoVariant(match entry_point.filter(|_| reasons.is_empty()) {
                Some(name) => format!("no variant has an entry point `{name}`"),
                None => format!("no variant suits the device:{}", reasons.concat()),
            })
        })
    }

    fn blob(&self, index: usize) -> Result<Vec<u8>, Error> {
        let blob = self.table.blobs[index];
        if blob.size.max(blob.stored_size) > table::MAX_BLOB_SIZE {
            return Err(damaged("a part is larger than 1 GiB"));
        }
        let stored = {
            let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
            read_at(&mut **source, self.offsets[index], blob.stored_size)?
        };
        let content = match blob.method {
            table::STORED => Some(stored),
            table::DEFLATED => miniz_oxide::inflate::decompress_to_vec_with_limit(&stored, blob.size as usize).ok(),
            _ => return Err(damaged("a part is compressed by an unknown method")),
        };
        let intact = content.filter(|content| content.len() == blob.size as usize && hash(content) == blob.hash);
        intact.ok_or_else(|| damaged("a part does not match its hash"))
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.variants()).finish()
    }
}

/// The program as it was compiled for one kind of device.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    archive: &'a Archive,
    index: usize,
    record: &'a Record,
}

impl<'a> Variant<'a> {
    /// Its position in [`Archive::variants`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// The argument of `--for` that declared it.
    pub fn label(&self) -> &'a str {
        &self.record.description.label
    }

    /// What its code is, as `-target` spells that.
    pub fn format(&self) -> &'a str {
        &self.record.description.format
    }

    /// Of two variants that a device can run, the one with the higher priority is better.
    pub fn priority(&self) -> u32 {
        self.record.description.priority
    }

    /// The capabilities that a device must have, besides loading the format.
    pub fn requirements(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.record.description.requirements.iter().map(String::as_str)
    }

    /// The programs that made it, each with its version.
    pub fn tools(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.record.description.tools.iter().map(String::as_str)
    }

    /// All of the program's, or just one if the format holds no more.
    pub fn entry_points(&self) -> &'a [EntryPoint] {
        &self.record.description.entry_points
    }

    /// What `device` lacks to run it: its format, or else those of its requirements.
    pub fn missing(&self, device: &[impl AsRef<str>]) -> Vec<&'a str> {
        if !device.iter().any(|offered| offered.as_ref() == self.format()) {
            return vec![self.format()];
        }
        self.requirements().filter(|needed| !device.iter().any(|offered| provides(offered.as_ref(), needed))).collect()
    }

    /// Reads the code, and checks it against its hash.
    pub fn code(&self) -> Result<Vec<u8>, Error> {
        self.part(table::CODE)?.ok_or_else(|| damaged("a variant has no code"))
    }

    /// Reads the parameters' layout, as `-reflection-json` writes it.
    pub fn reflection_json(&self) -> Result<String, Error> {
        let json = self.part(table::REFLECTION)?.ok_or_else(|| damaged("a variant has no reflection"))?;
        String::from_utf8(json).map_err(|_| damaged("a variant's reflection is not UTF-8"))
    }

    #[doc(hidden)]
    pub fn part(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let part = self.record.parts.iter().find(|part| part.0 == name);
        part.map(|&(_, index)| self.archive.blob(index as usize)).transpose()
    }
}

impl fmt::Debug for Variant<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.record.description.fmt(formatter)
    }
}
