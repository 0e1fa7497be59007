//! What attributes have in common, and which class each belongs to.

use std::fmt::Debug;

use zerocopy::{FromBytes, Immutable, IntoBytes};

mod sealed {
    pub trait Layout: super::FromBytes + super::IntoBytes + super::Immutable {}
}
pub(crate) use sealed::Layout;

/// The payload of a MAD.
pub trait Attribute: Layout + Copy + Debug + Default + 'static {
    /// The attribute's ID within its class.
    const ID: u16;
    /// The attribute's name in the InfiniBand specification.
    const NAME: &'static str;

    /// Reads the attribute from the start of `bytes`, unless they are too few.
    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        Some(Self::read_from_prefix(bytes).ok()?.0)
    }

    /// The attribute as it is on the wire.
    #[inline]
    fn bytes(&self) -> &[u8] {
        self.as_bytes()
    }
}

/// An attribute of subnet management, read with [`Client::get`](crate::Client::get).
pub trait SmpAttribute: Attribute {}

/// An attribute of performance management, read with [`Client::perf`](crate::Client::perf).
pub trait PerfAttribute: Attribute {}

/// A record of subnet administration, read with [`Client::sa`](crate::Client::sa).
pub trait SaRecord: Attribute {}

macro_rules! attributes {
    ($class:ident: $($name:ident = $id:literal $label:literal,)*) => {$(
        impl Layout for super::$name {}
        impl $class for super::$name {}
        impl Attribute for super::$name {
            const ID: u16 = $id;
            const NAME: &'static str = $label;
        }
    )*};
}

attributes! {
    SmpAttribute:
    NodeDescription = 0x0010 "NodeDescription",
    NodeInfo = 0x0011 "NodeInfo",
    SwitchInfo = 0x0012 "SwitchInfo",
    PortInfo = 0x0015 "PortInfo",
    PKeyBlock = 0x0016 "P_KeyTable",
    ForwardingBlock = 0x0019 "LinearForwardingTable",
    SmInfo = 0x0020 "SMInfo",
    MlnxExtPortInfo = 0xff90 "MlnxExtPortInfo",
}

attributes! {
    PerfAttribute:
    ClassPortInfo = 0x0001 "ClassPortInfo",
    PortCounters = 0x0012 "PortCounters",
    PortRcvErrorDetails = 0x0015 "PortRcvErrorDetails",
    PortXmitDiscardDetails = 0x0016 "PortXmitDiscardDetails",
    PortCountersExtended = 0x001d "PortCountersExtended",
}

attributes! {
    SaRecord:
    NodeRecord = 0x0011 "NodeRecord",
    PathRecord = 0x0035 "PathRecord",
    McMemberRecord = 0x0038 "MCMemberRecord",
}
