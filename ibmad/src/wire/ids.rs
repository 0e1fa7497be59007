//! GUIDs, LIDs, GIDs and partition keys.

use std::fmt;
use std::net::Ipv6Addr;
use std::str::FromStr;

/// Text that does not spell the value asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct ParseError(&'static str);

impl ParseError {
    pub(crate) const fn expected(what: &'static str) -> Self {
        Self(what)
    }
}

/// The identifier that a vendor gives a node, a port or a chassis.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid(pub u64);

/// The address that a subnet manager gives a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lid(pub u16);

/// A port's subnet prefix and GUID, or the name of a multicast group.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gid(pub [u8; 16]);

/// A partition's number, with the top bit set for a full member.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PKey(pub u16);

newtype_values!(Guid, Lid, PKey);

impl Lid {
    /// The LID that any port accepts, used by directed routes.
    pub const PERMISSIVE: Self = Self(0xffff);
    /// The highest LID that a port can have.
    pub const MAX_UNICAST: Self = Self(0xbfff);

    /// Whether a port can be reached at this LID. 0 and 65535 both mean that it has none.
    pub const fn is_unicast(self) -> bool {
        self.0 != 0 && self.0 <= Self::MAX_UNICAST.0
    }
}

impl Gid {
    /// The GID of a port.
    pub const fn new(prefix: u64, guid: Guid) -> Self {
        Self(((prefix as u128) << 64 | guid.0 as u128).to_be_bytes())
    }

    /// The upper half: for a port, its subnet prefix.
    pub const fn prefix(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }

    /// The lower half: for a port, its GUID.
    pub const fn guid(self) -> Guid {
        Guid(u128::from_be_bytes(self.0) as u64)
    }
}

impl PKey {
    /// Full membership of the default partition, which carries management traffic.
    pub const DEFAULT: Self = Self(0xffff);

    /// The partition's number. 0 marks an unused entry of a table.
    pub const fn partition(self) -> u16 {
        self.0 & 0x7fff
    }

    /// Whether this is a full member's key. Two limited members cannot talk.
    pub const fn is_full(self) -> bool {
        self.0 & 0x8000 != 0
    }
}

fn strip_0x(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Reads hexadecimal digits, with or without `0x`.
impl FromStr for Guid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        u64::from_str_radix(strip_0x(text).unwrap_or(text), 16)
            .map(Self)
            .map_err(|_| ParseError("a GUID, such as 0x0002c90300001234"))
    }
}

/// Reads a decimal number, or a hexadecimal one after `0x`.
impl FromStr for Lid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        strip_0x(text)
            .map_or_else(|| text.parse(), |hex| u16::from_str_radix(hex, 16))
            .map(Self)
            .map_err(|_| ParseError("a LID from 0 to 65535"))
    }
}

/// Reads the notation of IPv6.
impl FromStr for Gid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.parse::<Ipv6Addr>()
            .map(|address| Self(address.octets()))
            .map_err(|_| ParseError("a GID, such as fe80::2:c903:0:1234"))
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}

impl fmt::Display for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Gid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ipv6Addr::from(self.0).fmt(f)
    }
}

impl fmt::Display for PKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#06x}", self.0)
    }
}

macro_rules! debug_as_display {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }
    )*};
}

debug_as_display!(Guid, Gid, PKey);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_read_what_they_print() {
        let guid = Guid(0x0002_c903_0000_1234);
        assert_eq!(guid.to_string(), "0x0002c90300001234");
        assert_eq!("0X2C90300001234".parse(), Ok(guid));
        let gid = Gid::new(0xfe80 << 48, guid);
        assert_eq!(gid.to_string(), "fe80::2:c903:0:1234");
        assert_eq!("fe80::2:c903:0:1234".parse(), Ok(gid));
        assert_eq!((gid.prefix(), gid.guid()), (0xfe80 << 48, guid));
        assert_eq!("0x10".parse(), Ok(Lid(16)));
        assert!("65536".parse::<Lid>().is_err());
    }

    #[test]
    fn only_assigned_lids_are_unicast() {
        let unicast = [0, 1, 0xbfff, 0xc000, 0xffff].map(|lid| Lid(lid).is_unicast());
        assert_eq!(unicast, [false, true, true, false, false]);
    }
}
