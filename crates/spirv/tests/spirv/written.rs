//! Each module in `written/` states what its SPIR-V has and lacks. IR is written once; assembly is imported first.

use crate::{compile, directives, files, validate};
use argotc_spirv::{Binary, HeapStrides, Ids, ImportOptions, Options, assemble, disassemble};

fn modules() -> Vec<(String, String, Binary)> {
    let parsed = files("written", "ir").into_iter().map(|(path, text)| {
        let has = |option| directives(&text, "option").any(|other| other == option);
        let options = Options {
            minor_version: directives(&text, "version").next().map_or(5, |version| version[2..].parse().unwrap()),
            descriptor_heap: has("heap").then(HeapStrides::default),
            reflection_decorations: has("reflect"),
            ..Options::default()
        };
        (path, compile(argotc_ir::parse(&text, 1).unwrap(), &options, true), text)
    });
    let imported = files("written", "spvasm").into_iter().map(|(path, text)| {
        let options = ImportOptions { for_spirv: true, ..ImportOptions::default() };
        let imported = argotc_spirv::import(&assemble(&text, 1).unwrap(), options).unwrap();
        (path, compile(imported.module, &imported.options, true), text)
    });
    parsed.chain(imported).map(|(path, binary, text)| (path.display().to_string(), text, binary)).collect()
}

#[test]
fn modules_have_what_they_state() {
    for (name, text, binary) in modules() {
        let listing = disassemble(&binary, Ids::Names).unwrap();
        assert!(directives(&text, "has").count() > 0, "{name}");
        for wanted in directives(&text, "has") {
            assert!(listing.contains(wanted), "{name} lacks `{wanted}`:\n{listing}");
        }
        for unwanted in directives(&text, "lacks") {
            assert!(!listing.contains(unwanted), "{name} has `{unwanted}`:\n{listing}");
        }
    }
}

#[test]
#[ignore = "needs spirv-val"]
fn modules_are_valid() {
    for (name, _, binary) in modules() {
        assert_eq!(validate(&binary), Ok(()), "{name}");
    }
}
