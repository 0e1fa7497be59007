//! `partition`: who is in each, and the hosts that can talk to no other.

use rustc_hash::FxHashSet;

use super::{Checker, Code, Coverage, Draft, Severity};
use crate::analyze::wording::{count, list};
use crate::{Fabric, Guid, Partition, Port, PortState};

/// The partitions, with only the ports of hosts. One that is not Active has no table set yet.
pub(super) fn of_hosts(fabric: &Fabric) -> Option<Vec<Partition<'_>>> {
    let mut partitions = fabric.partitions()?;
    for partition in &mut partitions {
        partition.full.retain(is_active_host);
        partition.limited.retain(is_active_host);
    }
    partitions.retain(|it| !(it.full.is_empty() && it.limited.is_empty()));
    Some(partitions)
}

fn is_active_host(port: &Port<'_>) -> bool {
    port.node().is_host() && port.state() == Some(PortState::Active)
}

/// Two of the hosts that ports belong to, which is enough to find one that is not a given host.
fn two_machines<'a, 'b: 'a>(
    ports: impl Iterator<Item = &'a Port<'b>>,
) -> Vec<crate::model::Machine> {
    let mut machines = ports.map(|port| port.node().machine());
    let first = machines.next();
    let second = machines.find(|other| Some(other) != first.as_ref());
    first.into_iter().chain(second).collect()
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let (Some(tables), Some(partitions)) = (&fabric.sections.pkeys, of_hosts(fabric)) else {
        return Coverage::not_collected("P_Key tables were");
    };
    if !fabric.ports().any(|port| port.state() == Some(PortState::Active)) {
        return Coverage::Failed("no subnet manager has set the P_Key tables".into());
    }
    let hosts = tables.keys().map(|&id| fabric.port(id)).filter(is_active_host);
    let (read, unread): (Vec<_>, Vec<_>) = hosts.partition(|port| port.pkeys().is_some());

    // A subnet manager makes itself a full member of the default partition, to reach even the hosts
    // that were left out. So there it counts as a partner only on a fabric of two.
    let managers = fabric.managers().into_iter().flatten().map(|it| it.port.id());
    let mut managers: FxHashSet<_> = managers.collect();
    if two_machines(read.iter().filter(|port| !managers.contains(&port.id()))).len() < 2 {
        managers.clear();
    }
    let mut can_talk = managers.clone();
    for Partition { number, full, limited, .. } in &partitions {
        let counts = |port: &&Port| *number != 0x7fff || !managers.contains(&port.id());
        let anyone = two_machines(full.iter().chain(limited).filter(counts));
        let full_members = two_machines(full.iter().filter(counts));
        for (members, partners) in [(full, anyone), (limited, full_members)] {
            let has_partner =
                |port: &&Port| partners.iter().any(|other| *other != port.node().machine());
            can_talk.extend(members.iter().filter(has_partner).map(|port| port.id()));
        }
    }
    let isolated: Vec<_> = read.iter().copied().filter(|it| !can_talk.contains(&it.id())).collect();
    if !isolated.is_empty() && two_machines(read.iter()).len() > 1 {
        let is_sure = unread.is_empty() && fabric.is_complete();
        let caveat = (!is_sure).then(|| "a host that could not be read may be a partner".into());
        checker.add(of_isolated(&isolated).evidence(caveat));
    }
    partitions.iter().for_each(|partition| checker.add(of_partition(partition, read.len())));

    match &unread[..] {
        [] => Coverage::Whole,
        _ if read.is_empty() => Coverage::Failed("no host gave its P_Key table".into()),
        ports => Coverage::Partial(format!("no P_Key table from {}", list(ports))),
    }
}

/// A port's partitions in words, such as `0x7fff (limited) and 0x0010 (full)`.
pub(in crate::analyze) fn describe(port: Port<'_>) -> String {
    let memberships = port.memberships().into_iter();
    let text = list(memberships.map(|(number, is_full)| {
        format!("{number:#06x} ({})", if is_full { "full" } else { "limited" })
    }));
    if text.is_empty() { "no partition".into() } else { text }
}

pub(in crate::analyze) const ACTION: &str = "Add the port's GUID to the subnet manager's \
    partition file, as a full member or beside one. Two limited members cannot talk.";

fn of_isolated(ports: &[Port<'_>]) -> Draft {
    let verb = if ports.len() == 1 { "shares" } else { "share" };
    let line = |port: Port| {
        format!("{port}, GUID {}, is in {}", port.guid().unwrap_or_default(), describe(port))
    };
    let mut draft = Draft::new(
        Code::Partition,
        format!("{} {verb} no usable partition with any other host", list(ports)),
    );
    draft.evidence.extend(ports.iter().map(|&port| (Some(port.id()), line(port))));
    draft.severity(Severity::Warning).ports(ports.iter().copied()).action(ACTION)
}

fn of_partition(Partition { number, full, limited, .. }: &Partition<'_>, hosts: usize) -> Draft {
    if full.len() == hosts {
        let summary = format!("{number:#06x} has every host port as a full member, {hosts} in all");
        return Draft::new(Code::Partition, summary).ports(full.iter().copied());
    }
    let members = format!("{} and {} limited", count(full.len(), "full member"), limited.len());
    let kinds = [("full", full), ("limited", limited)].into_iter().filter(|it| !it.1.is_empty());
    let names = |ports: &[Port]| list(ports.iter().map(|port| port.node()));
    Draft::new(Code::Partition, format!("{number:#06x} has {members}"))
        .ports(full.iter().chain(limited).copied())
        .evidence(kinds.map(|(kind, ports)| format!("{kind}: {}", names(ports))))
}
