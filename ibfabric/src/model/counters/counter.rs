//! A port's counters by name, and what one can hold.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// What a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CounterClass {
    /// Errors that point to the port's own cable.
    LinkError,
    /// Packets lost to congestion, to settings or at another hop.
    Drop,
    /// Packets that the port refuses, nearly always for their P_Key.
    Refusal,
    /// Time spent waiting to send.
    Wait,
    /// Words of four octets.
    Data,
    Packets,
    /// Unicast or multicast packets alone. Only PortCountersExtended has them.
    CastPackets,
    /// A reason for drops that an error counter has also counted.
    Detail,
}

/// Each line has a counter's class, its size outside PortCountersExtended, and its names.
macro_rules! counters {
    ($($(#[$doc:meta])* $variant:ident: $class:ident, $bits:literal bits, $($name:literal)+;)*) => {
        /// One of a port's counters. `Display` gives its name in the InfiniBand specification.
        /// `FromStr` reads that and the stock tools' older names, in either letter case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Counter {
            $($(#[$doc])* $variant,)*
        }

        impl Counter {
            /// All counters: errors, PortXmitWait, traffic, and then details.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(crate) fn class(self) -> CounterClass {
                match self {
                    $(Self::$variant => CounterClass::$class,)*
                }
            }

            /// The value at which it sticks. In PortCountersExtended, all counters have 64 bits.
            pub(crate) fn basic_max(self) -> u64 {
                match self {
                    $(Self::$variant => (1 << $bits) - 1,)*
                }
            }

            /// Its name in the specification, and then any older one.
            fn names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$($name,)+],)*
                }
            }
        }
    };
}

counters! {
    /// Bad symbols on any lane.
    SymbolErrors: LinkError, 16 bits, "SymbolErrorCounter" "SymbolErrors";
    /// Times that the link trained again and stayed up.
    LinkRecoveries: LinkError, 8 bits, "LinkErrorRecoveryCounter" "LinkRecovers";
    /// Times that the link went down.
    LinkDowned: LinkError, 8 bits, "LinkDownedCounter" "LinkDowned";
    /// Packets that arrived damaged.
    RcvErrors: LinkError, 16 bits, "PortRcvErrors";
    /// Packets that an earlier hop marked as damaged.
    RcvRemotePhysicalErrors: Drop, 16 bits, "PortRcvRemotePhysicalErrors" "RcvRemotePhysErrors";
    /// Packets that the switch could not forward.
    RcvSwitchRelayErrors: Drop, 16 bits, "PortRcvSwitchRelayErrors" "RcvSwRelayErrors";
    /// Packets dropped because the port was down or congested.
    XmitDiscards: Drop, 16 bits, "PortXmitDiscards" "XmtDiscards";
    /// Packets not sent, for their P_Key.
    XmitConstraintErrors: Refusal, 8 bits, "PortXmitConstraintErrors" "XmtConstraintErrors";
    /// Packets refused, for their P_Key.
    RcvConstraintErrors: Refusal, 8 bits, "PortRcvConstraintErrors";
    /// Times that physical errors passed their limit.
    LinkIntegrityErrors: LinkError, 4 bits, "LocalLinkIntegrityErrors" "LinkIntegrityErrors";
    /// Times that buffer overruns passed their limit.
    BufferOverruns: LinkError, 4 bits, "ExcessiveBufferOverrunErrors" "ExcBufOverrunErrors";
    /// SMPs dropped for lack of room.
    Vl15Dropped: Drop, 16 bits, "VL15Dropped";
    /// Other MADs dropped for lack of room.
    Qp1Dropped: Drop, 16 bits, "QP1Dropped";
    /// Ticks in which the port had data but could not send. A tick's length depends on the device.
    XmitWait: Wait, 32 bits, "PortXmitWait" "XmtWait";
    /// Words of four octets sent.
    XmitData: Data, 32 bits, "PortXmitData" "XmtData";
    /// Words of four octets received.
    RcvData: Data, 32 bits, "PortRcvData";
    /// Packets sent.
    XmitPackets: Packets, 32 bits, "PortXmitPkts" "XmtPkts";
    /// Packets received.
    RcvPackets: Packets, 32 bits, "PortRcvPkts";
    /// Unicast packets sent.
    UnicastXmitPackets: CastPackets, 32 bits, "PortUnicastXmitPkts";
    /// Unicast packets received.
    UnicastRcvPackets: CastPackets, 32 bits, "PortUnicastRcvPkts";
    /// Multicast packets sent.
    MulticastXmitPackets: CastPackets, 32 bits, "PortMulticastXmitPkts";
    /// Multicast packets received.
    MulticastRcvPackets: CastPackets, 32 bits, "PortMulticastRcvPkts";
    /// Packets received with a bad CRC or other damage.
    LocalPhysicalErrors: Detail, 16 bits, "PortLocalPhysicalErrors";
    /// Packets received with a bad length, version or virtual lane.
    MalformedPacketErrors: Detail, 16 bits, "PortMalformedPacketErrors" "PortMalformedPktErrors";
    /// Packets received when there was no room.
    BufferOverrunErrors: Detail, 16 bits, "PortBufferOverrunErrors";
    /// Packets received for a LID with no route.
    DlidMappingErrors: Detail, 16 bits, "PortDLIDMappingErrors";
    /// Packets received whose service level has no virtual lane.
    VlMappingErrors: Detail, 16 bits, "PortVLMappingErrors";
    /// Packets received whose route leaves by the same port.
    LoopingErrors: Detail, 16 bits, "PortLoopingErrors";
    /// Packets discarded because the port was not Active.
    InactiveDiscards: Detail, 16 bits, "PortInactiveDiscards";
    /// Packets discarded as too large for the link.
    NeighborMtuDiscards: Detail, 16 bits, "PortNeighborMTUDiscards";
    /// Packets discarded after too long in the switch.
    LifetimeDiscards: Detail, 16 bits, "PortSwLifetimeLimitDiscards";
    /// Packets discarded after too long at the head of their queue.
    HoqLifetimeDiscards: Detail, 16 bits, "PortSwHOQLifetimeLimitDiscards";
}

