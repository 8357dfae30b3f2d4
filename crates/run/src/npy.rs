//! NumPy's `.npy` files.

use crate::{Result, Typed, error};
use argotc_ir::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY";

#[derive(PartialEq, Debug)]
pub struct NumberArray {
    pub scalar: Scalar,
    pub shape: Vec<usize>,
    /// The last axis varies fastest.
    pub numbers: Vec<Typed>,
}

/// NumPy's letter and size in bytes.
fn type_code(scalar: Scalar) -> Option<(char, usize)> {
    let letter = match scalar {
        Scalar::Bool => return Some(('b', 1)),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => 'f',
        _ if scalar.is_float() => return None,
        _ if scalar.is_signed() => 'i',
        _ => 'u',
    };
    Some((letter, scalar.bytes() as usize))
}

/// The header's text, and the data.
fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let rest = bytes.strip_prefix(MAGIC)?;
    let (length, rest) = rest.get(2..)?.split_at_checked(if rest[0] == 1 { 2 } else { 4 })?;
    let (header, data) = rest.split_at_checked(Typed::read(Scalar::U32, length).bits as usize)?;
    Some((std::str::from_utf8(header).ok()?, data))
}

fn between<'a>(header: &'a str, key: &str, open: char, close: char) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}'"))?.1.split_once(open)?.1.split_once(close)?.0)
}

impl NumberArray {
    pub fn read(bytes: &[u8]) -> Result<NumberArray> {
        let fields = split(bytes).and_then(|(header, data)| {
            let extents =
                between(header, "shape", '(', ')')?.split(',').map(str::trim).filter(|extent| !extent.is_empty());
            let shape: Vec<usize> = extents.map(|extent| extent.parse().ok()).collect::<Option<_>>()?;
            let by_columns = between(header, "fortran_order", ':', ',')?.trim() == "True";
            Some((between(header, "descr", ':', ',')?.trim().trim_matches('\''), by_columns, shape, data))
        });
        let Some((code, by_columns, shape, data)) = fields else { return error("it is not a `.npy` file") };
        let known = Scalar::ALL.iter().find_map(|&scalar| {
            let (letter, size) = type_code(scalar)?;
            (code.get(1..)? == format!("{letter}{size}")).then_some((scalar, size))
        });
        let Some((scalar, size)) = known else {
            return error(format!("its type is `{code}`, and only booleans, integers and floats can be read"));
        };
        let needed = shape.iter().fold(size, |bytes, &extent| bytes.saturating_mul(extent));
        if data.len() != needed {
            return error(format!("its shape {shape:?} needs {needed} bytes of data, and it has {}", data.len()));
        }
        let number = |index: usize| {
            let transposed = || {
                shape.iter().rev().fold((0, index), |(at, rest), extent| (at * extent + rest % extent, rest / extent)).0
            };
            let stored = &data[if by_columns { transposed() } else { index } * size..][..size];
            let Typed { bits, .. } = Typed::read(scalar, stored);
            Typed { scalar, bits: if code.starts_with('>') { bits.swap_bytes() >> (64 - 8 * size) } else { bits } }
        };
        Ok(NumberArray { scalar, numbers: (0..needed / size).map(number).collect(), shape })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let code = type_code(self.scalar).filter(|_| self.numbers.iter().all(|number| number.scalar == self.scalar));
        let Some((letter, size)) = code else {
            return error("a `.npy` file holds numbers of one type that NumPy has; any other name saves the raw bytes");
        };
        let shape: String = self.shape.iter().map(|extent| format!("{extent}, ")).collect();
        let header =
            format!("{{'descr': '<{letter}{size}', 'fortran_order': False, 'shape': ({}), }}", shape.trim_end());
        let width = (header.len() + 11).next_multiple_of(64) - 11;
        let mut bytes =
            [MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes(), format!("{header:width$}\n").as_bytes()].concat();
        self.numbers.iter().for_each(|number| bytes.extend_from_slice(&number.bits.to_le_bytes()[..size]));
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn big_endian_columns_are_read_as_rows_and_survive_writing() {
        let data = [0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0];
        let array =
            NumberArray::read(&file("{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3), }", &data)).unwrap();
        assert_eq!(array.numbers.iter().map(|number| number.bits).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 256]);
        let written = array.to_bytes().unwrap();
        assert_eq!(((written.len() - 12) % 64, NumberArray::read(&written).unwrap()), (0, array));
    }

    #[test]
    fn a_wrong_file_is_refused_with_its_cause() {
        let cause = |bytes: &[u8]| NumberArray::read(bytes).unwrap_err().message;
        assert!(cause(b"\x93NUM").contains("not a `.npy` file"));
        assert!(cause(&file("{'descr': '<c8', 'fortran_order': False, 'shape': (), }", &[0; 8])).contains("`<c8`"));
        assert!(
            cause(&file("{'descr': '<f4', 'fortran_order': False, 'shape': (9,), }", &[0; 8]))
                .contains("needs 36 bytes")
        );
    }
}
