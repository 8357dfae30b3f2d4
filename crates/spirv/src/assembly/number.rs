//! Literal numbers. Floats that decimal digits cannot carry exactly are hexadecimal, and so are infinities and
//! NaNs, which take the exponent one past the largest.

use crate::binary::Number;
use crate::grammar::fp_encoding;

/// The widths of a float's exponent and fraction.
#[derive(Clone, Copy)]
struct Format {
    exponent: u32,
    fraction: u32,
}

impl Format {
    fn of(bits: u32, encoding: Option<u32>) -> Option<Format> {
        let exponent = match (bits, encoding) {
            (8, Some(fp_encoding::FLOAT8E4M3EXT)) => 4,
            (16, None) | (8, Some(fp_encoding::FLOAT8E5M2EXT)) => 5,
            (32, None) | (16, Some(fp_encoding::B_FLOAT16KHR)) => 8,
            // No encoding has two words, and a raw `!` word could stand for only one of them.
            (64, _) => 11,
            _ => return None,
        };
        Some(Format { exponent, fraction: bits - 1 - exponent })
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent - 1)) - 1
    }

    fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    fn hexadecimal(self, bits: u64) -> String {
        let sign = if bits & self.sign() != 0 { "-" } else { "" };
        let magnitude = bits & (self.sign() - 1);
        if magnitude == 0 {
            return format!("{sign}0x0p+0");
        }
        let (biased, fraction) = (magnitude >> self.fraction, magnitude & ((1 << self.fraction) - 1));
        let significand = fraction | u64::from(biased != 0) << self.fraction;
        let top = significand.ilog2();
        let exponent = biased.max(1) as i64 - self.bias() - i64::from(self.fraction - top);
        let digits = format!(".{:016x}", significand << (63 - top) << 1);
        format!("{sign}0x1{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
    }

    /// `significand` times two to the `exponent`, rounded towards zero as SPIRV-Tools does.
    fn encode(self, significand: u128, exponent: i64) -> Option<u64> {
        let Some(top) = significand.checked_ilog2() else { return Some(0) };
        let biased = exponent + i64::from(top) + self.bias();
        let dropped = i64::from(127 - self.fraction) + (1 - biased).max(0);
        let fraction = if dropped < 128 { significand << (127 - top) >> dropped } else { 0 };
        let fraction = fraction as u64 & ((1 << self.fraction) - 1);
        (biased < 1 << self.exponent).then(|| (biased.max(0) as u64) << self.fraction | fraction)
    }

    fn parse(self, text: &str) -> Option<u64> {
        let (negative, text) = split_sign(text);
        let magnitude = if let Some(digits) = strip_hex_prefix(text) {
            let (digits, exponent) = digits.split_once(['p', 'P'])?;
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let significand = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
            self.encode(significand, i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64)?
        } else {
            let value = text.parse::<f64>().ok().filter(|value| value.is_finite() && value.is_sign_positive())?;
            match self.fraction {
                52 => value.to_bits(),
                23 => text.parse::<f32>().ok().filter(|value| value.is_finite())?.to_bits().into(),
                _ => {
                    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
                    let bits = self.encode((fraction | 1 << 52).into(), biased as i64 - 1075)?;
                    // E4M3 has no infinity: only its very last value is not a number.
                    let special = if self.exponent == 4 { 0x7f } else { self.sign() - (1 << self.fraction) };
                    (bits < special).then_some(bits)?
                }
            }
        };
        Some(magnitude | if negative { self.sign() } else { 0 })
    }
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

impl Number {
    pub const WORD: Number = Number::Integer { bits: 32, signed: false };
    pub const FLOAT: Number = Number::Float { bits: 32, encoding: None };

    pub fn format(self, value: u64) -> String {
        let decimal = |text: String| text.strip_suffix(".0").map(String::from).unwrap_or(text);
        let (single, double) = (f32::from_bits(value as u32), f64::from_bits(value));
        match self {
            Number::Integer { bits, signed: true } => sign_extend(value, bits).to_string(),
            Number::Integer { .. } => value.to_string(),
            Number::FLOAT if single.is_normal() || single == 0.0 => decimal(format!("{single:?}")),
            Number::Float { bits: 64, .. } if double.is_normal() || double == 0.0 => decimal(format!("{double:?}")),
            Number::Float { bits, encoding } => {
                Format::of(bits, encoding).map_or_else(|| format!("!{value}"), |format| format.hexadecimal(value))
            }
        }
    }

    /// The bits of a literal. A signed integer is extended to 64 bits.
    pub fn parse(self, text: &str) -> Option<u64> {
        let (bits, signed) = match self {
            Number::Float { bits, encoding } => return Format::of(bits, encoding)?.parse(text),
            Number::Integer { bits, signed } => (bits, signed),
        };
        let (negative, digits) = split_sign(text);
        let hexadecimal = strip_hex_prefix(digits);
        let radix = if digits.starts_with('0') { 8 } else { 10 };
        let magnitude = match hexadecimal {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?,
            None => u64::from_str_radix(digits, radix).ok()?,
        };
        let all = u64::MAX >> (64 - bits);
        match (signed, negative) {
            (false, _) => (!negative && magnitude <= all).then_some(magnitude),
            (true, true) => (magnitude <= all / 2 + 1).then_some(magnitude.wrapping_neg()),
            (true, false) => {
                let largest = if hexadecimal.is_some() { all } else { all / 2 };
                (magnitude <= largest).then_some(sign_extend(magnitude, bits) as u64)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF: Number = Number::Float { bits: 16, encoding: None };

    #[test]
    fn every_small_float_reads_back() {
        let encoded = |bits, encoding| (Number::Float { bits, encoding: Some(encoding) }, 1 << bits);
        let others = [encoded(16, fp_encoding::B_FLOAT16KHR), encoded(8, fp_encoding::FLOAT8E4M3EXT)];
        for (number, count) in others.into_iter().chain([(HALF, 1 << 16)]) {
            for value in 0..count {
                assert_eq!(number.parse(&number.format(value)), Some(value));
            }
        }
    }

    #[test]
    fn literals_are_spelled_as_in_spirv_tools() {
        let short = Number::Integer { bits: 16, signed: true };
        for (number, value, text) in [
            (HALF, 0x3e00, "0x1.8p+0"),
            (Number::FLOAT, 0x7fc0_0000, "0x1.8p+128"),
            (Number::FLOAT, 0x0001_16c2, "0x1.16c2p-133"),
            (Number::FLOAT, 0x8000_0000, "-0"),
            (Number::Float { bits: 64, encoding: Some(0) }, 4, "0x1p-1072"),
            (short, -32768i64 as u64, "-32768"),
        ] {
            assert_eq!((number.format(value).as_str(), number.parse(text)), (text, Some(value)));
        }
        assert_eq!(HALF.parse("1.5"), Some(0x3e00));
        assert_eq!((HALF.parse("70000"), short.parse("32768"), Number::WORD.parse("-1")), (None, None, None));
    }
}
