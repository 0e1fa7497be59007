//! `duplicate-guid`, `duplicate-lid` and `table-capacity`.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{count, end, list, located};
use crate::{Node, Port, PortState};

const NEW_GUIDS: &str = "Unplug all but one, and have the vendor's tool give each its own GUID. \
    The subnet manager cannot tell them apart.";
const SWEEP_AGAIN: &str = "Have the subnet manager sweep the fabric again. If the LID is still \
    shared, look for a second subnet manager, or a bad guid2lid file.";
const FEWER_LIDS: &str = "Have the subnet manager assign LIDs afresh, from 1 up and with a lower \
    LMC, or replace the switch.";

pub(super) fn check_guids(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let mut shared = Vec::new();
    for nodes in fabric.duplicate_guids() {
        let ports = nodes.iter().flat_map(|node| node.end_ports()).collect();
        shared.push((format!("{} nodes have the GUID {}", nodes.len(), nodes[0].guid()), ports));
    }
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for port in fabric.nodes().flat_map(Node::end_ports) {
        holders.entry(port.guid()).or_default().push(port);
    }
    for (guid, ports) in holders {
        // The planes of one port share a GUID, and nodes that share theirs are reported already.
        if let Some(guid) = guid
            && ports.iter().any(|port| port.node().guid() != ports[0].node().guid())
        {
            shared.push((format!("{} ports have the GUID {guid}", ports.len()), ports));
        }
    }

    let is_certain = fabric.origin().both_ends;
    let coverage = match is_certain || !shared.is_empty() {
        true => Coverage::Whole,
        false => Coverage::NoData("the cables were not probed from both ends".into()),
    };
    for (summary, ports) in shared {
        let draft = Draft::new(
            Code::DuplicateGuid,
            format!("{summary}: {}", list(ports.iter().copied().map(end))),
        )
        .observed(ports.iter().map(|&port| (port, located(port))))
        .action(NEW_GUIDS);
        // A subnet manager activates at most one of them.
        let own = ports.iter().flat_map(|port| port.node().ports());
        checker.explain(
            draft,
            own.filter(|it| it.state() != Some(PortState::Active)).chain(ports.clone()),
        );
    }
    coverage
}

pub(super) fn check_lids(checker: &mut Checker<'_>) -> Coverage {
    let ports = checker.fabric.nodes().flat_map(Node::end_ports).filter(|it| it.uses_its_lid());
    let mut ranges: Vec<_> = ports.filter_map(|port| Some((port.lids()?, port))).collect();
    if ranges.is_empty() {
        return Coverage::NoData("no LID is in use".into());
    }
    ranges.sort_by_key(|(lids, port)| (*lids.start(), port.id()));

    let mut rest = &ranges[..];
    while let [(first, _), ..] = rest {
        let mut top = *first.end();
        let overlaps = rest.iter().take_while(|(lids, _)| {
            (*lids.start() <= top).then(|| top = top.max(*lids.end())).is_some()
        });
        let sharers;
        (sharers, rest) = rest.split_at(overlaps.count());

        // Ports with one GUID are the planes of one port, or `duplicate-guid`.
        let identities: FxHashSet<_> =
            sharers.iter().map(|(_, port)| port.guid().ok_or(port.id())).collect();
        if identities.len() > 1 {
            let line = |port: Port| {
                format!(
                    "{}: LID {}, LMC {}",
                    located(port),
                    port.lid().unwrap_or_default(),
                    port.lmc().unwrap_or(0)
                )
            };
            let names = list(sharers.iter().map(|&(_, port)| end(port)));
            checker.add(
                Draft::new(
                    Code::DuplicateLid,
                    format!("{names} share LID {}", sharers[1].0.start()),
                )
                .observed(sharers.iter().map(|&(_, port)| (port, line(port))))
                .action(SWEEP_AGAIN),
            );
        }
    }
    Coverage::Whole
}

pub(super) fn check_capacity(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    if !checker.has_attributes() {
        return Coverage::not_collected("switch settings were");
    }
    let ports = fabric.nodes().flat_map(Node::end_ports).filter(|port| port.uses_its_lid());
    let Some(top) = ports.filter_map(|port| Some(*port.lids()?.end())).max() else {
        return Coverage::NoData("no LID is in use".into());
    };
    // A switch without a linear table has another kind.
    let too_small = |switch: Node<'_>| {
        let room = switch.switch_info()?.linear_cap();
        (1..=top).contains(&room).then(|| format!("{switch} holds LIDs up to {}", room - 1))
    };
    let small = fabric.switches().filter_map(|switch| switch.port(0).zip(too_small(switch)));
    if let small @ [_, ..] = &small.collect::<Vec<_>>()[..] {
        let names = list(small.iter().map(|(port, _)| port.node()));
        let summary =
            format!("LIDs up to {top} are in use, too many for the forwarding table of {names}");
        checker.add(
            Draft::new(Code::TableCapacity, summary).observed(small.to_vec()).action(FEWER_LIDS),
        );
    }
    match fabric.switches().filter(|switch| switch.switch_info().is_none()).count() {
        0 => Coverage::Whole,
        unread => Coverage::Partial(format!("{} not read", count(unread, "switch"))),
    }
}
