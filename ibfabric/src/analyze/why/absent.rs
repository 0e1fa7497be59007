//! Ports that should be on the fabric, and are not.

use std::sync::Arc;

use super::{Climb, Layer, Outcome, Step};
use crate::analyze::wording::{count, end, former_cabling, list};
use crate::model::Printable;
use crate::{Error, Fabric, Lid, Port, Result, Unread};

const ON_THE_HOST: &str = "Run `ibfabric stat --explain` on that host: it tells a cable from a \
    disabled port or a missing driver.";

/// A climb for each port of a host that only the baseline has, or one for a name that nothing has.
/// With a baseline, a name that neither fabric knows is a mistake.
pub(crate) fn absent(
    fabric: &Arc<Fabric>,
    baseline: Option<&Fabric>,
    query: &str,
) -> Result<Vec<Climb>> {
    let climb = |name, step| Climb {
        fabric: fabric.clone(),
        name,
        port: None,
        peer: None,
        steps: vec![step],
        best_gbps: None,
    };
    if query.trim().is_empty() {
        return Err(Error::NotFound(query.into()));
    }
    let is_present = fabric.find_ports(query).is_ok();
    let Some(baseline) = baseline else {
        let name = Printable(query).to_string();
        return Ok(Vec::from_iter(
            (!is_present).then(|| climb(name.clone(), unknown(fabric, &name))),
        ));
    };
    let former = baseline.find_ports(query).unwrap_or_default();
    let (gone, renamed): (Vec<_>, Vec<_>) = former
        .into_iter()
        .partition(|&it| fabric.same_port(it).is_none_or(|now| now.guid().is_none()));
    match (is_present, &gone[..], &renamed[..]) {
        (false, [], []) => Err(Error::NotFound(query.into())),
        _ => Ok(gone.into_iter().map(|port| climb(end(port), vanished(fabric, port))).collect()),
    }
}

fn vanished(fabric: &Fabric, port: Port<'_>) -> Step {
    Step::new(Layer::Cable, Outcome::Broken, format!("{} is no longer on the fabric", end(port)))
        .evidence(former_cabling(fabric, port))
        .action(ON_THE_HOST)
}

fn unknown(fabric: &Fabric, name: &str) -> Step {
    let silent = fabric.gaps().iter().filter_map(|gap| match gap.what {
        Unread::Neighbor(port) => Some(fabric.port(port)),
        _ => None,
    });
    let silent = Some(list(silent)).filter(|ports| !ports.is_empty());
    let unnamed = fabric.cas().filter(|ca| ca.is_host() && ca.host_name().is_none()).count();
    let summary = format!("nothing on the fabric has the name, GUID or LID {name}");
    let is_address = crate::Query::from(name).is_address();
    let may_be_there = is_address || unnamed > 0 || !fabric.is_complete();
    Step::new(Layer::Cable, if may_be_there { Outcome::Unknown } else { Outcome::Broken }, summary)
        .evidence(["a host whose link is down cannot be seen from here"])
        .evidence(is_address.then_some("nor can a virtual function: ask about its physical port"))
        .evidence(silent.map(|ports| format!("it may be on {ports}, where nothing answers")))
        .evidence((unnamed > 0).then(|| {
            format!(
                "it may be among {} without a host name: ask by GUID",
                count(unnamed, "adapter")
            )
        }))
        .action(format!("Check the spelling. {ON_THE_HOST} --baseline shows where it was cabled."))
}
