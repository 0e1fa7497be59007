//! What can be wrong with a simulated fabric. These knobs are for tests, and may change.

use std::time::Duration;

use ibmad::wire::{Guid, Lid};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulator;
use super::routing::Trip;
use crate::model::{Fabric, NodeId, Port, PortId};

/// How long an SMP stays in a node's buffer.
const TIME_IN_BUFFER: Duration = Duration::from_micros(25);

pub(super) struct Defects {
    random: fastrand::Rng,
    /// The share of requests that is lost at each.
    lossy_nodes: FxHashMap<NodeId, f64>,
    /// The same, by the port at either end.
    lossy_cables: FxHashMap<PortId, f64>,
    slow_nodes: FxHashMap<NodeId, SlowAgent>,
    /// For how long each is up, and then down.
    flapping: FxHashMap<PortId, Duration>,
    unstable_guids: FxHashSet<NodeId>,
    /// Entries of forwarding tables that a subnet manager would not have made.
    pub(super) misroutes: FxHashMap<(NodeId, Lid), u8>,
    pub(super) without_ipoib: FxHashSet<PortId>,
    m_key: Option<u64>,
    /// Whether each port's M_Key is that one XOR its GUID.
    has_key_per_port: bool,
    /// Each port's key for PerfMgt is this XOR its GUID.
    pub(super) pm_key: Option<u64>,
    /// What every device wants in the vendor class.
    pub(super) vs_key: Option<u64>,
    /// By LID, the only service level that gets there.
    pub(super) path_sls: FxHashMap<Lid, u8>,
    pub(super) hides_speeds: bool,
    vl15_buffers: Option<usize>,
    /// When each SMP in a node's buffer leaves it.
    buffered: FxHashMap<NodeId, Vec<Duration>>,
}

/// A management processor that answers one request after another.
struct SlowAgent {
    time_per_request: Duration,
    busy_until: Duration,
}

impl Default for Defects {
    fn default() -> Self {
        Self {
            random: fastrand::Rng::with_seed(0),
            lossy_nodes: FxHashMap::default(),
            lossy_cables: FxHashMap::default(),
            slow_nodes: FxHashMap::default(),
            flapping: FxHashMap::default(),
            unstable_guids: FxHashSet::default(),
            misroutes: FxHashMap::default(),
            without_ipoib: FxHashSet::default(),
            m_key: None,
            has_key_per_port: false,
            pm_key: None,
            vs_key: None,
            path_sls: FxHashMap::default(),
            hides_speeds: false,
            vl15_buffers: None,
            buffered: FxHashMap::default(),
        }
    }
}

impl Defects {
    /// Draws whether a request is lost, or its reply is. A node or a cable that both pass gets one
    /// draw.
    pub(super) fn draw_loss(&mut self, fabric: &Fabric, trip: &Trip) -> bool {
        if self.lossy_nodes.is_empty() && self.lossy_cables.is_empty() {
            return false;
        }
        let far_node = |exit: PortId| Some(fabric.port(exit).peer()?.node().id());
        let mut nodes: Vec<_> = trip.exits.iter().filter_map(|&exit| far_node(exit)).collect();
        let mut cables = trip.exits.clone();
        for exit in trip.back.iter().flatten().map(|&exit| fabric.port(exit)) {
            if !nodes.contains(&exit.node().id()) {
                nodes.push(exit.node().id());
            }
            if !exit.with_peer().any(|end| cables.contains(&end.id())) {
                cables.push(exit.id());
            }
        }

        let at_nodes = nodes.iter().filter_map(|node| self.lossy_nodes.get(node));
        let on_cables = cables.iter().filter_map(|exit| self.lossy_cables.get(exit));
        at_nodes.chain(on_cables).any(|&share| self.random.f64() < share)
    }

    /// Puts an SMP in a node's buffer, and says whether there was room. VL15 has no flow control,
    /// so an SMP that finds none is dropped.
    pub(super) fn try_buffer_smp(&mut self, node: NodeId, now: Duration) -> bool {
        let Some(room) = self.vl15_buffers else { return true };
        let buffer = self.buffered.entry(node).or_default();
        buffer.retain(|&leaves_at| leaves_at > now);
        if buffer.len() >= room {
            return false;
        }
        buffer.push(now + TIME_IN_BUFFER);
        true
    }

    /// How much later than a healthy one a node answers a request that arrives now.
    pub(super) fn queue_at(&mut self, node: NodeId, now: Duration) -> Duration {
        let Some(agent) = self.slow_nodes.get_mut(&node) else { return Duration::ZERO };
        agent.busy_until = agent.busy_until.max(now) + agent.time_per_request;
        agent.busy_until - now
    }

