//! Confirming by directed route that ports still have their LIDs.

use ibmad::engine::{Outcome, Queue, Traffic, Workload};
use ibmad::wire::{NodeInfo, PortInfo};
use ibmad::{Client, Failure, Request};
use rustc_hash::FxHashMap;

use super::plan::{Plan, lane};
use crate::model::Paths;
use crate::{DrPath, Fabric, NoReading, Port, PortId, Result};

/// These ports have just answered at their LIDs, so silence is most likely loss.
const PATIENT: u8 = 3;

#[derive(Clone, Copy)]
enum Ask {
    Identity,
    Lid,
}

struct Inquiry<'a> {
    fabric: &'a Fabric,
    local: Port<'a>,
    paths: Paths,
    attempts: u8,
    /// Each port is here until it has been confirmed.
    denied: FxHashMap<PortId, NoReading>,
}

/// Those of the end ports that could not be confirmed, and why.
pub(super) fn confirm(
    client: &mut Client,
    plan: &Plan<'_>,
    ends: impl IntoIterator<Item = PortId>,
) -> Result<FxHashMap<PortId, NoReading>> {
    let denied: FxHashMap<_, _> = ends.into_iter().map(|id| (id, NoReading::Unconfirmed)).collect();
    let Some(local) = plan.local.filter(|_| !denied.is_empty()) else { return Ok(denied) };
    let fabric = plan.fabric;
    let queue = denied.keys().map(|&id| (lane(fabric.port(id)), (id, Ask::Identity))).collect();
    let (paths, attempts) =
        (Paths::from_port(fabric, local), client.attempts().saturating_mul(PATIENT));
    let mut inquiry = Inquiry { fabric, local, paths, attempts, denied };
    client.run(&mut inquiry, queue)?;
    Ok(inquiry.denied)
}

impl Inquiry<'_> {
    /// A CA's port is reached by its own cable.
    fn route(&self, end: Port<'_>) -> Option<DrPath> {
        let last = end.peer().filter(|_| end != self.local);
        let exits = self.paths.to_node(self.fabric, last.unwrap_or(end).node().id())?;
        exits.into_iter().chain(last).try_fold(DrPath::LOCAL, |path, exit| path.then(exit.number()))
    }
}

fn agrees(end: Port<'_>, ask: Ask, outcome: Outcome<'_>) -> Result<bool, Failure> {
    Ok(match ask {
        Ask::Identity => {
            let info: NodeInfo = outcome.attribute()?;
            info.node_guid() == end.node().guid()
                && (end.number() == 0 || info.local_port() == end.number())
        }
        Ask::Lid => Some(outcome.attribute::<PortInfo>()?.lid()) == end.lid(),
    })
}

impl Workload for Inquiry<'_> {
    type Task = (PortId, Ask);

    fn traffic(&self) -> Traffic {
        Traffic::Smp
    }

    fn request(&mut self, &(id, ask): &Self::Task) -> Option<Request> {
        let end = self.fabric.port(id);
        let route = self.route(end)?;
        let request = match ask {
            Ask::Identity => Request::get::<NodeInfo>(route, 0),
            Ask::Lid => Request::get::<PortInfo>(route, end.number().into()),
        };
        Some(request.attempts(self.attempts))
    }

    fn complete(&mut self, task: Self::Task, outcome: Outcome<'_>, queue: &mut Queue<Self::Task>) {
        let (id, ask) = task;
        let end = self.fabric.port(id);
        match (agrees(end, ask, outcome), ask) {
            (Ok(true), Ask::Identity) => queue.push_front(lane(end), (id, Ask::Lid)),
            (Ok(true), Ask::Lid) => drop(self.denied.remove(&id)),
            (Ok(false), _) => drop(self.denied.insert(id, NoReading::Moved)),
            (Err(_), _) => {}
        }
    }
}
