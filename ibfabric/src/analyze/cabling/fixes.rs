//! What a technician should do to make a fabric as planned, in as few steps as are plain to see.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::external_links;
use super::names::End;
use super::planned::{Cable, Planned};
use crate::Result;
use crate::analyze::Shape;
use crate::analyze::wording::two_ports;
use crate::model::{Node, NodeId, Plan, PlannedRate, Port, PortId};

pub(in crate::analyze) struct Comparison {
    pub(in crate::analyze) planned: usize,
    pub(in crate::analyze) matched: usize,
    pub(in crate::analyze) steps: Vec<Step>,
    pub(in crate::analyze) unchecked: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(in crate::analyze) struct Step {
    pub(in crate::analyze) kind: Kind,
    pub(in crate::analyze) message: String,
    pub(in crate::analyze) ports: Vec<PortId>,
    /// The hosts of adapters that are not on the fabric.
    pub(in crate::analyze) absent_hosts: Vec<String>,
    pub(in crate::analyze) rows: Vec<String>,
}

/// In the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::analyze) enum Kind {
    Exchange,
    Move,
    WrongDevice,
    Missing,
    WrongRate,
    Unplanned,
    Unchecked,
}

impl Kind {
    pub(in crate::analyze) fn code(self) -> &'static str {
        match self {
            Self::Exchange => "exchange",
            Self::Move => "move",
            Self::WrongDevice => "wrong-device",
            Self::Missing => "missing",
            Self::WrongRate => "wrong-rate",
            Self::Unplanned => "unplanned",
            Self::Unchecked => "unchecked",
        }
    }
}

impl Step {
    fn new<'a>(kind: Kind, message: String, ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        let ports = ports.into_iter().map(Port::id).collect();
        Self { kind, message, ports, absent_hosts: Vec::new(), rows: Vec::new() }
    }

    /// Adds a planned cable that it is about.
    fn about(mut self, cable: &Cable<'_>) -> Self {
        for end in &cable.ends {
            match end {
                End::Found(port) if !self.ports.contains(&port.id()) => self.ports.push(port.id()),
                End::Found(_) => {}
                End::Absent { host, .. } => self.absent_hosts.extend(host.clone()),
            }
        }
        self.rows.push(cable.row.clone());
        self
    }
}

/// A cable that is there, seen from one end.
#[derive(Clone, Copy)]
struct Found<'a> {
    /// The port by which the far end is known.
    far: Port<'a>,
    /// A plane of the near end that has link.
    plane: Port<'a>,
}

/// A comparison in progress. Each cable that is there is taken out by the step that accounts for
/// it.
struct Work<'s, 'a> {
    shape: &'s Shape<'a>,
    found: BTreeMap<PortId, Found<'a>>,
    /// All cables that are there, also those that were taken out.
    all: FxHashMap<PortId, Found<'a>>,
    /// The host of each adapter that has one by name.
    hosts: FxHashMap<NodeId, usize>,
    steps: Vec<Step>,
}

impl Comparison {
    pub(in crate::analyze) fn of(shape: &Shape<'_>, plan: &Plan) -> Result<Self> {
        let Planned { cables, boundary } = Planned::of(shape, plan)?;
        let mut work = Work::new(shape);

        let mut wrong: Vec<_> = cables.iter().collect();
        wrong.retain(|cable| !work.take_if_in_place(cable));
        let matched = cables.len() - wrong.len() - work.steps.len();
        // The surest explanations come first, so that they get the cables that they need.
        let mut wrong = work.take_exchanges(wrong);
        wrong.retain(|cable| !work.take_if_misplaced(cable));
        for cable in wrong {
            let step = work.of_absent(cable).about(cable);
            work.steps.push(step);
        }
        work.add_unplanned(&boundary);

        work.steps.sort_by_key(|step| step.kind);
        let (unchecked, steps) = work.steps.into_iter().partition(|it| it.kind == Kind::Unchecked);
        Ok(Self { planned: cables.len(), matched, steps, unchecked })
    }
}

/// A planned cable's ends, if both are on the fabric.
fn ports<'a>(cable: &Cable<'a>) -> Option<[Port<'a>; 2]> {
    match cable.ends {
        [End::Found(a), End::Found(b)] => Some([a, b]),
        _ => None,
    }
}

