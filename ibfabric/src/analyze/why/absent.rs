//! Ports that should be on the fabric, and are not.

use std::cell::LazyCell;
use std::sync::Arc;

use super::{Climb, Layer, Outcome, Question, Step};
use crate::analyze::physical::evidence;
use crate::analyze::wording::{end, former_cabling, hiding_places, list};
use crate::analyze::{Diff, Lack, Report, Thresholds};
use crate::error::{Error, Result};
use crate::model::{Fabric, Port, Printable, Query};

const ON_THE_HOST: &str = "Run `ibfabric stat --explain` on that host: it tells a cable from a \
    disabled port or a missing driver.";
const FIND_THE_GAP: &str = "Run `ibfabric check`, which says what does not answer.";

/// Refuses a query that names no node, and is a list of hosts.
pub(crate) fn refuse_list(fabric: &Fabric, query: &str) -> Result<()> {
    let is_list = query.contains(['[', ',']) || query.starts_with('@');
    if !is_list || fabric.find_ports(query).is_ok() {
        return Ok(());
    }
    let list = Printable(query);
    Err(Error::Invalid(format!(
        "{list} is a list, and this takes one host. For a job, run: ibfabric check -w '{list}'"
    )))
}

/// A climb for each port that a question's host should have, and that is not on the fabric.
pub(super) fn climbs(
    report: &Report,
    baseline: Option<&Fabric>,
    question: &Question,
    lacks: &[Lack],
) -> Result<Vec<Climb>> {
    let fabric = report.fabric();
    let mut climbs = by_name(fabric, baseline, &question.query)?;
    // A baseline knows better than the shape.
    let Some(host) = question.host.as_ref().filter(|_| climbs.is_empty()) else {
        return Ok(climbs);
    };
    let name = Printable(host).to_string();

    for finding in report.findings().iter().filter(|finding| finding.takes_adapter_of(host)) {
        let step = Step::broken_by(Layer::Cable, finding, finding.evidence());
        climbs.push(climb_without_port(fabric, name.clone(), step));
    }
    let mut adapters = Vec::new();
    for lack in lacks.iter().filter(|lack| lack.host == name) {
        if !adapters.contains(&&lack.adapter) {
            adapters.push(&lack.adapter);
        }
    }
    if climbs.is_empty() && !adapters.is_empty() {
        let summary = format!("{name} shows no {}, which hosts like it have", list(adapters));
        let mut step = Step::new(Layer::Cable, Outcome::Unknown, summary).action(ON_THE_HOST);
        step.evidence.extend(hiding_places(fabric).iter().map(|it| format!("it may be {it}")));
        climbs.push(climb_without_port(fabric, name, step));
    }
    Ok(climbs)
}

/// A climb for each port of a host that only the baseline has, or one for a name that nothing has.
/// With a baseline, a name that neither fabric knows is a mistake.
fn by_name(fabric: &Arc<Fabric>, baseline: Option<&Fabric>, query: &str) -> Result<Vec<Climb>> {
    if query.trim().is_empty() {
        return Err(Error::NotFound(query.into()));
    }
    let is_present = fabric.find_ports(query).is_ok();

    let Some(baseline) = baseline else {
        if is_present {
            return Ok(Vec::new());
        }
        let name = Printable(query).to_string();
        let step = of_unknown_name(fabric, &name);
        return Ok(vec![climb_without_port(fabric, name, step)]);
    };

    let former_ports = baseline.find_ports(query).unwrap_or_default();
    if !is_present && former_ports.is_empty() {
        return Err(Error::NotFound(query.into()));
    }
    let diff = LazyCell::new(|| fabric.diff(baseline));
    let mut climbs = Vec::new();
    for port in former_ports {
        // One that is still there, even under another name, gets a climb of its own.
        // So does one that has only lost a plane.
        let mut planes =
            port.node().end_ports().filter(|&other| other == port || other.is_plane_with(port));
        if !port.is_extra_plane() && planes.all(|plane| fabric.same_end_port(plane).is_none()) {
            let step = of_unseen(&diff, port).unwrap_or_else(|| of_vanished(fabric, port));
            climbs.push(climb_without_port(fabric, end(port), step));
        }
    }
    Ok(climbs)
}

fn climb_without_port(fabric: &Arc<Fabric>, name: String, step: Step) -> Climb {
    let (fabric, steps) = (fabric.clone(), vec![step]);
    Climb { fabric, name, port: None, peer: None, steps, best_gbps: None, made_up: Vec::new() }
}

/// For a port of the baseline whose switch is out of sight, and which may be working well.
fn of_unseen(diff: &Diff<'_>, port: Port<'_>) -> Option<Step> {
    let switch = port.peer()?.node();
    let unseen = diff.unseen().iter().find(|it| it.is_old() && it.nodes().contains(&switch))?;
    let summary = format!("{} cannot be seen, and may be working", end(port));
    let mut step = Step::new(Layer::Cable, Outcome::Unknown, summary).action(FIND_THE_GAP);
    let (switch, ports) = (switch.unique_name(), list(unseen.ports()));
    step.evidence.push(format!("it was on {switch}, and nothing answers behind {ports}"));
    Some(step)
}

fn of_vanished(fabric: &Fabric, port: Port<'_>) -> Step {
    let former_peer = port.peer().and_then(|peer| fabric.same_port(peer));
    let is_silent = former_peer.is_some_and(Port::hides_something);
    let state = if is_silent { "does not answer" } else { "is no longer on the fabric" };
    let summary = format!("{} {state}", end(port));
    let mut step = Step::new(Layer::Cable, Outcome::Broken, summary).action(ON_THE_HOST);
    if let Some(line) = former_cabling(fabric, port) {
        step.evidence.push(line);
    }
    if let Some(peer) = former_peer {
        let facts = evidence::of_cable(peer, &Thresholds::default());
        step.evidence.extend(facts.into_iter().map(|fact| fact.line));
    }
    step
}

fn of_unknown_name(fabric: &Fabric, name: &str) -> Step {
    let mut evidence = vec!["a host whose link is down cannot be seen from here".to_string()];

    let is_address = Query::from(name).is_address();
    if is_address {
        evidence.push("nor can a virtual function: ask about its physical port".into());
    }
    let places = hiding_places(fabric);
    evidence.extend(places.iter().map(|place| format!("it may be {place}")));

    // It is a fault only if there is nowhere that the host could be hiding.
    let may_be_there = is_address || !places.is_empty() || !fabric.is_complete();
    Step {
        layer: Layer::Cable,
        outcome: if may_be_there { Outcome::Unknown } else { Outcome::Broken },
        summary: format!("nothing on the fabric has the name, GUID or LID {name}"),
        evidence,
        action: Some(format!(
            "Check the spelling. {ON_THE_HOST} --baseline shows where it was cabled."
        )),
    }
}
