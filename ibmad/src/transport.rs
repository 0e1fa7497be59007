//! The one interface between the client and a port, real or simulated.

use std::time::{Duration, SystemTime};
use std::{fmt, io};

use crate::umad::LocalPort;
use crate::wire::{Gid, Lid, Mad};

/// Where a MAD goes, or came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// The other port's LID; [`Lid::PERMISSIVE`] for a directed route.
    pub lid: Lid,
    /// Its queue pair: 0 for SMPs, otherwise 1 unless redirected.
    pub qp: u32,
    /// That queue pair's Q_Key.
    pub qkey: u32,
    /// The service level. The client fills in its own for `None`.
    pub sl: Option<u8>,
    /// The entry of the local P_Key table. The client fills in its own for `None`.
    pub pkey_index: Option<u16>,
    /// Which of the local port's 2^LMC LIDs is used.
    pub path_bits: u8,
    /// The global route header, if there is one.
    pub grh: Option<Grh>,
}

impl Address {
    /// The subnet management agent at a LID.
    #[inline]
    pub const fn smi(lid: Lid) -> Self {
        Self { lid, qp: 0, qkey: 0, sl: Some(0), pkey_index: Some(0), path_bits: 0, grh: None }
    }

    /// The agents of all other classes at a LID.
    #[inline]
    pub const fn gsi(lid: Lid) -> Self {
        Self { lid, qp: 1, qkey: 0x8001_0000, sl: None, pkey_index: None, path_bits: 0, grh: None }
    }

    /// This address with a global route header.
    pub const fn with_grh(self, grh: Grh) -> Self {
        Self { grh: Some(grh), ..self }
    }
}

/// A global route header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grh {
    /// The other port's GID.
    pub gid: Gid,
    /// The entry of the local GID table.
    pub gid_index: u8,
    /// The most routers on the way.
    pub hop_limit: u8,
    /// The traffic class.
    pub traffic_class: u8,
    /// The flow label.
    pub flow_label: u32,
}

impl Grh {
    /// A header from the local port's first GID to this one.
    pub const fn new(gid: Gid) -> Self {
        Self { gid, gid_index: 0, hop_limit: 255, traffic_class: 0, flow_label: 0 }
    }
}

/// What a [`Transport`] received.
#[derive(Clone, Copy)]
#[doc(hidden)]
#[non_exhaustive]
pub struct Received<'a> {
    /// The sender.
    pub from: Address,
    /// The message, reassembled if it came in segments.
    pub message: &'a [u8],
    /// Whether this is a request of ours that got no reply. Only its header is sure to be here.
    pub timed_out: bool,
    /// When it was read, on the transport's clock.
    pub at: Duration,
}

impl<'a> Received<'a> {
    pub const fn new(from: Address, message: &'a [u8], timed_out: bool, at: Duration) -> Self {
        Self { from, message, timed_out, at }
    }
}

/// Describes the message, and so shows no keys.
impl fmt::Debug for Received<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Received")
            .field("from", &self.from)
            .field("message", &Mad::from_bytes(self.message))
            .field("timed_out", &self.timed_out)
            .field("at", &self.at)
            .finish()
    }
}

/// Keeps [`Transport`] closed to all but ibfabric's crates.
pub trait Sealed {}

/// A port that sends and receives MADs, and tells the time.
///
/// [`UmadTransport`](crate::umad::UmadTransport) is a real one, and `ibfabric`'s simulator is
/// another. Other crates can only hand one to a [`Client`](crate::Client): its methods are not
/// part of the interface.
pub trait Transport: Sealed + Send {
    /// The port as it is now.
    #[doc(hidden)]
    fn local_port(&mut self) -> io::Result<LocalPort>;

    /// Sends one message, once. A request needs a nonzero `timeout`, or its reply is discarded; a
    /// reply takes zero. [`io::ErrorKind::InvalidInput`] refuses this message alone.
    #[doc(hidden)]
    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()>;

    /// Waits for a message until [`now`](Self::now) reaches `deadline`.
    #[doc(hidden)]
    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>>;

    /// From now on, also receives requests of the class, version, vendor and method of `like`.
    #[doc(hidden)]
    fn serve(&mut self, like: &Mad) -> io::Result<()>;

    /// The time since [`epoch`](Self::epoch), which never goes back.
    #[doc(hidden)]
    fn now(&self) -> Duration;

    /// When the transport was made.
    #[doc(hidden)]
    fn epoch(&self) -> SystemTime;

    /// Gives back a device that has failed. Until [`reopen`](Self::reopen), it only tells the time.
    #[doc(hidden)]
    fn close(&mut self) {}

    /// Opens the same port again, if it was closed.
    #[doc(hidden)]
    fn reopen(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Whether it is known not to be a real port.
    #[doc(hidden)]
    fn is_simulated(&self) -> bool {
        false
    }
}
