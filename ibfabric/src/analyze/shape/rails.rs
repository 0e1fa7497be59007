//! Groups and rails.
//!
//! A group is the leaves that share the same hosts, which vendors call a scalable unit. It is
//! cabled in rails if each host has the same adapter on the same leaf.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::hosts::{Host, Slot};
use super::sets::{Cabled, Cluster, clusters};
use super::tally::commonest;

/// An adapter of each host that should have a set: the index of the set, and its place in it.
pub(crate) type SetSlot = (usize, usize);

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) leaves: Vec<usize>,
    pub(crate) hosts: Vec<usize>,
    /// The leaf that most hosts have each adapter on. Empty if the group is not cabled in rails.
    pub(crate) homes: BTreeMap<SetSlot, usize>,
    /// Whether the fabric is cabled in rails, but these hosts do not agree on which is which.
    pub(crate) is_unclear: bool,
}

/// The groups. A leaf whose hosts are on no other leaf is in none.
pub(super) fn groups(hosts: &[Host<'_>], switches: usize) -> Vec<Group> {
    let mut named_adapters = vec![0; switches];
    let mut cabled = Vec::new();
    let mut on_one_leaf: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
    for (member, host) in hosts.iter().enumerate() {
        let mut switches: Vec<_> = host.adapters.iter().filter_map(|it| it.switch).collect();
        for &switch in &switches {
            named_adapters[switch] += usize::from(host.name.is_some());
        }
        switches.sort_unstable();
        switches.dedup();
        if switches.len() > 1 {
            cabled.push(Cabled { member, switches });
        } else if host.adapters.len() > 1 {
            on_one_leaf.entry(switches.pop()).or_default().push(member);
        }
    }

    let mut groups = Vec::new();
    for Cluster { mut members, switches } in clusters(&cabled, 2) {
        // Two servers with a cable to each of two leaves do not make those a group.
        let own: usize = members.iter().map(|&host| hosts[host].adapters.len()).sum();
        let all: usize = switches.iter().map(|&switch| named_adapters[switch]).sum();
        if own * 2 >= all {
            // With two rails, one wrong cable puts both adapters of a host on one leaf.
            for &leaf in &switches {
                members.extend(on_one_leaf.remove(&Some(leaf)).unwrap_or_default());
            }
            groups.push(Group {
                leaves: switches,
                hosts: members,
                homes: BTreeMap::new(),
                is_unclear: false,
            });
        }
    }
    groups
}

/// Where one adapter is.
struct Vote {
    host: usize,
    adapter: usize,
    slot: SetSlot,
    leaf: usize,
}

/// Fills in the groups' homes, and where adapters belong. Returns each switch's rail, from 1.
pub(super) fn find_rails(
    groups: &mut [Group],
    hosts: &mut [Host<'_>],
    sets: &[Vec<Slot>],
    switches: usize,
) -> Vec<Option<usize>> {
    let votes: Vec<_> = groups.iter().map(|group| votes_in(group, hosts, sets)).collect();
    let census = Census::of(votes.iter().flatten());
    let all_homes: Vec<_> = votes.iter().map(|votes| homes(votes)).collect();
    let at_home: Vec<_> = votes.iter().zip(&all_homes).map(count_at_home).collect();

    // Hosts with a cable to each of two leaves, in any order, agree by chance in some groups.
    if !is_orderly(at_home.iter().sum(), votes.iter().map(Vec::len).sum()) {
        return vec![None; switches];
    }
    let mut first_slots = vec![None; switches];
    for (index, homes) in all_homes.into_iter().enumerate() {
        let (group, votes) = (&mut groups[index], &votes[index]);
        let is_orderly = is_orderly(at_home[index], votes.len());
        group.is_unclear = !is_orderly || votes.iter().any(|vote| !homes.contains_key(&vote.slot));
        if !is_orderly {
            continue;
        }
        group.homes = homes;
        for vote in votes {
            let Some(&home) = group.homes.get(&vote.slot) else { continue };
            if home == vote.leaf {
                // The commonest hosts of a leaf give it its rail.
                let claim = (census.most[&(vote.leaf, vote.slot.0)], usize::MAX - vote.slot.1);
                first_slots[vote.leaf] = first_slots[vote.leaf].max(Some(claim));
            } else if !census.fits(vote) {
                hosts[vote.host].adapters[vote.adapter].belongs_on = Some(home);
            }
        }
    }

    // Rails are numbered in the order of their adapters' names. A leaf may take two of each host.
    let slots: BTreeSet<_> = first_slots.iter().flatten().map(|&(_, slot)| slot).collect();
    let rail = |(_, slot)| slots.range(slot..).count();
    first_slots.into_iter().map(|claim| claim.map(rail)).collect()
}

fn votes_in(group: &Group, hosts: &[Host<'_>], sets: &[Vec<Slot>]) -> Vec<Vote> {
    let mut sharing: FxHashMap<usize, usize> = FxHashMap::default();
    for peers in group.hosts.iter().filter_map(|&host| hosts[host].peers) {
        *sharing.entry(peers.set).or_default() += 1;
    }

    let mut votes = Vec::new();
    for &host in &group.hosts {
        let Host { adapters, peers: Some(peers), .. } = &hosts[host] else { continue };
        // A host whose adapters are named as no other's has nothing to agree with. One with half
        // of them or fewer may be another kind of machine.
        if sharing[&peers.set] < 2 || adapters.len() * 2 <= sets[peers.set].len() {
            continue;
        }
        for (index, adapter) in adapters.iter().enumerate() {
            if let Some(leaf) = adapter.switch {
                votes.push(Vote { host, adapter: index, slot: (peers.set, adapter.slot), leaf });
            }
        }
    }
    votes
}

fn homes(votes: &[Vote]) -> BTreeMap<SetSlot, usize> {
    let mut leaves: BTreeMap<SetSlot, Vec<usize>> = BTreeMap::new();
    for vote in votes {
        leaves.entry(vote.slot).or_default().push(vote.leaf);
    }
    let mut homes = BTreeMap::new();
    for (slot, leaves) in leaves {
        if let Some((&leaf, count)) = commonest(&leaves)
            && count * 2 > leaves.len()
        {
            homes.insert(slot, leaf);
        }
    }
    homes
}

fn count_at_home((votes, homes): (&Vec<Vote>, &BTreeMap<SetSlot, usize>)) -> usize {
    votes.iter().filter(|vote| homes.get(&vote.slot) == Some(&vote.leaf)).count()
}

/// Whether three in four adapters are where most of their kind are.
fn is_orderly(at_home: usize, all: usize) -> bool {
    at_home * 4 >= all * 3
}

/// Which adapters each leaf has.
struct Census {
    /// By leaf and slot.
    counts: FxHashMap<(usize, SetSlot), usize>,
    /// The greatest of those, by leaf and set.
    most: FxHashMap<(usize, usize), usize>,
}

impl Census {
    fn of<'v>(votes: impl Iterator<Item = &'v Vote>) -> Self {
        let mut census = Self { counts: FxHashMap::default(), most: FxHashMap::default() };
        for vote in votes {
            let count = census.counts.entry((vote.leaf, vote.slot)).or_default();
            *count += 1;
            let most = census.most.entry((vote.leaf, vote.slot.0)).or_default();
            *most = (*most).max(*count);
        }
        census
    }

    /// Whether an adapter is among its own kind, even if on another group's leaf.
    fn fits(&self, vote: &Vote) -> bool {
        let count = self.counts[&(vote.leaf, vote.slot)];
        count >= 2 && count == self.most[&(vote.leaf, vote.slot.0)]
    }
}
