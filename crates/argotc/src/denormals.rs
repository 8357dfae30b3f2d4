//! Which format can keep or flush which denormals.

use crate::Format;
use argotc_base::{Diagnostic, Span, Target};
use argotc_ir::{EntryPoint, Mode, Module};

fn is_available(format: Format, preserves: bool, bits: u32) -> bool {
    match format.target() {
        _ if matches!(format, Format::Spirv | Format::SpirvAsm | Format::Ir) => true,
        _ if format == Format::OpenClSpirv => preserves && bits == 64,
        Target::Ptx => preserves || bits == 32,
        Target::Cuda | Target::Cpp => preserves,
        // Direct3D keeps those of `half` and `double`. For `float`, DXC has an option and FXC flushes.
        Target::Hlsl if bits != 32 => preserves,
        Target::Hlsl => format != Format::Hlsl && (!preserves || matches!(format, Format::Dxil | Format::DxilAsm)),
        _ => false,
    }
}

/// Refuses a mode that the format cannot honour, whether a flag or SPIR-V input asked for it.
pub fn check(module: &Module, format: Format) -> Result<(), Diagnostic> {
    let modes = || module.entry_points.iter().flat_map(EntryPoint::denormal_modes);
    for (mode, bits) in modes() {
        let (preserves, name) = (mode == Mode::DenormPreserve, format.name());
        if !is_available(format, preserves, bits) {
            let what = format!("{} {bits}-bit denormals in `{name}`", if preserves { "keeping" } else { "flushing" });
            let help = match format {
                Format::Hlsl if bits == 32 => "give DXC `-denorm` instead, or use `-target dxil`".into(),
                Format::Cuda if bits == 32 => "give nvcc `-ftz=true` instead, or use `-target ptx`".into(),
                _ => format!("leave out `-denorm-mode-fp{bits}`"),
            };
            return Err(Diagnostic::unsupported(Span::NONE, what).with_help(help));
        }
        if format.target() != Target::Spirv && modes().any(|other| other.1 == bits && other.0 != mode) {
            return Err(Diagnostic::unsupported(
                Span::NONE,
                format!("both modes for {bits}-bit denormals in `{name}`"),
            ));
        }
    }
    Ok(())
}
