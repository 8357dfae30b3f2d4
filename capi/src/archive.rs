//! `argot_archive`.

use crate::code::{Code, Reflection};
use crate::foreign::{self, Out, Text, c_string, give, pointer};
use crate::messages::{Messages, Report, reporting};
use std::ffi::{CString, c_char, c_void};
use std::sync::LazyLock;

/// A variant's description, as C strings.
struct Names {
    label: CString,
    format: CString,
    requirements: Vec<CString>,
    /// The name, the stage and the symbol.
    entry_points: Vec<[CString; 3]>,
}

struct Archive {
    inner: argotc_pack::Archive,
    variants: Vec<Names>,
}

impl Archive {
    fn new(inner: argotc_pack::Archive) -> Box<Archive> {
        let names = |variant: argotc_pack::Variant| Names {
            label: c_string(variant.label()),
            format: c_string(variant.format()),
            requirements: variant.requirements().map(c_string).collect(),
            entry_points: variant
                .entry_points()
                .iter()
                .map(|it| [it.name(), it.stage(), it.symbol()].map(c_string))
                .collect(),
        };
        Box::new(Archive { variants: inner.variants().map(names).collect(), inner })
    }
}

fn names(archive: Option<&Archive>, variant: usize) -> Option<&Names> {
    archive?.variants.get(variant)
}

#[unsafe(no_mangle)]
extern "C" fn argot_archive_open(path: Text, messages: Report) -> Option<Box<Archive>> {
    reporting(messages, |_| Ok(Archive::new(argotc_pack::Archive::open(path.path("the path")?)?)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn argot_archive_from_memory(
    bytes: *const c_void,
    size: usize,
    messages: Report,
) -> Option<Box<Archive>> {
    reporting(messages, |_| {
        let bytes = unsafe { foreign::bytes(bytes, size) }.ok_or_else(|| Messages::misuse("the bytes are NULL"))?;
        Ok(Archive::new(argotc_pack::Archive::from_bytes(bytes.to_vec())?))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn argot_archive_select(
    archive: Option<&Archive>,
    entry_point: Text,
    device: *const Text,
    device_count: usize,
    messages: Report,
) -> usize {
    let selected = reporting(messages, |_| {
        let given = archive.zip(unsafe { foreign::items(device, device_count) });
        let (archive, device) = given.ok_or_else(|| Messages::misuse("the archive or the device is NULL"))?;
        let device: Vec<&str> = device.iter().map(|name| name.utf8("a capability")).collect::<Result<_, _>>()?;
        let entry_point = (!entry_point.is_null()).then(|| entry_point.utf8("the entry point")).transpose()?;
        Ok(archive.inner.select(entry_point, &device)?.index())
    });
    selected.unwrap_or(usize::MAX)
}

#[unsafe(no_mangle)]
extern "C" fn argot_archive_read(archive: Option<&Archive>, variant: usize, messages: Report) -> Option<Box<Code>> {
    reporting(messages, |_| {
        let variant = archive.and_then(|archive| archive.inner.variants().nth(variant));
        let variant = variant.ok_or_else(|| Messages::misuse("there is no such variant"))?;
        Ok(Code::new(&variant.code()?, Reflection::Json(c_string(&variant.reflection_json()?))))
    })
}

#[unsafe(no_mangle)]
extern "C" fn argot_archive_variant_count(archive: Option<&Archive>) -> usize {
    archive.map_or(0, |archive| archive.variants.len())
}

#[unsafe(no_mangle)]
extern "C" fn argot_variant_label(archive: Option<&Archive>, variant: usize) -> *const c_char {
    pointer(names(archive, variant).map(|names| &names.label))
}

#[unsafe(no_mangle)]
extern "C" fn argot_variant_format(archive: Option<&Archive>, variant: usize) -> *const c_char {
    pointer(names(archive, variant).map(|names| &names.format))
}

#[unsafe(no_mangle)]
extern "C" fn argot_variant_requirement(archive: Option<&Archive>, variant: usize, index: usize) -> *const c_char {
    pointer(names(archive, variant).and_then(|names| names.requirements.get(index)))
}

#[unsafe(no_mangle)]
extern "C" fn argot_variant_entry_point(
    archive: Option<&Archive>,
    variant: usize,
    index: usize,
    stage: Out<*const c_char>,
    symbol: Out<*const c_char>,
) -> *const c_char {
    let entry = names(archive, variant).and_then(|names| names.entry_points.get(index));
    give(stage, pointer(entry.map(|entry| &entry[1])));
    give(symbol, pointer(entry.map(|entry| &entry[2])));
    pointer(entry.map(|entry| &entry[0]))
}

#[unsafe(no_mangle)]
extern "C" fn argot_archive_free(_: Option<Box<Archive>>) {}

#[unsafe(no_mangle)]
extern "C" fn argot_cpu_capability(index: usize) -> *const c_char {
    static NAMES: LazyLock<Vec<CString>> =
        LazyLock::new(|| argotc_pack::this_cpu().into_iter().map(c_string).collect());
    pointer(NAMES.get(index))
}
