//! What HLSL, GLSL and WGSL share on their way from the IR.

use crate::backend::Job;
use argotc_base::{Code, Diagnostic};
use argotc_ir::{Builtin, GlobalId, Memory, Module, Space};
use argotc_passes::Profile;

/// For code that has no effect on the target, or that only one of its compilers takes.
pub const NO_EFFECT: Code = Code(90412);

const DIVERGENT_BARRIER: Code = Code(90414);

impl Job<'_> {
    /// Runs a language's passes, and again if buffers that it cannot declare had to become arrays of words.
    pub fn legalize(
        &self,
        module: &mut Module,
        profile: &Profile,
        misplaced: &dyn Fn(&Module) -> Vec<GlobalId>,
    ) -> Result<(), Box<Diagnostic>> {
        self.run_passes(module, profile)?;
        let misplaced = misplaced(module);
        if misplaced.is_empty() {
            return Ok(());
        }
        argotc_passes::address_by_words(module, &misplaced)?;
        self.run_passes(module, profile)
    }

    pub fn wgsl(&self, mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<String, Box<Diagnostic>> {
        warnings.extend(lost_point_size(&module, "WebGPU").into_iter().chain(lost_printf(&module, "WebGPU")));
        self.legalize(&mut module, &argotc_passes::WGSL, &argotc_text::wgsl::misplaced)?;
        if let Some(span) = argotc_passes::make_barriers_uniform(&mut module)? {
            let message = "WebGPU may refuse this branch: it decides about a barrier, and may differ between threads";
            let help = "let every thread reach the barrier, and branch around the work instead";
            warnings.push(Diagnostic::warning(DIVERGENT_BARRIER, span, message).with_help(help));
        }
        Ok(argotc_text::wgsl::print(&module)?)
    }
}

pub fn lost_point_size(module: &Module, api: &str) -> Option<Diagnostic> {
    let is_size = |&id: &GlobalId| {
        (module.globals[id].builtin, module.globals[id].space) == (Some(Builtin::PointSize), Space::Output)
    };
    let size = module.globals.ids().find(is_size)?;
    let functions = module.live_functions().into_iter().map(|id| &module.functions[id]);
    let mut operands = functions.flat_map(|function| function.ids().flat_map(|id| function.operands(id)));
    let message = format!("the size of a point has no effect: {api} draws each as one pixel");
    operands.any(|&it| it == size.into()).then(|| Diagnostic::warning(NO_EFFECT, module.globals[size].span, message))
}

pub fn lost_printf(module: &Module, api: &str) -> Option<Diagnostic> {
    let mut functions = module.live_functions().into_iter().map(|id| &module.functions[id]);
    let function = functions.find(|function| function.ops().contains(Memory::Printf))?;
    let call = function.ids().find(|&id| function[id].op == Memory::Printf.into())?;
    Some(Diagnostic::warning(NO_EFFECT, function[call].span, format!("`printf` has no effect: {api} cannot print")))
}
