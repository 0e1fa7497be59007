//! `route-broken`: a finding for each cause, with who is cut off.

use std::collections::BTreeSet;

use super::draft::Reach;
use super::keys::{place, port_place};
use super::{Checker, Code, Draft, Severity};
use crate::analyze::routes::{BrokenRoutes, Cut, Flaw, Network};
use crate::analyze::wording::{end, host, hosts_in_brief, list};
use crate::model::{Fabric, Port, count, inactive};

/// The most hosts that all findings together name as sources. Tables of noise would have each of
/// thousands of findings name each of thousands of hosts.
const MAX_NAMES: usize = 1_000_000;

const SWEEP: &str = "If it is still so in a minute, have the subnet manager route the fabric again \
    (send OpenSM a SIGHUP), and read its log. `ibfabric trace` shows a route up to the break.";
const IS_THE_SM_ALIVE: &str = "The subnet manager should have routed around this port. See that \
    one is running, with `ibfabric sm`, and have it sweep the fabric.";

pub(super) fn report(checker: &mut Checker<'_>, network: &Network<'_>, breaks: &[BrokenRoutes]) {
    let between_hosts = checker.list_of_lines(|number| {
        let summary = format!("routes between hosts are broken in {number} places");
        Draft::new(Code::RouteBroken, summary).action(SWEEP)
    });
    let management = checker.list_of_lines(|number| {
        let summary = format!("routes to or from switches are broken in {number} places");
        Draft::new(Code::RouteBroken, summary).severity(Severity::Warning).action(SWEEP)
    });

    // The first few of a list are all that is shown.
    let mut worst_first = Vec::from_iter(breaks);
    worst_first
        .sort_by_key(|it| std::cmp::Reverse((it.between_hosts.routes, it.management.routes)));
    for broken in worst_first {
        let mut draft = of_cause(network, broken, MAX_NAMES / breaks.len());
        if checker.job.is_some() {
            add_hosts_cut_from_master(&mut draft, network, broken);
        }
        if let Some(cause) = duplicate_lid(checker, broken) {
            cause.add_evidence(draft.summary);
        } else if draft.severity == Severity::Error {
            checker.add(draft.in_list(between_hosts));
        } else {
            checker.add(draft.in_list(management));
        }
    }
}

/// The subnet manager is not one of a job's hosts, so to name it would not say who is affected.
fn add_hosts_cut_from_master(draft: &mut Draft, network: &Network<'_>, broken: &BrokenRoutes) {
    let Some(master) = network.fabric.expected_master() else { return };
    for cut in [&broken.between_hosts, &broken.management] {
        if cut.destinations.contains(&master.id()) {
            let sources = starts(cut).flat_map(|switch| network.hosts_on(switch));
            draft.more_hosts.extend(sources.map(|port| host(port.node())));
        }
    }
}

/// The finding on a duplicate LID, if that is why some routes end at the wrong port.
fn duplicate_lid<'c>(checker: &'c mut Checker<'_>, broken: &BrokenRoutes) -> Option<&'c mut Draft> {
    let Flaw::Astray(arrival) = broken.flaw else { return None };
    let lids = checker.fabric.port(arrival).lids()?;
    if !broken.lids.iter().all(|(_, lid)| lids.contains(&lid.0)) {
        return None;
    }
    checker
        .drafts
        .iter_mut()
        .find(|it| it.code == Code::DuplicateLid && it.ports.contains(&arrival))
}

fn of_cause(network: &Network<'_>, broken: &BrokenRoutes, most_names: usize) -> Draft {
    let BrokenRoutes { flaw, lids, between_hosts, management } = broken;
    let mut draft = of_flaw(network.fabric, broken).reach(Reach::PortsBlameless);
    draft.level.set("lids", lids.len() as u64);
    if let Flaw::NoEntry(switches) = flaw {
        draft.level.set("switches", switches.len() as u64);
    }
    if between_hosts.routes > 0 {
        add_cut_hosts(&mut draft, network, between_hosts, most_names);
    } else {
        draft.severity = Severity::Warning;
        draft.add_evidence("no route between hosts is broken");
    }
    if management.routes > 0 {
        add_cut_management(&mut draft, network, management);
    }
    draft.level.set("between-hosts", (between_hosts.routes > 0).into());
    draft
}

