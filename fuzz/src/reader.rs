#![no_main]

use argotc_spirv::{Binary, Ids, ImportOptions, assemble, disassemble, import, reflect};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(binary) = Binary::from_bytes(bytes) else { return };
    let for_spirv = binary.words()[2] % 2 == 0;
    if let Ok(imported) = import(&binary, ImportOptions { for_spirv, ..ImportOptions::default() }) {
        reflect(&imported.module);
    }
    if disassemble(&binary, Ids::Names).is_ok() {
        let listing = disassemble(&binary, Ids::Numbers).expect("names make no difference");
        let again = assemble(&listing, 1).expect("a listing assembles");
        assert_eq!(again.words()[5..], binary.words()[5..]);
    }
});
