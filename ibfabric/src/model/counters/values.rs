//! From single counters, as another tool's file has them, to a reading.

use std::time::SystemTime;

use ibmad::wire::{PerfCapabilities, PortCounters, PortCountersExtended};

use super::{Counter, CounterClass, CounterSource, Details, Form, NoReading, NoValue, PortKey};
use super::{Reading, SweepBuilder};

/// Each counter of one port in each form, where it has a value.
#[derive(Default)]
pub(crate) struct Values([[Option<u64>; 2]; Counter::ALL.len()]);

impl Values {
    pub(crate) fn get(&self, counter: Counter, form: Form) -> Option<u64> {
        self.0[counter as usize][form as usize]
    }

    pub(crate) fn set(&mut self, counter: Counter, form: Form, value: u64) {
        let value = if form == Form::Basic { value.min(counter.basic_max()) } else { value };
        self.0[counter as usize][form as usize] = Some(value);
    }

    pub(crate) fn push_to(&self, sweep: &mut SweepBuilder, key: PortKey, time: SystemTime) {
        if self.0.as_flattened().iter().all(Option::is_none) {
            return sweep.push(key, Err(NoReading::NotCollected));
        }
        let capabilities = self.capabilities();
        let has_details = Counter::of_class(CounterClass::Detail).any(|it| self.has(it));
        let mut attributes = Attributes::default();
        let mut no_value = NoValue::default();
        let mut has_extended = false;
        for &counter in Counter::ALL {
            let forms: &[Form] = match CounterSource::of(counter, capabilities) {
                CounterSource::Unsupported => continue,
                CounterSource::Details if !has_details => continue,
                CounterSource::Basic | CounterSource::Details => &[Form::Basic],
                CounterSource::Extended => &[Form::Basic, Form::Extended],
            };
            for &form in forms {
                has_extended |= form == Form::Extended;
                match self.get(counter, form) {
                    Some(value) => attributes.set(counter, form, value),
                    // Beside its 64-bit form, the other of a traffic counter is never looked at.
                    None if counter.is_traffic() && form == Form::Basic && forms.len() == 2 => {}
                    None => no_value.insert(counter, form),
                }
            }
        }
        let reading = Reading {
            time,
            capabilities,
            basic: Some(&attributes.basic),
            extended: if has_extended { Some(&attributes.extended) } else { None },
            details: if has_details { Some(&attributes.details) } else { None },
            failure: None,
            no_value,
        };
        sweep.push(key, Ok(reading));
    }

    fn has(&self, counter: Counter) -> bool {
        self.get(counter, Form::Basic).or(self.get(counter, Form::Extended)).is_some()
    }

    /// A device is taken to have those optional counters for which there is a value.
    fn capabilities(&self) -> PerfCapabilities {
        let mut has = PerfCapabilities::empty();
        has.set(PerfCapabilities::XMIT_WAIT, self.has(Counter::XmitWait));
        has.set(PerfCapabilities::QP1_DROPPED, self.has(Counter::Qp1Dropped));
        for &counter in Counter::ALL {
            if self.get(counter, Form::Extended).is_some() {
                has |= match counter.class() {
                    CounterClass::CastPackets => PerfCapabilities::EXTENDED,
                    CounterClass::Data | CounterClass::Packets => {
                        PerfCapabilities::EXTENDED_NO_IETF
                    }
                    _ => PerfCapabilities::EXTENDED_ERRORS,
                };
            }
        }
        if has.contains(PerfCapabilities::EXTENDED) {
            has.remove(PerfCapabilities::EXTENDED_NO_IETF);
        }
        has
    }
}

#[derive(Default)]
struct Attributes {
    basic: PortCounters,
    extended: PortCountersExtended,
    details: Details,
}

impl Attributes {
    /// The value must fit its field.
    fn set(&mut self, counter: Counter, form: Form, value: u64) {
        let Self { basic, extended, details: Details { rcv, xmit } } = self;
        // The two attributes' setters have the same names.
        macro_rules! both {
            ($set:ident) => {
                match form {
                    Form::Basic => _ = basic.$set(value as _),
                    Form::Extended => _ = extended.$set(value),
                }
            };
        }
        macro_rules! detail {
            ($attribute:ident . $set:ident) => {
                _ = $attribute.get_or_insert_default().$set(value as u16)
            };
        }
        match counter {
            Counter::SymbolErrors => both!(set_symbol_errors),
            Counter::LinkRecoveries => both!(set_link_recoveries),
            Counter::LinkDowned => both!(set_link_downed),
            Counter::RcvErrors => both!(set_rcv_errors),
            Counter::RcvRemotePhysicalErrors => both!(set_rcv_remote_physical_errors),
            Counter::RcvSwitchRelayErrors => both!(set_rcv_switch_relay_errors),
            Counter::XmitDiscards => both!(set_xmit_discards),
            Counter::XmitConstraintErrors => both!(set_xmit_constraint_errors),
            Counter::RcvConstraintErrors => both!(set_rcv_constraint_errors),
            Counter::LinkIntegrityErrors => both!(set_link_integrity_errors),
            Counter::BufferOverruns => both!(set_buffer_overruns),
            Counter::Vl15Dropped => both!(set_vl15_dropped),
            Counter::Qp1Dropped => both!(set_qp1_dropped),
            Counter::XmitWait => both!(set_xmit_wait),
            Counter::XmitData => both!(set_xmit_data),
            Counter::RcvData => both!(set_rcv_data),
            Counter::XmitPackets => both!(set_xmit_packets),
            Counter::RcvPackets => both!(set_rcv_packets),
            Counter::UnicastXmitPackets => _ = extended.set_unicast_xmit_packets(value),
            Counter::UnicastRcvPackets => _ = extended.set_unicast_rcv_packets(value),
            Counter::MulticastXmitPackets => _ = extended.set_multicast_xmit_packets(value),
            Counter::MulticastRcvPackets => _ = extended.set_multicast_rcv_packets(value),
            Counter::LocalPhysicalErrors => detail!(rcv.set_local_physical_errors),
            Counter::MalformedPacketErrors => detail!(rcv.set_malformed_packet_errors),
            Counter::BufferOverrunErrors => detail!(rcv.set_buffer_overrun_errors),
            Counter::DlidMappingErrors => detail!(rcv.set_dlid_mapping_errors),
            Counter::VlMappingErrors => detail!(rcv.set_vl_mapping_errors),
            Counter::LoopingErrors => detail!(rcv.set_looping_errors),
            Counter::InactiveDiscards => detail!(xmit.set_inactive_discards),
            Counter::NeighborMtuDiscards => detail!(xmit.set_neighbor_mtu_discards),
            Counter::LifetimeDiscards => detail!(xmit.set_lifetime_discards),
            Counter::HoqLifetimeDiscards => detail!(xmit.set_hoq_lifetime_discards),
        }
    }
}
