//! A simulator that answers MADs as a given fabric would.
//!
//! It exchanges real MAD bytes, so all of the library runs on it unchanged. Its clock is virtual:
//! timeouts and intervals take no real time.
//!
//! ```
//! use ibfabric::{Options, Scanner, sim::Simulator};
//!
//! let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
//! assert_eq!(fabric.to_string(), "3 switches, 36 CAs, 44 cables");
//! # Ok::<(), ibfabric::Error>(())
//! ```

mod defects;
pub(crate) mod demo;
mod faults;
mod kernel;
mod mailbox;
mod meters;
mod perf;
mod routing;
mod smp;
pub(crate) mod subnet;

#[cfg(test)]
mod tests;

use std::fmt;
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalDevice;
use rustc_hash::FxHashSet;

#[doc(hidden)]
pub use faults::{Faults, Faulty};
#[doc(hidden)]
pub use perf::Quirk;

use crate::model::Paths;
use crate::{Error, Fabric, Node, PortId, Result, Stat};
use defects::Defects;
use mailbox::Mailbox;
use meters::Meters;

/// A [`Transport`](ibmad::Transport) attached to one port of a simulated fabric.
///
/// What the fabric does not record, as a topology file does not record states, is made up as for a
/// healthy one. What was a gap does not answer.
pub struct Simulator {
    /// With every attribute filled in, but for the gaps.
    pub(crate) fabric: Fabric,
    local: PortId,
    paths: Paths,
    defects: Defects,
    meters: Meters,
    quirks: subnet::Quirks,
    mailbox: Mailbox,
    /// The class and transaction ID of each request that awaits its reply.
    in_flight: FxHashSet<(u8, u32)>,
    now: Duration,
    epoch: SystemTime,
    marks: usize,
}

impl Simulator {
    /// Attaches where the fabric was seen from, or else to its first node.
    pub fn new(fabric: Fabric) -> Result<Self> {
        let first = || fabric.nodes().flat_map(Node::end_ports).next();
        match fabric.local_port().or_else(first).map(|port| port.id()) {
            Some(local) => Ok(Self::attached(fabric, local)),
            None => Err(Error::Invalid("the fabric has no port to attach a simulator to".into())),
        }
    }

    /// Attaches to this port of a CA, or to the switch that it belongs to.
    pub fn attached(mut fabric: Fabric, port: PortId) -> Self {
        let local = fabric.port(port).end_port().id();
        fabric.make_up_attributes(local);
        fabric.origin.port = Some(local);
        Self {
            paths: Paths::from_port(fabric.port(local)),
            meters: Meters::of(&fabric),
            fabric,
            local,
            defects: Defects::default(),
            quirks: subnet::Quirks::default(),
            mailbox: Mailbox::default(),
            in_flight: FxHashSet::default(),
            now: Duration::ZERO,
            epoch: SystemTime::now(),
            marks: 0,
        }
    }

    /// The nodes that no chain of cables joins to the local port, and that nothing will find.
    pub fn out_of_reach(&self) -> impl Iterator<Item = Node<'_>> {
        self.fabric.nodes().filter(|&node| !self.paths.reaches(node))
    }

    /// The device that it is attached to, as [`Stat::read`] would give it.
    pub fn stat(&self) -> Stat {
        let (port, local) = (self.fabric.port(self.local), self.local());
        let mut device = LocalDevice::new(&local.device);
        (device.kind, device.model) = (port.node().kind(), "simulator".into());
        (device.node_guid, device.num_ports) = (port.node().guid(), port.number().min(1));
        device.system_guid = port.node().system_guid().unwrap_or_default();
        device.ports.push(local);
        Stat { devices: vec![device], ..Stat::default() }
    }

    /// How many MADs would have raised a real fabric's error counters, by leaving through a port
    /// that is down, or by going to a LID that cannot be reached or may not be talked to.
    #[doc(hidden)]
    pub fn marks(&self) -> usize {
        self.marks
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Simulator({}, from {})", self.fabric, self.fabric.port(self.local))
    }
}
