//! A port's counters by name, and what one can hold.

use std::fmt;
use std::str::FromStr;

use crate::Error;

macro_rules! counters {
    ($($(#[$doc:meta])* $variant:ident $name:literal $($old:literal)*,)*) => {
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

            fn names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$name, $($old,)*],)*
                }
            }
        }
    };
}

counters! {
    /// Bad symbols on any lane.
    SymbolErrors "SymbolErrorCounter" "SymbolErrors",
    /// Times that the link trained again and stayed up.
    LinkRecoveries "LinkErrorRecoveryCounter" "LinkRecovers",
    /// Times that the link went down.
    LinkDowned "LinkDownedCounter" "LinkDowned",
    /// Packets that arrived damaged.
    RcvErrors "PortRcvErrors",
    /// Packets that an earlier hop marked as damaged.
    RcvRemotePhysicalErrors "PortRcvRemotePhysicalErrors" "RcvRemotePhysErrors",
    /// Packets that the switch could not forward.
    RcvSwitchRelayErrors "PortRcvSwitchRelayErrors" "RcvSwRelayErrors",
    /// Packets dropped because the port was down or congested.
    XmitDiscards "PortXmitDiscards" "XmtDiscards",
    /// Packets not sent, for their P_Key.
    XmitConstraintErrors "PortXmitConstraintErrors" "XmtConstraintErrors",
    /// Packets refused, for their P_Key.
    RcvConstraintErrors "PortRcvConstraintErrors",
    /// Times that physical errors passed their limit.
    LinkIntegrityErrors "LocalLinkIntegrityErrors" "LinkIntegrityErrors",
    /// Times that buffer overruns passed their limit.
    BufferOverruns "ExcessiveBufferOverrunErrors" "ExcBufOverrunErrors",
    /// SMPs dropped for lack of room.
    Vl15Dropped "VL15Dropped",
    /// Other MADs dropped for lack of room.
    Qp1Dropped "QP1Dropped",
    /// Ticks in which the port had data but could not send. A tick's length depends on the device.
    XmitWait "PortXmitWait" "XmtWait",
    /// Words of four octets sent.
    XmitData "PortXmitData" "XmtData",
    /// Words of four octets received.
    RcvData "PortRcvData",
    /// Packets sent.
    XmitPackets "PortXmitPkts" "XmtPkts",
    /// Packets received.
    RcvPackets "PortRcvPkts",
    /// Unicast packets sent.
    UnicastXmitPackets "PortUnicastXmitPkts",
    /// Unicast packets received.
    UnicastRcvPackets "PortUnicastRcvPkts",
    /// Multicast packets sent.
    MulticastXmitPackets "PortMulticastXmitPkts",
    /// Multicast packets received.
    MulticastRcvPackets "PortMulticastRcvPkts",
    /// Packets received with a bad CRC or other damage.
    LocalPhysicalErrors "PortLocalPhysicalErrors",
    /// Packets received with a bad length, version or virtual lane.
    MalformedPacketErrors "PortMalformedPacketErrors" "PortMalformedPktErrors",
    /// Packets received when there was no room.
    BufferOverrunErrors "PortBufferOverrunErrors",
    /// Packets received for a LID with no route.
    DlidMappingErrors "PortDLIDMappingErrors",
    /// Packets received whose service level has no virtual lane.
    VlMappingErrors "PortVLMappingErrors",
    /// Packets received whose route leaves by the same port.
    LoopingErrors "PortLoopingErrors",
    /// Packets discarded because the port was not Active.
    InactiveDiscards "PortInactiveDiscards",
    /// Packets discarded as too large for the link.
    NeighborMtuDiscards "PortNeighborMTUDiscards",
    /// Packets discarded after too long in the switch.
    LifetimeDiscards "PortSwLifetimeLimitDiscards",
    /// Packets discarded after too long at the head of their queue.
    HoqLifetimeDiscards "PortSwHOQLifetimeLimitDiscards",
}

impl Counter {
    /// Its name in the InfiniBand specification, such as `SymbolErrorCounter`.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The counters for which [`is_error`](Self::is_error) holds.
    pub fn errors() -> impl Iterator<Item = Self> + Clone {
        Self::ALL[..Self::XmitWait as usize].iter().copied()
    }

    /// Whether it counts faults or dropped packets. PortXmitWait and the details do not.
    pub fn is_error(self) -> bool {
        self < Self::XmitWait
    }

    /// Whether it points to this port's own cable, and not to congestion, settings or another hop.
    pub fn is_link_error(self) -> bool {
        self <= Self::RcvErrors || matches!(self, Self::LinkIntegrityErrors | Self::BufferOverruns)
    }

    /// Whether it counts data or packets.
    pub fn is_traffic(self) -> bool {
        (Self::XmitData..=Self::MulticastRcvPackets).contains(&self)
    }

    /// Whether it gives a reason for drops that an error counter has also counted.
    pub fn is_detail(self) -> bool {
        self >= Self::LocalPhysicalErrors
    }

    /// The value at which it sticks, except in PortCountersExtended.
    pub(crate) fn narrow_max(self) -> u64 {
        match self {
            Self::LinkIntegrityErrors | Self::BufferOverruns => 0xf,
            Self::LinkRecoveries | Self::LinkDowned => 0xff,
            Self::XmitConstraintErrors | Self::RcvConstraintErrors => 0xff,
            _ if self.is_error() || self.is_detail() => 0xffff,
            _ => 0xffff_ffff,
        }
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
        let is_named = |counter: &&Self| {
            let short = counter.name().strip_prefix("Port");
            counter.names().iter().chain(&short).any(|name| name.eq_ignore_ascii_case(text.trim()))
        };
        Self::ALL.iter().find(is_named).copied().ok_or_else(|| {
            let names: Vec<_> = Self::errors().map(Self::name).collect();
            let names = names.join(", ");
            Error::Invalid(format!("no counter is named {text:?}. The error counters are {names}"))
        })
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
}

impl Count {
    /// The number that it shows, saturated or not.
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Exact(value) | Self::Saturated(value) => Some(value),
            Self::Unsupported | Self::NotRead => None,
        }
    }

    /// Whether it is stuck at its maximum.
    pub fn is_saturated(self) -> bool {
        matches!(self, Self::Saturated(_))
    }
}
