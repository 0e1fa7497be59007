//! The route to each node, and the losses on it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ibmad::wire::DrPath;
use rustc_hash::FxHashMap;

use crate::{Fabric, NodeId, Port, PortId, Retries};

/// A route that loses more than one attempt in this many is lossy.
const LOSSY: u32 = 10;
/// A wave stops for new routes after this many requests were answered only on a retry. The number
/// doubles each time, as there may be no better route.
const FIRST_PAUSE: u32 = 16;

#[derive(Clone, Copy)]
struct Reach {
    /// The port of the node before, unless this is the local node.
    via: Option<PortId>,
    hops: u8,
}

/// A tree of routes from the local node. It changes only between waves.
#[derive(Default)]
pub(super) struct Routes {
    nodes: Vec<Reach>,
    /// By port, the requests answered by the device that it leads to.
    answered: Vec<u16>,
    /// By port, the attempts that that device did not answer, and the route of the first.
    lost: FxHashMap<PortId, (u32, DrPath)>,
    /// For both ends of a cable, how many troubled requests crossed it.
    blame: FxHashMap<PortId, u32>,
    recovered: u32,
    pauses: u32,
}

impl Routes {
    /// Takes note of the node that was just added to the fabric.
    pub(super) fn add(&mut self, fabric: &Fabric, via: Option<PortId>) {
        let hops = via.map_or(0, |via| self.hops(fabric.port(via).node().id()) + 1);
        self.nodes.push(Reach { via, hops });
        self.answered.resize(fabric.ports.len(), 0);
    }

    #[inline]
    pub(super) fn hops(&self, node: NodeId) -> u8 {
        self.nodes[node.index()].hops
    }

    /// The port by which requests leave for a node, unless it is the local one.
    #[inline]
    pub(super) fn via(&self, node: NodeId) -> Option<PortId> {
        self.nodes[node.index()].via
    }

    /// The ports of the route that ends by leaving `last`, backwards.
    #[inline]
    fn exits<'a>(
        &self,
        fabric: &'a Fabric,
        last: Option<PortId>,
    ) -> impl Iterator<Item = Port<'a>> {
        std::iter::successors(last.map(|last| fabric.port(last)), move |exit| {
            Some(fabric.port(self.via(exit.node().id())?))
        })
    }

    /// The route that ends by leaving `last`, unless it is too long.
    #[inline]
    pub(super) fn path(&self, fabric: &Fabric, last: Option<PortId>) -> Option<DrPath> {
        let mut ports = [0; DrPath::MAX_HOPS];
        let mut start = ports.len();
        for exit in self.exits(fabric, last) {
            start = start.checked_sub(1)?;
            ports[start] = exit.number();
        }
        DrPath::new(&ports[start..])
    }

    /// Counts the outcome of a request that left by `last`. `lost` attempts came before it.
    #[inline]
    pub(super) fn tally(&mut self, fabric: &Fabric, last: PortId, answered: bool, lost: u8) {
        let count = &mut self.answered[last.index()];
        *count = count.saturating_add(answered.into());
        if lost > 0 {
            let route = self.path(fabric, Some(last)).unwrap_or_default();
            self.lost.entry(last).or_insert((0, route)).0 += u32::from(lost);
            self.recovered += u32::from(answered);
            let ends = self.exits(fabric, Some(last)).flat_map(|exit| [Some(exit), exit.peer()]);
            for end in ends.flatten().collect::<Vec<_>>() {
                *self.blame.entry(end.id()).or_default() += 1;
            }
        }
    }

    /// Whether the wave should end early, so that routes can change.
    #[inline]
    pub(super) fn wants_pause(&self) -> bool {
        self.recovered >> self.pauses >= FIRST_PAUSE
    }

    /// Whether some device on the route that ends by leaving `last` answers only some requests.
    pub(super) fn is_lossy(&self, fabric: &Fabric, last: PortId) -> bool {
        self.exits(fabric, Some(last)).any(|exit| {
            let answered = u32::from(self.answered[exit.id().index()]);
            let lost = self.lost.get(&exit.id()).map_or(0, |&(lost, _)| lost);
            answered > 0 && lost * LOSSY > lost + answered
        })
    }

    /// Finds the shortest routes over the cables now known. With `detour`, a longer route is
    /// preferred to one that had trouble.
    pub(super) fn recompute(&mut self, fabric: &Fabric, local: PortId, detour: bool) {
        self.pauses += u32::from(self.wants_pause());
        // A route with detours may be too long to reach what a direct one could.
        if !(detour && self.search(fabric, local, 1 << 8)) {
            self.search(fabric, local, 0);
        }
    }

    /// Dijkstra's search. Returns whether every route has room for another hop.
    fn search(&mut self, fabric: &Fabric, local: PortId, cost_of_blame: u64) -> bool {
        let local = fabric.port(local);
        // Even where hops come first, blame decides between routes of one length.
        let cost_of_hop = if cost_of_blame == 0 { 1 << 32 } else { 1 };
        let mut costs = vec![u64::MAX; self.nodes.len()];
        costs[local.node().id().index()] = 0;
        let mut line = BinaryHeap::from([Reverse((0, local.node().id()))]);
        let mut has_room = true;
        while let Some(Reverse((cost, id))) = line.pop() {
            if cost > costs[id.index()] {
                continue;
            }
            let (node, hops) = (fabric.node(id), self.hops(id));
            has_room &= usize::from(hops) < DrPath::MAX_HOPS - 1;
            for exit in node.ports().filter(|&exit| node.is_switch() || exit == local) {
                let Some(next) = exit.peer().map(Port::node) else { continue };
                let blame = u64::from(self.blame.get(&exit.id()).copied().unwrap_or(0));
                let cost = cost + cost_of_hop + blame * cost_of_blame.max(1);
                if cost < costs[next.id().index()] {
                    costs[next.id().index()] = cost;
                    let reach = Reach { via: Some(exit.id()), hops: hops.saturating_add(1) };
                    self.nodes[next.id().index()] = reach;
                    if next.is_switch() {
                        line.push(Reverse((cost, next.id())));
                    }
                }
            }
        }
        has_room
    }

    /// The losses beyond each cable. Those beyond a port with no known cable are its gap.
    pub(super) fn retries(&self, fabric: &Fabric) -> Vec<Retries> {
        let cabled = self.lost.iter().filter(|&(&port, _)| fabric.port(port).peer().is_some());
        cabled
            .map(|(&port, &(lost, route))| Retries {
                port,
                route,
                answered: self.answered[port.index()].into(),
                lost,
            })
            .collect()
    }
}
