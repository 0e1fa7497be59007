//! Sparing the ports that the local port may not talk to.
//!
//! A packet between two limited members of a partition is dropped, counted as a violation, and may
//! raise a trap. So a local port that is a limited member first reads the others' P_Keys.

use ibmad::wire::{PKey, PKeyBlock};
use ibmad::{Client, Request};

use super::plan::Plan;
use super::routes::Routes;
use crate::{NoReading, Result};

pub(super) fn spare_limited(client: &mut Client, plan: &mut Plan<'_>) -> Result<()> {
    let Some((local, own)) = plan.local.zip(client.pkey()?.filter(|own| !own.is_full())) else {
        return Ok(());
    };
    let fabric = plan.fabric;
    let others = plan.agents.iter_mut().filter(|it| it.lid.is_ok() && it.end != local.id());
    let others: Vec<_> = others.collect();
    let ends: Vec<_> = others.iter().map(|agent| fabric.port(agent.end)).collect();
    let routes = Routes::find(client, fabric, local, &ends, client.attempts())?;

    // Subnet managers put the default partition first. A port that does not show it is still asked.
    let ask = |(agent, end)| Some((agent, Request::get::<PKeyBlock>(routes.to(end)?, 0)));
    let (mut agents, requests): (Vec<_>, Vec<_>) =
        others.into_iter().zip(ends.iter().copied()).filter_map(ask).unzip();
    Ok(client.for_each(&requests, |index, outcome| {
        let has = |key| outcome.attribute::<PKeyBlock>().is_ok_and(|it| it.keys().contains(&key));
        if has(own) && !has(PKey(own.0 | 0x8000)) {
            agents[index].lid = Err(NoReading::Limited);
        }
    })?)
}
