//! Loads the universal binaries that `argotc pack` writes. It holds no compiler.
//!
//! An [`Archive`] has a program compiled for many devices. Describe yours by the formats that it loads and the
//! capabilities that it has, and [`Archive::select`] gives the best [`Variant`]. Only that one is read from the file.
//!
//! ```
//! use argotc_pack::Archive;
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1.argot");
//! let archive = Archive::open(path)?;
//! let variant = archive.select(None, &["ptx", "cuda_sm_8_6"])?;
//! assert_eq!(variant.label(), "ptx:cuda_sm_8_0");
//! assert!(str::from_utf8(&variant.code()?).is_ok_and(|ptx| ptx.contains("mma.sync")));
//!
//! let error = archive.select(None, &["ptx", "cuda_sm_6_1"]).unwrap_err();
//! assert!(error.to_string().contains("`ptx:cuda_sm_8_0` needs cuda_sm_8_0"));
//! # Ok::<(), argotc_pack::Error>(())
//! ```

#![deny(missing_docs)]

mod archive;
mod capability;
mod error;
mod table;
#[doc(hidden)]
mod wire;
#[doc(hidden)]
mod writer;

pub use archive::{Archive, Variant};
pub use capability::this_cpu;
pub use error::Error;
pub use table::EntryPoint;

/// For the compiler. Nothing here is a stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::capability::{provides, split_version};
    pub use crate::table::{CODE, Description, REFLECTION, entry_point};
    pub use crate::wire::{Decoder, Encoder, hash};
    pub use crate::writer::{Part, write};
}
