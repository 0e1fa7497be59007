//! `wrong-rail`: adapters that are on the leaf of another rail than the same adapter of their
//! peers.

use std::collections::{BTreeMap, VecDeque};

use super::{Checker, Code, Draft, Severity};
use crate::analyze::Shape;
use crate::analyze::wording::{list, two_ports};
use crate::model::{Port, count};

const RECABLE: &str = "Recable them as listed. Until then, their traffic on those rails crosses \
    the spines.";

const COMPARE: &str = "Many may be miscabled alike. `ibfabric cabling` lists where each is.";

#[derive(Clone, Copy)]
struct Misplaced<'a> {
    host: usize,
    port: Port<'a>,
    /// The port of the switch that it is on.
    peer: Port<'a>,
    /// The leaf that it belongs on.
    home: usize,
}

pub(super) fn report(checker: &mut Checker<'_>) {
    let shape = checker.shape;
    let mut drafts = Vec::new();
    // Those that have found no other to exchange with, by where they are and where they belong.
    let mut waiting: BTreeMap<[usize; 2], VecDeque<Misplaced>> = BTreeMap::new();
    for (index, host) in shape.hosts().iter().enumerate() {
        for adapter in &host.adapters {
            let (Some(on), Some(home)) = (adapter.switch, adapter.belongs_on) else { continue };
            let Some(peer) = adapter.port.peer() else { continue };
            let this = Misplaced { host: index, port: adapter.port, peer, home };
            // The last is of this host if any is, and two cables of one host are easiest to reach.
            match waiting.get_mut(&[home, on]).and_then(VecDeque::pop_back) {
                Some(other) => drafts.push(of_exchange(shape, other, this)),
                None => waiting.entry([on, home]).or_default().push_back(this),
            }
        }
    }
    for alone in waiting.into_values().flatten() {
        drafts.push(of_move(shape, alone));
    }
    checker.add_alike(drafts, |fixes| {
        let summary = format!("adapters are on the wrong rails, in {}", count(fixes, "place"));
        Draft::new(Code::WrongRail, summary).action(RECABLE)
    });
    report_unclear(checker);
}

fn report_unclear(checker: &mut Checker<'_>) {
    let shape = checker.shape;
    let mut lines = Vec::new();
    for group in shape.groups.iter().filter(|group| group.is_unclear) {
        let leaves = group.leaves.iter().map(|&leaf| shape.switches()[leaf].node.unique_name());
        lines.push(format!("{} on {}", count(group.hosts.len(), "host"), list(leaves)));
    }
    if lines.is_empty() {
        return;
    }
    let groups = count(lines.len(), "group");
    let summary =
        format!("the hosts of {groups} do not agree on their rails, so none of them is blamed");
    let mut draft = Draft::new(Code::WrongRail, summary)
        .subject("unclear")
        .severity(Severity::Info)
        .action(COMPARE);
    for line in lines {
        draft.add_evidence(line);
    }
    checker.add(draft);
}

fn of_exchange(shape: &Shape<'_>, a: Misplaced<'_>, b: Misplaced<'_>) -> Draft {
    let summary = format!("{} and {} are on each other's rails", a.port, b.port);
    let ends = if a.host == b.host { [a.port, b.port] } else { [a.peer, b.peer] };
    let action = format!("Exchange the cables at {}.", two_ports(ends));
    let mut draft = Draft::new(Code::WrongRail, summary).action(action);
    observe(&mut draft, shape, a);
    observe(&mut draft, shape, b);
    draft
}

fn of_move(shape: &Shape<'_>, adapter: Misplaced<'_>) -> Draft {
    let home = shape.switches()[adapter.home].node.unique_name();
    let summary = format!("{} is on the wrong rail", adapter.port);
    let action = format!("Move the cable at {} to {home}.", adapter.peer);
    let mut draft = Draft::new(Code::WrongRail, summary).action(action);
    observe(&mut draft, shape, adapter);
    draft
}

fn observe(
    draft: &mut Draft,
    shape: &Shape<'_>,
    Misplaced { port, peer, home, .. }: Misplaced<'_>,
) {
    let [adapter, home] = [port.node(), shape.switches()[home].node].map(|it| it.unique_name());
    draft.observe(port, format!("{adapter} is on {peer}, and its peers are on {home}"));
}
