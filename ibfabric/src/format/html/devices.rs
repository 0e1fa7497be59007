//! What the map draws as one: a switch with its planes, or a host with its adapters.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::groups::Part;
use crate::analyze::shape::{Cluster, LEAVES, SPINES};
use crate::analyze::{Host, Shape};
use crate::format::svg::{short_names, shorten};
use crate::model::{Fabric, Node, natural_order};

/// The most characters of a name on the map.
const MAX_LABEL: usize = 30;
/// The row of the hosts. Each tier of switches has one above it.
pub(super) const HOST_ROW: usize = 0;

#[derive(Default, Serialize)]
pub(super) struct Device {
    /// `switch`, `host`, `router`, `aggregation node`, or `adapter` if it has no host name.
    kind: &'static str,
    name: String,
    pub(super) label: String,
    /// Its place among all devices by name, with 9 before 10.
    rank: usize,
    nodes: Vec<usize>,
    /// `None` if the map leaves it out.
    pub(super) row: Option<usize>,
    pod: Option<usize>,
    rail: Option<usize>,
    /// The scalable unit of a leaf or a host: see [`Shape::groups`].
    unit: Option<usize>,
    /// The smallest of the map's groups that it is in.
    pub(super) group: usize,
    /// The groups that it belongs in, the largest first.
    #[serde(skip)]
    pub(super) path: Vec<Part>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NodeRecord {
    /// For the page's addresses: its GUID, with a number after it if that is a duplicate.
    id: String,
    name: String,
    /// Only if the node-name map gives it another name.
    description: Option<String>,
    device: usize,
    guid: Option<String>,
    system_guid: Option<String>,
    model: Option<String>,
    firmware: Option<String>,
    celsius: Option<f64>,
    /// Whether the fabric has forwarding tables, but not all of this switch's.
    table_unread: bool,
}

/// The switches and then the hosts, each from left to right, and then all other nodes.
pub(super) fn of(shape: &Shape<'_>) -> Vec<Device> {
    let labels = short_names(shape.fabric);
    let mut devices = Vec::new();
    // For each of the shape's switches, its index among the devices.
    let mut places = vec![0; shape.switches().len()];
    for (index, device) in switches(shape, &labels) {
        places[index] = devices.len();
        devices.push(device);
    }

    let mut hosts = Vec::from_iter(shape.hosts());
    hosts.sort_by_key(|host| host.place.map(|switch| places[switch]));
    for host in hosts {
        let switch = host.place.map(|switch| places[switch]);
        devices.push(of_host(shape, host, switch));
    }

    let mut is_taken = vec![false; shape.fabric.nodes().len()];
    for &node in devices.iter().flat_map(|device| &device.nodes) {
        is_taken[node] = true;
    }
    for node in shape.fabric.nodes().filter(|node| !is_taken[node.id().index()]) {
        devices.push(of_other_node(node, &labels));
    }
    rank_by_name(&mut devices);
    devices
}

/// Each with its index in the shape.
fn switches(shape: &Shape<'_>, labels: &[String]) -> Vec<(usize, Device)> {
    let (rails, core_sets) = (rails(shape), core_sets(shape));
    let mut switches = Vec::new();
    for (index, switch) in shape.switches().iter().enumerate() {
        let row = shape.levels[index] + 1;
        let mut path = Vec::from_iter(pod_part(shape, switch.pod));
        path.extend(rails[index].map(Part::Rail));
        if shape.is_tree() && shape.levels[index] > SPINES {
            path.push(Part::Cores);
            path.extend(core_sets[index].map(Part::CoreSet));
        }
        let device = Device {
            kind: "switch",
            name: switch.node.unique_name(),
            label: shorten(&labels[switch.node.id().index()], MAX_LABEL),
            nodes: shape.planes.chips[index].iter().map(|chip| chip.id().index()).collect(),
            row: Some(row),
            pod: switch.pod,
            rail: rails[index],
            unit: switch.group,
            path,
            ..Device::default()
        };
        switches.push((index, device));
    }
    switches.sort_by(|(a_index, a), (b_index, b)| {
        let place = |it: &Device, index: usize| {
            (it.row, it.pod, it.unit.is_none(), it.unit, it.rail, core_sets[index])
        };
        let by_name = || natural_order(a.name.as_bytes(), b.name.as_bytes());
        place(a, *a_index).cmp(&place(b, *b_index)).then_with(by_name)
    });
    switches
}

/// A tree without cores is one pod, which needs no group of its own.
fn pod_part(shape: &Shape<'_>, pod: Option<usize>) -> Option<Part> {
    pod.filter(|_| shape.blocks.len() > 1).map(Part::Pod)
}

/// Each switch's rail. A spine has one if all the leaves under it are on that rail.
fn rails(shape: &Shape<'_>) -> Vec<Option<usize>> {
    let mut rails: Vec<_> = shape.switches().iter().map(|switch| switch.rail).collect();
    for Cluster { members: leaves, switches: spines } in shape.blocks.iter().take(1).flatten() {
        let mut below: Vec<_> = leaves.iter().filter_map(|&leaf| rails[leaf]).collect();
        below.dedup();
        if let [rail] = below[..] {
            for &spine in spines {
                rails[spine] = Some(rail);
            }
        }
    }
    rails
}

/// For each core switch, the number of its set: the cores that serve the same spines.
fn core_sets(shape: &Shape<'_>) -> Vec<Option<usize>> {
    let mut sets = vec![None; shape.switches().len()];
    if let Some(blocks) = shape.blocks.get(SPINES).filter(|blocks| blocks.len() > 1) {
        for (number, block) in (1..).zip(blocks) {
            for &core in &block.switches {
                sets[core] = Some(number);
            }
        }
    }
    sets
}

/// `switch` is the device that most of its cables lead to.
fn of_host(shape: &Shape<'_>, host: &Host<'_>, switch: Option<usize>) -> Device {
    let mut nodes: Vec<_> = host.adapters.iter().map(|it| it.port.node().id().index()).collect();
    nodes.dedup();
    let first = host.adapters[0].port.node();
    let mut path = Vec::from_iter(pod_part(shape, host.pod));
    match host.group {
        Some(unit) => path.push(Part::HostsOfUnit(unit)),
        None => path.extend(switch.map(Part::HostsOfSwitch)),
    }
    let (kind, name, label) = match &host.name {
        Some(name) => ("host", name.clone(), shorten(name, MAX_LABEL)),
        None => ("adapter", first.unique_name(), first.guid().to_string()),
    };
    let (pod, unit, row) = (host.pod, host.group, Some(HOST_ROW));
    Device { kind, name, label, nodes, row, pod, unit, path, ..Device::default() }
}

/// A router, an aggregation node, or an adapter that has no cable.
fn of_other_node(node: Node<'_>, labels: &[String]) -> Device {
    let (kind, row) = if node.is_aggregator() {
        ("aggregation node", None) // It is a part of its switch.
    } else if node.is_host() {
        ("adapter", Some(HOST_ROW))
    } else {
        ("router", Some(HOST_ROW))
    };
    let index = node.id().index();
    let label = shorten(&labels[index], MAX_LABEL);
    Device { kind, name: node.unique_name(), label, nodes: vec![index], row, ..Device::default() }
}

fn rank_by_name(devices: &mut [Device]) {
    let mut order: Vec<_> = (0..devices.len()).collect();
    order.sort_by(|&a, &b| natural_order(devices[a].name.as_bytes(), devices[b].name.as_bytes()));
    for (rank, index) in order.into_iter().enumerate() {
        devices[index].rank = rank;
    }
}

/// What one device of each row is called.
pub(super) fn row_names(shape: &Shape<'_>) -> Vec<&'static str> {
    let mut names = vec!["host"];
    if shape.is_tree() {
        names.extend(shape.tiers().iter().map(|tier| tier.name));
    } else {
        let top = shape.levels.iter().copied().max().unwrap_or(LEAVES);
        names.resize(top + 2, "switch");
    }
    names
}

pub(super) fn nodes(fabric: &Fabric, devices: &[Device]) -> Vec<NodeRecord> {
    let mut device_of = vec![0; fabric.nodes().len()];
    for (index, device) in devices.iter().enumerate() {
        for &node in &device.nodes {
            device_of[node] = index;
        }
    }
    let has_tables = fabric.has_tables();
    let mut times_seen = FxHashMap::default();
    let mut records = Vec::new();
    for (node, device) in fabric.nodes().zip(device_of) {
        let guid = node.guid();
        let times = times_seen.entry(guid).or_insert(0);
        *times += 1;
        let description = node.mapped_name().and(node.description());
        let version = node.firmware().ok().and_then(|firmware| firmware.version);
        let has_table = node.forwarding_table().is_some_and(|table| table.is_complete());
        records.push(NodeRecord {
            id: if *times == 1 { guid.to_string() } else { format!("{guid}-{times}") },
            name: node.unique_name(),
            description: description.map(|bytes| String::from_utf8_lossy(bytes).into()),
            device,
            guid: node.is_guid_known().then(|| guid.to_string()),
            system_guid: node.system_guid().map(|guid| guid.to_string()),
            model: node.model_or_id(),
            firmware: version.map(|version| version.to_string()),
            celsius: node.temperature().ok(),
            table_unread: has_tables && node.is_switch() && !has_table,
        });
    }
    records
}
