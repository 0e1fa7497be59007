//! Telling two nodes with one GUID from one node whose links changed.
//!
//! A cable has one far end. So to learn whether the device behind a port is a known node, go in by
//! that port and look at a cable which the known node is sure to have: its witness.

use ibmad::wire::{DrPath, NodeInfo, PhysState, PortInfo, SmpAttribute};
use ibmad::{Client, Failure, Request};

use super::Discovery;
use super::claims::{Place, claimed_place, is_possible, place};
use super::wave::Want;
use crate::{Cause, Error, Node, NodeId, Port, PortId, Result};

/// A link that flaps at the wrong moment could fake one look, so a twin takes several.
const LOOKS: usize = 3;
/// A whole batch of cards can have one GUID. Comparing each with all would take quadratic time.
const MOST_COMPARED: usize = 16;

/// Why a claim was not settled.
enum Stop {
    Gap(Cause),
    Fatal(Error),
}

impl Discovery<'_> {
    /// Settles the waiting claims, up to the first that adds a node: exploring that one will
    /// answer others. Returns whether there were any.
    pub(super) fn settle_doubts(&mut self, client: &mut Client) -> Result<bool> {
        let any = !self.claims.pending.is_empty();
        let nodes = self.fabric.nodes.len();
        while self.fabric.nodes.len() == nodes
            && let Some((near, claim)) = self.claims.pending.pop_first()
        {
            let want = Want::Neighbor(near);
            match self.settle(client, near, claim) {
                Ok(()) => {}
                Err(Stop::Gap(cause)) => self.fail(want, cause, self.setbacks.attempts(want)),
                Err(Stop::Fatal(error)) => return Err(error),
            }
        }
        Ok(any)
    }

    fn settle(&mut self, client: &mut Client, near: PortId, claim: NodeInfo) -> Result<(), Stop> {
        let Some(node) = self.identify(client, near, &claim)? else {
            tracing::debug!("a second node has the GUID {}", claim.node_guid());
            return self.add_node(claim, Some(near)).map(drop).map_err(Stop::Gap);
        };
        let far = self.free_port(node, &claim).ok_or(Stop::Gap(Cause::Changed))?;
        let (far, was_down) = (far.id(), !far.has_link());
        if was_down {
            self.fabric.port_mut(far).info = None;
        }
        self.connect(near, far, &claim);
        Ok(())
    }

    /// The known node that made a claim, or `None` if it is a new one.
    fn identify(
        &self,
        client: &mut Client,
        near: PortId,
        claim: &NodeInfo,
    ) -> Result<Option<NodeId>, Stop> {
        let mut looker = Looker { discovery: self, client };
        for _ in 0..LOOKS {
            let mut alike = Vec::new();
            for node in self.claims.nodes_with(claim.node_guid()).take(MOST_COMPARED) {
                if looker.is_behind(near, claim, self.fabric.node(node))? {
                    alike.push(node);
                }
            }
            // Of several CAs with one GUID, a cable belongs to one whose port is free.
            let free = alike.iter().find(|&&node| self.free_port(node, claim).is_some());
            if let Some(&node) = free.or(alike.first()) {
                return Ok(Some(node));
            }
            looker.expect(near, claimed_place(claim))?;
        }
        Ok(None)
    }
}

/// Sends the few requests that settle a claim, one at a time.
struct Looker<'a, 'b> {
    discovery: &'a Discovery<'b>,
    client: &'a mut Client,
}

