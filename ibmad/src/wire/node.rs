//! NodeInfo and NodeDescription.

use std::borrow::Cow;
use std::fmt;

use zerocopy::big_endian::{U16, U32, U64};

use super::Guid;

codes! {
    /// What a node is.
    pub enum NodeKind: u8 {
        /// A channel adapter: a host's card, or a service inside a switch.
        Ca = 1 "CA",
        /// A switch.
        Switch = 2 "Switch",
        /// A router to another subnet.
        Router = 3 "Router",
    }
}

layout! {
    /// Who a node is, and by which port the request reached it.
    pub struct NodeInfo[40] {
        base_version: u8,
        class_version: u8,
        kind: u8,
        num_ports: u8,
        system_guid: U64,
        node_guid: U64,
        port_guid: U64,
        partition_cap: U16,
        device_id: U16,
        revision: U32,
        port_vendor: U32,
    }
}

fields! {
    NodeInfo {
        /// The MAD format that the node speaks.
        base_version / set_base_version: u8 = base_version,
        /// The version of subnet management that the node speaks.
        class_version / set_class_version: u8 = class_version,
        /// CA, switch or router.
        kind / set_kind: NodeKind = kind,
        /// The number of ports, not counting a switch's port 0.
        num_ports / set_num_ports: u8 = num_ports,
        /// The GUID shared by the nodes of one chassis or card, or zero.
        system_guid / set_system_guid: Guid = system_guid,
        /// The node's GUID.
        node_guid / set_node_guid: Guid = node_guid,
        /// The GUID of the arrival port, or of a switch's port 0.
        port_guid / set_port_guid: Guid = port_guid,
        /// The size of the P_Key table of an end port.
        partition_cap / set_partition_cap: u16 = partition_cap,
        /// The vendor's number for the model.
        device_id / set_device_id: u16 = device_id,
        /// The vendor's revision of the model.
        revision / set_revision: u32 = revision,
        /// The port at which the request arrived.
        local_port / set_local_port: u8 = port_vendor[24; 8],
        /// The vendor's OUI.
        vendor_id / set_vendor_id: u32 = port_vendor[0; 24],
    }
}

layout! {
    /// A node's name: 64 arbitrary bytes, which need not be UTF-8 or end in a NUL.
    pub struct NodeDescription[64] {
        bytes: [u8; 64],
    }
}

impl NodeDescription {
    /// The description that starts with these bytes, unless there are more than 64.
    pub fn new(text: &[u8]) -> Option<Self> {
        let mut description = Self::default();
        description.bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(description)
    }

    /// The bytes before the first NUL.
    pub fn text(&self) -> &[u8] {
        until_nul(&self.bytes)
    }

    /// The text, with U+FFFD for what is not UTF-8. It may hold control characters.
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.text())
    }
}

pub(super) fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl fmt::Debug for NodeDescription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NodeDescription(\"{}\")", self.text().escape_ascii())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Attribute;

    #[test]
    fn setters_leave_the_rest_of_a_shared_word() {
        let mut info = NodeInfo::decode(&[0xaa; 40]).unwrap();
        info.set_local_port(200);
        assert_eq!(info.bytes()[36..], [200, 0xaa, 0xaa, 0xaa]);
        info.set_vendor_id(0xff00_02c9);
        assert_eq!(info.bytes()[36..], [200, 0x00, 0x02, 0xc9]);
        assert_eq!((info.local_port(), info.vendor_id()), (200, 0x2c9));
        assert_eq!(info.kind(), NodeKind::Unknown(0xaa));
    }

    #[test]
    fn a_description_may_fill_all_64_bytes() {
        assert_eq!(NodeDescription::new(&[b'x'; 64]).unwrap().text().len(), 64);
        assert_eq!(NodeDescription::new(&[b'x'; 65]), None);
        assert_eq!(NodeDescription::new(b"a\xff\0b").unwrap().to_string_lossy(), "a\u{fffd}");
    }
}
