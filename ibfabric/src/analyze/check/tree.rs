//! The rules of a tree: `stray-cable`, `uneven-uplinks`, and `missing-switch` for a spine or a
//! core.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Reach;
use super::shortfalls::{MissingAbove, Shortfall, Shortfalls};
use super::{Checker, Code, Coverage, Draft, strays};
use crate::analyze::Shape;
use crate::analyze::shape::LEAVES;
use crate::analyze::wording::{host, list, port_numbers, tier_count, tier_name};
use crate::model::{Port, count};

pub(super) const HOP_LIMIT: &str = "a hop limit hides part of the fabric";

const CONNECT: &str = "Reseat or replace the cables on the ports without link, or plug in those \
    that are missing. Until then, the other uplinks carry their traffic.";
pub(super) const POWER: &str = "See that the switch has power and has booted.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let shape = checker.shape;
    if checker.fabric.origin().max_hops.is_some() {
        return Coverage::NoData(HOP_LIMIT.into());
    }
    let mut strays = strays::find(checker);

    for level in 0..shape.blocks.len() {
        let Shortfalls { switches, missing } = Shortfalls::at(shape, level);
        for lack in missing {
            if lack.members.iter().all(|&switch| checker.blind_ports(switch) == 0) {
                let drafts = checker.without_known_causes(vec![of_missing(shape, level, &lack)]);
                checker.add_all(drafts);
            }
        }

        let mut drafts = Vec::new();
        for short in &switches {
            // An uplink behind which nothing answers is `unresponsive`.
            let lacking =
                (short.usual - short.has).saturating_sub(checker.blind_ports(short.switch));
            let mut own: Vec<_> =
                strays.iter_mut().filter(|stray| stray.switches.contains(&short.switch)).collect();
            let draft = of_shortfall(shape, short);
            if lacking > own.len() || (lacking > 0 && checker.is_ignored(&own[0].draft)) {
                drafts.push(draft);
            } else if lacking > 0 {
                // The stray cable is the uplink, plugged into the wrong switch.
                own[0].draft.add_evidence(draft.in_one_line());
            }
        }
        checker.add_alike(drafts, move |number| {
            let summary =
                format!("{} have fewer uplinks than their peers", tier_count(number, level));
            Draft::new(Code::UnevenUplinks, summary).action(CONNECT)
        });
    }
    strays::report(checker, strays);

    if !shape.is_tree() && shape.switches().len() > 1 {
        return Coverage::NoData("the switches form no tree".into());
    }
    Coverage::Whole
}

fn of_shortfall(shape: &Shape<'_>, short: &Shortfall) -> Draft {
    let switch = &shape.switches()[short.switch];
    let summary =
        format!("{} has {} of {} uplinks", switch.node.unique_name(), short.has, short.usual);
    let mut draft = Draft::new(Code::UnevenUplinks, summary).action(CONNECT);
    draft = draft.reach(Reach::Uplinks).figure("uplinks-lost", short.usual - short.has);
    draft.add_ports(switch.node.port(0));

    if let (Some(own), Some(usual)) = (switch.up_gbps, shape.switches()[short.peers[0]].up_gbps) {
        let (lost, share) = (usual - own, 100.0 * (usual - own) / usual);
        draft.add_evidence(format!("{lost:.0} of {usual:.0} Gb/s are lost, or {share:.0}%"));
    }
    let mut empty = empty_ports(shape, short.switch, &short.peers);
    empty.retain(|&port| !port.hides_something());
    if !empty.is_empty() {
        draft.add_evidence(format!("no link on {}", port_numbers(&empty)));
        // A known fault must not cover another port, once its own is repaired.
        for port in &empty {
            draft.level.set(format!("port-{}", port.number()), 1);
        }
        draft.add_ports(empty);
    }
    draft.short_of = switches_lacked(shape, short);
    if !draft.short_of.is_empty() {
        let above = draft.short_of.iter().map(|&it| shape.switches()[it].node.unique_name());
        draft.add_evidence(format!("too few cables to {}", list(above)));
    }
    draft.more_hosts = hosts_on(shape, short.switch);
    draft
}

