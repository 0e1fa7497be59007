//! `unresponsive`: devices that have link, but do not answer.
//!
//! Nobody can say what is behind a silent port. But a dead cable or a silent switch leaves several
//! gaps, and they are one cause. A baseline says which belong together; without one, the pattern
//! of the other cables does.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::draft::Reach;
use super::keys::place;
use super::lists::ListId;
use super::{Checker, Code, Coverage, Draft, silent_switches};
use crate::analyze::Shape;
use crate::analyze::shape::{PortRoles, Role};
use crate::analyze::wording::{list, located};
use crate::model::{Cause, Fabric, Gap, Node, NodeId, Paths, Port, PortId, Unread, count};

/// This many silent hosts on one switch are one finding.
const MANY: usize = 3;

const CHECK_DEVICE: &str = "See that the device has booted and, on a host, that its driver is \
    loaded. If it has its own M_Key, give that with --m-key-file. Otherwise reseat the cable.";
const CHECK_CABLE: &str = "Reseat or replace the cable. Until then, disable one of its ports, so \
    that the subnet manager routes around it.";
const FOLLOW_CABLES: &str = "Follow these cables. If they meet at one switch, see that it has \
    booted, or give its M_Key with --m-key-file. With --baseline, the switch is named.";

/// What several gaps have in common. Findings come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspect {
    /// A node that was found, and then left questions open.
    FoundNode(NodeId),
    /// A node of the baseline, by its ID there.
    BaselineNode(NodeId),
    /// A cable of the baseline between two nodes that answer, by one of its ends there.
    BaselineCable(PortId),
    /// What lies behind the ports of this node that seem to lead to hosts.
    HostsOn(NodeId),
    /// A switch that the pattern of the silent ports shows, by the first of them.
    Switch(PortId),
    /// What lies behind the other ports that seem to lead to switches.
    Switches,
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let (fabric, baseline) = (checker.fabric, checker.options.baseline.as_deref());
    for (suspect, gaps) in gaps_by_suspect(checker.shape, baseline) {
        if !matches!(suspect, Suspect::HostsOn(_)) {
            report(checker, suspect, &gaps, None);
            continue;
        }
        // A few silent hosts on one switch are most likely a fault each.
        let all = checker.list(MANY, move |members| {
            let ports: Vec<_> = members.iter().map(|it| fabric.port(it.ports[0])).collect();
            of_silent_ports(suspect, &ports).with_evidence(members)
        });
        for gap in gaps {
            report(checker, suspect, &[gap], Some(all));
        }
    }
    if fabric.is_complete() && !fabric.covers_free_ports() {
        return Coverage::NoData("the file does not say what failed to answer".into());
    }
    Coverage::Whole // Which gaps count is known only at the end.
}

/// How much the gaps leave of the stage. Those on `excused` ports do not count.
pub(super) fn coverage_of_gaps(checker: &Checker<'_>, excused: &FxHashSet<PortId>) -> Coverage {
    let fabric = checker.fabric;
    let mut gaps = Vec::from_iter(fabric.gaps());
    gaps.retain(|gap| !gap.what.port(fabric).is_some_and(|port| excused.contains(&port.id())));
    if let Some(job) = &checker.job {
        gaps.retain(|gap| job.is_affected_by(gap));
    }
    let number = gaps.len() + fabric.unknown_gaps().len();
    if number == 0 {
        return Coverage::Whole;
    }

    // A gap that has no finding is named here, or the report would not show it at all.
    let reason = if let Some(gap) = gaps.iter().find(|gap| !is_devices_fault(gap)) {
        gap.describe(fabric)
    } else if let Some(unknown) = fabric.unknown_gaps().next() {
        unknown.into()
    } else {
        "no stage can judge what is behind".into()
    };
    Coverage::Partial(format!("{}; {reason}", count(number, "gap")))
}

fn is_devices_fault(gap: &Gap) -> bool {
    !matches!(gap.cause, Cause::Changed | Cause::TooFar | Cause::TooLarge)
}

fn gaps_by_suspect<'a>(
    shape: &Shape<'a>,
    baseline: Option<&Fabric>,
) -> BTreeMap<Suspect, Vec<&'a Gap>> {
    let fabric = shape.fabric;
    let mut suspects: BTreeMap<Suspect, Vec<&Gap>> = BTreeMap::new();
    if fabric.gaps().is_empty() {
        return suspects; // Which saves working out the ports' roles.
    }
    let roles = PortRoles::new(shape);
    for gap in fabric.gaps() {
        if !is_devices_fault(gap) {
            continue;
        }
        let suspect = if let Unread::Neighbor(port) = gap.what {
            suspect_behind(fabric.port(port), baseline, &roles)
        } else {
            let (node, _) = gap.what.place(fabric);
            Suspect::FoundNode(node)
        };
        suspects.entry(suspect).or_default().push(gap);
    }

    let towards_switches = suspects.remove(&Suspect::Switches).unwrap_or_default();
    let ports: Vec<_> = towards_switches.iter().filter_map(|gap| gap.what.port(fabric)).collect();
    let switches = silent_switches::sort(shape, &roles, &ports);
    for (gap, port) in towards_switches.into_iter().zip(ports) {
        let suspect = switches.get(&port.id()).map_or(Suspect::Switches, |&it| Suspect::Switch(it));
        suspects.entry(suspect).or_default().push(gap);
    }
    suspects
}

