//! Discovery by directed route, which needs no subnet manager.
//!
//! It runs in waves. A wave asks for all that is still unknown, and for whatever the answers lead
//! to, so on a healthy fabric there is one. Between waves, routes move away from cables that lost
//! requests, and doubtful identities are settled.
//!
//! | File | Job |
//! |---|---|
//! | `plan` | What is still to be asked |
//! | `wave` | Asking it, and what to do with each answer |
//! | `claims` | Turning a probe's answer into a cable or a new node |
//! | `duplicates` | Telling two nodes with one GUID from one node whose links changed |
//! | `losses` | The requests lost beyond each cable |
//! | `setbacks` | When to try again, and the gaps that remain |
//! | `again` | Starting from what an earlier discovery found |

mod again;
mod claims;
mod duplicates;
mod losses;
mod plan;
mod setbacks;
mod wave;

#[cfg(test)]
mod tests;

use std::time::SystemTime;

use ibmad::umad::LocalPort;
use ibmad::wire::{NodeInfo, PhysState};
use ibmad::{Client, Failure};
use rustc_hash::FxHashSet;

use super::ask::{DirectedRoute, Patience, Planner, Routing, ask, get_one};
use super::{Reporter, Sender};
use crate::model::{Fabric, Origin, PortId};
use crate::{Error, Result};
pub(crate) use again::explore_again;
use claims::Claims;
pub(super) use claims::{is_possible, is_possible_of_local_node};
use losses::Losses;
use setbacks::Setbacks;
pub(super) use wave::{may_be_fdr10, may_hide_speeds, with_speeds};

/// How to discover.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DiscoverOptions {
    max_hops: Option<u8>,
    both_ends: bool,
}

impl DiscoverOptions {
    /// Finds only the nodes within this many cables of the local port.
    pub fn max_hops(self, hops: u8) -> Self {
        Self { max_hops: Some(hops), ..self }
    }

    /// With `true`, probes each cable between switches from both ends, and asks each CA twice who
    /// it is. That costs a quarter more SMPs, and is sure to show nodes that share a GUID. By
    /// default it is done only after a sign of them.
    pub fn both_ends(self, both_ends: bool) -> Self {
        Self { both_ends, ..self }
    }
}

/// Finds every node and cable. What does not answer becomes a gap.
pub(crate) fn discover(sender: &mut Sender, options: &DiscoverOptions) -> Result<Fabric> {
    let Sender { client, progress } = sender;
    let time = client.time();
    let local = client.local_port()?;
    let mut discovery = Discovery::start(client, options, progress)?;
    discovery.run(client)?;
    if discovery.has_conflict {
        tracing::debug!("two answers conflict: starting again, from both ends of each cable");
        drop(discovery);
        return discover(sender, &options.clone().both_ends(true));
    }

    // A switch's port 0 has no cable, so its physical state says nothing.
    let port = discovery.fabric.port(discovery.local);
    if port.number() != 0 && port.phys_state().is_some_and(|state| state != PhysState::LinkUp) {
        return Err(Error::NoLink(local.to_string()));
    }

    let origin = origin_of(client, &local, discovery.local, time, options);
    let mut fabric = discovery.into_fabric(origin);
    for other in client.other_ports() {
        if leads_elsewhere(other, &local, &fabric) {
            fabric.origin.other_subnets.push(other.to_string());
        }
    }
    Ok(fabric)
}

pub(super) fn origin_of(
    client: &Client,
    local: &LocalPort,
    port: PortId,
    began: SystemTime,
    options: &DiscoverOptions,
) -> Origin {
    Origin {
        port: Some(port),
        device: Some(local.device.clone()),
        host: if client.is_simulated() { None } else { host_name() },
        time: Some(began),
        simulated: client.is_simulated(),
        both_ends: options.both_ends,
        max_hops: options.max_hops,
        other_subnets: Vec::new(),
    }
}

/// Whether another port of this host is sure to be in another subnet than the one that was used.
fn leads_elsewhere(other: &LocalPort, local: &LocalPort, fabric: &Fabric) -> bool {
    if fabric.nodes_by_guid(other.gid.guid()).len() > 0 {
        return false;
    }
    is_other_subnet(other, local) || (fabric.is_complete() && fabric.origin.max_hops.is_none())
}

