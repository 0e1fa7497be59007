//! The records of subnet administration.

use std::fmt;

use zerocopy::big_endian::{U16, U32, U64};

use super::{Gid, Lid, Mtu, NodeDescription, NodeInfo, PKey};

/// The SA's code for the nominal rate of a path or group. Codes are not in order of speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SaRate(pub u8);

newtype_values!(SaRate);

/// Gb/s for the codes from 2 up.
const RATES: [f64; 23] = [
    2.5, 10., 30., 5., 20., 40., 60., 80., 120., 14., 56., 112., 168., 25., 100., 200., 300., 28.,
    50., 400., 600., 800., 1200.,
];

impl SaRate {
    /// The nominal rate: 40 for 4xQDR, 56 for 4xFDR.
    pub fn gbps(self) -> Option<f64> {
        RATES.get(usize::from(self.0).checked_sub(2)?).copied()
    }
}

impl fmt::Display for SaRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gbps() {
            Some(gbps) => write!(f, "{gbps} Gb/s"),
            None => write!(f, "rate code {}", self.0),
        }
    }
}

layout! {
    /// A switch or an end port, as the subnet manager knows it.
    #[derive(Debug)]
    pub struct NodeRecord[108] {
        lid: U16,
        reserved: U16,
        info: NodeInfo,
        description: NodeDescription,
    }
}

impl NodeRecord {
    /// A record of these parts.
    pub fn new(lid: Lid, info: NodeInfo, description: NodeDescription) -> Self {
        Self { lid: lid.0.into(), reserved: 0.into(), info, description }
    }

    /// The port's first LID.
    pub fn lid(&self) -> Lid {
        Lid(self.lid.get())
    }

    /// The node, seen through that port.
    pub fn info(&self) -> &NodeInfo {
        &self.info
    }

    /// The node's name.
    pub fn description(&self) -> &NodeDescription {
        &self.description
    }
}

/// Declares accessors for fields that hold a GID.
macro_rules! gids {
    ($name:ident { $($(#[$meta:meta])* $get:ident / $set:ident,)* }) => {
        impl $name {$(
            $(#[$meta])*
            pub fn $get(&self) -> Gid {
                Gid(self.$get)
            }

            #[doc(hidden)]
            pub fn $set(&mut self, gid: Gid) -> &mut Self {
                self.$get = gid.0;
                self
            }
        )*}
    };
}

layout! {
    /// How one port can reach another.
    pub struct PathRecord[64] {
        service_id: U64,
        dgid: [u8; 16],
        sgid: [u8; 16],
        dlid: U16,
        slid: U16,
        flow_hop: U32,
        traffic_class: u8,
        paths: u8,
        pkey: U16,
        qos_sl: U16,
        mtu: u8,
        rate: u8,
        packet_life: u8,
        preference: u8,
        reserved: [u8; 6],
    }
}

gids! {
    PathRecord {
        /// The destination's GID.
        dgid / set_dgid,
        /// The source's GID.
        sgid / set_sgid,
    }
}

fields! {
    PathRecord {
        /// The service that the path is for.
        service_id: u64 = service_id,
        /// The destination's LID.
        dlid / set_dlid: Lid = dlid,
        /// The source's LID.
        slid / set_slid: Lid = slid,
        /// The flow label for a GRH.
        flow_label: u32 = flow_hop[8; 20],
        /// The hop limit for a GRH.
        hop_limit: u8 = flow_hop[0; 8],
        /// The traffic class for a GRH.
        traffic_class: u8 = traffic_class,
        /// Whether replies can take the same path back.
        reversible / set_reversible: bool = paths[7; 1],
        /// In a query, the most paths wanted.
        num_paths / set_num_paths: u8 = paths[0; 7],
        /// The partition.
        pkey / set_pkey: PKey = pkey,
        /// The class of service.
        qos_class: u16 = qos_sl[4; 12],
        /// The service level.
        sl / set_sl: u8 = qos_sl[0; 4],
        /// The smallest MTU on the way.
        mtu / set_mtu: Mtu = mtu[0; 6],
        /// The lowest rate on the way.
        rate / set_rate: SaRate = rate[0; 6],
        /// The longest trip: 4.096 µs × 2 to this power.
        packet_life: u8 = packet_life[0; 6],
        /// The rank among equal paths; 0 is best.
        preference: u8 = preference,
    }
}

layout! {
    /// A multicast group, or one port's membership of it.
    pub struct McMemberRecord[52] {
        mgid: [u8; 16],
        port_gid: [u8; 16],
        qkey: U32,
        mlid: U16,
        mtu: u8,
        traffic_class: u8,
        pkey: U16,
        rate: u8,
        packet_life: u8,
        sl_flow_hop: U32,
        scope_state: u8,
        proxy: u8,
        reserved: U16,
    }
}

gids! {
    McMemberRecord {
        /// The group's GID.
        mgid / set_mgid,
        /// The member's GID. Zeros in a list of groups.
        port_gid / set_port_gid,
    }
}

fields! {
    McMemberRecord {
        /// The group's Q_Key.
        qkey / set_qkey: u32 = qkey,
        /// The group's LID.
        mlid / set_mlid: Lid = mlid,
        /// The MTU that a member must support.
        mtu / set_mtu: Mtu = mtu[0; 6],
        /// The traffic class.
        traffic_class: u8 = traffic_class,
        /// The partition.
        pkey / set_pkey: PKey = pkey,
        /// The rate that a member must support.
        rate / set_rate: SaRate = rate[0; 6],
        /// The longest trip: 4.096 µs × 2 to this power.
        packet_life: u8 = packet_life[0; 6],
        /// The service level.
        sl / set_sl: u8 = sl_flow_hop[28; 4],
        /// The flow label.
        flow_label: u32 = sl_flow_hop[8; 20],
        /// The hop limit.
        hop_limit: u8 = sl_flow_hop[0; 8],
        /// How far the group reaches; 2 is this subnet.
        scope / set_scope: u8 = scope_state[4; 4],
        /// How the port joined; bit 0 is a full member. Zero in a list of groups.
        join_state / set_join_state: u8 = scope_state[0; 4],
        /// Whether another port joined on its behalf.
        proxy_join: bool = proxy[7; 1],
    }
}
