//! The part of a fabric that a job runs on: some hosts, and the links between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shape;
use super::routes::{UsedCables, cables_between};
use super::shape::{PortRoles, Role};
use crate::error::{Error, Result};
use crate::model::{Fabric, Gap, HostList, Node, NodeId, Port, PortId};
use crate::model::{Printable, folded_name, host_list};

/// Some hosts, and the links that traffic between them can use: their own cables, and all shortest
/// paths from an adapter of one to an adapter of another. If the fabric holds forwarding tables, it
/// also has the links of their routes, which may be longer.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    pub(crate) fabric: &'a Fabric,
    /// Each once, in the list's order.
    pub(crate) hosts: Vec<Member<'a>>,
    /// With each switch's port 0, and the ports without link where the job would have one.
    ports: FxHashSet<PortId>,
    /// The switches whose uplinks it uses.
    uplinked: FxHashSet<NodeId>,
    /// Their ports without link that would be uplinks, whether or not they ever had a cable.
    idle_uplinks: FxHashSet<PortId>,
    /// The silent ports that it has only as some hosts may be behind them, and those.
    hiding_places: FxHashMap<PortId, Vec<usize>>,
    by_port: FxHashMap<PortId, usize>,
    by_name: FxHashMap<String, usize>,
    /// Whether it has no other links between switches than those of its routes.
    pub(super) is_by_routes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Member<'a> {
    /// As the list has it, which is how the scheduler knows it.
    pub(crate) name: String,
    /// Empty if it was not found.
    pub(crate) ports: Vec<Port<'a>>,
}

impl Fabric {
    /// The part of the fabric that some hosts can use.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// // These share a leaf, so they need only their own cables.
    /// let job = fabric.job(&"node[01-03,99]".parse()?);
    /// assert_eq!((job.ports().len(), job.absent()), (6, vec!["node99"]));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn job(&self, hosts: &HostList) -> Job<'_> {
        Job::new(&self.shape(), hosts, None)
    }
}

impl<'a> Job<'a> {
    /// A baseline finds the hosts that have lost their names.
    pub(super) fn new(shape: &Shape<'a>, list: &HostList, baseline: Option<&Fabric>) -> Self {
        let mut job = Self::of_hosts(shape.fabric, list, baseline);
        let shortest = shape.ports_between(job.hosts.iter().map(|host| &host.ports[..]));
        job.ports.extend(shortest);
        if let Some(routed) = job.routed_cables() {
            job.ports.extend(routed.ports);
        }
        job.add_surroundings(shape, baseline);
        job
    }

    /// The same with only the links of its routes, if those can all be followed.
    pub(super) fn by_routes(
        shape: &Shape<'a>,
        list: &HostList,
        baseline: Option<&Fabric>,
    ) -> Option<Self> {
        let mut job = Self { is_by_routes: true, ..Self::of_hosts(shape.fabric, list, baseline) };
        let routed = job.routed_cables().filter(|routed| routed.is_complete)?;
        job.ports.extend(routed.ports);
        job.add_surroundings(shape, baseline);
        Some(job)
    }

    fn of_hosts(fabric: &'a Fabric, list: &HostList, baseline: Option<&Fabric>) -> Self {
        let mut job = Self {
            fabric,
            is_by_routes: false,
            hosts: Vec::new(),
            ports: FxHashSet::default(),
            uplinked: FxHashSet::default(),
            idle_uplinks: FxHashSet::default(),
            hiding_places: FxHashMap::default(),
            by_port: FxHashMap::default(),
            by_name: FxHashMap::default(),
        };
        for name in list.names() {
            job.add_host(name, baseline);
        }
        job
    }

    fn routed_cables(&self) -> Option<UsedCables> {
        let hosts: Vec<_> = self.hosts.iter().map(|host| &host.ports[..]).collect();
        self.fabric.has_tables().then(|| cables_between(self.fabric, &hosts))
    }

    /// Adds what goes with its links: their switches, and the ports that it lacks a link on.
    fn add_surroundings(&mut self, shape: &Shape<'a>, baseline: Option<&Fabric>) {
        let roles = PortRoles::new(shape);
        for port in self.ports() {
            self.ports.insert(port.end_port().id());
            if roles.of(port) == Role::Up {
                self.uplinked.insert(port.node().id());
            }
        }
        self.add_lost_uplinks(&roles, baseline);
        self.add_hiding_places(shape, &roles);
    }

    fn add_host(&mut self, name: &str, baseline: Option<&Fabric>) {
        let mut ports = self.fabric.find_now(baseline, name);
        ports.retain(|port| !port.node().is_switch());
        let is_repeat = match ports.first() {
            Some(port) => self.by_port.contains_key(&port.id()),
            None => self.by_name.contains_key(&folded_name(name)),
        };
        if is_repeat {
            return;
        }
        let index = self.hosts.len();
        self.by_name.insert(folded_name(name), index);
        for &port in &ports {
            // A name map may call it something else than the list does.
            self.by_name.extend(port.node().host_name().map(|own| (folded_name(&own), index)));
            for end in port.with_peer() {
                self.ports.insert(end.id());
                self.by_port.entry(end.id()).or_insert(index);
            }
        }
        // Of two hosts that are cabled to each other, each has only its own end.
        for peer in ports.iter().filter_map(|port| port.peer()) {
            if !peer.node().is_switch() && self.by_port[&peer.id()] == index {
                self.by_port.remove(&peer.id());
            }
        }
        self.hosts.push(Member { name: name.into(), ports });
    }

