//! The routes that do not arrive, gathered by their cause.

use ibmad::wire::Lid;
use rustc_hash::FxHashMap;

use super::census::UNREACHED;
use super::network::{Destination, Network, Switch};
use super::tree::{End, Tree};
use crate::analyze::shape::Planes;
use crate::model::{Break, NodeId, PortId};

/// What breaks some routes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Flaw {
    /// These switches have no entry. LIDs that the same switches lack have one cause.
    NoEntry(Vec<NodeId>),
    /// They are sent to a port that passes no packets, or to the other end of its cable.
    NotActive(PortId),
    /// They go round by these ports, of which the first in the fabric's order comes first.
    Loop(Vec<PortId>),
    /// They are delivered to this port, which is another than their destination.
    Astray(PortId),
}

pub(crate) struct BrokenRoutes {
    pub(crate) flaw: Flaw,
    /// Each LID, with its port.
    pub(crate) lids: Vec<(PortId, Lid)>,
    pub(crate) between_hosts: Cut,
    /// The routes to and from switches, which carry their counters, traps and logins.
    pub(crate) management: Cut,
}

/// Who is cut off from whom.
#[derive(Default)]
pub(crate) struct Cut {
    pub(crate) routes: u64,
    /// For each switch, whether one of the routes starts there. Empty if there is no route.
    pub(crate) starts: Vec<bool>,
    pub(crate) destinations: Vec<PortId>,
}

pub(super) struct BreakFinder<'n, 'a> {
    network: &'n Network<'a>,
    has_planes: bool,
    /// For each switch, whether it lacks most hosts, as one does that has just restarted.
    is_mostly_empty: Vec<bool>,
    by_flaw: FxHashMap<Flaw, usize>,
    pub(super) causes: Vec<BrokenRoutes>,
    pub(super) left_out: u64,
    pub(super) blind_spot: Option<Break>,
}

/// The routes to one LID from one switch: those of its hosts, or else its own.
struct Start {
    switch: usize,
    routes: u64,
    is_between_hosts: bool,
}

impl<'n, 'a> BreakFinder<'n, 'a> {
    pub(super) fn new(network: &'n Network<'a>, planes: &Planes<'_>) -> Self {
        let lids: Vec<_> = network.host_lids().map(|(_, lid)| lid).collect();
        let mut is_mostly_empty = Vec::new();
        for switch in &network.switches {
            let lacking = lids.iter().filter(|&&lid| switch.exit(lid).is_none()).count();
            // Among a few hosts, most says nothing.
            is_mostly_empty.push(lacking > 2 && 2 * lacking > lids.len());
        }
        Self {
            network,
            has_planes: planes.chips.iter().any(|chips| chips.len() > 1),
            is_mostly_empty,
            by_flaw: FxHashMap::default(),
            causes: Vec::new(),
            left_out: 0,
            blind_spot: None,
        }
    }

    /// How many routes between hosts are broken.
    pub(super) fn broken(&self) -> u64 {
        self.causes.iter().map(|cause| cause.between_hosts.routes).sum()
    }

    /// `distances` are each switch's from the destination.
    pub(super) fn add(&mut self, tree: &Tree, to: &Destination<'_>, lid: Lid, distances: &[u32]) {
        let mut starts = Vec::new();
        let mut is_at_fault = vec![false; tree.ends.len()];
        for (switch, step) in tree.steps.iter().enumerate() {
            let end = tree.end_from(switch);
            let Some(broken) = end.broken else { continue };
            let Some(start) = self.start(switch, to) else { continue };
            if end.is_unknown() {
                self.blind_spot.get_or_insert(broken);
            } else if !matches!(broken, Break::NoEntry(_)) {
                is_at_fault[step.end as usize] = true;
                starts.push(start);
            } else if self.has_planes && distances[switch] == UNREACHED {
                // The destination is not on this plane.
            } else if self.is_left_out(&start, end, to, distances[switch]) {
                self.left_out += 1;
            } else {
                is_at_fault[step.end as usize] = true;
                starts.push(start);
            }
        }

        let causes = self.causes_of_ends(tree, &is_at_fault);
        let (port, switches) = (to.port.id(), tree.steps.len());
        for Start { switch, routes, is_between_hosts } in starts {
            let Some(cause) = causes[tree.steps[switch].end as usize] else { continue };
            let BrokenRoutes { lids, between_hosts, management, .. } = &mut self.causes[cause];
            if lids.last() != Some(&(port, lid)) {
                lids.push((port, lid));
            }
            let cut = if is_between_hosts { between_hosts } else { management };
            cut.routes += routes;
            cut.starts.resize(switches, false);
            cut.starts[switch] = true;
            if cut.destinations.last() != Some(&port) {
                cut.destinations.push(port);
            }
        }
    }