/// The ports of a switch that have no cable, where most of its peers have an uplink.
fn empty_ports<'a>(shape: &Shape<'a>, switch: usize, peers: &[usize]) -> Vec<Port<'a>> {
    let mut votes: BTreeMap<u8, usize> = BTreeMap::new();
    for port in peers.iter().flat_map(|&peer| shape.uplinks(peer)) {
        *votes.entry(port.number()).or_default() += 1;
    }
    let mut ports = Vec::new();
    for (number, votes) in votes {
        if let Some(port) = shape.switches()[switch].node.port(number)
            && port.peer().is_none()
            && votes * 2 > peers.len()
        {
            ports.push(port);
        }
    }
    ports
}

/// The switches above to which most of the peers beside it have more cables.
fn switches_lacked(shape: &Shape<'_>, short: &Shortfall) -> Vec<usize> {
    let level = shape.levels[short.switch];
    let mut blocks = shape.blocks[level].iter();
    let Some(block) = blocks.find(|block| block.members.binary_search(&short.switch).is_ok())
    else {
        return Vec::new();
    };
    let mut beside = short.peers.clone();
    beside.retain(|peer| block.members.binary_search(peer).is_ok());

    let mut lacked = Vec::new();
    for &above in &block.switches {
        let own = shape.graph.cables_between(short.switch, above);
        let with_more = beside.iter().filter(|&&it| shape.graph.cables_between(it, above) > own);
        if with_more.count() * 2 > beside.len() {
            lacked.push(above);
        }
    }
    lacked
}

/// The hosts that are cabled to a leaf. A higher switch serves too many to list.
fn hosts_on(shape: &Shape<'_>, switch: usize) -> Vec<String> {
    let mut names = Vec::new();
    for peer in shape.planes.cables(switch).filter_map(Port::peer) {
        if shape.levels[switch] == LEAVES
            && peer.node().is_host()
            && peer.node().host_name().is_some()
        {
            names.push(host(peer.node()));
        }
    }
    names
}

fn of_missing(shape: &Shape<'_>, level: usize, lack: &MissingAbove) -> Draft {
    let node = |switch: usize| shape.switches()[switch].node;
    let missing = match lack.usual - lack.above.len() {
        1 => format!("a {} is", tier_name(level + 1)),
        number => format!("{} are", tier_count(number, level + 1)),
    };
    let summary = format!(
        "{missing} missing above {}",
        list(lack.members.iter().map(|&it| node(it).unique_name()))
    );
    let mut draft = Draft::new(Code::MissingSwitch, summary).action(POWER);
    draft = draft.reach(Reach::Uplinks).figure("switches", lack.usual - lack.above.len());
    draft.subject = lack.members.iter().map(|&it| format!("above-{}", node(it).guid())).min();
    draft.add_evidence(format!(
        "they are cabled to {}, where their peers have {}: {}",
        tier_count(lack.above.len(), level + 1),
        lack.usual,
        list(lack.above.iter().map(|&it| node(it).unique_name())),
    ));

    let mut numbers = BTreeSet::new();
    for &switch in &lack.members {
        let empty = empty_ports(shape, switch, &lack.peers);
        numbers.extend(empty.iter().map(|port| port.number()));
        draft.add_ports(node(switch).port(0).into_iter().chain(empty));
        draft.more_hosts.extend(hosts_on(shape, switch));
    }
    let lost = count(lack.uplinks_lost, "uplink");
    draft.add_evidence(match numbers.len() {
        0 => format!("each has lost {lost}"),
        1 => format!("each has lost {lost}, on port {}", list(numbers)),
        _ => format!("each has lost {lost}, on ports {}", list(numbers)),
    });
    draft
}
