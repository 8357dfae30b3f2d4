//! Reads types and operands.

use super::lex::Kind;
use super::parse::{Parsed, Parser, error};
use crate::{
    ConstantKind, Dim, ImageFormat, ImageType, ImageUsage, MAX_NESTING, MatrixUse, Op, Opaque, Scalar, Scope, Space,
    Type, TypeId, Value, float_to_bits,
};
use argotc_base::{Code, Diagnostic};

/// Reads `f32`, `f32x3` or `f32x3x4`.
fn numeric_type(text: &str) -> Option<Type> {
    let mut parts = text.split('x');
    let element = Scalar::from_name(parts.next()?)?;
    let extents: Option<Vec<u8>> = parts.map(|part| part.parse().ok().filter(|n| (1..=4).contains(n))).collect();
    match extents?[..] {
        [] => Some(Type::Scalar(element)),
        [count @ 2..=4] => Some(Type::Vector { element, count }),
        [rows, columns] => Some(Type::Matrix { element, rows, columns }),
        _ => None,
    }
}

/// The bits of a number of this type. Hexadecimal gives the bits themselves.
fn scalar_bits(scalar: Scalar, text: &str) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().filter(|&bits| scalar.truncate(bits) == bits);
    }
    match scalar {
        Scalar::Bool => text.parse::<bool>().ok().map(u64::from),
        Scalar::F32 => text.parse::<f32>().ok().map(|number| number.to_bits().into()),
        _ if scalar.is_float() => text.parse().ok().map(|number| float_to_bits(scalar, number)),
        _ if scalar.is_signed() => {
            let number = text.parse::<i64>().ok().filter(|&number| scalar.extend(number as u64) == number)?;
            Some(scalar.truncate(number as u64))
        }
        _ => text.parse().ok().filter(|&number| scalar.truncate(number) == number),
    }
}

/// Reads `true`, `7`, `-7`, `0x7f`, `1.5`, or a decimal number that ends in its type.
fn literal(text: &str) -> Option<(Scalar, u64)> {
    let suffixed = Scalar::ALL.iter().find_map(|&scalar| Some((scalar, text.strip_suffix(scalar.name())?)));
    let (scalar, digits) = match text {
        "true" | "false" => (Scalar::Bool, text),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || first == '-') => return None,
        _ if text.starts_with("0x") => (Scalar::U32, text),
        _ if suffixed.is_some() => suffixed?,
        _ if text.contains(['.', 'e']) => (Scalar::F32, text),
        _ if text.starts_with('-') => (Scalar::I32, text),
        _ => (Scalar::U32, text),
    };
    Some((scalar, scalar_bits(scalar, digits)?))
}

