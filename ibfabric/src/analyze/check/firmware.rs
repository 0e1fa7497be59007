//! `firmware-mismatch`: devices that run another version than their peers, which are those of the
//! same model and PSID. Other boards have other releases.

use std::collections::BTreeMap;

use super::draft::Reach;
use super::physical::Census;
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::list;
use crate::model::{Firmware, Node, Printable, Version, count};

const ACTION: &str = "Bring them to one version, unless an upgrade is under way. New firmware runs \
    only after the device is reset.";

/// The devices of one model and PSID, by their versions.
type Peers<'a> = BTreeMap<Version, Vec<Node<'a>>>;

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let mut boards: BTreeMap<_, Peers> = BTreeMap::new();
    let mut census = Census::of("device", checker);
    for node in checker.fabric.nodes().filter(|node| !node.is_aggregator()) {
        let firmware = node.firmware();
        let mut is_known = false;
        if let Ok(Firmware { version: Some(version), psid: Some(psid), .. }) = firmware {
            let peers = boards.entry((node.device_id(), psid.as_str())).or_default();
            peers.entry(*version).or_default().push(node);
            is_known = true;
        }
        match firmware {
            _ if checker.job.as_ref().is_some_and(|job| !job.uses_node(node)) => {}
            Ok(_) if is_known => census.judged(),
            Ok(_) => census.excuse("no version or no PSID"),
            Err(why) => census.lacks(|| node.unique_name(), why),
        }
    }
    for ((_, psid), peers) in boards {
        if peers.len() > 1 {
            report(checker, psid, &peers);
        }
    }
    census.coverage(checker)
}

fn report<'a>(checker: &mut Checker<'a>, psid: &str, peers: &Peers<'a>) {
    // Of two versions that are as common, the later is more likely to be the one that is meant.
    let most_common = peers.iter().max_by_key(|&(version, nodes)| (nodes.len(), version));
    let Some((&usual, most)) = most_common else { return };
    let model = most[0].model_or_id().unwrap_or_else(|| "an unknown model".into());
    let board = format!("{model}, PSID {}", Printable(psid));
    let verb = if most.len() == 1 { "runs" } else { "run" };
    let others = format!("{} ({board}) {verb} {usual}", count(most.len(), "peer"));

    let (fabric, whole) = (checker.fabric, others.clone());
    let all = checker.list(2, move |members| {
        let mut by_version = Peers::new();
        for node in members.iter().map(|member| fabric.port(member.ports[0]).node()) {
            if let Ok(Firmware { version: Some(version), .. }) = node.firmware() {
                by_version.entry(*version).or_default().push(node);
            }
        }
        let versions = list(by_version.keys());
        let summary = format!("{} devices run firmware {versions}, where {whole}", members.len());
        let mut draft = Draft::new(Code::FirmwareMismatch, summary).action(ACTION);
        for (version, nodes) in by_version {
            draft.add_evidence(format!(
                "{version}: {}",
                list(nodes.into_iter().map(Node::unique_name))
            ));
        }
        draft.reach(Reach::PortsBlameless)
    });

    for (version, nodes) in peers.iter().filter(|&(&version, _)| version != usual) {
        for &node in nodes {
            let summary = format!("{} runs firmware {version}, where {others}", node.unique_name());
            // With its version, so that to accept this one is not to accept any.
            let subject = format!("{}/{version}", node.guid());
            let mut draft = Draft::new(Code::FirmwareMismatch, summary).subject(subject);
            // An adapter in a file may have no port that was seen.
            draft.add_ports(node.end_ports());
            if draft.ports.is_empty() {
                draft.add_ports(node.port(1));
            }
            checker.add(draft.action(ACTION).reach(Reach::PortsBlameless).in_list(all));
        }
    }
}
