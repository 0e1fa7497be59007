//! States, widths and speeds of links.

use std::fmt;
use std::str::FromStr;

use super::ParseError;
use super::field::Value;

codes! {
    /// How far the subnet manager has brought a port.
    pub enum PortState: u8 {
        /// There is no link.
        Down = 1 "Down",
        /// There is a link, which carries only SMPs until a subnet manager configures it.
        Init = 2 "Initialize",
        /// A subnet manager has configured the port, but not activated it.
        Armed = 3 "Armed",
        /// The port carries data.
        Active = 4 "Active",
    }
}

codes! {
    /// What a port's physical layer is doing.
    pub enum PhysState: u8 {
        /// Waiting for the other end to start.
        Sleep = 1 "Sleep",
        /// Looking for the other end: no cable, or nothing on it.
        Polling = 2 "Polling",
        /// Turned off by an administrator.
        Disabled = 3 "Disabled",
        /// Agreeing on width and speed with the other end.
        Training = 4 "PortConfigurationTraining",
        /// The link is up.
        LinkUp = 5 "LinkUp",
        /// Training again after errors.
        ErrorRecovery = 6 "LinkErrorRecovery",
        /// Sending test patterns.
        PhyTest = 7 "PhyTest",
    }
}

codes! {
    /// The number of lanes of a link.
    pub enum Width: u8 {
        /// One lane.
        X1 = 1 "1x",
        /// Two lanes.
        X2 = 16 "2x",
        /// Four lanes.
        X4 = 2 "4x",
        /// Eight lanes.
        X8 = 4 "8x",
        /// Twelve lanes.
        X12 = 8 "12x",
    }
}

codes! {
    /// The speed of each lane of a link.
    ///
    /// The wire has four speed fields. The code here joins them, slowest first: the base field in
    /// bits 0 to 3, FDR10 in bit 4, the extended field in bits 8 to 11, and the second extended
    /// field from bit 12.
    pub enum Speed: u16 {
        /// 2.5 Gb/s.
        Sdr = 0x0001 "SDR",
        /// 5 Gb/s.
        Ddr = 0x0002 "DDR",
        /// 10 Gb/s, with 8b/10b coding.
        Qdr = 0x0004 "QDR",
        /// 10 Gb/s of payload: Mellanox's QDR with 64b/66b coding.
        Fdr10 = 0x0010 "FDR10",
        /// 14 Gb/s.
        Fdr = 0x0100 "FDR",
        /// 25 Gb/s.
        Edr = 0x0200 "EDR",
        /// 50 Gb/s.
        Hdr = 0x0400 "HDR",
        /// 100 Gb/s.
        Ndr = 0x0800 "NDR",
        /// 200 Gb/s.
        Xdr = 0x1000 "XDR",
    }
}

codes! {
    /// The largest payload of a packet.
    pub enum Mtu: u8 {
        /// 256 bytes.
        B256 = 1 "256",
        /// 512 bytes.
        B512 = 2 "512",
        /// 1024 bytes.
        B1024 = 3 "1024",
        /// 2048 bytes.
        B2048 = 4 "2048",
        /// 4096 bytes.
        B4096 = 5 "4096",
    }
}

bitflags::bitflags! {
    /// The widths that a port supports or has enabled.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Widths: u8 {
        const _ = !0;
    }

    /// The speeds that a port supports or has enabled, in the bits of [`Speed`]'s codes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Speeds: u16 {
        const _ = !0;
    }
}

impl Value for Widths {
    #[inline]
    fn from_wire(bits: u64) -> Self {
        Self::from_bits_retain(bits as u8)
    }
    #[inline]
    fn to_wire(self) -> u64 {
        self.bits().into()
    }
}

impl From<Width> for Widths {
    fn from(width: Width) -> Self {
        Self::from_bits_retain(width.into())
    }
}

impl From<Speed> for Speeds {
    fn from(speed: Speed) -> Self {
        Self::from_bits_retain(speed.into())
    }
}

