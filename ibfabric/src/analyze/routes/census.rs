//! One pass over all routes, a destination at a time, which finds all that the tables alone show.

use std::collections::VecDeque;

use ibmad::wire::Lid;

use super::breaks::{BreakFinder, BrokenRoutes};
use super::credit::Dependencies;
use super::network::{Destination, Network};
use super::tree::Tree;
use crate::analyze::shape::Planes;
use crate::model::{Break, NodeId, PortId};

pub(super) const UNREACHED: u32 = u32::MAX;

/// A route is one from a host's port to one LID of another, unless it is said otherwise.
pub(crate) struct Census {
    pub(crate) counts: RouteCounts,
    /// For each port.
    pub(crate) loads: Vec<Load>,
    /// For each port of a switch, the destinations that it would carry, if the switch spread them
    /// evenly over its shortest paths.
    pub(crate) even_shares: Vec<f32>,
    pub(crate) breaks: Vec<BrokenRoutes>,
    pub(crate) detours: Option<Detours>,
    pub(crate) dependencies: Dependencies,
    /// The first place at which a route could not be followed, be it to or from a switch.
    pub(crate) blind_spot: Option<Break>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RouteCounts {
    pub(crate) host_ports: usize,
    /// The routes that arrive, by the number of their cables.
    pub(crate) by_length: Vec<u64>,
    pub(crate) broken: u64,
    pub(crate) unknown: u64,
    /// Routes to or from switches that the routing engine has left out.
    pub(crate) left_out: u64,
}

/// What the hosts' routes send out of a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// How many LIDs of hosts they lead to.
    pub destinations: u32,
    /// How many routes they are, each from a host's port to one such LID.
    pub routes: u64,
}

/// The routes that are longer than the shortest path.
pub(crate) struct Detours {
    pub(crate) routes: u64,
    /// For each switch, whether one starts there.
    pub(crate) starts: Vec<bool>,
    pub(crate) worst: Detour,
}

#[derive(Clone, Copy)]
pub(crate) struct Detour {
    pub(crate) from: NodeId,
    pub(crate) to: PortId,
    pub(crate) lid: Lid,
    /// Of the route and of the shortest path, with the hosts' own.
    pub(crate) cables: u32,
    pub(crate) fewest_cables: u32,
}

impl RouteCounts {
    pub(crate) fn arriving(&self) -> u64 {
        self.by_length.iter().sum()
    }

    pub(crate) fn total(&self) -> u64 {
        self.arriving() + self.broken + self.unknown
    }
}

impl Census {
    pub(crate) fn of(network: &Network<'_>, planes: &Planes<'_>) -> Self {
        let mut pass = Pass::new(network, planes);
        let mut breaks = BreakFinder::new(network, planes);
        let mut tree = Tree::new(network);
        for neighbors in network.destinations.chunk_by(|a, b| a.home == b.home) {
            pass.measure_from(&neighbors[0].home);
            for destination in neighbors {
                for lid in destination.lids.clone().map(Lid) {
                    tree.follow(network, destination, lid);
                    let has_breaks = tree.ends.iter().any(|end| end.broken.is_some());
                    if has_breaks {
                        breaks.add(&tree, destination, lid, &pass.distances);
                    }
                    if destination.is_host {
                        pass.add_routes(&tree, destination, lid);
                        pass.add_loads(&tree);
                    }
                }
            }
            pass.share_out();
        }
        pass.add_loads_of_hosts();

        let Pass { counts, loads, even_shares, detours, turns, .. } = pass;
        let counts = RouteCounts { broken: breaks.broken(), left_out: breaks.left_out, ..counts };
        let (blind_spot, breaks) = (breaks.blind_spot, breaks.causes);
        let dependencies = Dependencies::new(network, &turns);
        Self { counts, loads, even_shares, breaks, detours, dependencies, blind_spot }
    }
}

/// A set of port numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct PortSet([u64; 4]);

impl PortSet {
    #[inline]
    fn insert(&mut self, number: usize) {
        self.0[number / 64] |= 1 << (number % 64);
    }

    pub(super) fn contains(&self, number: usize) -> bool {
        self.0[number / 64] & 1 << (number % 64) != 0
    }
}

struct Pass<'n, 'a> {
    network: &'n Network<'a>,
    /// For each switch, the cables to others that carry data.
    cables: Vec<Vec<Cable>>,
    /// Each switch's hops from the home whose destinations are being followed.
    distances: Vec<u32>,
    /// How many of those destinations each switch sends on for hosts.
    carried: Vec<u32>,
    /// For each port of a switch, the ports by which routes go on from the switch behind it.
    turns: Vec<PortSet>,
    counts: RouteCounts,
    loads: Vec<Load>,
    even_shares: Vec<f32>,
    detours: Option<Detours>,
}

