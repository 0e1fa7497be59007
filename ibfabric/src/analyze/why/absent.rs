//! Ports that should be on the fabric, and are not.

use std::sync::Arc;

use super::{Climb, Layer, Outcome, Step};
use crate::analyze::wording::{end, former_cabling, list};
use crate::error::{Error, Result};
use crate::model::{Fabric, Port, Printable, Query, Unread, count};

const ON_THE_HOST: &str = "Run `ibfabric stat --explain` on that host: it tells a cable from a \
    disabled port or a missing driver.";

/// A climb for each port of a host that only the baseline has, or one for a name that nothing has.
/// With a baseline, a name that neither fabric knows is a mistake.
pub(crate) fn absent(
    fabric: &Arc<Fabric>,
    baseline: Option<&Fabric>,
    query: &str,
) -> Result<Vec<Climb>> {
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
    let mut climbs = Vec::new();
    for port in former_ports {
        // One that is still there, even under another name, gets a climb of its own.
        // So does one that has only lost a plane.
        let mut planes =
            port.node().end_ports().filter(|&other| other == port || other.is_plane_with(port));
        if !port.is_extra_plane() && planes.all(|plane| fabric.same_end_port(plane).is_none()) {
            climbs.push(climb_without_port(fabric, end(port), of_vanished(fabric, port)));
        }
    }
    Ok(climbs)
}

fn climb_without_port(fabric: &Arc<Fabric>, name: String, step: Step) -> Climb {
    let fabric = fabric.clone();
    Climb { fabric, name, port: None, peer: None, steps: vec![step], best_gbps: None }
}

fn of_vanished(fabric: &Fabric, port: Port<'_>) -> Step {
    let summary = format!("{} is no longer on the fabric", end(port));
    let mut step = Step::new(Layer::Cable, Outcome::Broken, summary).action(ON_THE_HOST);
    if let Some(line) = former_cabling(fabric, port) {
        step.evidence.push(line);
    }
    step
}

fn of_unknown_name(fabric: &Fabric, name: &str) -> Step {
    let mut evidence = vec!["a host whose link is down cannot be seen from here".to_string()];

    let is_address = Query::from(name).is_address();
    if is_address {
        evidence.push("nor can a virtual function: ask about its physical port".into());
    }
    let silent = silent_ports(fabric);
    if !silent.is_empty() {
        evidence.push(format!("it may be on {}, where nothing answers", list(silent)));
    }
    let unnamed = fabric.cas().filter(|ca| ca.is_host() && ca.host_name().is_none()).count();
    if unnamed > 0 {
        let adapters = count(unnamed, "adapter");
        evidence.push(format!("it may be among {adapters} without a host name: ask by GUID"));
    }

    // It is a fault only if there is nowhere that the host could be hiding.
    let may_be_there = is_address || unnamed > 0 || !fabric.is_complete();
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

/// The ports that have link, and behind which nothing answered.
fn silent_ports(fabric: &Fabric) -> Vec<Port<'_>> {
    let mut ports = Vec::new();
    for gap in fabric.gaps() {
        if let Unread::Neighbor(port) = gap.what {
            ports.push(fabric.port(port));
        }
    }
    ports
}
