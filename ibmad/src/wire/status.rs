//! The status of a reply.

use std::fmt;

/// What a device says of the request that it answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Status(pub u16);

newtype_values!(Status);

impl Status {
    /// The request succeeded.
    pub const OK: Self = Self(0);
    /// Ask again later.
    pub const BUSY: Self = Self(0x0001);
    /// Ask at the address that the reply gives.
    pub const REDIRECT: Self = Self(0x0002);
    /// The class or its version is not supported.
    pub const BAD_VERSION: Self = Self(0x0004);
    /// The method is not supported.
    pub const UNSUPPORTED_METHOD: Self = Self(0x0008);
    /// The attribute is not supported with this method.
    pub const UNSUPPORTED_ATTRIBUTE: Self = Self(0x000c);
    /// The modifier or a field has a value that the device refuses.
    pub const INVALID_VALUE: Self = Self(0x001c);
    /// No record matches an SA query.
    pub const NO_RECORDS: Self = Self(0x0300);
    /// Several records match an SA query for one.
    pub const TOO_MANY_RECORDS: Self = Self(0x0400);

    /// Whether the device asks to be asked again.
    pub const fn is_busy(self) -> bool {
        self.0 & Self::BUSY.0 != 0
    }

    /// Whether the device lacks the class, the method or the attribute.
    pub const fn is_unsupported(self) -> bool {
        // Bits 2 to 4 are one number, not three flags.
        matches!(self.0 >> 2 & 7, 1..=3)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match *self {
            Self::OK => "success",
            Self::BUSY => "busy",
            Self::REDIRECT => "redirect",
            Self::BAD_VERSION => "unsupported class version",
            Self::UNSUPPORTED_METHOD => "unsupported method",
            Self::UNSUPPORTED_ATTRIBUTE => "unsupported attribute",
            Self::INVALID_VALUE => "invalid value",
            Self::NO_RECORDS => "no such record",
            Self::TOO_MANY_RECORDS => "several records",
            _ => return write!(f, "status {:#06x}", self.0),
        };
        write!(f, "{meaning} (status {:#06x})", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invalid_value_is_not_a_missing_feature() {
        assert!(Status::UNSUPPORTED_ATTRIBUTE.is_unsupported());
        assert!(!Status::INVALID_VALUE.is_unsupported());
        assert!(!Status::NO_RECORDS.is_unsupported());
    }
}
