//! Which switches are leaves, spines and cores, and whether they form a tree at all.
//!
//! The cables decide, as names follow no rule. Tiers are stacked from the hosts up, and are counted
//! here from 0.

use std::cmp::Reverse;

use super::graph::Graph;
use super::sets::Sets;
use super::tally::typical_size;

pub(crate) const LEAVES: usize = 0;
pub(crate) const SPINES: usize = 1;
const CORES: usize = 2;
/// No tree has more. Anything taller is a mesh with hosts in one corner.
const MAX_TIERS: usize = 5;
/// How many switches of a tier are tried as the root of the tree.
const ROOTS_TRIED: usize = 8;

/// The tier of each switch, if they form a tree.
pub(super) fn of_tree(graph: &Graph) -> Option<Vec<usize>> {
    if graph.len() == 1 {
        return Some(vec![LEAVES]);
    }
    let mut tiers = stack(graph, &leaves(graph));
    let top = top(graph, &tiers)?;
    for tier in &mut tiers {
        // A part without hosts has no leaf to stack from, so it was piled on the top. It hangs
        // below it, like any other.
        if *tier > top {
            *tier = (2 * top).saturating_sub(*tier);
        }
    }
    lower_empty_leaves(graph, &mut tiers);
    if has_tree_like_cables(graph, &tiers) { Some(tiers) } else { None }
}

/// Each switch's distance from the nearest one with hosts, for a fabric that is no tree.
pub(super) fn of_mesh(graph: &Graph) -> Vec<usize> {
    let with_hosts: Vec<_> = (0..graph.len()).filter(|&switch| graph.hosts[switch] > 0).collect();
    let (mut distances, _) = graph.distances(&with_hosts);
    // A part of the fabric that has no hosts is measured from its first switch.
    for switch in 0..graph.len() {
        if distances[switch] == Graph::UNREACHED {
            graph.measure_from(&[switch], &mut distances);
        }
    }
    distances
}

/// The switches with hosts, but for those that are cabled as spines or cores are.
fn leaves(graph: &Graph) -> Vec<usize> {
    let typical = typical_size(graph.hosts.iter().copied());
    let is_full = |switch: usize| graph.hosts[switch] * 2 > typical;

    let full: Vec<_> = (0..graph.len()).filter(|&switch| is_full(switch)).collect();
    let mut leaves = full.clone();
    leaves.retain(|&switch| !is_hub(graph, switch, full.len(), is_full));

    // A few hosts may be a small leaf's, or management hosts higher up. The full leaves show which.
    let tiers = stack(graph, &leaves);
    for switch in 0..graph.len() {
        let is_higher = match tiers[switch] {
            _ if graph.hosts[switch] == 0 || is_full(switch) => continue,
            SPINES => is_cabled_as_a_spine(graph, &tiers, switch),
            CORES => covering_leaf(graph, &tiers, switch).is_none(),
            _ => false,
        };
        if !is_higher {
            leaves.push(switch);
        }
    }
    leaves
}

/// Whether a switch joins most of the other full ones, as the centre of a star does.
fn is_hub(graph: &Graph, switch: usize, full: usize, is_full: impl Fn(usize) -> bool) -> bool {
    let joined = graph.count(switch, &is_full).switches;
    if joined < 2 || joined * 2 < full {
        return false;
    }
    // In a ring or a full mesh, its neighbours join as many.
    let lesser = |other| is_full(other) && graph.count(other, &is_full).switches < joined;
    graph.count(switch, lesser).switches == joined
}

/// Whether a switch joins leaves about as well as the other spines do. One that is only chained to
/// two leaves does not.
fn is_cabled_as_a_spine(graph: &Graph, tiers: &[usize], switch: usize) -> bool {
    let below = |switch| graph.count(switch, |other| tiers[other] == LEAVES);
    let own = below(switch);
    for leaf in &graph.neighbors[switch] {
        if tiers[leaf.switch] != LEAVES {
            continue;
        }
        for spine in &graph.neighbors[leaf.switch] {
            if below(spine.switch).cables > own.cables * 4 {
                return false;
            }
        }
    }
    own.switches >= 2
}