impl Widths {
    /// The widest of them.
    pub fn widest(self) -> Option<Width> {
        [Width::X12, Width::X8, Width::X4, Width::X2, Width::X1]
            .into_iter()
            .find(|&width| self.contains(width.into()))
    }
}

impl Speeds {
    /// The fastest of them.
    pub fn fastest(self) -> Option<Speed> {
        Some(Speed::from(1 << self.bits().checked_ilog2()?))
    }
}

impl Width {
    /// The number of lanes.
    pub fn lanes(self) -> Option<u8> {
        Some(match self {
            Self::X1 => 1,
            Self::X2 => 2,
            Self::X4 => 4,
            Self::X8 => 8,
            Self::X12 => 12,
            Self::Unknown(_) => return None,
        })
    }
}

impl Speed {
    /// Gb/s on the wire of one lane, as the stock tools report it.
    pub fn signal_gbps(self) -> Option<f64> {
        Some(self.gbps()?.0)
    }

    /// Gb/s of packets that one lane carries: the signal less its coding.
    pub fn data_gbps(self) -> Option<f64> {
        Some(self.gbps()?.1)
    }

    fn gbps(self) -> Option<(f64, f64)> {
        Some(match self {
            Self::Sdr => (2.5, 2.0),
            Self::Ddr => (5.0, 4.0),
            Self::Qdr => (10.0, 8.0),
            Self::Fdr10 => (10.0, 10.0),
            Self::Fdr => (14.0625, 14.0625 * 64.0 / 66.0),
            Self::Edr => (25.78125, 25.0),
            Self::Hdr => (53.125, 50.0),
            Self::Ndr => (106.25, 100.0),
            Self::Xdr => (212.5, 200.0),
            Self::Unknown(_) => return None,
        })
    }
}

impl Mtu {
    /// The size in bytes.
    pub fn bytes(self) -> Option<u16> {
        let code = u8::from(self);
        (1..=5).contains(&code).then(|| 128 << code)
    }
}

/// A link's width and speed, written as `4xHDR`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    /// The number of lanes.
    pub width: Width,
    /// The speed of each.
    pub speed: Speed,
}

impl Rate {
    /// Gb/s of packets that the link carries in each direction.
    pub fn data_gbps(self) -> Option<f64> {
        Some(f64::from(self.width.lanes()?) * self.speed.data_gbps()?)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.width() {
            Some(_) => f.pad(&format!("{}{}", self.width, self.speed)),
            None => write!(f, "{}{}", self.width, self.speed),
        }
    }
}

impl FromStr for Rate {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let parse = || {
            let (width, speed) = text.split_at(text.find(['x', 'X', ')'])? + 1);
            Some(Self { width: width.parse().ok()?, speed: speed.parse().ok()? })
        };
        parse().ok_or(ParseError::expected("a width and a speed, such as 4xHDR"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_read_what_they_print() {
        for text in ["1xSDR", "2xNDR", "4xFDR10", "8xXDR", "12xQDR", "?(3)?(8192)"] {
            assert_eq!(text.parse::<Rate>().unwrap().to_string(), text);
        }
        assert_eq!("4Xhdr".parse::<Rate>().unwrap().data_gbps(), Some(200.0));
        assert!("3xHDR".parse::<Rate>().is_err());
    }

    #[test]
    fn two_lanes_rank_between_one_and_four() {
        assert_eq!(Widths::from_bits_retain(0x13).widest(), Some(Width::X4));
        assert_eq!(Widths::from_bits_retain(0x11).widest(), Some(Width::X2));
        assert_eq!(Widths::empty().widest(), None);
    }

    #[test]
    fn fdr10_ranks_between_qdr_and_fdr() {
        assert_eq!(Speeds::from_bits_retain(0x017).fastest(), Some(Speed::Fdr10));
        assert_eq!(Speeds::from_bits_retain(0x117).fastest(), Some(Speed::Fdr));
    }
}
