//! How fast the route is: its slowest hop, and what that leaves for data.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use ibmad::wire::{Rate, Speed};

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::shape::{PortRoles, Role};
use crate::analyze::wording::{cable, port_numbers};
use crate::analyze::{Code, Severity};
use crate::model::{NodeId, Port};

/// The headers and checksums of a packet in the middle of an RDMA write: LRH, BTH, ICRC and VCRC.
const OVERHEAD: f64 = 26.0;

struct RatedPort<'a> {
    port: Port<'a>,
    rate: Rate,
    gbps: f64,
}

pub(super) fn slowest_hop(climber: &Climber<'_>) -> Step {
    let layer = Layer::SlowestHop;
    if let Some(fault) = climber.fault_along_paths(layer, &[Code::LinkDegraded, Code::MissingPlane])
    {
        return fault;
    }

    let mut rated = Vec::new();
    for &id in &climber.route_ports {
        let port = climber.fabric.port(id);
        if !port.link().is_some_and(|link| climber.shape.planes.joins_planes(link))
            && let Some(rate) = climber.shape.planes.rate(port).or(port.rate())
            && let Some(gbps) = rate.data_gbps()
        {
            rated.push(RatedPort { port, rate, gbps });
        }
    }
    let Some(slowest) = rated.iter().min_by(|a, b| a.gbps.total_cmp(&b.gbps)) else {
        return Step::new(layer, Outcome::Note, "no cable on the route has a known rate");
    };

    // A hop that is as fast as its peers is no fault, even if the other hops are faster.
    let summary = if rated.iter().all(|other| other.rate == slowest.rate) {
        format!("each runs at {}", slowest.rate)
    } else {
        format!("{}, at {}", cable(slowest.port), slowest.rate)
    };
    let mut step = Step::new(layer, Outcome::Ok, summary);
    step.evidence = lost_uplinks(climber);
    if !step.evidence.is_empty() {
        step.outcome = Outcome::Note;
        step.summary += ", but other traffic has fewer uplinks to share";
    }
    step
}

/// The switches that the paths leave upwards, and that lack uplinks. One pair of hosts does not
/// need them all.
fn lost_uplinks(climber: &Climber<'_>) -> Vec<String> {
    let level = |port: Port<'_>| climber.shape.level_of(port.node());
    let is_used_uplink = |port: Port<'_>| {
        port.peer().and_then(level) > level(port)
            && climber.path_ports.binary_search(&port.id()).is_ok()
    };
    let roles = LazyCell::new(|| PortRoles::new(climber.shape));
    // Port 0 stands for a switch that lacks uplinks.
    let is_lost_uplink = |port: Port<'_>| {
        port.node().ports().any(is_used_uplink)
            && (port.number() == 0 || (port.peer().is_none() && roles.of(port) == Role::Up))
    };
    let mut lines = Vec::new();
    let mut down: BTreeMap<NodeId, Vec<Port>> = BTreeMap::new();
    for finding in climber.report.findings().iter().filter(|it| it.severity() > Severity::Info) {
        match finding.code() {
            Code::UnevenUplinks | Code::MissingSwitch if finding.ports().any(is_lost_uplink) => {
                lines.push(finding.summary().into());
            }
            Code::LinkDown => {
                for port in finding.ports().filter(|&port| is_lost_uplink(port)) {
                    down.entry(port.node().id()).or_default().push(port);
                }
            }
            _ => {}
        }
    }
    for (switch, ports) in down {
        let name = climber.fabric.node(switch).unique_name();
        lines.push(format!("{name} has lost its link on {}", port_numbers(&ports)));
    }
    lines
}

/// What the slowest hop leaves for data, between two hosts.
pub(super) fn best_gbps(climber: &Climber<'_>) -> Option<f64> {
    let fabric = climber.fabric;
    let [there, _] = climber.subject.routes.as_ref()?;
    let (from, to) = (fabric.port(there.from).node(), fabric.port(there.to).node());
    if !from.is_host() || !to.is_host() || there.broken.is_some() || there.exits.is_empty() {
        return None;
    }

    let planes = [there.from, there.to].map(|end| climber.shape.planes.all(fabric.port(end)).len());
    let planes = planes[0].min(planes[1]);
    let (mut gbps, mut mtu) = (f64::INFINITY, f64::INFINITY);
    for &exit in &there.exits {
        // A hop that is not known may be the slowest, so then there is no answer.
        let exit = fabric.port(exit);
        let mut hop = climber.shape.planes.gbps(exit)?;
        if climber.shape.planes.expected(exit) == 1 && exit.speed() == Some(Speed::Xdr) {
            // It is not known which links are this one's other planes, but each plane has a route.
            hop *= planes as f64;
        }
        gbps = gbps.min(hop);
        mtu = mtu.min(exit.info()?.neighbor_mtu().bytes()?.into());
    }
    Some(gbps * mtu / (mtu + OVERHEAD))
}
