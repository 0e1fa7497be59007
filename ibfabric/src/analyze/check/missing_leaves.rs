//! `missing-switch` for a leaf: all hosts of a group lack the rail that other groups have a leaf
//! for.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use super::analogy::{analogy, likeness};
use super::missing_adapters::{MAX_EXAMPLES, Neighbors};
use super::tree::POWER;
use super::{Checker, Code, Draft, Severity};
use crate::analyze::Shape;
use crate::analyze::shape::{LEAVES, commonest};
use crate::analyze::wording::{host, list};
use crate::model::{Printable, count, host_list, key_word};

const UNLESS_BUILT_SO: &str = "Unless they were built so, see that their other leaves have power.";

/// Also says in each place what it has explained. If a leaf is there but has none of its adapters,
/// it is entered as their home instead.
pub(super) fn report(checker: &mut Checker<'_>, places: &mut [Neighbors<'_, '_>]) {
    let shape = checker.shape;
    if !shape.is_tree() || shape.rails() == 0 {
        return;
    }
    let lacks: Vec<_> = places.iter().map(|place| lacked_by_all(shape, place)).collect();

    // For each set, the places that have a leaf for all of it.
    let mut complete: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut lacking_alike: BTreeMap<(usize, &[usize]), usize> = BTreeMap::new();
    for (index, place) in places.iter().enumerate() {
        if place.homes.len() == shape.sets[place.set].len() {
            complete.entry(place.set).or_default().push(index);
        }
        *lacking_alike.entry((place.set, &lacks[index])).or_default() += 1;
    }
    let is_hidden = checker.may_hide_a_switch();
    let idle = idle_leaves(shape);

    let (mut drafts, mut doubts) = (Vec::new(), Vec::new());
    for (index, slots) in lacks.iter().enumerate() {
        let place = &places[index];
        let Some(complete) = complete.get(&place.set) else { continue };
        let rails = lost_rails(&places[complete[0]], slots);
        if rails.is_empty() {
            continue;
        }
        let alike = lacking_alike[&(place.set, &slots[..])];
        let is_rare = alike <= complete.len();
        let share = (slots.len() * 2).cmp(&shape.sets[place.set].len());

        let mut homes = BTreeMap::new();
        for rail in &rails {
            let mut examples = complete.iter().take(MAX_EXAMPLES);
            let name = examples.find_map(|&it| name_of(shape, place, &places[it], rail[0]));
            let is_named_alone = rails.len() == 1 && name.is_some();
            let is_fault = match share {
                Ordering::Less => is_rare || is_named_alone,
                // Groups are often built with half the rails, so one of two needs more to go by.
                Ordering::Equal => alike == 1 && is_named_alone,
                Ordering::Greater => false,
            };
            match leaf_without_them(shape, &idle, name.as_deref()) {
                _ if !is_fault || is_hidden => {}
                Some(leaf) => homes.extend(rail.iter().map(|&slot| (slot, leaf))),
                None => drafts.push(of_leaf(shape, place, rail, name, complete.len())),
            }
        }
        if share.is_eq() && is_rare && rails.len() > 1 && !is_hidden {
            doubts.push(of_half(shape, place, slots));
        }
        let explained = slots.iter().copied().filter(|slot| !homes.contains_key(slot));
        places[index].explained = Some(explained.collect());
        places[index].homes.append(&mut homes);
    }
    if !is_hidden {
        drafts.extend(of_groups_named_apart(shape, places, &idle));
    }

    checker.add_alike(drafts, |leaves| {
        Draft::new(Code::MissingSwitch, format!("{leaves} leaves are missing")).action(POWER)
    });
    checker.add_alike(doubts, |groups| {
        let summary = format!("{groups} groups have half the rails that others have");
        Draft::new(Code::MissingSwitch, summary).severity(Severity::Info).action(UNLESS_BUILT_SO)
    });
}

