//! Binary to text.

use super::id_names::IdNames;
use crate::binary::{Binary, Context, Number, Operand, Result, split_string};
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
        context.decode(instruction, binary.bound(), |operand| {
            if let Operand::Word(kind::ID_RESULT, _) = operand {
                push_operand(&mut result, operand, &names);
                result.push_str(" = ");
            } else {
                operands.push(' ');
                push_operand(&mut operands, operand, &names);
            }
        })?;
        _ = writeln!(out, "{result:>INDENT$}{}{operands}", kind::OP.describe(instruction.opcode));
    }
    Ok(out)
}

fn push_operand(out: &mut String, operand: Operand, names: &IdNames) {
    let text = match operand {
        Operand::String(words) => format!("\"{}\"", split_string(words).0.replace('\\', "\\\\").replace('"', "\\\"")),
        Operand::Number(number, value) => number.format(value),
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
