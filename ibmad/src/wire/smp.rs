//! Subnet management packets.

use std::ops::Range;

use super::{Class, DrPath, Lid, Mad, Method};

const M_KEY: Range<usize> = 24..32;
const DR_LIDS: Range<usize> = 32..36;
/// The initial path starts at 128, but its first entry is unused.
const HOPS: Range<usize> = 129..192;
const RETURN_HOPS: Range<usize> = 193..256;

impl Mad {
    /// A Get by directed route, all the way from the local port.
    #[inline]
    pub fn directed_get(path: &DrPath, attribute: u16, modifier: u32) -> Self {
        let mut mad = Self::new(Class::SMP_DIRECTED, 1, Method::GET, attribute, modifier);
        mad.header_mut().set_class_specific(path.ports().len() as u16);
        mad.bytes_mut()[DR_LIDS].fill(0xff);
        // These are zero already, but saying so saves the compiler a copy through a temporary.
        mad.bytes_mut()[DR_LIDS.end..HOPS.start].fill(0);
        mad.bytes_mut()[HOPS].copy_from_slice(path.padded());
        mad
    }

    /// The route of a directed-route SMP.
    pub fn path(&self) -> Option<DrPath> {
        self.route(HOPS)
    }

    /// The port at which a directed-route SMP arrived at each node.
    #[doc(hidden)]
    pub fn return_path(&self) -> Option<DrPath> {
        self.route(RETURN_HOPS)
    }

    /// DrSLID and DrDLID: permissive, unless a part of the way is routed by LID.
    #[doc(hidden)]
    pub fn dr_lids(&self) -> [Lid; 2] {
        let lids = &self.bytes()[DR_LIDS];
        [0, 2].map(|at| Lid(u16::from_be_bytes([lids[at], lids[at + 1]])))
    }

    fn route(&self, place: Range<usize>) -> Option<DrPath> {
        let hops = usize::from(self.header().class_specific() as u8);
        let path = DrPath::new(self.bytes()[place].get(..hops)?)?;
        (self.header().class() == Class::SMP_DIRECTED).then_some(path)
    }

    #[doc(hidden)]
    pub fn m_key(&self) -> u64 {
        self.bytes()[M_KEY].iter().fold(0, |key, &byte| key << 8 | u64::from(byte))
    }

    /// PerfMgt has its key in the same place.
    #[inline]
    pub(crate) fn set_m_key(&mut self, key: u64) {
        self.bytes_mut()[M_KEY].copy_from_slice(&key.to_be_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directed_get_matches_literal_bytes() {
        let path = DrPath::new(&[1, 200]).unwrap();
        let mut mad = Mad::directed_get(&path, 0x15, 7);
        mad.set_m_key(0x1122_3344_5566_7788);

        let mut bytes = [0; 256];
        bytes[..8].copy_from_slice(&[1, 0x81, 1, 1, 0, 0, 0, 2]);
        bytes[16..24].copy_from_slice(&[0, 0x15, 0, 0, 0, 0, 0, 7]);
        bytes[24..32].copy_from_slice(&[0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88]);
        bytes[32..36].copy_from_slice(&[0xff; 4]);
        bytes[128..131].copy_from_slice(&[0, 1, 200]);
        assert_eq!(mad.bytes(), bytes);
        assert_eq!(Mad::from_bytes(&bytes).path(), Some(path));
        assert_eq!(mad.m_key(), 0x1122_3344_5566_7788);

        bytes[7] = 64;
        assert_eq!(Mad::from_bytes(&bytes).path(), None);
    }
}