fn suspect_behind(port: Port<'_>, baseline: Option<&Fabric>, roles: &PortRoles<'_, '_>) -> Suspect {
    if let Some(baseline) = baseline
        && let Some(former) = baseline.same_port(port)
        && let Some(far) = former.peer()
    {
        // If the node that was there answers by another route, the fault is in the cable.
        let answers = port.fabric().nodes_by_guid(far.node().guid()).len() > 0;
        if answers {
            return Suspect::BaselineCable(far.first_end().id());
        }
        return Suspect::BaselineNode(far.node().id());
    }
    if roles.of(port) == Role::Host {
        Suspect::HostsOn(port.node().id())
    } else {
        Suspect::Switches
    }
}

fn report(checker: &mut Checker<'_>, suspect: Suspect, gaps: &[&Gap], list: Option<ListId>) {
    let fabric = checker.fabric;
    let ports: Vec<_> = gaps.iter().filter_map(|gap| gap.what.port(fabric)).collect();
    let mut draft = match (suspect, &checker.options.baseline) {
        (Suspect::FoundNode(id), _) => of_found_node(fabric.node(id)),
        (Suspect::BaselineNode(id), Some(baseline)) => of_baseline_node(baseline.node(id), &ports),
        _ => of_silent_ports(suspect, &ports),
    };
    for port in &ports {
        draft.add_ports(port.with_peer());
    }
    for gap in gaps {
        draft.add_evidence(gap.describe(fabric));
    }
    if gaps.iter().any(|gap| gap.cause == Cause::NotInFile) {
        draft.add_evidence("it may also lie beyond a limit on hops, as with iblinkinfo -n");
    }
    // A baseline gives the device's name, but the same key.
    if draft.subject.is_none() {
        draft.subject = ports.iter().map(|&port| place(port)).min();
    }
    draft.list = list;
    checker.explain(draft.figure("ports", ports.len()), ports);
}

fn of_found_node(node: Node<'_>) -> Draft {
    let name = match node.end_ports().next() {
        Some(port) => located(port),
        None => node.unique_name(),
    };
    let summary = format!("{name}, answers only some questions");
    Draft::new(Code::Unresponsive, summary).subject(node.guid().to_string()).action(CHECK_DEVICE)
}

fn of_baseline_node(node: Node<'_>, ports: &[Port<'_>]) -> Draft {
    let summary =
        format!("{} has link on {}, but does not answer", node.unique_name(), list(ports));
    let mut draft = Draft::new(Code::Unresponsive, summary).action(CHECK_DEVICE);
    if node.is_switch() {
        draft.reach = Reach::PortsBlameless; // It may well go on forwarding their traffic.
    }
    // A leaf takes the adapters on it out of sight.
    let behind = node.peers().map(Port::node).filter(|_| node.is_switch());
    for adapter in behind.chain([node]).filter(|it| it.is_host()) {
        draft.more_hosts.extend(adapter.host_name());
    }
    draft
}

/// For a suspect that has no name, and is known only by the ports that lead to it.
fn of_silent_ports(suspect: Suspect, ports: &[Port<'_>]) -> Draft {
    let names = list(ports);
    let (summary, action) = match (suspect, ports) {
        (_, [_]) => (format!("the device on {names} has link, but does not answer"), CHECK_DEVICE),
        (Suspect::BaselineCable(_), [a, b]) => {
            (format!("the cable {a} <-> {b} has link, but carries nothing"), CHECK_CABLE)
        }
        (Suspect::Switches, &[a, b]) if could_be_cabled(a, b) => {
            let guess = "most likely one dead cable joins them";
            (format!("{names} have link, but nothing answers: {guess}"), CHECK_CABLE)
        }
        (Suspect::Switch(_), _) => {
            (format!("{names} have link, but nothing answers: a silent switch"), FOLLOW_CABLES)
        }
        (Suspect::Switches, _) => {
            let guess = "a silent switch, or dead cables";
            (format!("{names} have link, but nothing answers: {guess}"), FOLLOW_CABLES)
        }
        _ => (format!("the devices on {names} have link, but do not answer"), CHECK_DEVICE),
    };
    Draft::new(Code::Unresponsive, summary).action(action)
}

/// In a tree, a cable joins two levels, whose distances from anywhere differ by an odd number.
fn could_be_cabled(a: Port<'_>, b: Port<'_>) -> bool {
    let Some(hops) = Paths::from_port(a).to_node(b.node()) else { return false };
    a.rate() == b.rate() && hops.len() % 2 == 1
}