    /// A dead uplink is on no path, but its share of the traffic is on the others.
    fn add_lost_uplinks(&mut self, roles: &PortRoles<'_, '_>, baseline: Option<&Fabric>) {
        for &switch in &self.uplinked {
            for port in self.fabric.node(switch).ports().filter(|port| port.peer().is_none()) {
                let former_peer = baseline.and_then(|baseline| baseline.same_port(port)?.peer());
                if roles.of(port) != Role::Up || former_peer.is_some_and(|it| it.node().is_host()) {
                    continue;
                }
                self.idle_uplinks.insert(port.id());
                if port.hides_something() || roles.is_usually_cabled(port, 1) {
                    self.ports.insert(port.id());
                }
            }
        }
    }

    /// The silent ports behind which a host or an adapter of the job may be.
    fn add_hiding_places(&mut self, shape: &Shape<'a>, roles: &PortRoles<'_, '_>) {
        if self.fabric.is_complete() {
            return;
        }
        // A host that was not found may be anywhere, and so may a leaf that takes a whole rail.
        let (mut anywhere, mut on_a_lost_leaf) = (Vec::new(), Vec::new());
        let mut by_leaf: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        anywhere.extend((0..self.hosts.len()).filter(|&it| self.hosts[it].ports.is_empty()));
        for host in shape.hosts() {
            let Some(index) = self.host_at(host.adapters[0].port) else { continue };
            for slot in shape.lacking(host) {
                let mut leaves = Vec::from_iter(shape.home_of(host, slot));
                if leaves.is_empty() {
                    on_a_lost_leaf.push(index);
                }
                if host.group.is_none() {
                    leaves.extend(host.adapters.iter().filter_map(|adapter| adapter.switch));
                }
                for leaf in leaves {
                    by_leaf.entry(leaf).or_default().push(index);
                }
            }
        }

        for port in self.fabric.ports().filter(|port| port.hides_something()) {
            let more = match (roles.of(port), shape.planes.switch_of(port.node())) {
                (Role::Host, Some(leaf)) => by_leaf.get(&leaf),
                (Role::Down, _) => Some(&on_a_lost_leaf),
                _ => None,
            };
            let hidden: Vec<_> =
                anywhere.iter().chain(more.into_iter().flatten()).copied().collect();
            if !hidden.is_empty() && self.ports.insert(port.id()) {
                self.hiding_places.insert(port.id(), hidden);
            }
        }
    }

    /// Both ends of each of its links, in the fabric's order.
    pub fn ports(&self) -> Vec<Port<'a>> {
        self.fabric.ports().filter(|&port| port.has_link() && self.uses(port)).collect()
    }

    /// The hosts' own ports.
    pub fn host_ports(&self) -> Vec<Port<'a>> {
        let mut ports = self.ports();
        ports.retain(|&port| !port.node().is_switch() && self.host_at(port).is_some());
        ports
    }

    /// The names in the list that no host on the fabric has.
    pub fn absent(&self) -> Vec<&str> {
        let absent = self.hosts.iter().filter(|host| host.ports.is_empty());
        absent.map(|host| host.name.as_str()).collect()
    }

    /// A remark on those, if there are any. It is an error if no other host is left.
    pub(crate) fn remark_on_absent(&self) -> Result<Option<String>> {
        let absent = host_list::compress(self.absent());
        let names = Printable(&absent);
        if self.host_ports().is_empty() {
            return Err(Error::Invalid(format!("no host of the list is on the fabric: {names}")));
        }
        Ok((!absent.is_empty()).then(|| format!("not on the fabric, and so left out: {names}")))
    }

    /// Whether each host was found, and no gap of the fabric may hide a part of the job's.
    pub fn is_complete(&self) -> bool {
        self.absent().is_empty()
            && self.fabric.unknown_gaps().len() == 0
            && !self.fabric.gaps().iter().any(|gap| self.is_affected_by(gap))
    }

    pub(crate) fn uses(&self, port: Port<'_>) -> bool {
        self.ports.contains(&port.id())
    }

    /// Whether a fault on a port bears on the job. When a spine dies, all leaves lose the same
    /// ports, and only the finding shows that those were ever in use.
    pub(super) fn suffers_from(&self, port: Port<'_>) -> bool {
        self.uses(port) || self.idle_uplinks.contains(&port.id())
    }

    pub(crate) fn uses_node(&self, node: Node<'_>) -> bool {
        node.end_ports().any(|port| self.uses(port))
    }

    pub(super) fn uses_uplinks_of(&self, switch: Node<'_>) -> bool {
        self.uplinked.contains(&switch.id())
    }

    pub(super) fn is_affected_by(&self, gap: &Gap) -> bool {
        match gap.what.place(self.fabric) {
            (_, Some(port)) => self.ports.contains(&port),
            (node, None) => self.uses_node(self.fabric.node(node)),
        }
    }

    pub(super) fn may_be_behind(&self, port: Port<'_>) -> Option<&[usize]> {
        self.hiding_places.get(&port.id()).map(Vec::as_slice)
    }

    /// The index of the host whose cable a port is an end of.
    pub(super) fn host_at(&self, port: Port<'_>) -> Option<usize> {
        self.by_port.get(&port.id()).copied()
    }

    pub(super) fn host_named(&self, name: &str) -> Option<usize> {
        self.by_name.get(&folded_name(name)).copied()
    }
}
