//! Which switches have fewer uplinks than their peers, and were not built so.
//!
//! A switch's peers are of its tier and model, are about as full, and serve hosts with names like
//! those of its own. That leaves out management switches and storage leaves. An accident leaves one
//! switch unevenly cabled; a design is even, and is repeated.

use std::collections::BTreeMap;

use crate::analyze::Shape;
use crate::analyze::shape::{Cluster, LEAVES, commonest, typical_size, usual};

/// This many switches that are evenly cabled with one number of uplinks were meant to be.
const BY_DESIGN: usize = 3;
/// How many of its peers a switch's ports are compared with.
const MAX_PEERS: usize = 32;

pub(super) struct Shortfalls {
    /// The worst first.
    pub(super) switches: Vec<Shortfall>,
    pub(super) missing: Vec<MissingAbove>,
}

pub(super) struct Shortfall {
    pub(super) switch: usize,
    pub(super) has: usize,
    pub(super) usual: usize,
    /// Some that have the usual number, the nearest first.
    pub(super) peers: Vec<usize>,
}

/// Switches that all lack the same uplinks, as they have fewer switches above them than their
/// peers.
pub(super) struct MissingAbove {
    pub(super) members: Vec<usize>,
    pub(super) above: Vec<usize>,
    /// How many switches their peers have above them.
    pub(super) usual: usize,
    pub(super) uplinks_lost: usize,
    pub(super) peers: Vec<usize>,
}

/// What is compared of a switch.
#[derive(Clone, Copy)]
struct Member {
    switch: usize,
    uplinks: usize,
    /// Its cables to hosts and lower switches.
    load: usize,
    /// The index of the cluster of switches that share those above it.
    block: Option<usize>,
    /// How many switches are above its block.
    above: usize,
    /// Whether it has as many cables to each of those.
    is_even: bool,
    /// Whether it is cabled to each of those, as evenly as its number of uplinks allows.
    is_balanced: bool,
    family: Option<usize>,
}

impl Shortfalls {
    pub(super) fn at(shape: &Shape<'_>, level: usize) -> Self {
        let mut found = Self { switches: Vec::new(), missing: Vec::new() };
        let (mut all_full, mut others) = (Vec::new(), Vec::new());
        for model in members_by_model(shape, level).into_values() {
            let typical = typical_size(model.iter().map(|it| it.load));
            let (full, sparse): (Vec<_>, Vec<_>) =
                model.into_iter().partition(|it| it.load * 2 > typical);
            others.extend(sparse);
            for peers in by_family(&full) {
                if peers.len() > 1 {
                    found.compare(shape, &shape.blocks[level], &peers);
                } else {
                    others.extend(peers);
                }
            }
            all_full.extend(full);
        }
        for member in &others {
            if !found.add_if_short_in_group(shape, member, &others) {
                found.add_if_damaged(shape, member, &all_full);
            }
        }
        found.switches.sort_by_key(|it| (it.has * 1000 / it.usual, it.switch));
        found
    }

    fn compare(&mut self, shape: &Shape<'_>, blocks: &[Cluster], peers: &[Member]) {
        let standard = standard(peers);
        let mut by_block: BTreeMap<Option<usize>, Vec<Member>> = BTreeMap::new();
        for &member in peers {
            by_block.entry(member.block).or_default().push(member);
        }

        let mut suspects = Vec::new();
        for (block, members) in by_block {
            let own = usual(members.iter().map(|it| it.uplinks)).unwrap_or(standard);
            let are_alike = members.iter().filter(|it| it.is_even && it.uplinks == own).count() > 1;
            let has_standard = members.iter().any(|it| it.uplinks >= standard);
            if let Some(block) = block
                && are_alike
                && !has_standard
            {
                // The whole block differs, so its members are compared with each other.
                self.missing.extend(missing_above(&blocks[block], &members, own, peers, standard));
                self.add_all(shape, &members, &members, own);
            } else {
                suspects.extend(members);
            }
        }
        self.add_all(shape, &suspects, peers, standard);
    }

    fn add_all(&mut self, shape: &Shape<'_>, suspects: &[Member], peers: &[Member], usual: usize) {
        for member in suspects.iter().filter(|it| it.uplinks < usual) {
            let complete = nearest(member, peers, usual);
            if !is_by_design(shape, member, peers, &complete[0]) {
                self.add(member, &complete);
            }
        }
    }

