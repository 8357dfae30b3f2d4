//! Prints the IR as source text. Internal to argotc: nothing here is a stable interface.
//!
//! One printer serves every C-like language: it turns structured SSA into statements, folds values into
//! expressions, and chooses names. A target is a folder with a [`dialect::Dialect`], which spells types, operations
//! and entry points. Nothing here legalises: the module has been through its target's passes, which include the one
//! that reduces exits to a single level, and what a language cannot say is an error.

mod addresses;
mod constant;
mod control_flow;
pub mod cpp;
mod dialect;
mod expression;
pub mod glsl;
mod handles;
pub mod hlsl;
pub mod metal;
mod names;
mod padding;
mod plan;
mod printer;
mod reach;
mod statement;
mod types;
mod user_text;
pub mod wgsl;

/// What every dialect takes.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// With the sources, `#line` directives tie the statements to them.
    pub line_directives: Option<&'a argotc_base::SourceMap>,
    /// The directives number the files from 0, as GLSL does without an extension.
    pub numbers_files: bool,
}
