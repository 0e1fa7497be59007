//! Why a device or a port has no value.

use std::fmt;

use ibmad::Failure;

use crate::model::NoReading;

/// Why a fact of the physical layer is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unavailable {
    /// It was not asked for, or the file lacks it.
    NotCollected,
    /// The device does not advertise it, or has said that it lacks it. This is no fault.
    Unsupported,
    /// No device of its model answers, as for a missing vendor key. This counts as unsupported.
    Silent,
    /// The device should have it, but could not be asked, or gave no usable answer.
    Unread(NoReading),
}

impl Unavailable {
    pub(crate) const GARBLED: Self = Self::Unread(NoReading::Failed(Failure::Garbled));

    /// A fixed word for programs: `unsupported`, `not-collected`, or a [`NoReading::code`].
    pub fn code(self) -> String {
        match self {
            Self::NotCollected => NoReading::NotCollected.code(),
            Self::Unsupported | Self::Silent => "unsupported".into(),
            Self::Unread(reason) => reason.code(),
        }
    }

    /// Whether it makes a result incomplete.
    pub(crate) fn is_unread(self) -> bool {
        matches!(self, Self::Unread(_))
    }
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotCollected => "not collected",
            Self::Unsupported => "unsupported",
            Self::Silent => "unsupported, or a vendor key is missing",
            Self::Unread(reason) => return reason.fmt(f),
        })
    }
}

impl std::error::Error for Unavailable {}