impl Looker<'_, '_> {
    /// Whether `node` is the device behind `near`.
    fn is_behind(&mut self, near: PortId, claim: &NodeInfo, node: Node<'_>) -> Result<bool, Stop> {
        if (node.kind(), node.num_ports()) != (claim.kind(), claim.num_ports()) {
            return Ok(false);
        }
        let discovery = self.discovery;
        let via = discovery.routes.via(node.id());
        let claimed = node.port(claim.local_port()).filter(|port| port.peer().is_some());
        let entrance = via.and_then(|via| discovery.fabric.port(via).peer());
        let own = node.ports().find(|port| port.peer().is_some_and(|peer| peer.node() != node));
        let witness =
            if node.is_switch() { entrance.or(own) } else { claimed.or(entrance).or(own) };
        let route = self.path(near)?;
        let Some((witness, peer)) = witness.and_then(|port| Some((port, port.peer()?))) else {
            // The local switch seems to be cabled only to itself: then this cable is there too.
            let number = discovery.fabric.port(near).number();
            let far = claimed_place(claim);
            return if node.is_switch() { self.switch_has(route, number, far) } else { Ok(false) };
        };

        let is_same = match node.is_switch() {
            true => self.switch_has(route, witness.number(), place(peer))?,
            false if claimed.is_some() => false,
            false => self.is_one_ca(route, claim.local_port(), witness)?,
        };
        if !is_same {
            // That counts only if the witness is still where it was found.
            let is_local = via.is_none() && (node.is_switch() || witness.id() == discovery.local);
            let (from, to) = if is_local { (witness, peer) } else { (peer, witness) };
            self.expect(from.id(), place(to))?;
        }
        Ok(is_same)
    }

    /// Whether a port of the switch at `route` is cabled to `far`.
    fn switch_has(&mut self, route: DrPath, port: u8, far: Place) -> Result<bool, Stop> {
        // At the edge of what routes can reach, the claim has to be believed.
        let Some(beyond) = route.then(port) else { return Ok(true) };
        let info: PortInfo = self.get(route, port)?;
        Ok(info.phys_state() == PhysState::LinkUp && self.place_at(beyond)? == far)
    }

    /// A CA does not forward, but it describes its other ports. It is one node if both ways in
    /// agree on either of the two ports; the other may be flapping.
    fn is_one_ca(&mut self, route: DrPath, port: u8, witness: Port<'_>) -> Result<bool, Stop> {
        let exit = self.discovery.last_exit(Want::Port(witness.id()));
        let known_route = exit.map_or(Ok(DrPath::LOCAL), |exit| self.path(exit))?;
        for number in [witness.number(), port] {
            let mut lid_if_up = |route| {
                let info: PortInfo = self.get(route, number)?;
                Ok((info.phys_state() == PhysState::LinkUp).then(|| info.lid()))
            };
            match lid_if_up(route).and_then(|first| Ok((first, lid_if_up(known_route)?))) {
                Ok((first, second)) if first.is_none() || first != second => {}
                Ok(_) | Err(Stop::Gap(Cause::Failed(Failure::Status(_)))) => return Ok(true),
                Err(stop) => return Err(stop),
            }
        }
        Ok(false)
    }

    /// Fails unless `exit` is still cabled to `far`.
    fn expect(&mut self, exit: PortId, far: Place) -> Result<(), Stop> {
        let is_same = self.place_at(self.path(exit)?)? == far;
        if is_same { Ok(()) } else { Err(Stop::Gap(Cause::Changed)) }
    }

    fn path(&self, exit: PortId) -> Result<DrPath, Stop> {
        self.discovery
            .routes
            .path(&self.discovery.fabric, Some(exit))
            .ok_or(Stop::Gap(Cause::TooFar))
    }

    fn place_at(&mut self, route: DrPath) -> Result<Place, Stop> {
        for _ in 0..self.discovery.setbacks.patience() {
            let info = self.get(route, 0)?;
            if is_possible(&info, false) {
                return Ok(claimed_place(&info));
            }
        }
        Err(Stop::Gap(Cause::Nonsense))
    }

    fn get<A: SmpAttribute>(&mut self, route: DrPath, modifier: u8) -> Result<A, Stop> {
        let request = Request::get::<A>(route, modifier.into());
        let mut answer = Err(Failure::Timeout);
        self.client
            .for_each(&[request.attempts(self.discovery.setbacks.patience())], |_, outcome| {
                answer = outcome.attribute();
            })
            .map_err(|error| Stop::Fatal(error.into()))?;
        answer.map_err(|failure| Stop::Gap(failure.into()))
    }
}
