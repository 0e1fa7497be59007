//! The datagram and the header that every class shares.

use std::fmt;

use zerocopy::big_endian::{U16, U32, U64};
use zerocopy::{FromBytes, IntoBytes};

use super::{Attribute, Status};

/// A management class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class(pub u8);

/// What a MAD does with its attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method(pub u8);

newtype_values!(Class, Method);

impl Class {
    /// Subnet management, routed by LID.
    pub const SMP_LID: Self = Self(0x01);
    /// Subnet management, by directed route.
    pub const SMP_DIRECTED: Self = Self(0x81);
    /// Subnet administration.
    pub const SA: Self = Self(0x03);
    /// Performance management.
    pub const PERF: Self = Self(0x04);
    /// The vendor class of `ibping`.
    pub const PING: Self = Self(0x32);

    /// Whether this is subnet management, which uses QP0 and has no flow control.
    #[inline]
    pub const fn is_smp(self) -> bool {
        matches!(self, Self::SMP_LID | Self::SMP_DIRECTED)
    }

    /// Whether MADs of this class name their vendor in bytes 37 to 39.
    pub(crate) const fn has_oui(self) -> bool {
        matches!(self.0, 0x30..=0x4f)
    }

    /// Where the attribute starts. In a class that is unknown here, after the common header.
    #[inline]
    pub const fn data_offset(self) -> usize {
        match self {
            Self::SMP_LID | Self::SMP_DIRECTED | Self::PERF => 64,
            Self::SA => 56,
            _ if self.has_oui() => 40,
            _ => size_of::<Header>(),
        }
    }
}

impl Method {
    /// Reads an attribute.
    pub const GET: Self = Self(0x01);
    /// Writes an attribute.
    pub const SET: Self = Self(0x02);
    /// Reads all the SA's records that match.
    pub const GET_TABLE: Self = Self(0x12);

    /// Whether this answers a request.
    #[inline]
    pub const fn is_response(self) -> bool {
        self.0 & 0x80 != 0
    }

    /// The method that answers this one.
    #[inline]
    pub const fn response(self) -> Self {
        match self {
            Self::SET => Self(Self::GET.0 | 0x80),
            _ => Self(self.0 | 0x80),
        }
    }
}

layout! {
    /// The first 24 bytes of every MAD.
    pub struct Header[24] {
        base_version: u8,
        class: u8,
        class_version: u8,
        method: u8,
        status: U16,
        class_specific: U16,
        tid: U64,
        attribute: U16,
        reserved: U16,
        modifier: U32,
    }
}

fields! {
    Header {
        /// The version of the MAD format, which is 1.
        base_version: u8 = base_version,
        /// The management class.
        class: Class = class,
        /// The version of the class.
        class_version: u8 = class_version,
        /// The method.
        method / set_method: Method = method,
        /// In a directed-route SMP, the hop pointer and then the hop count.
        class_specific / set_class_specific: u16 = class_specific,
        /// The transaction ID. Linux overwrites the upper half of a request's.
        tid / set_tid: u64 = tid,
        /// The attribute's ID.
        attribute / set_attribute: u16 = attribute,
        /// The attribute modifier: often a port or a block.
        modifier / set_modifier: u32 = modifier,
    }
}

/// Set in the status of a directed-route SMP that is on its way back.
const RETURNING: u16 = 0x8000;

impl Header {
    /// The header at the start of a message, unless that is too short.
    #[inline]
    pub fn of(message: &[u8]) -> Option<&Self> {
        Some(Self::ref_from_prefix(message).ok()?.0)
    }

    /// The status of a reply, without the direction bit of a directed route.
    #[inline]
    pub fn status(&self) -> Status {
        Status(self.status.get() & !self.direction_bit())
    }

    /// Whether this is a directed-route SMP on its way back.
    #[doc(hidden)]
    pub fn is_returning(&self) -> bool {
        self.status.get() & self.direction_bit() != 0
    }

