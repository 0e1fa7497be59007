//! Performance management: a port's counters.
//!
//! Counters stick at their maximum. Data counters count words of four octets, at every width.

use zerocopy::big_endian::{U16, U32, U64};

use super::{Attribute, Class, Mad, Method, PerfCapabilities};

layout! {
    /// The counters that every port has, of 4 to 32 bits.
    pub struct PortCounters[44] {
        reserved: u8,
        port_select: u8,
        counter_select: U16,
        symbol_errors: U16,
        link_recoveries: u8,
        link_downed: u8,
        rcv_errors: U16,
        rcv_remote_physical: U16,
        rcv_switch_relay: U16,
        xmit_discards: U16,
        xmit_constraint: u8,
        rcv_constraint: u8,
        counter_select2: u8,
        integrity_overrun: u8,
        qp1_dropped: U16,
        vl15_dropped: U16,
        xmit_data: U32,
        rcv_data: U32,
        xmit_packets: U32,
        rcv_packets: U32,
        xmit_wait: U32,
    }
}

fields! {
    PortCounters {
        /// The port asked about. Not every agent echoes it.
        port_select / set_port_select: u8 = port_select,
        /// The counters that a Set clears.
        counter_select / set_counter_select: u16 = counter_select,
        /// SymbolErrorCounter: bad symbols on any lane.
        symbol_errors / set_symbol_errors: u16 = symbol_errors,
        /// LinkErrorRecoveryCounter: times that the link trained again and stayed up.
        link_recoveries / set_link_recoveries: u8 = link_recoveries,
        /// LinkDownedCounter: times that the link went down.
        link_downed / set_link_downed: u8 = link_downed,
        /// PortRcvErrors: packets that arrived damaged.
        rcv_errors / set_rcv_errors: u16 = rcv_errors,
        /// PortRcvRemotePhysicalErrors: packets that an earlier hop marked as damaged.
        rcv_remote_physical_errors / set_rcv_remote_physical_errors: u16 = rcv_remote_physical,
        /// PortRcvSwitchRelayErrors: packets that the switch could not forward.
        rcv_switch_relay_errors / set_rcv_switch_relay_errors: u16 = rcv_switch_relay,
        /// PortXmitDiscards: packets dropped because the port was down or congested.
        xmit_discards / set_xmit_discards: u16 = xmit_discards,
        /// PortXmitConstraintErrors: packets not sent, for their P_Key.
        xmit_constraint_errors / set_xmit_constraint_errors: u8 = xmit_constraint,
        /// PortRcvConstraintErrors: packets refused, for their P_Key.
        rcv_constraint_errors / set_rcv_constraint_errors: u8 = rcv_constraint,
        /// More counters that a Set clears.
        counter_select2 / set_counter_select2: u8 = counter_select2,
        /// LocalLinkIntegrityErrors, of four bits: times that physical errors passed their limit.
        link_integrity_errors / set_link_integrity_errors: u8 = integrity_overrun[4; 4],
        /// ExcessiveBufferOverrunErrors, of four bits: times that overruns passed their limit.
        buffer_overruns / set_buffer_overruns: u8 = integrity_overrun[0; 4],
        /// QP1Dropped: general MADs dropped for lack of room.
        qp1_dropped / set_qp1_dropped: u16 = qp1_dropped,
        /// VL15Dropped: SMPs dropped for lack of room.
        vl15_dropped / set_vl15_dropped: u16 = vl15_dropped,
        /// PortXmitData: words sent.
        xmit_data / set_xmit_data: u32 = xmit_data,
        /// PortRcvData: words received.
        rcv_data / set_rcv_data: u32 = rcv_data,
        /// PortXmitPkts: packets sent.
        xmit_packets / set_xmit_packets: u32 = xmit_packets,
        /// PortRcvPkts: packets received.
        rcv_packets / set_rcv_packets: u32 = rcv_packets,
        /// PortXmitWait: ticks in which the port had data but could not send.
        xmit_wait / set_xmit_wait: u32 = xmit_wait,
    }
}

layout! {
    /// The 64-bit counters. [`PerfCapabilities`] says which of them a device has; each means what
    /// its namesake in [`PortCounters`] does.
    pub struct PortCountersExtended[184] {
        reserved: u8,
        port_select: u8,
        counter_select: U16,
        counter_select2: U32,
        xmit_data: U64,
        rcv_data: U64,
        xmit_packets: U64,
        rcv_packets: U64,
        unicast_xmit: U64,
        unicast_rcv: U64,
        multicast_xmit: U64,
        multicast_rcv: U64,
        symbol_errors: U64,
        link_recoveries: U64,
        link_downed: U64,
        rcv_errors: U64,
        rcv_remote_physical: U64,
        rcv_switch_relay: U64,
        xmit_discards: U64,
        xmit_constraint: U64,
        rcv_constraint: U64,
        link_integrity: U64,
        buffer_overruns: U64,
        vl15_dropped: U64,
        xmit_wait: U64,
        qp1_dropped: U64,
    }
}

