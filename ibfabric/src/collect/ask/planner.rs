//! The directed route to each device, around the cables that are in trouble.

use ibmad::wire::DrPath;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Fabric, Node, Paths, Port, PortId};

/// More than the hops of any route, so that the longest detour is worth one trouble less.
const COST_OF_TROUBLE: u64 = 1 << 8;
/// More than any sum of troubles, so that they decide only between routes of one length.
const COST_OF_HOP: u64 = 1 << 32;

/// Where a request is to go.
#[derive(Clone, Copy)]
pub(in crate::collect) enum Target<'a> {
    /// A node, by any of its ports.
    Node(Node<'a>),
    /// The node of a port. Each port of a CA is asked over its own cable.
    Port(Port<'a>),
    /// Whatever is at the other end of a port's cable.
    Beyond(Port<'a>),
    /// The same, and then out by the port with this number.
    Through(Port<'a>, u8),
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::collect) struct DirectedRoute {
    pub(in crate::collect) path: DrPath,
    /// Whether it leaves by a port that is in trouble.
    pub(in crate::collect) is_lossy: bool,
}

/// Plans directed routes from the local port. They change only when it is told to
/// [`replan`](Self::replan).
pub(crate) struct Planner {
    local: PortId,
    /// How much speaks against leaving by a port.
    trouble: FxHashMap<PortId, u32>,
    /// No route passes through these.
    closed: FxHashSet<PortId>,
    may_detour: bool,
    preferred: Paths,
    /// For where a detour would be more than a directed route can hold.
    shortest: Option<Paths>,
}

impl Planner {
    /// The shortest routes.
    pub(in crate::collect) fn new(local: Port<'_>) -> Self {
        Self {
            local: local.id(),
            trouble: FxHashMap::default(),
            closed: FxHashSet::default(),
            may_detour: true,
            preferred: Paths::from_port(local),
            shortest: None,
        }
    }

    /// The same as [`around_losses`](Self::around_losses), for a fabric that was just discovered.
    pub(crate) fn for_fabric(fabric: &Fabric) -> Self {
        Self::around_losses(fabric.local_port().expect("a discovered fabric has a local port"))
    }

    /// Around the cables whose probes were lost, wherever other cables lead.
    pub(in crate::collect) fn around_losses(local: Port<'_>) -> Self {
        let fabric = local.fabric();
        let mut planner = Self::new(local);
        let probes = fabric.sections.probes.as_deref().unwrap_or_default();

        let mut healthy = FxHashSet::default();
        for probe in probes {
            if !probe.is_lossy() {
                healthy.insert(probe.port);
            }
        }
        for probe in probes {
            let near = fabric.port(probe.port);
            let Some(far) = near.peer() else { continue };
            if !probe.is_lossy() {
                continue;
            }
            planner.add_trouble(near);
            // The fault may be the node's and not the cable's. So each other cable into it is in
            // doubt too, unless it has passed a test.
            for entrance in far.node().ports().filter_map(Port::peer) {
                if !healthy.contains(&entrance.id()) {
                    *planner.trouble.entry(entrance.id()).or_default() += 1;
                }
            }
        }
        if !planner.trouble.is_empty() {
            planner.replan(fabric);
        }
        planner
    }

    /// Keeps every route as short as can be, as a hop limit needs.
    pub(in crate::collect) fn forbid_detours(&mut self) {
        self.may_detour = false;
    }

    /// Counts one trouble against a port's cable, in both directions.
    pub(in crate::collect) fn add_trouble(&mut self, port: Port<'_>) {
        *self.trouble.entry(port.id()).or_default() += 1;
        if let Some(peer) = port.peer() {
            *self.trouble.entry(peer.id()).or_default() += 1;
        }
    }

    /// From now on a request leaves by this port only if it is for what lies [beyond](Target::Beyond).
    pub(in crate::collect) fn close(&mut self, exit: PortId) {
        self.closed.insert(exit);
    }

    /// Takes in the node that was just added to the fabric, behind a port.
    pub(in crate::collect) fn add_node(&mut self, via: PortId) {
        self.preferred.add_node(via);
        if let Some(shortest) = &mut self.shortest {
            shortest.add_node(via);
        }
    }

    /// Finds the best routes over the cables now known.
    pub(in crate::collect) fn replan(&mut self, fabric: &Fabric) {
        let shortest = self.search(fabric, COST_OF_HOP, 1);
        if self.may_detour && !self.trouble.is_empty() {
            self.preferred = self.search(fabric, 1, COST_OF_TROUBLE);
            self.shortest = Some(shortest);
        } else {
            self.preferred = shortest;
        }
    }

    fn search(&self, fabric: &Fabric, cost_of_hop: u64, cost_of_trouble: u64) -> Paths {
        Paths::cheapest(fabric.port(self.local), |exit| {
            if self.closed.contains(&exit.id()) {
                return None;
            }
            let trouble = self.trouble.get(&exit.id()).copied().unwrap_or(0);
            Some(cost_of_hop + u64::from(trouble) * cost_of_trouble)
        })
    }

    /// `None` if no cables lead there, or if it is more than 63 hops away.
    #[inline]
    pub(in crate::collect) fn route(&self, target: Target<'_>) -> Option<DirectedRoute> {
        match self.route_in(&self.preferred, target) {
            Some(route) => Some(route),
            None => self.route_in(self.shortest.as_ref()?, target),
        }
    }

    /// The port by which the last hop to a node leaves, even if the node is too far away.
    /// `None` for the local node.
    #[inline]
    pub(in crate::collect) fn via<'a>(&self, node: Node<'a>) -> Option<Port<'a>> {
        if let Some(shortest) = &self.shortest
            && self.route_in(&self.preferred, Target::Node(node)).is_none()
        {
            return shortest.via(node);
        }
        self.preferred.via(node)
    }

    #[inline]
    fn route_in(&self, paths: &Paths, target: Target<'_>) -> Option<DirectedRoute> {
        match target {
            Target::Node(node) => self.route_to_node(paths, node),
            Target::Port(port) if port.node().is_switch() || port.id() == self.local => {
                self.route_to_node(paths, port.node())
            }
            Target::Port(port) => {
                let exit = port.peer()?;
                if self.closed.contains(&exit.id()) {
                    return None;
                }
                self.route_beyond(paths, exit)
            }
            Target::Beyond(exit) => self.route_beyond(paths, exit),
            Target::Through(exit, number) => {
                let mut route = self.route_beyond(paths, exit)?;
                route.path = route.path.then(number)?;
                Some(route)
            }
        }
    }

    #[inline]
    fn route_to_node(&self, paths: &Paths, node: Node<'_>) -> Option<DirectedRoute> {
        match paths.via(node) {
            Some(exit) => self.route_beyond(paths, exit),
            None if paths.reaches(node) => Some(DirectedRoute::default()),
            None => None,
        }
    }

    #[inline]
    fn route_beyond(&self, paths: &Paths, last: Port<'_>) -> Option<DirectedRoute> {
        if !paths.can_leave_by(last) {
            return None;
        }
        // The paths lead backwards, so the ports are filled in from the end.
        let mut numbers = [0; DrPath::MAX_HOPS];
        let mut first = numbers.len();
        let mut is_lossy = false;
        let mut next = Some(last);
        while let Some(exit) = next {
            first = first.checked_sub(1)?;
            numbers[first] = exit.number();
            is_lossy |= self.trouble.contains_key(&exit.id());
            next = paths.via(exit.node());
        }
        Some(DirectedRoute { path: DrPath::new(&numbers[first..])?, is_lossy })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Retries;
    use crate::testing::{FabricBuilder, port};

    #[test]
    fn a_lossy_cable_is_avoided_unless_the_detour_is_too_long() {
        let mut builder = FabricBuilder::new();
        let ring: Vec<_> = (0..70).map(|n| builder.switch(&format!("s{n}"), 3)).collect();
        builder.host("local", ring[0], 3);
        (0..70).for_each(|n| _ = builder.cable((ring[n], 1), (ring[(n + 1) % 70], 2)));
        let mut fabric = builder.topology();
        let (port, route) = (port(&fabric, "s0", 1), DrPath::LOCAL);
        fabric.sections.probes = Some(vec![Retries { port, route, answered: 5, lost: 3 }]);

        let planner = Planner::for_fabric(&fabric);
        let hops = |switch| {
            let route = planner.route(Target::Node(fabric.find(switch).unwrap())).unwrap();
            (route.path.ports().len(), route.is_lossy)
        };
        assert_eq!(
            ["s69", "s8", "s7", "s1"].map(hops),
            [(2, false), (63, false), (8, true), (2, true)]
        );
    }
}
