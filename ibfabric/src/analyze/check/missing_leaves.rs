//! `missing-switch` for a leaf: all hosts of a group lack the rail that other groups have a leaf for.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::missing_adapters::{MAX_EXAMPLES, Neighbors, lacking};
use super::tree::POWER;
use super::{Checker, Code, Draft};
use crate::analyze::Shape;
use crate::analyze::shape::LEAVES;
use crate::analyze::wording::{host, list};
use crate::model::{Printable, count, host_list};

/// Also says in each place what it has explained. If a leaf is there but has none of its adapters, it
/// is entered as their home instead.
pub(super) fn report(checker: &mut Checker<'_>, places: &mut [Neighbors<'_, '_>]) {
    let shape = checker.shape;
    let lacks: Vec<_> = places.iter().map(|place| lacked_by_all(shape, place)).collect();
    if !shape.is_tree() || lacks.iter().all(Vec::is_empty) {
        return;
    }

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

    let mut drafts = Vec::new();
    for (index, slots) in lacks.iter().enumerate() {
        let place = &places[index];
        let Some(complete) = complete.get(&place.set) else { continue };
        let rails = lost_rails(&places[complete[0]], slots);
        if rails.is_empty() {
            continue;
        }
        let alike = lacking_alike[&(place.set, &slots[..])];

        let mut homes = BTreeMap::new();
        for rail in &rails {
            let mut examples = complete.iter().take(MAX_EXAMPLES);
            let name = examples.find_map(|&it| name_of(shape, place, &places[it], rail[0]));
            let is_fault = match (slots.len() * 2).cmp(&shape.sets[place.set].len()) {
                Ordering::Less => alike <= complete.len(),
                // Groups are often built with half the rails, so one of two needs more to go by.
                Ordering::Equal => rails.len() == 1 && alike == 1 && name.is_some(),
                Ordering::Greater => false,
            };
            match leaf_without_them(shape, &idle, name.as_deref()) {
                _ if !is_fault || is_hidden => {}
                Some(leaf) => homes.extend(rail.iter().map(|&slot| (slot, leaf))),
                None => drafts.push(of_leaf(shape, place, rail, name, complete.len())),
            }
        }
        let explained = slots.iter().copied().filter(|slot| !homes.contains_key(slot));
        places[index].explained = Some(explained.collect());
        places[index].homes.append(&mut homes);
    }
    checker.add_alike(drafts, |leaves| {
        Draft::new(Code::MissingSwitch, format!("{leaves} leaves are missing")).action(POWER)
    });
}

/// The adapters that none of a place's hosts has, if there are several hosts.
fn lacked_by_all(shape: &Shape<'_>, place: &Neighbors<'_, '_>) -> Vec<usize> {
    if place.hosts.len() < 2 {
        return Vec::new();
    }
    let mut slots = lacking(shape, place.hosts[0]);
    slots.retain(|&slot| place.hosts.iter().all(|host| lacking(shape, host).contains(&slot)));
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
    let name = |leaf: usize| shape.switches()[leaf].node.host_name();
    let own = &place.hosts[0].adapters[0];
    let own_leaf = place.homes.get(&own.slot).copied().or(own.switch)?;
    let (from, to) = (name(example.homes[&own.slot])?, name(example.homes[&slot])?);
    let guess = analogy(&from, &to, &name(own_leaf)?)?;

    // If a leaf with other hosts has that name, the names follow another rule.
    let is_in_use =
        |node| shape.planes.switch_of(node).is_none_or(|it| shape.switches()[it].group.is_some());
    if shape.fabric.nodes_by_name(&guess).any(is_in_use) { None } else { Some(guess) }
}

/// What `other` becomes by the change that makes `from` into `to`: `r0-su1` is to `r2-su1` as
/// `r0-su2` is to `r2-su2`, and `leaf1` is to `leaf3` as `leaf5` is to `leaf7`.
fn analogy(from: &str, to: &str, other: &str) -> Option<String> {
    let [from, to, other] = [from, to, other].map(words);
    if from == to || from.len() != to.len() || from.len() != other.len() {
        return None;
    }
    let mut name = String::new();
    for ((from, to), other) in from.into_iter().zip(to).zip(other) {
        if from == to {
            name.push_str(other);
        } else if from == other {
            name.push_str(to);
        } else {
            let [from, to, number] = [from, to, other].map(|word| word.parse::<u32>().ok());
            let number = number?.checked_add(to?)?.checked_sub(from?)?;
            name.push_str(&format!("{number:0width$}", width = other.len()));
        }
    }
    Some(name)
}

/// A name in runs of digits, runs of letters, and single other characters.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let run = if first.is_ascii_digit() {
            rest.trim_start_matches(|c: char| c.is_ascii_digit())
        } else if first.is_alphabetic() {
            rest.trim_start_matches(char::is_alphabetic)
        } else {
            &rest[first.len_utf8()..]
        };
        words.push(&rest[..rest.len() - run.len()]);
        rest = run;
    }
    words
}

fn of_leaf(
    shape: &Shape<'_>,
    place: &Neighbors<'_, '_>,
    rail: &[usize],
    name: Option<String>,
    complete: usize,
) -> Draft {
    let adapters = list(rail.iter().map(|&slot| &shape.sets[place.set][slot]));
    let hosts = count(place.hosts.len(), "host");
    let summary = match name {
        Some(name) => {
            format!("a leaf is missing, most likely {}: {hosts} lack {adapters}", Printable(&name))
        }
        None => format!("a leaf is missing: {hosts} lack {adapters}"),
    };
    let mut draft = Draft::new(Code::MissingSwitch, summary).action(POWER);
    draft.more_hosts = place.hosts.iter().map(|it| host(it.adapters[0].port.node())).collect();

    let names = host_list::compress(draft.more_hosts.iter().map(String::as_str));
    draft.add_evidence(format!("they are {}", Printable(&names)));
    let own = place.hosts.iter().flat_map(|host| &host.adapters).filter_map(|it| it.switch);
    let leaves: Vec<_> =
        BTreeSet::from_iter(own).into_iter().map(|it| shape.switches()[it].node).collect();
    draft.add_evidence(format!("their other adapters are on {}", list(&leaves)));
    let groups = if complete == 1 {
        "another group has".into()
    } else {
        format!("{complete} other groups have")
    };
    draft.add_evidence(format!("{groups} a leaf for {adapters}"));
    draft
}

#[cfg(test)]
mod tests {
    use super::analogy;

    #[test]
    fn a_name_is_told_from_three_others() {
        assert_eq!(analogy("b-r0-su1", "b-r2-su1", "c-r0-su2").unwrap(), "c-r2-su2");
        assert_eq!(analogy("leaf01", "leaf03", "leaf09").unwrap(), "leaf11");
        assert_eq!(analogy("ib-1-a", "ib-1-b", "ib-2-a").unwrap(), "ib-2-b");
        assert_eq!(analogy("Quantum", "Quantum", "Quantum"), None);
        assert_eq!(analogy("elm", "oak", "ash"), None);
    }
}
