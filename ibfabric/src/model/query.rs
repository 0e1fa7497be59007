//! Reading "a name, a GUID or a LID".

use std::fmt;

use ibmad::wire::{Guid, Lid};

/// A name, a GUID or a LID, as each call that takes one reads it. `Display` gives its text.
///
/// Any text may be a name too, so a node that is called `7` is found beside the one with that LID.
///
/// ```
/// # use ibfabric::{Guid, Lid, Query};
/// assert_eq!(Query::from("7").lid(), Some(Lid(7)));
/// assert_eq!(Query::from(0x0002_c903_0000_1234).guid(), Some(Guid(0x0002_c903_0000_1234)));
/// assert!(!Query::from("node07").is_address());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query(String);

const GUID_DIGITS: usize = 16;

impl Query {
    /// The GUID that it may be: hexadecimal, with `0x` or with all 16 digits.
    pub fn guid(&self) -> Option<Guid> {
        let text = self.0.trim();
        let is_hex = text.len() == GUID_DIGITS || text.starts_with("0x") || text.starts_with("0X");
        if is_hex { text.parse().ok() } else { None }
    }

    /// The LID that it may be: decimal, or hexadecimal with `0x`.
    pub fn lid(&self) -> Option<Lid> {
        let text = self.0.trim();
        // A GUID padded to 16 digits is no LID, however small.
        if text.len() < GUID_DIGITS { text.parse().ok() } else { None }
    }

    /// Whether it may be a GUID or a LID. Only a discovery can find a name.
    pub fn is_address(&self) -> bool {
        self.guid().is_some() || self.lid().is_some()
    }
}

impl From<&str> for Query {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

/// A number is a LID, or a GUID if it is too large for one.
impl From<u64> for Query {
    fn from(number: u64) -> Self {
        match u16::try_from(number) {
            Ok(lid) => Self(lid.to_string()),
            Err(_) => Self(Guid(number).to_string()),
        }
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
