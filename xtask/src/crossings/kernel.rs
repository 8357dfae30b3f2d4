//! Writes the kernel that reads and writes the same fields in several kinds of storage.

use super::types::{BIT_WIDTHS, Declarations, Leaf, Type};
use argotc_base::{Scalar, named_enum};
use std::fmt::Write;

named_enum! {
    /// Under the name of its parameter.
    pub enum Storage {
        ConstantBuffer = "constants",
        ParameterBlock = "block",
        Globals = "globals",
        Structured = "structured",
        Writable = "writable",
        Bytes = "bytes",
        Pointer = "pointer",
        GroupShared = "shared_",
        PushConstants = "pushed",
        EntryPoint = "entry",
    }
}

/// Of the elements of a buffer, this one is read, the next is written whole, and the one after that scalar by scalar.
pub const READ: usize = 1;
pub const ELEMENTS: usize = READ + 3;

impl Storage {
    pub fn is_array(self) -> bool {
        self == Storage::Structured || self.is_written()
    }

    pub fn is_written(self) -> bool {
        matches!(self, Storage::Writable | Storage::Bytes | Storage::Pointer)
    }

    fn declaration(self) -> &'static str {
        match self {
            Storage::ConstantBuffer => "ConstantBuffer<All> constants;",
            Storage::ParameterBlock => "ParameterBlock<All> block;",
            Storage::Globals => "uniform float before; uniform All globals;",
            Storage::Structured => "StructuredBuffer<All> structured;",
            Storage::Writable => "RWStructuredBuffer<All> writable;",
            Storage::Bytes => "RWByteAddressBuffer bytes;",
            Storage::Pointer => "uniform All* pointer;",
            Storage::GroupShared => "groupshared All shared_;",
            Storage::PushConstants => "[[vk::push_constant]] ConstantBuffer<All> pushed;",
            Storage::EntryPoint => "",
        }
    }
}

/// A scalar of `All`, and the number that it holds.
#[derive(Clone)]
pub struct Cell {
    pub field: usize,
    pub leaf: Leaf,
    pub value: u32,
    /// Whether it is also read and written by itself, and not only with the whole.
    pub is_singled_out: bool,
}

impl Cell {
    pub fn name(&self) -> String {
        format!("f{}{}", self.field, self.leaf.path)
    }

    fn literal(&self, declarations: &mut Declarations) -> String {
        match self.leaf.ty {
            Type::Pointer => format!("Ptr<float>(uint64_t({}))", self.value),
            Type::BitFields(_) => self.value.to_string(),
            _ => format!("{}({})", declarations.name(&self.leaf.ty), self.value),
        }
    }

    fn as_word(&self, place: &str) -> String {
        if matches!(self.leaf.ty, Type::Pointer) {
            format!("uint(uint64_t({place}))")
        } else {
            format!("uint({place})")
        }
    }
}

pub fn cells(fields: &[Type]) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (field, ty) in fields.iter().enumerate() {
        let leaves = ty.leaves();
        let count = leaves.len();
        for (index, leaf) in leaves.into_iter().enumerate() {
            let number = cells.len() as u32;
            let value = match leaf.ty {
                Type::Scalar(Scalar::Bool) => u32::from(number % 3 != 1),
                Type::BitFields(_) => 1 + number % ((1 << BIT_WIDTHS[index % BIT_WIDTHS.len()].min(3)) - 1),
                _ => 1 + number % 120,
            };
            // Off a matrix's diagonal, where its order shows.
            cells.push(Cell { field, leaf, value, is_singled_out: index == count.saturating_sub(2) || count == 2 });
        }
    }
    cells
}

pub struct Kernel<'a> {
    pub fields: &'a [Type],
    pub storages: &'a [Storage],
    pub cells: &'a [Cell],
}

