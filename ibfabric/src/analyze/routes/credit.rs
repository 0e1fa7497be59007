//! Credit loops. Packets that leave by one port wait for room behind the next port on their route.
//! If such dependencies form a cycle on the same virtual lanes, full buffers can wait for ever.
//!
//! The tables give the ports, which is enough to rule a loop out. Only if they show a cycle does it
//! take the lanes, and so the service level (SL) of the routes on it.

use ibmad::Failure;
use ibmad::wire::{Lid, Status};

use super::census::PortSet;
use super::cycles::{Edge, cyclic_part, edges_of, short_cycle};
use super::network::Network;
use super::tree::Tree;
use crate::model::{Cause, Fabric, Port, PortId, Route, RouteKey, Turn};

/// The most routes whose SL is asked for. Each is a query that the subnet manager must answer.
pub(crate) const MAX_ROUTES_ASKED: usize = 50_000;
const LANES: u32 = 16;
const HIDDEN: &str = "the subnet administrator shows some paths only to a full member of the \
    default partition, such as its own port";

/// The dependencies between ports that are on a cycle, whatever the lanes.
pub(crate) struct Dependencies(Vec<Edge>);

pub(crate) enum Credit {
    NoCycle,
    /// The tables have a cycle, and the lanes of all these routes on it break it.
    Separated {
        routes: usize,
        /// How many more are on it that the subnet administrator has no path for.
        unused: usize,
    },
    /// The same for these routes, which are not all.
    SeparatedInSample {
        routes: usize,
    },
    /// The tables have a cycle, whose lanes are not known.
    Suspected {
        cycle: Vec<Channel>,
        reason: String,
    },
    Proved {
        cycle: Vec<Channel>,
    },
}

/// One step of a cycle.
pub(crate) struct Channel {
    pub(crate) exit: PortId,
    pub(crate) lane: Option<u8>,
    /// A route that goes on from here by the next step.
    pub(crate) route: Option<RouteKey>,
}

/// What the lanes that are known make of the dependencies.
#[derive(Default)]
struct LaneGraph {
    /// Between the lanes of ports, each with a route that makes it.
    edges: Vec<(Edge, Option<RouteKey>)>,
    routes: usize,
    /// Why the lanes of a route that was asked for are not known.
    failure: Option<String>,
}

