//! Tests of the passes as a whole.

mod expansions;
mod files;
mod meaning;
mod programs;
mod random;
