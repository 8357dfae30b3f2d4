//! The refusals that are no fault of the text.

use super::tools::{TOO_SLOW, Tool};

/// The tool, a part of its first error, and what that shows.
const EXCUSES: &[(Tool, &str, &str)] = &[(Tool::Fxc, TOO_SLOW, "no verdict: FXC takes too long")];

pub fn find(tool: Tool, _name: &str, complaint: &str) -> Option<&'static str> {
    EXCUSES.iter().find(|(own, part, _)| *own == tool && complaint.contains(part)).map(|&(.., excuse)| excuse)
}