/// A group whose adapters are named as no other's seems to have all of them. But it still has one
/// leaf fewer than most groups of its family.
fn of_groups_named_apart(
    shape: &Shape<'_>,
    places: &[Neighbors<'_, '_>],
    idle: &BTreeSet<usize>,
) -> Vec<Draft> {
    let leaves =
        |place: &Neighbors| Vec::from_iter(BTreeSet::from_iter(place.homes.values().copied()));
    let mut by_family: BTreeMap<usize, Vec<&Neighbors>> = BTreeMap::new();
    for place in places.iter().filter(|place| place.homes.len() == shape.sets[place.set].len()) {
        if let Some(family) = place.hosts[0].family.filter(|_| place.explained.is_none()) {
            by_family.entry(family).or_default().push(place);
        }
    }

    let mut drafts = Vec::new();
    for groups in by_family.into_values() {
        let Some((usual, complete)) = commonest(groups.iter().map(|it| leaves(it).len())) else {
            continue;
        };
        let Some(example) = groups.iter().find(|it| leaves(it).len() == usual) else { continue };
        for place in groups.iter().filter(|it| usual > 2 && leaves(it).len() == usual - 1) {
            let is_whole_group =
                place.hosts[0].group.is_some_and(|it| shape.groups[it - 1].leaves.len() < usual);
            let name = name_of_gap(shape, &leaves(place), &leaves(example));
            if is_whole_group
                && name.is_some()
                && leaf_without_them(shape, idle, name.as_deref()).is_none()
            {
                let mut draft = of_place(shape, place, &headline(name, place, "a rail"));
                draft.add_evidence(format!("{} {usual} leaves", groups_have(complete)));
                drafts.push(draft);
            }
        }
    }
    drafts
}

/// The adapters that none of a place's hosts has, if there are several hosts.
fn lacked_by_all(shape: &Shape<'_>, place: &Neighbors<'_, '_>) -> Vec<usize> {
    if place.hosts.len() < 2 {
        return Vec::new();
    }
    let mut slots = shape.lacking(place.hosts[0]);
    slots.retain(|&slot| place.hosts.iter().all(|host| shape.lacking(host).contains(&slot)));
    slots
}

/// For each leaf of a complete group that has only such adapters, those.
fn lost_rails(example: &Neighbors<'_, '_>, slots: &[usize]) -> Vec<Vec<usize>> {
    let mut by_leaf: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (&slot, &leaf) in &example.homes {
        by_leaf.entry(leaf).or_default().push(slot);
    }
    by_leaf.into_values().filter(|rail| rail.iter().all(|slot| slots.contains(slot))).collect()
}

/// The leaves that have no named host.
fn idle_leaves(shape: &Shape<'_>) -> BTreeSet<usize> {
    let mut idle: BTreeSet<_> =
        (0..shape.graph.len()).filter(|&it| shape.levels[it] == LEAVES).collect();
    for host in shape.hosts().iter().filter(|host| host.name.is_some()) {
        for leaf in host.adapters.iter().filter_map(|adapter| adapter.switch) {
            idle.remove(&leaf);
        }
    }
    idle
}

/// The leaf that seems to be missing, if it is there after all: one with the expected name, or else
/// the only one whose adapters all have no host name.
fn leaf_without_them(
    shape: &Shape<'_>,
    idle: &BTreeSet<usize>,
    name: Option<&str>,
) -> Option<usize> {
    let mut candidates = Vec::from_iter(idle.iter().copied());
    match name {
        Some(name) => {
            candidates.retain(|&it| shape.switches()[it].node.host_name().as_deref() == Some(name))
        }
        None => candidates.retain(|&it| shape.graph.hosts[it] > 0),
    }
    if let [leaf] = candidates[..] { Some(leaf) } else { None }
}

/// What a place's leaf for an adapter would be called, going by the leaves of a complete group.
fn name_of(
    shape: &Shape<'_>,
    place: &Neighbors<'_, '_>,
    example: &Neighbors<'_, '_>,
    slot: usize,
) -> Option<String> {
    let own = &place.hosts[0].adapters[0];
    let own_leaf = place.homes.get(&own.slot).copied().or(own.switch)?;
    let guess = guess(shape, [example.homes[&own.slot], example.homes[&slot], own_leaf])?;
    if is_in_use(shape, &guess) { None } else { Some(guess) }
}

