//! Each change in words.

use std::fmt;

use super::{Change, ports};
use crate::analyze::wording::{cable, end, list, list_all, list_up_to};
use crate::model::Printable;
use crate::{Counter, Fabric, Growth, Link, Node, Port, PortRates};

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
            Self::Missing { nodes, ports } => group(nodes, "is missing", "was", ports),
            Self::Added { nodes, ports } => group(nodes, "is new", "is", ports),
            Self::Replaced { old, new } => replaced(old, new[0]),
            Self::Renamed { old, new } => {
                let sentence = format!("{} is renamed to {}", description(*old), description(*new));
                new.mapped_name().map_or(String::new(), |_| format!("{new}: ")) + &sentence
            }
            Self::Swapped { old, new: [a, b] } => {
                let (a, b, [x, y]) = (owner(*a), owner(*b), old.map(peer));
                format!("the cables of {a} and {b} are swapped: {x} and {y}")
            }
            Self::Moved { old, new } => {
                format!("the cable of {} moved from {} to {}", owner(*new), peer(*old), peer(*new))
            }
            Self::CableLost { link } => format!("the cable {link} is lost"),
            Self::CableAdded { link } => format!("the cable {link} is new"),
            Self::RateChanged { old, new } => rate(*old, *new),
            Self::StateChanged { old, new } => {
                format!("{} went from {} to {}", links(new), state(old[0]), state(new[0]))
            }
            Self::LidChanged { old, new } => lids(old, new),
            Self::ErrorsGrew { ends } => {
                format!(
                    "errors grew {}",
                    ends.iter().map(errors).collect::<Vec<_>>().join("; and ")
                )
            }
        })
    }
}

/// Such as `leaf2 is missing, with 2 nodes: a and b; it was on spine1 port 5`.
pub(super) fn group(nodes: &[Node<'_>], what: &str, is: &str, ports: &[Port<'_>]) -> String {
    let (head, rest) = (nodes[0], &nodes[1..]);
    let with = match rest {
        [] => String::new(),
        [only] => format!(", with {only}"),
        _ => format!(", with {} nodes: {}", rest.len(), list_up_to(NODES_SHOWN, rest)),
    };
    if ports.is_empty() {
        return format!("{head} {what}{with}");
    }
    let subject = match ports.iter().all(|port| port.peer().map(Port::node) == Some(head)) {
        true => format!("it {is}"),
        false => format!("they {}", if is == "is" { "are" } else { "were" }),
    };
    format!("{head} {what}{with}; {subject} on {}", places(ports))
}