/// Whether two local ports say so themselves. Two subnets may well have the same prefix, and their
/// managers the same LID.
pub(super) fn is_other_subnet(other: &LocalPort, local: &LocalPort) -> bool {
    let subnet = |port: &LocalPort| (port.gid.prefix(), port.sm_lid);
    other.is_routed() && local.is_routed() && subnet(other) != subnet(local)
}

/// The name of the machine that this runs on, unless a container hides it.
pub(super) fn host_name() -> Option<String> {
    Some(std::fs::read_to_string("/proc/sys/kernel/hostname").ok()?.trim().into())
}

struct Discovery<'a> {
    options: &'a DiscoverOptions,
    progress: &'a mut Reporter,
    fabric: Fabric,
    local: PortId,
    planner: Planner,
    claims: Claims,
    losses: Losses,
    setbacks: Setbacks,
    has_m_key_per_port: bool,
    /// The ports that have answered when asked for their extended speeds.
    speeds_read: FxHashSet<PortId>,
    /// Two answers disagree, and cables are being probed from one end only.
    has_conflict: bool,
}

impl<'a> Discovery<'a> {
    fn start(
        client: &mut Client,
        options: &'a DiscoverOptions,
        progress: &'a mut Reporter,
    ) -> Result<Self> {
        let info = local_node(client)?;
        let mut fabric = Fabric::empty();
        let arrival = Claims::default().add_node(&mut fabric, info);
        let local = fabric.port(arrival.expect("one node is within the limits")).end_port().id();
        progress.report("nodes found", 1, None);
        Ok(Self::resume(client, options, progress, fabric, local))
    }

    /// Takes what is in `fabric` as known.
    fn resume(
        client: &Client,
        options: &'a DiscoverOptions,
        progress: &'a mut Reporter,
        fabric: Fabric,
        local: PortId,
    ) -> Self {
        let mut planner = Planner::new(fabric.port(local));
        if options.max_hops.is_some() {
            planner.forbid_detours();
        }
        Self {
            options,
            progress,
            local,
            planner,
            claims: Claims::of(&fabric),
            fabric,
            losses: Losses::default(),
            setbacks: Setbacks::new(client.attempts()),
            has_m_key_per_port: client.has_m_key_per_port(),
            speeds_read: FxHashSet::default(),
            has_conflict: false,
        }
    }

    fn into_fabric(self, origin: Origin) -> Fabric {
        let gaps = self.gaps();
        let mut fabric = self.fabric;
        fabric.gaps = gaps;
        fabric.retries = self.losses.retries(&fabric);
        fabric.origin = origin;
        fabric.finish()
    }

    fn run(&mut self, client: &mut Client) -> Result<()> {
        loop {
            self.setbacks.begin_wave();
            let queue = self.plan_wave();
            if !queue.is_empty() {
                ask(client, Routing::Directed, self, queue)?;
            } else if !self.claims.pending.is_empty() {
                self.settle_claims(client)?;
            } else {
                return Ok(());
            }
            if self.has_conflict {
                return Ok(());
            }
            self.losses.end_wave();
            self.planner.replan(&self.fabric);
        }
    }
}

/// Nothing can be found without this answer, so it is asked for again whatever went wrong. But no
/// cable can lose it, so silence is most likely a wrong M_Key, of which each use sends a trap.
fn local_node(client: &mut Client) -> Result<NodeInfo> {
    let mut last_failure = Failure::Garbled;
    let mut silences = 0;
    for _ in 0..Patience::Utmost.factor() {
        match get_one::<NodeInfo>(client, &DirectedRoute::default(), 0, Patience::Usual)? {
            Ok(info) if is_possible_of_local_node(&info) => return Ok(info),
            Ok(_) => last_failure = Failure::Garbled,
            Err(failure) => last_failure = failure,
        }
        silences += u8::from(last_failure == Failure::Timeout);
        if silences == Patience::SecondTry.factor() {
            break;
        }
    }
    Err(Error::Invalid(format!(
        "{} does not say who it is: {last_failure}. If the fabric has an M_Key, give it.",
        client.local_port()?
    )))
}
