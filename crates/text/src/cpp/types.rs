//! Types and literals. Structs are declared plainly, and checked to come out with the layout that the IR states.

use super::Flavor;
use crate::expression::Precedence;
use crate::printer::{Printer, emit};
use argotc_ir::{Module, Scalar, Space, StructId, Type, TypeId, Value, float_from_bits};

const SCALARS: [(Scalar, &str, &str); 8] = [
    (Scalar::I8, "i8", "typedef signed char @;"),
    (Scalar::U8, "u8", "typedef unsigned char @;"),
    (Scalar::I16, "i16", "typedef short @;"),
    (Scalar::U16, "u16", "typedef unsigned short @;"),
    (Scalar::U32, "uint", "typedef unsigned @;"),
    (Scalar::I64, "i64", "typedef long long @;"),
    (Scalar::U64, "u64", "typedef unsigned long long @;"),
    (Scalar::F16, "half", "typedef _Float16 @;"),
];

/// It is only stored: arithmetic goes through `float`.
const CUDA_HALF: &str = r#"struct @ {
    unsigned short bits;
    @() = default;
    FUNCTION explicit @(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
    FUNCTION explicit operator float() const { float value; asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits)); return value; }
};"#;

const ARRAY: &str = "template <typename T, unsigned N> struct @ {
    T items[N ? N : 1];
    FUNCTION T& operator[](long long index) { return items[index]; }
    FUNCTION const T& operator[](long long index) const { return items[index]; }
};";

const BUFFER: &str = "template <typename T> struct @ {
    T* data;
    unsigned long long count;
};";

pub fn is_scalar_name(name: &str) -> bool {
    SCALARS.iter().any(|&(_, known, _)| known == name)
}

pub fn is_runtime_array(ty: Type) -> bool {
    matches!(ty, Type::Array { length: Value::NONE, .. })
}

/// The element type and stride, if `pointer` is a buffer of elements. Such a pointer is an address and a count.
pub fn slice_element(module: &Module, pointer: TypeId) -> Option<(TypeId, u32)> {
    let (block, Space::Storage) = module.pointee(pointer)? else { return None };
    let [only] = module.struct_of(block).filter(|block| block.is_block)?.fields[..] else { return None };
    if let Type::Array { element, length: Value::NONE, stride } = module[only.ty] {
        Some((element, stride))
    } else {
        None
    }
}

impl Flavor {
    pub(super) fn spell_lanes(self, printer: &mut Printer, element: Scalar, count: u32) {
        if count > 1 {
            let alignment = if self == Flavor::Cuda && count != 3 {
                format!("alignas(sizeof(T) * {count} < 16 ? sizeof(T) * {count} : 16) ")
            } else {
                String::new()
            };
            let source = format!(
                "template <typename T> struct {alignment}@ {{\n    T {};\n    FUNCTION T& operator[](long long lane) {{ return (&x)[lane]; }}\n    \
                 FUNCTION const T& operator[](long long lane) const {{ return (&x)[lane]; }}\n}};",
                ["x", "y", "z", "w"][..count as usize].join(", ")
            );
            self.helper(printer, ["vec2", "vec3", "vec4"][count as usize - 2], &source);
            printer.push("<");
            self.spell_lanes(printer, element, 1);
            return printer.push(">");
        }
        match (element, SCALARS.into_iter().find(|&(scalar, ..)| scalar == element)) {
            (Scalar::F16, _) if self == Flavor::Cuda => self.helper(printer, "half_bits", CUDA_HALF),
            (_, Some((_, name, source))) => self.helper(printer, name, source),
            (Scalar::Bool, _) => printer.push("bool"),
            (Scalar::I32, _) => printer.push("int"),
            (Scalar::F32, _) => printer.push("float"),
            (Scalar::F64, _) => printer.push("double"),
            _ => printer.unsupported(format_args!("the type `{}`", element.name())),
        }
    }

    fn check_stride(self, printer: &mut Printer, element: TypeId, stride: u32) {
        // A buffer of empty structs has a stride of 1.
        if stride > 1 && stride != self.measure(printer.module, element).0 {
            printer.unsupported("an array whose elements are padded otherwise than in C");
        }
    }

