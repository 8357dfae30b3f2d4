//! Tests of the passes as a whole.

mod files;
