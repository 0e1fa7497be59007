//! The attributes that hold a port's counters. A Set clears those that it selects.

use std::time::Duration;

use ibmad::wire::{
    Attribute, Mad, Method, PerfCapabilities, PortCounters, PortCountersExtended,
    PortRcvErrorDetails, PortXmitDiscardDetails, Status,
};

use crate::model::{Counter, CounterSource, Form, PortId};
use crate::sim::meters::Meters;

/// What a reserved field holds, so that reading one shows.
const JUNK: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// A counter's field in an attribute.
struct Field<A> {
    counter: Counter,
    cleared_by: Bit,
    set: fn(&mut A, u64),
}

/// A bit of CounterSelect, or of CounterSelect2.
#[derive(Clone, Copy)]
enum Bit {
    Select(u8),
    Select2(u8),
}

/// Each line has the bit that selects a counter, the counter, and its setter.
macro_rules! fields {
    ($($mask:ident $bit:literal: $counter:ident $set:ident,)*) => {
        &[$(Field {
            counter: Counter::$counter,
            cleared_by: Bit::$mask($bit),
            set: |attribute, value| _ = attribute.$set(value as _),
        },)*]
    };
}

const BASIC: &[Field<PortCounters>] = fields! {
    Select 0: SymbolErrors set_symbol_errors,
    Select 1: LinkRecoveries set_link_recoveries,
    Select 2: LinkDowned set_link_downed,
    Select 3: RcvErrors set_rcv_errors,
    Select 4: RcvRemotePhysicalErrors set_rcv_remote_physical_errors,
    Select 5: RcvSwitchRelayErrors set_rcv_switch_relay_errors,
    Select 6: XmitDiscards set_xmit_discards,
    Select 7: XmitConstraintErrors set_xmit_constraint_errors,
    Select 8: RcvConstraintErrors set_rcv_constraint_errors,
    Select 9: LinkIntegrityErrors set_link_integrity_errors,
    Select 10: BufferOverruns set_buffer_overruns,
    Select 11: Vl15Dropped set_vl15_dropped,
    Select 12: XmitData set_xmit_data,
    Select 13: RcvData set_rcv_data,
    Select 14: XmitPackets set_xmit_packets,
    Select 15: RcvPackets set_rcv_packets,
    Select2 0: XmitWait set_xmit_wait,
    Select2 1: Qp1Dropped set_qp1_dropped,
};

const EXTENDED: &[Field<PortCountersExtended>] = fields! {
    Select 0: XmitData set_xmit_data,
    Select 1: RcvData set_rcv_data,
    Select 2: XmitPackets set_xmit_packets,
    Select 3: RcvPackets set_rcv_packets,
    Select 4: UnicastXmitPackets set_unicast_xmit_packets,
    Select 5: UnicastRcvPackets set_unicast_rcv_packets,
    Select 6: MulticastXmitPackets set_multicast_xmit_packets,
    Select 7: MulticastRcvPackets set_multicast_rcv_packets,
    Select2 0: SymbolErrors set_symbol_errors,
    Select2 1: LinkRecoveries set_link_recoveries,
    Select2 2: LinkDowned set_link_downed,
    Select2 3: RcvErrors set_rcv_errors,
    Select2 4: RcvRemotePhysicalErrors set_rcv_remote_physical_errors,
    Select2 5: RcvSwitchRelayErrors set_rcv_switch_relay_errors,
    Select2 6: XmitDiscards set_xmit_discards,
    Select2 7: XmitConstraintErrors set_xmit_constraint_errors,
    Select2 8: RcvConstraintErrors set_rcv_constraint_errors,
    Select2 9: LinkIntegrityErrors set_link_integrity_errors,
    Select2 10: BufferOverruns set_buffer_overruns,
    Select2 11: Vl15Dropped set_vl15_dropped,
    Select2 12: XmitWait set_xmit_wait,
    Select2 13: Qp1Dropped set_qp1_dropped,
};

