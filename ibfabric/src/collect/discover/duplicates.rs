//! Telling two nodes with one GUID from one node whose links changed.
//!
//! A cable has one far end. So to learn whether the device behind a port is a known node, go in by
//! that port and look at a cable which the known node is sure to have: its witness.

use ibmad::wire::{Lid, NodeInfo, NodeKind, PhysState, PortInfo, SmpAttribute};
use ibmad::{Client, Failure};

use super::Discovery;
use super::claims::{CableEnd, is_possible};
use super::plan::Want;
use crate::collect::ask::{DirectedRoute, Patience, Target, get_one};
use crate::model::{Cause, Node, NodeId, Port, PortId};
use crate::{Error, Result};

/// A link that flaps at the wrong moment could fake one look, so a duplicate takes several.
const LOOKS: usize = 3;
/// It takes this many if a switch showed the witness as down, as one that flaps does half the time.
const LOOKS_AT_DOWN_PORT: usize = 16;
/// A whole batch of cards can have one GUID. Comparing each with all would take quadratic time.
const MOST_COMPARED: usize = 16;

/// Why a claim was not settled.
enum Unsettled {
    Gap(Cause),
    Fatal(Error),
}

impl From<Cause> for Unsettled {
    fn from(cause: Cause) -> Self {
        Self::Gap(cause)
    }
}

impl Discovery<'_> {
    /// Settles the waiting claims, up to the first that adds a switch: exploring that one will
    /// answer others.
    pub(super) fn settle_claims(&mut self, client: &mut Client) -> Result<()> {
        while let Some((near, claim)) = self.claims.pending.pop_first() {
            let nodes = self.fabric.nodes.len();
            let want = Want::Neighbor(near);
            match self.settle(client, near, claim) {
                Ok(()) => {}
                Err(Unsettled::Gap(cause)) => {
                    self.fail(want, cause, self.setbacks.next_attempts(want));
                }
                Err(Unsettled::Fatal(error)) => return Err(error),
            }
            if self.fabric.nodes.len() > nodes && claim.kind() == NodeKind::Switch {
                break;
            }
        }
        Ok(())
    }

    fn settle(
        &mut self,
        client: &mut Client,
        near: PortId,
        claim: NodeInfo,
    ) -> Result<(), Unsettled> {
        let probed = self.fabric.port(near);
        let mut test = ClaimTest { discovery: self, client, near: probed, claim, looks: LOOKS };
        let Some(node) = test.known_node()? else {
            tracing::debug!("a second node has the GUID {}", claim.node_guid());
            self.add_neighbor(near, claim)?;
            return Ok(());
        };

        let far = self.free_port(node, &claim).ok_or(Cause::Changed)?;
        let (far, was_down) = (far.id(), !far.has_link());
        if was_down {
            // It has come up since, so it is read again.
            self.fabric.port_mut(far).info = None;
        }
        self.connect(near, far, &claim);
        Ok(())
    }
}

/// Sends the few requests that settle one claim, one at a time.
struct ClaimTest<'a, 'b> {
    discovery: &'a Discovery<'b>,
    client: &'a mut Client,
    /// The port that was probed.
    near: Port<'a>,
    /// The answer from beyond it.
    claim: NodeInfo,
    /// How often it must look like a duplicate.
    looks: usize,
}

