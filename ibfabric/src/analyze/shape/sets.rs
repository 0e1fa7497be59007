//! Two ways to find what belongs together.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::tally::commonest;

/// Indices that have been joined into sets. A set is known by its least index.
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub(crate) fn new(len: usize) -> Self {
        Self((0..len).collect())
    }

    pub(crate) fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            // Halving the path keeps later searches short.
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    /// Returns whether they were apart.
    pub(crate) fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

/// Devices that are cabled to the same switches, and those switches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cluster {
    pub(crate) members: Vec<usize>,
    pub(crate) switches: Vec<usize>,
}

/// A device, by any index, and the switches that it is cabled to, in ascending order.
pub(super) struct Cabled {
    pub(super) member: usize,
    pub(super) switches: Vec<usize>,
}

/// Sorts devices into clusters that share no switch, in the order of their first switches.
///
/// The commonest ways of being cabled lay out the clusters, and the rest go where at least half of
/// their cables do. So a wrong cable does not join two clusters, as it would two connected
/// components. It takes `quorum` devices, cabled alike, to bring a switch into a cluster.
pub(super) fn clusters(devices: &[Cabled], quorum: usize) -> Vec<Cluster> {
    let mut alike: FxHashMap<&[usize], Vec<usize>> = FxHashMap::default();
    for device in devices {
        alike.entry(&device.switches).or_default().push(device.member);
    }
    let mut alike = Vec::from_iter(alike);
    alike.sort_by_key(|(switches, members)| {
        (Reverse(members.len()), Reverse(switches.len()), members[0])
    });

    let mut clusters: Vec<Cluster> = Vec::new();
    let mut owners: FxHashMap<usize, usize> = FxHashMap::default();
    for (switches, members) in alike {
        let mut free = switches.to_vec();
        free.retain(|switch| members.len() >= quorum && !owners.contains_key(switch));

        let index = match commonest(switches.iter().filter_map(|switch| owners.get(switch))) {
            Some((&owner, votes)) if votes * 2 >= switches.len() => owner,
            // They reach into several clusters, as storage often does, and are of none.
            _ if free.is_empty() => continue,
            _ => {
                clusters.push(Cluster::default());
                clusters.len() - 1
            }
        };
        for &switch in &free {
            owners.insert(switch, index);
        }
        clusters[index].switches.extend(free);
        clusters[index].members.extend(members);
    }

    for cluster in &mut clusters {
        cluster.members.sort_unstable();
        cluster.switches.sort_unstable();
    }
    clusters.sort_by_key(|cluster| cluster.switches[0]);
    clusters
}
