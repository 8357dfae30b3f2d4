//! MSL from IR, with the options that Apple's compiler needs for it.

use crate::backend::Job;
use crate::toolchain::Artifact;
use argotc_base::{Diagnostic, Span};
use argotc_ir::{Memory, Module};
use argotc_passes::MetalSlot;
use argotc_text::metal::Version;

/// What slangc asks of Apple's compiler when no profile is given.
const USUAL: Version = Version(3, 1);

/// The argument of `-metal-bind`.
pub fn parse_slot(text: &str) -> Option<MetalSlot> {
    let (descriptor, slots) = text.split_once('=')?;
    let descriptor = match descriptor.split_once(':') {
        Some((set, binding)) => Some((set.parse().ok()?, binding.parse().ok()?)),
        None if descriptor == "push" => None,
        None => return None,
    };
    let (slot, sampler_slot) = slots.split_once(',').unwrap_or((slots, slots));
    Some(MetalSlot { descriptor, slot: slot.parse().ok()?, sampler_slot: sampler_slot.parse().ok()? })
}

impl Job<'_> {
    pub fn metal(&self, mut module: Module) -> Result<Artifact, Box<Diagnostic>> {
        let asked = self.target.profile.version("metallib").map(|(major, minor)| Version(major as u8, minor as u8));
        if asked.is_some_and(|asked| asked < Version::OLDEST) {
            return Err(Diagnostic::unsupported(Span::NONE, "Metal before 2.3").into());
        }
        self.run_passes(&mut module, &argotc_passes::METAL)?;
        let (source, needed) =
            argotc_text::metal::print(&module, asked.unwrap_or(Version::LATEST), self.text_options())?;

        let Version(major, minor) = asked.unwrap_or(needed.max(USUAL));
        let mut options = vec![format!("-std={}metal{major}.{minor}", if major < 3 { "macos-" } else { "" })];
        let logs =
            needed == Version::LATEST && module.functions.values().iter().any(|it| it.ops().contains(Memory::Printf));
        let switches = [
            (self.settings.precise, "-fno-fast-math"),
            (self.settings.debug_level > 0, "-gline-tables-only"),
            (source.contains("invariant]]"), "-fpreserve-invariance"),
            (logs, "-fmetal-enable-logging"),
        ];
        options.extend(switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, option)| option.into()));
        Ok(Artifact { bytes: source.into(), options })
    }
}
