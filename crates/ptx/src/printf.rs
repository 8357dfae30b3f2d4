//! `printf`, through CUDA's `vprintf`.

use crate::Result;
use crate::operand::{Class, Operand};
use crate::writer::Writer;
use argotc_ir::{Scalar, TypeId, Value};

const PROTOTYPE: &str = ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 arguments);\n";

/// Rewrites a format for C, given each argument's scalar and count. A vector's elements are parted by commas.
fn c_format(mut format: &str, mut arguments: impl Iterator<Item = (Scalar, u32)>) -> String {
    let mut text = String::new();
    while let Some((plain, rest)) = format.split_once('%') {
        text += plain;
        let end = rest.find(|letter| "%diuoxXfFeEgGaAcps".contains(letter)).map_or(0, |at| at + 1);
        let (conversion, later) = rest.split_at(end);
        format = later;
        let Some((scalar, count)) = (end > 0 && !conversion.ends_with('%')).then(|| arguments.next()).flatten() else {
            text += &format!("%%{}", conversion.trim_end_matches('%'));
            continue;
        };
        let (options, letter) = conversion.split_at(end - 1);
        let options: String =
            options.chars().take_while(|&option| option.is_ascii_digit() || "+-#. ".contains(option)).collect();
        let length = if scalar.is_integer() && scalar.bits() == 64 && letter != "s" { "ll" } else { "" };
        text += &vec![format!("%{options}{length}{letter}"); count as usize].join(", ");
    }
    text + format
}

impl Writer<'_> {
    pub fn printf(&mut self, operands: &[Value]) -> Result {
        let Some(format) = self.module.as_string(operands[0]) else {
            return self.unsupported("a format that is not a literal");
        };
        let shapes: Vec<(Scalar, u32)> =
            operands[1..].iter().map(|&it| self.module.lanes(self.type_of(it)).unwrap_or((Scalar::U64, 1))).collect();
        let format = c_format(format, shapes.iter().copied());
        let buffer = self.local(shapes.iter().map(|(_, count)| 8 * count).sum(), 8);
        let mut offset = 0u32;
        for (&argument, (scalar, _)) in operands[1..].iter().zip(shapes) {
            let promoted = if scalar.is_float() {
                Scalar::F64
            } else {
                Scalar::integer(scalar.bits().max(32), scalar.is_signed()).unwrap_or(scalar)
            };
            for part in self.parts(argument)? {
                let part = self.convert(part, scalar, promoted)?;
                offset = offset.next_multiple_of(promoted.bytes());
                self.store(buffer.plus(offset), TypeId::scalar(promoted), &[part], "")?;
                offset += promoted.bytes();
            }
        }
        if !std::mem::replace(&mut self.has_printf, true) {
            self.declarations += PROTOTYPE;
        }
        let format = self.module.string(&format);
        let (format, arguments): (Operand, _) =
            (self.scalar(format)?, self.compute(Class::B64, "cvta.local.u64", &[buffer.base]));
        ins!(self, "{{ .param .b64 format; .param .b64 arguments; .param .b32 count");
        ins!(self, "st.param.b64 [format], {format}; st.param.b64 [arguments], {arguments}");
        self.body.text.push_str("\tcall (count), vprintf, (format, arguments); }\n");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_and_wide_integers_get_c_conversions() {
        let arguments = [(Scalar::F32, 2), (Scalar::U64, 1)];
        assert_eq!(c_format("%.1v2f %lu 5%% %d", arguments.into_iter()), "%.1f, %.1f %llu 5%% %%d");
    }
}