    /// The leaves of a group have the same hosts, and so are peers however few those are.
    fn add_if_short_in_group(
        &mut self,
        shape: &Shape<'_>,
        member: &Member,
        others: &[Member],
    ) -> bool {
        let group_of = |it: &Member| shape.switches()[it.switch].group;
        if group_of(member).is_none() {
            return false;
        }
        let mut peers = others.to_vec();
        peers.retain(|it| group_of(it) == group_of(member));
        let before = self.switches.len();
        self.add_all(shape, &[*member], &peers, standard(&peers));
        self.switches.len() > before
    }

    /// A switch without peers is still short if it is cabled unevenly, beside others that are not,
    /// and in a way that nobody would choose.
    fn add_if_damaged(&mut self, shape: &Shape<'_>, member: &Member, full: &[Member]) {
        if member.block.is_none() || member.is_even {
            return;
        }
        let mut beside = full.to_vec();
        beside.retain(|it| it.block == member.block && it.is_even);
        let Some(usual) =
            usual(beside.iter().map(|it| it.uplinks)).filter(|&it| it > member.uplinks)
        else {
            return;
        };
        let complete = nearest(member, &beside, usual);
        let load = typical_size(complete.iter().map(|it| it.load));
        let lacks = usual - member.uplinks;

        // Storage and management switches are often given a few cables to a few spines.
        let has_like_hosts =
            member.load == 0 || complete.iter().any(|it| it.family == member.family);
        let is_near_miss = lacks == 1 || lacks * if has_like_hosts { 4 } else { 8 } <= usual;
        let is_starved = member.load * 3 >= load
            && member.load * usual > load * member.uplinks
            && (has_like_hosts || (member.uplinks == 1 && member.load * 2 > load));
        let is_meant =
            is_as_fast(shape, member, &complete[0]) || is_scaled_down(member, &complete[0]);
        if usual >= 4 && (is_near_miss || is_starved) && !is_meant {
            self.add(member, &complete);
        }
    }

    fn add(&mut self, member: &Member, complete: &[Member]) {
        self.switches.push(Shortfall {
            switch: member.switch,
            has: member.uplinks,
            usual: complete[0].uplinks,
            peers: complete.iter().map(|it| it.switch).collect(),
        });
    }
}

/// The switches of a tier that have uplinks, by their device ID and number of ports.
fn members_by_model(shape: &Shape<'_>, level: usize) -> BTreeMap<(Option<u16>, u8), Vec<Member>> {
    let mut block_of = vec![None; shape.graph.len()];
    for (index, block) in shape.blocks[level].iter().enumerate() {
        for &switch in &block.members {
            block_of[switch] = Some(index);
        }
    }
    let families = families(shape);

    let mut models: BTreeMap<_, Vec<Member>> = BTreeMap::new();
    for (index, switch) in shape.switches().iter().enumerate() {
        if shape.levels[index] != level || switch.uplinks == 0 {
            continue;
        }
        let above = match block_of[index] {
            Some(block) => &shape.blocks[level][block].switches[..],
            None => &[],
        };
        let cables = above.iter().map(|&it| shape.graph.cables_between(index, it));
        let (fewest, most) = (cables.clone().min().unwrap_or(0), cables.max().unwrap_or(0));
        let mut uplinks = switch.uplinks;
        if level != LEAVES {
            // A core with many storage leaves may have been taken for a spine.
            uplinks += shape.graph.count(index, |other| shape.levels[other] == level).cables;
        }
        let model = (switch.node.device_id(), switch.node.num_ports());
        models.entry(model).or_default().push(Member {
            switch: index,
            uplinks,
            load: switch.adapters + switch.downlinks,
            block: block_of[index],
            above: above.len(),
            is_even: fewest == most && most * above.len() == switch.uplinks,
            is_balanced: fewest > 0 && most <= fewest + 1,
            family: if level == LEAVES { families[index] } else { None },
        });
    }
    models
}

/// For each switch, the family of most of its named hosts.
fn families(shape: &Shape<'_>) -> Vec<Option<usize>> {
    let mut votes = vec![Vec::new(); shape.graph.len()];
    for host in shape.hosts().iter().filter(|host| host.name.is_some()) {
        for switch in host.adapters.iter().filter_map(|adapter| adapter.switch) {
            votes[switch].push(host.family);
        }
    }
    votes.into_iter().map(|votes| usual(votes).flatten()).collect()
}

