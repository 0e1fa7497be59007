//! `lossy-path`: the cable or switch that accounts for lost requests.
//!
//! A request can be lost anywhere on its route, so one fault shows on many cables. Switches are
//! blamed first and then cables, and each blame accounts for the losses that it could have caused.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Checker, Code, Coverage, Draft, Severity};
use crate::analyze::wording::cable;
use crate::model::{Fabric, Node, NodeId, Port, PortId, Retries, Unread, count};

/// A switch is blamed for losses beyond it on most of its cables and at least this many.
const MANY: usize = 3;

const CHECK_SWITCH: &str = "Look at the switch's log, temperature and CPU load, and for tools \
    that flood it with MADs. If it goes on, restart or replace it.";
const PROBE_MORE: &str = "A busy fabric drops the odd SMP. If the same cables come up again, \
    check with -c 1000.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let retried = Loss::all(fabric, fabric.retries());
    let suspects = match &fabric.sections.probes {
        Some(probes) => Suspects::from_probes(&Loss::all(fabric, probes)),
        None => Suspects::from_retries(&retried),
    };

    let mut blame = Blame::default();
    blame_receiving_switches(checker, &suspects, &mut blame);
    blame_forwarding_switches(checker, &suspects, &mut blame);
    blame_cables(checker, &suspects, &mut blame);

    let mut unexplained = retried;
    unexplained.retain(|loss| !blame.explains(loss));
    if !unexplained.is_empty() {
        checker.add(of_stray_losses(fabric, &unexplained));
    }

    if !fabric.was_discovered() && fabric.retries().is_empty() {
        return Coverage::NoData("the file does not say what was retried".into());
    }
    Coverage::Whole
}

/// A record of requests, and the last cable of their route, which they crossed from `near` to `far`.
#[derive(Clone, Copy)]
struct Loss<'a> {
    record: &'a Retries,
    near: Port<'a>,
    far: Port<'a>,
}

impl<'a> Loss<'a> {
    /// Those to devices that answered in the end. The others are `unresponsive`, which accounts for
    /// their losses.
    fn all(fabric: &'a Fabric, records: &'a [Retries]) -> Vec<Self> {
        let mut unresponsive = FxHashSet::default();
        for gap in fabric.gaps() {
            // The node of an unread neighbour's gap is the one before it, which did answer.
            if !matches!(gap.what, Unread::Neighbor(_)) {
                let (node, _) = gap.what.place(fabric);
                unresponsive.insert(node);
            }
        }

        let mut losses = Vec::new();
        for record in records {
            let near = fabric.port(record.port);
            if let Some(far) = near.peer()
                && !unresponsive.contains(&far.node().id())
            {
                losses.push(Self { record, near, far });
            }
        }
        losses
    }

    /// The port by which each hop of the route leaves.
    fn exits(&self) -> Vec<Port<'a>> {
        self.near.fabric().exits(&self.record.route)
    }

    fn evidence(&self) -> String {
        let Retries { lost, answered, route, .. } = *self.record;
        let sent = lost.saturating_add(answered);
        format!("{}: lost {lost} of {sent} requests (route {route})", cable(self.near))
    }
}

#[derive(Default)]
struct Suspects<'a> {
    /// The losses that recur, and that point to their last cable or to one of its ends.
    losses: Vec<Loss<'a>>,
    /// The nodes that answered a probe well over some cable.
    healthy: FxHashSet<NodeId>,
}

