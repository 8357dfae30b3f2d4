//! Why an archive gave no code.

use std::{fmt, io};

/// Why an archive gave no code. It displays as a message for the user.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    Io(io::Error),
    /// The file is something else.
    NotAnArchive,
    /// The file has this version of the format, which the loader does not know.
    UnknownVersion(u32),
    /// The file was cut short or changed. The text says what is wrong.
    Damaged(String),
    /// No variant suits the device, or has the entry point. The text says what each one lacks.
    NoVariant(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Io(error) => error.fmt(out),
            Error::NotAnArchive => out.write_str("it is not an archive from `argotc pack`"),
            Error::UnknownVersion(version) => {
                write!(out, "the archive has format version {version}, and this loader reads {}", crate::table::VERSION)
            }
            Error::Damaged(problem) => write!(out, "the archive is damaged: {problem}"),
            Error::NoVariant(reasons) => out.write_str(reasons),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Io(error)
    }
}
