//! Each change in words.

use std::cmp::Ordering;
use std::fmt;

use super::Change;
use super::change::cables_of;
use super::physical::version;
use super::ports::LinkState;
use crate::analyze::PortRates;
use crate::analyze::wording::{cable, end, list, list_all, list_up_to};
use crate::model::{Counter, Fabric, Growth, Known, Link, Node, Port, Printable};

/// Enough to name every host of a leaf.
const NODES_SHOWN: usize = 64;

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::OtherSubnet { old, new } => format!(
                "these are different subnets, with no switch in common: the old has {}, and the \
                 new has {}",
                subnet(old),
                subnet(new)
            ),
            Self::PrefixChanged { old, new } => {
                format!("the subnet prefix changed from {old:#018x} to {new:#018x}")
            }
            Self::Missing { nodes, ports } => node_group(nodes, "is missing", Tense::Past, ports),
            Self::Added { nodes, ports } => node_group(nodes, "is new", Tense::Present, ports),
            Self::Replaced { old, new } => replaced(old, new[0]),
            Self::Renamed { old, new } => renamed(*old, *new),
            Self::Swapped { old, new } => {
                let [a, b] = new.map(cable_owner);
                let [a_peer, b_peer] = old.map(peer);
                format!("the cables of {a} and {b} are swapped: {a_peer} and {b_peer}")
            }
            Self::Moved { old, new } => {
                let owner = cable_owner(*new);
                format!("the cable of {owner} moved from {} to {}", peer(*old), peer(*new))
            }
            Self::CableLost { link } => format!("the cable {link} is lost"),
            Self::CableAdded { link } => format!("the cable {link} is new"),
            Self::RateChanged { old, new } => rate_changed(*old, *new),
            Self::StateChanged { old, new } => {
                format!("{} went from {} to {}", links(new), state(old[0]), state(new[0]))
            }
            Self::LidChanged { old, new } => lids_changed(old, new),
            Self::RoutesMoved { moved, lost, compared, switches } => {
                let switches = list_up_to(3, switches.iter().map(|switch| switch.unique_name()));
                let gone =
                    if *lost > 0 { format!(", {lost} of them to nowhere") } else { String::new() };
                format!("{moved} of {compared} routes moved, in the tables of {switches}{gone}")
            }
            Self::CableReplaced { old, new } => cable_replaced(old, new),
            Self::FirmwareChanged { old, new } => {
                let devices = list(new.iter().map(|node| node.unique_name()));
                let (then, now) = (Known(version(old[0])), Known(version(new[0])));
                format!("the firmware of {devices} changed from {then} to {now}")
            }
            Self::ErrorsGrew { ends } => {
                let ends: Vec<_> = ends.iter().map(errors_on).collect();
                format!("errors grew {}", ends.join("; and "))
            }
        })
    }
}

/// Whether a sentence is about the old fabric or the new.
#[derive(Clone, Copy)]
pub(super) enum Tense {
    Past,
    Present,
}

