//! Binary to text.

use super::id_names::IdNames;
use crate::binary::{Binary, Context, Number, Operand, Result, push_string, split_string};
use crate::grammar::{Category, bits, kind};
use std::fmt::Write;

/// How a listing spells ids.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Ids {
    /// `%12`. Assembling the listing gives the same words again.
    Numbers,
    /// `%v4float`, where the module suggests a name.
    Names,
}

/// The column of the opcode.
const INDENT: usize = 15;

pub fn disassemble(binary: &Binary, ids: Ids) -> Result<String> {
    let names = if ids == Ids::Names { IdNames::of(binary) } else { IdNames::default() };
    let header = binary.words();
    let (tool, revision) = (header[2] >> 16, header[2] & 0xffff);
    let mut out = format!(
        "; SPIR-V\n; Version: 1.{}\n; Generator: Unknown({tool}); {revision}\n; Bound: {}\n; Schema: {}\n",
        binary.minor_version(),
        binary.bound(),
        header[4]
    );
    let (mut context, mut result, mut operands) = (Context::default(), String::new(), String::new());
    for instruction in binary.instructions() {
        result.clear();
        operands.clear();
        let mut strings_are_text = true;
        context.decode(instruction, binary.bound(), |operand| {
            if let Operand::String(words) = operand {
                let mut again = Vec::new();
                push_string(&mut again, &split_string(words).0);
                strings_are_text &= again == words;
            }
            if let Operand::Word(kind::ID_RESULT, _) = operand {
                push_operand(&mut result, operand, &names);
                result.push_str(" = ");
            } else {
                operands.push(' ');
                push_operand(&mut operands, operand, &names);
            }
        })?;
        if !strings_are_text {
            return Err(instruction.error("a string is not UTF-8 padded with zeros"));
        }
        _ = writeln!(out, "{result:>INDENT$}{}{operands}", kind::OP.describe(instruction.opcode));
    }
    Ok(out)
}

fn push_operand(out: &mut String, operand: Operand, names: &IdNames) {
    let text = match operand {
        Operand::String(words) => format!("\"{}\"", split_string(words).0.replace('\\', "\\\\").replace('"', "\\\"")),
        Operand::Number(number, value) => {
            let (text, stored) = (number.format(value), u64::MAX >> (64 - 32 * number.words()));
            if number.parse(&text).is_some_and(|bits| bits & stored == value) { text } else { format!("!{value}") }
        }
        Operand::Word(kind::LITERAL_FLOAT, word) => Number::FLOAT.format(word.into()),
        Operand::Word(kind::OP, opcode) => kind::OP.describe(opcode).replacen("Op", "", 1),
        // SPIRV-Tools has no names for these two.
        Operand::Word(kind::DEBUG_PRINTF | kind::DEBUG_BREAK, word) => word.to_string(),
        Operand::Word(kind, word) => match kind.category() {
            Category::Id => names.get(word).map_or_else(|| format!("%{word}"), |name| format!("%{name}")),
            Category::BitEnum if word != 0 => bits(word).map(|bit| kind.describe(bit)).collect::<Vec<_>>().join("|"),
            _ => kind.describe(word),
        },
    };
    out.push_str(&text);
}
