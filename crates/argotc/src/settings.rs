//! What the flags ask for.

use crate::Format;
use crate::warnings::WarningPolicy;
use argotc_base::{Stage, Target};
use argotc_syntax::PreprocessOptions;
use argotc_syntax::ast::Dialect;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub inputs: Vec<Input>,
    pub entries: Vec<Entry>,
    pub targets: Vec<TargetRequest>,
    pub outputs: Vec<OutputPath>,
    pub check: CheckSettings,
    /// The names and values of link-time constants. No flag gives these.
    pub constants: Vec<(String, String)>,
    pub code: CodeSettings,
    pub warnings: WarningPolicy,
    pub depfile: Option<PathBuf>,
    pub reflection: Option<PathBuf>,
    pub embedding: Embedding,
    pub mode: Mode,
    pub times_phases: bool,
    /// The last `-lang`.
    pub dialect: Option<Dialect>,
    /// `None` colours a terminal.
    pub colour: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Mode {
    #[default]
    Compile,
    NoCodegen,
    Preprocess,
    Help,
    Version,
}

#[derive(Clone, Debug)]
pub struct Input {
    /// `-` is the standard input.
    pub path: PathBuf,
    /// From `-lang`.
    pub dialect: Option<Dialect>,
    /// Given in place of reading the file.
    pub contents: Option<Arc<[u8]>>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub stage: Option<Stage>,
    /// An index into the inputs.
    pub input: usize,
    /// From `-specialize`.
    pub arguments: Vec<String>,
}

impl Entry {
    pub fn marked(name: &str, stage: Stage, input: usize) -> Entry {
        Entry { name: name.into(), stage: Some(stage), input, arguments: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct TargetRequest {
    pub format: Format,
    pub profile: Profile,
}

/// `-profile` and `-capability`.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// With no stage in it: `ps_5_0` is `sm_5_0`.
    pub name: Option<String>,
    pub capabilities: Vec<String>,
    pub flavor: argotc_text::glsl::Flavor,
}

#[derive(Clone, Debug)]
pub struct OutputPath {
    /// `-` is the standard output.
    pub path: PathBuf,
    /// An index into the targets.
    pub target: usize,
    /// An index into the entries; `None` is all of them.
    pub entry: Option<usize>,
}

/// `-source-embed-style` and `-source-embed-name`.
#[derive(Clone, Debug, Default)]
pub struct Embedding {
    pub style: Option<EmbedStyle>,
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum EmbedStyle {
    ByFormat,
    Characters,
    /// Of so many bytes.
    Words(usize),
}

/// What must be known before a module is checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckSettings {
    pub preprocess: PreprocessOptions,
    pub unscoped_enums: bool,
    pub zero_initialize: bool,
    pub no_short_circuit: bool,
    pub msvc_bit_fields: bool,
}

/// `-conformance Type:Interface=id`
#[derive(Clone, Debug)]
pub struct Conformance {
    pub ty: String,
    pub interface: String,
    pub id: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum CapabilityCheck {
    Ignore,
    /// Going past the profile is a warning.
    #[default]
    Lenient,
    Restrictive,
}

/// How `#line` directives tell files apart.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LineDirectives {
    None,
    Named,
    Numbered,
}

/// What may differ between compilations of one checked module.
#[derive(Clone, Debug)]
pub struct CodeSettings {
    /// Its target and shader model are set for each compilation.
    pub layout: argotc_layout::Options,
    pub conformances: Vec<Conformance>,
    pub capability_check: CapabilityCheck,
    pub optimize: bool,
    pub debug_level: u8,
    pub precise: bool,
    /// `-fp-mode fast`
    pub fast: bool,
    pub row_major: bool,
    /// Without `-entry`, only functions with `[shader]` are entry points.
    pub needs_shader_attribute: bool,
    pub invert_y: bool,
    pub dx_position_w: bool,
    pub use_entry_point_name: bool,
    pub unknown_image_format: bool,
    pub preserve_params: bool,
    pub std430_bytes: bool,
    /// Execution modes for denormals, with the width of the float.
    pub denormals: Vec<(argotc_ir::Mode, u32)>,
    /// `-spec-constant`: the id, and the value as it was written.
    pub specializations: Vec<(u32, String)>,
    pub metal_bindings: argotc_passes::MetalBindings,
    /// `None` leaves it to the environment variable.
    pub validate_spirv: Option<bool>,
    pub spirv_environment: Option<String>,
    pub embed_source: bool,
    pub obfuscate: bool,
    /// `None` leaves it to `-g`.
    pub lines: Option<LineDirectives>,
    pub forbids_dispatch: bool,
    /// An option that asks for HLSL in another style.
    pub hlsl_style: Option<String>,
    pub spirv_reflect: bool,
    pub spirv_via_glsl: bool,
    pub heap_strides: argotc_spirv::HeapStrides,
    /// `-<tool>-path`, by the tool's name.
    pub tool_paths: Vec<(String, PathBuf)>,
    /// `-X<tool>`, by the tool's name.
    pub tool_arguments: Vec<(String, String)>,
}

impl Default for CodeSettings {
    fn default() -> CodeSettings {
        CodeSettings {
            layout: argotc_layout::Options::new(Target::Spirv),
            conformances: Vec::new(),
            capability_check: CapabilityCheck::default(),
            optimize: true,
            debug_level: 0,
            precise: false,
            fast: false,
            row_major: false,
            needs_shader_attribute: false,
            invert_y: false,
            dx_position_w: false,
            use_entry_point_name: false,
            unknown_image_format: false,
            preserve_params: false,
            std430_bytes: false,
            denormals: Vec::new(),
            specializations: Vec::new(),
            metal_bindings: Default::default(),
            validate_spirv: None,
            spirv_environment: None,
            embed_source: false,
            obfuscate: false,
            lines: None,
            forbids_dispatch: false,
            hlsl_style: None,
            spirv_reflect: false,
            spirv_via_glsl: false,
            heap_strides: Default::default(),
            tool_paths: Vec::new(),
            tool_arguments: Vec::new(),
        }
    }
}

impl TargetRequest {
    /// The language that code is written in, before any outside tool.
    pub fn language(&self, code: &CodeSettings) -> Target {
        let is_via_glsl = code.spirv_via_glsl && matches!(self.format, Format::Spirv | Format::SpirvAsm);
        if is_via_glsl { Target::Glsl } else { self.format.target() }
    }
}

impl Profile {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.name.iter().chain(&self.capabilities).map(String::as_str)
    }

    /// The highest of the names that are `PREFIX_MAJOR_MINOR`, as in `spirv_1_5`.
    pub fn version(&self, prefix: &str) -> Option<(u32, u32)> {
        let version = |name: &str| {
            let (major, minor) =
                name.trim_start_matches('_').strip_prefix(prefix)?.strip_prefix('_')?.split_once('_')?;
            major.parse().ok().zip(minor.parse().ok())
        };
        self.names().filter_map(version).max()
    }
}
