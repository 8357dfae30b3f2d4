//! Entry points, with slangc's calling conventions.

use super::Flavor;
use crate::printer::{Printer, emit};
use argotc_ir::{BindingClass, Builtin, EntryPoint, Global, GlobalFlags, GlobalId, Space};

fn is_arguments(global: &Global) -> bool {
    global.binding.is_some_and(|binding| binding.class == BindingClass::Argument)
}

/// Declares the globals that the entry point reaches. `source` gives the value of a parameter block or an input.
fn declare_globals(printer: &mut Printer, entry: &EntryPoint, flavor: Flavor, source: &dyn Fn(&mut Printer, GlobalId)) {
    for id in printer.globals_of(entry.function) {
        let global = &printer.module.globals[id];
        let is_table = global.space == Space::Private && global.flags.contains(GlobalFlags::READ_ONLY);
        let is_given = global.space == Space::Input
            || (global.space == Space::Uniform && (global.binding.is_none() || is_arguments(global)));
        printer.span = global.span;
        if !is_given && !matches!(global.space, Space::Private | Space::Workgroup) {
            printer.unsupported(format_args!(
                "the {} variable `{}`",
                global.space.name(),
                &printer.module.names[global.name]
            ));
        }
        printer.push(match global.space {
            Space::Workgroup if flavor == Flavor::Cuda => "    __shared__ ",
            _ if is_given || is_table => "    const ",
            _ => "    ",
        });
        printer.type_id(global.ty);
        // On the CPU a copy tells the compiler that no store changes the parameters.
        printer.push(if is_table || (global.space == Space::Uniform && flavor == Flavor::Cuda) { "& " } else { " " });
        printer.global_name(id);
        if is_given {
            printer.push(" = ");
            source(printer, id);
        } else if let Some(initializer) = global.initializer.present() {
            printer.push(" = ");
            printer.argument(initializer);
        }
        printer.push(";\n");
    }
}

fn triple(printer: &mut Printer, global: GlobalId, lane: &dyn Fn(char) -> String) {
    let ty = printer.module.globals[global].ty;
    let element = printer.module.scalar_of(ty).unwrap_or(argotc_ir::Scalar::U32);
    printer.type_id(ty);
    for axis in ['x', 'y', 'z'] {
        printer.push(if axis == 'x' { "{" } else { ", " });
        printer.lanes_type(element, 1);
        emit!(printer, "({})", lane(axis));
    }
    printer.push("}");
}

/// `NAME` runs a range of workgroups, and `NAME_Group` the first of the range.
pub fn functions(printer: &mut Printer, entry: &EntryPoint) {
    const PARAMETERS: &str = "(const unsigned* _range, void* _arguments, void* _globals) {\n";
    let name = printer.capture(&mut |printer| printer.function_name(entry.function));
    printer.helper("ARGOTC_EXPORT", "#ifdef _WIN32\n#define @ extern \"C\" __declspec(dllexport)\n#else\n#define @ extern \"C\" __attribute__((visibility(\"default\")))\n#endif\n");
    emit!(printer, " void {name}_Group{PARAMETERS}");
    declare_globals(printer, entry, Flavor::Cpu, &|printer, id| {
        let global = &printer.module.globals[id];
        match global.builtin {
            Some(Builtin::WorkgroupId) => triple(printer, id, &|axis| format!("_range[{}]", axis as u8 - b'x')),
            Some(_) => printer.unsupported("the number of workgroups, which the calling convention does not pass,"),
            None => {
                printer.push("*(");
                printer.type_id(global.ty);
                printer.push(if is_arguments(global) { "*)_arguments" } else { "*)_globals" });
            }
        }
    });
    printer.body();
    printer.push("}\n\n");
    printer.helper("ARGOTC_EXPORT", "");
    emit!(printer, " void {name}{PARAMETERS}    unsigned _group[3];\n");
    for axis in (0..3).rev() {
        emit!(
            printer,
            "    for (_group[{axis}] = _range[{axis}]; _group[{axis}] < _range[{}]; _group[{axis}]++)\n",
            axis + 3
        );
    }
    emit!(printer, "        {name}_Group(_group, _arguments, _globals);\n}}\n");
}

pub fn kernel(printer: &mut Printer, entry: &EntryPoint) {
    let module = printer.module;
    let block = entry.interface.iter().map(|&id| &module.globals[id]).find(|global| is_arguments(global));
    let fields = block.and_then(|block| module.struct_of(block.ty)).map_or(&[][..], |block| &block.fields);
    let threads: u32 = entry.workgroup_size.iter().map(|&size| module.as_u32(size).unwrap_or(1)).product();
    emit!(printer, "extern \"C\" __global__ void __launch_bounds__({threads}) ");
    printer.function_name(entry.function);
    printer.push("(");
    for (position, field) in fields.iter().enumerate() {
        printer.push(if position == 0 { "" } else { ", " });
        printer.type_id(field.ty);
        emit!(printer, " _argument{position}");
    }
    printer.push(") {\n");
    declare_globals(printer, entry, Flavor::Cuda, &|printer, id| {
        let global = &module.globals[id];
        let index = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x";
        let scalar = match global.builtin {
            Some(Builtin::LocalInvocationId) => return triple(printer, id, &|axis| format!("threadIdx.{axis}")),
            Some(Builtin::WorkgroupId) => return triple(printer, id, &|axis| format!("blockIdx.{axis}")),
            Some(Builtin::NumWorkgroups) => return triple(printer, id, &|axis| format!("gridDim.{axis}")),
            Some(Builtin::GlobalInvocationId) => {
                return triple(printer, id, &|axis| format!("blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}"));
            }
            Some(Builtin::LocalInvocationIndex) => index.to_owned(),
            Some(Builtin::SubgroupSize) => "32".to_owned(),
            Some(Builtin::SubgroupId) => format!("({index}) / 32"),
            Some(Builtin::SubgroupLocalInvocationId) => format!("({index}) % 32"),
            Some(Builtin::NumSubgroups) => threads.div_ceil(32).to_string(),
            Some(other) => return printer.unsupported(format_args!("the built-in `{}`", other.name())),
            None if is_arguments(global) => {
                printer.type_id(global.ty);
                let stored =
                    (0..fields.len()).filter(|&position| Flavor::Cuda.measure(module, fields[position].ty).0 > 0);
                format!("{{{}}}", stored.map(|position| format!("_argument{position}")).collect::<Vec<_>>().join(", "))
            }
            None => {
                printer.helper_with("global_parameters", 0, &mut |printer, _| {
                    printer.push("extern \"C\" { __constant__ ");
                    printer.type_id(global.ty);
                    printer.push(" SLANG_globalParams; }\n");
                });
                "SLANG_globalParams".to_owned()
            }
        };
        printer.push(&scalar);
    });
    printer.body();
    printer.push("}\n");
}