/// Such as `leaf2 is missing, with 2 nodes: a and b; it was on spine1 port 5`.
pub(super) fn node_group(
    nodes: &[Node<'_>],
    predicate: &str,
    tense: Tense,
    ports: &[Port<'_>],
) -> String {
    let (head, rest) = (nodes[0], &nodes[1..]);
    let name = head.unique_name();
    let with = match rest {
        [] => String::new(),
        [only] => format!(", with {}", only.unique_name()),
        _ => {
            let names = list_up_to(NODES_SHOWN, rest.iter().map(|node| node.unique_name()));
            format!(", with {} nodes: {names}", rest.len())
        }
    };
    if ports.is_empty() {
        return format!("{name} {predicate}{with}");
    }

    let all_lead_to_head = ports.iter().all(|port| port.peer().map(Port::node) == Some(head));
    let subject = match tense {
        Tense::Past if all_lead_to_head => "it was",
        Tense::Past => "they were",
        Tense::Present if all_lead_to_head => "it is",
        Tense::Present => "they are",
    };
    format!("{name} {predicate}{with}; {subject} on {}", port_list(ports))
}

/// Such as `spine1 ports 5, 6 and 7`, or a list of ports of several nodes.
pub(super) fn port_list(ports: &[Port<'_>]) -> String {
    if ports.len() > 1 && ports.iter().all(|port| port.node() == ports[0].node()) {
        let numbers = list(ports.iter().copied().map(Port::number));
        return format!("{} ports {numbers}", ports[0].node().unique_name());
    }
    list(ports)
}

fn subnet(fabric: &Fabric) -> String {
    match fabric.local_port() {
        Some(port) => format!("{fabric}, seen from {}", end(port)),
        None => fabric.to_string(),
    }
}

fn replaced(old: &[Node<'_>], new: Node<'_>) -> String {
    let (head, rest) = (old[0], &old[1..]);
    let mut text = head.to_string();
    // A switch is on too many ports to name one.
    if !head.is_switch()
        && let Some(port) = head.peers().next()
    {
        text += &format!(" on {port}");
    }
    text += " is replaced";
    if head.name() != new.name() {
        text += &format!(" by {new}");
    }
    if !rest.is_empty() {
        text += &format!(", with {}", list(rest));
    }
    format!("{text}: the GUID was {}, and is {}", head.guid(), new.guid())
}

fn cable_replaced(old: &[Port<'_>], new: &[Port<'_>]) -> String {
    let [then, now] = [old[0], new[0]].map(|port| Printable(port.serial_number().unwrap_or("?")));
    let cables = list(cables_of(new).into_iter().map(cable));
    let subject = match new[0].peer() {
        None => format!("the cable in {cables}"),
        // A fibre has a module of its own at each end.
        Some(peer) if !new.contains(&peer) && peer.serial_number().is_some() => {
            format!("the module in {}", port_list(new))
        }
        Some(_) if cables_of(new).len() > 1 => format!("the split cable of {cables}"),
        Some(_) => format!("the cable {cables}"),
    };
    format!("{subject} was replaced: the serial number was {then}, and is {now}")
}

fn renamed(old: Node<'_>, new: Node<'_>) -> String {
    let sentence = format!("{} is renamed to {}", description(old), description(new));
    // The user knows a node that has a name in the map by that name.
    if new.mapped_name().is_some() { format!("{new}: {sentence}") } else { sentence }
}

fn description(node: Node<'_>) -> String {
    let bytes = node.description().unwrap_or_default().trim_ascii();
    if bytes.is_empty() {
        return "\"\"".into();
    }
    Printable(&String::from_utf8_lossy(bytes)).to_string()
}

/// The shortest name that leaves no doubt of which cable is meant: `node03`, or `gpu1 mlx5_2`, or
/// `leaf1 port 21`.
fn cable_owner(port: Port<'_>) -> String {
    let node = port.node();
    if node.is_switch() || node.end_ports().count() > 1 {
        return port.to_string();
    }
    // Only in a name of the form "host device" is the first word sure to be the host.
    if let Some(host) = node.host_name()
        && node.name().split_whitespace().count() == 2
        && port.fabric().nodes_by_name(&host).len() == 1
    {
        return Printable(&host).to_string();
    }
    node.unique_name()
}

fn peer(port: Port<'_>) -> String {
    match port.peer() {
        Some(peer) => peer.to_string(),
        None => String::new(),
    }
}

fn rate_changed(old: Link<'_>, new: Link<'_>) -> String {
    let (Some(then), Some(now)) = (old.rate(), new.rate()) else { return new.to_string() };
    let mut words = Vec::new();
    match now.width.lanes().cmp(&then.width.lanes()) {
        Ordering::Less => words.push("narrower"),
        Ordering::Greater => words.push("wider"),
        Ordering::Equal => {}
    }
    if now.speed.data_gbps() < then.speed.data_gbps() {
        words.push("slower");
    } else if now.speed.data_gbps() > then.speed.data_gbps() {
        words.push("faster");
    }
    format!("the link {new} is {}: it was {then}, and is {now}", list(words))
}

fn links(ports: &[Port<'_>]) -> String {
    if ports.iter().all(|port| port.peer().is_none()) {
        return port_list(ports);
    }
    match ports {
        [port] => format!("the link {}", cable(*port)),
        _ => format!("{} links ({})", ports.len(), list(ports.iter().copied().map(cable))),
    }
}

fn state(port: Port<'_>) -> String {
    match LinkState::of(port) {
        Some(state) if state.is_disabled => "Disabled".into(),
        Some(state) => state.logical.to_string(),
        None => String::new(),
    }
}

fn lids_changed(old: &[Port<'_>], new: &[Port<'_>]) -> String {
    if let (&[old], &[new]) = (old, new) {
        return format!("the LID of {} changed from {} to {}", end(new), lids(old), lids(new));
    }
    let mut each = Vec::new();
    for (&old, &new) in old.iter().zip(new) {
        each.push(format!("{} from {} to {}", end(new), lids(old), lids(new)));
    }
    format!("{} LIDs changed: {}", new.len(), list(each))
}

fn lids(port: Port<'_>) -> String {
    let Some(range) = port.lids() else { return "none".into() };
    let (first, last) = range.into_inner();
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// Such as `on leaf1 port 4, cabled to node04: SymbolErrorCounter by 120 (2.0 a minute)`.
fn errors_on(rates: &PortRates<'_>) -> String {
    let mut grown = Vec::new();
    for counter in Counter::errors() {
        let growth = rates.growth(counter);
        if growth.at_least() == 0 {
            continue;
        }
        let at_least = if matches!(growth, Growth::Exact(_)) { "" } else { "at least " };
        let mut text = format!("{counter} by {at_least}{}", growth.at_least());
        if let Some(per_second) = rates.spread(growth.at_least()) {
            text += &format!(" ({at_least}{})", pace(per_second));
        }
        grown.push(text);
    }

    let (port, grown) = (rates.port(), list_all(grown));
    match port.peer() {
        Some(peer) => format!("on {port}, cabled to {}: {grown}", peer.node().unique_name()),
        None => format!("on {port}: {grown}"),
    }
}

/// A rate in the shortest of a minute, an hour and a day in which it comes to one.
fn pace(per_second: f64) -> String {
    let (number, span) = if per_second * 60.0 >= 1.0 {
        (per_second * 60.0, "a minute")
    } else if per_second * 3600.0 >= 1.0 {
        (per_second * 3600.0, "an hour")
    } else {
        (per_second * 86_400.0, "a day")
    };
    // Enough for two significant digits.
    let decimals = match number {
        10.0.. => 0,
        1.0.. => 1,
        0.1.. => 2,
        _ => 3,
    };
    format!("{number:.decimals$} {span}")
}
