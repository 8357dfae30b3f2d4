//! Which parameters, and which parts of them, a kernel may reach.

use argotc_base::{FxHashMap, FxHashSet};
use argotc_ir::{FunctionId, GlobalId, InstId, Memory, Module, Op, Value};

/// One instruction on the way from a global to a part of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Step {
    Field(u32),
    /// Follows a pointer, as to a parameter block on CUDA and the CPU.
    Load,
}

/// Deeper parts count as the one that holds them.
const MAX_STEPS: usize = 16;

pub(crate) type Part = (GlobalId, Vec<Step>);

/// Derivatives have no bodies yet, so all that they may be made from counts too.
fn live_functions(module: &Module) -> Vec<FunctionId> {
    let requested = module.differentiation.requests.iter().map(|request| request.of);
    let given = module
        .differentiation
        .rules
        .values()
        .flat_map(|rule| [rule.body, rule.forward, rule.backward])
        .chain(module.differentiation.algebras.values().flat_map(|it| [it.zero, it.add]))
        .flatten();
    module.callees_first(module.entry_points.iter().map(|entry| entry.function).chain(requested).chain(given))
}

/// Each is used as a whole.
pub(crate) fn used_parts(module: &Module) -> FxHashSet<Part> {
    let mut used = FxHashSet::default();
    for function in live_functions(module).into_iter().map(|id| &module.functions[id]) {
        let mut parts: FxHashMap<InstId, Part> = FxHashMap::default();
        for id in function.ids() {
            let part_of = |value: &Value| match value.as_global() {
                Some(global) => Some((global, Vec::new())),
                None => parts.get(&value.as_inst()?).cloned(),
            };
            let step = match (function[id].op, function.operands(id)) {
                (Op::Memory(Memory::Load), _) if module.pointee(function[id].ty).is_some() => Some(Step::Load),
                (Op::Memory(Memory::Access), &[whole, index]) => {
                    let holder = module.pointee(module.type_of(function, whole)).and_then(|it| module.struct_of(it.0));
                    holder.and(index.as_index()).map(Step::Field)
                }
                _ => None,
            };
            let mut operands = function.operands(id).iter().filter_map(part_of);
            match (step, function.operands(id).first().and_then(part_of)) {
                (Some(step), Some((global, mut steps))) if steps.len() < MAX_STEPS => {
                    steps.push(step);
                    parts.insert(id, (global, steps));
                }
                _ => used.extend(&mut operands),
            }
        }
    }
    used
}

/// Its name as a parameter, which is empty for all of `$globals`.
pub(crate) fn path_of(module: &Module, (global, steps): &Part) -> String {
    let (mut ty, name) = (module.globals[*global].ty, &module.names[module.globals[*global].name]);
    let mut names: Vec<&str> = Vec::from_iter(Some(name).filter(|name| !name.starts_with('$')));
    for step in steps {
        match (*step, module.struct_of(ty)) {
            (Step::Field(index), Some(holder)) => {
                let field = &holder.fields[index as usize];
                names.push(&module.names[field.name]);
                ty = field.ty;
            }
            _ => ty = module.pointee(ty).map_or(ty, |(pointee, _)| pointee),
        }
    }
    names.join(".")
}

/// Whether one of two paths lies inside the other.
pub(crate) fn overlap(first: &str, second: &str) -> bool {
    let holds = |outer: &str, inner: &str| {
        outer.is_empty()
            || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    holds(first, second) || holds(second, first)
}
