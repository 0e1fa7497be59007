//! `missing-adapter`: hosts that lack an adapter which their peers have.

use std::collections::BTreeMap;

use super::adapters::NAME_THEM;
use super::{Checker, Code, Draft, missing_leaves};
use crate::analyze::shape::{Peers, Slot, usual};
use crate::analyze::wording::{host, list};
use crate::analyze::{Host, Shape};
use crate::model::{Port, Printable, count, key_word, short_name};

const ON_THE_HOST: &str = "Run `ibfabric stat --explain` on the host: it tells a cable from a \
    disabled port or an adapter that has fallen off the bus.";

/// How many complete hosts or groups show where something would be.
pub(super) const MAX_EXAMPLES: usize = 8;

/// The hosts of one group or leaf that should have the same adapters.
pub(super) struct Neighbors<'s, 'a> {
    /// The index of that set of adapters.
    pub(super) set: usize,
    pub(super) hosts: Vec<&'s Host<'a>>,
    /// The leaf that each of those adapters is on, if they are cabled in rails.
    pub(super) homes: BTreeMap<usize, usize>,
    /// If they all lack a whole rail, the adapters that are not to be reported host by host. Any
    /// other that one lacks is then a fault.
    pub(super) explained: Option<Vec<usize>>,
}

pub(super) fn report(checker: &mut Checker<'_>) {
    let shape = checker.shape;
    let mut places = neighbors(shape);
    missing_leaves::report(checker, &mut places);
    let survey = Survey::of(shape, &places);

    let (mut faults, mut remarks) = (Vec::new(), Vec::new());
    for place in &places {
        for host in &place.hosts {
            let mut slots = shape.lacking(host);
            match &place.explained {
                Some(explained) => slots.retain(|slot| !explained.contains(slot)),
                None if slots.is_empty() || !is_like_its_peers(shape, host, place) => continue,
                None => {}
            }
            let mut absent = Vec::new();
            for slot in slots {
                let expected = survey.expected_port(shape, host, place, slot);
                let home = place.homes.get(&slot).copied();
                if let Some(unnamed) = survey.stand_in(shape, place, home, expected) {
                    remarks.push(of_unnamed(shape, host, place.set, slot, unnamed));
                } else if !may_be_hidden(checker, host, home, expected) {
                    absent.push((slot, expected));
                } else if let Some(port) = expected {
                    name_silent(checker, port, host, &shape.sets[place.set][slot]);
                }
            }
            if !absent.is_empty() {
                faults.push(of_absent(shape, host, place.set, &absent));
            }
        }
    }

    checker.add_alike(faults, |hosts| {
        let summary = format!("{} lack adapters that their peers have", count(hosts, "host"));
        Draft::new(Code::MissingAdapter, summary).action(ON_THE_HOST)
    });
    checker.add_listed(remarks, |adapters| {
        let adapters = count(adapters, "adapter");
        let summary = format!("{adapters} without a host name are where hosts seem to lack one");
        Draft::new(Code::UnnamedAdapter, summary).action(NAME_THEM)
    });
}

fn neighbors<'s, 'a>(shape: &'s Shape<'a>) -> Vec<Neighbors<'s, 'a>> {
    let mut places: BTreeMap<_, Vec<&Host>> = BTreeMap::new();
    for host in shape.hosts() {
        if let (Some(place), Some(peers)) = (host.place, host.peers) {
            places.entry((place, peers.set)).or_default().push(host);
        }
    }
    let mut all = Vec::new();
    for ((_, set), hosts) in places {
        let mut homes = BTreeMap::new();
        if let Some(group) = hosts[0].group {
            for (&(_, slot), &leaf) in shape.groups[group - 1].homes.range((set, 0)..(set + 1, 0)) {
                homes.insert(slot, leaf);
            }
        }
        all.push(Neighbors { set, hosts, homes, explained: None });
    }
    all
}

/// Whether a host with fewer adapters is one of the same kind, and was not bought so.
fn is_like_its_peers(shape: &Shape<'_>, host: &Host<'_>, place: &Neighbors<'_, '_>) -> bool {
    let Some(Peers { set, complete, alike }) = host.peers else { return false };
    let (has, all) = (host.adapters.len(), shape.sets[set].len());
    if has * 2 > all {
        return alike < complete;
    }
    // Hosts with half as many adapters are common. So it must be rare, and stand among the others.
    let beside = place.hosts.iter().filter(|other| other.adapters.len() == all).count();
    let is_among_them = beside * 2 > place.hosts.len();
    let is_rare = match has {
        _ if alike == 1 => true,
        _ if has * 2 == all => alike * 4 <= complete,
        1 => false,
        _ => alike * 16 <= complete,
    };
    is_among_them && is_rare
}

/// Whether the adapter could be behind a port where nothing answers, which is `unresponsive`.
fn may_be_hidden(
    checker: &Checker<'_>,
    host: &Host<'_>,
    home: Option<usize>,
    expected: Option<Port<'_>>,
) -> bool {
    if let Some(port) = expected {
        return port.hides_something();
    }
    match home {
        Some(leaf) => checker.blind_ports(leaf) > 0,
        None => {
            let mut own = host.adapters.iter().filter_map(|adapter| adapter.switch);
            own.any(|leaf| checker.blind_ports(leaf) > 0)
        }
    }
}

