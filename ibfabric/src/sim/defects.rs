//! What can be wrong with a simulated fabric. These knobs are for tests, and may change.

use std::time::Duration;

use ibmad::wire::Class;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulator;
use super::routing::Trip;
use crate::{Fabric, Guid, NodeId, Port, PortId};

/// How long an SMP stays in a node's buffer.
const TIME_IN_BUFFER: Duration = Duration::from_micros(25);

pub(super) struct Defects {
    random: fastrand::Rng,
    lossy_nodes: FxHashMap<NodeId, f64>,
    lossy_cables: FxHashMap<PortId, f64>,
    flapping: FxHashMap<PortId, Duration>,
    inventors: FxHashSet<NodeId>,
    pub(super) m_key: Option<u64>,
    vl15_buffers: Option<usize>,
    /// When each SMP in a node's buffer leaves it.
    buffered: FxHashMap<NodeId, Vec<Duration>>,
}

impl Default for Defects {
    fn default() -> Self {
        Self {
            random: fastrand::Rng::with_seed(0),
            lossy_nodes: FxHashMap::default(),
            lossy_cables: FxHashMap::default(),
            flapping: FxHashMap::default(),
            inventors: FxHashSet::default(),
            m_key: None,
            vl15_buffers: None,
            buffered: FxHashMap::default(),
        }
    }
}

impl Defects {
    /// Whether a request and its reply both get through.
    pub(super) fn survives(
        &mut self,
        fabric: &Fabric,
        trip: &Trip,
        class: Class,
        now: Duration,
    ) -> bool {
        let entered = |&exit: &PortId| Some(fabric.port(exit).peer()?.node().id());
        let nodes = trip.exits.iter().filter_map(|exit| self.lossy_nodes.get(&entered(exit)?));
        let cables = trip.exits.iter().filter_map(|exit| self.lossy_cables.get(exit));
        if nodes.chain(cables).any(|&share| self.random.f64() < share) {
            return false;
        }
        let Some(room) = self.vl15_buffers.filter(|_| class.is_smp()) else { return true };
        let buffer = self.buffered.entry(fabric.port(trip.arrival).node().id()).or_default();
        buffer.retain(|&leaves| leaves > now);
        let fits = buffer.len() < room;
        buffer.extend(fits.then_some(now + TIME_IN_BUFFER));
        fits
    }

    pub(super) fn is_down(&self, port: Port<'_>, now: Duration) -> bool {
        let period = self.flapping.get(&port.id());
        period.is_some_and(|period| now.as_nanos() / period.as_nanos() % 2 == 1)
    }

    pub(super) fn invented_guid(&mut self, node: NodeId) -> Option<Guid> {
        self.inventors.contains(&node).then(|| Guid(self.random.u64(1..)))
    }
}

#[doc(hidden)]
impl Simulator {
    /// Seeds the losses and the invented GUIDs.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.defects.random.seed(seed);
        self
    }

    /// Loses this share, from 0 to 1, of the requests to or through a node.
    pub fn lose_at(&mut self, node: NodeId, share: f64) -> &mut Self {
        self.defects.lossy_nodes.insert(node, share);
        self
    }

    /// Loses this share, from 0 to 1, of the requests over a port's cable.
    pub fn lose_on(&mut self, port: PortId, share: f64) -> &mut Self {
        let ends = self.both_ends(port);
        self.defects.lossy_cables.extend(ends.map(|end| (end, share)));
        self
    }

    /// Has a port's link up for this long, then down for as long, and so on.
    pub fn flap(&mut self, port: PortId, period: Duration) -> &mut Self {
        let ends = self.both_ends(port);
        self.defects.flapping.extend(ends.map(|end| (end, period.max(Duration::from_nanos(1)))));
        self
    }

    /// Has a node give another GUID in each NodeInfo.
    pub fn invent_guids(&mut self, node: NodeId) -> &mut Self {
        self.defects.inventors.insert(node);
        self
    }

    /// Has every node ignore SMPs that lack this M_Key.
    pub fn protect(&mut self, m_key: u64) -> &mut Self {
        self.defects.m_key = Some(m_key);
        self
    }

    /// Has every node drop the SMPs that arrive while it holds this many.
    pub fn limit_vl15(&mut self, buffers: usize) -> &mut Self {
        self.defects.vl15_buffers = Some(buffers);
        self
    }

    fn both_ends(&self, port: PortId) -> [PortId; 2] {
        [port, self.fabric.port(port).peer().map_or(port, Port::id)]
    }
}
