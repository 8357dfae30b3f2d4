#![no_main]

use argotc_spirv::{Binary, Ids, ImportOptions, assemble, disassemble, import};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(binary) = assemble(text, 1) else { return };
    assert_eq!(Binary::from_bytes(&binary.to_bytes()).as_ref(), Ok(&binary));
    _ = disassemble(&binary, Ids::Names);
    _ = import(&binary, ImportOptions { for_spirv: true, ..ImportOptions::default() });
});
