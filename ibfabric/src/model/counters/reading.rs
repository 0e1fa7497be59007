//! One port's counters at one time.

use std::time::SystemTime;

use ibmad::Failure;
use ibmad::wire::{
    PerfCapabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};

use super::{Count, Counter, CounterClass};

/// No port counts this many errors or ticks in its life. It is a negative number, read as unsigned.
const IMPOSSIBLE: u64 = 1 << 63;

/// A device may keep a counter twice. The two need not agree, and each is cleared by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// With 4 to 32 bits.
    Basic,
    /// With 64 bits, in PortCountersExtended.
    Extended,
}

/// The optional attributes of a port that was asked for them. `None` is one that it did not give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Details {
    pub(crate) rcv: Option<PortRcvErrorDetails>,
    pub(crate) xmit: Option<PortXmitDiscardDetails>,
}

/// The counters for which another tool's file has no value, though it has the rest of their
/// attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct NoValue {
    /// A bit for each counter.
    basic: u32,
    extended: u32,
}

const _: () = assert!(Counter::ALL.len() <= u32::BITS as usize);

impl NoValue {
    pub(crate) fn insert(&mut self, counter: Counter, form: Form) {
        match form {
            Form::Basic => self.basic |= 1 << counter as u32,
            Form::Extended => self.extended |= 1 << counter as u32,
        }
    }

    #[inline]
    pub(crate) fn contains(self, counter: Counter, form: Form) -> bool {
        let bits = if form == Form::Basic { self.basic } else { self.extended };
        bits & 1 << counter as u32 != 0
    }
}

/// One port's counters at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading<'a> {
    pub(crate) time: SystemTime,
    pub(crate) capabilities: PerfCapabilities,
    /// PortCounters, whose counters have from 4 to 32 bits.
    pub(crate) basic: Option<&'a PortCounters>,
    /// PortCountersExtended, whose counters have 64.
    pub(crate) extended: Option<&'a PortCountersExtended>,
    pub(crate) details: Option<&'a Details>,
    pub(crate) failure: Option<Failure>,
    pub(crate) no_value: NoValue,
}

/// The same counter of either attribute, as their getters have the same names.
macro_rules! in_both {
    ($attribute:expr, $counter:expr) => {
        match $counter {
            Counter::SymbolErrors => Some(u64::from($attribute.symbol_errors())),
            Counter::LinkRecoveries => Some($attribute.link_recoveries().into()),
            Counter::LinkDowned => Some($attribute.link_downed().into()),
            Counter::RcvErrors => Some($attribute.rcv_errors().into()),
            Counter::RcvRemotePhysicalErrors => {
                Some($attribute.rcv_remote_physical_errors().into())
            }
            Counter::RcvSwitchRelayErrors => Some($attribute.rcv_switch_relay_errors().into()),
            Counter::XmitDiscards => Some($attribute.xmit_discards().into()),
            Counter::XmitConstraintErrors => Some($attribute.xmit_constraint_errors().into()),
            Counter::RcvConstraintErrors => Some($attribute.rcv_constraint_errors().into()),
            Counter::LinkIntegrityErrors => Some($attribute.link_integrity_errors().into()),
            Counter::BufferOverruns => Some($attribute.buffer_overruns().into()),
            Counter::Vl15Dropped => Some($attribute.vl15_dropped().into()),
            Counter::Qp1Dropped => Some($attribute.qp1_dropped().into()),
            Counter::XmitWait => Some($attribute.xmit_wait().into()),
            Counter::XmitData => Some($attribute.xmit_data().into()),
            Counter::RcvData => Some($attribute.rcv_data().into()),
            Counter::XmitPackets => Some($attribute.xmit_packets().into()),
            Counter::RcvPackets => Some($attribute.rcv_packets().into()),
            _ => None,
        }
    };
}

/// The attribute in which a device keeps a counter with the most bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CounterSource {
    Basic,
    Extended,
    Details,
    Unsupported,
}

