//! GLSL from IR, and SPIR-V by way of it.

use crate::backend::Job;
use crate::flags::glsl_extension;
use crate::shading::{DRAW_BASES, without_bases};
use crate::toolchain::{Artifact, GLSLANG};
use argotc_base::{Diagnostic, Stage};
use argotc_ir::{Builtin, GlobalFlags, Mode, Module, Space};
use argotc_spirv::Binary;
use argotc_text::glsl::Flavor;

/// The profiles that slangc does not have.
pub fn flavor_named(profile: &str) -> Option<Flavor> {
    match profile.split_once('_').and_then(|(family, version)| Some((family, version.parse().ok()?)))? {
        ("gl", version @ (430 | 440 | 450 | 460)) => Some(Flavor::OpenGl(version)),
        ("gles", version @ (300 | 310 | 320)) => Some(Flavor::Es(version)),
        _ => None,
    }
}

/// OpenGL links uniforms by name, and wants those of one name to be alike. So after the vertex stage, what a stage
/// declares for itself ends in the stage's name: its parameters, and in a file of its own its buffers.
fn name_after_stage(module: &mut Module, is_imported: bool) {
    let [entry] = &module.entry_points[..] else { return };
    if matches!(entry.stage, Stage::Vertex | Stage::Compute) {
        return;
    }
    let has_own_file = is_imported || &module.names[module.functions[entry.function].name] == "main";
    for global in module.globals.values_mut() {
        let is_buffer = global.space.has_explicit_layout();
        let is_parameter = global.flags.contains(GlobalFlags::OF_ENTRY_POINT);
        if (is_buffer && has_own_file) || (is_parameter && (is_buffer || global.space == Space::Handle)) {
            let name = Some(&module.names[global.name]).filter(|name| !name.is_empty()).unwrap_or(global.space.name());
            global.name = module.names.intern(&format!("{name}_{}", entry.stage.name()));
        }
    }
}

impl Job<'_> {
    pub fn glsl(&self, mut module: Module, flavor: Flavor) -> Result<String, Box<Diagnostic>> {
        for entry in module.entry_points.iter().filter(|entry| entry.stage == Stage::Hull) {
            let unusual =
                [Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd, Mode::VertexOrderCw, Mode::PointMode];
            if unusual.into_iter().any(|mode| entry.mode(mode).is_some()) {
                let what = "in GLSL, a partitioning or an output topology that the domain stage cannot see";
                let help = "put the domain shader in the same file, or move the attributes to it";
                return Err(Diagnostic::unsupported(module.functions[entry.function].span, what)
                    .with_help(help)
                    .into());
            }
        }
        if flavor != Flavor::Vulkan {
            name_after_stage(&mut module, self.environment.is_some());
        }
        let profile = argotc_passes::glsl(&module, flavor != Flavor::Vulkan, matches!(flavor, Flavor::Es(_)));
        self.legalize(&mut module, &profile, &|module| argotc_text::glsl::misplaced(module, flavor))?;
        // OpenGL ES has no draw with a first instance, and 3.0 none with a first vertex.
        match flavor {
            Flavor::OpenGl(..440) => without_bases(&mut module, DRAW_BASES, "use `-profile gl_440` or later")?,
            Flavor::Es(310..) => without_bases(&mut module, &[Builtin::BaseVertex], "pass it in a buffer")?,
            _ => {}
        }
        Ok(argotc_text::glsl::print(&module, flavor, self.text_options())?)
    }

    pub fn spirv_via_glsl(&self, module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Binary, Box<Diagnostic>> {
        let minor = self.target.profile.version("spirv").map_or(5, |(_, minor)| minor);
        let mut options = vec!["-V".to_owned(), "--target-env".into(), format!("spirv1.{minor}")];
        if let Some(entry) = module.entry_points.first() {
            let words =
                ["-S", glsl_extension(entry.stage), "--source-entrypoint", "main", "-e", &module.names[entry.name]];
            options.extend(words.map(String::from));
        }
        let source = Artifact { bytes: self.glsl(module, Flavor::Vulkan)?.into(), options };
        Binary::from_bytes(&GLSLANG.run(&source, self.settings, self.sources, warnings)?.bytes)
    }
}
