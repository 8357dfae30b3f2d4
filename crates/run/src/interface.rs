//! What a device must know of a kernel to run its compiled code: the IR without the program.

use crate::usage::{Part, Step, used_parts};
use crate::{Result, failure};
use argotc_base::{FxHashSet, Span};
use argotc_ir::{Builder, ConstantKind, Control, Data, Function, GlobalFlags, Memory, Module, Space, TypeId, Value};

/// The parameters of one entry point of a lowered module. Its body only mentions what the real one uses.
pub fn interface_text(lowered: &Module, entry: usize) -> String {
    let mut module = lowered.clone();
    let entry = module.entry_points[entry].clone();
    module.entry_points = vec![entry.clone()];
    let mut used: Vec<Part> = used_parts(&module).into_iter().collect();
    used.sort();
    let prints = module.live_functions().into_iter().any(|id| module.functions[id].ops().contains(Memory::Printf));

    let used_names: FxHashSet<_> = used.iter().map(|&(id, _)| module.globals[id].name).collect();
    let is_parameter = |space| matches!(space, Space::Uniform | Space::Storage | Space::PushConstant | Space::Handle);
    for id in module.globals.ids() {
        let global = &mut module.globals[id];
        // Other entry points may have parameters of the same names.
        let is_foreign = used_names.contains(&global.name) || &module.names[global.name] == "$entry";
        global.flags.set(GlobalFlags::KEEP, is_parameter(global.space) && !is_foreign);
    }
    // A device checks the size of group-shared memory.
    used.retain(|&(id, _)| is_parameter(module.globals[id].space) || module.globals[id].space == Space::Workgroup);
    let constants = module.constants.items().iter();
    let settable = constants.filter(|(_, constant)| matches!(constant.kind, ConstantKind::Specialization { .. }));
    let mut mentioned: Vec<Value> = settable.map(|(id, _)| Value::from(id)).collect();

    let (name, nothing) = (module.functions[entry.function].name, module.string(""));
    let mut builder = Builder::new(&mut module, Function::new(name, TypeId::VOID, Span::NONE));
    for (global, steps) in used {
        mentioned.push(steps.into_iter().fold(global.into(), |pointer, step| match step {
            Step::Field(index) => builder.access(pointer, Value::index(index)),
            Step::Load => builder.load(pointer),
        }));
    }
    for value in mentioned {
        builder.emit(Data::Attach, builder.type_of(value), &[value]);
    }
    if prints {
        builder.effect(Memory::Printf, &[nothing]);
    }
    builder.effect(Control::Return, &[]);
    module.functions[entry.function] = builder.finish();
    argotc_ir::print(&module)
}

/// A module that serves as a [`Kernel`](crate::Kernel)'s and makes its [`Arguments`](crate::Arguments).
pub fn parse_interface(text: &[u8]) -> Result<Module> {
    let unreadable = |cause: &str| failure(format!("cannot read the description of the kernel's parameters: {cause}"));
    let text = str::from_utf8(text).map_err(|_| unreadable("it is not UTF-8"))?;
    let mut module = argotc_ir::parse(text, 1).map_err(|error| unreadable(&error.message))?;
    module.globals.values_mut().iter_mut().for_each(|global| global.flags.remove(GlobalFlags::KEEP));
    Ok(module)
}