fn by_family(members: &[Member]) -> Vec<Vec<Member>> {
    let mut families: BTreeMap<Option<usize>, Vec<Member>> = BTreeMap::new();
    for &member in members {
        families.entry(member.family).or_default().push(member);
    }
    // Where hosts are named after their racks, names do not tell storage from the rest.
    let alone = families.values().filter(|family| family.len() == 1).count();
    if alone * 2 > members.len() && members.len() > 2 {
        return vec![members.to_vec()];
    }
    families.into_values().collect()
}

/// The number of uplinks that switches should have: what most have. But so many cables may be lost
/// that the commonest number is short too. Then it is the highest that several have, evenly cabled.
fn standard(peers: &[Member]) -> usize {
    let (usual, most) = commonest(peers.iter().map(|it| it.uplinks)).unwrap_or_default();
    if peers.iter().filter(|it| it.is_even && it.uplinks == usual).count() * 2 > peers.len() {
        return usual;
    }
    let mut even: BTreeMap<usize, usize> = BTreeMap::new();
    for peer in peers.iter().filter(|it| it.is_even) {
        *even.entry(peer.uplinks).or_default() += 1;
    }
    even.retain(|_, &mut switches| switches >= 2 && switches * 4 >= most);
    even.into_keys().fold(usual, usize::max)
}

/// Some of the peers that have a number of uplinks, with those of the member's own block first.
fn nearest(member: &Member, peers: &[Member], uplinks: usize) -> Vec<Member> {
    let mut complete = peers.to_vec();
    complete.retain(|it| it.uplinks == uplinks);
    if complete.iter().any(|it| it.block == member.block) {
        complete.retain(|it| it.block == member.block);
    }
    complete.truncate(MAX_PEERS);
    complete
}

/// Whether a switch's uplinks are fewer than another's, but faster.
fn is_as_fast(shape: &Shape<'_>, member: &Member, complete: &Member) -> bool {
    let [own, other] = [member, complete].map(|it| shape.switches()[it.switch].up_gbps);
    other.is_some() && own >= other
}

/// Whether a switch that is partly filled has several uplinks fewer, in proportion and well spread.
fn is_scaled_down(member: &Member, complete: &Member) -> bool {
    member.is_balanced
        && member.above > 1
        && member.uplinks + 1 < complete.uplinks
        && member.load * 4 <= complete.load * 3
        && is_in_proportion(member, complete)
}

fn is_in_proportion(member: &Member, complete: &Member) -> bool {
    member.load * complete.uplinks <= complete.load * member.uplinks
}

/// Whether a switch with fewer uplinks than a complete peer was most likely built so.
fn is_by_design(shape: &Shape<'_>, member: &Member, peers: &[Member], complete: &Member) -> bool {
    if is_as_fast(shape, member, complete) || is_scaled_down(member, complete) {
        return true;
    }

    // With one switch above, any number of cables is even.
    if member.is_even && member.above > 1 {
        let alike = peers.iter().filter(|it| it.is_even && it.uplinks == member.uplinks).count();
        return is_in_proportion(member, complete) || alike >= BY_DESIGN;
    }

    // Each spine of a small pod may be cabled to just some of the cores.
    let own = &shape.switches()[member.switch];
    let mut in_pod = peers.to_vec();
    in_pod.retain(|it| own.pod.is_some() && shape.switches()[it.switch].pod == own.pod);
    shape.levels[member.switch] != LEAVES
        && in_pod.len() > 1
        && in_pod.iter().all(|it| it.uplinks == member.uplinks)
}

/// `members` of one block have `own` uplinks each, where most of their `peers` have `standard`.
fn missing_above(
    block: &Cluster,
    members: &[Member],
    own: usize,
    peers: &[Member],
    standard: usize,
) -> Option<MissingAbove> {
    let complete = nearest(&members[0], peers, standard);
    let (above, usual) = (block.switches.len(), usual(complete.iter().map(|it| it.above))?);
    // Each switch that is there has its usual share of their cables, and at least half are there.
    if above >= usual || own * usual != standard * above || above * 2 < usual {
        return None;
    }
    // A pod that was built smaller has less to carry, too.
    let load = |members: &[Member]| typical_size(members.iter().map(|it| it.load));
    if load(members) * standard <= load(&complete) * own {
        return None;
    }
    Some(MissingAbove {
        members: block.members.clone(),
        above: block.switches.clone(),
        usual,
        uplinks_lost: standard - own,
        peers: complete.iter().map(|it| it.switch).collect(),
    })
}