/// Such as `spine1 ports 5, 6 and 7`, or a list of ports of several nodes.
pub(super) fn places(ports: &[Port<'_>]) -> String {
    match ports {
        [first, _, ..] if ports.iter().all(|port| port.node() == first.node()) => {
            format!("{} ports {}", first.node(), list(ports.iter().map(|port| port.number())))
        }
        _ => list(ports),
    }
}

fn subnet(fabric: &Fabric) -> String {
    let from = fabric.local_port().map(|port| format!(", seen from {}", end(port)));
    format!("{fabric}{}", from.unwrap_or_default())
}

fn replaced(old: &[Node<'_>], new: Node<'_>) -> String {
    let (head, rest) = (old[0], &old[1..]);
    let socket = head.ports().find_map(Port::peer).filter(|_| !head.is_switch());
    let on = socket.map(|port| format!(" on {port}")).unwrap_or_default();
    let by = if head.name() == new.name() { String::new() } else { format!(" by {new}") };
    let with = if rest.is_empty() { String::new() } else { format!(", with {}", list(rest)) };
    format!("{head}{on} is replaced{by}{with}: the GUID was {}, and is {}", head.guid(), new.guid())
}

fn description(node: Node<'_>) -> String {
    match String::from_utf8_lossy(node.description().unwrap_or_default().trim_ascii()) {
        text if text.is_empty() => "\"\"".into(),
        text => Printable(&text).to_string(),
    }
}

/// The shortest name that leaves no doubt of which cable is meant: `node03`, or `gpu1 mlx5_2`, or
/// `leaf1 port 21`.
fn owner(port: Port<'_>) -> String {
    let node = port.node();
    if node.is_switch() || node.end_ports().count() > 1 {
        return port.to_string();
    }
    let is_enough = |host: &String| {
        node.name().split_whitespace().count() == 2 && port.fabric().nodes_by_name(host).len() == 1
    };
    node.host_name().filter(is_enough).map_or(node.to_string(), |it| Printable(&it).to_string())
}

fn peer(port: Port<'_>) -> String {
    list(port.peer())
}

fn rate(old: Link<'_>, new: Link<'_>) -> String {
    let Some((then, now)) = old.rate().zip(new.rate()) else { return new.to_string() };
    let width = (now.width.lanes().partial_cmp(&then.width.lanes()), "narrower", "wider");
    let speed = (now.speed.data_gbps().partial_cmp(&then.speed.data_gbps()), "slower", "faster");
    let words = [width, speed].into_iter().filter_map(|(order, less, more)| {
        order.filter(|order| order.is_ne()).map(|order| if order.is_lt() { less } else { more })
    });
    format!("the link {new} is {}: it was {then}, and is {now}", list(words))
}

fn links(ports: &[Port<'_>]) -> String {
    match ports {
        [port] if port.peer().is_some() => format!("the link {}", cable(*port)),
        _ if ports.iter().all(|port| port.peer().is_none()) => places(ports),
        _ => format!("{} links ({})", ports.len(), list(ports.iter().copied().map(cable))),
    }
}

fn state(port: Port<'_>) -> String {
    match ports::state(port) {
        Some((_, true)) => "Disabled".into(),
        _ => list(port.state()),
    }
}

fn lids(old: &[Port<'_>], new: &[Port<'_>]) -> String {
    let lids = |port: Port| match port.lids().map(|lids| lids.into_inner()) {
        None => "none".into(),
        Some((first, last)) if first == last => first.to_string(),
        Some((first, last)) => format!("{first}-{last}"),
    };
    let span = |old: Port, new: Port| format!("from {} to {}", lids(old), lids(new));
    if let ([old], [new]) = (old, new) {
        return format!("the LID of {} changed {}", end(*new), span(*old, *new));
    }
    let each = old.iter().zip(new).map(|(&old, &new)| format!("{} {}", end(new), span(old, new)));
    format!("{} LIDs changed: {}", new.len(), list(each))
}

/// Such as `on leaf1 port 4, from node04 port 1: SymbolErrorCounter by 120 (2.0 a minute)`.
fn errors(rates: &PortRates<'_>) -> String {
    let grown = Counter::errors().filter(|&counter| rates.growth(counter).at_least() > 0);
    let each = grown.map(|counter| {
        let growth = rates.growth(counter);
        let least = if matches!(growth, Growth::Exact(_)) { "" } else { "at least " };
        let rate = rates.spread(growth.at_least()).map(|it| format!(" ({least}{})", pace(it)));
        format!("{counter} by {least}{}{}", growth.at_least(), rate.unwrap_or_default())
    });
    let peer = rates.port().peer().map(|peer| format!(", cabled to {}", peer.node()));
    format!("on {}{}: {}", rates.port(), peer.unwrap_or_default(), list_all(each))
}

/// A rate in the shortest of a minute, an hour and a day in which it comes to one.
fn pace(per_second: f64) -> String {
    let spans = [(60.0, "a minute"), (3600.0, "an hour"), (86_400.0, "a day")];
    let span = spans.into_iter().find(|(seconds, _)| per_second * seconds >= 1.0);
    let (seconds, name) = span.unwrap_or(spans[2]);
    let number = per_second * seconds;
    let decimals = [10.0, 1.0, 0.1].into_iter().filter(|&bound| number < bound).count();
    format!("{number:.decimals$} {name}")
}