fields! {
    PortCountersExtended {
        /// The port asked about. Not every agent echoes it.
        port_select / set_port_select: u8 = port_select,
        /// The traffic counters that a Set clears.
        counter_select / set_counter_select: u16 = counter_select,
        /// The error counters that a Set clears.
        counter_select2 / set_counter_select2: u32 = counter_select2,
        /// PortXmitData.
        xmit_data / set_xmit_data: u64 = xmit_data,
        /// PortRcvData.
        rcv_data / set_rcv_data: u64 = rcv_data,
        /// PortXmitPkts.
        xmit_packets / set_xmit_packets: u64 = xmit_packets,
        /// PortRcvPkts.
        rcv_packets / set_rcv_packets: u64 = rcv_packets,
        /// PortUnicastXmitPkts.
        unicast_xmit_packets / set_unicast_xmit_packets: u64 = unicast_xmit,
        /// PortUnicastRcvPkts.
        unicast_rcv_packets / set_unicast_rcv_packets: u64 = unicast_rcv,
        /// PortMulticastXmitPkts.
        multicast_xmit_packets / set_multicast_xmit_packets: u64 = multicast_xmit,
        /// PortMulticastRcvPkts.
        multicast_rcv_packets / set_multicast_rcv_packets: u64 = multicast_rcv,
        /// SymbolErrorCounter.
        symbol_errors / set_symbol_errors: u64 = symbol_errors,
        /// LinkErrorRecoveryCounter.
        link_recoveries / set_link_recoveries: u64 = link_recoveries,
        /// LinkDownedCounter.
        link_downed / set_link_downed: u64 = link_downed,
        /// PortRcvErrors.
        rcv_errors / set_rcv_errors: u64 = rcv_errors,
        /// PortRcvRemotePhysicalErrors.
        rcv_remote_physical_errors / set_rcv_remote_physical_errors: u64 = rcv_remote_physical,
        /// PortRcvSwitchRelayErrors.
        rcv_switch_relay_errors / set_rcv_switch_relay_errors: u64 = rcv_switch_relay,
        /// PortXmitDiscards.
        xmit_discards / set_xmit_discards: u64 = xmit_discards,
        /// PortXmitConstraintErrors.
        xmit_constraint_errors / set_xmit_constraint_errors: u64 = xmit_constraint,
        /// PortRcvConstraintErrors.
        rcv_constraint_errors / set_rcv_constraint_errors: u64 = rcv_constraint,
        /// LocalLinkIntegrityErrors.
        link_integrity_errors / set_link_integrity_errors: u64 = link_integrity,
        /// ExcessiveBufferOverrunErrors.
        buffer_overruns / set_buffer_overruns: u64 = buffer_overruns,
        /// VL15Dropped.
        vl15_dropped / set_vl15_dropped: u64 = vl15_dropped,
        /// PortXmitWait.
        xmit_wait / set_xmit_wait: u64 = xmit_wait,
        /// QP1Dropped.
        qp1_dropped / set_qp1_dropped: u64 = qp1_dropped,
    }
}

layout! {
    /// Why packets were counted as receive or relay errors. Optional.
    pub struct PortRcvErrorDetails[16] {
        reserved: u8,
        port_select: u8,
        counter_select: U16,
        local_physical: U16,
        malformed: U16,
        buffer_overrun: U16,
        dlid_mapping: U16,
        vl_mapping: U16,
        looping: U16,
    }
}

fields! {
    PortRcvErrorDetails {
        /// The port asked about.
        port_select / set_port_select: u8 = port_select,
        /// The counters that a Set clears.
        counter_select / set_counter_select: u16 = counter_select,
        /// PortLocalPhysicalErrors: a bad CRC or other damage.
        local_physical_errors / set_local_physical_errors: u16 = local_physical,
        /// PortMalformedPacketErrors: a bad length, version or virtual lane.
        malformed_packet_errors / set_malformed_packet_errors: u16 = malformed,
        /// PortBufferOverrunErrors: no room.
        buffer_overrun_errors / set_buffer_overrun_errors: u16 = buffer_overrun,
        /// PortDLIDMappingErrors: no route to the LID.
        dlid_mapping_errors / set_dlid_mapping_errors: u16 = dlid_mapping,
        /// PortVLMappingErrors: no virtual lane for the service level.
        vl_mapping_errors / set_vl_mapping_errors: u16 = vl_mapping,
        /// PortLoopingErrors: the route leaves by the port of arrival.
        looping_errors / set_looping_errors: u16 = looping,
    }
}

