//! Which adapters share a host, and which adapters a host should have. The names decide.

use std::cmp::Reverse;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::planes::Planes;
use crate::model::{Fabric, Node, Port, Printable, natural_order, without_domain};

/// More adapters than this under one name are several machines.
const MAX_ADAPTERS: usize = 32;
/// It takes this many hosts whose names differ only in their numbers to make a family.
const MIN_FAMILY: usize = 3;
/// How many of a family's sets of adapters, the commonest, a host is compared with.
const SETS_TRIED: usize = 16;

/// A machine with adapters on the fabric.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Host<'a> {
    /// Its name, which may hold any character. It has none if its adapters have the factory's
    /// description, or a name such as `localhost`, or one that other machines have too. Each such
    /// adapter is then a host of its own, unless it is clear which belong together.
    pub name: Option<String>,
    /// Its cabled ports, by the names of their adapters.
    pub adapters: Vec<Adapter<'a>>,
    /// The tier of the switch that most of its cables lead to.
    pub tier: Option<usize>,
    /// That switch's pod.
    pub pod: Option<usize>,
    /// That switch's group.
    pub group: Option<usize>,
    /// That switch, or the first leaf of its group.
    pub(crate) place: Option<usize>,
    /// Shared by the hosts whose names differ only in their numbers.
    pub(crate) family: Option<usize>,
    /// `None` if its adapters cannot be told apart by name.
    pub(crate) peers: Option<Peers>,
}

/// One cabled port of a host, with all its planes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter<'a> {
    /// The port, or its first plane.
    pub port: Port<'a>,
    /// The rail of the leaf that it is cabled to.
    pub rail: Option<usize>,
    /// How many of its planes have link: 1 for a port that has no planes.
    pub planes: usize,
    /// What its planes carry together, in Gb/s.
    pub gbps: Option<f64>,
    pub(crate) switch: Option<usize>,
    /// Its place in the set of adapters that its host should have.
    pub(crate) slot: usize,
    /// The leaf that it should be on, if it is on one of another rail.
    pub(crate) belongs_on: Option<usize>,
}

/// The hosts that a host is compared with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peers {
    /// The index of their set of adapters, of which the host has some or all.
    pub(crate) set: usize,
    /// How many have that whole set.
    pub(crate) complete: usize,
    /// How many have just what the host has, with itself.
    pub(crate) alike: usize,
}

/// What an adapter's port is called on each host that has it, such as `mlx5_0` and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub(crate) name: String,
    pub(crate) port: u8,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name.as_str(), self.port) {
            ("", port) => write!(f, "port {port}"),
            (name, 1) => Printable(name).fmt(f),
            (name, port) => write!(f, "{} port {port}", Printable(name)),
        }
    }
}

/// The hosts, and each set of adapters that any has.
pub(super) fn find<'a>(fabric: &'a Fabric, planes: &Planes<'a>) -> (Vec<Host<'a>>, Vec<Vec<Slot>>) {
    let mut hosts = Vec::new();
    let mut sets = Interner::default();
    for machine in machines(fabric) {
        let mut cabled = Vec::new();
        for &node in &machine.nodes {
            for port in node.ports().filter(|&port| port.peer().is_some() && !planes.is_extra(port))
            {
                let slot = Slot { name: adapter_name(node), port: planes.named(port).number() };
                cabled.push((slot, Adapter::on(port, planes)));
            }
        }
        cabled.sort_by(|(a, _), (b, _)| natural_order(a.name.as_bytes(), b.name.as_bytes()));
        let (slots, adapters): (Vec<_>, Vec<_>) = cabled.into_iter().unzip();
        if adapters.is_empty() {
            continue;
        }

        let is_comparable = machine.has_adapter_names
            && slots.len() <= MAX_ADAPTERS
            && slots.windows(2).all(|it| it[0] != it[1]);
        let mut host = Host::new(machine.name, adapters);
        if is_comparable {
            host.peers = Some(Peers { set: sets.index(slots), complete: 0, alike: 0 });
        }
        hosts.push(host);
    }
    find_families(&mut hosts);
    find_peers(&mut hosts, &sets.values);
    (hosts, sets.values)
}

impl<'a> Host<'a> {
    fn new(name: Option<String>, adapters: Vec<Adapter<'a>>) -> Self {
        let (tier, pod, group) = (None, None, None);
        Self { name, adapters, tier, pod, group, place: None, family: None, peers: None }
    }
}

impl<'a> Adapter<'a> {
    fn on(port: Port<'a>, planes: &Planes<'a>) -> Self {
        Self {
            port,
            rail: None,
            planes: planes.all(port).len(),
            gbps: planes.gbps(port),
            switch: port.peer().and_then(|peer| planes.switch_of(peer.node())),
            slot: 0,
            belongs_on: None,
        }
    }
}

/// The adapters that seem to be in one machine.
struct Machine<'a> {
    name: Option<String>,
    nodes: Vec<Node<'a>>,
    /// Whether a host has named them, if only as `localhost`.
    has_adapter_names: bool,
}

