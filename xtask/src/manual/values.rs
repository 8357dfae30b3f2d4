//! Runs a kernel from its source and from slangc's SPIR-V, both in the interpreter, and compares the buffers.

use super::{FILE, Verdict};
use crate::Result;
use crate::devices::{self, dispatch, message};
use argotc::cli::run::Build;
use argotc_run::{Arguments, Checks, Number, Place, Resource, ResourceKind, Typed};

/// How many elements each buffer gets.
const LENGTH: usize = 256;

pub fn compare(source: &str, spirv: &[u8]) -> Result<Verdict> {
    let mut device = devices::reference(Checks::default());
    let Ok(ours) = Build::new(&[FILE], Some(source), &device) else { return Ok(Verdict::BothAccept) };
    let file = tempfile::Builder::new().suffix(".spv").tempfile()?;
    std::fs::write(&file, spirv)?;
    let Ok(theirs) = Build::new(&[&file.path().to_string_lossy()], None, &device) else {
        return Ok(Verdict::BothAccept);
    };
    let (mut actual, mut their_arguments) = (ours.arguments.clone(), theirs.arguments.clone());
    fill(&mut actual)?;
    copy_buffers(&actual, &mut their_arguments);
    let writes = actual.resources.iter().any(|it| it.is_writable && it.is_used);
    // The example does something undefined, or is no compute kernel, or needs what the interpreter lacks.
    if !writes || dispatch(&mut device, &theirs, [1; 3], &mut their_arguments).is_err() {
        return Ok(Verdict::BothAccept);
    }
    let mut expected = actual.clone();
    copy_buffers(&their_arguments, &mut expected);
    if let Err(error) = dispatch(&mut device, &ours, [1; 3], &mut actual) {
        let lacks_target_code = error.to_string().contains("`asm`");
        return Ok(if lacks_target_code { Verdict::BothAccept } else { Verdict::ValuesDiffer(error.to_string()) });
    }
    let mut differences = Vec::new();
    for (index, resource) in actual.resources.iter().enumerate() {
        let [ours, theirs] = [&actual, &expected].map(|all| all.numbers(&all.whole(index)));
        let unequal = ours.iter().zip(&theirs).enumerate().filter(|(_, (a, b))| !are_close(**a, **b));
        differences.extend(unequal.map(|(at, (a, b))| format!("{}[{at}] is {a}, not {b}", resource.name)));
    }
    Ok(if differences.is_empty() { Verdict::BothRun } else { Verdict::ValuesDiffer(differences.join("; ")) })
}

fn is_buffer(resource: &Resource) -> bool {
    matches!(resource.kind, ResourceKind::StorageBuffer | ResourceKind::UniformBuffer | ResourceKind::PushConstants)
}

/// Counts from 0 to 7, over and over, so that any number can serve as an index.
fn fill(arguments: &mut Arguments) -> Result {
    for index in 0..arguments.resources.len() {
        let whole = arguments.whole(index);
        if is_buffer(&arguments.resources[index]) {
            if arguments.element_count(&whole).is_some() {
                message(arguments.set_element_count(&whole, LENGTH))?;
            }
            for (count, leaf) in arguments.leaves(&whole).iter().filter(|it| it.reference.is_none()).enumerate() {
                let value = Number::Integer(count as i128 % 8).to_type(leaf.scalar);
                value.into_iter().for_each(|it| it.write(&mut arguments.resources[index].bytes[leaf.range()]));
            }
        }
    }
    Ok(())
}

fn copy_buffers(from: &Arguments, to: &mut Arguments) {
    let binding = |resource: &Resource| match resource.place {
        Place::Bound { binding, element, .. } => Some((binding.set, binding.index, element)),
        _ => None,
    };
    for resource in to.resources.iter_mut().filter(|it| is_buffer(it)) {
        let twins = from.resources.iter().filter(|it| it.kind == resource.kind && binding(it) == binding(resource));
        if let Some(twin) = twins.min_by_key(|it| !it.is_used) {
            resource.bytes.clone_from(&twin.bytes);
        }
    }
}

fn are_close(a: Typed, b: Typed) -> bool {
    let [x, y] = [a, b].map(|it| it.number().to_f64());
    let tolerance = if a.scalar.bits() == 16 { 4e-3 } else { 1e-5 };
    a.bits == b.bits
        || a.scalar.is_float() && (x.is_nan() && y.is_nan() || (x - y).abs() <= tolerance * y.abs().min(f64::MAX))
}
