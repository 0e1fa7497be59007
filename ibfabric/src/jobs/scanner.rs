//! The owner of a local port.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ibmad::wire::Guid;
use ibmad::{Cancel, Client, Options};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::collect::{DiscoverOptions, Progress, Reporter, Sender, Sweeper, discover};
use crate::model::{Fabric, GuidSource, NameMap, Recorded};
use crate::sim::Simulator;

/// Owns a local port, and collects facts through it. It only reads, unless told to clear counters.
pub struct Scanner {
    pub(super) sender: Sender,
    pub(super) sweeper: Sweeper,
    /// What the simulator's fabric records, if it stands for a real one.
    pub(super) recorded: Option<Recorded>,
    pub(super) names: Arc<NameMap>,
    /// Those of the simulator's GUIDs that only stand in for a node's own.
    stand_ins: FxHashMap<Guid, GuidSource>,
}

impl Scanner {
    /// Opens a local port through libibumad: the one that the options name, or else the first
    /// InfiniBand port that can send SMPs. This usually needs root.
    pub fn open(options: Options) -> Result<Self> {
        Ok(Client::open(options)?.into())
    }

    /// Attaches to a simulator instead of a real port.
    pub fn simulate(simulator: Simulator, options: Options) -> Result<Self> {
        let recorded = simulator.recorded;
        let lacking = simulator.fabric.nodes().filter(|node| !node.is_guid_known());
        let stand_ins = lacking.map(|node| (node.guid(), node.data().guid_source)).collect();
        Ok(Self { recorded, stand_ins, ..Client::new(simulator, options)?.into() })
    }

    /// Names the nodes of each fabric that it discovers by this map.
    #[must_use]
    pub fn with_names(self, names: impl Into<Arc<NameMap>>) -> Self {
        Self { names: names.into(), ..self }
    }

    /// Calls `report` at each step of a long call, so it should return quickly.
    #[must_use]
    pub fn on_progress(mut self, report: impl FnMut(Progress) + Send + 'static) -> Self {
        self.sender.progress = Reporter::new(report);
        self
    }

    /// The flag that stops this scanner from another thread.
    pub fn cancel_handle(&self) -> Cancel {
        self.sender.client.cancel_handle()
    }

    /// The client underneath, for single MADs.
    pub fn client(&mut self) -> &mut Client {
        &mut self.sender.client
    }

    /// Finds every node and cable. What does not answer becomes a [gap](Fabric::gaps).
    pub fn discover(&mut self) -> Result<Fabric> {
        self.discover_with(&DiscoverOptions::default())
    }

    /// Like [`discover`](Self::discover), with options.
    pub fn discover_with(&mut self, options: &DiscoverOptions) -> Result<Fabric> {
        let fabric = discover(&mut self.sender, options)?;
        Ok(self.named(fabric))
    }

    /// Gives a fabric that was just explored the names and the stand-in GUIDs that go with it.
    pub(super) fn named(&self, mut fabric: Fabric) -> Fabric {
        for node in &mut fabric.nodes {
            node.guid_source = self.stand_ins.get(&node.guid).copied().unwrap_or(GuidSource::Node);
        }
        let fabric = fabric.with_names(self.names.clone());
        for gap in fabric.gaps() {
            tracing::debug!("gap: {}", gap.describe(&fabric));
        }
        fabric
    }

    /// Whether it simulates a real fabric, whose forwarding tables it does not have.
    pub(crate) fn makes_up_tables(&self) -> bool {
        self.recorded.is_some_and(|recorded| !recorded.tables)
    }

    /// Waits until `interval` has passed since `start`, by the transport's clock.
    pub(super) fn wait(&mut self, start: SystemTime, interval: Duration) -> Result<()> {
        let client = self.client();
        let passed = client.time().duration_since(start).unwrap_or_default();
        Ok(client.sleep(interval.saturating_sub(passed))?)
    }
}

impl From<Client> for Scanner {
    fn from(client: Client) -> Self {
        let sender = Sender { client, progress: Reporter::default() };
        let (sweeper, names, stand_ins) = Default::default();
        Self { sender, sweeper, recorded: None, names, stand_ins }
    }
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scanner").field(&self.sender.client).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fabric_says_that_it_is_simulated_however_its_scanner_was_made() {
        let mut scanner =
            Scanner::from(Client::new(Simulator::demo(), Options::default()).unwrap());
        assert!(scanner.discover().unwrap().origin().simulated);
    }
}
