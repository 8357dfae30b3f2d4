//! C++ for the CPU and for CUDA. The module has been through the passes of `argotc_passes::CPU` or `CUDA`,
//! so all arithmetic is on scalars. The source includes no header, and defines only the helpers that it uses.

mod entry_point;
mod memory;
mod operation;
mod types;

use crate::dialect::Dialect;
use crate::expression::{Operation, Precedence};
use crate::names::contains_word;
use crate::printer::{self, Printer, emit};
use argotc_base::Diagnostic;
use argotc_ir::{
    ConstantKind, Data, EntryPoint, Function, GlobalId, InstId, Module, Op, Scalar, Space, StructId, Type, TypeId,
    Value,
};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flavor {
    Cpu,
    Cuda,
}

/// The keywords of C++, and the macros and types that compilers define unasked, in ASCII order.
const LANGUAGE: &str = "\
    INFINITY NAN NULL alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t \
    char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit \
    continue decltype default delete do double dynamic_cast else enum errno explicit export extern false float for \
    friend goto i386 if inline int linux long mutable namespace new noexcept not not_eq nullptr offsetof operator or \
    or_eq private protected public register reinterpret_cast requires return short signed sizeof static \
    static_assert static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef \
    typeid typename typeof union unix unsigned using virtual void volatile wchar_t while xor xor_eq";

/// Everything but the entry points stands in this namespace, where it may hide what CUDA's headers declare.
const NAMESPACE: &str = "namespace shader {\n";

pub fn print(module: &Module, flavor: Flavor, options: crate::Options) -> Result<String, Diagnostic> {
    Ok(printer::print(module, &flavor, options, NAMESPACE)? + "\n} // namespace shader\n")
}

impl Flavor {
    /// Prints the name of a helper. In `source`, `@` is that name and `FUNCTION` what a function starts with.
    fn helper(self, printer: &mut Printer, name: &'static str, source: &str) {
        let symbol = printer.helper_with(name, 0, &mut |printer, name| {
            let qualifiers = if self == Flavor::Cuda { "__device__ inline" } else { "inline" };
            emit!(printer, "{}\n", source.replace('@', name).replace("FUNCTION", qualifiers));
        });
        printer.push_symbol(symbol);
    }
}

impl Dialect for Flavor {
    fn name(&self) -> &'static str {
        if *self == Flavor::Cuda { "CUDA" } else { "the CPU" }
    }

    fn is_reserved(&self, name: &str, is_member: bool) -> bool {
        let is_macro = ["M_", "CUDA", "FLT_", "DBL_", "INT_", "UINT_"].iter().any(|prefix| name.starts_with(prefix));
        let is_special = matches!(
            name,
            "main" | "shader" | "threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "SLANG_globalParams"
        );
        contains_word(LANGUAGE, name) || is_macro || if is_member { types::is_scalar_name(name) } else { is_special }
    }

    fn ty(&self, printer: &mut Printer, ty: TypeId) {
        self.spell_type(printer, ty);
    }

    fn lanes(&self, printer: &mut Printer, element: Scalar, count: u32) {
        self.spell_lanes(printer, element, count);
    }

    fn members(&self, printer: &mut Printer, ty: TypeId, id: StructId) {
        self.spell_members(printer, ty, id);
    }

    fn declare_reference(&self, printer: &mut Printer, pointer: TypeId, name: &dyn Fn(&mut Printer)) {
        printer.type_id(printer.module.pointee(pointer).map_or(pointer, |(pointee, _)| pointee));
        printer.push("& ");
        name(printer);
    }

    fn literal(&self, printer: &mut Printer, scalar: Scalar, bits: u64) -> Precedence {
        self.spell_literal(printer, scalar, bits)
    }

    fn brackets(&self, ty: Type) -> [&'static str; 2] {
        if let Type::Array { .. } = ty { ["{{", "}}"] } else { ["{", "}"] }
    }

    fn splats(&self) -> bool {
        false
    }

    fn zero(&self, printer: &mut Printer, ty: TypeId) {
        let is_address =
            matches!(printer.module[ty], Type::Pointer { .. }) && types::slice_element(printer.module, ty).is_none();
        printer.push(if is_address { "((" } else { "" });
        printer.type_id(ty);
        printer.push(if is_address { ")nullptr)" } else { "{}" });
    }

    fn hoists(&self, module: &Module, ty: TypeId) -> bool {
        let mut element = ty;
        while let Type::Array { element: inner, .. } = module[element] {
            element = inner;
        }
        element != ty && module.lanes(element).is_some_and(|(scalar, _)| scalar != Scalar::F16)
    }

    fn declare_constant(&self, printer: &mut Printer, constant: Value, name: &str) {
        let is_table = matches!(printer.module.constant(constant), Some(ConstantKind::Composite(_)));
        printer.push(if is_table && *self == Flavor::Cuda { "static __device__ const " } else { "static const " });
        printer.type_id(printer.type_of(constant));
        emit!(printer, " {name} = ");
        printer.constant_definition(constant);
        printer.push(";\n");
    }

    fn operation(&self, printer: &mut Printer, operation: Operation) -> Precedence {
        self.spell_operation(printer, operation)
    }

    fn statements(&self, _: &mut Printer, _: InstId) -> bool {
        false
    }

    fn repeats_operands(&self, _: &Module, function: &Function, id: InstId) -> bool {
        function[id].op == Op::Data(Data::Shuffle)
    }

    fn place(&self, printer: &mut Printer, pointer: Value) -> Precedence {
        self.spell_place(printer, pointer)
    }

    fn address(&self, printer: &mut Printer, pointer: Value) -> Precedence {
        printer.push("(");
        printer.type_id(printer.type_of(pointer));
        printer.push(if types::is_runtime_array(printer.module[printer.pointee(pointer)]) { ")" } else { ")&" });
        printer.place(pointer, Precedence::Unary);
        Precedence::Unary
    }

    fn passes_global(&self, _: &Module, _: GlobalId) -> bool {
        true
    }

    fn global_parameter(&self, printer: &mut Printer, global: GlobalId) {
        let definition = &printer.module.globals[global];
        let is_constant =
            definition.space != Space::Private || definition.flags.contains(argotc_ir::GlobalFlags::READ_ONLY);
        printer.push(if is_constant && definition.space != Space::Workgroup { "const " } else { "" });
        printer.type_id(definition.ty);
        printer.push("& ");
        printer.global_name(global);
    }

    fn function_prefix(&self) -> &'static str {
        if *self == Flavor::Cuda { "static __device__ " } else { "static " }
    }

    fn entry_point(&self, printer: &mut Printer, entry: &EntryPoint) {
        match (entry.stage, self) {
            (argotc_base::Stage::Compute, Flavor::Cpu) => entry_point::functions(printer, entry),
            (argotc_base::Stage::Compute, Flavor::Cuda) => entry_point::kernel(printer, entry),
            (stage, _) => printer.unsupported(format_args!("the {} stage", stage.name())),
        }
    }

    fn has_c_integers(&self) -> bool {
        true
    }

    fn loop_guard(&self) -> Option<&'static str> {
        Some("volatile bool")
    }
}
