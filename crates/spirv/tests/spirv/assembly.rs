//! The binary and the text form carry the same words.

use crate::kernels::assemble_kernel;
use crate::{files, spirv_tool};
use argotc_spirv::{Binary, Ids, assemble, disassemble};

const AWKWARD: &str = r#"; SPIR-V
; Version: 1.3
; Generator: Unknown(8); 11
; Bound: 900
; Schema: 0
               OpCapability VulkanMemoryModel
          %1 = OpExtInstImport "GLSL.std.450"
          %2 = OpString "a \"quote\", a \\, a ; and a
new line: é"
               OpDecorate %9 FPFastMathMode NotNaN|AllowRecip
          %3 = OpTypeInt 64 1
          %4 = OpTypeFloat 16
          %5 = OpConstant %3 -9223372036854775808
          %6 = OpConstant %4 -0x1.ffcp+16
         %70 = OpSpecConstantOp %3 CompositeExtract %5 1 2
          %9 = OpExtInst %4 %1 FMix %6 %6 %6
               OpStore %9 %6 Volatile|Aligned|MakePointerAvailable 8 %5
               OpSwitch %5 %9 -1 %9 4294967296 %9
"#;

fn modules() -> Vec<Binary> {
    let kernels = files("kernels", "spvasm").into_iter().map(|(_, text)| assemble_kernel(&text));
    kernels.chain([assemble(AWKWARD, 1).unwrap()]).collect()
}

#[test]
fn a_listing_reads_back_to_itself() {
    assert_eq!(disassemble(&assemble(AWKWARD, 1).unwrap(), Ids::Numbers).unwrap(), AWKWARD);
    for binary in modules() {
        assert_eq!(assemble(&disassemble(&binary, Ids::Numbers).unwrap(), 1).unwrap(), binary);
        let named = assemble(&disassemble(&binary, Ids::Names).unwrap(), 1).unwrap();
        assert_eq!(named.words().len(), binary.words().len());
    }
}

#[test]
fn both_byte_orders_are_read() {
    let binary = assemble(AWKWARD, 1).unwrap();
    let swapped: Vec<u8> = binary.words().iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(Binary::from_bytes(&swapped).unwrap(), binary);
    assert_eq!(Binary::from_bytes(&binary.to_bytes()).unwrap(), binary);
}

#[test]
fn old_spellings_and_windows_line_endings_give_the_same_words() {
    let old = assemble("OpCapability VulkanMemoryModelKHR\r\nOpDemoteToHelperInvocationEXT\r\n", 1);
    assert_eq!(old.unwrap(), assemble("OpCapability VulkanMemoryModel OpDemoteToHelperInvocation", 1).unwrap());
}

#[test]
fn errors_point_at_their_token() {
    for (text, token, message) in [
        ("OpCapability Shadr", "Shadr", "`Shadr` is not a known Capability"),
        ("%a = OpTypeFlot 32", "OpTypeFlot", "`OpTypeFlot` is not a known instruction"),
        ("OpTypeBool", "OpTypeBool", "OpTypeBool needs a result: `%name = ...`"),
        ("%a = OpTypeInt 32\nOpNop", "OpTypeInt", "OpTypeInt lacks an operand of kind LiteralInteger"),
        ("%a = OpTypeInt 8 0 %b = OpConstant %a 256", "256", "expected an unsigned 8-bit integer, found `256`"),
        ("OpName %a \"open", "\"", "this string has no closing quote"),
        ("OpReturn %a", "%a", "OpReturn has too many operands"),
    ] {
        let error = assemble(text, 1).unwrap_err();
        assert_eq!(
            (&text[error.span.start as usize - 1..error.span.end as usize - 1], &*error.message),
            (token, message)
        );
    }
}

#[test]
#[ignore = "needs spirv-as and spirv-dis"]
fn spirv_tools_agree() {
    for binary in modules() {
        let listing = disassemble(&binary, Ids::Numbers).unwrap();
        let theirs = spirv_tool("spirv-as", &["--preserve-numeric-ids", "-o", "-"], listing.as_bytes()).unwrap();
        assert_eq!(Binary::from_bytes(&theirs).unwrap().words()[5..], binary.words()[5..]);
        let listing = String::from_utf8(spirv_tool("spirv-dis", &["--raw-id"], &binary.to_bytes()).unwrap()).unwrap();
        assert_eq!(assemble(&listing, 1).unwrap().words()[5..], binary.words()[5..]);
    }
}
