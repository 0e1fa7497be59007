//! What every layer is judged from, and how it picks its part out of a check's report.

use super::{Layer, Outcome, Step, Subject};
use crate::analyze::check::action_for;
use crate::analyze::{Code, Finding, Report, Shape};
use crate::model::{Fabric, Port, PortId};

pub(super) const OFF_THE_ROUTE: &str =
    "it is not on the static route, but on another shortest path, which adaptive routing uses";

pub(super) struct Climber<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) shape: &'a Shape<'a>,
    pub(super) subject: &'a Subject,
    /// The host's port.
    pub(super) port: Port<'a>,
    /// That port, and the peer's if one was named.
    pub(super) ends: Vec<Port<'a>>,
    /// Both ends of each cable on the routes, or else of the host's own.
    pub(super) route_ports: Vec<PortId>,
    /// The same with the other shortest paths, which adaptive routing uses too. They are in order.
    pub(super) path_ports: Vec<PortId>,
    pub(super) report: &'a Report,
}

impl<'a> Climber<'a> {
    pub(super) fn new(report: &'a Report, shape: &'a Shape<'a>, subject: &'a Subject) -> Self {
        let fabric: &Fabric = report.fabric();
        let port = fabric.port(subject.port);
        let mut ends = vec![port];
        if let Some(peer) = subject.peer {
            ends.push(fabric.port(peer));
        }
        let route_ports = subject.route_ports(fabric, &shape.planes);
        let path_ports = subject.path_ports(shape);
        Self { fabric, shape, subject, port, ends, route_ports, path_ports, report }
    }

    pub(super) fn planes_of_ends(&self) -> impl Iterator<Item = Port<'a>> {
        self.ends.iter().flat_map(|&port| self.shape.planes.all(port))
    }

    /// The gravest finding with one of these codes, whichever ports it is about.
    pub(super) fn finding(&self, codes: &[Code]) -> Option<&'a Finding> {
        self.report.findings().iter().find(|finding| codes.contains(&finding.code()))
    }

    /// A layer that is broken, if the check has an error or a warning on one of these ports.
    pub(super) fn fault_on(&self, ports: &[PortId], layer: Layer, codes: &[Code]) -> Option<Step> {
        for finding in self.report.findings() {
            if codes.contains(&finding.code())
                && finding.is_fault()
                && finding.ports().any(|port| ports.contains(&port.id()))
            {
                return Some(Step::broken_by(layer, finding, finding.evidence_on(ports)));
            }
        }
        None
    }

    /// The same for a finding about the host's port or the peer's.
    pub(super) fn fault_at_ends(&self, layer: Layer, codes: &[Code]) -> Option<Step> {
        let ends: Vec<_> = self.planes_of_ends().map(Port::id).collect();
        self.fault_on(&ends, layer, codes)
    }

    /// The same for a finding about a cable or a switch on the route.
    pub(super) fn fault_along_route(&self, layer: Layer, codes: &[Code]) -> Option<Step> {
        self.fault_on(&self.with_switches(&self.route_ports), layer, codes)
    }

    /// The same, or else for one on another shortest path.
    pub(super) fn fault_along_paths(&self, layer: Layer, codes: &[Code]) -> Option<Step> {
        if let Some(fault) = self.fault_along_route(layer, codes) {
            return Some(fault);
        }
        let mut fault = self.fault_on(&self.with_switches(&self.path_ports), layer, codes)?;
        fault.evidence.insert(0, OFF_THE_ROUTE.into());
        Some(fault)
    }

    fn with_switches(&self, cables: &[PortId]) -> Vec<PortId> {
        // Port 0 stands for a whole switch.
        let switches = cables.iter().map(|&id| self.fabric.port(id).end_port().id());
        cables.iter().copied().chain(switches).collect()
    }

    /// A note of what the counters on the paths show of these kinds of trouble, if they show any.
    pub(super) fn counter_note(&self, layer: Layer, codes: &[Code], summary: &str) -> Option<Step> {
        let mut symptoms = Vec::new();
        for symptom in &self.report.symptoms {
            if self.path_ports.binary_search(&symptom.port).is_ok() && codes.contains(&symptom.code)
            {
                symptoms.push(symptom);
            }
        }
        let first = symptoms.first()?;
        let mut step = Step::new(layer, Outcome::Note, summary).action(action_for(first.code));
        for symptom in symptoms {
            step.evidence.push(symptom.line.clone());
        }
        Some(step)
    }
}
