//! HLSL from IR, with the options that DXC and FXC need for it.

use crate::Format;
use crate::backend::Job;
use crate::shading::{DRAW_BASES, NO_EFFECT, lost_printf, without_bases};
use crate::toolchain::Artifact;
use argotc_base::{Diagnostic, Span, Stage};
use argotc_ir::{Mode, Module, Scalar};
use argotc_text::hlsl::{self, Settings, ShaderModel};

/// The start of the profile for one entry point. `None` for a stage that only a library holds.
fn profile_of(stage: Stage) -> Option<&'static str> {
    Some(match stage {
        Stage::Vertex => "vs",
        Stage::Hull => "hs",
        Stage::Domain => "ds",
        Stage::Geometry => "gs",
        Stage::Fragment => "ps",
        Stage::Compute => "cs",
        Stage::Mesh => "ms",
        Stage::Amplification => "as",
        _ => return None,
    })
}

impl Job<'_> {
    pub fn hlsl(&self, mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Artifact, Box<Diagnostic>> {
        let asked = self.target.profile.version("sm").map(|(major, minor)| ShaderModel(major as u8, minor as u8));
        let is_dxbc = matches!(self.target.format, Format::Dxbc | Format::DxbcAsm);
        let model = match self.target.format {
            _ if is_dxbc => Some(asked.unwrap_or(ShaderModel(5, 1)).clamp(ShaderModel::OLDEST, ShaderModel(5, 1))),
            Format::Dxil | Format::DxilAsm => asked.map(|asked| asked.max(ShaderModel(6, 0))),
            _ => asked.map(|asked| asked.max(ShaderModel::OLDEST)),
        };
        let is_source = self.target.format == Format::Hlsl;
        warnings.extend(lost_printf(&module, "Direct3D").filter(|_| !is_source));
        self.legalize(&mut module, &argotc_passes::HLSL, &hlsl::misplaced)?;
        let is_imported = self.environment.is_some();
        if is_imported {
            self.run_passes(&mut module, &argotc_passes::HLSL_FROM_SPIRV)?;
        }
        let for_fxc = match model {
            Some(ShaderModel(5, 0)) => Some(argotc_passes::FXC_5_0),
            Some(ShaderModel(5, _)) => Some(argotc_passes::FXC_5_1),
            None if is_source => Some(argotc_passes::HLSL_FOR_EITHER),
            _ => None,
        };
        for_fxc.iter().try_for_each(|profile| self.run_passes(&mut module, profile))?;
        if is_imported && model < Some(ShaderModel(6, 8)) {
            without_bases(&mut module, DRAW_BASES, "use `-profile sm_6_8` or later")?;
        }
        let settings = Settings {
            model,
            may_meet_fxc: for_fxc.is_some(),
            is_imported,
            row_major: is_imported || self.settings.row_major,
        };
        let printed = hlsl::print(&module, settings, self.text_options())?;
        match printed.needs_vulkan {
            Some((span, what)) if is_source => {
                let message = format!("Direct3D does not allow {what}, so this HLSL needs `dxc -spirv`");
                warnings.push(Diagnostic::warning(NO_EFFECT, span, message));
            }
            Some((span, what)) => return Err(Diagnostic::unsupported(span, format!("on Direct3D, {what}")).into()),
            None => {}
        }

        let denormals = module.denormal_mode(Scalar::F32).filter(|_| !is_dxbc);
        let model = model.unwrap_or(printed.needed.max(ShaderModel(6, if denormals.is_some() { 2 } else { 0 })));
        let only = if let [entry] = &module.entry_points[..] { profile_of(entry.stage).zip(Some(entry)) } else { None };
        let mut options: Vec<String> = match only {
            Some((stage, entry)) => {
                let name = hlsl::entry_point_name(&module.names[entry.name]);
                vec!["-T".into(), format!("{stage}_{}_{}", model.0, model.1), "-E".into(), name]
            }
            None if is_dxbc => {
                return Err(Diagnostic::unsupported(Span::NONE, "DXBC for other than one entry point").into());
            }
            None => vec!["-T".into(), format!("lib_6_{}", model.1.max(3))],
        };
        let switches = [
            (printed.has_16_bit_types, "-enable-16bit-types"),
            (only.is_none() && model >= ShaderModel(6, 7), "-disable-payload-qualifiers"),
            (printed.has_unbounded_arrays && is_dxbc, "-enable_unbounded_descriptor_tables"),
            (self.settings.precise, "-Gis"),
            (!self.settings.optimize, "-Od"),
            (self.settings.debug_level > 0, "-Zi"),
            (self.settings.debug_level > 0 && !is_dxbc, "-Qembed_debug"),
        ];
        options.extend(switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, option)| option.into()));
        if let Some(mode) = denormals {
            options
                .extend(["-denorm", if mode == Mode::DenormPreserve { "preserve" } else { "ftz" }].map(String::from));
        }
        Ok(Artifact { bytes: printed.source.into(), options })
    }
}
