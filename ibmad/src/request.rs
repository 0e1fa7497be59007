//! A MAD and where it goes.

use std::fmt;

use crate::Address;
use crate::engine::EarlyRetry;
use crate::wire::{self, Class, DrPath, Guid, Lid, Mad, Method, PerfAttribute, SmpAttribute};

/// The node that an SMP is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The one at the end of a directed route. This works on any fabric.
    Path(DrPath),
    /// The one with a LID. This needs a routed fabric, and may not work on XDR.
    Lid(Lid),
}

impl From<DrPath> for Target {
    #[inline]
    fn from(path: DrPath) -> Self {
        Self::Path(path)
    }
}

impl From<Lid> for Target {
    #[inline]
    fn from(lid: Lid) -> Self {
        Self::Lid(lid)
    }
}

/// A MAD and where it goes. The client adds the transaction ID and any key.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Request {
    pub(crate) mad: Mad,
    pub(crate) address: Address,
    pub(crate) attempts: Option<u8>,
    pub(crate) early_retry: EarlyRetry,
    pub(crate) port_guid: Option<Guid>,
}

impl Request {
    /// A request of any class.
    #[inline]
    pub fn new(mad: Mad, address: Address) -> Self {
        Self { mad, address, attempts: None, early_retry: EarlyRetry::Never, port_guid: None }
    }

    /// A Get of a subnet management attribute.
    #[inline]
    pub fn get<A: SmpAttribute>(target: impl Into<Target>, modifier: u32) -> Self {
        match target.into() {
            Target::Path(path) => {
                Self::new(Mad::directed_get(&path, A::ID, modifier), Address::smi(Lid::PERMISSIVE))
            }
            Target::Lid(lid) => {
                let mad = Mad::new(Class::SMP_LID, 1, Method::GET, A::ID, modifier);
                Self::new(mad, Address::smi(lid))
            }
        }
    }

    /// A Get of a performance attribute. A switch's ports are all at the LID of its port 0.
    #[inline]
    pub fn perf<A: PerfAttribute>(lid: Lid, port: u8) -> Self {
        Self::new(Mad::perf_get(A::ID, port), Address::gsi(lid))
    }

    /// Sends it up to this many times, instead of as often as the client's options say.
    #[inline]
    pub fn attempts(self, attempts: u8) -> Self {
        Self { attempts: Some(attempts.max(1)), ..self }
    }

    /// Says when it may be sent again before its timeout has passed. By default, never.
    #[doc(hidden)]
    #[inline]
    pub fn early_retry(self, early_retry: EarlyRetry) -> Self {
        Self { early_retry, ..self }
    }

    /// Says whose its LID is, which decides its key and any global route header.
    #[doc(hidden)]
    #[inline]
    pub fn port_guid(self, port_guid: Option<Guid>) -> Self {
        Self { port_guid, ..self }
    }

    #[inline]
    pub(crate) fn class(&self) -> Class {
        self.mad.header().class()
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        wire::describe(self.mad.bytes()).fmt(f)?;
        match (self.class(), self.address.grh) {
            (Class::SMP_DIRECTED, _) => Ok(()),
            (_, Some(grh)) => write!(f, " at GID {}", grh.gid),
            (_, None) => write!(f, " at LID {}", self.address.lid),
        }
    }
}