impl Kernel<'_> {
    /// What goes to the buffer `seen`, in order.
    pub fn reads(&self) -> Vec<(Storage, &Cell)> {
        let cells = self.cells.iter().chain(self.cells.iter().filter(|cell| cell.is_singled_out));
        self.storages.iter().flat_map(|&storage| cells.clone().map(move |cell| (storage, cell))).collect()
    }

    /// The parameters alone, for reflection. Buffers of `All` under the rules that pointers may have come last.
    pub fn outline(&self, has_integer_rows: bool) -> String {
        let mut declarations = Declarations { has_integer_rows, ..Declarations::default() };
        let (parameters, entry) = self.interface(&mut declarations);
        let twins = "StructuredBuffer<All> usual;\nConstantBuffer<All, ScalarDataLayout> natural;";
        format!("{}{parameters}{twins}\n{entry} {{}}\n", declarations.text)
    }

    fn interface(&self, declarations: &mut Declarations) -> (String, String) {
        let mut text = format!("struct All\n{{\n    {}\n}};\n", declarations.fields(self.fields, ";").join("\n    "));
        text += "RWStructuredBuffer<uint> seen;\n";
        self.storages.iter().for_each(|storage| _ = writeln!(text, "{}", storage.declaration()));
        let uniforms = if self.storages.contains(&Storage::EntryPoint) { self.fields } else { &[] };
        let uniforms: Vec<String> =
            declarations.fields(uniforms, "").iter().map(|it| format!("uniform {it}")).collect();
        (text, format!("[shader(\"compute\")]\n[numthreads(1, 1, 1)]\nvoid crossed({})", uniforms.join(", ")))
    }

    /// In a byte-address buffer an element takes `stride` bytes, and its fields start at `starts`.
    pub fn source(&self, stride: usize, starts: &[usize]) -> String {
        let mut declarations = Declarations::default();
        let (mut text, entry) = self.interface(&mut declarations);
        // slangc crashes if what a byte-address buffer loads is passed by value.
        text += "[noinline] void show(uint at, inout All all)\n{\n";
        for (index, cell) in self.cells.iter().enumerate() {
            _ = writeln!(text, "    seen[at + {index}] = {};", cell.as_word(&format!("all.{}", cell.name())));
        }
        text += "}\n[noinline] All make()\n{\n    All all = {};\n";
        for cell in self.cells {
            _ = writeln!(text, "    all.{} = {};", cell.name(), cell.literal(&mut declarations));
        }
        _ = writeln!(text, "    return all;\n}}\n{entry}\n{{\n    All made = make();\n    uint zero = seen[0];");
        let each = self.reads().len() / self.storages.len();
        for (index, &storage) in self.storages.iter().enumerate() {
            let statements = self.statements(storage, index * each, (stride, starts), &mut declarations);
            statements.iter().for_each(|statement| _ = writeln!(text, "    {statement};"));
        }
        declarations.text + &text + "}\n"
    }

    /// Byte offsets start from a `zero` that is not known: at a known multiple of 12, slangc puts a `float3` elsewhere.
    fn statements(
        &self,
        storage: Storage,
        at: usize,
        (stride, starts): (usize, &[usize]),
        declarations: &mut Declarations,
    ) -> Vec<String> {
        let name = storage.name();
        let whole = |element: usize| match storage {
            Storage::Bytes => format!("bytes.Load<All>(zero + {})", element * stride),
            Storage::EntryPoint => "gathered".into(),
            _ if storage.is_array() => format!("{name}[{element}]"),
            _ => name.into(),
        };
        let mut lines = match storage {
            Storage::GroupShared => vec!["shared_ = made".into(), "GroupMemoryBarrierWithGroupSync()".into()],
            Storage::EntryPoint => {
                let copies = (0..self.fields.len()).map(|field| format!("gathered.f{field} = f{field}"));
                std::iter::once("All gathered".into()).chain(copies).collect()
            }
            _ => Vec::new(),
        };
        lines.push(format!("All whole_{name} = {}; show({at}, whole_{name})", whole(READ)));
        for (at, cell) in (at + self.cells.len()..).zip(self.cells.iter().filter(|cell| cell.is_singled_out)) {
            let (field, ty) = (cell.field, declarations.name(&self.fields[cell.field]));
            let place = match storage {
                Storage::Bytes => {
                    format!("bytes.Load<{ty}>(zero + {}){}", READ * stride + starts[field], cell.leaf.path)
                }
                Storage::EntryPoint => cell.name(),
                _ => format!("{}.{}", whole(READ), cell.name()),
            };
            lines.push(format!("seen[{at}] = {}", cell.as_word(&place)));
        }
        if storage == Storage::Bytes {
            lines.push(format!("bytes.Store(zero + {}, made)", (READ + 1) * stride));
            let store = |(field, start)| format!("bytes.Store(zero + {}, made.f{field})", (READ + 2) * stride + start);
            lines.extend(starts.iter().enumerate().map(store));
        } else if storage.is_written() {
            lines.push(format!("{} = made", whole(READ + 1)));
            let singles = self.cells.iter().filter(|cell| cell.is_singled_out);
            lines.extend(
                singles.map(|cell| format!("{}.{} = {}", whole(READ + 2), cell.name(), cell.literal(declarations))),
            );
        }
        lines
    }
}