fn machines(fabric: &Fabric) -> Vec<Machine<'_>> {
    let (mut named, mut unnamed) = (Vec::new(), Vec::new());
    // For each short name, the whole names that it starts.
    let mut domains: FxHashMap<String, FxHashSet<String>> = FxHashMap::default();
    for node in fabric.nodes().filter(|node| node.is_host()) {
        // Adapters that are all `localhost` may still be those of one machine.
        match node.name().split_whitespace().next() {
            Some(name) if node.has_a_name() => {
                let name = name.to_lowercase();
                if let Some(short) = without_domain(&name) {
                    domains.entry(short.into()).or_default().insert(name.clone());
                }
                named.push((node, name));
            }
            _ => unnamed.push(node),
        }
    }

    let mut names = Interner::default();
    let mut by_name: Vec<Vec<Node>> = Vec::new();
    for (node, name) in &named {
        // One adapter may have been named before the host had its domain.
        let short = without_domain(name).filter(|&short| domains[short].len() == 1);
        let index = names.index(short.unwrap_or(name));
        by_name.resize(names.values.len(), Vec::new());
        by_name[index].push(*node);
    }

    let mut machines = Vec::new();
    for nodes in by_name {
        if are_several_machines(&nodes) {
            unnamed.extend(nodes);
        } else {
            let name = nodes[0].host_name();
            machines.push(Machine { name, nodes, has_adapter_names: true });
        }
    }
    for node in unnamed {
        machines.push(Machine { name: None, nodes: vec![node], has_adapter_names: false });
    }
    machines
}

/// Whether adapters that have one host name cannot be in one machine.
fn are_several_machines(nodes: &[Node<'_>]) -> bool {
    if nodes.len() == 1 {
        return false;
    }
    let mut names: Vec<_> = nodes.iter().map(|&node| adapter_name(node)).collect();
    names.sort_unstable();
    // A site may give each adapter of a host just the host's name, but no host has two `mlx5_0`.
    let is_real_name = nodes[0].host_name().is_some();
    let is_repeat = |pair: &[String]| pair[0] == pair[1] && !(pair[0].is_empty() && is_real_name);
    nodes.len() > MAX_ADAPTERS || names.windows(2).any(is_repeat)
}

/// `mlx5_0` for `node07 mlx5_0`.
fn adapter_name(node: Node<'_>) -> String {
    match node.name().trim().split_once(char::is_whitespace) {
        Some((_host, adapter)) => adapter.trim().into(),
        None => String::new(),
    }
}

fn find_families(hosts: &mut [Host<'_>]) {
    let mut families = Interner::default();
    let mut sizes = Vec::new();
    for host in hosts.iter_mut() {
        let Some(name) = &host.name else { continue };
        let family = families.index(
            without_domain(name)
                .unwrap_or(name)
                .replace(|c: char| c.is_ascii_digit(), "")
                .to_lowercase(),
        );
        sizes.resize(families.values.len(), 0);
        sizes[family] += 1;
        host.family = Some(family);
    }
    for host in hosts {
        host.family.take_if(|family| sizes[*family] < MIN_FAMILY);
    }
}

/// Finds the set of adapters that each host should have. Until now, `set` is the one that it has.
fn find_peers(hosts: &mut [Host<'_>], sets: &[Vec<Slot>]) {
    // For each family, how many hosts have each set. `None` counts all hosts.
    let mut counts: FxHashMap<Option<usize>, FxHashMap<usize, usize>> = FxHashMap::default();
    for host in hosts.iter() {
        let Some(own) = host.peers else { continue };
        *counts.entry(None).or_default().entry(own.set).or_default() += 1;
        if host.family.is_some() {
            *counts.entry(host.family).or_default().entry(own.set).or_default() += 1;
        }
    }
    let mut commonest = FxHashMap::default();
    for (&family, counts) in &counts {
        let mut ranked: Vec<_> = counts.keys().copied().collect();
        ranked.sort_by_key(|&set| (Reverse(counts[&set]), Reverse(sets[set].len()), set));
        ranked.truncate(SETS_TRIED);
        commonest.insert(family, ranked);
    }

    let Some(of_all) = counts.get(&None) else { return };
    for host in hosts {
        let Some(peers) = &mut host.peers else { continue };
        let (own, counts) = (&sets[peers.set], &counts[&host.family]);
        peers.alike = counts[&peers.set];
        for &set in &commonest[&host.family] {
            let larger = &sets[set];
            let is_subset = own.len() < larger.len() && own.iter().all(|it| larger.contains(it));
            // A few hosts with an adapter more set no standard for the rest.
            let is_common =
                |counts: &FxHashMap<usize, usize>| counts[&set] * 2 >= counts[&peers.set];
            let is_standard = counts[&set] >= 2 && (is_common(counts) || is_common(of_all));
            // A login node's adapters are named as a GPU node's first ones are. So without a name
            // to go by, a host is taken for one of these only if it has nearly all that they have.
            let is_similar = host.family.is_some() || own.len() * 4 >= larger.len() * 3;
            if is_subset && is_standard && is_similar {
                peers.set = set;
                break;
            }
        }
        peers.complete = counts[&peers.set];
        for (adapter, slot) in host.adapters.iter_mut().zip(own) {
            adapter.slot = sets[peers.set].iter().position(|it| it == slot).unwrap_or_default();
        }
    }
}

/// Numbers values in the order in which they first come.
struct Interner<T> {
    values: Vec<T>,
    indices: FxHashMap<T, usize>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Interner<T> {
    fn index(&mut self, value: T) -> usize {
        if let Some(&index) = self.indices.get(&value) {
            return index;
        }
        self.values.push(value.clone());
        self.indices.insert(value, self.values.len() - 1);
        self.values.len() - 1
    }
}
