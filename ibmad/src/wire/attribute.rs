//! What attributes have in common, and which class each belongs to.

use std::fmt::Debug;

use zerocopy::{FromBytes, IntoBytes};

/// The payload of a MAD.
///
/// To ask for an attribute that this crate does not know, implement this and the trait of its class:
///
/// ```no_run
/// use ibmad::wire::{Attribute, DrPath, SmpAttribute};
///
/// /// The virtual lane of each service level, in four bits.
/// #[derive(Clone, Copy, Debug, Default)]
/// struct SlToVl([u8; 8]);
///
/// impl Attribute for SlToVl {
///     const ID: u16 = 0x0017;
///     const NAME: &str = "SLtoVLMappingTable";
///
///     fn decode(bytes: &[u8]) -> Option<Self> {
///         Some(Self(*bytes.first_chunk()?))
///     }
///
///     fn bytes(&self) -> &[u8] {
///         &self.0
///     }
/// }
///
/// impl SmpAttribute for SlToVl {}
///
/// let mut client = ibmad::Client::open(ibmad::Options::default())?;
/// let table: SlToVl = client.get(DrPath::LOCAL, 0)?;
/// println!("SL 0 uses VL {}", table.0[0] >> 4);
/// # Ok::<(), ibmad::Error>(())
/// ```
pub trait Attribute: Copy + Debug + Default + 'static {
    /// The attribute's ID within its class.
    const ID: u16;
    /// The attribute's name in the InfiniBand specification.
    const NAME: &'static str;

    /// Reads the attribute from the start of `bytes`, unless they are too few.
    fn decode(bytes: &[u8]) -> Option<Self>;

    /// The attribute as it is on the wire. Every value has the same length.
    fn bytes(&self) -> &[u8];
}

/// An attribute of subnet management, read with [`Client::get`](crate::Client::get).
pub trait SmpAttribute: Attribute {}

/// An attribute of performance management, read with [`Client::perf`](crate::Client::perf).
pub trait PerfAttribute: Attribute {}

/// A record of subnet administration, read with [`Client::sa`](crate::Client::sa).
pub trait SaRecord: Attribute {}

macro_rules! attributes {
    ($class:ident: $($name:ident = $id:literal $label:literal,)*) => {$(
        impl $class for super::$name {}
        impl Attribute for super::$name {
            const ID: u16 = $id;
            const NAME: &'static str = $label;

            #[inline]
            fn decode(bytes: &[u8]) -> Option<Self> {
                Some(Self::read_from_prefix(bytes).ok()?.0)
            }

            #[inline]
            fn bytes(&self) -> &[u8] {
                self.as_bytes()
            }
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
    PortInfoExtended = 0x0033 "PortInfoExtended",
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