impl CounterSource {
    #[inline]
    pub(crate) fn of(counter: Counter, has: PerfCapabilities) -> Self {
        use PerfCapabilities as Has;
        if (counter == Counter::XmitWait && !has.contains(Has::XMIT_WAIT))
            || (counter == Counter::Qp1Dropped && !has.contains(Has::QP1_DROPPED))
        {
            return Self::Unsupported;
        }
        match counter.class() {
            CounterClass::Detail => Self::Details,
            CounterClass::CastPackets if has.contains(Has::EXTENDED) => Self::Extended,
            CounterClass::CastPackets => Self::Unsupported,
            CounterClass::Data | CounterClass::Packets => {
                let is_extended = has.intersects(Has::EXTENDED | Has::EXTENDED_NO_IETF);
                if is_extended { Self::Extended } else { Self::Basic }
            }
            CounterClass::LinkError
            | CounterClass::Drop
            | CounterClass::Refusal
            | CounterClass::Wait => {
                if has.contains(Has::EXTENDED_ERRORS) {
                    Self::Extended
                } else {
                    Self::Basic
                }
            }
        }
    }
}

impl<'a> Reading<'a> {
    /// When the port answered: see [`Sweep::time`](super::Sweep::time).
    pub fn time(&self) -> SystemTime {
        self.time
    }

    /// A counter. Traffic comes in its 64-bit form if the device has that. An error counter or
    /// PortXmitWait comes in whichever form shows more, as some devices count in only one.
    #[inline]
    pub fn count(&self, counter: Counter) -> Count {
        self.count_in(counter, self.leading_form(counter))
    }

    /// Whether the 64-bit form of an error counter or of PortXmitWait holds more than it can have
    /// counted. [`count`](Self::count) then gives its other form, if that was read.
    pub fn is_impossible(&self, counter: Counter) -> bool {
        self.count_in(counter, Form::Extended) == Count::Impossible
    }

    /// The form that a counter goes by.
    #[inline]
    pub(crate) fn leading_form(&self, counter: Counter) -> Form {
        if CounterSource::of(counter, self.capabilities) != CounterSource::Extended {
            return Form::Basic;
        }
        let Some(basic) = self.count_in(counter, Form::Basic).value() else {
            return Form::Extended;
        };
        match self.count_in(counter, Form::Extended) {
            Count::Exact(extended) if extended < basic => Form::Basic,
            Count::Impossible => Form::Basic,
            _ if self.no_value.contains(counter, Form::Extended) => Form::Basic,
            _ => Form::Extended,
        }
    }

    /// One form of a counter.
    #[inline]
    pub(crate) fn count_in(&self, counter: Counter, form: Form) -> Count {
        if self.no_value.contains(counter, form) {
            return Count::NotRead;
        }
        let value = match (CounterSource::of(counter, self.capabilities), form) {
            (CounterSource::Extended, Form::Extended) => return self.extended_count(counter),
            (CounterSource::Unsupported, _) | (_, Form::Extended) => return Count::Unsupported,
            // Some devices with 64-bit traffic counters leave the 32-bit ones zero.
            (CounterSource::Extended, _) if counter.is_traffic() => None,
            (CounterSource::Basic | CounterSource::Extended, _) => {
                self.basic.and_then(|basic| in_both!(basic, counter))
            }
            (CounterSource::Details, _) => {
                let Some(details) = self.details else { return Count::NotRead };
                let value = in_details(details, counter);
                // It was asked for and nothing failed, so the device refused the attribute.
                if value.is_none() && self.failure.is_none() {
                    return Count::Unsupported;
                }
                value.map(u64::from)
            }
        };
        match value {
            Some(value) if value == counter.basic_max() => Count::Saturated(value),
            Some(value) => Count::Exact(value),
            None => Count::NotRead,
        }
    }

