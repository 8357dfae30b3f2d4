//! Shaders that use the parts of the standard library which the interpreter cannot run.

use crate::command_line::Folder;
use std::process::Command;

/// Compiles each shader under tests/library/check, and gives the folder and the names of the results.
fn compile_all() -> (Folder, Vec<String>) {
    let (folder, mut outputs) = (Folder::with(&[]), Vec::new());
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/library/check")).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        folder.write(&name, &std::fs::read(entry.path()).unwrap());
        folder.succeed(&format!("{name} -target spirv -fvk-use-entrypoint-name -o {name}.spv"));
        outputs.push(format!("{name}.spv"));
    }
    assert!(!outputs.is_empty());
    (folder, outputs)
}

#[test]
fn the_shaders_compile() {
    let (folder, outputs) = compile_all();
    for output in outputs {
        assert!(std::fs::read(folder.0.path().join(&output)).unwrap().starts_with(&[3, 2, 0x23, 7]), "{output}");
    }
}

#[test]
fn a_byte_address_buffer_is_viewed_with_the_stride_of_the_elements() {
    let source = "RWByteAddressBuffer bytes; [shader(\"compute\")] [numthreads(1, 1, 1)]
        void main() { bytes.InterlockedAdd64(16, 1ull); bytes.Store(0, 1); }";
    let listing = Folder::with(&[("a.slang", source)]).succeed("a.slang -target spirv-asm").out;
    assert!(listing.contains("ArrayStride 8") && listing.contains("ArrayStride 4"), "{listing}");
    assert_eq!(listing.matches("Binding 0").count(), 2, "{listing}");
}

#[test]
#[ignore = "needs spirv-val"]
fn spirv_val_accepts_the_shaders() {
    let (folder, outputs) = compile_all();
    for output in outputs {
        let mut command = Command::new("spirv-val");
        command.args(["--target-env", "vulkan1.4", "--scalar-block-layout"]).arg(folder.0.path().join(&output));
        let verdict = command.output().unwrap();
        assert!(verdict.status.success(), "{output}: {}", String::from_utf8_lossy(&verdict.stderr));
    }
}

#[test]
#[ignore = "needs lavapipe"]
fn a_mapped_matrix_element_knows_its_row_and_column() {
    let source = "using namespace linalg; RWStructuredBuffer<float> data; [shader(\"compute\")] [numthreads(8, 1, 1)]
        void main() {
            let ones = CoopMat<float, MemoryScope.Subgroup, 8, 8, CoopMatMatrixUse.MatrixAccumulator>(1);
            let mapped = ones.MapElement((uint row, uint column, float one) => row * 8 + column + one);
            mapped.Store<CoopMatMatrixLayout.RowMajor>(data, 0, 8);
        }";
    let line = "run a.slang --device vulkan --set data=zeros:64 --print data";
    let expected: Vec<String> = (1..=64).map(|number| number.to_string()).collect();
    assert_eq!(Folder::with(&[("a.slang", source)]).succeed(line).out.trim(), expected.join(" "));
}
