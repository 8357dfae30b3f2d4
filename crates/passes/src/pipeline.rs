//! Runs a target's list of passes.

use argotc_base::Diagnostic;
use argotc_ir::{FunctionId, Module, Op, Type};

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module, &mut Context) -> Result<(), Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct Profile {
    pub passes: &'static [Pass],
    /// Whether the target lacks an op for this type, which is that of the first operand.
    pub lacks: fn(Op, Type) -> bool,
    /// Whether the target has this `Matrix` or `StoredMatrix`. The others become arrays.
    pub has_matrix: fn(Type) -> bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// False for `-O0`.
    pub optimize: bool,
}

/// What the passes of one run share.
pub struct Context<'a> {
    pub profile: &'a Profile,
    pub options: Options,
    /// Functions in which a pass left variables to promote, constants to fold or dead code.
    pub untidy: Vec<FunctionId>,
}

pub fn run(module: &mut Module, profile: &Profile, options: Options) -> Result<(), Diagnostic> {
    let mut context = Context { profile, options, untidy: Vec::new() };
    for pass in profile.passes {
        (pass.run)(module, &mut context)?;
    }
    Ok(())
}
