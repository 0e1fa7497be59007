//! `partition`: who is in each, and the hosts that can talk to no other.

use rustc_hash::FxHashSet;

use super::{Checker, Code, Coverage, Draft, Severity, job_partitions};
use crate::analyze::wording::list;
use crate::model::{Fabric, Known, Machine, Partition, Port, PortId, count};

const DEFAULT_PARTITION: u16 = 0x7fff;

pub(in crate::analyze) const ACTION: &str = "Add the port's GUID to the subnet manager's \
    partition file, as a full member or beside one. Two limited members cannot talk.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(tables) = &fabric.sections.pkeys else {
        return Coverage::not_collected("P_Key tables were");
    };
    if !fabric.ports().any(Port::is_active) {
        return Coverage::Failed("no subnet manager has set the P_Key tables".into());
    }

    let (mut read, mut unread) = (Vec::new(), Vec::new());
    for (&id, table) in tables {
        let port = fabric.port(id);
        if !is_active_host(&port) {
            continue;
        }
        match table {
            Ok(_) => read.push(port),
            Err(_) => unread.push(port),
        }
    }

    let partitions = of_hosts(fabric);
    let isolated = isolated_ports(fabric, &partitions, &read);
    let may_have_partner = !unread.is_empty() || !fabric.is_complete();
    let all = checker.list(1, move |members| {
        let ports: Vec<_> = members.iter().map(|it| fabric.port(it.ports[0])).collect();
        let mut draft = isolation(&ports).with_evidence(members);
        if may_have_partner {
            draft.add_evidence("a host that could not be read may be a partner");
        }
        draft
    });
    for &port in &isolated {
        checker.add(of_isolated(port).in_list(all));
    }
    if let Some(job) = &checker.job
        && let Some(draft) = job_partitions::judge(job, &isolated)
    {
        checker.add(draft);
    }
    for partition in &partitions {
        let subject = format!("{:#06x}", partition.number);
        checker.add(of_partition(partition, read.len()).subject(subject));
    }

    unread.retain(|&port| checker.is_in_scope(port));
    if unread.is_empty() {
        Coverage::Whole
    } else if read.is_empty() {
        Coverage::Failed("no host gave its P_Key table".into())
    } else {
        Coverage::Partial(format!("no P_Key table from {}", list(unread)))
    }
}

/// The partitions, with only the ports of hosts. One that is not Active has no table set yet.
pub(super) fn of_hosts(fabric: &Fabric) -> Vec<Partition<'_>> {
    let mut partitions = Vec::new();
    for mut partition in fabric.partitions().unwrap_or_default() {
        partition.full.retain(is_active_host);
        partition.limited.retain(is_active_host);
        if !partition.full.is_empty() || !partition.limited.is_empty() {
            partitions.push(partition);
        }
    }
    partitions
}

fn is_active_host(port: &Port<'_>) -> bool {
    port.node().is_host() && port.is_active() && !port.is_extra_plane()
}

/// Those of the hosts' ports that can talk to no port of another machine.
fn isolated_ports<'a>(
    fabric: &Fabric,
    partitions: &[Partition<'_>],
    hosts: &[Port<'a>],
) -> Vec<Port<'a>> {
    let nobody = FxHashSet::default();
    if Machines::of(hosts, &nobody) != Machines::Several {
        return Vec::new(); // There is no other to talk to.
    }

    // A subnet manager makes itself a full member of the default partition, to reach even the hosts
    // that were left out. So there it counts as a partner only on a fabric of two.
    let mut managers = FxHashSet::default();
    for manager in fabric.managers().unwrap_or_default() {
        managers.insert(manager.port.id());
    }
    if Machines::of(hosts, &managers) != Machines::Several {
        managers.clear();
    }

    let mut can_talk = managers.clone();
    for Partition { number, full, limited } in partitions {
        let not_partners = if *number == DEFAULT_PARTITION { &managers } else { &nobody };
        // A full member can talk to any other, and a limited member only to a full one.
        let all_members = Machines::of(full.iter().chain(limited), not_partners);
        let full_members = Machines::of(full, not_partners);
        for &port in full {
            if all_members.has_other_than(port) {
                can_talk.insert(port.id());
            }
        }
        for &port in limited {
            if full_members.has_other_than(port) {
                can_talk.insert(port.id());
            }
        }
    }
    hosts.iter().copied().filter(|port| !can_talk.contains(&port.id())).collect()
}

/// The machines that some ports belong to, as far as it takes to find a partner among them.
#[derive(PartialEq)]
enum Machines {
    None,
    One(Machine),
    Several,
}

impl Machines {
    fn of<'p, 'a: 'p>(
        ports: impl IntoIterator<Item = &'p Port<'a>>,
        except: &FxHashSet<PortId>,
    ) -> Self {
        let mut found = Self::None;
        for &port in ports {
            if except.contains(&port.id()) {
                continue;
            }
            if found.has_other_than(port) {
                return Self::Several;
            }
            found = Self::One(port.node().machine());
        }
        found
    }

    fn has_other_than(&self, port: Port<'_>) -> bool {
        match self {
            Self::None => false,
            Self::One(machine) => *machine != port.node().machine(),
            Self::Several => true,
        }
    }
}

/// A port's partitions in words, such as `0x7fff (limited) and 0x0010 (full)`.
pub(in crate::analyze) fn describe(port: Port<'_>) -> String {
    let mut memberships = Vec::new();
    for (number, is_full) in port.memberships() {
        let kind = if is_full { "full" } else { "limited" };
        memberships.push(format!("{number:#06x} ({kind})"));
    }
    if memberships.is_empty() { "no partition".into() } else { list(memberships) }
}

fn isolation(ports: &[Port<'_>]) -> Draft {
    let verb = if ports.len() == 1 { "shares" } else { "share" };
    let summary = format!("{} {verb} no usable partition with any other host", list(ports));
    Draft::new(Code::Partition, summary).severity(Severity::Warning).action(ACTION)
}

fn of_isolated(port: Port<'_>) -> Draft {
    let mut draft = isolation(&[port]);
    // The partition file knows ports by GUID.
    let guid = Known(port.guid());
    draft.add_evidence_on(port, format!("{port}, GUID {guid}, is in {}", describe(port)));
    draft.add_port(port);
    draft
}

fn of_partition(Partition { number, full, limited }: &Partition<'_>, host_ports: usize) -> Draft {
    if full.len() == host_ports {
        let summary =
            format!("{number:#06x} has every host port as a full member, {host_ports} in all");
        let mut draft = Draft::new(Code::Partition, summary);
        draft.add_ports(full.iter().copied());
        return draft;
    }

    let members = format!("{} and {} limited", count(full.len(), "full member"), limited.len());
    let mut draft = Draft::new(Code::Partition, format!("{number:#06x} has {members}"));
    for (kind, ports) in [("full", full), ("limited", limited)] {
        if !ports.is_empty() {
            draft.add_ports(ports.iter().copied());
            draft.add_evidence(format!(
                "{kind}: {}",
                list(ports.iter().map(|it| it.node().unique_name()))
            ));
        }
    }
    draft
}
