//! Each `files/NAME.ir` goes through the passes, and must give `files/NAME.out`. `UPDATE_EXPECT=1` rewrites the latter.

use argotc_passes::{Options, VULKAN, run};
use std::path::Path;

#[test]
fn each_file_gives_its_expected_code() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ir")).collect();
    assert!(!inputs.is_empty());
    for path in inputs {
        let source = argotc_ir::parse(&std::fs::read_to_string(&path).unwrap(), 1).expect(path.to_str().unwrap());
        let [_, actual] = [false, true].map(|optimize| {
            let mut module = source.clone();
            match run(&mut module, &VULKAN, Options { optimize }) {
                Ok(()) => {
                    module.live_functions().into_iter().map(|id| argotc_ir::print_function(&module, id)).collect()
                }
                Err(error) => format!("error {}: {}\n", error.code.0, error.message),
            }
        });
        let expected = path.with_extension("out");
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            std::fs::write(&expected, &actual).unwrap();
        }
        assert_eq!(actual, std::fs::read_to_string(&expected).unwrap(), "{}", path.display());
    }
}
