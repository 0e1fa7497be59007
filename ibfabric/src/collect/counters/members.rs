//! Sparing the ports that the local port may not talk to.
//!
//! A packet between two limited members of a partition is dropped, counted as a violation, and may
//! raise a trap. So a local port that is a limited member first reads the others' P_Keys.

use std::time::SystemTime;

use ibmad::Client;
use ibmad::wire::{PKey, PKeyBlock};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::trust::is_recent;
use crate::Result;
use crate::collect::ask::{Get, LiveRoutes, Patience, get_each};
use crate::model::{NoReading, Port, PortKey};

const FULL_MEMBERSHIP: u16 = 0x8000;

#[derive(Default)]
pub(super) struct Members {
    /// By end port.
    known: FxHashMap<PortKey, FirstKeys>,
}

/// The first block of a P_Key table, where subnet managers put the default partition.
struct FirstKeys {
    block: PKeyBlock,
    read_at: SystemTime,
}

impl Members {
    /// Takes the limited members out of a plan. A port that does not show its key is still asked.
    pub(super) fn spare_limited(&mut self, client: &mut Client, plan: &mut Plan<'_>) -> Result<()> {
        let (Some(local), Some(own_key)) = (plan.local, client.pkey()) else { return Ok(()) };
        if own_key.is_full() {
            return Ok(());
        }
        let mut others = Vec::new();
        for agent in &plan.agents {
            if agent.lid.is_ok() && agent.end != local.id() {
                others.push(plan.fabric.port(agent.end));
            }
        }
        self.refresh(client, local, others)?;

        for agent in &mut plan.agents {
            let end = plan.fabric.port(agent.end);
            if agent.lid.is_ok() && end != local && self.is_limited(end, own_key) {
                agent.lid = Err(NoReading::Limited);
            }
        }
        Ok(())
    }

    fn is_limited(&self, end: Port<'_>, limited_key: PKey) -> bool {
        let Some(known) = self.known.get(&PortKey::of(end)) else { return false };
        let keys = known.block.keys();
        keys.contains(&limited_key) && !keys.contains(&PKey(limited_key.0 | FULL_MEMBERSHIP))
    }

    /// Reads the keys of those end ports whose keys have not been read of late.
    fn refresh(
        &mut self,
        client: &mut Client,
        local: Port<'_>,
        mut ends: Vec<Port<'_>>,
    ) -> Result<()> {
        let now = client.time();
        self.known.retain(|_, keys| is_recent(keys.read_at, now));
        ends.retain(|&end| !self.known.contains_key(&PortKey::of(end)));
        let routes = LiveRoutes::find(client, local, &ends, Patience::Usual)?;

        let gets: Vec<_> = ends.iter().map(|&end| Get::new(end, 0)).collect();
        for (end, answer) in get_each::<PKeyBlock>(client, &routes.planner, &gets)? {
            if let Ok(block) = answer {
                let key = PortKey::of(local.fabric().port(end));
                self.known.insert(key, FirstKeys { block, read_at: now });
            }
        }
        Ok(())
    }
}