impl<'a> ClaimTest<'a, '_> {
    /// The known node that made the claim, or `None` if it is a new one.
    fn known_node(&mut self) -> Result<Option<NodeId>, Unsettled> {
        let discovery = self.discovery;
        let known = discovery.claims.nodes_with(self.claim.node_guid());
        let mut compared: Vec<_> = known.take(MOST_COMPARED).collect();
        if compared.len() == MOST_COMPARED && self.claim.kind() != NodeKind::Switch {
            // Among so many, one that has been moved just now would be one duplicate more.
            compared.retain(|&node| discovery.free_port(node, &self.claim).is_some());
        }
        let mut looked = 0;
        while looked < self.looks {
            looked += 1;
            let mut matches = Vec::new();
            for &node in &compared {
                if self.leads_to(discovery.fabric.node(node))? {
                    matches.push(node);
                }
            }
            // Of several CAs with one GUID, a cable belongs to one whose port is free.
            for &node in &matches {
                if discovery.free_port(node, &self.claim).is_some() {
                    return Ok(Some(node));
                }
            }
            if let Some(&node) = matches.first() {
                return Ok(Some(node));
            }
            self.expect_cable(self.near, CableEnd::claimed_by(&self.claim))?;
        }
        Ok(None)
    }

    /// Whether a known node is the device behind the probed port.
    fn leads_to(&mut self, node: Node<'a>) -> Result<bool, Unsettled> {
        if node.kind() != self.claim.kind() || node.num_ports() != self.claim.num_ports() {
            return Ok(false);
        }
        let Some((witness, witness_peer)) = self.witness_of(node) else {
            // The local switch seems to be cabled only to itself: then this cable is there too.
            let far = CableEnd::claimed_by(&self.claim);
            return Ok(node.is_switch() && self.switch_has_cable(self.near.number(), far)?);
        };

        let is_same = if node.is_switch() {
            self.switch_has_cable(witness.number(), CableEnd::of(witness_peer))?
        } else if witness.number() == self.claim.local_port() {
            false // The known CA has another cable in the port that is claimed.
        } else {
            self.is_one_ca(witness)?
        };
        if is_same {
            return Ok(true);
        }

        // That counts only if the witness is still where it was found. Look from the end that a
        // route reaches first.
        let is_local_node = self.discovery.planner.via(node).is_none();
        if is_local_node && (node.is_switch() || witness.id() == self.discovery.local) {
            self.expect_cable(witness, CableEnd::of(witness_peer))?;
        } else {
            self.expect_cable(witness_peer, CableEnd::of(witness))?;
        }
        Ok(false)
    }

    /// Both ends of a cable that a known node is sure to have, its own end first.
    fn witness_of(&self, node: Node<'a>) -> Option<(Port<'a>, Port<'a>)> {
        // For a CA, a cable in the claimed port decides at once.
        if !node.is_switch()
            && let Some(claimed) = node.port(self.claim.local_port())
            && let Some(peer) = claimed.peer()
        {
            return Some((claimed, peer));
        }
        if let Some(exit) = self.discovery.planner.via(node) {
            return Some((exit.peer()?, exit));
        }
        // No cable leads to the local node, so take any that leads away.
        for port in node.ports() {
            if let Some(peer) = port.peer()
                && peer.node() != node
            {
                return Some((port, peer));
            }
        }
        None
    }

    /// Whether a port of the switch behind the probed port is cabled to `far`.
    fn switch_has_cable(&mut self, number: u8, far: CableEnd) -> Result<bool, Unsettled> {
        let to_switch = self.route_beyond(self.near)?;
        let Some(onwards) = self.discovery.planner.route(Target::Through(self.near, number)) else {
            // At the edge of what routes can reach, the claim has to be believed.
            return Ok(true);
        };
        // Probing a port that is down would leave marks.
        let info: PortInfo = self.get(&to_switch, number)?;
        if info.phys_state() != PhysState::LinkUp {
            self.looks = LOOKS_AT_DOWN_PORT;
            return Ok(false);
        }
        Ok(self.cable_end_at(&onwards)? == far)
    }

    /// A CA does not forward, but it describes its other ports. It is one node if both routes into
    /// it agree on either of the two ports; the other may be flapping.
    fn is_one_ca(&mut self, witness: Port<'_>) -> Result<bool, Unsettled> {
        let new_route = self.route_beyond(self.near)?;
        let last_exit = self.discovery.last_exit(Want::Port(witness.id()));
        let known_route = self.discovery.route_by(last_exit).ok_or(Cause::TooFar)?;
        for number in [witness.number(), self.claim.local_port()] {
            match self.agree_on_port(number, &new_route, &known_route) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                // It will not describe another port, so the claim has to be believed.
                Err(Unsettled::Gap(Cause::Failed(Failure::Status(_)))) => return Ok(true),
                Err(unsettled) => return Err(unsettled),
            }
        }
        Ok(false)
    }

    /// Whether both routes show a port as up, and with the same LID.
    fn agree_on_port(
        &mut self,
        number: u8,
        one: &DirectedRoute,
        other: &DirectedRoute,
    ) -> Result<bool, Unsettled> {
        let first = self.lid_if_up(one, number)?;
        let second = self.lid_if_up(other, number)?;
        Ok(first.is_some() && first == second)
    }

    fn lid_if_up(&mut self, route: &DirectedRoute, number: u8) -> Result<Option<Lid>, Unsettled> {
        let info: PortInfo = self.get(route, number)?;
        Ok(if info.phys_state() == PhysState::LinkUp { Some(info.lid()) } else { None })
    }

    /// Fails unless `exit` is still cabled to `far`.
    fn expect_cable(&mut self, exit: Port<'_>, far: CableEnd) -> Result<(), Unsettled> {
        let route = self.route_beyond(exit)?;
        if self.cable_end_at(&route)? == far { Ok(()) } else { Err(Cause::Changed.into()) }
    }

    fn route_beyond(&self, exit: Port<'_>) -> Result<DirectedRoute, Cause> {
        self.discovery.planner.route(Target::Beyond(exit)).ok_or(Cause::TooFar)
    }

    fn cable_end_at(&mut self, route: &DirectedRoute) -> Result<CableEnd, Unsettled> {
        for _ in 0..Patience::Utmost.attempts(self.client.attempts()) {
            let info = self.get(route, 0)?;
            if is_possible(&info) {
                return Ok(CableEnd::claimed_by(&info));
            }
        }
        Err(Cause::Nonsense.into())
    }

    fn get<A: SmpAttribute>(&mut self, route: &DirectedRoute, port: u8) -> Result<A, Unsettled> {
        match get_one(self.client, route, port.into(), Patience::Utmost) {
            Ok(Ok(attribute)) => Ok(attribute),
            Ok(Err(failure)) => Err(Unsettled::Gap(failure.into())),
            Err(error) => Err(Unsettled::Fatal(error)),
        }
    }
}
