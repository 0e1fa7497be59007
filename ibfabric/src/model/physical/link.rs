//! A link's bit errors, its FEC, and why it last went down.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The errors in what a port has received since its physical-layer counters were cleared.
///
/// A bit error rate (BER) is as the device states it, to one digit. It is 0 with no error, and
/// `None` if the device does not report it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BitErrors {
    /// The time that they cover.
    pub seconds: f64,
    /// Before forward error correction (FEC). Some are normal.
    pub raw_ber: Option<f64>,
    /// After FEC.
    pub effective_ber: Option<f64>,
    /// After FEC and the link's own retransmission.
    pub symbol_ber: Option<f64>,
    /// The count behind the effective BER, unless it is impossible.
    pub effective_errors: Option<u64>,
    /// The same for the symbol BER.
    pub symbol_errors: Option<u64>,
}

/// A mode of forward error correction, by its code. `Display` gives, for example, `RS-544-514`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fec(pub u16);

impl fmt::Display for Fec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.0 {
            0 => "none",
            1 => "Fire-code",
            2 => "RS",
            3 => "LL-RS",
            4 => "RS-544-514",
            14 => "RS-271-257-PLR",
            code => return f.pad(&format!("?({code})")),
        })
    }
}

/// Why a link last went down, as one of its ports has it. Both are `None` if it never has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LastDown {
    /// The port's own reason.
    pub local: Option<DownReason>,
    /// The reason that the other end gave it.
    pub remote: Option<DownReason>,
}

/// A reason for a link to go down, by the firmware's code. `Display` gives a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DownReason(pub u8);

impl fmt::Display for DownReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.0 {
            1 => "unknown reason",
            2 => "high bit error rate",
            3 => "lost block lock",
            4 => "lost alignment",
            5 => "lost FEC sync",
            6 => "lost PLL lock",
            9 => "too many minor errors",
            10 => "retransmission timeout",
            11 => "heartbeat errors",
            12 => "credit watchdog",
            13 => "link integrity errors",
            14 => "buffer overrun",
            15 | 17 | 22 => "taken down by a command",
            16 | 18 => "taken down by a command, while the BER was high",
            20 => "remote fault",
            21 => "the peer began to train again",
            23 => "cable unplugged",
            24 => "cable unreadable",
            25 => "cable overheated",
            26 => "current fault",
            27 => "power budget exceeded",
            28 => "fast recovery for raw BER",
            29 => "fast recovery for effective BER",
            30 => "fast recovery for symbol BER",
            31 => "fast recovery for the credit watchdog",
            32 => "the peer went to sleep",
            33 => "the peer was disabled",
            34 => "the peer was disabled and locked",
            35 => "the peer overheated",
            36 => "the peer was forced down",
            37 => "the peer was reset",
            47 => "high symbol error rate",
            code => return f.pad(&format!("reason {code}")),
        })
    }
}