    fn extended_count(&self, counter: Counter) -> Count {
        match self.extended.and_then(|extended| in_extended(extended, counter)) {
            Some(u64::MAX) => Count::Saturated(u64::MAX),
            Some(IMPOSSIBLE..) if !counter.is_traffic() => Count::Impossible,
            Some(value) => Count::Exact(value),
            None => Count::NotRead,
        }
    }

    /// Why PortCounters did not come, which may hold errors that the 64-bit counters do not show.
    pub(crate) fn basic_failure(&self) -> Option<Failure> {
        if self.basic.is_none() { self.failure } else { None }
    }

    /// Each counter that has a value.
    pub fn counts(self) -> impl Iterator<Item = (Counter, Count)> + Clone + 'a {
        let counts = Counter::ALL.iter().map(move |&counter| (counter, self.count(counter)));
        counts.filter(|(_, count)| count.value().is_some())
    }

    /// The link errors that are not zero.
    pub(crate) fn link_errors(self) -> impl Iterator<Item = (Counter, u64)> + 'a {
        let values =
            Counter::link_errors().filter_map(move |it| Some((it, self.count(it).value()?)));
        values.filter(|&(_, value)| value > 0)
    }

    /// Why some of what was asked for did not come. One form of the error counters always has.
    pub fn failure(&self) -> Option<Failure> {
        self.failure
    }

    /// What the device says it has, less what it then refused.
    pub fn capabilities(&self) -> PerfCapabilities {
        self.capabilities
    }

    /// PortCounters, if it was read.
    pub fn port_counters(&self) -> Option<&'a PortCounters> {
        self.basic
    }

    /// PortCountersExtended, if the device has it and it was needed.
    pub fn port_counters_extended(&self) -> Option<&'a PortCountersExtended> {
        self.extended
    }

    /// The form in which two readings of a counter are compared. A 64-bit form that is behind in
    /// either may not be counting at all.
    pub(crate) fn form_to_compare(&self, counter: Counter, before: &Reading<'_>) -> Form {
        match before.leading_form(counter) {
            Form::Basic => Form::Basic,
            Form::Extended => self.leading_form(counter),
        }
    }

    /// Whether a counter is lower than it was.
    pub(crate) fn has_fallen(&self, counter: Counter, before: &Reading<'_>) -> bool {
        let form = self.form_to_compare(counter, before);
        match (before.count_in(counter, form).value(), self.count_in(counter, form).value()) {
            (Some(then), Some(now)) => now < then,
            _ => false,
        }
    }
}

fn in_extended(extended: &PortCountersExtended, counter: Counter) -> Option<u64> {
    match counter {
        Counter::UnicastXmitPackets => Some(extended.unicast_xmit_packets()),
        Counter::UnicastRcvPackets => Some(extended.unicast_rcv_packets()),
        Counter::MulticastXmitPackets => Some(extended.multicast_xmit_packets()),
        Counter::MulticastRcvPackets => Some(extended.multicast_rcv_packets()),
        _ => in_both!(extended, counter),
    }
}

fn in_details(Details { rcv, xmit }: &Details, counter: Counter) -> Option<u16> {
    Some(match counter {
        Counter::LocalPhysicalErrors => rcv.as_ref()?.local_physical_errors(),
        Counter::MalformedPacketErrors => rcv.as_ref()?.malformed_packet_errors(),
        Counter::BufferOverrunErrors => rcv.as_ref()?.buffer_overrun_errors(),
        Counter::DlidMappingErrors => rcv.as_ref()?.dlid_mapping_errors(),
        Counter::VlMappingErrors => rcv.as_ref()?.vl_mapping_errors(),
        Counter::LoopingErrors => rcv.as_ref()?.looping_errors(),
        Counter::InactiveDiscards => xmit.as_ref()?.inactive_discards(),
        Counter::NeighborMtuDiscards => xmit.as_ref()?.neighbor_mtu_discards(),
        Counter::LifetimeDiscards => xmit.as_ref()?.lifetime_discards(),
        Counter::HoqLifetimeDiscards => xmit.as_ref()?.hoq_lifetime_discards(),
        _ => return None,
    })
}
