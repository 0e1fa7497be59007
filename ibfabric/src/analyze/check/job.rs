//! A check of one job: `missing-host`, which findings concern the job, and which hosts to drain.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::draft::Reach;
use super::report::JobSummary;
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::wording::hiding_places;
use crate::analyze::{Job, Shape};
use crate::model::{Node, Port, Printable, count, host_list, key_word};

const ON_THE_HOST: &str = "Check the spelling, and that the host is up. If it is, run `ibfabric \
    stat --explain` on it. --baseline shows where it was cabled.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let Some(job) = &checker.job else { return Coverage::not_collected("a list of hosts was") };
    // A baseline or a plan says more of a host that is missing.
    let mut explained = FxHashSet::default();
    for draft in checker.drafts.iter().filter(|draft| draft.is_fault()) {
        explained.extend(draft.more_hosts.iter().filter_map(|name| job.host_named(name)));
    }
    let (mut absent, mut switches) = (Vec::new(), Vec::new());
    for (index, host) in job.hosts.iter().enumerate() {
        if !host.ports.is_empty() || explained.contains(&index) {
            continue;
        }
        if checker.fabric.nodes_by_name(&host.name).any(Node::is_switch) {
            switches.push(of_switch(&host.name));
        } else {
            absent.push(host.name.clone());
        }
    }
    checker.add_all(switches);
    if absent.is_empty() {
        return Coverage::Whole;
    }

    let places = hiding_places(checker.fabric);
    if !places.is_empty() {
        let names = host_list::compress(absent.iter().map(String::as_str));
        let (names, places) = (Printable(&names), places.join(", or "));
        return Coverage::Partial(format!(
            "no adapter has the name {names}, which may be {places}"
        ));
    }
    let all = checker.list(2, |members| {
        let names = host_list::compress(members.iter().map(|it| it.more_hosts[0].as_str()));
        let (hosts, names) = (count(members.len(), "host"), Printable(&names));
        Draft::new(Code::MissingHost, format!("{hosts} are not on the fabric: {names}"))
            .action(ON_THE_HOST)
    });
    for name in absent {
        let summary = format!("{} is not on the fabric", Printable(&name));
        let mut draft = Draft::new(Code::MissingHost, summary).subject(key_word(&name));
        draft.more_hosts.push(name);
        checker.add(draft.action(ON_THE_HOST).in_list(all));
    }
    Coverage::Whole
}

fn of_switch(name: &str) -> Draft {
    let summary = format!("{} is a switch, and not a host", Printable(name));
    let mut draft = Draft::new(Code::MissingHost, summary).subject(key_word(name));
    draft.more_hosts.push(name.into());
    draft.reach(Reach::PortsBlameless).action("List the hosts whose traffic you want checked.")
}

/// A job, with what it takes to say whom a fault affects.
pub(super) struct JobView<'j, 'a> {
    job: &'j Job<'a>,
    shape: &'j Shape<'a>,
    /// For each switch, the job's hosts that are cabled to it.
    tenants: Vec<Vec<usize>>,
    /// For each switch, its hops from the nearest of those.
    distances: Vec<usize>,
}

impl<'j, 'a> JobView<'j, 'a> {
    pub(super) fn new(job: &'j Job<'a>, shape: &'j Shape<'a>) -> Self {
        let mut tenants = vec![Vec::new(); shape.graph.len()];
        for (index, host) in job.hosts.iter().enumerate() {
            for switch in host.ports.iter().filter_map(|&port| shape.switch_at(port)) {
                tenants[switch].push(index);
            }
        }
        let leaves: Vec<_> = (0..tenants.len()).filter(|&it| !tenants[it].is_empty()).collect();
        Self { job, shape, tenants, distances: shape.graph.distances(&leaves).0 }
    }

    pub(super) fn summary(&self) -> JobSummary {
        let ports = self.job.ports();
        JobSummary {
            hosts: self.job.hosts.len(),
            links: ports.iter().filter(|&&port| port.first_end() == port).count(),
            ports: ports.iter().map(|port| port.id()).collect(),
            is_by_routes: self.job.is_by_routes,
        }
    }

    /// `None` if it is no concern of the job.
    pub(super) fn hosts_affected_by(&self, draft: &Draft) -> Option<Vec<String>> {
        let (job, mut ports) = (self.job, self.ports_of(draft));
        // Remarks on the whole fabric, such as who is in a partition, do not slow a job.
        if !draft.is_fault() && draft.list.is_none() {
            return None;
        }
        let hosts = match draft.reach {
            Reach::Everybody => (0..job.hosts.len()).collect(),
            Reach::Uplinks => {
                ports.retain(|port| port.number() == 0 && job.uses_uplinks_of(port.node()));
                self.hosts_behind(&ports)
            }
            Reach::Ports | Reach::PortsBlameless => {
                let own = self.own_hosts(draft);
                // It is known whose the silent port is, so it hides nothing else.
                let is_anothers = draft.code == Code::Unresponsive && !draft.more_hosts.is_empty();
                ports.retain(|&port| job.suffers_from(port) && !is_anothers);
                if own.is_empty() { self.hosts_behind(&ports) } else { own }
            }
        };
        if hosts.is_empty() { None } else { Some(self.names(hosts)) }
    }

    /// The hosts whose own adapter or cable has this fault.
    pub(super) fn hosts_to_drain_for(&self, draft: &Draft) -> Vec<String> {
        if !draft.is_fault() || draft.reach != Reach::Ports {
            return Vec::new();
        }
        self.names(self.own_hosts(draft))
    }

    fn ports_of(&self, draft: &Draft) -> Vec<Port<'a>> {
        draft.ports.iter().map(|&id| self.job.fabric.port(id)).collect()
    }

    /// The job's hosts that a draft names, or whose cables it does.
    fn own_hosts(&self, draft: &Draft) -> BTreeSet<usize> {
        let by_cable = self.ports_of(draft).into_iter().filter_map(|it| self.job.host_at(it));
        by_cable.chain(draft.more_hosts.iter().filter_map(|it| self.job.host_named(it))).collect()
    }

    /// The job's hosts that are nearest to some ports: in a tree, those below. All their traffic to
    /// the other side may cross there.
    fn hosts_behind(&self, ports: &[Port<'_>]) -> BTreeSet<usize> {
        let mut hosts = BTreeSet::new();
        let mut switches = Vec::new();
        for &port in ports {
            if let Some(hidden) = self.job.may_be_behind(port) {
                hosts.extend(hidden);
                continue;
            }
            let Some(switch) = self.shape.planes.switch_of(port.node()) else { continue };
            let far = self.shape.switch_at(port).unwrap_or(switch);
            switches.push(if self.distances[far] < self.distances[switch] { far } else { switch });
        }

        let mut seen = FxHashSet::default();
        while let Some(switch) = switches.pop() {
            if !seen.insert(switch) {
                continue;
            }
            hosts.extend(&self.tenants[switch]);
            for next in &self.shape.graph.neighbors[switch] {
                if self.distances[next.switch] < self.distances[switch] {
                    switches.push(next.switch);
                }
            }
        }
        hosts
    }

    fn names(&self, hosts: BTreeSet<usize>) -> Vec<String> {
        hosts.into_iter().map(|index| self.job.hosts[index].name.clone()).collect()
    }
}