#[derive(Clone, Copy)]
struct Cable {
    port: u32,
    far_switch: u32,
}

impl<'n, 'a> Pass<'n, 'a> {
    fn new(network: &'n Network<'a>, planes: &Planes<'_>) -> Self {
        let (switches, ports) = (network.switches.len(), network.far_switches.len());
        let mut cables = vec![Vec::new(); switches];
        for (index, far_switch) in network.far_switches.iter().enumerate() {
            let port = network.port(index);
            if let Some(far_switch) = *far_switch
                && !port.link().is_some_and(|link| planes.joins_planes(link))
            {
                cables[port.node().id().index()].push(Cable { port: index as u32, far_switch });
            }
        }
        Self {
            network,
            cables,
            distances: vec![UNREACHED; switches],
            carried: vec![0; switches],
            turns: vec![PortSet::default(); ports],
            counts: RouteCounts { host_ports: network.host_ports(), ..RouteCounts::default() },
            loads: vec![Load::default(); network.fabric.ports.len()],
            even_shares: vec![0.0; ports],
            detours: None,
        }
    }

    fn measure_from(&mut self, home: &[usize]) {
        self.distances.fill(UNREACHED);
        for &switch in home {
            self.distances[switch] = 0;
        }
        let mut queue = VecDeque::from_iter(home.iter().copied());
        while let Some(switch) = queue.pop_front() {
            let distance = self.distances[switch] + 1;
            for cable in &self.cables[switch] {
                let far = cable.far_switch as usize;
                if self.distances[far] == UNREACHED {
                    self.distances[far] = distance;
                    queue.push_back(far);
                }
            }
        }
    }

    fn add_routes(&mut self, tree: &Tree, to: &Destination<'_>, lid: Lid) {
        for &leaf in &self.network.leaves {
            let routes = u64::from(self.network.senders(leaf, to));
            let end = tree.end_from(leaf);
            if end.is_unknown() {
                self.counts.unknown += routes;
            }
            if end.broken.is_some() || routes == 0 {
                continue;
            }

            // Each end has a cable of its own.
            let (hops, distance) = (tree.steps[leaf].hops, self.distances[leaf]);
            let cables = hops + 2;
            if self.counts.by_length.len() <= cables as usize {
                self.counts.by_length.resize(cables as usize + 1, 0);
            }
            self.counts.by_length[cables as usize] += routes;
            if hops > distance {
                let (from, to) = (self.network.switches[leaf].node.id(), to.port.id());
                let detour = Detour { from, to, lid, cables, fewest_cables: distance + 2 };
                self.add_detour(detour, routes);
            }
        }
    }

    fn add_detour(&mut self, detour: Detour, routes: u64) {
        let switches = self.cables.len();
        let none = || Detours { routes: 0, starts: vec![false; switches], worst: detour };
        let detours = self.detours.get_or_insert_with(none);
        detours.routes += routes;
        detours.starts[detour.from.index()] = true;
        let excess = |it: Detour| it.cables - it.fewest_cables;
        if excess(detour) > excess(detours.worst) {
            detours.worst = detour;
        }
    }

    /// Packets fill buffers on their way to a break too, so each route counts as far as it goes.
    fn add_loads(&mut self, tree: &Tree) {
        for &switch in &tree.order {
            let switch = switch as usize;
            let step = tree.steps[switch];
            let Some(exit) = step.exit.filter(|_| step.sources > 0) else { continue };
            let load = &mut self.loads[exit as usize];
            load.destinations += 1;
            load.routes += u64::from(step.sources);

            let Some(next) = step.next else { continue };
            self.carried[switch] += 1;
            if let Some([first, second]) = tree.dependency(switch) {
                let number = second as usize - self.network.switches[next as usize].first_port;
                self.turns[first as usize].insert(number);
            }
        }
    }

    /// Spreads what each switch has carried to one home over the ports that lead nearer to it.
    fn share_out(&mut self) {
        for (switch, cables) in self.cables.iter().enumerate() {
            let carried = std::mem::take(&mut self.carried[switch]);
            if carried == 0 {
                continue;
            }
            let distance = self.distances[switch];
            let nearer =
                cables.iter().filter(|it| self.distances[it.far_switch as usize] < distance);
            let share = carried as f32 / nearer.clone().count() as f32;
            for cable in nearer {
                self.even_shares[cable.port as usize] += share;
            }
        }
    }

    /// A host sends all that it sends by its one cable.
    fn add_loads_of_hosts(&mut self) {
        let lids = self.network.host_lids().count();
        for host in self.network.switches.iter().flat_map(|switch| &switch.hosts) {
            let others = lids - host.lids().map_or(0, |own| own.len());
            let load = Load { destinations: others as u32, routes: others as u64 };
            self.loads[host.id().index()] = load;
        }
    }
}
