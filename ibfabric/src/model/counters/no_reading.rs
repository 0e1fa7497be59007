//! Why a port has no reading.

use std::fmt;

use ibmad::Failure;

use crate::model::Cause;

/// Why a port's counters were not read, or not cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoReading {
    /// The sweep did not cover this port.
    NotCollected,
    /// No subnet manager has activated the local port, so nothing was sent.
    NotRouted,
    /// The port has no LID.
    NoLid,
    /// Another port has the same LID, and an answer would not say whose it is.
    SharedLid,
    /// No chain of Active links leads to the port.
    NotActive,
    /// It and the local port are both limited members of the partition, and so cannot talk.
    Limited,
    /// The request got no usable reply.
    Failed(Failure),
    /// The port has lost its LID, or its place, since the fabric was discovered.
    Moved,
    /// The LID's owner was in doubt, and did not answer by directed route.
    Unconfirmed,
    /// It was not asked, as the first ports that were all stayed silent, as for a wrong key.
    Spared,
}

impl NoReading {
    /// A fixed word for programs, such as `no-lid`, or a failure's [`Cause::code`].
    pub fn code(self) -> String {
        let code = match self {
            Self::Failed(failure) => return Cause::Failed(failure).code(),
            Self::NotCollected => "not-collected",
            Self::NotRouted => "not-routed",
            Self::NoLid => "no-lid",
            Self::SharedLid => "shared-lid",
            Self::NotActive => "not-active",
            Self::Limited => "limited-member",
            Self::Moved => "moved",
            Self::Unconfirmed => "unconfirmed",
            Self::Spared => "spared",
        };
        code.into()
    }

    /// The reverse of [`code`](Self::code). A later release's code says only that there is no
    /// reading.
    pub(crate) fn from_code(code: &str) -> Self {
        match code.to_ascii_lowercase().as_str() {
            "not-routed" => Self::NotRouted,
            "no-lid" => Self::NoLid,
            "shared-lid" => Self::SharedLid,
            "not-active" => Self::NotActive,
            "limited-member" => Self::Limited,
            "moved" => Self::Moved,
            "unconfirmed" => Self::Unconfirmed,
            "spared" => Self::Spared,
            _ => match Cause::from_code(code) {
                Cause::Failed(failure) => Self::Failed(failure),
                _ => Self::NotCollected,
            },
        }
    }
}

impl fmt::Display for NoReading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Spared => "not asked, as the first ports gave no answer: a key may be wrong",
            Self::Failed(failure) => return failure.fmt(f),
            Self::NotCollected => "not collected",
            Self::NotRouted => "no subnet manager has routed the fabric",
            Self::NoLid => "it has no LID",
            Self::SharedLid => "another port has the same LID",
            Self::NotActive => "no Active link leads to it",
            Self::Limited => "it and the local port are both limited members of the partition",
            Self::Moved => "its LID or its place has changed since discovery",
            Self::Unconfirmed => "its LID could not be confirmed by directed route",
        })
    }
}

impl std::error::Error for NoReading {}

#[cfg(test)]
mod tests {
    use super::NoReading::{self, *};

    #[test]
    fn each_reason_is_read_back_from_its_code() {
        let failed = Failed(ibmad::Failure::Busy);
        for it in [
            NotCollected,
            NotRouted,
            NoLid,
            SharedLid,
            NotActive,
            Limited,
            Moved,
            Unconfirmed,
            Spared,
            failed,
        ] {
            assert_eq!(NoReading::from_code(&it.code()), it);
        }
    }
}
