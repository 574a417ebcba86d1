//! Why a file was refused.

use std::fmt;
use std::path::{Path, PathBuf};

/// The broad reason for an [`ImportError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// The file could not be read.
    Io,
    /// The file breaks the rules of its format, or an option is out of range.
    Malformed,
    /// The file can be read in two ways that give different numbers.
    Ambiguous,
    /// The file uses a format or an extension that is not read.
    Unsupported,
    /// The file passes one of the [`limits`](super::limits).
    Limit,
    /// The level has no triangles.
    Empty,
}

/// A refused file. Displays as `file: line N: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportError {
    /// The broad reason.
    pub kind: ImportErrorKind,
    /// The file, unless the input was bytes in memory.
    pub file: Option<PathBuf>,
    /// The line, counted from 1, where the format has lines.
    pub line: Option<usize>,
    /// What is wrong, for a person to read.
    pub cause: String,
}

impl ImportError {
    pub(super) fn new(kind: ImportErrorKind, cause: impl Into<String>) -> Self {
        Self { kind, file: None, line: None, cause: cause.into() }
    }

    pub(super) fn malformed(cause: impl Into<String>) -> Self {
        Self::new(ImportErrorKind::Malformed, cause)
    }

    pub(super) fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ImportErrorKind::Unsupported, cause)
    }

    pub(super) fn past_limit(what: &str, limit: usize) -> Self {
        Self::new(ImportErrorKind::Limit, format!("more than the limit of {limit} {what}"))
    }

    pub(super) fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(super) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    /// Says which part of a file without lines is at fault.
    pub(super) fn within(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}: {}", self.cause), ..self }
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for ImportError {}

/// Quotes a user's text for a message: short, and with nothing in it that a terminal would act on.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "..." } else { "" })
}
