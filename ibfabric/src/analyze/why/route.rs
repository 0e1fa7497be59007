//! The layers that concern the route, there and back.

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::check::action_for;
use crate::analyze::wording::{cable, count, end, list};
use crate::model::Route;
use crate::{Code, Counter, Port, PortId, PortRates, Rates};

/// The headers and checksums of a packet in the middle of an RDMA write: LRH, BTH, ICRC and VCRC.
const OVERHEAD: f64 = 26.0;

impl<'a> Climber<'a> {
    fn routes(&self) -> impl Iterator<Item = &'a Route> + Clone + use<'a> {
        self.subject.routes.iter().flatten()
    }

    /// Both ends of each cable on the routes, or else of the host's own.
    fn on_route(&self) -> Vec<PortId> {
        self.subject.ports(self.fabric)
    }

    fn hops_there(&self) -> impl Iterator<Item = Port<'a>> + Clone + use<'a> {
        let fabric = self.fabric;
        let there = self.routes().take(1).filter(|route| route.broken.is_none());
        there.flat_map(|route| &route.exits).map(move |&exit| fabric.port(exit))
    }

    /// What the counters on the route show of these kinds of trouble, and what to do.
    pub(super) fn note(&self, layer: Layer, codes: &[Code], summary: &str) -> Option<Step> {
        let ports = self.on_route();
        let signs = self.report.symptoms.iter();
        let signs = signs.filter(|it| ports.contains(&it.port) && codes.contains(&it.code));
        let step =
            Step::new(layer, Outcome::Note, summary).action(action_for(signs.clone().next()?.code));
        Some(step.evidence(signs.map(|it| &it.line)))
    }

    /// The ports on the route, and port 0 of their switches, which stands for a whole switch.
    fn along_route(&self) -> Vec<PortId> {
        let ports = self.on_route().into_iter();
        ports.flat_map(|id| [id, self.fabric.port(id).end_port().id()]).collect()
    }

