//! Confirming by directed route that ports still have their LIDs.

use ibmad::engine::{Outcome, Queue, Traffic, Workload};
use ibmad::wire::{NodeInfo, PortInfo};
use ibmad::{Client, Failure, Request};
use rustc_hash::FxHashMap;

use super::plan::{Plan, lane};
use super::routes::Routes;
use crate::{Fabric, NoReading, Port, PortId, Result};

/// These ports have just answered at their LIDs, so silence is most likely loss.
const PATIENT: u8 = 3;

#[derive(Clone, Copy)]
enum Ask {
    Identity,
    Lid,
}

struct Inquiry<'a> {
    fabric: &'a Fabric,
    routes: Routes<'a>,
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
    let fabric = plan.fabric;
    let mut ends: Vec<_> = ends.into_iter().map(|id| fabric.port(id)).collect();
    ends.sort_unstable_by_key(|end| end.id());
    let Some(local) = plan.local.filter(|_| !ends.is_empty()) else {
        return Ok(ends.iter().map(|end| (end.id(), NoReading::Unconfirmed)).collect());
    };
    let attempts = client.attempts().saturating_mul(PATIENT);
    let routes = Routes::find(client, local, &ends, attempts)?;
    let reason = |end| match routes.is_unplugged(end) {
        true => NoReading::Moved,
        false => NoReading::Unconfirmed,
    };
    let denied = ends.iter().map(|&end| (end.id(), reason(end))).collect();
    let queue = ends.iter().map(|&end| (lane(end), (end.id(), Ask::Identity))).collect();
    let mut inquiry = Inquiry { fabric, routes, attempts, denied };
    client.run(&mut inquiry, queue)?;
    Ok(inquiry.denied)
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
        let route = self.routes.to(end)?;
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
