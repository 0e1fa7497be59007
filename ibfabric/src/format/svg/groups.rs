//! Which switches of a tier belong together.
//!
//! A group of leaves is a pod: those joined through the tier above. Each higher group is joined
//! through the tier below, which makes a pod's spines one group, and a plane of cores another.

use super::labels::shared_start;
use crate::analyze::shape::{LEAVES, SPINES};

/// More pods than this do not fit a page side by side.
const MAX_PODS: usize = 12;

/// Switches by their index in the fabric, in ascending order.
type Group = Vec<usize>;

/// The groups of each tier, from the leaves up. The arguments go by a switch's index.
pub(super) fn group_switches(
    neighbors: Vec<Vec<usize>>,
    tier_of: &[usize],
    names: &[String],
) -> Vec<Vec<Group>> {
    let mut graph = TieredGraph { neighbors, tier_of };
    let mut tiers = graph.groups();
    if tiers.len() <= SPINES || tiers[SPINES].len() <= MAX_PODS {
        return tiers;
    }

    // Where each rail of a pod is cabled apart, only the names of its spines show the pod.
    for pair in tiers[SPINES].windows(2) {
        let (left, right) = (&pair[0], &pair[1]);
        if shared_name(left, names) == shared_name(right, names) {
            graph.join(left[0], right[0]);
        }
    }
    let mut joined = graph.groups();
    // Names that make one pod of all say nothing. The cores keep their planes in any case.
    if joined[SPINES].len() > 1 {
        tiers[LEAVES] = std::mem::take(&mut joined[LEAVES]);
        tiers[SPINES] = std::mem::take(&mut joined[SPINES]);
    }
    tiers
}

fn shared_name<'a>(group: &[usize], names: &'a [String]) -> &'a str {
    shared_start(group.iter().map(|&switch| names[switch].as_str()))
}

struct TieredGraph<'a> {
    neighbors: Vec<Vec<usize>>,
    tier_of: &'a [usize],
}

impl TieredGraph<'_> {
    /// Puts two switches in one group, as a cable between them would.
    fn join(&mut self, a: usize, b: usize) {
        self.neighbors[a].push(b);
        self.neighbors[b].push(a);
    }

    /// The groups of each tier.
    fn groups(&self) -> Vec<Vec<Group>> {
        let mut tiers: Vec<Vec<Group>> = Vec::new();
        // For each switch, the last tier whose search came through it.
        let mut seen_for = vec![None; self.tier_of.len()];
        for (tier, members) in self.members().into_iter().enumerate() {
            // Groups are found in the order of those below them, which keeps lines from crossing.
            let mut starts = match tiers.last() {
                Some(below) => self.neighbors_in(tier, below),
                None => Vec::new(),
            };
            starts.extend(members);

            let mut groups = Vec::new();
            for start in starts {
                if seen_for[start] != Some(tier) {
                    groups.push(self.group_of(start, &mut seen_for));
                }
            }
            tiers.push(groups);
        }
        tiers
    }

    /// The switches of each tier.
    fn members(&self) -> Vec<Vec<usize>> {
        let mut members = Vec::new();
        for (switch, &tier) in self.tier_of.iter().enumerate() {
            if members.len() <= tier {
                members.resize(tier + 1, Vec::new());
            }
            members[tier].push(switch);
        }
        members
    }

    /// The switches of a tier that each group in turn is cabled to, with repeats.
    fn neighbors_in(&self, tier: usize, groups: &[Group]) -> Vec<usize> {
        let mut found = Vec::new();
        for &switch in groups.iter().flatten() {
            for &neighbor in &self.neighbors[switch] {
                if self.tier_of[neighbor] == tier {
                    found.push(neighbor);
                }
            }
        }
        found
    }

    fn group_of(&self, start: usize, seen_for: &mut [Option<usize>]) -> Group {
        let tier = self.tier_of[start];
        let joining_tier = if tier == LEAVES { SPINES } else { tier - 1 };

        let mut group = Group::new();
        let mut stack = vec![start];
        seen_for[start] = Some(tier);
        while let Some(switch) = stack.pop() {
            if self.tier_of[switch] == tier {
                group.push(switch);
            }
            for &next in &self.neighbors[switch] {
                let may_pass = self.tier_of[next] == tier || self.tier_of[next] == joining_tier;
                if may_pass && seen_for[next] != Some(tier) {
                    seen_for[next] = Some(tier);
                    stack.push(next);
                }
            }
        }
        group.sort_unstable();
        group
    }
}
