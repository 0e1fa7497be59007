//! `no-sm` and `multiple-masters`.

use super::draft::Reach;
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{end, list};
use crate::model::{Fabric, Manager, Node, Port, count};

const ONE_MASTER: &str = "If this lasts for more than a sweep, give them the same SM_Key and \
    different priorities, or stop all but one.";
const AWAIT_HANDOVER: &str =
    "A handover may be under way: check again in a minute. If it lasts, read their logs.";
const READ_LOG: &str = "It may hang, or be overloaded. Read its log, and restart it.";
const RESTART: &str = "Start it again. Running jobs go on, but no new port comes up, no new IPoIB \
    or RDMA CM connection is made, and nothing is routed around a failure.";
const START: &str = "Start one: opensm on a host, or the one built into a managed switch.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(managers) = fabric.managers() else {
        return Coverage::not_collected("subnet managers were");
    };

    let masters = master_ports(&managers);
    if masters.len() > 1 {
        checker.add(of_several_masters(&masters, &managers));
        return Coverage::Whole;
    }
    if is_missing(fabric) {
        checker.add(of_no_master(fabric, &managers));
        return Coverage::Whole;
    }
    if masters.is_empty() {
        let reason = "no master answers, but it may be in what could not be seen";
        return Coverage::Failed(reason.into());
    }
    // One that gives no state may be a second master.
    if let Some(silent) = managers.iter().find(|manager| manager.info.is_err()) {
        return Coverage::Partial(describe(silent));
    }
    Coverage::Whole
}

fn master_ports<'a>(managers: &[Manager<'a>]) -> Vec<Port<'a>> {
    let mut ports = Vec::new();
    for manager in managers {
        if manager.is_master() {
            ports.push(manager.port.first_plane());
        }
    }
    // One subnet manager answers on each plane of its port.
    ports.dedup();
    ports
}

/// Whether there is known to be no master.
pub(super) fn is_missing(fabric: &Fabric) -> bool {
    if fabric.sections.managers.is_none() || fabric.master().is_some() {
        return false;
    }
    // The master that the local port names may be behind a gap.
    if !fabric.is_complete()
        && let Some(lid) = fabric.last_masters_lid()
    {
        return fabric.ports_by_lid(lid).len() > 0;
    }
    true
}

fn describe(manager: &Manager<'_>) -> String {
    let name = end(manager.port);
    match manager.info {
        Ok(info) => format!("{name}: {}, priority {}", info.state(), info.priority()),
        Err(cause) => format!("{name} has a subnet manager that gives no state: {cause}"),
    }
}

fn of_several_masters(masters: &[Port<'_>], managers: &[Manager<'_>]) -> Draft {
    let names = list(masters.iter().copied().map(end));
    let summary = format!("the subnet managers on {names} are all master");
    let mut draft = Draft::new(Code::MultipleMasters, summary).subject("").action(ONE_MASTER);
    draft = draft.reach(Reach::Everybody).figure("masters", masters.len());
    for manager in managers {
        draft.observe(manager.port, describe(manager));
    }
    draft
}

fn of_no_master(fabric: &Fabric, managers: &[Manager<'_>]) -> Draft {
    let (mut active, mut waiting) = (0, 0);
    for port in fabric.ports() {
        if !port.has_link() {
            continue;
        }
        if port.is_active() {
            active += 1;
        } else {
            waiting += 1;
        }
    }

    let (summary, action) = if managers.iter().any(|manager| manager.info.is_ok()) {
        ("subnet managers run, but none is master", AWAIT_HANDOVER)
    } else if !managers.is_empty() {
        ("the subnet manager does not answer", READ_LOG)
    } else if active > 0 {
        // Only a subnet manager makes a port Active, and it stays so when that dies.
        ("the subnet manager has died, and the ports are still Active", RESTART)
    } else {
        ("there has never been a subnet manager, so no port is Active", START)
    };
    let mut draft =
        Draft::new(Code::NoSm, summary).subject("").reach(Reach::Everybody).action(action);

    // With no port Active, the LID may be left over from another subnet.
    if active > 0
        && let Some(lid) = fabric.last_masters_lid()
    {
        let mut owner = "which nothing has now".into();
        if let Some(port) = fabric.ports_by_lid(lid).next() {
            draft.add_port(port);
            owner = end(port);
        }
        draft.add_evidence(format!("the last master was at LID {lid}, {owner}"));
    }
    let linked = count(active + waiting, "port");
    draft.add_evidence(format!("{linked} with link: {active} Active, {waiting} not"));

    // The hosts concerned are those that cannot come up.
    for port in fabric.cas().flat_map(Node::end_ports) {
        if !port.is_active() {
            draft.add_port(port);
        }
    }
    for manager in managers {
        draft.observe(manager.port, describe(manager));
    }
    draft
}
