//! From IR to each format: the target's passes, then its writer.

use crate::Format;
use crate::settings::{CodeSettings, LineDirectives, TargetRequest};
use crate::toolchain::{self, Artifact};
use argotc_base::{Code, Diagnostic, SourceMap, Span, Target};
use argotc_ir::Module;
use argotc_spirv::{Binary, DebugInfo, Ids};
use argotc_text::cpp::{Flavor, Simd};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

pub struct Job<'a> {
    pub settings: &'a CodeSettings,
    pub target: &'a TargetRequest,
    pub sources: &'a SourceMap,
    /// What SPIR-V input was written for.
    pub environment: Option<argotc_spirv::Options>,
}

impl Job<'_> {
    pub fn generate(&self, mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
        if let Some(flag) = self.foreign_style() {
            return Err(Diagnostic::unsupported(Span::NONE, format!("on this target, `{flag}`")).into());
        }
        let lanes = match self.target.format.target() {
            Target::Cpp => Some(argotc_passes::WAVE_SIZE),
            Target::Cuda | Target::Ptx | Target::Metal => Some(32),
            _ => None,
        };
        module
            .entry_points
            .iter()
            .try_for_each(|it| lanes.map_or(Ok(()), |lanes| module.require_wave_size(it, lanes)))?;
        if self.settings.obfuscate {
            argotc_passes::obfuscate(&mut module);
        }
        crate::denormals::check(&module, self.target.format)?;
        Ok(self.artifact(self.target.format, module, warnings)?.bytes)
    }

    pub fn artifact(&self, format: Format, module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Artifact> {
        if let Some((source, tool)) = toolchain::maker_of(format) {
            return tool.run(&self.artifact(source, module, warnings)?, self.settings, self.sources, warnings);
        }
        let bytes: Vec<u8> = match format {
            Format::Hlsl => return self.hlsl(module, warnings),
            Format::Metal => return self.metal(module),
            Format::Ptx => return self.ptx(module),
            Format::Cpp => {
                let is_asked = |simd: &Simd| self.target.profile.names().any(|name| name == simd.name());
                return self.cpp(module, Flavor::Cpu(Simd::ALL.iter().copied().rfind(is_asked)));
            }
            Format::Cuda => return self.cpp(module, Flavor::Cuda { aligns_vectors: self.environment.is_none() }),
            Format::Glsl => self.glsl(module, self.target.profile.flavor)?.into(),
            Format::Wgsl => self.wgsl(module, warnings)?.into(),
            Format::OpenClSpirv => self.opencl(module, warnings)?.to_bytes(),
            Format::Ir => self.ir(module)?.into(),
            Format::Spirv => self.vulkan(module, warnings)?.to_bytes(),
            Format::SpirvAsm => argotc_spirv::disassemble(&self.vulkan(module, warnings)?, Ids::Names)?.into(),
            other => return Err(Diagnostic::unsupported(Span::NONE, format!("code for `{}`", other.name())).into()),
        };
        Ok(bytes.into())
    }

    /// By default there are lines with `-g`, and for another compiler, whose messages then name the user's lines.
    pub fn text_options(&self) -> argotc_text::Options<'_> {
        let is_useful = || self.settings.debug_level > 0 || toolchain::maker_of(self.target.format).is_some();
        let wants_lines = self.settings.lines.map_or_else(is_useful, |lines| lines != LineDirectives::None);
        argotc_text::Options {
            line_directives: (wants_lines && !self.settings.obfuscate).then_some(self.sources),
            numbers_files: self.settings.lines == Some(LineDirectives::Numbered),
        }
    }

    /// An option that this target's text cannot follow.
    fn foreign_style(&self) -> Option<&str> {
        use Target::{Cpp, Cuda, Hlsl, Metal, Wgsl};
        match (self.target.format.target(), self.settings.lines) {
            (Hlsl | Metal | Cuda | Cpp | Wgsl, Some(LineDirectives::Numbered)) => Some("-line-directive-mode glsl"),
            (Wgsl, Some(LineDirectives::Named)) => Some("-line-directive-mode standard"),
            (target, _) => self.settings.hlsl_style.as_deref().filter(|_| target == Hlsl),
        }
    }

    /// As lowering left it, but with the derivatives, for which the text form has no requests.
    fn ir(&self, mut module: Module) -> Result<String> {
        let profile = argotc_passes::Profile { passes: &[argotc_passes::DIFFERENTIATE], ..argotc_passes::VULKAN };
        self.run_passes(&mut module, &profile)?;
        Ok(argotc_ir::print(&module))
    }

    pub fn run_passes(&self, module: &mut Module, profile: &argotc_passes::Profile) -> Result<()> {
        Ok(argotc_passes::run(module, profile, argotc_passes::Options { optimize: self.settings.optimize })?)
    }

    fn cpp(&self, mut module: Module, flavor: Flavor) -> Result<Artifact> {
        self.run_passes(
            &mut module,
            if matches!(flavor, Flavor::Cpu(_)) { &argotc_passes::CPU } else { &argotc_passes::CUDA },
        )?;
        let bytes = argotc_text::cpp::print(&module, flavor, self.text_options())?.into();
        Ok(Artifact { bytes, options: vec![if self.settings.optimize { "-O3" } else { "-O0" }.into()] })
    }

    fn ptx(&self, mut module: Module) -> Result<Artifact> {
        self.run_passes(&mut module, if self.settings.fast { &argotc_passes::FAST_PTX } else { &argotc_passes::PTX })?;
        let asked = self.target.profile.version("cuda_sm").map(|(major, minor)| major * 10 + minor);
        let asked = asked.map(|asked| asked.clamp(argotc_ptx::OLDEST, argotc_ptx::NEWEST));
        // The ptxas of CUDA 13 makes nothing older than `sm_75`.
        let oldest = if self.target.format == Format::Cubin { 75 } else { argotc_ptx::OLDEST };
        let architecture = asked.unwrap_or_else(|| argotc_ptx::suitable_architecture(&module).max(oldest));
        let bytes = argotc_ptx::write(&mut module, architecture, self.settings.fast)?.into();
        Ok(Artifact { bytes, options: vec![format!("-arch=sm_{architecture}")] })
    }

    fn opencl(&self, mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Binary> {
        let device = argotc_base::capability::OpenClDevice::from_capabilities(self.target.profile.names());
        self.run_passes(&mut module, &argotc_passes::opencl(&device))?;
        let binary = argotc_spirv::write_kernels(&module, &device, self.settings.precise)?;
        crate::spirv_validation::validate(&binary, self.settings, warnings)?;
        Ok(binary)
    }

    fn vulkan(&self, mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Binary> {
        if self.settings.spirv_via_glsl {
            return self.spirv_via_glsl(module, warnings);
        }
        self.run_passes(&mut module, &argotc_passes::VULKAN)?;
        let has = |names: &[&str]| self.target.profile.names().any(|name| names.contains(&name));
        let asked = self.target.profile.version("spirv").map(|(_, minor)| minor as u8);
        let defaults = self.environment.clone().unwrap_or_default();
        let options = argotc_spirv::Options {
            minor_version: asked.unwrap_or(defaults.minor_version),
            vulkan_memory_model: defaults.vulkan_memory_model
                || has(&["vk_mem_model", "spvVulkanMemoryModelKHR", "SPV_KHR_vulkan_memory_model"]),
            demote_to_helper: defaults.demote_to_helper
                || has(&[
                    "spvDemoteToHelperInvocation",
                    "spvDemoteToHelperInvocationEXT",
                    "SPV_EXT_demote_to_helper_invocation",
                ]),
            nvidia_reordering: defaults.nvidia_reordering || has(&["spvShaderInvocationReorderNV"]),
            precise: self.settings.precise,
            descriptor_heap: has(&["spvDescriptorHeapEXT"]).then_some(self.settings.heap_strides),
            reflection_decorations: self.settings.spirv_reflect,
            ..defaults
        };
        let CodeSettings { debug_level, embed_source, .. } = *self.settings;
        let debug_info = DebugInfo { sources: self.sources, full: debug_level > 1, embed_source };
        // The spans of an imported module are no places in source.
        let has_debug_info = (debug_level > 0 || embed_source) && self.environment.is_none();
        let binary = argotc_spirv::write(&module, &options, has_debug_info.then_some(debug_info))?;
        if let Some(asked) = asked.filter(|&asked| asked < binary.minor_version()) {
            let message = format!("the code needs SPIR-V 1.{}, and the profile is 1.{asked}", binary.minor_version());
            warnings.push(Diagnostic::warning(Code(41012), Span::NONE, message));
        }
        crate::spirv_validation::validate(&binary, self.settings, warnings)?;
        Ok(binary)
    }
}
