//! PortInfoExtended.

use zerocopy::big_endian::{U16, U32};

layout! {
    /// A link's forward error correction (FEC). The modifier is the port's number.
    ///
    /// Ask only a port with [`Capabilities::PORT_INFO_EXTENDED`](super::Capabilities).
    pub struct PortInfoExtended[6] {
        capability_mask: U32,
        fec_mode: U16,
    }
}

fields! {
    PortInfoExtended {
        /// Whether [`fec_mode`](Self::fec_mode) is valid.
        has_fec_mode / set_has_fec_mode: bool = capability_mask[0; 1],
        /// The mode in use.
        fec_mode / set_fec_mode: u16 = fec_mode,
    }
}