impl Counter {
    /// Its name in the InfiniBand specification, such as `SymbolErrorCounter`.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The counters for which [`is_error`](Self::is_error) holds.
    pub fn errors() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(|counter| counter.is_error())
    }

    /// The counters for which [`is_link_error`](Self::is_link_error) holds.
    pub(crate) fn link_errors() -> impl Iterator<Item = Self> + Clone {
        Self::of_class(CounterClass::LinkError)
    }

    pub(crate) fn of_class(class: CounterClass) -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(move |counter| counter.class() == class)
    }

    /// Whether it counts faults or dropped packets. PortXmitWait and the details do not.
    pub fn is_error(self) -> bool {
        matches!(self.class(), CounterClass::LinkError | CounterClass::Drop | CounterClass::Refusal)
    }

    /// Whether it points to this port's own cable, and not to congestion, settings or another hop.
    pub fn is_link_error(self) -> bool {
        self.class() == CounterClass::LinkError
    }

    /// Whether it counts data or packets.
    pub fn is_traffic(self) -> bool {
        use CounterClass::{CastPackets, Data, Packets};
        matches!(self.class(), Data | Packets | CastPackets)
    }

    /// Whether it gives a reason for drops that an error counter has also counted.
    pub fn is_detail(self) -> bool {
        self.class() == CounterClass::Detail
    }

    fn is_named(self, text: &str) -> bool {
        // The stock tools also leave out "Port".
        let short = self.name().strip_prefix("Port");
        self.names().iter().chain(&short).any(|name| name.eq_ignore_ascii_case(text))
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Counter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        for &counter in Self::ALL {
            if counter.is_named(text.trim()) {
                return Ok(counter);
            }
        }
        let names = Self::errors().map(Self::name).collect::<Vec<_>>().join(", ");
        Err(Error::Invalid(format!("no counter is named {text:?}. The error counters are {names}")))
    }
}

/// What a counter held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Count {
    /// This many, since it was last cleared.
    Exact(u64),
    /// It is stuck at this, its maximum, and counts no more.
    Saturated(u64),
    /// The device does not have it.
    Unsupported,
    /// It was not asked for, or no answer came.
    NotRead,
    /// It [holds more than it can have counted](crate::Reading::is_impossible), and no other form of
    /// it was read.
    Impossible,
}

impl Count {
    /// The number that it shows, saturated or not.
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Exact(value) | Self::Saturated(value) => Some(value),
            Self::Unsupported | Self::NotRead | Self::Impossible => None,
        }
    }

    /// Whether it is stuck at its maximum.
    pub fn is_saturated(self) -> bool {
        matches!(self, Self::Saturated(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_counter_has_the_class_that_its_predicates_give() {
        let those = |test: fn(Counter) -> bool| Counter::ALL.iter().filter(|&&it| test(it)).count();
        let tests = [Counter::is_error, Counter::is_traffic, Counter::is_detail];
        assert_eq!(tests.map(those), [13, 8, 10]);
        assert!(tests.iter().all(|test| !test(Counter::XmitWait)));
        let link_errors: Vec<_> = Counter::link_errors().map(Counter::name).collect();
        assert_eq!(
            link_errors.join(" "),
            "SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors \
             LocalLinkIntegrityErrors ExcessiveBufferOverrunErrors"
        );
    }
}
