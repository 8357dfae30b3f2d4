//! The gradients of `DiffTensorView`.

use std::process::Command;

fn check(device: &str) {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/derivatives/tensors.slang");
    for (entry, wanted) in [
        ("forward", "2 3 5 7 1 10 100 1000 6 4 15 49 23 4 300 14000"),
        ("backward", "2 3 5 7 44 12 300 15000 6 4 15 49 0 0 100 0"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_argotc"));
        command.args(["run", file, "-entry", entry, "--device", device, "--print", "memory"]);
        let output = command.args(["--set", "memory=2,3,5,7,1,10,100,1000,0,0,0,0,1,10,100,1000"]).output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).trim(),
            wanted,
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn loads_and_stores_have_their_derivatives_in_the_interpreter() {
    check("reference");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn loads_and_stores_have_their_derivatives_on_the_cpu() {
    check("cpu");
}
