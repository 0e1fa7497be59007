//! The keys of a protected fabric.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::Request;
use crate::wire::{DrPath, Guid, Lid};

/// The keys of one management class, port by port. `ibfabric::format` reads them from a subnet
/// manager's files. `Debug` shows none of them.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Keys {
    /// For the ports that have none of their own.
    #[doc(hidden)]
    pub shared: Option<u64>,
    /// By port GUID.
    #[doc(hidden)]
    pub own: FxHashMap<Guid, u64>,
    /// The port GUID at the far end of each cable, by that of the near end and its port's number.
    #[doc(hidden)]
    pub neighbors: FxHashMap<(Guid, u8), Guid>,
    /// The port GUID of each LID.
    #[doc(hidden)]
    pub owners: FxHashMap<Lid, Guid>,
}

impl Keys {
    /// The key for a request that leaves the port with the GUID `local`.
    pub(crate) fn of(&self, request: &Request, local: Guid) -> Option<u64> {
        let guid = match request.mad.path() {
            Some(path) => self.follow(&path, local),
            None => request.port_guid.or(self.owners.get(&request.address.lid).copied()),
        };
        guid.and_then(|guid| self.own.get(&guid).copied()).or(self.shared)
    }

    /// The very first SMP to a device needs its key, and so cannot ask it for its GUID.
    fn follow(&self, path: &DrPath, local: Guid) -> Option<Guid> {
        let mut guid = local;
        for &exit in path.ports() {
            guid = *self.neighbors.get(&(guid, exit))?;
        }
        Some(guid)
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}
