#![no_main]

use argotc_pack::Archive;
use argotc_pack::internal::hash;

fn exercise(bytes: Vec<u8>) {
    let Ok(archive) = Archive::from_bytes(bytes) else { return };
    // Any number of variants may share one large part.
    for variant in archive.variants().take(16) {
        _ = (variant.code(), variant.reflection_json(), archive.select(None, &[variant.format()]));
        let device: Vec<&str> = variant.requirements().chain([variant.format()]).collect();
        let entry_point = variant.entry_points().first().map(|entry| entry.name());
        let best = archive.select(entry_point, &device).expect("a variant suits a device with all that it needs");
        assert!(best.priority() >= variant.priority() && best.missing(&device).is_empty());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise(bytes.into());
    // With a right hash in the header, changes reach the table's parser and all that follows.
    let size = bytes.get(12..16).map_or(0, |size| u32::from_le_bytes(size.try_into().unwrap()) as usize);
    if let Some(table) = bytes.get(32..32 + size) {
        exercise([&bytes[..16], &hash(table).to_le_bytes(), &bytes[32..]].concat());
    }
});
