//! The layers that concern only the two ends.

use super::subject::usable_partitions;
use super::{Climber, Layer, Outcome, Step};
use crate::analyze::Code;
use crate::analyze::check::{ASK_THE_SM, PARTITION_ACTION, describe_partitions};
use crate::analyze::wording::{end, list, partition_numbers};
use crate::model::Port;

pub(super) fn cable(climber: &Climber<'_>) -> Step {
    let layer = Layer::Cable;
    let codes = [Code::Unresponsive, Code::DuplicateGuid, Code::MissingPlane];
    if let Some(fault) = climber.fault_at_ends(layer, &codes) {
        return fault;
    }
    let mut lines = Vec::new();
    for &port in &climber.ends {
        let planes = climber.shape.planes.all(port).len();
        lines.push(match port.peer() {
            Some(peer) if planes > 1 => format!("{port} is cabled to {peer}, in {planes} planes"),
            Some(peer) => format!("{port} is cabled to {peer}"),
            None => format!("{} answers", end(port)),
        });
    }
    // It works, but its traffic crosses the spines where its peers' does not.
    if let Some(wrong_rail) = climber.fault_at_ends(layer, &[Code::WrongRail]) {
        return Step { outcome: Outcome::Note, ..wrong_rail };
    }
    Step::new(layer, Outcome::Ok, lines.join("; "))
}

pub(super) fn link_state(climber: &Climber<'_>) -> Step {
    for own in climber.planes_of_ends() {
        // A switch's port 0 has no cable, and its state may mean nothing.
        let Some(peer) = own.peer() else { continue };
        for port in [own, peer] {
            if !port.is_active() {
                return of_inactive(climber, port);
            }
        }
    }
    let are_switches = climber.ends.iter().all(|port| port.number() == 0);
    let summary = if are_switches { "a switch has no link of its own" } else { "Active" };
    Step::new(Layer::LinkState, Outcome::Ok, summary)
}

fn of_inactive(climber: &Climber<'_>, port: Port<'_>) -> Step {
    let layer = Layer::LinkState;
    let Some(state) = port.state() else {
        return Step::new(layer, Outcome::Unknown, format!("the state of {port} was not read"));
    };
    // The climb must go on to the next layer, which has the cause.
    if climber.finding(&[Code::NoSm]).is_some() {
        let summary = format!("{port} is in {state}: it waits for a subnet manager");
        return Step::new(layer, Outcome::Note, summary);
    }
    let summary = format!("{port} is in {state}, and carries no data");
    Step::new(layer, Outcome::Broken, summary).action(ASK_THE_SM)
}

pub(super) fn manager(climber: &Climber<'_>) -> Step {
    let layer = Layer::SubnetManager;
    // These concern every host, whichever ports they name.
    if let Some(fault) = climber.finding(&[Code::NoSm, Code::MultipleMasters]) {
        return Step::broken_by(layer, fault, fault.evidence());
    }
    let Some(master) = climber.fabric.master() else {
        return Step::new(layer, Outcome::Unknown, "no master answers, but it may be behind a gap");
    };

    let summary = format!("the master is on {}", end(master));
    for &port in &climber.ends {
        // A port sends its queries for paths and groups to the LID that it was last given.
        if let Some(info) = port.info()
            && let Some(masters_lids) = master.lids()
            && !masters_lids.contains(&info.sm_lid().0)
        {
            let (port, lid) = (end(port), info.sm_lid());
            let summary = format!("{summary}, but {port} looks for it at LID {lid}");
            return Step::new(layer, Outcome::Broken, summary).action(ASK_THE_SM);
        }
    }
    Step::new(layer, Outcome::Ok, summary)
}

pub(super) fn lid(climber: &Climber<'_>) -> Step {
    let layer = Layer::Lid;
    if let Some(fault) = climber.fault_at_ends(layer, &[Code::DuplicateLid]) {
        return fault;
    }
    let mut lids = Vec::new();
    for &port in &climber.ends {
        let Some(range) = port.lids() else {
            let summary = format!("{} has no LID", end(port));
            return Step::new(layer, Outcome::Broken, summary).action(ASK_THE_SM);
        };
        lids.push(*range.start());
    }
    Step::new(layer, Outcome::Ok, list(lids))
}

pub(super) fn partition(climber: &Climber<'_>) -> Step {
    let layer = Layer::Partition;
    for &port in &climber.ends {
        if port.pkeys().is_none() {
            let summary = format!("{} did not give its P_Key table", end(port));
            return Step::new(layer, Outcome::Unknown, summary);
        }
    }

    let summary = if let [port, peer] = climber.ends[..] {
        let usable = usable_partitions(port, peer).unwrap_or_default();
        if usable.is_empty() {
            return of_no_usable_partition([port, peer]);
        }
        format!("they can talk in {}", partition_numbers(usable))
    } else {
        // With no peer named, the port need only be able to talk to someone.
        if let Some(fault) = climber.fault_at_ends(layer, &[Code::Partition]) {
            return fault;
        }
        describe_partitions(climber.port)
    };

    // The tables may be right, and a program still send with the wrong key.
    match climber.counter_note(layer, &[Code::Partition], "ports on the route refuse packets") {
        Some(note) => note,
        None => Step::new(layer, Outcome::Ok, summary),
    }
}

fn of_no_usable_partition(ports: [Port<'_>; 2]) -> Step {
    let mut step = Step::new(Layer::Partition, Outcome::Broken, "they share no usable partition");
    for port in ports {
        step.evidence.push(format!("{} is in {}", end(port), describe_partitions(port)));
    }
    step.action(PARTITION_ACTION)
}
