//! The lexer, preprocessor and parser. Internal to argotc: nothing here is a stable interface.

pub mod ast;
mod operator;
pub mod sym;
