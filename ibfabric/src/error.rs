//! Why a call could not run. What merely went unanswered is a [`Gap`](crate::Gap) instead.

use std::io;
use std::path::PathBuf;

/// The result of a call to this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not run. Each message names the cause and, where there is one, the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The local port could not be opened or used, or the call was cancelled.
    #[error(transparent)]
    Mad(#[from] ibmad::Error),

    /// The local port has no link, so there is no fabric to see from it.
    #[error("{0} has no link. Check its cable, or choose another port.")]
    NoLink(String),

    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },

    /// A file is malformed, of another kind, or too large.
    #[error("{}{message}", place(path, line))]
    #[non_exhaustive]
    Format {
        /// The file, unless bytes were given.
        path: Option<PathBuf>,
        /// The line at fault, from 1, if there is one.
        line: Option<usize>,
        /// What is wrong.
        message: String,
    },

    /// Nothing in the fabric goes by this name, GUID or LID.
    #[error("no node has the name, GUID or LID {0:?}")]
    NotFound(String),

    /// Several nodes go by this name, GUID or LID.
    #[error("{query:?} could be any of {} nodes: {}", matches.len(), some_of(matches))]
    #[non_exhaustive]
    Ambiguous {
        /// What was asked for.
        query: String,
        /// The name and GUID of each.
        matches: Vec<String>,
    },

    /// The arguments ask for something that cannot be done.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// Whether the call was stopped through [`Cancel`](crate::Cancel).
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Mad(ibmad::Error::Cancelled))
    }

    pub(crate) fn format(line: impl Into<Option<usize>>, message: impl Into<String>) -> Self {
        Self::Format { path: None, line: line.into(), message: message.into() }
    }

    /// Names the file whose bytes caused the error.
    pub(crate) fn in_file(self, file: impl Into<PathBuf>) -> Self {
        match self {
            Self::Format { line, message, .. } => {
                Self::Format { path: Some(file.into()), line, message }
            }
            other => other,
        }
    }
}

fn place(path: &Option<PathBuf>, line: &Option<usize>) -> String {
    match (path, line) {
        (Some(path), Some(line)) => format!("{}:{line}: ", path.display()),
        (Some(path), None) => format!("{}: ", path.display()),
        (None, Some(line)) => format!("line {line}: "),
        (None, None) => String::new(),
    }
}

fn some_of(matches: &[String]) -> String {
    const SHOWN: usize = 8;
    let more = if matches.len() > SHOWN { ", ..." } else { "" };
    matches[..matches.len().min(SHOWN)].join(", ") + more
}