    fn start(&self, switch: usize, to: &Destination<'_>) -> Option<Start> {
        let hosts = u64::from(self.network.senders(switch, to));
        if hosts > 0 {
            Some(Start { switch, routes: hosts, is_between_hosts: to.is_host })
        } else if self.network.has_management || self.network.master == Some(switch) {
            Some(Start { switch, routes: 1, is_between_hosts: false })
        } else {
            None
        }
    }

    /// Whether a routing engine meant there to be no route, and nothing needs one.
    ///
    /// Those that keep to up and down have none between two switches with no switch above both.
    /// The hosts of one such switch then have none to the other switch either, nor it to them.
    fn is_left_out(&self, start: &Start, end: End, to: &Destination<'_>, distance: u32) -> bool {
        if start.is_between_hosts || distance <= 1 {
            return false;
        }
        let (near, far) =
            (&self.network.switches[start.switch], &self.network.switches[to.home[0]]);
        if near.hosts.is_empty() && !to.is_host {
            return true;
        }
        // No host can do without the subnet manager.
        let other_end = if to.is_host { start.switch } else { to.port.node().id().index() };
        if self.network.master == Some(other_end) {
            return false;
        }
        let lacks = |a: &Switch, b: &Switch| b.node.lid().is_some_and(|lid| a.exit(lid).is_none());
        end.switch == start.switch && lacks(near, far) && lacks(far, near)
    }

    /// For each end that is at fault, the index of its cause.
    fn causes_of_ends(&mut self, tree: &Tree, is_at_fault: &[bool]) -> Vec<Option<usize>> {
        let mut causes = vec![None; tree.ends.len()];
        let (mut holes, mut lacking) = (Vec::new(), Vec::new());
        for (index, end) in tree.ends.iter().enumerate().filter(|&(it, _)| is_at_fault[it]) {
            let flaw = match end.broken {
                Some(Break::NoEntry(switch)) if self.is_mostly_empty[end.switch] => {
                    Flaw::NoEntry(vec![switch])
                }
                Some(Break::NoEntry(switch)) => {
                    holes.push(index);
                    lacking.push(switch);
                    continue;
                }
                Some(Break::NotActive(port)) => {
                    Flaw::NotActive(self.network.fabric.port(port).first_end().id())
                }
                Some(Break::Astray(port)) => Flaw::Astray(port),
                Some(Break::Loop(_)) => Flaw::Loop(exits_of_loop(tree, end.switch)),
                _ => continue,
            };
            causes[index] = Some(self.cause(flaw));
        }
        if !lacking.is_empty() {
            lacking.sort_unstable();
            let cause = self.cause(Flaw::NoEntry(lacking));
            for index in holes {
                causes[index] = Some(cause);
            }
        }
        causes
    }

    fn cause(&mut self, flaw: Flaw) -> usize {
        if let Some(&index) = self.by_flaw.get(&flaw) {
            return index;
        }
        self.by_flaw.insert(flaw.clone(), self.causes.len());
        let (between_hosts, management) = Default::default();
        self.causes.push(BrokenRoutes { flaw, lids: Vec::new(), between_hosts, management });
        self.causes.len() - 1
    }
}

fn exits_of_loop(tree: &Tree, first: usize) -> Vec<PortId> {
    let mut exits = Vec::new();
    let mut step = tree.steps[first];
    while let (Some(exit), Some(next)) = (step.exit, step.next) {
        exits.push(PortId::new(exit as usize));
        if next as usize == first {
            break;
        }
        step = tree.steps[next as usize];
    }
    let lowest = (0..exits.len()).min_by_key(|&index| exits[index]).unwrap_or(0);
    exits.rotate_left(lowest);
    exits
}
