//! The programs that the consumers are tried on.

use crate::Result;
use argotc::{Format, Module, Options, Request};
use argotc_base::Stage;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The files of one program.
pub struct Source {
    pub name: String,
    files: Vec<File>,
}

struct File {
    path: PathBuf,
    /// Stands for the file's content.
    text: Option<String>,
    /// Without `-entry`, every marked entry point is taken.
    flags: Vec<String>,
}

pub struct Program {
    pub name: String,
    pub shaders: Vec<Shader>,
}

pub struct Shader {
    pub module: Rc<Module>,
    pub stage: Stage,
    /// Those that choose it from its module.
    pub flags: Vec<String>,
}

impl Source {
    pub fn load(&self, further_flags: &str) -> Result<Program> {
        let mut shaders = Vec::new();
        for File { path, text, flags } in &self.files {
            let options = Options::new().flags(flags).flags(further_flags.split_whitespace());
            let module = Rc::new(match text {
                Some(text) => Module::from_source(path, text, &options)?,
                None => Module::load(path, &options)?,
            });
            let is_chosen = flags.iter().any(|flag| flag == "-entry");
            for entry in module.reflect(&Request::new(Format::Spirv))?.entry_points() {
                let stage = Stage::from_name(entry.stage().name()).ok_or("an unknown stage")?;
                let flags = if is_chosen { Vec::new() } else { vec!["-entry".into(), entry.name().into()] };
                shaders.push(Shader { module: module.clone(), stage, flags });
            }
        }
        Ok(Program { name: self.name.clone(), shaders })
    }
}

/// The judge's `run` cases.
pub fn cases(folder: &Path) -> Result<Vec<Source>> {
    let manifest =
        std::fs::read_to_string(folder.join("run.jsonl")).map_err(|error| format!("{}: {error}", folder.display()))?;
    let source = |line| -> Result<Source> {
        let case: serde_json::Value = serde_json::from_str(line)?;
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let flags = case["args"].as_array().into_iter().flatten().map(text).collect();
        let file = File { path: folder.join(text(&case["source"])), text: None, flags };
        Ok(Source { name: text(&case["id"]), files: vec![file] })
    };
    manifest.lines().map(source).collect()
}

/// The programs of `fuzz`, with the types that all the consumers have.
pub fn random(count: u64) -> Vec<Source> {
    let source = |seed| {
        let narrowed = [("int64_t", "int"), ("int16_t", "int8_t")];
        let text = narrowed.iter().fold(crate::fuzz::source(seed), |text, (from, to)| text.replace(from, to));
        let file = File { path: "random.slang".into(), text: Some(text), flags: Vec::new() };
        Source { name: format!("random {seed}"), files: vec![file] }
    };
    (0..count).map(source).collect()
}

/// The Slang files with entry points and the HLSL files that are named after their stage, as `sky.vert` is, or else
/// the SPIR-V files. Those whose names start alike make one program.
pub fn in_folder(folder: &Path, is_spirv: bool) -> Result<Vec<Source>> {
    let kinds = match is_spirv {
        true => vec![("spv", None)],
        false => {
            let stages = super::PIPELINE.into_iter().chain([Stage::Compute]);
            stages.map(|stage| (argotc::cli::glsl_extension(stage), Some(stage))).chain([("slang", None)]).collect()
        }
    };
    let mut programs: BTreeMap<PathBuf, Vec<File>> = BTreeMap::new();
    for (extension, stage) in kinds {
        let mut paths = Vec::new();
        crate::check_spirv::find(folder, extension, &mut paths)?;
        paths.sort();
        for path in paths {
            // Other source is there to be imported.
            if extension == "slang" && !std::fs::read_to_string(&path)?.contains("[shader(") {
                continue;
            }
            let flags = stage.iter().flat_map(|stage| ["-lang", "hlsl", "-entry", "main", "-stage", stage.name()]);
            let program = programs.entry(path.with_extension("").with_extension("")).or_default();
            program.push(File { path, text: None, flags: flags.map(String::from).collect() });
        }
    }
    Ok(programs.into_iter().map(|(stem, files)| Source { name: stem.display().to_string(), files }).collect())
}