impl<'s, 'a> Work<'s, 'a> {
    fn new(shape: &'s Shape<'a>) -> Self {
        let mut found = BTreeMap::new();
        for plane in shape.fabric.ports().filter(|&port| !shape.planes.is_extra(port)) {
            if let Some(peer) = plane.peer() {
                let [near, far] = [plane, peer].map(|end| shape.planes.named(end));
                found.insert(near.id(), Found { far, plane });
            }
        }
        let mut hosts = FxHashMap::default();
        for (index, host) in shape.hosts().iter().enumerate().filter(|(_, it)| it.name.is_some()) {
            hosts.extend(host.adapters.iter().map(|adapter| (adapter.port.node().id(), index)));
        }
        let all = found.iter().map(|(&port, &cable)| (port, cable)).collect();
        Self { shape, found, all, hosts, steps: Vec::new() }
    }

    /// Where a port's cable leads, unless a step has accounted for that cable.
    fn far(&self, port: Port<'a>) -> Option<Port<'a>> {
        Some(self.found.get(&port.id())?.far)
    }

    fn take(&mut self, port: Port<'a>) {
        if let Some(cable) = self.found.remove(&port.id()) {
            self.found.remove(&cable.far.id());
        }
    }

    fn take_if_in_place(&mut self, cable: &Cable<'a>) -> bool {
        let Some([a, _]) = ports(cable).filter(|&[a, b]| self.far(a) == Some(b)) else {
            return false;
        };
        let plane = self.found[&a.id()].plane;
        self.take(a);
        if let Some(planned) = cable.rate
            && let Some(rate) = self.other_rate(plane, planned)
        {
            let [a, b] = &cable.ends;
            let message = format!("the cable {a} <-> {b} runs at {rate}, and should at {planned}");
            self.steps.push(Step::new(Kind::WrongRate, message, []).about(cable));
        }
        true
    }

    /// A cable's rate, if it is known and not the planned one.
    fn other_rate(&self, port: Port<'a>, planned: PlannedRate) -> Option<String> {
        let planes = self.shape.planes.all(port);
        let gbps: f64 = planes.iter().map(|plane| plane.nominal_gbps()).sum::<Option<_>>()?;
        let whole = self.shape.planes.rate(port);
        let is_as_planned = match planned {
            // A plan with a row for each plane has the rate of one.
            PlannedRate::Exact(rate) => {
                whole == Some(rate) || planes.iter().all(|plane| plane.rate() == Some(rate))
            }
            PlannedRate::Speed(speed) => planes.iter().all(|plane| plane.speed() == Some(speed)),
            PlannedRate::Gbps(planned) => planned == gbps,
        };
        match whole {
            _ if is_as_planned => None,
            Some(rate) => Some(rate.to_string()),
            None => Some(format!("{gbps} Gb/s")),
        }
    }

    /// Finds the pairs of cables that each have an end of the other. Returns the rest.
    fn take_exchanges<'c>(&mut self, wrong: Vec<&'c Cable<'a>>) -> Vec<&'c Cable<'a>> {
        // For each planned port, its cable and the port that it should lead to.
        let mut wanted = FxHashMap::default();
        for (index, cable) in wrong.iter().enumerate() {
            if let Some([a, b]) = ports(cable) {
                wanted.insert(a.id(), (index, b));
                wanted.insert(b.id(), (index, a));
            }
        }

        let mut exchanged = FxHashSet::default();
        for (index, cable) in wrong.iter().enumerate() {
            // The plan has a-b and c-d, and the fabric a-d and c-b.
            let Some([a, b]) = ports(cable) else { continue };
            let (Some(d), Some(c)) = (self.far(a), self.far(b)) else { continue };
            let Some(&(other, _)) = wanted.get(&c.id()).filter(|&&(_, far)| far == d) else {
                continue;
            };
            // Either pair of ends will do, so it is the pair that is closer together.
            let ends = if self.distance(a, c) <= self.distance(b, d) { [a, c] } else { [b, d] };
            let message = format!("exchange the cables at {}", two_ports(ends));
            self.steps
                .push(Step::new(Kind::Exchange, message, ends).about(cable).about(wrong[other]));
            self.take(a);
            self.take(b);
            exchanged.extend([index, other]);
        }

        let rest = wrong.into_iter().enumerate().filter(|(index, _)| !exchanged.contains(index));
        rest.map(|(_, cable)| cable).collect()
    }