impl<'a> Suspects<'a> {
    /// A probe comes by a healthy route, so it tests its last cable alone.
    fn from_probes(probes: &[Loss<'a>]) -> Self {
        let mut suspects = Self::default();
        for &probe in probes {
            if probe.record.is_lossy() {
                suspects.losses.push(probe);
            } else {
                suspects.healthy.insert(probe.far.node().id());
            }
        }
        suspects
    }

    /// Discovery's own losses clear nobody, and only the nearest on each route can be believed.
    fn from_retries(retries: &[Loss<'a>]) -> Self {
        let mut nearest_first = retries.to_vec();
        nearest_first.retain(|loss| loss.record.is_lossy());
        nearest_first.sort_by_key(|loss| loss.record.route.ports().len());

        let mut suspects = Self::default();
        let mut reached_with_loss = FxHashSet::default();
        for loss in nearest_first {
            // The first exit is the local node's, where every route starts.
            let mut passed = loss.exits().into_iter().skip(1);
            if passed.any(|exit| reached_with_loss.contains(&exit.node().id())) {
                continue;
            }
            reached_with_loss.insert(loss.far.node().id());
            suspects.losses.push(loss);
        }
        suspects
    }
}

/// What has been blamed so far.
#[derive(Default)]
struct Blame {
    /// Each by one of its ends.
    cables: FxHashSet<PortId>,
    switches: FxHashSet<NodeId>,
}

impl Blame {
    /// Whether a port's cable is blamed, or a switch at either end of it.
    fn covers(&self, port: Port<'_>) -> bool {
        for end in port.with_peer() {
            if self.cables.contains(&end.id()) || self.switches.contains(&end.node().id()) {
                return true;
            }
        }
        false
    }

    /// Whether the requests passed something that is blamed.
    fn explains(&self, loss: &Loss<'_>) -> bool {
        self.covers(loss.near) || loss.exits().into_iter().any(|exit| self.covers(exit))
    }
}

/// Blames each switch that loses the requests that are meant for it.
fn blame_receiving_switches(checker: &mut Checker<'_>, suspects: &Suspects<'_>, blame: &mut Blame) {
    let mut by_receiver: BTreeMap<NodeId, Vec<Loss>> = BTreeMap::new();
    for &loss in &suspects.losses {
        if loss.far.node().is_switch() {
            by_receiver.entry(loss.far.node().id()).or_default().push(loss);
        }
    }
    for (id, losses) in by_receiver {
        // One fault is likelier than two bad cables, unless a third shows that the switch is healthy.
        if losses.len() > 1 && !suspects.healthy.contains(&id) {
            let switch = checker.fabric.node(id);
            blame.switches.insert(id);
            checker.explain(of_switch(switch, &losses), switch.ports());
        }
    }
}

/// Blames each switch that loses the requests that it should pass on.
fn blame_forwarding_switches(
    checker: &mut Checker<'_>,
    suspects: &Suspects<'_>,
    blame: &mut Blame,
) {
    let mut by_forwarder: BTreeMap<NodeId, Vec<Loss>> = BTreeMap::new();
    for &loss in &suspects.losses {
        if loss.near.node().is_switch() && !blame.covers(loss.near) {
            by_forwarder.entry(loss.near.node().id()).or_default().push(loss);
        }
    }
    for (id, losses) in by_forwarder {
        let switch = checker.fabric.node(id);
        // A few of a switch's many cables may well be bad at once, but not most of them.
        if losses.len() >= MANY && losses.len() * 2 > switch.peers().count() {
            blame.switches.insert(id);
            checker.explain(of_switch(switch, &losses), switch.ports());
        }
    }
}

/// Blames the last cable for each loss that is left.
fn blame_cables(checker: &mut Checker<'_>, suspects: &Suspects<'_>, blame: &mut Blame) {
    for loss in &suspects.losses {
        if blame.covers(loss.near) {
            continue;
        }
        blame.cables.insert(loss.near.id());

        let far = loss.far.node();
        if far.is_switch() && !suspects.healthy.contains(&far.id()) {
            // With no healthy route into it, a switch cannot be told from its cable.
            blame.switches.insert(far.id());
            checker.explain(of_cable_or_switch(loss), far.ports().chain([loss.near]));
        } else {
            checker.explain(of_cable(loss), [loss.near]);
        }
    }
}

fn of_switch(switch: Node<'_>, losses: &[Loss<'_>]) -> Draft {
    let summary =
        format!("{} loses requests, whichever of its cables they take", switch.unique_name());
    let mut draft = Draft::new(Code::LossyPath, summary).action(CHECK_SWITCH);
    draft.add_ports(switch.end_ports());
    for loss in losses {
        draft.add_evidence(loss.evidence());
    }
    let hosts = switch.peers().filter(|peer| peer.node().is_host()).count();
    if hosts > 0 {
        draft.add_evidence(format!("it serves {}", count(hosts, "host port")));
    }
    draft
}

fn of_cable(loss: &Loss<'_>) -> Draft {
    let far = loss.far.node();
    // A switch has answered well over another cable, which a host's port does not have.
    let action = if far.is_switch() {
        "Reseat or replace the cable.".into()
    } else {
        cable_then_device(far)
    };
    let summary = format!("the cable {} loses requests", cable(loss.near));
    let mut draft = Draft::new(Code::LossyPath, summary).action(action);
    draft.observe(loss.near, loss.evidence());
    draft
}

fn of_cable_or_switch(loss: &Loss<'_>) -> Draft {
    let switch = loss.far.node();
    let (name, cable) = (switch.unique_name(), cable(loss.near));
    let summary = format!("{name} loses requests, or the cable to it does: {cable}");
    let mut draft = Draft::new(Code::LossyPath, summary).action(cable_then_device(switch));
    draft.observe(loss.near, loss.evidence());
    draft
}

fn cable_then_device(device: Node<'_>) -> String {
    let device = device.unique_name();
    format!("Reseat or replace the cable. If that does not help, the fault is in {device}.")
}

/// Losses that nothing is blamed for are no fault: SMPs have no flow control.
fn of_stray_losses(fabric: &Fabric, losses: &[Loss<'_>]) -> Draft {
    let lost = losses.iter().map(|loss| loss.record.lost as usize).sum();
    let verdict = match fabric.sections.probes {
        Some(_) => "and probes found no lasting fault",
        None => "too few to blame anything",
    };
    let summary = format!("{} had to be sent again, {verdict}", count(lost, "request"));
    let mut draft =
        Draft::new(Code::LossyPath, summary).subject("retries").severity(Severity::Info);
    for loss in losses {
        draft.observe(loss.near, loss.evidence());
    }
    draft.action(PROBE_MORE)
}
