//! Errors and warnings about a user's input.

use std::fmt;

/// The result of anything that can fail on bad input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// The work goes on, but the result may surprise.
    Warning,
    /// A second place or a hint that belongs to an error or warning.
    Note,
    /// What an optimisation did or did not do, for whoever has asked.
    Remark,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Remark => "remark",
        })
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The file's name, as the user gave it.
    pub file: String,
    /// The line, from 1; 0 means the file as a whole.
    pub line: u32,
    /// The byte in the line, from 1; 0 means the line as a whole.
    pub column: u32,
    /// The text of that line, if it is at hand.
    pub excerpt: Option<String>,
}

impl Position {
    pub(crate) fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column, excerpt: None }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        [self.line, self.column].iter().take_while(|&&n| n != 0).try_for_each(|n| write!(f, ":{n}"))
    }
}

/// One message. It prints as `file:line:col: error: …`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, if that is known.
    pub position: Option<Box<Position>>,
    /// Other places and hints.
    pub notes: Vec<Diagnostic>,
    /// A byte of the dialect text, until `Source::locate` turns it into `position`.
    pub(crate) offset: Option<u32>,
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Self { severity, message, position: None, notes: Vec::new(), offset: None }
    }

    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    /// A note with no place yet, for [`Diagnostic::with_note`].
    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, message.into())
    }

    /// Adds a second place or a hint.
    #[must_use]
    pub fn with_note(mut self, note: Diagnostic) -> Self {
        self.notes.push(note);
        self
    }

    pub(crate) fn at_offset(mut self, offset: u32) -> Self {
        self.offset = Some(offset);
        self
    }

    pub(crate) fn at_position(mut self, position: Position) -> Self {
        self.position = Some(Box::new(position));
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(f, "{position}: ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

/// Why some work failed: at least one error, and any warnings met on the way, in source order.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        debug_assert!(!diagnostics.is_empty());
        Self { diagnostics }
    }

    /// The messages.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

// `main` returning an `Err` prints with `Debug`, and that should read like a compiler's message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
