//! SPIR-V in and out. Internal to argotc: nothing here is a stable interface.

pub mod grammar;
