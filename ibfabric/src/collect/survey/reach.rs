//! Directed routes to what discovery found, around the cables that lose requests.

use std::collections::VecDeque;

use ibmad::engine::Lane;
use ibmad::wire::{DrPath, SmpAttribute};
use ibmad::{Client, Request};
use rustc_hash::FxHashSet;

use crate::{Cause, Fabric, Node, Port, PortId, Result};

/// A multiple of the client's attempts: a route that answers half the time fails 27 once in 10^8.
pub(in crate::collect) const PATIENT: u8 = 9;

/// A directed route, and whether it may lose requests.
#[derive(Clone, Copy)]
pub(in crate::collect) struct Way {
    pub(super) path: DrPath,
    pub(super) is_shaky: bool,
}

impl Way {
    pub(super) fn request<A: SmpAttribute>(self, modifier: u32, attempts: u8) -> Request {
        let factor = if self.is_shaky { PATIENT } else { 1 };
        Request::get::<A>(self.path, modifier).attempts(attempts.saturating_mul(factor))
    }

    pub(in crate::collect) fn get<A: SmpAttribute>(
        self,
        client: &mut Client,
        modifier: u32,
    ) -> Result<Result<A, Cause>> {
        let mut answer = Err(ibmad::Failure::Timeout);
        let request = self.request::<A>(modifier, client.attempts());
        client.for_each(&[request], |_, outcome| answer = outcome.attribute())?;
        Ok(answer.map_err(Cause::from))
    }
}

pub(super) fn lane(node: Node<'_>) -> Lane {
    Lane(node.id().index() as u64)
}

/// The way to each switch.
pub(in crate::collect) struct Reach<'a> {
    local: Port<'a>,
    switches: Vec<Option<Way>>,
    /// Both ends of each cable that was found to lose requests.
    lossy: FxHashSet<PortId>,
}

impl<'a> Reach<'a> {
    /// Over sound cables wherever they lead, and over the others to what remains.
    pub(in crate::collect) fn new(fabric: &'a Fabric) -> Self {
        let lossy = fabric.survey.probes.iter().flatten().filter(|probe| probe.is_lossy());
        let ends =
            lossy.filter_map(|probe| fabric.port(probe.port).link()).flat_map(|it| it.ends());
        let lossy: FxHashSet<_> = ends.map(Port::id).collect();
        // A switch that is not reached over a sound cable may itself be what loses requests.
        let tested = fabric.survey.probes.iter().flatten().filter(|probe| !probe.is_lossy());
        let tested: FxHashSet<_> = tested.map(|probe| probe.port).collect();
        let doubted = fabric.survey.probes.iter().flatten().filter(|probe| probe.is_lossy());
        let doubted: FxHashSet<_> =
            doubted.filter_map(|probe| Some(fabric.port(probe.port).peer()?.node().id())).collect();

        let mut reach = Self::over(fabric, |exit, far| {
            !lossy.contains(&exit.id())
                && (tested.contains(&exit.id()) || !doubted.contains(&far.id()))
        });
        reach.spread(fabric, true, |_, _| true);
        Self { lossy, ..reach }
    }

    /// Only over the cables that `allows` accepts, by their near end and their far switch.
    pub(super) fn over(fabric: &'a Fabric, allows: impl Fn(Port<'a>, Node<'a>) -> bool) -> Self {
        let local = fabric.local_port().expect("a discovered fabric has a local port");
        let switches = vec![None; fabric.nodes().len()];
        let mut reach = Self { local, switches, lossy: FxHashSet::default() };
        reach.spread(fabric, false, allows);
        reach
    }

    fn spread(
        &mut self,
        fabric: &'a Fabric,
        is_shaky: bool,
        allows: impl Fn(Port<'a>, Node<'a>) -> bool,
    ) {
        let mut line: VecDeque<_> = fabric.ports().filter(|&it| self.near(it).is_some()).collect();
        while let Some(exit) = line.pop_front() {
            if let Some(far) = exit.peer().map(Port::node)
                && let Some(entrance) = far.port(0)
                && self.near(entrance).is_none()
                && allows(exit, far)
                && let Some(way) = self.beyond(exit)
            {
                self.switches[far.id().index()] = Some(Way { is_shaky, ..way });
                line.extend(far.ports());
            }
        }
    }

    /// The way to a port's node, if a request can go on by that port.
    fn near(&self, exit: Port<'_>) -> Option<Way> {
        match exit.end_port().id() == self.local.id() {
            true => Some(Way { path: DrPath::LOCAL, is_shaky: false }),
            false => self.switches[exit.node().id().index()],
        }
    }

    /// The way that ends by leaving a port.
    pub(super) fn beyond(&self, exit: Port<'_>) -> Option<Way> {
        let near = self.near(exit)?;
        let is_shaky = near.is_shaky || self.lossy.contains(&exit.id());
        Some(Way { path: near.path.then(exit.number())?, is_shaky })
    }

    /// The way to a port. Each port of a CA is asked over its own cable.
    pub(in crate::collect) fn to(&self, port: Port<'_>) -> Option<Way> {
        self.near(port).or_else(|| self.beyond(port.peer().filter(|_| !port.node().is_switch())?))
    }
}
