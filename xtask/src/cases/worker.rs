//! Runs cases, in a [`Worker`](crate::worker::Worker)'s process.

use super::{Case, bind, compare, list, text, triple};
use crate::Result;
use crate::devices::{self, dispatch};
use argotc::cli::run::Build;
use argotc_base::Target;
use argotc_run::{Checks, Device};

/// The cases hold whatever slangc's tests do, undefined or not.
const CHECKS: Checks =
    Checks { bounds: false, uninitialized: false, races: false, barriers: false, max_rounds: 1_000_000 };

pub fn serve(device: &str, flag: Option<&str>) -> Result {
    let mut device = devices::open(device, CHECKS)?;
    crate::worker::serve(|case| {
        let failure = attempt(&mut *device, case, flag).err().map(|error| error.to_string());
        if device.is_lost() { Err(failure.unwrap_or_default().into()) } else { Ok(failure) }
    })
}

fn attempt(device: &mut dyn Device, case: &Case, flag: Option<&str>) -> Result {
    let mut flags = vec![text(case, "source")];
    flags.extend(list(case, "args").iter().filter_map(|argument| argument.as_str()).chain(flag));
    let build = Build::new(&flags, None, device)?;
    let mut arguments = build.arguments.clone();
    if matches!(device.target(), Target::Spirv | Target::OpenClSpirv | Target::Glsl) {
        bind::from_manifest(case, &mut arguments)?;
        dispatch(device, &build, triple(case, "dispatch"), &mut arguments)?;
        return compare::outputs(case, &mut arguments);
    }
    let mut vulkan = Build::new(&flags, None, &devices::reference(CHECKS))?.arguments;
    bind::from_manifest(case, &mut vulkan)?;
    bind::convert(&vulkan, &mut arguments)?;
    dispatch(device, &build, triple(case, "dispatch"), &mut arguments)?;
    bind::convert(&arguments, &mut vulkan)?;
    compare::outputs(case, &mut vulkan)
}
