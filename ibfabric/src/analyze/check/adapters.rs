//! The stage that compares hosts with their peers, and `unnamed-adapter`.

use super::tree::HOP_LIMIT;
use super::{Checker, Code, Coverage, Draft, missing_adapters, wrong_rails};
use crate::analyze::wording::located;
use crate::model::count;

pub(super) const NAME_THEM: &str = "Start rdma-ndd on those hosts, or name the adapters in a \
    node-name map. Until then, they are not compared with their peers.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    report_unnamed(checker);
    if checker.fabric.origin().max_hops.is_some() {
        return Coverage::NoData(HOP_LIMIT.into());
    }
    missing_adapters::report(checker);
    if checker.shape.is_tree() {
        wrong_rails::report(checker);
    }
    Coverage::Whole
}

fn report_unnamed(checker: &mut Checker<'_>) {
    let mut ports = Vec::new();
    for host in checker.shape.hosts().iter().filter(|host| host.name.is_none()) {
        ports.extend(host.adapters.iter().map(|adapter| adapter.port));
    }
    // A description that could not be read is `unresponsive`.
    ports.retain(|port| port.node().description().is_some());
    if ports.is_empty() {
        return;
    }

    let verb = if ports.len() == 1 { "has" } else { "have" };
    let summary = format!("{} {verb} no host name", count(ports.len(), "adapter"));
    let mut draft = Draft::new(Code::UnnamedAdapter, summary).subject("").action(NAME_THEM);
    let factory = ports.iter().filter(|port| !port.node().has_a_name()).count();
    if factory > 0 && factory < ports.len() {
        let others = ports.len() - factory;
        draft.add_evidence(format!(
            "{factory} with the factory's name, and {others} with one such as localhost"
        ));
    }
    for port in ports {
        let (guid, place) = (port.node().guid().to_string(), located(port));
        // A name that others have comes with its GUID already.
        draft.observe(port, if place.contains(&guid) { place } else { format!("{guid}: {place}") });
    }
    checker.add(draft);
}