/// A leaf that is cabled to the spines that this switch is, but for a wrong cable in eight. A core
/// has none: it joins several pods.
fn covering_leaf(graph: &Graph, tiers: &[usize], switch: usize) -> Option<usize> {
    let mut spines: Vec<_> = graph.neighbors[switch].iter().map(|it| it.switch).collect();
    spines.retain(|&other| tiers[other] == SPINES);
    // Such a leaf is below nearly all of them, so it is enough to look below two.
    for &spine in spines.iter().take(2) {
        let mut leaves: Vec<_> = graph.neighbors[spine].iter().map(|it| it.switch).collect();
        leaves.retain(|&other| tiers[other] == LEAVES);
        let mut covering = leaves.iter().copied().filter(|&leaf| {
            let missed = spines.iter().filter(|&&spine| graph.cables_between(leaf, spine) == 0);
            missed.count() * 8 <= spines.len()
        });
        // One among many is rather a storage leaf that is cabled to each pod.
        if let Some(leaf) = covering.next()
            && (leaves.len() <= 2 || covering.next().is_some())
        {
            return Some(leaf);
        }
    }
    None
}

/// Puts each switch one tier above what it is cabled to. One that no leaf reaches is a leaf.
fn stack(graph: &Graph, leaves: &[usize]) -> Vec<usize> {
    let mut tiers = vec![None; graph.len()];
    // For each switch, its cables to what lies below the tier that is being filled.
    let mut downlinks = graph.hosts.clone();
    let mut waiting = leaves.to_vec();
    let mut tier = LEAVES;
    while !waiting.is_empty() {
        waiting.sort_unstable_by_key(|&switch| (Reverse(downlinks[switch]), switch));
        waiting.dedup();
        let typical = typical_size(waiting.iter().map(|&switch| downlinks[switch]));
        let mut row = Vec::new();
        for switch in std::mem::take(&mut waiting) {
            // A core may have a storage leaf, but it has more cables to spines.
            let beside = graph.count(switch, |other| tiers[other] == Some(tier));
            let joins_the_row = beside.switches >= 2 && beside.cables >= downlinks[switch];
            // The spines of a dragonfly join each other too, but have as much below them as any.
            let is_like_the_row = tier > LEAVES
                && downlinks[switch] * 2 > typical
                && !graph.neighbors[switch].iter().any(|neighbor| neighbor.is_in_chassis);
            if !joins_the_row || is_like_the_row {
                tiers[switch] = Some(tier);
                row.push(switch);
            }
        }
        if tier == LEAVES {
            downlinks.fill(0); // Hosts on a higher switch say nothing of its tier.
        }
        for above in row.iter().flat_map(|&switch| &graph.neighbors[switch]) {
            if tiers[above.switch].is_none() {
                downlinks[above.switch] += above.cables;
                waiting.push(above.switch);
            }
        }
        tier += 1;
    }
    tiers.into_iter().map(|tier| tier.unwrap_or(LEAVES)).collect()
}

/// The lowest tier that joins all the leaves, and has a switch with most of their hosts below it.
/// A ring, a torus and a dragonfly have none.
fn top(graph: &Graph, tiers: &[usize]) -> Option<usize> {
    // A switch that is only chained to a leaf is left out.
    let mut leaves: Vec<_> = (0..graph.len()).collect();
    leaves.retain(|&switch| {
        let uplinks = graph.count(switch, |other| tiers[other] > LEAVES).cables;
        tiers[switch] == LEAVES && graph.hosts[switch] > 0 && uplinks > 0
    });
    let hosts: usize = leaves.iter().map(|&leaf| graph.hosts[leaf]).sum();
    if hosts * 2 <= graph.hosts.iter().sum() {
        return None;
    }

    // What is piled on the top must fit below it.
    let highest = *tiers.iter().max()?;
    for top in highest.div_ceil(2)..=highest.min(MAX_TIERS - 1) {
        let mut parts = parts_up_to(graph, tiers, top);
        let first = parts.find(leaves[0]);
        let is_joined = leaves.iter().all(|&leaf| parts.find(leaf) == first);
        let has_more = (0..graph.len()).any(|it| tiers[it] > top && is_backplane(graph, tiers, it));
        if is_joined && !has_more && most_hosts_below(graph, tiers, top) * 3 > hosts * 2 {
            return Some(top);
        }
    }
    None
}

