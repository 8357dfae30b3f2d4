//! Errors and warnings as a library's caller sees them.

use argotc_base::{Code, SourceMap, Span};
use std::fmt;

/// One error or warning. It displays as the command line prints it, with an excerpt of the source.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    is_error: bool,
    code: u32,
    message: String,
    place: Option<(String, u32, u32)>,
    rendered: String,
}

impl Diagnostic {
    pub(crate) fn new(diagnostic: &argotc_base::Diagnostic, sources: &SourceMap) -> Diagnostic {
        Diagnostic {
            is_error: diagnostic.is_error(),
            code: diagnostic.code.0,
            message: diagnostic.message.clone(),
            place: sources.locate(diagnostic.span).map(|place| (place.name.to_owned(), place.line, place.column())),
            rendered: diagnostic.render(sources, false),
        }
    }

    /// False for a warning.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// A stable number: slangc's, for a fault that slangc reports too.
    pub fn code(&self) -> u32 {
        self.code
    }

    /// One line, with no excerpt.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file's name, then the line and the column in characters, both from 1.
    pub fn location(&self) -> Option<(&str, u32, u32)> {
        self.place.as_ref().map(|(name, line, column)| (name.as_str(), *line, *column))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.rendered)
    }
}

/// Why loading or compiling failed.
#[derive(Clone)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    fn plain(code: Code, message: String) -> Error {
        let diagnostic = argotc_base::Diagnostic::error(code, Span::NONE, message);
        Error { diagnostics: vec![Diagnostic::new(&diagnostic, &SourceMap::default())] }
    }

    pub(crate) fn usage(message: String) -> Error {
        Error::plain(Code(17), message)
    }

    pub(crate) fn internal(message: String) -> Error {
        Error::plain(Code::INTERNAL, format!("internal compiler error: {message}"))
    }

    /// At least one error, with any warnings, in the order found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(formatter, "{diagnostic}"))
    }
}

/// The same as `Display`, so that `unwrap` and `main` show the excerpts.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
