//! `lossy-path`: the cable or switch that accounts for lost requests.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Checker, Code, Coverage, Draft, Severity};
use crate::analyze::wording::{cable, count};
use crate::{Fabric, Node, NodeId, Port, PortId, Retries};

/// A switch is blamed for losses beyond it on most of its cables and at least this many.
const MANY: usize = 3;

const CHECK_SWITCH: &str = "Look at the switch's log, temperature and CPU load, and for tools \
    that flood it with MADs. If it goes on, restart or replace it.";
const PROBE_MORE: &str = "A busy fabric drops the odd SMP. If the same cables come up again, \
    check with -c 1000.";

/// A record, and the two ends of its last cable.
#[derive(Clone, Copy)]
struct Loss<'a> {
    record: &'a Retries,
    near: Port<'a>,
    far: Port<'a>,
}

impl<'a> Loss<'a> {
    fn all(fabric: &'a Fabric, records: &'a [Retries]) -> impl Iterator<Item = Self> {
        records.iter().filter_map(|record| {
            let near = fabric.port(record.port);
            Some(Self { record, near, far: near.peer()? })
        })
    }

    fn evidence(&self) -> String {
        let Retries { lost, answered, route, .. } = *self.record;
        let sent = lost.saturating_add(answered);
        format!("{}: lost {lost} of {sent} requests (route {route})", cable(self.near))
    }
}

/// What has been blamed so far.
#[derive(Default)]
struct Blame {
    exits: FxHashSet<PortId>,
    nodes: FxHashSet<NodeId>,
}

impl Blame {
    fn covers(&self, exit: Port<'_>) -> bool {
        let is_blamed =
            |end: Port| self.exits.contains(&end.id()) || self.nodes.contains(&end.node().id());
        is_blamed(exit) || exit.peer().is_some_and(is_blamed)
    }

    fn explains(&self, loss: &Loss<'_>) -> bool {
        let route = loss.near.fabric().exits(&loss.record.route);
        route.into_iter().chain([loss.near]).any(|exit| self.covers(exit))
    }
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    // What never answered is `unresponsive`, which accounts for its losses.
    let mut blame = Blame::default();
    let gaps = fabric.gaps().iter().filter(|gap| !matches!(gap.what, crate::Unread::Neighbor(_)));
    let silent: FxHashSet<_> = gaps.map(|gap| gap.what.place(fabric).0).collect();
    let answers = |loss: &Loss| !silent.contains(&loss.far.node().id());

    let probes = fabric.sections.probes.as_deref();
    let records = Loss::all(fabric, probes.unwrap_or(fabric.retries()));
    let (lossy, sound): (Vec<_>, Vec<_>) =
        records.filter(answers).partition(|it| it.record.is_lossy());
    let lossy = if probes.is_some() { lossy } else { nearest(lossy) };
    let cleared: FxHashSet<_> =
        sound.iter().filter(|_| probes.is_some()).map(|it| it.far.node().id()).collect();

    let ends: [for<'a> fn(&Loss<'a>) -> Port<'a>; 2] = [|loss| loss.far, |loss| loss.near];
    for (is_beyond, end) in [false, true].into_iter().zip(ends) {
        let mut switches = BTreeMap::<_, Vec<_>>::new();
        for loss in lossy.iter().filter(|it| end(it).node().is_switch() && !blame.covers(it.near)) {
            switches.entry(end(loss).node().id()).or_default().push(*loss);
        }
        for (id, losses) in switches {
            let switch = fabric.node(id);
            let cables = switch.ports().filter(|port| port.peer().is_some()).count();
            let is_at_fault = match is_beyond {
                true => losses.len() >= MANY && losses.len() * 2 > cables,
                false => losses.len() > 1 && !cleared.contains(&id),
            };
            if is_at_fault {
                blame.nodes.insert(id);
                checker.explain(of_switch(switch, &losses), switch.ports());
            }
        }
    }
    for loss in &lossy {
        if !blame.covers(loss.near) {
            // With no other way in, a switch cannot be told from its cable.
            let far = loss.far.node();
            let may_be_switch = far.is_switch() && !cleared.contains(&far.id());
            blame.exits.insert(loss.near.id());
            blame.nodes.extend(may_be_switch.then(|| far.id()));
            let behind = far.ports().filter(|_| may_be_switch);
            checker.explain(of_cable(loss, may_be_switch), behind.chain([loss.near]));
        }
    }

    let others =
        Loss::all(fabric, fabric.retries()).filter(|it| answers(it) && !blame.explains(it));
    if let others @ [_, ..] = &others.collect::<Vec<_>>()[..] {
        checker.add(of_no_one(others, probes.is_some()));
    }
    match checker.has_attributes() || !fabric.retries().is_empty() {
        true => Coverage::Whole,
        false => Coverage::NoData("a topology file does not say what was retried".into()),
    }
}

/// Without probes, the losses that do not lie behind others.
fn nearest(mut losses: Vec<Loss<'_>>) -> Vec<Loss<'_>> {
    losses.sort_by_key(|loss| loss.record.route.ports().len());
    let mut entered = FxHashSet::default();
    losses.retain(|loss| {
        let route = loss.near.fabric().exits(&loss.record.route);
        let mut passed = route.iter().skip(1).map(|exit| exit.node().id());
        let is_behind = passed.any(|node| entered.contains(&node));
        entered.extend((!is_behind).then(|| loss.far.node().id()));
        !is_behind
    });
    losses
}

fn of_switch(switch: Node<'_>, losses: &[Loss<'_>]) -> Draft {
    let summary = format!("{switch} loses requests, whichever of its cables they take");
    let hosts = switch.ports().filter_map(Port::peer).filter(|far| far.node().is_host()).count();
    Draft::new(Code::LossyPath, summary)
        .ports(switch.port(0))
        .evidence(losses.iter().map(Loss::evidence))
        .evidence((hosts > 0).then(|| format!("it serves {}", count(hosts, "host port"))))
        .action(CHECK_SWITCH)
}

fn of_cable(loss: &Loss<'_>, may_be_switch: bool) -> Draft {
    let (link, far) = (cable(loss.near), loss.far.node());
    let summary = match may_be_switch {
        true => format!("{far} loses requests, or the cable to it does: {link}"),
        false => format!("the cable {link} loses requests"),
    };
    let action = match far.is_switch() && !may_be_switch {
        true => "Reseat or replace the cable.".into(),
        false => {
            format!("Reseat or replace the cable. If that does not help, the fault is in {far}.")
        }
    };
    Draft::new(Code::LossyPath, summary).observed([(loss.near, loss.evidence())]).action(action)
}

fn of_no_one(losses: &[Loss<'_>], was_probed: bool) -> Draft {
    let lost = count(losses.iter().map(|loss| loss.record.lost as usize).sum(), "request");
    let verdict =
        if was_probed { "and probes found no lasting fault" } else { "too few to blame anything" };
    Draft::new(Code::LossyPath, format!("{lost} had to be sent again, {verdict}"))
        .severity(Severity::Info)
        .observed(losses.iter().map(|loss| (loss.near, loss.evidence())))
        .action(PROBE_MORE)
}
