//! ClassPortInfo: what an agent supports, and where it redirects to.

use zerocopy::big_endian::{U16, U32};

use super::{Gid, Lid, PKey};

bitflags::bitflags! {
    /// What a performance agent supports: CapabilityMask, with CapabilityMask2 above it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct PerfCapabilities: u64 {
        /// Port 255 stands for all ports.
        const ALL_PORTS = 0x0100;
        /// All eight 64-bit traffic counters.
        const EXTENDED = 0x0200;
        /// The first four 64-bit traffic counters: none for unicast and multicast.
        const EXTENDED_NO_IETF = 0x0400;
        /// PortXmitWait.
        const XMIT_WAIT = 0x1000;
        /// QP1Dropped.
        const QP1_DROPPED = 0x8000;
        /// 64-bit error counters.
        const EXTENDED_ERRORS = 0x2 << 16;
        const _ = !0;
    }
}

layout! {
    /// An agent's capabilities or, in a reply that redirects, its address.
    pub struct ClassPortInfo[72] {
        base_version: u8,
        class_version: u8,
        capability_mask: U16,
        mask2_time: U32,
        redirect_gid: [u8; 16],
        redirect_flow: U32,
        redirect_lid: U16,
        redirect_pkey: U16,
        redirect_qp: U32,
        redirect_qkey: U32,
        trap_gid: [u8; 16],
        trap_flow: U32,
        trap_lid: U16,
        trap_pkey: U16,
        trap_hop_qp: U32,
        trap_qkey: U32,
    }
}

fields! {
    ClassPortInfo {
        /// The MAD format that the agent speaks.
        base_version / set_base_version: u8 = base_version,
        /// The version of the class that the agent speaks.
        class_version / set_class_version: u8 = class_version,
        /// CapabilityMask, whose meaning depends on the class.
        capability_mask / set_capability_mask: u16 = capability_mask,
        /// CapabilityMask2, whose meaning depends on the class.
        capability_mask2 / set_capability_mask2: u32 = mask2_time[5; 27],
        /// The longest time to answer: 4.096 µs × 2 to this power.
        response_time: u8 = mask2_time[0; 5],
        /// The traffic class to use with [`redirect_gid`](Self::redirect_gid).
        redirect_traffic_class: u8 = redirect_flow[24; 8],
        /// The service level to ask at.
        redirect_sl / set_redirect_sl: u8 = redirect_flow[20; 4],
        /// The flow label to use with [`redirect_gid`](Self::redirect_gid).
        redirect_flow_label: u32 = redirect_flow[0; 20],
        /// The LID to ask at, or 0 if only a GID is given.
        redirect_lid / set_redirect_lid: Lid = redirect_lid,
        /// The partition to ask in.
        redirect_pkey / set_redirect_pkey: PKey = redirect_pkey,
        /// The queue pair to ask at.
        redirect_qp / set_redirect_qp: u32 = redirect_qp[0; 24],
        /// The Q_Key of that queue pair.
        redirect_qkey / set_redirect_qkey: u32 = redirect_qkey,
        /// The traffic class of traps.
        trap_traffic_class: u8 = trap_flow[24; 8],
        /// The service level of traps.
        trap_sl: u8 = trap_flow[20; 4],
        /// The flow label of traps.
        trap_flow_label: u32 = trap_flow[0; 20],
        /// The LID that traps go to, or 0 if none are sent.
        trap_lid: Lid = trap_lid,
        /// The partition of traps.
        trap_pkey: PKey = trap_pkey,
        /// The hop limit of traps.
        trap_hop_limit: u8 = trap_hop_qp[24; 8],
        /// The queue pair that traps go to.
        trap_qp: u32 = trap_hop_qp[0; 24],
        /// The Q_Key of that queue pair.
        trap_qkey: u32 = trap_qkey,
    }
}

impl ClassPortInfo {
    /// The GID to ask at, or zeros.
    pub fn redirect_gid(&self) -> Gid {
        Gid(self.redirect_gid)
    }

    /// The GID that traps go to, or zeros.
    pub fn trap_gid(&self) -> Gid {
        Gid(self.trap_gid)
    }

    /// Both masks, as performance management reads them.
    pub fn perf_capabilities(&self) -> PerfCapabilities {
        let second = u64::from(self.capability_mask2()) << 16;
        PerfCapabilities::from_bits_retain(second | u64::from(self.capability_mask()))
    }
}
