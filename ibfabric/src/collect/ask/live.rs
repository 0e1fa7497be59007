//! Directed routes through a fabric that may have lost cables since it was discovered.
//!
//! Sending through a port that is down raises its error counters. So each port on a route is first
//! asked for its state, and routes go around those that are down.

use std::collections::BTreeSet;

use ibmad::Client;
use ibmad::wire::{PhysState, PortInfo};
use rustc_hash::FxHashMap;

use super::{Get, Patience, Planner, Target, get_each};
use crate::Result;
use crate::model::{Port, PortId};

#[derive(Clone, Copy, PartialEq)]
enum LinkState {
    Up,
    Down,
    /// Its node did not answer.
    Unknown,
}

pub(in crate::collect) struct LiveRoutes {
    /// Its routes to the ports that were asked for use only links that are up.
    pub(in crate::collect) planner: Planner,
    states: FxHashMap<PortId, LinkState>,
}

impl LiveRoutes {
    /// Finds a route to each of these end ports that can still be reached.
    pub(in crate::collect) fn find(
        client: &mut Client,
        local: Port<'_>,
        ends: &[Port<'_>],
        patience: Patience,
    ) -> Result<Self> {
        let fabric = local.fabric();
        let mut routes =
            Self { planner: Planner::around_losses(local), states: FxHashMap::default() };
        // Each round goes one hop further out.
        loop {
            let mut untried = BTreeSet::new();
            for &end in ends {
                untried.extend(routes.first_untried(local, end));
            }
            if untried.is_empty() {
                return Ok(routes);
            }

            let mut gets = Vec::new();
            for exit in untried {
                let exit = fabric.port(exit);
                gets.push(Get::new(exit, exit.number().into()).patience(patience));
            }
            let answers = get_each::<PortInfo>(client, &routes.planner, &gets)?;
            for (&exit, answer) in &answers {
                if let Ok(info) = answer {
                    let is_up = info.phys_state() == PhysState::LinkUp;
                    routes.note(exit, if is_up { LinkState::Up } else { LinkState::Down });
                }
            }
            // A node that does not answer for one port is not waited for again.
            for (&exit, answer) in &answers {
                if answer.is_err() {
                    for port in fabric.port(exit).node().ports() {
                        routes.note(port.id(), LinkState::Unknown);
                    }
                }
            }
            routes.planner.replan(fabric);
        }
    }

    /// Whether the cable that led to a CA's port is down.
    pub(in crate::collect) fn is_unplugged(&self, end: Port<'_>) -> bool {
        let Some(exit) = end.peer() else { return false };
        self.states.get(&exit.id()) == Some(&LinkState::Down)
    }

    /// The ports on the routes that were down, or whose nodes did not answer.
    pub(in crate::collect) fn failed_exits(&self) -> impl Iterator<Item = PortId> {
        self.states.iter().filter(|&(_, &state)| state != LinkState::Up).map(|(&exit, _)| exit)
    }

    /// The first word on a port stands.
    fn note(&mut self, exit: PortId, state: LinkState) {
        let state = *self.states.entry(exit).or_insert(state);
        if state != LinkState::Up {
            self.planner.close(exit);
        }
    }

    /// The nearest port on the route whose state is not known.
    fn first_untried(&self, local: Port<'_>, end: Port<'_>) -> Option<PortId> {
        let route = self.planner.route(Target::Port(end))?;
        let mut exits = local.exits(&route.path).into_iter().map(Port::id);
        exits.find(|exit| !self.states.contains_key(exit))
    }
}