    #[inline]
    fn direction_bit(&self) -> u16 {
        if self.class() == Class::SMP_DIRECTED { RETURNING } else { 0 }
    }
}

layout! {
    /// One management datagram of 256 bytes.
    pub struct Mad[256] {
        header: Header,
        body: [u8; 232],
    }
}

impl Mad {
    /// A MAD of any class, with a body of zeros.
    #[inline]
    pub fn new(class: Class, version: u8, method: Method, attribute: u16, modifier: u32) -> Self {
        let header = Header {
            base_version: 1,
            class: class.0,
            class_version: version,
            method: method.0,
            attribute: attribute.into(),
            modifier: modifier.into(),
            ..Header::default()
        };
        Self { header, body: [0; 232] }
    }

    /// The first 256 bytes of a message, with zeros for any that it lacks.
    pub fn from_bytes(message: &[u8]) -> Self {
        let mut mad = Self::default();
        let len = message.len().min(size_of::<Self>());
        mad.bytes_mut()[..len].copy_from_slice(&message[..len]);
        mad
    }

    /// The common header.
    #[inline]
    pub fn header(&self) -> &Header {
        &self.header
    }

    #[doc(hidden)]
    #[inline]
    pub fn header_mut(&mut self) -> &mut Header {
        &mut self.header
    }

    /// All 256 bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    /// All 256 bytes, to fill in a class that is unknown here.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.as_mut_bytes()
    }

    /// The bytes from [`Class::data_offset`] on.
    #[inline]
    pub fn data(&self) -> &[u8] {
        &self.bytes()[self.header.class().data_offset()..]
    }

    /// The bytes from [`Class::data_offset`] on, to fill in.
    #[inline]
    pub fn data_mut(&mut self) -> &mut [u8] {
        let offset = self.header.class().data_offset();
        &mut self.bytes_mut()[offset..]
    }

    /// This MAD with an attribute as its data.
    ///
    /// # Panics
    /// If the attribute is longer than the data of this MAD's class.
    #[inline]
    pub fn with(mut self, attribute: &impl Attribute) -> Self {
        let bytes = attribute.bytes();
        self.data_mut()[..bytes.len()].copy_from_slice(bytes);
        self
    }

    /// The reply to this request, with the same body.
    #[inline]
    #[doc(hidden)]
    pub fn reply(mut self, status: Status) -> Self {
        self.header.method = self.header.method().response().0;
        self.header.status.set(status.0 | self.header.direction_bit());
        self
    }

    /// The vendor, in a class that names one.
    pub fn oui(&self) -> Option<[u8; 3]> {
        let bytes = self.bytes();
        self.header.class().has_oui().then(|| [bytes[37], bytes[38], bytes[39]])
    }
}

/// Shows what [`describe`](super::describe) does, and so no keys.
impl fmt::Debug for Mad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mad({})", super::describe(self.bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn header_matches_literal_bytes() {
        let bytes =
            [1, 0x09, 3, 0x02, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0xab, 0xcd, 0, 0, 0, 0, 1, 2];
        let mut mad = Mad::new(Class(9), 3, Method::SET, 0xabcd, 0x102);
        mad.header_mut().set_tid(0x0102_0304_0506_0708);
        assert_eq!(mad.bytes()[..24], bytes);
        assert_eq!(Header::of(&bytes), Some(mad.header()));
        assert_eq!(Header::of(&bytes[..23]), None);
    }

    #[test]
    fn only_directed_routes_have_a_direction_bit() {
        let reply = Mad::new(Class::SMP_DIRECTED, 1, Method::GET, 0x11, 0).reply(Status(0x0c));
        assert_eq!(reply.bytes()[3..6], [0x81, 0x80, 0x0c]);
        assert_eq!(reply.header().status(), Status(0x0c));
        let reply = Mad::new(Class::SA, 2, Method::SET, 0x38, 0).reply(Status(0x8000));
        assert_eq!(reply.header().status(), Status(0x8000));
        assert_eq!(reply.header().method(), Method(0x81));
    }
}
