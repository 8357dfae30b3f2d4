//! The text form, which `docs/ir.md` describes. It keeps everything but spans.

mod lex;
mod parse;
mod parse_body;
mod parse_term;
mod print;
mod print_term;

pub use parse::parse;
pub use print::{print, print_function};
pub use print_term::type_name;

use crate::Control;

/// The jump that ends a region which starts at `marker`, unless the text gives another terminator.
fn implied_jump(marker: Control) -> Control {
    match marker {
        Control::Loop => Control::Continue,
        Control::Continuing => Control::Repeat,
        _ => Control::Exit,
    }
}