fn of_flaw(fabric: &Fabric, broken: &BrokenRoutes) -> Draft {
    let (first, lid) = broken.lids[0];
    let first = fabric.port(first);
    let (lids, is) = match broken.lids.len() {
        1 => (format!("LID {lid} of {}", end(first)), "is"),
        number if broken.lids.iter().all(|&(port, _)| port == first.id()) => {
            (format!("{number} LIDs of {}", end(first)), "are")
        }
        number => (format!("{number} LIDs"), "are"),
    };

    let (summary, subject, ports);
    match &broken.flaw {
        Flaw::NoEntry(switches) => {
            ports = Vec::from_iter(switches.iter().filter_map(|&id| fabric.node(id).port(0)));
            // To accept one hole in a table must not accept another.
            let places = broken.lids.iter().map(|&(port, _)| place(fabric.port(port)));
            let lacking = places.min().unwrap_or_default();
            if let [only] = ports[..] {
                summary = format!("{} has no route to {lids}", end(only));
                subject = format!("no-entry/{lacking}/in/{}", place(only));
            } else {
                summary = format!("{} switches have no route to {lids}", ports.len());
                subject = format!("no-entry/{lacking}");
            }
        }
        &Flaw::NotActive(port) => {
            let port = fabric.port(port);
            let to = if port.peer().is_some() { "over the cable of" } else { "to" };
            summary = format!("{lids} {is} sent {to} {}", inactive(port));
            subject = format!("not-active/{}", port_place(port));
            ports = port.with_peer().collect();
        }
        Flaw::Loop(exits) => {
            ports = exits.iter().map(|&exit| fabric.port(exit)).collect();
            summary = format!("{lids} {is} sent in a loop, out of {}", list(&ports));
            let places = ports.iter().map(|&exit| port_place(exit));
            subject = format!("loop/{}", places.min().unwrap_or_default());
        }
        &Flaw::Astray(port) => {
            let port = fabric.port(port);
            summary = format!("{lids} {is} delivered to {} instead", end(port));
            subject = format!("astray/{}", place(port));
            // Its host is not the one that is cut off.
            ports = vec![port.peer().unwrap_or(port)];
        }
    }

    let action = if matches!(broken.flaw, Flaw::NotActive(_)) { IS_THE_SM_ALIVE } else { SWEEP };
    let mut draft = Draft::new(Code::RouteBroken, summary).subject(subject).action(action);
    if matches!(broken.flaw, Flaw::NoEntry(_)) && ports.len() > 1 {
        draft.add_evidence(format!("they are {}", list(ports.iter().map(|&it| end(it)))));
    }
    draft.add_ports(ports);
    draft
}

/// A side that is every host says nothing of who is cut off, so only the other is named.
fn add_cut_hosts(draft: &mut Draft, network: &Network<'_>, cut: &Cut, most_names: usize) {
    let fabric = network.fabric;
    let mut destinations: Vec<_> = cut.destinations.iter().map(|&id| fabric.port(id)).collect();
    destinations.sort_by_key(|port| port.id());
    let mut sources: Vec<_> = starts(cut).flat_map(|it| network.hosts_on(it)).copied().collect();
    let mut all_sources = network.sources();
    if let [only] = destinations[..] {
        let is_same = |port: &Port| port.node() == only.node() && port.is_plane_with(only);
        sources.retain(|source| !is_same(source));
        all_sources -= only.node().end_ports().filter(is_same).count().min(all_sources);
    }

    let are_all_sources = sources.len() > 1 && sources.len() >= all_sources;
    let are_all_destinations = destinations.len() == network.host_ports();
    let from = if are_all_sources { "any other host".into() } else { in_brief(&sources) };
    let to = if are_all_destinations { "any other host".into() } else { in_brief(&destinations) };
    let routes = count(cut.routes as usize, "route");
    draft.add_evidence(if are_all_sources && are_all_destinations {
        format!("cut off: {routes}, with some from and some to each host")
    } else {
        format!("cut off: {to}, from {from} ({routes})")
    });

    if !are_all_destinations || are_all_sources {
        draft.add_ports(destinations);
    }
    if !are_all_sources && sources.len() <= most_names {
        let names = BTreeSet::from_iter(sources.iter().map(|port| host(port.node())));
        draft.more_hosts.extend(names);
    }
}

fn add_cut_management(draft: &mut Draft, network: &Network<'_>, cut: &Cut) {
    let fabric = network.fabric;
    let from = list(starts(cut).map(|switch| network.switch(switch).unique_name()));
    let mut destinations = Vec::from_iter(cut.destinations.iter().map(|&id| fabric.port(id)));
    // Only the first few are shown, and an aggregation node's name says little.
    destinations.sort_by_key(|port| port.node().is_aggregator());
    let to = list(destinations.into_iter().map(end));
    draft.add_evidence(format!("management traffic is lost on the way from {from} to {to}"));
    if draft.severity == Severity::Warning {
        draft.add_ports(cut.destinations.iter().map(|&id| fabric.port(id)));
    }
}

fn starts(cut: &Cut) -> impl Iterator<Item = usize> {
    (0..cut.starts.len()).filter(|&switch| cut.starts[switch])
}

/// One port in full, as a host may have others that work.
fn in_brief(ports: &[Port<'_>]) -> String {
    match ports {
        [only] => end(*only),
        _ => hosts_in_brief(ports),
    }
}
