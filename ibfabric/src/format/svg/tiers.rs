//! Tiers and groups, from the cables: names follow no rule.

use std::cmp::Reverse;

use super::labels::shared_start;
use crate::{Fabric, Node, Port};

/// More pods than this do not fit a page side by side.
const MAX_PODS: usize = 12;

/// Whether a node is drawn among the hosts, as routers are.
pub(super) fn is_host(node: Node<'_>) -> bool {
    !node.is_switch() && !node.is_aggregator()
}

/// The ports of a switch that lead to hosts.
pub(super) fn host_ports(switch: Node<'_>) -> impl Iterator<Item = Port<'_>> {
    switch.ports().filter(|port| port.peer().is_some_and(|peer| is_host(peer.node())))
}

/// The switches by tier, from the leaves up, and within a tier by group.
///
/// A group of leaves is a pod: those joined through the tier above. Each higher group is joined
/// through the tier below, which makes a pod's spines one group, and a plane of cores another.
pub(super) fn tiers<'a>(fabric: &'a Fabric, names: &[String]) -> Vec<Vec<Vec<Node<'a>>>> {
    // Switches come first in a fabric, so their IDs index these lists.
    let switches: Vec<_> = fabric.switches().collect();
    let peers = |switch: &Node| {
        let peers = switch.neighbors().into_iter().filter(|it| it.is_switch() && it != switch);
        peers.map(|peer| peer.id().index()).collect()
    };
    let mut peers: Vec<Vec<_>> = switches.iter().map(peers).collect();
    let hosts: Vec<_> = switches.iter().map(|&switch| host_ports(switch).count()).collect();
    let tier = heights(&peers, &hosts);

    let mut tiers = groups(&peers, &tier);
    // Where each rail of a pod is cabled apart, only the names of its spines show the pod.
    if let Some(pods) = tiers.get(1).filter(|pods| pods.len() > MAX_PODS) {
        let family = |pod: &Vec<usize>| shared_start(pod.iter().map(|&it| &names[it][..]));
        for pair in pods.windows(2).filter(|pair| family(&pair[0]) == family(&pair[1])) {
            peers[pair[0][0]].push(pair[1][0]);
            peers[pair[1][0]].push(pair[0][0]);
        }
        let joined = groups(&peers, &tier);
        if joined[1].len() > 1 {
            tiers.splice(..2, joined.into_iter().take(2));
        }
    }
    let nodes = |group: Vec<usize>| group.into_iter().map(|it| switches[it]).collect();
    tiers.into_iter().map(|groups| groups.into_iter().map(nodes).collect()).collect()
}

fn groups(peers: &[Vec<usize>], tier: &[usize]) -> Vec<Vec<Vec<usize>>> {
    let mut members = vec![Vec::new(); tier.iter().max().map_or(0, |top| top + 1)];
    (0..tier.len()).for_each(|it| members[tier[it]].push(it));
    let mut seen_for = vec![usize::MAX; tier.len()];
    // Groups are found in the order of those below them, which keeps lines from crossing.
    let mut above = Vec::new();
    let in_tier = |(level, members): (usize, Vec<usize>)| {
        let (other, mut groups) = (if level == 0 { 1 } else { level - 1 }, Vec::new());
        for start in std::mem::take(&mut above).into_iter().chain(members) {
            let (mut group, mut stack) = (Vec::new(), vec![start]);
            while let Some(at) = stack.pop() {
                if std::mem::replace(&mut seen_for[at], level) != level {
                    group.extend((tier[at] == level).then_some(at));
                    stack
                        .extend(peers[at].iter().filter(|&&it| [level, other].contains(&tier[it])));
                }
            }
            group.sort_unstable();
            above.extend(
                group.iter().flat_map(|&it| &peers[it]).filter(|&&it| tier[it] == level + 1),
            );
            groups.extend((!group.is_empty()).then_some(group));
        }
        groups
    };
    members.into_iter().enumerate().map(in_tier).collect()
}

/// Each switch's distance from the nearest leaf.
fn heights(peers: &[Vec<usize>], hosts: &[usize]) -> Vec<usize> {
    let mut fullest_first: Vec<_> = (0..peers.len()).collect();
    fullest_first.sort_by_key(|&it| Reverse(hosts[it]));

    // A spine may have hosts too, but fewer than the leaves that it joins.
    let mut is_leaf = vec![false; peers.len()];
    for &it in fullest_first.iter().filter(|&&it| hosts[it] > 0) {
        let fuller = peers[it].iter().filter(|&&peer| is_leaf[peer] && hosts[peer] > hosts[it]);
        is_leaf[it] = fuller.count() < 2;
    }
    // A leaf may have none, but is then cabled as another leaf is.
    let empty_leaves = (0..peers.len()).filter(|&it| {
        let like = |&leaf: &usize| {
            is_leaf[leaf] && peers[it].iter().all(|peer| peers[leaf].binary_search(peer).is_ok())
        };
        peers[it].first().is_some_and(|&spine| !is_leaf[spine] && peers[spine].iter().any(like))
    });
    let leaves = (0..peers.len()).filter(|&it| is_leaf[it]).chain(empty_leaves).collect();

    let mut height = vec![None; peers.len()];
    // Each part of the fabric that has no leaf starts from its first switch.
    for mut row in [leaves].into_iter().chain(fullest_first.into_iter().map(|it| vec![it])) {
        let mut level = 0;
        while !row.is_empty() {
            row.retain(|&it| height[it].is_none() && height[it].replace(level).is_none());
            row = row.iter().flat_map(|&it| peers[it].iter().copied()).collect();
            level += 1;
        }
    }
    let height: Vec<usize> = height.into_iter().flatten().collect();

    // A few switches beyond the cores are a pod without hosts, which hangs down like any other.
    let at = |level| height.iter().filter(|&&it| it == level).count();
    let hangs = at(3) * 10 < at(2);
    height.iter().map(|&it| if hangs && it > 2 { 4usize.saturating_sub(it) } else { it }).collect()
}