const RCV_DETAILS: &[Field<PortRcvErrorDetails>] = fields! {
    Select 0: LocalPhysicalErrors set_local_physical_errors,
    Select 1: MalformedPacketErrors set_malformed_packet_errors,
    Select 2: BufferOverrunErrors set_buffer_overrun_errors,
    Select 3: DlidMappingErrors set_dlid_mapping_errors,
    Select 4: VlMappingErrors set_vl_mapping_errors,
    Select 5: LoopingErrors set_looping_errors,
};

const XMIT_DETAILS: &[Field<PortXmitDiscardDetails>] = fields! {
    Select 0: InactiveDiscards set_inactive_discards,
    Select 1: NeighborMtuDiscards set_neighbor_mtu_discards,
    Select 2: LifetimeDiscards set_lifetime_discards,
    Select 3: HoqLifetimeDiscards set_hoq_lifetime_discards,
};

/// The CounterSelect and CounterSelect2 of a request.
struct Selection {
    select: u16,
    select2: u32,
}

impl Selection {
    fn has(&self, bit: Bit) -> bool {
        match bit {
            Bit::Select(bit) => self.select & (1 << bit) != 0,
            Bit::Select2(bit) => self.select2 & (1 << bit) != 0,
        }
    }
}

/// Answers one request for the counters of one port.
pub(in crate::sim) struct Answerer<'a> {
    pub(in crate::sim) request: &'a Mad,
    pub(in crate::sim) port: PortId,
    pub(in crate::sim) capabilities: PerfCapabilities,
    pub(in crate::sim) meters: &'a mut Meters,
    pub(in crate::sim) now: Duration,
}

impl Answerer<'_> {
    pub(in crate::sim) fn basic(self) -> Mad {
        let asked: PortCounters = self.asked();
        let select2 = asked.counter_select2().into();
        self.reply(BASIC, Form::Basic, Selection { select: asked.counter_select(), select2 })
    }

    /// A device without any 64-bit counter lacks PortCountersExtended.
    pub(in crate::sim) fn has_extended(&self) -> bool {
        EXTENDED.iter().any(|field| self.keeps(field.counter, Form::Extended))
    }

    pub(in crate::sim) fn extended(self) -> Mad {
        if !self.has_extended() {
            return self.request.reply(Status::UNSUPPORTED_ATTRIBUTE);
        }
        let asked: PortCountersExtended = self.asked();
        let select2 = asked.counter_select2();
        self.reply(EXTENDED, Form::Extended, Selection { select: asked.counter_select(), select2 })
    }

    pub(in crate::sim) fn rcv_details(self) -> Mad {
        let select = self.asked::<PortRcvErrorDetails>().counter_select();
        self.reply(RCV_DETAILS, Form::Basic, Selection { select, select2: 0 })
    }

    pub(in crate::sim) fn xmit_details(self) -> Mad {
        let select = self.asked::<PortXmitDiscardDetails>().counter_select();
        self.reply(XMIT_DETAILS, Form::Basic, Selection { select, select2: 0 })
    }

    fn asked<A: Attribute>(&self) -> A {
        A::decode(self.request.data()).expect("a MAD has room for any attribute")
    }

    /// Whether the device has a counter in a form.
    fn keeps(&self, counter: Counter, form: Form) -> bool {
        let source = CounterSource::of(counter, self.capabilities);
        match form {
            Form::Basic => source != CounterSource::Unsupported,
            Form::Extended => source == CounterSource::Extended,
        }
    }

    /// All of an attribute's counters, as they are once a Set has cleared those that it selects.
    fn reply<A: Attribute>(self, fields: &[Field<A>], form: Form, selection: Selection) -> Mad {
        let is_set = self.request.header().method() == Method::SET;
        let mut attribute = A::default();
        for field in fields {
            if !self.keeps(field.counter, form) {
                (field.set)(&mut attribute, JUNK);
                continue;
            }
            if is_set && selection.has(field.cleared_by) {
                self.meters.clear(self.port, field.counter, form, self.now);
            }
            let value = self.meters.read(self.port, field.counter, form, self.now);
            (field.set)(&mut attribute, value);
        }
        self.request.reply(Status::OK).with(&attribute)
    }
}