    /// The ports on the route whose rates pass a test, in words, if any do.
    fn ports_where(&self, test: impl Fn(&PortRates<'a>) -> bool) -> Option<String> {
        let rates = Rates::of(self.fabric)?;
        let read =
            self.on_route().into_iter().filter_map(|id| rates.get(self.fabric.port(id)).ok());
        Some(list(read.filter(test).map(|it| it.port()))).filter(|ports| !ports.is_empty())
    }

    /// A layer that cannot be judged, if some counters on the route were not read twice.
    fn unread(&self, layer: Layer) -> Option<Step> {
        let rates = Rates::of(self.fabric)?;
        let ports = self.on_route().into_iter().map(|id| self.fabric.port(id));
        let unread: Vec<_> =
            ports.filter_map(|port| Some((port, rates.get(port).err()?))).collect();
        let (ports, (_, reason)) = (list(unread.iter().map(|(port, _)| port)), unread.first()?);
        Some(Step::new(layer, Outcome::Unknown, format!("no counters from {ports}: {reason}")))
    }
}

pub(super) fn route(climber: &Climber<'_>) -> Step {
    let step = |outcome, summary| Step::new(Layer::Route, outcome, summary);
    let name = |port| end(climber.fabric.port(port));
    let Some([there, back]) = &climber.subject.routes else {
        return step(Outcome::Note, "there is no other working host to route to".into());
    };
    let misleading = [Code::Unresponsive, Code::DuplicateGuid];
    if let Some(fault) = climber.fault(Layer::Route, &misleading, &climber.along_route()) {
        return fault;
    }
    let faulty = climber.routes().filter(|route| route.is_faulty());
    let Some(route) = faulty.chain(climber.routes()).find(|route| route.broken.is_some()) else {
        let (hops, peer) = (count(there.exits.len(), "hop"), name(there.to));
        return step(Outcome::Ok, format!("{hops} to {peer}, and {} back", back.exits.len()));
    };
    let reason = route.describe_break(climber.fabric).unwrap_or_default();
    let summary = format!("from {} to {}: {reason}", name(route.from), name(route.to));
    match route.is_faulty() {
        true => step(Outcome::Broken, summary).action(
            "Have the subnet manager route the fabric again, and read its log. `ibfabric trace` \
             shows the hops up to the break.",
        ),
        false => step(Outcome::Unknown, summary),
    }
}

pub(super) fn errors(climber: &Climber<'_>) -> Step {
    let (layer, ports) = (Layer::Errors, climber.along_route());
    let summary = format!("no new link errors on {}", count(climber.on_route().len(), "port"));
    let old = [Code::ErrorsOld, Code::CounterSaturated];
    (climber.fault(layer, &[Code::ErrorsRising, Code::LossyPath], &ports))
        .or_else(|| climber.unread(layer))
        .or_else(|| blind_to_errors(climber))
        .or_else(|| {
            climber.note(layer, &old, "no new link errors were seen, but some counters are high")
        })
        .unwrap_or_else(|| Step::new(layer, Outcome::Ok, summary))
}

/// A counter at its maximum shows nothing new.
fn blind_to_errors(climber: &Climber<'_>) -> Option<Step> {
    let blind = climber.ports_where(PortRates::hides_link_errors)?;
    let summary = format!("new link errors cannot be seen on {blind}");
    let stuck = climber.note(Layer::Errors, &[Code::CounterSaturated], &summary);
    let step = stuck.unwrap_or_else(|| Step::new(Layer::Errors, Outcome::Note, summary));
    Some(Step { outcome: Outcome::Unknown, ..step })
}

pub(super) fn congestion(climber: &Climber<'_>) -> Step {
    let layer = Layer::Congestion;
    (climber.note(layer, &[Code::Congestion], "ports on the route wait to send, or drop packets"))
        .or_else(|| climber.unread(layer))
        .or_else(|| blind_to_waiting(climber))
        .unwrap_or_else(|| Step::new(layer, Outcome::Ok, "no port had to wait"))
}

/// PortXmitWait is optional, and its 32 bits fill within minutes of congestion.
fn blind_to_waiting(climber: &Climber<'_>) -> Option<Step> {
    let blind = climber.ports_where(|it| it.growth(Counter::XmitWait).exact().is_none())?;
    let summary = format!("no packet was dropped, but PortXmitWait is stuck or missing on {blind}");
    Some(Step::new(Layer::Congestion, Outcome::Note, summary))
}

pub(super) fn slowest_hop(climber: &Climber<'_>) -> Step {
    let layer = Layer::SlowestHop;
    if let Some(fault) = climber.fault(layer, &[Code::LinkDegraded], &climber.on_route()) {
        return fault;
    }
    let ports = climber.on_route().into_iter().map(|id| climber.fabric.port(id));
    let rated = ports.filter_map(|port| Some((port.rate()?.data_gbps()?, port.rate()?, port)));
    let Some((_, rate, port)) = rated.clone().min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Step::new(layer, Outcome::Note, "no cable on the route has a known rate");
    };
    match rated.into_iter().all(|(_, other, _)| other == rate) {
        true => Step::new(layer, Outcome::Ok, format!("each runs at {rate}")),
        false => Step::new(layer, Outcome::Ok, format!("{}, at {rate}", cable(port))),
    }
}

/// What the slowest hop leaves for data, between two hosts.
pub(super) fn best_gbps(climber: &Climber<'_>) -> Option<f64> {
    let is_host = |port| climber.fabric.port(port).node().is_host();
    climber.routes().next().filter(|route| is_host(route.from) && is_host(route.to))?;
    let hop = |port: Port| Some((port.rate()?.data_gbps()?, port.info()?.neighbor_mtu().bytes()?));
    let hops: Option<Vec<_>> = climber.hops_there().map(hop).collect();
    let (gbps, mtu) = hops?.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))?;
    Some(gbps * f64::from(mtu) / (f64::from(mtu) + OVERHEAD))
}
