//! The text form and the verifier.

use argotc_ir::{parse, print};

const EVERYTHING: &str = include_str!("text/everything.ir");

#[test]
fn printing_gives_back_the_text_that_was_parsed() {
    assert_eq!(print(&parse(EVERYTHING, 1).unwrap()), EVERYTHING);
}

#[test]
fn types_are_inferred_and_plain_jumps_supplied() {
    let module = parse("fn @f(%a: f32x2) {\r\n %b = lt %a, %a // note\r\n %c = any %b\n if %c\n end\n}", 1).unwrap();
    assert_eq!(
        print(&module),
        "fn @f(%a: f32x2) {\n  %b: boolx2 = lt %a, %a\n  %c: bool = any %b\n  if %c\n  end\n}\n"
    );
    let function = &module.functions.values()[0];
    let ops: Vec<&str> = function.ids().map(|id| function[id].op.name()).collect();
    assert_eq!(ops.join(" "), "param lt any if exit else exit end return");
}

#[test]
fn each_fault_is_named() {
    for case in include_str!("text/rejected.txt").split("=== ").skip(1) {
        let (expected, text) = case.split_once('\n').unwrap();
        let error = parse(text, 1).expect_err(expected);
        assert!(error.message.contains(expected) && !error.span.is_none(), "{expected}: {error:?}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let types = format!("global @g: private {}f32{}", "[".repeat(10_000), "; 1]".repeat(10_000));
    let blocks = format!("fn @f() {{\n{}{}}}", "block\n".repeat(10_000), "end\n".repeat(10_000));
    for text in [types, blocks] {
        assert!(parse(&text, 1).unwrap_err().message.contains("nested more than"));
    }
}

#[test]
fn a_damaged_text_is_refused_or_survives_a_round_trip() {
    let words: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', ',']).collect();
    for position in 0..words.len() {
        for replacement in ["", words[position * 31 % words.len()]] {
            let text = [&words[..position], &[replacement], &words[position + 1..]].concat().concat();
            if let Ok(module) = parse(&text, 1) {
                let printed = print(&module);
                assert_eq!(print(&parse(&printed, 1).expect(&printed)), printed);
            }
        }
    }
}

#[test]
fn the_manual_s_example_verifies() {
    let example = include_str!("../../../docs/ir.md").split("```").nth(1).unwrap();
    assert_eq!(parse(example, 1).unwrap().entry_points.len(), 1);
}
