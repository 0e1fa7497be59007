//! Discovery by directed route, which needs no subnet manager.
//!
//! It runs in waves. A wave asks for all that is still unknown, and for whatever the answers lead
//! to, so on a healthy fabric there is one. Between waves, routes move away from cables that lost
//! requests, and doubtful identities are settled.
//!
//! | File | Job |
//! |---|---|
//! | `wave` | What to ask, and what to do with each answer |
//! | `claims` | Turning a probe's answer into a cable or a new node |
//! | `twins` | Telling two nodes with one GUID from one node whose links changed |
//! | `routes` | The route to each node, and the losses on it |
//! | `setbacks` | How often to try again, and the gaps that remain |

mod claims;
mod routes;
mod setbacks;
mod twins;
mod wave;

#[cfg(test)]
mod tests;

use ibmad::wire::{DrPath, NodeInfo, PhysState};
use ibmad::{Client, Failure};

use super::Scanner;
use super::scanner::Reporter;
use crate::{Error, Fabric, Origin, PortId, Result};
use claims::Claims;
use routes::Routes;
use setbacks::Setbacks;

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

impl Scanner {
    /// Finds every node and cable. What does not answer becomes a [gap](Fabric::gaps).
    pub fn discover(&mut self) -> Result<Fabric> {
        self.discover_with(&DiscoverOptions::default())
    }

    /// Like [`discover`](Self::discover), with options.
    pub fn discover_with(&mut self, options: &DiscoverOptions) -> Result<Fabric> {
        let time = self.client.time();
        let local = self.client.local_port()?;
        let mut discovery = Discovery::start(&mut self.client, options, &mut self.progress)?;
        discovery.run(&mut self.client)?;
        if discovery.conflict {
            tracing::debug!("two answers conflict: starting again, from both ends of each cable");
            drop(discovery);
            return self.discover_with(&options.clone().both_ends(true));
        }

        let port = discovery.fabric.port(discovery.local);
        if port.number() != 0 && port.phys_state().is_some_and(|state| state != PhysState::LinkUp) {
            return Err(Error::NoLink(local.to_string()));
        }
        let origin = Origin {
            port: Some(discovery.local),
            device: Some(local.device),
            time: Some(time),
            simulated: self.client.is_simulated(),
            both_ends: options.both_ends,
            max_hops: options.max_hops,
        };
        let mut fabric = discovery.into_fabric();
        fabric.origin = origin;
        let fabric = fabric.finish().with_names(self.names.clone());
        fabric.gaps().iter().for_each(|gap| tracing::debug!("gap: {}", gap.describe(&fabric)));
        Ok(fabric)
    }
}

struct Discovery<'a> {
    options: &'a DiscoverOptions,
    progress: &'a mut Reporter,
    fabric: Fabric,
    local: PortId,
    claims: Claims,
    routes: Routes,
    setbacks: Setbacks,
    /// Two answers disagree, and cables are being probed from one end only.
    conflict: bool,
}

impl<'a> Discovery<'a> {
    fn start(
        client: &mut Client,
        options: &'a DiscoverOptions,
        progress: &'a mut Reporter,
    ) -> Result<Self> {
        let setbacks = Setbacks::new(client.attempts());
        let info = local_node(client, setbacks.patience())?;
        let mut discovery = Self {
            options,
            progress,
            fabric: Fabric::empty(),
            local: PortId::new(0),
            claims: Claims::default(),
            routes: Routes::default(),
            setbacks,
            conflict: false,
        };
        let arrival = discovery.add_node(info, None).expect("one node is within the limits");
        discovery.local = discovery.fabric.port(arrival).end_port().id();
        Ok(discovery)
    }

    fn run(&mut self, client: &mut Client) -> Result<()> {
        loop {
            let queue = self.plan();
            if !queue.is_empty() {
                client.run(self, queue)?;
            } else if !self.settle_doubts(client)? {
                return Ok(());
            }
            if self.conflict {
                return Ok(());
            }
            self.routes.recompute(&self.fabric, self.local, self.options.max_hops.is_none());
        }
    }

    fn into_fabric(mut self) -> Fabric {
        self.fabric.gaps = self.gaps();
        self.fabric.retries = self.routes.retries(&self.fabric);
        self.fabric
    }
}

/// Nothing can be found without this answer, so it is worth many attempts.
fn local_node(client: &mut Client, attempts: u8) -> Result<NodeInfo> {
    let mut failure = Failure::Garbled;
    for _ in 0..attempts.div_ceil(client.attempts()) {
        match client.get::<NodeInfo>(DrPath::LOCAL, 0) {
            Ok(info) if claims::is_possible(&info, true) => return Ok(info),
            Ok(_) => failure = Failure::Garbled,
            Err(error) => failure = error.failure().ok_or(error)?,
        }
    }
    Err(Error::Invalid(format!(
        "{} does not say who it is: {failure}. If the fabric has an M_Key, give it.",
        client.local_port()?
    )))
}
