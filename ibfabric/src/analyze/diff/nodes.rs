//! Nodes that only one fabric has, that were replaced, or that have another name.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::side::{Fate, Side};
use super::{Change, Diff, Unseen};
use crate::{Node, Port};

pub(super) fn compare<'a>(before: &Side<'a>, after: &Side<'a>, diff: &mut Diff<'a>) {
    let missing = absent(before).map(|(nodes, ports)| Change::Missing { nodes, ports });
    let added = absent(after).map(|(nodes, ports)| Change::Added { nodes, ports });
    let pairs = after.own.nodes().filter_map(|new| Some((after.node(new)?, new)));
    let (replaced, kept): (Vec<_>, Vec<_>) = pairs.partition(|&(_, new)| after.is_replaced(new));
    // A switch has its aggregation node, and a card may be a node for each port.
    let device = |node: Node| node.system_guid().unwrap_or(node.guid());
    let replaced = grouped(replaced, |&(old, new)| {
        (device(old), device(new), (device(old) == device(new)).then(|| new.id()))
    });
    let replaced = replaced.into_iter().map(|pairs| {
        let (old, new) = pairs.into_iter().unzip();
        Change::Replaced { old, new }
    });
    let renamed = kept.into_iter().filter(|&(old, new)| is_renamed(old, new));
    let renamed = renamed.map(|(old, new)| Change::Renamed { old, new });
    diff.changes.extend(missing.chain(added).chain(replaced).chain(renamed));

    for side in [before, after] {
        for nodes in connected(side, |node| side.is_hidden(node)) {
            let ports = sockets(&nodes, |port| side.fate(port) == Fate::Blind);
            diff.unseen.push(Unseen::nodes_behind(side.is_old, nodes, ports));
        }
    }
}

/// What the other fabric lacks, a group for each cause, with the ports that it is plugged into.
fn absent<'a>(side: &Side<'a>) -> impl Iterator<Item = (Vec<Node<'a>>, Vec<Port<'a>>)> {
    // A machine that is switched off takes all of its adapters with it.
    let whole_host = |node: Node| {
        let is_whole = |host: &String| side.other.nodes_by_name(host).next().is_none();
        node.host_name().filter(|host| !node.is_switch() && is_whole(host))
    };
    let parts = connected(side, |node| side.is_absent(node));
    let groups = grouped(parts, |nodes| whole_host(nodes[0]).ok_or(nodes[0].id()));
    groups.into_iter().map(|parts| {
        let mut nodes = parts.concat();
        let remains = |port: Port| !side.is_absent(port.node());
        // The node that hung most firmly on the rest is the likeliest cause.
        let cables =
            |node: Node| node.ports().filter_map(Port::peer).filter(|&it| remains(it)).count();
        let rank = |&index: &usize| (nodes[index].is_switch(), cables(nodes[index]));
        let head = (0..nodes.len()).rev().max_by_key(rank).unwrap_or_default();
        nodes[..=head].rotate_right(1);
        let ports = sockets(&nodes, remains);
        (nodes, ports)
    })
}

/// The sets of members that cables join, each in the fabric's order.
fn connected<'a>(side: &Side<'a>, is_member: impl Fn(Node) -> bool) -> Vec<Vec<Node<'a>>> {
    let mut is_taken = vec![false; side.own.nodes().len()];
    let mut take = |node: &Node| {
        is_member(*node) && !std::mem::replace(&mut is_taken[node.id().index()], true)
    };
    let mut sets = Vec::new();
    for first in side.own.nodes() {
        let (mut set, mut done) = (Vec::from_iter(Some(first).filter(&mut take)), 0);
        while let Some(&node) = set.get(done) {
            set.extend(node.neighbors().into_iter().filter(&mut take));
            done += 1;
        }
        set.sort_by_key(|node| node.id());
        sets.extend((done > 0).then_some(set));
    }
    sets
}

/// The ports that some nodes are plugged into, in the fabric's order.
fn sockets<'a>(nodes: &[Node<'a>], is_wanted: impl Fn(Port) -> bool) -> Vec<Port<'a>> {
    let peers = nodes.iter().flat_map(|node| node.ports()).filter_map(Port::peer);
    let mut ports: Vec<_> = peers.filter(|&port| is_wanted(port)).collect();
    ports.sort_by_key(|port| port.id());
    ports
}

/// The items with each key, in the order in which they came.
pub(super) fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (FxHashMap::default(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(places.len(), Vec::new);
        groups[place].push(item);
    }
    groups
}

fn is_renamed(old: Node<'_>, new: Node<'_>) -> bool {
    let (Some(then), Some(now)) = (old.description(), new.description()) else { return false };
    if then == now || (old.info().is_some() && new.info().is_some()) {
        return then.trim_ascii() != now.trim_ascii();
    }
    // A topology file loses odd bytes, and has the name from a map in place of the description.
    let is_mapped = |node: Node| {
        let mut names = [old, new].into_iter().filter_map(Node::mapped_name);
        node.info().is_none()
            && names.any(|name| Some(plain(name.as_bytes())) == plain_description(node))
    };
    plain(then) != plain(now) && !is_mapped(old) && !is_mapped(new)
}

/// As much of a description as any topology file keeps.
pub(super) fn plain_description(node: Node<'_>) -> Option<Vec<u8>> {
    node.description().map(plain)
}

fn plain(text: &[u8]) -> Vec<u8> {
    let words = text.split(|byte| !byte.is_ascii_graphic()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(&b' ')
}
