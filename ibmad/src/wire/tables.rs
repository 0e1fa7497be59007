//! Blocks of the partition and forwarding tables.

use zerocopy::big_endian::U16;

use super::{Lid, PKey};

layout! {
    /// 32 entries of a port's P_Key table.
    #[derive(Debug)]
    pub struct PKeyBlock[64] {
        keys: [U16; 32],
    }
}

impl PKeyBlock {
    /// The entries in a block.
    pub const LEN: u16 = 32;

    /// The modifier that asks for a block. Only a switch reads `port`.
    pub const fn modifier(port: u8, block: u16) -> u32 {
        (port as u32) << 16 | block as u32
    }

    /// The entries, unused ones included.
    pub fn keys(&self) -> [PKey; 32] {
        self.keys.map(|key| PKey(key.get()))
    }
}

impl From<[PKey; 32]> for PKeyBlock {
    fn from(keys: [PKey; 32]) -> Self {
        Self { keys: keys.map(|key| key.0.into()) }
    }
}

layout! {
    /// The ports by which a switch forwards 64 consecutive LIDs.
    #[derive(Debug)]
    pub struct ForwardingBlock[64] {
        ports: [u8; 64],
    }
}

impl ForwardingBlock {
    /// The modifier that asks for the block which holds `lid`.
    pub const fn modifier(lid: Lid) -> u32 {
        lid.0 as u32 / 64
    }

    /// The port for a LID of this block, unless the switch has no route to it.
    pub fn port(&self, lid: Lid) -> Option<u8> {
        Some(self.ports[usize::from(lid.0 % 64)]).filter(|&port| port != 0xff)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Attribute;

    #[test]
    fn lid_64_opens_the_second_block() {
        assert_eq!([63, 64].map(|lid| ForwardingBlock::modifier(Lid(lid))), [0, 1]);
        let mut bytes = [0xff; 64];
        bytes[0] = 7;
        let block = ForwardingBlock::decode(&bytes).unwrap();
        assert_eq!((block.port(Lid(64)), block.port(Lid(65))), (Some(7), None));
    }
}
