//! `partition` for a job: each of its hosts has a partner somewhere, but they cannot all talk to each
//! other.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::draft::Reach;
use super::keys::digest;
use super::partitions::describe;
use super::{Code, Draft, Severity};
use crate::analyze::Job;
use crate::model::{Port, PortId, Printable, host_list};

const ACTION: &str = "Run the job within one partition, or make its hosts full members of one in \
    the subnet manager's partition file. Two limited members cannot talk.";

/// How many of the job's hosts are in a partition.
#[derive(Default)]
struct Members {
    full: usize,
    limited: usize,
}

/// `isolated` has the ports that can talk to nobody, which have their own finding.
pub(super) fn judge(job: &Job<'_>, isolated: &[Port<'_>]) -> Option<Draft> {
    let isolated: FxHashSet<PortId> = isolated.iter().map(|port| port.id()).collect();
    let mut hosts: Vec<(&str, Vec<Port>)> = Vec::new();
    for host in &job.hosts {
        let mut ports = host.ports.clone();
        ports.retain(|port| port.is_active() && !port.is_extra_plane());
        ports.retain(|port| !isolated.contains(&port.id()));
        // A table that was not read may have the key that is wanted.
        if !ports.is_empty() && ports.iter().all(|port| port.pkeys().is_some()) {
            hosts.push((&host.name, ports));
        }
    }
    if hosts.len() < 2 || can_all_talk(&hosts) {
        return None;
    }

    let mut by_partitions: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (name, ports) in &hosts {
        by_partitions.entry(describe(ports[0])).or_default().push(name);
    }
    let summary = "the hosts share no partition in which all can talk to each other";
    let mut draft = Draft::new(Code::Partition, summary).severity(Severity::Warning);
    for (partitions, names) in by_partitions {
        draft.add_evidence(format!("{}: {partitions}", Printable(&host_list::compress(names))));
    }
    let subject = format!("job-{}", digest(hosts.iter().map(|&(name, _)| name)));
    Some(draft.subject(subject).reach(Reach::Everybody).action(ACTION))
}

/// Whether one partition has every host, and at most one as a limited member.
fn can_all_talk(hosts: &[(&str, Vec<Port<'_>>)]) -> bool {
    let mut partitions: BTreeMap<u16, Members> = BTreeMap::new();
    for (_, ports) in hosts {
        let mut memberships: BTreeMap<u16, bool> = BTreeMap::new();
        for (number, is_full) in ports.iter().flat_map(|port| port.memberships()) {
            *memberships.entry(number).or_default() |= is_full;
        }
        for (number, is_full) in memberships {
            let members = partitions.entry(number).or_default();
            if is_full {
                members.full += 1;
            } else {
                members.limited += 1;
            }
        }
    }
    partitions.values().any(|it| it.limited <= 1 && it.full + it.limited == hosts.len())
}