/// The parts that a tree would fall into without the tiers above `top`, and without the cables
/// within a tier.
pub(crate) fn parts_up_to(graph: &Graph, tiers: &[usize], top: usize) -> Sets {
    let mut parts = Sets::new(graph.len());
    for (switch, neighbors) in graph.neighbors.iter().enumerate() {
        for neighbor in neighbors {
            if tiers[switch] < tiers[neighbor.switch] && tiers[neighbor.switch] <= top {
                parts.join(switch, neighbor.switch);
            }
        }
    }
    parts
}

/// The most hosts on the leaves below any one switch of a tier.
fn most_hosts_below(graph: &Graph, tiers: &[usize], tier: usize) -> usize {
    let mut roots: Vec<_> = (0..graph.len()).filter(|&switch| tiers[switch] == tier).collect();
    roots.sort_by_key(|&root| Reverse(graph.neighbors[root].len()));

    let mut most = 0;
    for &root in roots.iter().take(ROOTS_TRIED) {
        let mut is_seen = vec![false; graph.len()];
        let mut hosts = 0;
        let mut stack = vec![root];
        while let Some(switch) = stack.pop() {
            if tiers[switch] == LEAVES {
                hosts += graph.hosts[switch];
            }
            for below in &graph.neighbors[switch] {
                if tiers[below.switch] < tiers[switch] && !is_seen[below.switch] {
                    is_seen[below.switch] = true;
                    stack.push(below.switch);
                }
            }
        }
        most = most.max(hosts);
    }
    most
}

/// Whether a switch is a spine blade of a director that is itself above the leaves. It is cabled
/// just as a leaf without hosts may be, but only within its chassis.
fn is_backplane(graph: &Graph, tiers: &[usize], switch: usize) -> bool {
    let neighbors = &graph.neighbors[switch];
    if neighbors.is_empty() || !neighbors.iter().all(|neighbor| neighbor.is_in_chassis) {
        return false;
    }
    // Where the hosts are on the director itself, this is an empty line card.
    let mut cards = graph.neighbors[neighbors[0].switch].iter();
    !cards.any(|card| card.is_in_chassis && tiers[card.switch] == LEAVES)
}

/// A leaf without hosts stands above its spines, among the cores. It is cabled as another leaf is.
fn lower_empty_leaves(graph: &Graph, tiers: &mut [usize]) {
    let cores: Vec<_> = (0..graph.len()).filter(|&switch| tiers[switch] == CORES).collect();
    let mut empty = Vec::new();
    for &switch in &cores {
        // A core that has lost its other cables is covered too, but has far fewer spines.
        if let Some(leaf) = covering_leaf(graph, tiers, switch)
            && graph.neighbors[switch].len() * 2 > graph.neighbors[leaf].len()
            && !is_backplane(graph, tiers, switch)
        {
            empty.push(switch);
        }
    }
    // If all are, it is rather that a storage leaf is cabled as the cores are.
    if empty.len() < cores.len() {
        for switch in empty {
            tiers[switch] = LEAVES;
        }
    }
}

/// Whether few cables stay within a tier.
fn has_tree_like_cables(graph: &Graph, tiers: &[usize]) -> bool {
    let (mut all, mut within_a_tier) = (0, 0);
    for (switch, neighbors) in graph.neighbors.iter().enumerate() {
        for neighbor in neighbors {
            all += neighbor.cables;
            if tiers[switch] == tiers[neighbor.switch] && !neighbor.is_in_chassis {
                within_a_tier += neighbor.cables;
            }
        }
    }
    within_a_tier * 4 <= all
}