    /// How far apart two ports are likely to be, as a rank.
    fn distance(&self, a: Port<'a>, b: Port<'a>) -> u8 {
        let [a, b] = [a, b].map(Port::node);
        let [host_a, host_b] = [a, b].map(|node| self.hosts.get(&node.id()));
        if a == b {
            0
        } else if a.shares_chassis_with(b) || (host_a.is_some() && host_a == host_b) {
            1
        } else if a.is_switch() && b.is_switch() {
            2
        } else {
            3
        }
    }

    /// Looks for the cable on one of its planned ports, with its other end in the wrong place.
    fn take_if_misplaced(&mut self, cable: &Cable<'a>) -> bool {
        let Some([a, b]) = ports(cable) else { return false };
        let mut moves = Vec::new();
        for [stays, to] in [[a, b], [b, a]] {
            if let Some(from) = self.far(stays) {
                moves.push([stays, from, to]);
            }
        }
        let nearest = moves.into_iter().min_by_key(|&[_, from, to]| self.distance(from, to));
        let Some([stays, from, to]) = nearest else { return false };

        let target = if from.node() == to.node() {
            format!("port {}", to.number_and_label())
        } else {
            to.to_string()
        };
        let mut message = format!("move the cable at {from} to {target}: it comes from {stays}");
        if let Some(other) = self.all.get(&to.id()) {
            message += &format!(". First unplug the one from {}", other.far);
        }
        self.take(stays);
        self.steps.push(Step::new(Kind::Move, message, [from]).about(cable));
        true
    }

    /// For a planned cable of which there is no sign.
    fn of_absent(&mut self, cable: &Cable<'a>) -> Step {
        let [a, b] = &cable.ends;
        let fabric = self.shape.fabric;
        let unchecked = |reason: &str| {
            Step::new(Kind::Unchecked, format!("cannot check {a} <-> {b}: {reason}"), [])
        };
        let missing =
            |note: String| Step::new(Kind::Missing, format!("connect {a} to {b}{note}"), []);

        match (a, b) {
            (End::Found(a), End::Found(b)) if a.hides_something() || b.hides_something() => {
                unchecked("nothing was seen behind the port")
            }
            (End::Found(_), End::Found(_)) => missing(String::new()),
            (End::Absent { .. }, End::Absent { .. }) => {
                if fabric.is_complete() && fabric.origin().max_hops.is_none() {
                    missing(": neither is on the fabric".into())
                } else {
                    unchecked("both may be in a part of the fabric that was not seen")
                }
            }
            (&End::Found(port), absent) | (absent, &End::Found(port)) => {
                let Some(far) = self.far(port) else {
                    // A topology file does not say which ports at its hop limit have link.
                    if port.hides_something() || fabric.origin().max_hops.is_some() {
                        return unchecked("nothing was seen behind the port");
                    }
                    return missing(format!(": {} is not on the fabric", absent.device()));
                };
                self.take(port);
                if self.is_anonymous(far.node()) {
                    return unchecked(&format!("it leads to {far}, with no name of its own"));
                }
                let message = format!(
                    "{port} leads to {far}, and should to {absent}, which is not on the fabric"
                );
                Step::new(Kind::WrongDevice, message, [far])
            }
        }
    }

    /// Whether a node could be any that the plan names.
    fn is_anonymous(&self, node: Node<'a>) -> bool {
        if node.is_host() {
            return !self.hosts.contains_key(&node.id());
        }
        !node.has_a_name() || self.shape.fabric.nodes_by_name(&node.name()).len() > 1
    }

    fn add_unplanned(&mut self, boundary: &FxHashSet<PortId>) {
        for link in external_links(self.shape.fabric, &self.shape.planes) {
            let [a, b] = link.ends().map(|end| self.shape.planes.named(end));
            let is_allowed = boundary.contains(&a.id()) || boundary.contains(&b.id());
            if self.far(a).is_some() && !is_allowed {
                let message = format!("the cable {a} <-> {b} is not in the plan");
                self.steps.push(Step::new(Kind::Unplanned, message, [a, b]));
            }
        }
    }
}
