//! One port's counters at one time.

use std::time::SystemTime;

use ibmad::Failure;
use ibmad::wire::{
    PerfCapabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};

use super::{Count, Counter, CounterClass};

/// The optional attributes of a port that was asked for them. `None` is one that it did not give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Details {
    pub(crate) rcv: Option<PortRcvErrorDetails>,
    pub(crate) xmit: Option<PortXmitDiscardDetails>,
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
    /// When the port answered.
    pub fn time(&self) -> SystemTime {
        self.time
    }

    /// A counter: in its 64-bit form if the device has that.
    ///
    /// The shorter form never stands in for a 64-bit one that was not read: some devices leave it
    /// zero.
    #[inline]
    pub fn count(&self, counter: Counter) -> Count {
        let mut max = counter.basic_max();
        let value = match CounterSource::of(counter, self.capabilities) {
            CounterSource::Unsupported => return Count::Unsupported,
            CounterSource::Basic => self.basic.and_then(|basic| in_both!(basic, counter)),
            CounterSource::Extended => {
                max = u64::MAX;
                self.extended.and_then(|extended| in_extended(extended, counter))
            }
            CounterSource::Details => {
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
            Some(value) if value == max => Count::Saturated(value),
            Some(value) => Count::Exact(value),
            None => Count::NotRead,
        }
    }

    /// Each counter that has a value.
    pub fn counts(self) -> impl Iterator<Item = (Counter, Count)> + Clone + 'a {
        let counts = Counter::ALL.iter().map(move |&counter| (counter, self.count(counter)));
        counts.filter(|(_, count)| count.value().is_some())
    }

    /// Why some of what was asked for is [`Count::NotRead`]. The error counters never are.
    pub fn failure(&self) -> Option<Failure> {
        self.failure
    }

    /// What the device says it has, less what it then refused.
    pub fn capabilities(&self) -> PerfCapabilities {
        self.capabilities
    }

    /// PortCounters, unless the other attribute holds all that was wanted.
    pub fn port_counters(&self) -> Option<&'a PortCounters> {
        self.basic
    }

    /// PortCountersExtended, if the device has it and it was needed.
    pub fn port_counters_extended(&self) -> Option<&'a PortCountersExtended> {
        self.extended
    }

    /// Whether a counter is lower than it was.
    pub(crate) fn has_fallen(&self, counter: Counter, before: &Reading<'_>) -> bool {
        match (before.count(counter).value(), self.count(counter).value()) {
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