    pub(super) fn spell_type(self, printer: &mut Printer, ty: TypeId) {
        let module = printer.module;
        match module[ty] {
            Type::Void => printer.push("void"),
            Type::Scalar(element) => self.spell_lanes(printer, element, 1),
            Type::Vector { element, count } => self.spell_lanes(printer, element, count.into()),
            Type::Struct(id) => printer.struct_name(ty, id),
            Type::Array { element, length, stride } if !length.is_none() => {
                self.check_stride(printer, element, stride);
                self.helper(printer, "array", ARRAY);
                printer.push("<");
                let outer = std::mem::take(&mut printer.is_behind_pointer);
                printer.type_id(element);
                printer.is_behind_pointer = outer;
                printer.push(", ");
                printer.argument(length);
                printer.push(">");
            }
            Type::Pointer { .. } if let Some((element, stride)) = slice_element(module, ty) => {
                self.check_stride(printer, element, stride);
                self.helper(printer, "buffer", BUFFER);
                printer.push("<");
                printer.type_id(element);
                printer.push(">");
            }
            Type::Pointer { pointee, .. } => {
                let pointee = if let Type::Array { element, length: Value::NONE, .. } = module[pointee] {
                    element
                } else {
                    pointee
                };
                printer.behind_pointer(&|printer| printer.type_id(pointee));
                printer.push("*");
            }
            // These can be passed along, though nothing can be done with them.
            Type::Image(_) | Type::Sampler { .. } => self.spell_lanes(printer, Scalar::U64, 1),
            Type::SampledImage(_) => self.spell_lanes(printer, Scalar::U64, if self == Flavor::Cpu { 2 } else { 1 }),
            _ => printer.unsupported(format_args!("the type `{}`", argotc_ir::type_name(module, ty))),
        }
    }

    /// The size and alignment of a type as it is declared here. An empty struct counts as 0, since it is left out.
    pub(super) fn measure(self, module: &Module, ty: TypeId) -> (u32, u32) {
        let bytes = |scalar: Scalar| if scalar == Scalar::Bool { 1 } else { scalar.bytes() };
        match module[ty] {
            Type::Scalar(element) => (bytes(element), bytes(element)),
            Type::Vector { element, count } => {
                let size = bytes(element) * u32::from(count);
                (size, if self == Flavor::Cuda && count != 3 { size.min(16) } else { bytes(element) })
            }
            Type::Array { element, length, .. } => {
                let (size, alignment) = self.measure(module, element);
                (size.saturating_mul(module.as_u32(length).unwrap_or(0)), alignment)
            }
            Type::Struct(id) => {
                let (end, alignment) = module.structs[id].fields.iter().fold((0, 1), |(end, alignment), field| {
                    let (size, own) = self.measure(module, field.ty);
                    if size == 0 {
                        (end, alignment)
                    } else {
                        (field.offset.max(u32::next_multiple_of(end, own)) + size, own.max(alignment))
                    }
                });
                (end.next_multiple_of(alignment), alignment)
            }
            Type::Pointer { .. } if slice_element(module, ty).is_some() => (16, 8),
            Type::SampledImage(_) if self == Flavor::Cpu => (16, 8),
            _ => (8, 8),
        }
    }

    pub(super) fn spell_members(self, printer: &mut Printer, ty: TypeId, id: StructId) {
        let (module, mut end) = (printer.module, 0u32);
        if module.structs[id].layout.is_none() {
            return printer.plain_members(ty, id);
        }
        for (index, field) in module.structs[id].fields.iter().enumerate() {
            let (size, alignment) = self.measure(module, field.ty);
            if size == 0 {
                continue;
            } else if field.offset < end || field.offset % alignment != 0 {
                printer.unsupported("a struct that is packed more tightly than in C");
            } else if field.offset > end.next_multiple_of(alignment) {
                emit!(printer, "    char _padding{index}[{}];\n", field.offset - end);
            }
            printer.indent();
            printer.type_id(field.ty);
            printer.push(" ");
            printer.field_name(ty, index);
            printer.push(";\n");
            end = field.offset + size;
        }
    }

    pub(super) fn spell_literal(self, printer: &mut Printer, scalar: Scalar, bits: u64) -> Precedence {
        let number = if scalar.is_float() { float_from_bits(scalar, bits) } else { 0.0 };
        let suffix = match scalar {
            Scalar::F32 | Scalar::F64 if !number.is_finite() => {
                let name = if number.is_nan() { "nan" } else { "huge_val" };
                let (sign, width) = (if number < 0.0 { "-" } else { "" }, if scalar == Scalar::F32 { "f" } else { "" });
                emit!(printer, "{sign}__builtin_{name}{width}({})", if number.is_nan() { "\"\"" } else { "" });
                return Precedence::Unary;
            }
            Scalar::Bool | Scalar::I32 | Scalar::F64 => "",
            Scalar::U32 => "u",
            Scalar::I64 => "ll",
            Scalar::U64 => "ull",
            Scalar::F32 => "f",
            _ => {
                self.spell_lanes(printer, scalar, 1);
                printer.push("(");
                match scalar.is_float() {
                    true => self.spell_literal(printer, Scalar::F32, (number as f32).to_bits().into()),
                    false => printer.c_literal(scalar, bits, ""),
                };
                printer.push(")");
                return Precedence::Postfix;
            }
        };
        printer.c_literal(scalar, bits, suffix)
    }
}