/// The same, where it is not known which of the example's leaves is the one that is missing.
fn name_of_gap(shape: &Shape<'_>, own: &[usize], example: &[usize]) -> Option<String> {
    let name = |leaf: usize| shape.switches()[leaf].node.host_name();
    let own_names: Vec<_> = own.iter().map(|&leaf| name(leaf)).collect();
    // The counterpart of the first is most likely the one whose name is most like it.
    let own_first = name(own[0])?;
    let mut counterparts = example.to_vec();
    counterparts
        .sort_by_key(|&leaf| Reverse(likeness(&name(leaf).unwrap_or_default(), &own_first)));
    for first in counterparts {
        let others = example.iter().filter(|&&leaf| leaf != first);
        let mut guesses: Vec<_> = others.map(|&leaf| guess(shape, [first, leaf, own[0]])).collect();
        guesses.retain(|guess| !own_names.contains(guess));
        if let [Some(guess)] = &guesses[..]
            && !is_in_use(shape, guess)
        {
            return Some(guess.clone());
        }
    }
    None
}

/// The name that is to the third leaf's as the second's is to the first's.
fn guess(shape: &Shape<'_>, leaves: [usize; 3]) -> Option<String> {
    let [from, to, other] = leaves.map(|leaf| shape.switches()[leaf].node.host_name());
    analogy(&from?, &to?, &other?)
}

/// Whether a leaf with other hosts has a name. If it is one that was guessed, names follow another
/// rule.
fn is_in_use(shape: &Shape<'_>, name: &str) -> bool {
    let mut switches = shape.fabric.nodes_by_name(name).map(|node| shape.planes.switch_of(node));
    switches.any(|switch| switch.is_none_or(|it| shape.switches()[it].group.is_some()))
}

fn of_leaf(
    shape: &Shape<'_>,
    place: &Neighbors<'_, '_>,
    rail: &[usize],
    name: Option<String>,
    complete: usize,
) -> Draft {
    let adapters = list(rail.iter().map(|&slot| &shape.sets[place.set][slot]));
    let mut draft = of_place(shape, place, &headline(name, place, &adapters));
    if let Some(subject) = &mut draft.subject {
        *subject += &format!("/{}", key_word(&shape.sets[place.set][rail[0]].to_string()));
    }
    draft.add_evidence(format!("{} a leaf for {adapters}", groups_have(complete)));
    draft
}

fn of_half(shape: &Shape<'_>, place: &Neighbors<'_, '_>, slots: &[usize]) -> Draft {
    let adapters = list(slots.iter().map(|&slot| &shape.sets[place.set][slot]));
    let hosts = count(place.hosts.len(), "host");
    let summary =
        format!("{hosts} have half the rails that others have, and no leaves for {adapters}");
    of_place(shape, place, &summary).severity(Severity::Info).action(UNLESS_BUILT_SO)
}

fn headline(name: Option<String>, place: &Neighbors<'_, '_>, lacked: &str) -> String {
    let hosts = count(place.hosts.len(), "host");
    match name {
        Some(name) => {
            format!("a leaf is missing, most likely {}: {hosts} lack {lacked}", Printable(&name))
        }
        None => format!("a leaf is missing: {hosts} lack {lacked}"),
    }
}

fn groups_have(complete: usize) -> String {
    if complete == 1 { "another group has".into() } else { format!("{complete} other groups have") }
}

/// A finding with a place's hosts, and the leaves that it does have.
fn of_place(shape: &Shape<'_>, place: &Neighbors<'_, '_>, summary: &str) -> Draft {
    let mut draft = Draft::new(Code::MissingSwitch, summary).action(POWER);
    draft.more_hosts = place.hosts.iter().map(|it| host(it.adapters[0].port.node())).collect();
    let names = host_list::compress(draft.more_hosts.iter().map(String::as_str));
    draft.add_evidence(format!("they are {}", Printable(&names)));

    let own = place.hosts.iter().flat_map(|host| &host.adapters).filter_map(|it| it.switch);
    let own = BTreeSet::from_iter(own);
    let leaves = own.iter().map(|&it| shape.switches()[it].node);
    draft.subject = leaves.clone().map(|leaf| format!("beside-{}", leaf.guid())).min();
    let names = list(leaves.map(|leaf| leaf.unique_name()));
    draft.add_evidence(format!("their other adapters are on {names}"));
    draft
}
