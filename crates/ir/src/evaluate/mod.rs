//! What the pure arithmetic ops compute. The interpreter and the constant folder share it, so they cannot differ.

mod lane;
mod whole;

pub use lane::evaluate;
pub use whole::{Numbers, evaluate_whole};

use crate::{Module, Op, TypeId, Value};
use smallvec::SmallVec;

impl Module {
    /// The constant that [`evaluate_whole`] gives, if all operands are numbers that are known now.
    pub fn fold(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Option<Value> {
        let operands: SmallVec<[Numbers; 2]> =
            operands.iter().map(|&operand| Numbers::of_constant(self, operand)).collect::<Option<_>>()?;
        Some(evaluate_whole(op, &operands, Numbers::zero(self, ty)?)?.to_constant(self, ty))
    }
}

#[cfg(test)]
mod tests {
    use crate::{ConstantKind, Numbers, evaluate_whole, parse};

    /// Each line is an expression and its value, in the text form. `undef` stands for an undefined result.
    const CASES: &str = "\
        i8(add 127i8, 1i8) = -128i8
        i32(div -7, 2i32) = -3
        i32(rem -7, 2i32) = -1
        i32(mod -7, 2i32) = 1i32
        i32(div -2147483648, -1) = i32(undef)
        u32(div 1, 0) = u32(undef)
        u32(shl 1, 32) = u32(undef)
        i16(shr -8i16, 1i16) = -4i16
        u64(mul_high 18446744073709551615u64, 4u64) = 3u64
        bool(lt 18446744073709551615u64, 1u64) = false
        bool(not true) = false
        bool(ne f32(nan), f32(nan)) = true
        f32(min f32(nan), 2.0) = 2.0
        f32(neg 0.0) = -0.0
        f32(mod -1.0, 3.0) = 2.0
        f32(round_even 2.5) = 2.0
        f32(frexp_mantissa 12.0) = 0.75
        i32(frexp_exponent 12.0) = 4i32
        f32(fma 1.0000001, 1.0000001, -1.0000002) = 1.4210855e-14
        f32(convert 16777217) = 16777216.0
        i32(convert -1.9) = -1
        u32(convert -1.0) = u32(undef)
        u64(convert -1) = 18446744073709551615u64
        bool(convert -0.0) = false
        u32(first_bit_high -2) = 0
        u32(first_bit_low 0) = 4294967295
        u8(reverse_bits 1u8) = 128u8
        i32x2(bit_field_extract i32x2(240i32, 112i32), 4, 4) = i32x2(-1, 7i32)
        u32(bit_field_insert 255, 0, 4, 2) = 207
        u16x2(bitcast 131073) = u16x2(1u16, 2u16)
        u32(pack_half2x16 f32x2(1.0, -2.0)) = 0xc0003c00
        f32x4(unpack_snorm4x8 0x7f008081) = f32x4(-1.0, -1.0, 0.0, 1.0)
        f32x3(cross f32x3(1.0, 0.0, 0.0), f32x3(0.0, 1.0, 0.0)) = f32x3(0.0, 0.0, 1.0)
        i32(dot i32x2(2i32, -3), i32x2(4i32, 5i32)) = -7
        f32x2(mat_mul f32x2(1.0, 10.0), f32x2x2(f32x2(1.0, 2.0), f32x2(3.0, 4.0))) = f32x2(31.0, 42.0)
        f32x2(mat_mul f32x2x2(f32x2(1.0, 2.0), f32x2(3.0, 4.0)), f32x2(1.0, 10.0)) = f32x2(21.0, 43.0)
        f32x2x2(inverse f32x2x2(f32x2(1.0, 2.0), f32x2(3.0, 4.0))) = f32x2x2(f32x2(-2.0, 1.0), f32x2(1.5, -0.5))";

    #[test]
    fn ops_give_their_values() {
        for case in CASES.lines() {
            let (expression, expected) = case.split_once(" = ").unwrap();
            let ty = expression.split('(').next().unwrap();
            let text = format!("global @a: private {ty} = {expression}\nglobal @b: private {ty} = {expected}");
            let module = parse(&text, 1).expect(case);
            let [actual, expected] = module.globals.values() else { panic!("{case}") };
            let Some(ConstantKind::Expression(op, operands)) = module.constant(actual.initializer) else { panic!() };
            let operands: Vec<Numbers> = operands.iter().map(|&v| Numbers::of_constant(&module, v).unwrap()).collect();
            let result = evaluate_whole(*op, &operands, Numbers::zero(&module, actual.ty).unwrap());
            assert_eq!(result, Numbers::of_constant(&module, expected.initializer), "{case}");
        }
    }
}
