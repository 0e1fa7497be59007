//! Why a request failed, and why a client cannot go on.

use std::{fmt, io};

use crate::umad::NoPort;
use crate::wire::Status;

/// The result of a call to a [`Client`](crate::Client).
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and, where there is one, the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// libibumad could not be loaded.
    #[error(
        "cannot load libibumad: {0}\n\
         Install rdma-core's library: libibumad3 on Debian and Ubuntu, libibumad on RHEL."
    )]
    Library(String),

    /// No local port can be used.
    #[error("{0}")]
    NoPort(NoPort),

    /// The local port stopped working.
    #[error("{port}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The local port.
        port: String,
        /// What the system reported.
        cause: io::Error,
    },

    /// A request was to be routed by LID, but no subnet manager has activated the local port.
    /// Nothing was sent, as that would raise the fabric's error counters.
    #[error(
        "{0} has not been activated by a subnet manager, so nothing can be sent to a LID. \
         Start a subnet manager, such as opensm."
    )]
    NotActive(String),

    /// One request got no usable reply.
    #[error("{request}: {failure}")]
    #[non_exhaustive]
    Failed {
        /// What was asked, and where.
        request: String,
        /// What happened.
        failure: Failure,
    },

    /// The call was stopped through [`Cancel`](crate::Cancel).
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// What happened to the request, if the error concerns one request and not the port.
    pub fn failure(&self) -> Option<Failure> {
        match self {
            Self::Failed { failure, .. } => Some(*failure),
            _ => None,
        }
    }
}

/// Why one request got no usable reply, after all its attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Failure {
    /// Nothing came back. A wrong M_Key looks like this too.
    Timeout,
    /// The device stayed busy.
    Busy,
    /// The device refused the request.
    Status(Status),
    /// The reply was too short, or answered another question.
    Garbled,
    /// The agent redirected in a loop, or to no LID.
    Redirect,
    /// The local kernel would not send it, as when a route leaves by another port of the adapter.
    Unsendable,
    /// The SA's table arrived cut short.
    Cut,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout => "no answer",
            Self::Busy => "the device stayed busy",
            Self::Status(status) => return write!(f, "refused: {status}"),
            Self::Garbled => "the answer was garbled",
            Self::Redirect => "redirected in a loop, or to no LID",
            Self::Unsendable => "the local port would not send it",
            Self::Cut => "the table arrived cut short",
        })
    }
}

impl std::error::Error for Failure {}