layout! {
    /// Why packets were discarded instead of sent. Optional.
    pub struct PortXmitDiscardDetails[12] {
        reserved: u8,
        port_select: u8,
        counter_select: U16,
        inactive: U16,
        neighbor_mtu: U16,
        lifetime: U16,
        hoq_lifetime: U16,
    }
}

fields! {
    PortXmitDiscardDetails {
        /// The port asked about.
        port_select / set_port_select: u8 = port_select,
        /// The counters that a Set clears.
        counter_select / set_counter_select: u16 = counter_select,
        /// PortInactiveDiscards: the port was not Active.
        inactive_discards / set_inactive_discards: u16 = inactive,
        /// PortNeighborMTUDiscards: the packet was too large for the link.
        neighbor_mtu_discards / set_neighbor_mtu_discards: u16 = neighbor_mtu,
        /// PortSwLifetimeLimitDiscards: the packet stayed too long in the switch.
        lifetime_discards / set_lifetime_discards: u16 = lifetime,
        /// PortSwHOQLifetimeLimitDiscards: the packet stayed too long at the head of its queue.
        hoq_lifetime_discards / set_hoq_lifetime_discards: u16 = hoq_lifetime,
    }
}

/// Which of a port's counters to clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clear {
    /// The error counters and PortXmitWait.
    Errors,
    /// Those and the traffic counters.
    All,
}

impl Clear {
    /// The Sets that clear these counters of one port, on a device with these capabilities.
    pub fn mads(self, port: u8, has: PerfCapabilities) -> impl Iterator<Item = Mad> {
        let traffic = self == Self::All;
        // Both attributes select their two optional counters in this order.
        let optional = u8::from(has.contains(PerfCapabilities::XMIT_WAIT))
            | u8::from(has.contains(PerfCapabilities::QP1_DROPPED)) << 1;

        let mut narrow = PortCounters::default();
        narrow
            .set_port_select(port)
            .set_counter_select(if traffic { 0xffff } else { 0x0fff })
            .set_counter_select2(optional);

        let mut wide = PortCountersExtended::default();
        if traffic && has.contains(PerfCapabilities::EXTENDED) {
            wide.set_counter_select(0xff);
        } else if traffic && has.contains(PerfCapabilities::EXTENDED_NO_IETF) {
            wide.set_counter_select(0x0f);
        }
        if has.contains(PerfCapabilities::EXTENDED_ERRORS) {
            wide.set_counter_select2(u32::from(optional) << 12 | 0x0fff);
        }
        let wide =
            (wide != PortCountersExtended::default()).then(|| set(wide.set_port_select(port)));
        [set(&narrow)].into_iter().chain(wide)
    }
}

fn set<A: Attribute>(attribute: &A) -> Mad {
    Mad::new(Class::PERF, 1, Method::SET, A::ID, 0).with(attribute)
}

impl Mad {
    /// A Get of a performance attribute for one port.
    #[inline]
    pub fn perf_get(attribute: u16, port: u8) -> Self {
        let mut mad = Self::new(Class::PERF, 1, Method::GET, attribute, 0);
        if attribute != super::ClassPortInfo::ID {
            mad.data_mut()[1] = port;
        }
        mad
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clearing_selects_only_counters_that_the_device_has() {
        let selects = |clear: Clear, has| {
            let mads = clear.mads(7, PerfCapabilities::from_bits_retain(has));
            mads.map(|mad| (mad.data()[1..8].to_vec(), mad.data()[18])).collect::<Vec<_>>()
        };
        assert_eq!(selects(Clear::Errors, 0x1200), [(vec![7, 0x0f, 0xff, 0, 0, 0, 0], 1)]);
        assert_eq!(
            selects(Clear::All, 0x0400),
            [(vec![7, 0xff, 0xff, 0, 0, 0, 0], 0), (vec![7, 0, 0x0f, 0, 0, 0, 0], 0)]
        );
        assert_eq!(selects(Clear::Errors, 0x2_1200)[1].0, [7, 0, 0, 0, 0, 0x1f, 0xff]);
    }
}