/// Says whose adapter is most likely behind a silent port, unless a baseline has.
fn name_silent(checker: &mut Checker<'_>, port: Port<'_>, lacker: &Host<'_>, slot: &Slot) {
    if let Some(cause) = checker.cause_of(port)
        && cause.code == Code::Unresponsive
        && cause.more_hosts.is_empty()
    {
        let name = host(lacker.adapters[0].port.node());
        cause.add_effect(port, format!("most likely it is {} {slot}", Printable(&name)));
        cause.more_hosts.push(name);
    }
}

/// What is looked up for each missing adapter.
struct Survey<'s, 'a> {
    /// For each set, some hosts that have all of it.
    examples: BTreeMap<usize, Vec<&'s Host<'a>>>,
    /// For each switch, its ports that lead to adapters without a host name.
    unnamed: Vec<Vec<Port<'a>>>,
}

impl<'s, 'a> Survey<'s, 'a> {
    fn of(shape: &'s Shape<'a>, places: &[Neighbors<'s, 'a>]) -> Self {
        let mut examples: BTreeMap<usize, Vec<&Host>> = BTreeMap::new();
        for place in places {
            let examples = examples.entry(place.set).or_default();
            for &host in &place.hosts {
                if examples.len() < MAX_EXAMPLES
                    && host.adapters.len() == shape.sets[place.set].len()
                {
                    examples.push(host);
                }
            }
        }
        let mut unnamed = vec![Vec::new(); shape.graph.len()];
        for host in shape.hosts().iter().filter(|host| host.name.is_none()) {
            for adapter in &host.adapters {
                if let Some(switch) = adapter.switch {
                    unnamed[switch].extend(adapter.port.peer());
                }
            }
        }
        Self { examples, unnamed }
    }

    /// The switch's port that an adapter would be on, going by where the host's others are.
    fn expected_port(
        &self,
        shape: &Shape<'a>,
        host: &Host<'a>,
        place: &Neighbors<'s, 'a>,
        slot: usize,
    ) -> Option<Port<'a>> {
        let mut votes = Vec::new();
        for example in &self.examples[&place.set] {
            let wanted = &example.adapters[slot];
            for own in &host.adapters {
                let same = &example.adapters[own.slot];
                let is_beside = same.switch == wanted.switch;
                let leaf = if is_beside { own.switch } else { None };
                let leaf = place.homes.get(&slot).copied().or(leaf);
                let [from, to, own] =
                    [same, wanted, own].map(|it| it.port.peer().map(Port::number));
                if let (Some(leaf), Some(from), Some(to), Some(own)) = (leaf, from, to, own) {
                    votes.push((leaf, i32::from(own) + i32::from(to) - i32::from(from)));
                }
            }
        }
        let (leaf, number) = usual(votes)?;
        let port = shape.switches()[leaf].node.port(u8::try_from(number).ok()?)?;
        if port.number() == 0 { None } else { Some(port) }
    }

    /// A switch's port whose unnamed adapter is most likely the missing one.
    fn stand_in(
        &self,
        shape: &Shape<'a>,
        place: &Neighbors<'s, 'a>,
        home: Option<usize>,
        expected: Option<Port<'a>>,
    ) -> Option<Port<'a>> {
        let expected = expected?;
        if self.unnamed[shape.planes.switch_of(expected.node())?].contains(&expected) {
            return Some(expected);
        }
        // If another host has that port, the cables are in no order. Hosts with no names at all are
        // on each leaf, so only an adapter more on this one can be it.
        expected.peer()?;
        let unnamed = &self.unnamed[home?];
        let elsewhere = place.homes.values().map(|&leaf| self.unnamed[leaf].len()).min()?;
        if unnamed.len() > elsewhere { unnamed.last().copied() } else { None }
    }
}

fn of_absent(
    shape: &Shape<'_>,
    lacker: &Host<'_>,
    set: usize,
    absent: &[(usize, Option<Port<'_>>)],
) -> Draft {
    let slots = &shape.sets[set];
    let name = host(lacker.adapters[0].port.node());
    let names = list(absent.iter().map(|&(slot, _)| &slots[slot]));
    let summary = format!("{} lacks {names}", Printable(&name));
    let mut draft = Draft::new(Code::MissingAdapter, summary).action(ON_THE_HOST);
    draft.subject = Some(key_word(short_name(&name)));

    let complete = lacker.peers.map_or(0, |peers| peers.complete);
    let has = lacker.adapters.len();
    draft.add_evidence(format!("it has {has}, where {complete} such hosts have {}", slots.len()));
    for &(slot, expected) in absent {
        draft.level.set(format!("lacks-{}", key_word(&slots[slot].to_string())), 1);
        if let Some(port) = expected.filter(|port| port.peer().is_none()) {
            draft.observe(port, format!("{} would be on {}, which has no link", slots[slot], port));
        }
    }
    if draft.ports.is_empty() {
        draft.add_ports(lacker.adapters.iter().map(|adapter| adapter.port));
    }
    draft.more_hosts.push(name);
    draft
}

fn of_unnamed(
    shape: &Shape<'_>,
    lacker: &Host<'_>,
    set: usize,
    slot: usize,
    port: Port<'_>,
) -> Draft {
    let name = host(lacker.adapters[0].port.node());
    let (shown, slot) = (Printable(&name), &shape.sets[set][slot]);
    let summary =
        format!("the adapter on {port} has no host name, and is most likely {shown} {slot}");
    let mut draft = Draft::new(Code::UnnamedAdapter, summary);
    draft.add_port(port);
    draft.more_hosts.push(name);
    draft.action(NAME_THEM)
}
