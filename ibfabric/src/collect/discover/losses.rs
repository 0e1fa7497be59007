//! The requests lost beyond each cable.

use ibmad::wire::DrPath;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Discovery;
use super::plan::Want;
use crate::model::{Fabric, NodeId, PortId, Retries};

/// A route that loses more than one attempt in this many is lossy.
const LOSSY: u32 = 10;
/// A wave stops for new routes after this many requests were answered only on a retry. The number
/// doubles each time, as there may be no better route.
const FIRST_PAUSE: u32 = 16;

/// Each attempt is counted against the last port by which it left.
#[derive(Default)]
pub(super) struct Losses {
    /// By the port's index.
    answered: Vec<u16>,
    lost: FxHashMap<PortId, Lost>,
    /// The nodes that those were meant for.
    nodes: FxHashSet<NodeId>,
    /// The requests that were answered only on a retry.
    recovered: u32,
    pauses: u32,
}

struct Lost {
    attempts: u32,
    first_route: DrPath,
}

impl Losses {
    /// Whether the wave should end early, so that routes can change.
    #[inline]
    pub(super) fn wants_new_routes(&self) -> bool {
        self.recovered >> self.pauses >= FIRST_PAUSE
    }

    pub(super) fn end_wave(&mut self) {
        if self.wants_new_routes() {
            self.pauses += 1;
        }
    }

    /// Whether some device on a route answers only some requests.
    pub(super) fn is_lossy(&self, fabric: &Fabric, local: PortId, route: &DrPath) -> bool {
        for exit in fabric.port(local).exits(route) {
            let Some(lost) = self.lost.get(&exit.id()) else { continue };
            // One that has never answered is silent, which more attempts will not cure.
            let answered = self.answered(exit.id());
            if answered > 0 && lost.attempts * LOSSY > lost.attempts + answered {
                return true;
            }
        }
        false
    }

    pub(super) fn retries(&self, fabric: &Fabric) -> Vec<Retries> {
        let mut retries = Vec::new();
        for (&port, lost) in &self.lost {
            // The losses beyond a port with no known cable are its gap.
            if fabric.port(port).peer().is_some() {
                let answered = self.answered(port);
                retries.push(Retries {
                    port,
                    route: lost.first_route,
                    answered,
                    lost: lost.attempts,
                });
            }
        }
        retries
    }

    fn answered(&self, exit: PortId) -> u32 {
        self.answered.get(exit.index()).copied().unwrap_or(0).into()
    }
}

impl Discovery<'_> {
    /// Whether a route has a cable or a node that has lost a request.
    #[inline]
    pub(super) fn expects_loss(&self, route: &DrPath) -> bool {
        if self.losses.lost.is_empty() {
            return false;
        }
        for exit in self.fabric.port(self.local).exits(route) {
            if self.losses.lost.contains_key(&exit.id())
                || exit.peer().is_some_and(|far| self.losses.nodes.contains(&far.node().id()))
            {
                return true;
            }
        }
        false
    }

    /// Counts how a request ended, after `lost` attempts that got no answer.
    #[inline]
    pub(super) fn count_attempts(&mut self, asked: Want, is_answered: bool, lost: u8) {
        let last_exit = self.last_exit(asked).map_or(self.local, |exit| exit.id());
        if is_answered {
            let answered = &mut self.losses.answered;
            answered.resize(self.fabric.ports.len(), 0);
            answered[last_exit.index()] = answered[last_exit.index()].saturating_add(1);
        }
        if lost == 0 {
            return;
        }

        let route = self.route_by(Some(self.fabric.port(last_exit))).unwrap_or_default().path;
        let first = Lost { attempts: 0, first_route: route };
        self.losses.lost.entry(last_exit).or_insert(first).attempts += u32::from(lost);
        self.losses.nodes.extend(self.fabric.port(last_exit).peer().map(|far| far.node().id()));
        if is_answered {
            self.losses.recovered += 1;
        }
        // Any cable on the route may be the cause.
        for exit in self.fabric.port(self.local).exits(&route) {
            self.planner.add_trouble(exit);
        }
    }
}