impl Parser<'_> {
    pub fn nested<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} deep");
            return Err(Box::new(Diagnostic::error(Code::LIMIT, self.peek().span, message)));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn ty(&mut self) -> Parsed<TypeId> {
        let ty = self.nested(Self::type_term)?;
        Ok(self.module.intern_type(ty))
    }

    fn type_term(&mut self) -> Parsed<Type> {
        let token = self.peek();
        if let Some(numeric) = self.eat_keyword(numeric_type) {
            Ok(numeric)
        } else if let Some(opaque) = self.eat_keyword(Opaque::from_name) {
            Ok(Type::Opaque(opaque))
        } else if self.eat("spirv") {
            self.expect("<")?;
            let declaration = self.constant()?;
            self.expect(">").and(Ok(Type::Spirv(declaration)))
        } else if self.eat("void") {
            Ok(Type::Void)
        } else if self.eat("sampler") || self.eat("comparison_sampler") {
            Ok(Type::Sampler { comparison: token.text != "sampler" })
        } else if token.kind == Kind::Name(b'$') {
            self.next();
            let id = self.structs.get(token.text);
            id.map_or_else(|| error(token.span, format!("`{}` is not defined", token.text)), |&id| Ok(Type::Struct(id)))
        } else if self.eat("[") {
            let element = self.ty()?;
            let length = if self.eat(";") { self.constant()? } else { Value::NONE };
            let stride = if self.eat("stride") { self.number()? } else { 0 };
            self.expect("]")?;
            Ok(Type::Array { element, length, stride })
        } else if token.kind == Kind::Word && self.ahead(1).text == "<" {
            self.at += 2;
            let Some(ty) = self.type_arguments(token.text)? else {
                return error(token.span, format!("`{}` is not a type that takes these arguments", token.text));
            };
            self.expect(">")?;
            Ok(ty)
        } else {
            self.expected("a type")
        }
    }

    fn then<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(",")?;
        read(self)
    }

    fn scalar_type(&mut self) -> Parsed<Scalar> {
        self.keyword(Scalar::from_name, "a scalar type")
    }

    fn type_arguments(&mut self, name: &str) -> Parsed<Option<Type>> {
        Ok(Some(match name {
            "ptr" => Type::Pointer {
                space: self.keyword(Space::from_name, "an address space")?,
                pointee: self.then(Self::ty)?,
            },
            "image" => Type::Image(self.image()?),
            "combined" => Type::SampledImage(self.image()?),
            "coop_matrix" => Type::CoopMatrix {
                element: self.scalar_type()?,
                scope: self.then(|parser| parser.keyword(Scope::from_name, "a scope"))?,
                rows: self.then(Self::constant)?,
                columns: self.then(Self::constant)?,
                usage: self.then(|parser| parser.keyword(MatrixUse::from_name, "`a`, `b` or `accumulator`"))?,
            },
            "coop_vector" => Type::CoopVector { element: self.scalar_type()?, length: self.then(Self::constant)? },
            "stored" | "transposed" | "strided" => {
                let shape = self.keyword(numeric_type, "a scalar, vector or matrix type")?;
                let stride = self.then(Self::number)?;
                let bytes = stride.min(255) as u8;
                match (name, shape) {
                    ("stored", Type::Scalar(Scalar::Bool)) => Type::StoredBool { count: 1, bytes },
                    ("stored", Type::Vector { element: Scalar::Bool, count }) => Type::StoredBool { count, bytes },
                    ("strided", Type::Vector { element, count }) => Type::StridedVector { element, count, stride },
                    ("stored" | "transposed", Type::Matrix { element, rows, columns }) => {
                        Type::StoredMatrix { element, rows, columns, stride, transposed: name == "transposed" }
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        }))
    }

    fn image(&mut self) -> Parsed<ImageType> {
        let dim = self.keyword(Dim::from_name, "an image's shape, such as `2d`")?;
        let texel = self.then(Self::ty)?;
        let Some((element, components)) = self.module.lanes(texel) else {
            return error(self.previous().span, "a texel is a scalar or a vector");
        };
        let (usage, format, components) = (ImageUsage::Sampled, ImageFormat::Unknown, components as u8);
        let mut image =
            ImageType { dim, element, components, arrayed: false, multisampled: false, depth: false, usage, format };
        while self.eat(",") {
            if let Some(usage) = self.eat_keyword(ImageUsage::from_name) {
                image.usage = usage;
            } else if self.eat("arrayed") {
                image.arrayed = true;
            } else if self.eat("multisampled") {
                image.multisampled = true;
            } else if self.eat("depth") {
                image.depth = true;
            } else {
                image.format = self.keyword(ImageFormat::from_name, "an image's usage, format or property")?;
            }
        }
        Ok(image)
    }

    pub fn constant(&mut self) -> Parsed<Value> {
        let span = self.peek().span;
        let value = self.value()?;
        if value.is_constant() { Ok(value) } else { error(span, "expected a constant") }
    }

    pub fn value(&mut self) -> Parsed<Value> {
        self.nested(Self::value_term)
    }

    fn value_term(&mut self) -> Parsed<Value> {
        let token = self.peek();
        if let Kind::Name(b'%' | b'@' | b'#') = token.kind {
            self.next();
            let value = self.values.get(token.text).copied();
            value.map_or_else(|| error(token.span, format!("`{}` is not defined here", token.text)), Ok)
        } else if token.kind == Kind::String {
            let (text, ty) = (self.string()?, self.module.intern_type(Type::Opaque(Opaque::String)));
            Ok(self.module.intern_constant(ty, ConstantKind::String(text)))
        } else if self.eat("_") {
            Ok(Value::NONE)
        } else if let Some((scalar, bits)) = self.eat_keyword(literal) {
            Ok(self.module.scalar(scalar, bits))
        } else if self.eat("specialization") {
            self.expect("(")?;
            let (id, name) = (self.number()?, self.then(Self::string)?);
            let default = self.then(Self::constant)?;
            let Some((scalar, default)) = self.module.as_bits(default) else {
                return error(self.previous().span, "a specialisation constant's default is a number or a boolean");
            };
            self.expect(")")?;
            Ok(self.module.intern_constant(TypeId::scalar(scalar), ConstantKind::Specialization { id, default, name }))
        } else if token.text == "[" || token.kind == Kind::Name(b'$') || matches!(self.ahead(1).text, "(" | "<") {
            self.typed_constant()
        } else if token.text.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            error(token.span, format!("`{}` is not a number that fits its type", token.text))
        } else {
            self.expected("a value")
        }
    }

    fn typed_constant(&mut self) -> Parsed<Value> {
        let ty = self.ty()?;
        self.expect("(")?;
        let value = if self.eat("zero") {
            self.module.zero(ty)
        } else if self.eat("undef") {
            self.module.undef(ty)
        } else if let Type::Scalar(scalar) = self.module[ty]
            && let Some(bits) = scalar_bits(scalar, self.peek().text)
        {
            self.next();
            self.module.scalar(scalar, bits)
        } else {
            let op = self.eat_keyword(Op::from_name);
            let mut parts = Vec::new();
            if op == Some(crate::Control::Asm.into()) {
                parts.push(self.asm_index()?);
            }
            self.list(")", &mut |parser| parser.constant().map(|part| parts.push(part)))?;
            return Ok(match op {
                Some(op) => self.module.intern_constant(ty, ConstantKind::Expression(op, parts.into())),
                None => self.module.composite(ty, &parts),
            });
        };
        self.expect(")")?;
        Ok(value)
    }
}