impl Dependencies {
    pub(super) fn new(network: &Network<'_>, turns: &[PortSet]) -> Self {
        let mut edges = Vec::new();
        for (first, numbers) in turns.iter().enumerate() {
            let Some(far) = network.far_switches[first] else { continue };
            let far = &network.switches[far as usize];
            for number in 1..=usize::from(far.node.num_ports()) {
                if numbers.contains(number) {
                    edges.push([first as u32, (far.first_port + number) as u32]);
                }
            }
        }
        Self(cyclic_part(edges))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Enough routes to prove one cycle, if they share their lanes.
    pub(crate) fn routes_on_one_cycle(&self, network: &Network<'_>) -> Vec<RouteKey> {
        let mut edges = edges_of(&short_cycle(&self.0).unwrap_or_default());
        edges.sort_unstable();
        sample(network, &edges, 1)
    }

    /// The routes that it takes to rule a loop out, or a sample of them if they are too many.
    pub(crate) fn routes_to_rule_out(&self, network: &Network<'_>) -> Vec<RouteKey> {
        match all_routes(network, &self.0) {
            Some(routes) => routes,
            None => sample(network, &self.0, (MAX_ROUTES_ASKED / self.0.len()).max(1)),
        }
    }

    /// The SL-to-VL tables that it takes to know the lanes of a route on the cycles.
    pub(crate) fn turns_of(&self, fabric: &Fabric, route: RouteKey) -> Vec<Turn> {
        let mut turns = Vec::new();
        for pair in turns_on(fabric, route).windows(2) {
            if self.0.binary_search(&[index(pair[0].exit), index(pair[1].exit)]).is_ok() {
                turns.extend(pair.iter().filter(|turn| !fabric.port(turn.exit).has_one_lane()));
            }
        }
        turns
    }

    /// Whether what the fabric holds proves a loop.
    pub(crate) fn is_proved(&self, fabric: &Fabric) -> bool {
        self.lane_graph(fabric).cycle().is_some()
    }

    pub(crate) fn judge(&self, network: &Network<'_>) -> Credit {
        if self.is_empty() {
            return Credit::NoCycle;
        }
        let graph = self.lane_graph(network.fabric);
        if let Some(cycle) = graph.cycle() {
            return Credit::Proved { cycle };
        }
        let Some(sls) = &network.fabric.sections.path_sls else {
            return self.suspect(network, "no subnet administrator was there to ask".into());
        };
        if let Some(reason) = graph.failure {
            return self.suspect(network, reason);
        }
        match all_routes(network, &self.0) {
            Some(all) if all.iter().all(|route| sls.contains_key(route)) => {
                let unused = all.iter().filter(|route| sls[route] == Ok(None)).count();
                Credit::Separated { routes: all.len() - unused, unused }
            }
            None if graph.routes > 0 => Credit::SeparatedInSample { routes: graph.routes },
            _ => self.suspect(network, "the SLs of its routes were not asked for".into()),
        }
    }

    fn suspect(&self, network: &Network<'_>, reason: String) -> Credit {
        let mut cycle = Vec::new();
        for edge in edges_of(&short_cycle(&self.0).unwrap_or_default()) {
            let route = sample(network, &[edge], 1).first().copied();
            cycle.push(Channel { exit: PortId::new(edge[0] as usize), lane: None, route });
        }
        Credit::Suspected { cycle, reason }
    }

    fn lane_graph(&self, fabric: &Fabric) -> LaneGraph {
        let mut graph = LaneGraph::default();
        for (&route, &sl) in fabric.sections.path_sls.iter().flatten() {
            graph.routes += 1;
            let added = match sl {
                Ok(Some(sl)) => self.add_route(fabric, route, sl, &mut graph),
                Ok(None) => Ok(()),
                Err(Cause::Failed(Failure::Status(Status::NO_RECORDS))) => Err(HIDDEN.into()),
                Err(cause) => Err(format!("the subnet administrator gave no SL: {cause}")),
            };
            if let Err(reason) = added {
                graph.failure.get_or_insert(reason);
            }
        }
        // Between ports that have only one lane, the SL makes no difference.
        for edge in &self.0 {
            if edge.iter().all(|&it| fabric.port(PortId::new(it as usize)).has_one_lane()) {
                graph.edges.push((edge.map(|port| port * LANES), None));
            }
        }
        graph
    }

    fn add_route(
        &self,
        fabric: &Fabric,
        route: RouteKey,
        sl: u8,
        graph: &mut LaneGraph,
    ) -> Result<(), String> {
        for pair in turns_on(fabric, route).windows(2) {
            let [first, second] = [index(pair[0].exit), index(pair[1].exit)];
            if self.0.binary_search(&[first, second]).is_err() {
                continue;
            }
            let lanes = [lane(fabric, pair[0], sl)?, lane(fabric, pair[1], sl)?];
            let edge = [first * LANES + u32::from(lanes[0]), second * LANES + u32::from(lanes[1])];
            graph.edges.push((edge, Some(route)));
        }
        Ok(())
    }
}

impl LaneGraph {
    fn cycle(&self) -> Option<Vec<Channel>> {
        let edges = cyclic_part(self.edges.iter().map(|&(edge, _)| edge).collect());
        let mut cycle = Vec::new();
        for edge in edges_of(&short_cycle(&edges)?) {
            let &(_, route) = self.edges.iter().find(|(known, _)| *known == edge)?;
            let exit = PortId::new((edge[0] / LANES) as usize);
            cycle.push(Channel { exit, lane: Some((edge[0] % LANES) as u8), route });
        }
        Some(cycle)
    }
}

fn index(port: PortId) -> u32 {
    port.index() as u32
}

fn lane(fabric: &Fabric, turn: Turn, sl: u8) -> Result<u8, String> {
    let exit = fabric.port(turn.exit);
    match exit.lane_from(turn.entry, sl) {
        Ok(lane) if exit.has_lane(lane) => Ok(lane),
        Ok(lane) => Err(format!("{exit} drops SL {sl}, as it maps it to VL {lane}")),
        Err(cause) => {
            Err(format!("an SL-to-VL table of {} was not read: {cause}", exit.node().unique_name()))
        }
    }
}

/// How a route passes through each switch.
fn turns_on(fabric: &Fabric, route: RouteKey) -> Vec<Turn> {
    let Some(to) = fabric.ports_by_lid(route.lid).next() else { return Vec::new() };
    let exits = Route::by_tables(fabric.port(route.source), to, Some(route.lid)).exits;
    let mut turns = Vec::new();
    for pair in exits.windows(2) {
        if let Some(entry) = fabric.port(pair[0]).peer() {
            turns.push(Turn { entry: entry.id(), exit: pair[1] });
        }
    }
    turns
}

/// Each route that makes one of some dependencies, unless there are too many to ask for.
fn all_routes(network: &Network<'_>, edges: &[Edge]) -> Option<Vec<RouteKey>> {
    let mut routes = Vec::new();
    visit_routes(network, edges, |sources, lid, _| {
        routes.extend(sources.iter().map(|source| RouteKey { source: source.id(), lid }));
        routes.len() <= MAX_ROUTES_ASKED
    });
    if routes.len() <= MAX_ROUTES_ASKED { Some(routes) } else { None }
}

/// Routes such that each dependency is made by `quota` of them, or by all that there are.
fn sample(network: &Network<'_>, edges: &[Edge], quota: usize) -> Vec<RouteKey> {
    let mut routes = Vec::new();
    let mut counts = vec![0; edges.len()];
    let mut short_of_quota = edges.len();
    visit_routes(network, edges, |sources, lid, made| {
        if made.iter().any(|&edge| counts[edge] < quota) {
            // The hosts of a switch share their route, so they take turns.
            routes.push(RouteKey { source: sources[routes.len() % sources.len()].id(), lid });
            for &edge in made {
                counts[edge] += 1;
                short_of_quota -= usize::from(counts[edge] == quota);
            }
        }
        short_of_quota > 0 && routes.len() < MAX_ROUTES_ASKED
    });
    routes
}

/// Calls `visit` for the hosts of each switch and each LID, if their route makes any of some sorted
/// dependencies, with the indices of those. It goes on while `visit` says so.
fn visit_routes<'a>(
    network: &Network<'a>,
    edges: &[Edge],
    mut visit: impl FnMut(&[Port<'a>], Lid, &[usize]) -> bool,
) {
    let sends = |port: u32, lid| {
        let switch = network.port(port as usize).node().id().index();
        network.switches[switch].exit(lid) == Some(port as usize)
    };
    let mut tree = Tree::new(network);
    let mut made = Vec::new();
    for (to, lid) in network.host_lids() {
        if !edges.iter().any(|&[first, second]| sends(first, lid) && sends(second, lid)) {
            continue;
        }
        tree.follow(network, to, lid);
        for &leaf in network.leaves.iter().filter(|&&leaf| !tree.end_from(leaf).is_loop()) {
            made.clear();
            for dependency in tree.route_from(leaf).filter_map(|it| tree.dependency(it)) {
                made.extend(edges.binary_search(&dependency).ok());
            }
            if made.is_empty() {
                continue;
            }
            let mut sources = network.switches[leaf].hosts.clone();
            sources.retain(|&host| !to.owns(host));
            if !sources.is_empty() && !visit(&sources, lid, &made) {
                return;
            }
        }
    }
}
