//! Cables.

use std::fmt;

use ibmad::wire::{Rate, Speed, Width};

use super::Port;

/// A cable between two ports. `Display` gives, for example, `leaf1 port 7 <-> node07 port 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link<'a> {
    ends: [Port<'a>; 2],
}

impl<'a> Link<'a> {
    pub(super) fn new(a: Port<'a>, b: Port<'a>) -> Self {
        Self { ends: if a.id() <= b.id() { [a, b] } else { [b, a] } }
    }

    /// Its two ends in the fabric's order, so a switch comes before a CA.
    /// With a loopback plug, they are one port.
    pub fn ends(self) -> [Port<'a>; 2] {
        self.ends
    }

    /// Its width and speed, from whichever end is known. If the two disagree, from the slower.
    pub fn rate(self) -> Option<Rate> {
        match self.disagreement() {
            Some([a, b]) if b.data_gbps() < a.data_gbps() => Some(b),
            _ => self.ends.into_iter().find_map(Port::rate),
        }
    }

    /// The rate that each end reports, if both are known and they differ.
    pub(crate) fn disagreement(self) -> Option<[Rate; 2]> {
        let [a, b] = [self.ends[0].rate()?, self.ends[1].rate()?];
        // FDR10 reads as QDR on an end that does not give the vendor's attribute.
        let is_qdr_or_fdr10 = |rate: Rate| matches!(rate.speed, Speed::Qdr | Speed::Fdr10);
        let is_same_speed = a.speed == b.speed || (is_qdr_or_fdr10(a) && is_qdr_or_fdr10(b));
        if a.width == b.width && is_same_speed {
            return None;
        }
        // A code that this release does not know proves nothing.
        if a.data_gbps().is_some() && b.data_gbps().is_some() { Some([a, b]) } else { None }
    }

    /// The widest that both ends say they support. Cables and settings often allow less.
    pub fn best_width(self) -> Option<Width> {
        let [a, b] = self.ends;
        let (Some(one), Some(other)) = (a.info(), b.info()) else { return a.listed()?.best_width };
        (one.widths_supported() & other.widths_supported()).widest()
    }

    /// The fastest that both ends say they support. Cables and settings often allow less.
    pub fn best_speed(self) -> Option<Speed> {
        let [a, b] = self.ends;
        let (Some(one), Some(other)) = (a.speeds_supported(), b.speeds_supported()) else {
            return a.listed()?.best_speed;
        };
        (one & other).fastest()
    }
}

impl fmt::Display for Link<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <-> {}", self.ends[0], self.ends[1])
    }
}
