//! Directed routes through a fabric that may have lost cables since it was discovered.
//!
//! Sending through a port that is down raises its error counters. So each port on the way is first
//! asked for its state, and routes go around those that are down.

use std::collections::BTreeMap;

use ibmad::wire::PortInfo;
use ibmad::{Client, Request};
use rustc_hash::FxHashMap;

use crate::model::{Paths, directed};
use crate::{DrPath, Fabric, PhysState, Port, PortId, Result};

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Up,
    Down,
    /// Its node did not answer.
    Unknown,
}

pub(super) struct Routes<'a> {
    fabric: &'a Fabric,
    paths: Paths,
    exits: FxHashMap<PortId, Exit>,
}

impl<'a> Routes<'a> {
    /// Finds a way to each of these end ports, over links that are up now.
    pub(super) fn find(
        client: &mut Client,
        local: Port<'a>,
        ends: &[Port<'a>],
        attempts: u8,
    ) -> Result<Self> {
        let (fabric, paths) = (local.fabric(), Paths::from_port(local));
        let mut routes = Self { fabric, paths, exits: FxHashMap::default() };
        loop {
            let untried: BTreeMap<_, _> =
                ends.iter().filter_map(|&end| routes.first_untried(end)).collect();
            if untried.is_empty() {
                return Ok(routes);
            }
            routes.try_exits(client, untried, attempts)?;
            routes.paths = Paths::over(local, |exit| routes.may_be_up(exit));
        }
    }

    /// The route to one of the end ports, if there is one.
    pub(super) fn to(&self, end: Port<'_>) -> Option<DrPath> {
        directed(&self.way_to(end)?)
    }

    /// Whether the cable that led to a CA's port is down.
    pub(super) fn is_unplugged(&self, end: Port<'_>) -> bool {
        end.peer().and_then(|exit| self.exits.get(&exit.id())) == Some(&Exit::Down)
    }

    fn may_be_up(&self, exit: Port<'_>) -> bool {
        self.exits.get(&exit.id()).is_none_or(|&state| state == Exit::Up)
    }

    /// The port by which each hop leaves.
    fn way_to<'p>(&self, end: Port<'p>) -> Option<Vec<Port<'p>>> {
        self.paths.to_port(end).filter(|way| way.last().is_none_or(|&last| self.may_be_up(last)))
    }

    /// The nearest port on the way whose state is not known, and the route to its node.
    fn first_untried(&self, end: Port<'_>) -> Option<(PortId, DrPath)> {
        let way = self.way_to(end)?;
        let hops = way.iter().position(|exit| !self.exits.contains_key(&exit.id()))?;
        Some((way[hops].id(), directed(&way[..hops])?))
    }

    fn try_exits(
        &mut self,
        client: &mut Client,
        untried: BTreeMap<PortId, DrPath>,
        attempts: u8,
    ) -> Result<()> {
        let ask = |(id, route)| {
            let exit = self.fabric.port(id);
            (exit, Request::get::<PortInfo>(route, exit.number().into()).attempts(attempts))
        };
        let (ports, requests): (Vec<_>, Vec<_>) = untried.into_iter().map(ask).unzip();
        Ok(client.for_each(&requests, |index, outcome| match outcome.attribute::<PortInfo>() {
            Ok(info) => {
                let is_up = info.phys_state() == PhysState::LinkUp;
                self.exits.insert(ports[index].id(), if is_up { Exit::Up } else { Exit::Down });
            }
            Err(_) => ports[index].node().ports().for_each(|exit| {
                self.exits.entry(exit.id()).or_insert(Exit::Unknown);
            }),
        })?)
    }
}
