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

// A request passes through these in turn.
mod kernel;
mod routing;

// The agents, one for each class of MAD. They leave what a section collects to its answerer.
mod perf;
mod ping;
mod sa;
mod sections;
mod smp;

// What they answer from, and what can go wrong.
mod ageing;
mod defects;
pub(crate) mod demo;
mod equipment;
mod faults;
mod mailbox;
mod meters;
mod script;
mod tables;
mod up_down;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalDevice;
use rustc_hash::FxHashSet;

#[doc(hidden)]
pub use faults::{Faults, Faulty};
#[doc(hidden)]
pub use perf::Quirk;
#[doc(hidden)]
pub use script::Incident;

use crate::error::{Error, Result};
use crate::model::{Fabric, Node, Paths, Port, PortId, Recorded, Stat};
use defects::Defects;
use kernel::Transaction;
use mailbox::Mailbox;
use meters::Meters;
use perf::PerfAgents;
use tables::MadeUpTables;

/// A [`Transport`](ibmad::Transport) attached to one port of a simulated fabric.
///
/// What the fabric does not record, as a topology file does not record states, is made up as for a
/// healthy one. What was a gap does not answer. A MAD with a LID goes there and back by the
/// forwarding tables.
pub struct Simulator {
    /// With every attribute filled in, but for the gaps.
    pub(crate) fabric: Fabric,
    /// What it did not have to make up, if the fabric was a saved or a discovered one.
    pub(crate) recorded: Option<Recorded>,
    local: PortId,
    /// From the local port.
    paths: Paths,
    /// `None` until an entry is needed that the fabric does not record.
    tables: Mutex<Option<MadeUpTables>>,
    defects: Defects,
    meters: Meters,
    perf_agents: PerfAgents,
    mailbox: Mailbox,
    /// The requests that await their replies.
    in_flight: FxHashSet<Transaction>,
    /// The virtual time since the epoch.
    now: Duration,
    epoch: SystemTime,
    marks: usize,
    /// What is yet to happen, and when.
    script: VecDeque<(Duration, Incident)>,
    has_device: bool,
    /// Whether the local port was opened since its device last came.
    is_open: bool,
}

impl Simulator {
    /// Attaches where the fabric was seen from, or else to its first node.
    pub fn new(fabric: Fabric) -> Result<Self> {
        let Some(local) = fabric.local_port().or(fabric.end_ports().next()).map(Port::id) else {
            return Err(Error::Invalid("the fabric has no port to attach a simulator to".into()));
        };
        Ok(Self::attached(fabric, local))
    }

    /// Attaches to this port of a CA, or to the switch that it belongs to.
    pub fn attached(mut fabric: Fabric, port: PortId) -> Self {
        let local = fabric.port(port).end_port().id();
        let recorded = fabric.recorded();
        fabric.make_up_attributes(local);
        fabric.origin.port = Some(local);
        Self {
            paths: Paths::from_port(fabric.port(local)),
            tables: Mutex::default(),
            meters: Meters::of(&fabric),
            perf_agents: PerfAgents::of(&fabric),
            fabric,
            recorded,
            local,
            defects: Defects::default(),
            mailbox: Mailbox::default(),
            in_flight: FxHashSet::default(),
            now: Duration::ZERO,
            epoch: SystemTime::now(),
            marks: 0,
            script: VecDeque::new(),
            has_device: true,
            is_open: true,
        }
    }

    /// The nodes that no chain of cables joins to the local port, and that nothing will find.
    pub fn out_of_reach(&self) -> impl Iterator<Item = Node<'_>> {
        self.fabric.nodes().filter(|&node| !self.paths.reaches(node))
    }

    /// The device that it is attached to, as [`Stat::read`] would give it.
    pub fn stat(&self) -> Stat {
        let port = self.fabric.port(self.local);
        let local = self.as_local_port();
        let mut device = LocalDevice::new(&local.device);
        device.kind = port.node().kind();
        device.model = "simulator".into();
        device.node_guid = port.node().guid();
        device.system_guid = port.node().system_guid().unwrap_or_default();
        // Only the attached port is shown, and a switch's port 0 does not count as one.
        device.num_ports = if port.number() == 0 { 0 } else { 1 };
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
