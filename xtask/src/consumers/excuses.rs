//! The refusals that are no fault of the text.

use super::tools::{TOO_SLOW, Tool};

pub struct Excuse {
    tool: Tool,
    /// The parts that the complaint must have.
    signs: &'static [&'static str],
    pub reason: &'static str,
    /// It blames the source, so it does not hold if FXC takes slangc's HLSL for that.
    pub blames_source: bool,
}

const fn device(tool: Tool, signs: &'static [&'static str], reason: &'static str) -> Excuse {
    Excuse { tool, signs, reason, blames_source: false }
}

const fn source(signs: &'static [&'static str], reason: &'static str) -> Excuse {
    Excuse { tool: Tool::Fxc, signs, reason, blames_source: true }
}

const LIMIT: &str = "a limit of the device";
const RACE: &str = "a race in the source";

const EXCUSES: &[Excuse] = &[
    device(Tool::Tint, &["pipeline: The number of", "exceeds the maximum per-stage limit"], LIMIT),
    device(Tool::Tint, &["Immediate data size", "exceeds the maximum allowed size"], LIMIT),
    device(Tool::Tint, &["workgroup invocations", "exceeds the maximum allowed"], LIMIT),
    device(Tool::Tint, &["group decoration", "exceeds maxBindGroups"], LIMIT),
    device(Tool::Tint, &["uses workgroup_size", "exceeds the maximum allowed"], LIMIT),
    device(Tool::Tint, &["has a location", "that is too large"], LIMIT),
    device(Tool::Mesa, &["link: error: Too many"], LIMIT),
    device(Tool::Mesa, &["exceeds the maximum number of", "binding points"], LIMIT),
    device(Tool::Mesa, &["exceeds MAX_COMPUTE_WORK_GROUP_INVOCATIONS"], LIMIT),
    device(Tool::Fxc, &["error X3655: the product of the arguments of numthreads"], LIMIT),
    device(Tool::Fxc, &["error X4505: Sum of temp registers"], LIMIT),
    device(Tool::Fxc, &["error X4509: maximum", "slots"], LIMIT),
    device(Tool::Fxc, &["error X4567: maximum cbuffer exceeded"], LIMIT),
    device(Tool::Mesa, &["error: extension `GL_", "unsupported in"], "an extension that the driver lacks"),
    device(Tool::Fxc, &[TOO_SLOW], "no verdict, as FXC takes too long"),
    source(&["error X3694: race condition"], RACE),
    source(&["error X3695: race condition"], RACE),
    source(&["error X4026: thread sync operation"], RACE),
    source(&["error X3663: thread sync operation"], RACE),
    source(&["is read at", "and written at"], "the source's stages do not link through slangc either"),
];

/// Only the first error counts, as later ones may follow from it.
pub fn find(tool: Tool, complaint: &str) -> Option<&'static Excuse> {
    let first = complaint.lines().find(|line| line.contains("error")).unwrap_or(complaint);
    EXCUSES.iter().find(|excuse| excuse.tool == tool && excuse.signs.iter().all(|sign| first.contains(sign)))
}
