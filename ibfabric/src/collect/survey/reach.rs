//! Directed routes to what discovery found, around the cables that lose requests.

use ibmad::engine::Lane;
use ibmad::wire::{DrPath, SmpAttribute};
use ibmad::{Client, Request};
use rustc_hash::FxHashSet;

use crate::model::{Paths, directed};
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

/// The way to each port.
pub(in crate::collect) struct Reach {
    /// Each is used where those before it lead nowhere, or too far. Only the first is sound.
    choices: Vec<Paths>,
    /// Both ends of each cable that was found to lose requests.
    lossy: FxHashSet<PortId>,
}

impl Reach {
    /// Over sound cables wherever they lead, and over the others to what remains.
    pub(in crate::collect) fn new(fabric: &Fabric) -> Self {
        let (mut lossy, mut tested) = (FxHashSet::default(), FxHashSet::default());
        // A switch that is not reached over a sound cable may itself be what loses requests.
        let mut doubted = FxHashSet::default();
        for probe in fabric.sections.probes.iter().flatten() {
            match fabric.port(probe.port).peer().filter(|_| probe.is_lossy()) {
                Some(far) => {
                    lossy.extend([probe.port, far.id()]);
                    doubted.insert(far.node().id());
                }
                None => drop(tested.insert(probe.port)),
            }
        }

        let Self { mut choices, .. } = Self::over(fabric, |exit, far| {
            !lossy.contains(&exit.id())
                && (tested.contains(&exit.id()) || !doubted.contains(&far.id()))
        });
        if !lossy.is_empty() {
            choices.extend([choices[0].extended(fabric), Paths::from_port(local(fabric))]);
        }
        Self { choices, lossy }
    }

    /// Only over the cables that `allows` accepts, by their near end and their far node.
    pub(super) fn over(fabric: &Fabric, allows: impl Fn(Port<'_>, Node<'_>) -> bool) -> Self {
        let allows = |exit: Port| exit.peer().is_some_and(|far| allows(exit, far.node()));
        Self { choices: vec![Paths::over(local(fabric), allows)], lossy: FxHashSet::default() }
    }

    /// The way that ends by leaving a port.
    pub(super) fn beyond(&self, exit: Port<'_>) -> Option<Way> {
        self.best(|paths| paths.beyond(exit))
    }

    /// The way to a port. Each port of a CA is asked over its own cable.
    pub(in crate::collect) fn to(&self, port: Port<'_>) -> Option<Way> {
        self.best(|paths| paths.to_port(port))
    }

    fn best<'a>(&self, exits: impl Fn(&Paths) -> Option<Vec<Port<'a>>>) -> Option<Way> {
        self.choices.iter().enumerate().find_map(|(rank, paths)| {
            let exits = exits(paths)?;
            let is_shaky = rank > 0 || exits.iter().any(|exit| self.lossy.contains(&exit.id()));
            Some(Way { path: directed(&exits)?, is_shaky })
        })
    }
}

fn local(fabric: &Fabric) -> Port<'_> {
    fabric.local_port().expect("a discovered fabric has a local port")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Retries;
    use crate::testing::{FabricBuilder, port};

    #[test]
    fn a_lossy_cable_is_avoided_unless_the_way_around_is_too_long() {
        let mut builder = FabricBuilder::new();
        let ring: Vec<_> = (0..70).map(|n| builder.switch(&format!("s{n}"), 3)).collect();
        builder.host("local", ring[0], 3);
        (0..70).for_each(|n| _ = builder.cable((ring[n], 1), (ring[(n + 1) % 70], 2)));
        let mut fabric = builder.topology();
        let (port, route) = (port(&fabric, "s0", 1), DrPath::LOCAL);
        fabric.sections.probes = Some(vec![Retries { port, route, answered: 5, lost: 3 }]);

        let reach = Reach::new(&fabric);
        let way = |switch| {
            let way = reach.to(fabric.find(switch).unwrap().port(0).unwrap()).unwrap();
            (way.path.ports().len(), way.is_shaky)
        };
        assert_eq!(
            ["s69", "s8", "s7", "s1"].map(way),
            [(2, false), (63, false), (8, true), (2, true)]
        );
    }
}
