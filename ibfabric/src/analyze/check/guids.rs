//! `duplicate-guid`: nodes or ports that have one GUID.

use std::collections::BTreeMap;

use ibmad::wire::Guid;

use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{end, list, located};
use crate::model::{Fabric, Node, Port};

const NEW_GUIDS: &str = "Unplug all but one, and have the vendor's tool give each its own GUID. \
    The subnet manager cannot tell them apart.";

/// The holders of one GUID.
struct Duplicates<'a> {
    /// Such as `2 nodes have the GUID 0x…`.
    headline: String,
    guid: Guid,
    end_ports: Vec<Port<'a>>,
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let mut found = duplicate_nodes(fabric);
    found.extend(duplicate_ports(fabric));

    // Seen from one end of each cable, two nodes with one GUID can pass for one.
    if found.is_empty() && !fabric.origin().both_ends {
        return Coverage::NoData("the cables were not probed from both ends".into());
    }
    for duplicates in found {
        report(checker, &duplicates);
    }
    Coverage::Whole
}

fn duplicate_nodes(fabric: &Fabric) -> Vec<Duplicates<'_>> {
    let mut found = Vec::new();
    for nodes in fabric.duplicate_guids() {
        found.push(Duplicates {
            headline: format!("{} nodes have the GUID {}", nodes.len(), nodes[0].guid()),
            guid: nodes[0].guid(),
            end_ports: nodes.into_iter().flat_map(Node::end_ports).collect(),
        });
    }
    found
}

fn duplicate_ports(fabric: &Fabric) -> Vec<Duplicates<'_>> {
    let mut holders: BTreeMap<Guid, Vec<Port>> = BTreeMap::new();
    for port in fabric.end_ports() {
        if let Some(guid) = port.guid() {
            holders.entry(guid).or_default().push(port);
        }
    }

    let mut found = Vec::new();
    for (guid, end_ports) in holders {
        // The planes of one port share a GUID, and nodes that share theirs are reported already.
        let node_guid = end_ports[0].node().guid();
        if end_ports.iter().all(|port| port.node().guid() == node_guid) {
            continue;
        }
        let headline = format!("{} ports have the GUID {guid}", end_ports.len());
        found.push(Duplicates { headline, guid, end_ports });
    }
    found
}

fn report(checker: &mut Checker<'_>, Duplicates { headline, guid, end_ports }: &Duplicates<'_>) {
    let names = list(end_ports.iter().copied().map(end));
    let mut draft = Draft::new(Code::DuplicateGuid, format!("{headline}: {names}"))
        .subject(guid.to_string())
        .figure("ports", end_ports.len());
    let mut explained = end_ports.clone();
    for &end_port in end_ports {
        draft.observe(end_port, located(end_port));
        // A subnet manager activates at most one of the nodes, so the others' links wait.
        for port in end_port.node().ports() {
            if !port.is_active() {
                explained.push(port);
            }
        }
    }
    checker.explain(draft.action(NEW_GUIDS), explained);
}
