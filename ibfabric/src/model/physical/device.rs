//! A device's model and firmware.

use std::fmt;

use ibmad::wire::vendor::MELLANOX;
use serde::{Deserialize, Serialize};

use crate::model::Node;

/// What a device runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Firmware {
    /// Its version.
    pub version: Option<Version>,
    /// The board that it is built for, such as `MT_0000000223`. It may hold any character.
    pub psid: Option<String>,
    /// The time since the device was reset.
    pub uptime_seconds: Option<u32>,
}

/// A firmware's version. `Display` gives, for example, `20.39.1002`. A later one is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// The first of two that is not all zeros. Only old devices use the second's narrow fields.
    pub(crate) fn either(extended: Self, old: Self) -> Option<Self> {
        [extended, old].into_iter().find(|&version| version != Self(0, 0, 0))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(major, minor, subminor) = self;
        f.pad(&format!("{major}.{minor}.{subminor:04}"))
    }
}

impl Node<'_> {
    /// The name of its chip, such as `ConnectX-6`, if this release knows its
    /// [device ID](Self::device_id).
    pub fn model(self) -> Option<&'static str> {
        if self.vendor_id()? != MELLANOX {
            return None;
        }
        Some(match self.device_id()? {
            0x1003 => "ConnectX-3",
            0x1007 => "ConnectX-3 Pro",
            0x1011 => "Connect-IB",
            0x1013 => "ConnectX-4",
            0x1017 => "ConnectX-5",
            0x1019 => "ConnectX-5 Ex",
            0x101b => "ConnectX-6",
            0x1021 => "ConnectX-7",
            0x1023 => "ConnectX-8",
            0x1025 => "ConnectX-9",
            0x673c => "ConnectX-2",
            0xa2d2 => "BlueField",
            0xa2d6 => "BlueField-2",
            0xa2dc => "BlueField-3",
            0xbd36 => "InfiniScale IV",
            0xc738 => "SwitchX",
            0xcb20 => "Switch-IB",
            0xcf08 => "Switch-IB 2",
            0xcf09 => "aggregation node",
            0xd2f0 => "Quantum",
            0xd2f2 => "Quantum-2",
            0xd2f4 => "Quantum-3",
            _ => return None,
        })
    }

    /// The same, or else its device ID.
    pub(crate) fn model_or_id(self) -> Option<String> {
        match self.model() {
            Some(model) => Some(model.into()),
            None => Some(format!("{:#06x}", self.device_id().filter(|&id| id != 0)?)),
        }
    }
}