    /// Whether a port flaps, and is down at present.
    pub(super) fn is_down(&self, port: Port<'_>, now: Duration) -> bool {
        let Some(period) = self.flapping.get(&port.id()) else { return false };
        let periods = now.as_nanos() / period.as_nanos();
        periods % 2 == 1
    }

    /// The M_Key that a port demands, if any.
    pub(super) fn m_key_of(&self, port: Port<'_>) -> Option<u64> {
        let key = self.m_key?;
        Some(if self.has_key_per_port { key ^ port.guid()?.0 } else { key })
    }

    /// Another GUID each time, if a node invents them.
    pub(super) fn invent_guid(&mut self, node: NodeId) -> Option<Guid> {
        if !self.unstable_guids.contains(&node) {
            return None;
        }
        Some(Guid(self.random.u64(1..)))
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
        for end in self.fabric.port(port).with_peer() {
            self.defects.lossy_cables.insert(end.id(), share);
        }
        self
    }

    /// Has a node take this long over each request that is meant for it, one after another.
    pub fn slow_down(&mut self, node: NodeId, time_per_request: Duration) -> &mut Self {
        let agent = SlowAgent { time_per_request, busy_until: Duration::ZERO };
        self.defects.slow_nodes.insert(node, agent);
        self
    }

    /// Has a port's link up for this long, then down for as long, and so on.
    pub fn flap(&mut self, port: PortId, period: Duration) -> &mut Self {
        // The time is divided by it.
        let period = period.max(Duration::from_nanos(1));
        for end in self.fabric.port(port).with_peer() {
            self.defects.flapping.insert(end.id(), period);
        }
        self
    }

    /// Has a node give another GUID in each NodeInfo.
    pub fn invent_guids(&mut self, node: NodeId) -> &mut Self {
        self.defects.unstable_guids.insert(node);
        self
    }

    /// Has every node ignore SMPs that lack this M_Key.
    pub fn protect(&mut self, m_key: u64) -> &mut Self {
        self.defects.m_key = Some(m_key);
        self
    }

    /// The same with a key for each port, which is this one XOR the port's GUID.
    pub fn protect_each(&mut self, seed: u64) -> &mut Self {
        self.defects.has_key_per_port = true;
        self.protect(seed)
    }

    /// Has each port but the local one ignore PerfMgt MADs that lack this key XOR its GUID.
    pub fn protect_counters(&mut self, seed: u64) -> &mut Self {
        self.defects.pm_key = Some(seed);
        self
    }

    /// Has each device ignore MADs of the vendor class that lack this key.
    pub fn protect_vendor_class(&mut self, key: u64) -> &mut Self {
        self.defects.vs_key = Some(key);
        self
    }

    /// Drops the PerfMgt MADs for a port unless they have this service level, which the SA gives.
    pub fn require_sl(&mut self, port: PortId, sl: u8) -> &mut Self {
        self.defects.path_sls.extend(self.fabric.port(port).lid().map(|lid| (lid, sl)));
        self
    }

    /// Has every port keep its extended speeds from an asker that does not say it knows them.
    pub fn hide_speeds(&mut self) -> &mut Self {
        self.defects.hides_speeds = true;
        self
    }

    /// Has every node drop the SMPs that arrive while it holds this many.
    pub fn limit_vl15(&mut self, buffers: usize) -> &mut Self {
        self.defects.vl15_buffers = Some(buffers);
        self
    }

    /// Has a switch's forwarding table name this port for a LID. 255 is no route.
    pub fn misroute(&mut self, switch: NodeId, lid: Lid, port: u8) -> &mut Self {
        self.defects.misroutes.insert((switch, lid), port);
        self
    }

    /// Keeps a port out of the broadcast groups, which each host otherwise joins if it can.
    pub fn without_ipoib(&mut self, port: PortId) -> &mut Self {
        self.defects.without_ipoib.insert(port);
        self
    }

    /// Gives a port another LID, as a new subnet manager may. Its link stays as it is.
    pub fn set_lid(&mut self, port: PortId, lid: Lid) -> &mut Self {
        let end = self.fabric.port(port).end_port().id();
        if let Some(info) = &mut self.fabric.port_mut(end).info {
            info.set_lid(lid);
        }
        self.fabric.decode();
        // The subnet manager routes the new LID too.
        for node in &mut self.fabric.nodes {
            if let Some(info) = &mut node.switch_info {
                info.set_linear_top(info.linear_top().max(lid.min(Lid::MAX_UNICAST)));
            }
        }
        self.tables = Default::default();
        self
    }
}
