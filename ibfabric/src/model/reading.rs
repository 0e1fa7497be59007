//! One port's counters at one time, or why there are none.

use std::fmt;
use std::time::SystemTime;

use ibmad::Failure;
use ibmad::wire::{
    PerfCapabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};

use super::{Cause, Count, Counter};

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
    pub(crate) narrow: Option<&'a PortCounters>,
    pub(crate) wide: Option<&'a PortCountersExtended>,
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

/// Where a device keeps the widest form of a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Narrow,
    Wide,
    Details,
    Nowhere,
}

impl Home {
    #[inline]
    pub(crate) fn of(counter: Counter, has: PerfCapabilities) -> Self {
        use PerfCapabilities as Has;
        let (wide, otherwise) = match counter {
            _ if counter.is_detail() => return Self::Details,
            Counter::XmitWait if !has.contains(Has::XMIT_WAIT) => return Self::Nowhere,
            Counter::Qp1Dropped if !has.contains(Has::QP1_DROPPED) => return Self::Nowhere,
            _ if !counter.is_traffic() => (Has::EXTENDED_ERRORS, Self::Narrow),
            _ if counter >= Counter::UnicastXmitPackets => (Has::EXTENDED, Self::Nowhere),
            _ => (Has::EXTENDED | Has::EXTENDED_NO_IETF, Self::Narrow),
        };
        if has.intersects(wide) { Self::Wide } else { otherwise }
    }
}

impl<'a> Reading<'a> {
    /// When the port answered.
    pub fn time(&self) -> SystemTime {
        self.time
    }

    /// A counter, in the widest form that the device has.
    ///
    /// A narrow form never stands in for a wide one that was not read: some devices leave it zero.
    #[inline]
    pub fn count(&self, counter: Counter) -> Count {
        let (value, max) = match Home::of(counter, self.capabilities) {
            Home::Nowhere => return Count::Unsupported,
            Home::Narrow => {
                (self.narrow.and_then(|it| in_both!(it, counter)), counter.narrow_max())
            }
            Home::Wide => (self.wide.and_then(|it| in_wide(it, counter)), u64::MAX),
            Home::Details => match self.details.map(|it| in_details(it, counter)) {
                Some(None) if self.failure.is_none() => return Count::Unsupported,
                value => (value.flatten().map(u64::from), counter.narrow_max()),
            },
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
        self.narrow
    }

    /// PortCountersExtended, if the device has it and it was needed.
    pub fn port_counters_extended(&self) -> Option<&'a PortCountersExtended> {
        self.wide
    }

    /// Whether a counter is lower than it was.
    pub(crate) fn has_fallen(&self, counter: Counter, before: &Reading<'_>) -> bool {
        let values = self.count(counter).value().zip(before.count(counter).value());
        values.is_some_and(|(now, then)| now < then)
    }
}

fn in_wide(wide: &PortCountersExtended, counter: Counter) -> Option<u64> {
    match counter {
        Counter::UnicastXmitPackets => Some(wide.unicast_xmit_packets()),
        Counter::UnicastRcvPackets => Some(wide.unicast_rcv_packets()),
        Counter::MulticastXmitPackets => Some(wide.multicast_xmit_packets()),
        Counter::MulticastRcvPackets => Some(wide.multicast_rcv_packets()),
        _ => in_both!(wide, counter),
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

/// Why a port's counters were not read, or not cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoReading {
    /// The sweep did not cover this port.
    NotCollected,
    /// No subnet manager has activated the local port, so nothing was sent.
    NotRouted,
    /// The port has no LID.
    NoLid,
    /// Another port has the same LID, and an answer would not say whose it is.
    SharedLid,
    /// No chain of Active links leads to the port.
    NotActive,
    /// It and the local port are both limited members of the partition, and so cannot talk.
    Limited,
    /// The request got no usable reply.
    Failed(Failure),
    /// The port has lost its LID, or its place, since the fabric was discovered.
    Moved,
    /// The LID's owner was in doubt, and did not answer by directed route.
    Unconfirmed,
}

/// The reasons' codes in files. They never change.
const CODES: [(NoReading, &str); 8] = [
    (NoReading::NotCollected, "not-collected"),
    (NoReading::NotRouted, "not-routed"),
    (NoReading::NoLid, "no-lid"),
    (NoReading::SharedLid, "shared-lid"),
    (NoReading::NotActive, "not-active"),
    (NoReading::Limited, "limited-member"),
    (NoReading::Moved, "moved"),
    (NoReading::Unconfirmed, "unconfirmed"),
];

impl NoReading {
    /// A fixed word for programs, such as `no-lid`, or a failure's [`Cause::code`].
    pub fn code(self) -> String {
        match (self, CODES.iter().find(|(reason, _)| *reason == self)) {
            (_, Some(&(_, code))) => code.into(),
            (Self::Failed(failure), _) => Cause::Failed(failure).code(),
            _ => unreachable!("{self:?} has no code"),
        }
    }

    pub(crate) fn from_code(code: &str) -> Option<Self> {
        match Cause::from_code(code) {
            Some(Cause::Failed(failure)) => Some(Self::Failed(failure)),
            _ => Some(CODES.iter().find(|(_, known)| known.eq_ignore_ascii_case(code))?.0),
        }
    }
}

impl fmt::Display for NoReading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failed(failure) => return failure.fmt(f),
            Self::NotCollected => "not collected",
            Self::NotRouted => "no subnet manager has routed the fabric",
            Self::NoLid => "it has no LID",
            Self::SharedLid => "another port has the same LID",
            Self::NotActive => "no Active link leads to it",
            Self::Limited => "it and the local port are both limited members of the partition",
            Self::Moved => "its LID or its place has changed since discovery",
            Self::Unconfirmed => "its LID could not be confirmed by directed route",
        })
    }
}

impl std::error::Error for NoReading {}
