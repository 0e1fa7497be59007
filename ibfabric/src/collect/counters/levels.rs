//! The service level (SL) at which each agent is asked.
//!
//! The client's own nearly always does. But a fabric may drop it on some paths, so the subnet
//! administrator (SA) is asked for the path to an agent that stays silent.

use std::time::SystemTime;

use ibmad::Client;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::trust::is_recent;
use crate::Result;
use crate::collect::{Reporter, lanes};
use crate::model::{Port, PortKey, RouteKey};

#[derive(Default)]
pub(super) struct Levels {
    /// By end port, what the SA said.
    known: FxHashMap<PortKey, Level>,
    /// When the SA last failed to say.
    failed_at: Option<SystemTime>,
}

struct Level {
    /// `None` if it has no path.
    sl: Option<u8>,
    read_at: SystemTime,
}

impl Levels {
    /// `None` for the client's own.
    #[inline]
    pub(super) fn of(&self, end: Port<'_>) -> Option<u8> {
        if self.known.is_empty() { None } else { self.known.get(&PortKey::of(end))?.sl }
    }

    /// Asks for the paths to some of a plan's agents, unless it has of late. Returns the agents
    /// whose SL has changed by that.
    pub(super) fn revise(
        &mut self,
        client: &mut Client,
        progress: &mut Reporter,
        plan: &Plan<'_>,
        agents: &[usize],
    ) -> Result<Vec<usize>> {
        let now = client.time();
        let Some(local) = plan.local else { return Ok(Vec::new()) };
        let has_no_master = plan.fabric.managers().is_some() && plan.fabric.master().is_none();
        if has_no_master || self.failed_at.is_some_and(|time| is_recent(time, now)) {
            return Ok(Vec::new());
        }
        let (mut asked, mut routes) = (Vec::new(), Vec::new());
        for &agent in agents {
            let known = self.known.get(&PortKey::of(plan.end(agent)));
            if let Ok(lid) = plan.agents[agent].lid
                && !known.is_some_and(|level| is_recent(level.read_at, now))
            {
                asked.push(agent);
                routes.push(RouteKey { source: local.id(), lid });
            }
        }
        let sls = lanes::ask_for_sls(client, progress, plan.fabric, &routes)?;

        let mut changed = Vec::new();
        for (agent, route) in asked.into_iter().zip(routes) {
            let Some(&Ok(sl)) = sls.get(&route) else {
                self.failed_at = Some(client.time());
                continue;
            };
            let end = plan.end(agent);
            let before = self.of(end).unwrap_or(client.sl());
            if let Some(sl) = sl.filter(|&sl| sl != before) {
                tracing::debug!("{end} is asked at SL {sl} from now on, which its path has");
                changed.push(agent);
            }
            self.known.insert(PortKey::of(end), Level { sl, read_at: now });
        }
        Ok(changed)
    }
}
