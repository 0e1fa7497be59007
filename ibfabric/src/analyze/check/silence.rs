//! `unresponsive`: devices that have link, but do not answer.
//!
//! Nobody can say what is behind a silent port. But a dead cable or a silent switch leaves several
//! gaps, and they are one cause. A baseline says which belong together; without one, the pattern
//! of the other cables does.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{count, list, located};
use crate::model::Paths;
use crate::{Cause, Fabric, Gap, Node, NodeId, Port, PortId, Unread};

/// This many silent hosts on one switch are one finding.
const MANY: usize = 3;

const CHECK_DEVICE: &str = "See that the device has booted and, on a host, that its driver is \
    loaded. If it has its own M_Key, give that with -y. Otherwise reseat the cable.";
const CHECK_CABLE: &str = "Reseat or replace the cable. Until then, disable one of its ports, so \
    that the subnet manager routes around it.";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Suspect {
    /// A node that was found, and then left questions open.
    Known(NodeId),
    /// A node of the baseline.
    Former(NodeId),
    /// A cable of the baseline between two nodes that answer, by one of its ends there.
    Cable(PortId),
    HostsOn(NodeId),
    /// What lies behind ports that seem to lead to switches.
    Switches,
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let (fabric, baseline) = (checker.fabric, checker.options.baseline.as_deref());
    let layout = Layout::new(fabric);
    let mut suspects = BTreeMap::<_, Vec<_>>::new();
    for gap in fabric.gaps().iter().filter(|gap| is_devices_fault(gap)) {
        let suspect = match gap.what {
            Unread::Neighbor(port) => {
                let port = fabric.port(port);
                let former = baseline.and_then(|baseline| baseline.same_port(port)?.peer());
                match former {
                    Some(far) if fabric.nodes_by_guid(far.node().guid()).len() == 0 => {
                        Suspect::Former(far.node().id())
                    }
                    Some(far) => Suspect::Cable(far.first_end().id()),
                    None if layout.leads_to_switch(port) => Suspect::Switches,
                    None => Suspect::HostsOn(port.node().id()),
                }
            }
            what => Suspect::Known(what.place(fabric).0),
        };
        suspects.entry(suspect).or_default().push(gap);
    }

    for (suspect, gaps) in suspects {
        let apart = matches!(suspect, Suspect::HostsOn(_)) && gaps.len() < MANY;
        for gaps in gaps.chunks(if apart { 1 } else { gaps.len() }) {
            let ports: Vec<_> = gaps.iter().filter_map(|gap| concerned(fabric, gap)).collect();
            let evidence = gaps.iter().map(|gap| gap.describe(fabric));
            let draft =
                describe(checker, &suspect, &ports).cables(ports.clone()).evidence(evidence);
            checker.explain(draft, ports);
        }
    }

    match fabric.gaps() {
        [] if checker.has_attributes() => Coverage::Whole,
        [] => Coverage::NoData("a topology file does not say what failed to answer".into()),
        gaps => Coverage::Partial(match gaps.iter().find(|gap| !is_devices_fault(gap)) {
            Some(gap) => format!("{}; {}", count(gaps.len(), "gap"), gap.describe(fabric)),
            None => format!("{}; no stage can judge what is behind", count(gaps.len(), "gap")),
        }),
    }
}

fn is_devices_fault(gap: &Gap) -> bool {
    !matches!(gap.cause, Cause::Changed | Cause::TooFar | Cause::TooLarge)
}

fn concerned<'a>(fabric: &'a Fabric, gap: &Gap) -> Option<Port<'a>> {
    match gap.what.place(fabric) {
        (_, Some(port)) => Some(fabric.port(port)),
        (node, None) => fabric.node(node).end_ports().next(),
    }
}

fn describe(checker: &Checker<'_>, suspect: &Suspect, ports: &[Port<'_>]) -> Draft {
    let (fabric, places) = (checker.fabric, list(ports));
    let former = |id| checker.options.baseline.as_ref().expect("it named the node").node(id);
    let (summary, action) = match (suspect, ports) {
        (&Suspect::Known(id), _) => {
            let node = fabric.node(id);
            let place = node.end_ports().next().map_or_else(|| node.to_string(), located);
            (format!("{place}, answers only some questions"), CHECK_DEVICE)
        }
        (&Suspect::Former(id), _) => {
            (format!("{} has link on {places}, but does not answer", former(id)), CHECK_DEVICE)
        }
        (Suspect::Cable(_), [a, b]) => {
            (format!("the cable {a} <-> {b} has link, but carries nothing"), CHECK_CABLE)
        }
        (_, [_]) => (format!("the device on {places} has link, but does not answer"), CHECK_DEVICE),
        (Suspect::Switches, &[a, b]) if could_be_cabled(a, b) => {
            let summary = "have link, but nothing answers: most likely one dead cable joins them";
            (format!("{places} {summary}"), CHECK_CABLE)
        }
        (Suspect::Switches, _) => (
            format!("{places} have link, but nothing answers: a silent switch, or dead cables"),
            "Follow these cables. If they meet at one switch, see that it has booted, or give its \
             M_Key with -y. With --baseline, the switch is named.",
        ),
        _ => (format!("the devices on {places} have link, but do not answer"), CHECK_DEVICE),
    };
    let mut draft = Draft::new(Code::Unresponsive, summary).action(action);
    if let &Suspect::Former(id) = suspect {
        draft.absent_hosts.extend(former(id).host_name().filter(|_| former(id).is_host()));
    }
    draft
}

/// In a tree, a cable joins two levels, whose distances from anywhere differ by an odd number.
fn could_be_cabled(a: Port<'_>, b: Port<'_>) -> bool {
    let hops = Paths::from_port(a).to_node(b.node());
    a.rate() == b.rate() && hops.is_some_and(|hops| hops.len() % 2 == 1)
}

/// What each port number is used for, on the leaves of each model.
struct Layout(FxHashMap<(Option<u16>, u8, u8), i32>);

impl Layout {
    fn new(fabric: &Fabric) -> Self {
        let mut votes = FxHashMap::default();
        let leaves = fabric.switches().filter(|switch| !fabric.is_complete() && switch.is_leaf());
        for port in leaves.flat_map(Node::ports) {
            *votes.entry(Self::key(port)).or_default() += Self::vote(port).unwrap_or(0);
        }
        Self(votes)
    }

    fn key(port: Port<'_>) -> (Option<u16>, u8, u8) {
        (port.node().device_id(), port.node().num_ports(), port.number())
    }

    /// Above zero for a cable to a switch.
    fn vote(port: Port<'_>) -> Option<i32> {
        let far = port.peer()?.node();
        if far.is_switch() { Some(1) } else { far.is_host().then_some(-1) }
    }

    fn leads_to_switch(&self, port: Port<'_>) -> bool {
        let node = port.node();
        if !node.is_leaf() {
            return node.is_switch();
        }
        match self.0.get(&Self::key(port)) {
            Some(&votes) if votes != 0 => votes > 0,
            // Cables to switches are next to each other.
            _ => {
                let below = node.ports().take(port.number().into()).filter_map(Self::vote).last();
                let above = node.ports().skip(port.number().into()).find_map(Self::vote);
                below.max(above) == Some(1)
            }
        }
    }
}
