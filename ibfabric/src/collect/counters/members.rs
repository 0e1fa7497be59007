//! Sparing the ports that the local port may not talk to.
//!
//! A packet between two limited members of a partition is dropped, counted as a violation, and may
//! raise a trap. So a local port that is a limited member first reads the others' P_Keys.

use std::time::SystemTime;

use ibmad::wire::{PKey, PKeyBlock};
use ibmad::{Client, Request};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::routes::Routes;
use super::trust::is_recent;
use crate::model::PortKey;
use crate::{NoReading, Port, Result};

/// The first block of each end port's P_Key table, and when it was read. Subnet managers put the
/// default partition first.
#[derive(Default)]
pub(super) struct Members(FxHashMap<PortKey, (PKeyBlock, SystemTime)>);

impl Members {
    /// Takes the limited members out of a plan. A port that does not show its key is still asked.
    pub(super) fn spare_limited(&mut self, client: &mut Client, plan: &mut Plan<'_>) -> Result<()> {
        let Some((local, own)) = plan.local.zip(client.pkey().filter(|own| !own.is_full())) else {
            return Ok(());
        };
        let fabric = plan.fabric;
        let others = plan.agents.iter_mut().filter(|it| it.lid.is_ok() && it.end != local.id());
        let others: Vec<_> = others.map(|agent| (fabric.port(agent.end), agent)).collect();
        self.read(client, local, others.iter().map(|&(end, _)| end))?;

        for (end, agent) in others {
            let has =
                |key| self.0.get(&PortKey::of(end)).is_some_and(|it| it.0.keys().contains(&key));
            if has(own) && !has(PKey(own.0 | 0x8000)) {
                agent.lid = Err(NoReading::Limited);
            }
        }
        Ok(())
    }

    /// Reads the blocks that have not been read of late.
    fn read<'a>(
        &mut self,
        client: &mut Client,
        local: Port<'a>,
        ends: impl Iterator<Item = Port<'a>>,
    ) -> Result<()> {
        let now = client.time();
        self.0.retain(|_, &mut (_, time)| is_recent(time, now));
        let ends: Vec<_> = ends.filter(|&end| !self.0.contains_key(&PortKey::of(end))).collect();
        let routes = Routes::find(client, local, &ends, client.attempts())?;

        let ask = |end| Some((PortKey::of(end), Request::get::<PKeyBlock>(routes.to(end)?, 0)));
        let (places, requests): (Vec<_>, Vec<_>) = ends.into_iter().filter_map(ask).unzip();
        Ok(client.for_each(&requests, |index, outcome| {
            self.0.extend(outcome.attribute().ok().map(|block| (places[index], (block, now))));
        })?)
    }
}
