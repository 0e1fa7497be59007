//! Turns of phrase that findings and diagnoses share.

use std::fmt::Display;

use crate::model::{Fabric, Link, Node, Port, Printable, count, host_list};

/// `a, b and c`, or the first few and how many more.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(5, items)
}

/// `a, b and c`, however many there are.
pub(crate) fn list_all(items: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(usize::MAX, items)
}

pub(crate) fn list_up_to(most: usize, items: impl IntoIterator<Item = impl Display>) -> String {
    let mut words = Vec::new();
    let mut more = 0;
    for item in items {
        if words.len() < most {
            words.push(item.to_string());
        } else {
            more += 1;
        }
    }
    if more > 0 {
        words.push(format!("{more} more"));
    }
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}

/// `1 leaf`, `2 leaves`, `2 spines` or `2 cores`, for a tier that counts from 0.
pub(crate) fn tier_count(number: usize, level: usize) -> String {
    match level {
        0 if number != 1 => format!("{number} leaves"),
        _ => count(number, tier_name(level)),
    }
}

pub(super) fn tier_name(level: usize) -> &'static str {
    ["leaf", "spine"].get(level).unwrap_or(&"core")
}

/// A switch by its name, and another end port as a port.
pub(crate) fn end(port: Port<'_>) -> String {
    if port.number() == 0 {
        port.node().unique_name()
    } else if port.is_extra_plane() {
        format!("{} (plane {})", port.first_plane(), port.number())
    } else {
        port.to_string()
    }
}

/// `port 3`, or `ports 3 and 4`, for some ports of one node.
pub(super) fn port_numbers(ports: &[Port<'_>]) -> String {
    let noun = if ports.len() == 1 { "port" } else { "ports" };
    format!("{noun} {}", list(ports.iter().map(|port| port.number_and_label())))
}

/// `leaf1 ports 3 and 4`, or both in full if they are on different nodes.
pub(super) fn two_ports(mut ports: [Port<'_>; 2]) -> String {
    ports.sort_by_key(|port| port.id());
    let [a, b] = ports;
    if a.node() != b.node() {
        return format!("{a} and {b}");
    }
    format!("{} {}", a.node().unique_name(), port_numbers(&ports))
}

/// A port's cable by both its ends, or else the port.
pub(crate) fn cable(port: Port<'_>) -> String {
    match port.link().map(Link::ends) {
        Some([a, b]) => format!("{} <-> {}", end(a), end(b)),
        None => end(port),
    }
}

/// An adapter's host, or else the adapter's GUID. It may hold any character.
pub(crate) fn host(adapter: Node<'_>) -> String {
    match adapter.host_name() {
        Some(name) => name,
        None => adapter.guid().to_string(),
    }
}

/// The hosts of some end ports as a list in Slurm's syntax, safe for a terminal.
pub(crate) fn host_names(ports: &[Port<'_>]) -> String {
    let names: Vec<_> = ports.iter().map(|port| host(port.node())).collect();
    Printable(&host_list::compress(names.iter().map(String::as_str))).to_string()
}

/// The same if that is short, and otherwise how many ports they are and on which switches.
pub(super) fn hosts_in_brief(ports: &[Port<'_>]) -> String {
    const SHORT: usize = 40;
    // Thousands of names are seldom short, and take long to sort.
    let names = if ports.len() <= 1000 { host_names(ports) } else { String::new() };
    if (1..=SHORT).contains(&names.len()) {
        return names;
    }
    let mut switches: Vec<_> = ports.iter().filter_map(|it| Some(it.peer()?.node())).collect();
    switches.sort_by_key(|switch| switch.id());
    switches.dedup();
    let places = match &switches[..] {
        few @ ([_] | [_, _] | [_, _, _]) => list(few.iter().map(|switch| switch.unique_name())),
        many => count(many.len(), "switch"),
    };
    format!("{} on {places}", count(ports.len(), "host port"))
}

/// An end port and where it is, so that one of two with the same name can be found.
pub(crate) fn located(port: Port<'_>) -> String {
    match landmark(port) {
        Some(peer) => format!("{}, cabled to {peer}", end(port)),
        None => end(port),
    }
}

/// The far end of the cable by which an end port is best found.
fn landmark(port: Port<'_>) -> Option<Port<'_>> {
    if let Some(peer) = port.peer() {
        return Some(peer);
    }
    // A switch's port 0 has no cable of its own, and other switches are easier to find than hosts.
    for peer in port.node().peers() {
        if peer.node().is_switch() {
            return Some(peer);
        }
    }
    port.node().peers().next()
}

/// Where a port of the baseline was cabled, and what is there now.
pub(super) fn former_cabling(fabric: &Fabric, port: Port<'_>) -> Option<String> {
    let former_peer = port.peer()?;
    let now = match fabric.same_port(former_peer) {
        Some(peer) => what_is_on(peer),
        None if fabric.is_complete() => "is not on the fabric either".into(),
        None => "was not found either".into(),
    };
    Some(format!("{port} was cabled to {former_peer}, which {now}"))
}

fn what_is_on(port: Port<'_>) -> String {
    if let Some(peer) = port.peer() {
        format!("now leads to {peer}")
    } else if port.has_link() {
        "has link, but nothing answers".into()
    } else if let Some(state) = port.phys_state() {
        format!("is now Down ({state})")
    } else {
        "has no cable now".into()
    }
}

/// Where a host could be on the fabric, although no adapter has its name.
pub(super) fn hiding_places(fabric: &Fabric) -> Vec<String> {
    let mut places = Vec::new();
    let silent: Vec<_> = fabric.ports().filter(|port| port.hides_something()).collect();
    if !silent.is_empty() {
        places.push(format!("on {}, where nothing answers", list(silent)));
    } else if fabric.unknown_gaps().len() > 0 {
        places.push("in what could not be read".into());
    }
    let unnamed = fabric.cas().filter(|ca| ca.is_host() && ca.host_name().is_none()).count();
    if unnamed > 0 {
        places.push(format!("among {} without a host name", count(unnamed, "adapter")));
    }
    places
}

/// Such as `0x0010 and 0x7fff`.
pub(super) fn partition_numbers(numbers: impl IntoIterator<Item = u16>) -> String {
    list(numbers.into_iter().map(|number| format!("{number:#06x}")))
}

pub(super) fn broadcast_group(partition: u16) -> String {
    format!("the broadcast group of partition {partition:#06x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_cut() {
        assert_eq!(list([1]), "1");
        assert_eq!(list(1..=3), "1, 2 and 3");
        assert_eq!(list(1..=50), "1, 2, 3, 4, 5 and 45 more");
        assert_eq!((count(1, "port"), count(2, "switch")), ("1 port".into(), "2 switches".into()));
    }
}
