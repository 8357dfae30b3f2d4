//! `argotc run`: compiles a compute kernel, and runs it on arguments from the command line.

mod build;
mod data;
mod options;

pub use build::Build;

use super::output::{STANDARD_STREAM, write_all};
use super::{finish, print_error, read_settings, usage_error};
use crate::compilation::Compilation;
use argotc_base::{Diagnostic, Span};
use argotc_run::{Cpu, Cuda, Device, OpenCl, Result, Vulkan};
use options::{DeviceName, Options};
use std::ffi::OsString;

/// Gives the exit status. A `device` takes the place of `--device`.
pub fn command(args: &[OsString], device: Option<&mut dyn Device>) -> u8 {
    let options = match Options::parse(args) {
        Ok(options) => options,
        Err(message) => {
            print_error(&format!("error: {message}\n  = help: `argotc run --help` lists the options\n"));
            return super::BAD_COMMAND_LINE;
        }
    };
    if options.help {
        return u8::from(write_all(&[(STANDARD_STREAM.into(), options::HELP.into())]).is_err());
    }
    let settings = match read_settings(options.compiler_flags.clone()).and_then(build::without_outputs) {
        Ok(settings) => settings,
        Err(message) => return usage_error(&message),
    };
    let mut named: Box<dyn Device> = match options.device {
        DeviceName::Reference => Box::new(options.reference),
        DeviceName::Vulkan => Box::new(Vulkan::default()),
        DeviceName::Cpu => Box::new(Cpu::default()),
        DeviceName::OpenCl => Box::new(OpenCl::default()),
        DeviceName::Cuda => Box::new(Cuda::default()),
    };
    let device = device.map_or(&mut *named as &mut dyn Device, |given| given);
    let mut compilation = Compilation::new(&settings);
    let result = Build::with(&mut compilation, &settings, device).and_then(|build| {
        let warnings = execute(&build, &options, device).map_err(|error| compilation.fail(*error))?;
        warnings
            .into_iter()
            .for_each(|text| compilation.report(Diagnostic::warning(argotc_base::Code(90207), Span::NONE, text)));
        Ok(())
    });
    finish(&mut compilation, &settings, result)
}

/// Gives the device's warnings.
fn execute(build: &Build, options: &Options, device: &mut dyn Device) -> Result<Vec<String>> {
    let mut arguments = build.arguments.clone();
    for (name, value) in &options.sets {
        data::set(&mut arguments, name, value)?;
    }
    let printed = options.prints.iter().map(|name| arguments.find(name)).collect::<Result<Vec<_>>>()?;
    let saved = options.saves.iter().map(|(name, _)| arguments.find(name)).collect::<Result<Vec<_>>>()?;
    data::require_contents(&arguments, &options.sets)?;
    let report = device.run(&build.kernel()?, options.groups, &mut arguments)?;
    let mut text = report.printed;
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    for parameter in &printed {
        let numbers: Vec<String> = arguments.numbers(parameter).iter().map(ToString::to_string).collect();
        text += &(numbers.join(" ") + "\n");
    }
    let mut files = vec![(STANDARD_STREAM.into(), text.into())];
    for (parameter, (_, path)) in saved.iter().zip(&options.saves) {
        files.push((path.clone(), data::file_contents(&arguments, parameter, path)?));
    }
    write_all(&files)?;
    if options.time {
        print_error(&format!("device time: {:.3} ms\n", report.time.as_secs_f64() * 1e3));
    }
    Ok(report.warnings)
}
