//! `no-sm` and `multiple-masters`.

use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::{count, end, list};
use crate::{Fabric, Lid, Manager, Node, Port, PortState};

const ONE_MASTER: &str = "If this lasts for more than a sweep, give them the same SM_Key and \
    different priorities, or stop all but one.";
const RESTART: &str = "Start it again. Running jobs go on, but no new port comes up, no new IPoIB \
    or RDMA CM connection is made, and nothing is routed around a failure.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(managers) = fabric.managers() else {
        return Coverage::not_collected("subnet managers were");
    };
    let evidence = || managers.iter().map(|it| (it.port, describe(it)));
    let masters = managers.iter().filter(|it| it.is_master());
    let mut masters: Vec<_> = masters.map(|it| it.port.first_plane()).collect();
    masters.dedup();
    if let [_, _, ..] = masters[..] {
        let names = list(masters.into_iter().map(end));
        checker.add(
            Draft::new(
                Code::MultipleMasters,
                format!("the subnet managers on {names} are all master"),
            )
            .observed(evidence())
            .action(ONE_MASTER),
        );
    } else if is_missing(fabric) {
        checker.add(no_master(fabric, &managers).observed(evidence()));
    } else if masters.is_empty() {
        return Coverage::Failed(
            "no master answers, but it may be in what could not be seen".into(),
        );
    } else if let Some(silent) = managers.iter().find(|manager| manager.info.is_err()) {
        return Coverage::Partial(describe(silent));
    }
    Coverage::Whole
}

/// The LID by which the local port knows its master, unless none has set it.
fn named_lid(fabric: &Fabric) -> Option<Lid> {
    Some(fabric.local_port()?.info()?.sm_lid()).filter(|lid| lid.is_unicast())
}

/// Whether there is known to be no master.
pub(super) fn is_missing(fabric: &Fabric) -> bool {
    let is_unseen = |lid| fabric.ports_by_lid(lid).len() == 0;
    let may_be_hidden = !fabric.is_complete() && named_lid(fabric).is_some_and(is_unseen);
    fabric.sections.managers.is_some() && fabric.master().is_none() && !may_be_hidden
}

fn describe(manager: &Manager<'_>) -> String {
    let place = end(manager.port);
    match manager.info {
        Ok(info) => format!("{place}: {}, priority {}", info.state(), info.priority()),
        Err(cause) => format!("{place} has a subnet manager that gives no state: {cause}"),
    }
}

fn no_master(fabric: &Fabric, managers: &[Manager<'_>]) -> Draft {
    let is_active = |port: Port| port.state() == Some(PortState::Active);
    let linked = || fabric.ports().filter(|port| port.has_link());
    let active = linked().filter(|&port| is_active(port)).count();
    let waiting = linked().count() - active;
    let former = named_lid(fabric).map(|lid| (lid, fabric.ports_by_lid(lid).next()));

    let (summary, action) = match (managers.iter().any(|it| it.info.is_ok()), managers) {
        (true, _) => (
            "subnet managers run, but none is master",
            "A handover may be under way: check again in a minute. If it lasts, read their logs.",
        ),
        (false, [_, ..]) => (
            "the subnet manager does not answer",
            "It may hang, or be overloaded. Read its log, and restart it.",
        ),
        _ if active > 0 => ("the subnet manager has died, and the ports are still Active", RESTART),
        _ => (
            "there has never been a subnet manager, so no port is Active",
            "Start one: opensm on a host, or the one built into a managed switch.",
        ),
    };
    let states =
        format!("{} with link: {active} Active, {waiting} not", count(active + waiting, "port"));
    let named = former.filter(|_| active > 0).map(|(lid, owner)| {
        let owner = owner.map_or("which nothing has now".into(), end);
        format!("the last master was at LID {lid}, {owner}")
    });
    let stranded = fabric.cas().flat_map(Node::end_ports).filter(|&port| !is_active(port));
    Draft::new(Code::NoSm, summary.into())
        .ports(former.and_then(|(_, owner)| owner).filter(|_| active > 0))
        .ports(stranded)
        .evidence(named.into_iter().chain([states]))
        .action(action)
}
