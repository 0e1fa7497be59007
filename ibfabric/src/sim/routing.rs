//! Where a MAD goes.

use ibmad::Address;
use ibmad::wire::{Lid, Mad, PortState};

use super::Simulator;
use crate::{Port, PortId};

/// The way of a request, and so of its reply.
pub(super) struct Trip {
    /// The port by which each hop leaves.
    pub(super) exits: Vec<PortId>,
    /// The port at which it reaches the node that answers.
    pub(super) arrival: PortId,
}

impl Simulator {
    pub(super) fn directed_trip(&mut self, to: &Address, request: &Mad) -> Option<Trip> {
        let hop_pointer = request.header().class_specific() >> 8;
        if to.lid != Lid::PERMISSIVE || hop_pointer != 0 || request.bytes()[32..36] != [0xff; 4] {
            return None;
        }
        let mut at = self.fabric.port(self.local);
        let mut exits = Vec::new();
        for &number in request.path()?.ports() {
            let exit =
                at.node().port(number).filter(|_| at.node().is_switch() || exits.is_empty())?;
            if !exit.has_link() || self.defects.is_down(exit, self.now) {
                self.marks += 1;
                return None;
            }
            exits.push(exit.id());
            at = exit.peer()?;
        }
        Some(Trip { exits, arrival: at.id() })
    }

    pub(super) fn routed_trip(&mut self, lid: Lid) -> Option<Trip> {
        let trip = self.fabric.ports_by_lid(lid).find_map(|owner| self.trip_to(owner));
        self.marks += usize::from(trip.is_none());
        trip
    }

    /// The shortest way to an end port, if all of it is Active.
    fn trip_to(&self, end: Port<'_>) -> Option<Trip> {
        let exits = self.paths.to_port(end)?;
        let carries = |&exit: &Port| {
            exit.state() == Some(PortState::Active) && !self.defects.is_down(exit, self.now)
        };
        let arrival = exits.last().and_then(|last| last.peer()).unwrap_or(end).id();
        let ids = exits.iter().map(|exit| exit.id()).collect();
        exits.iter().all(carries).then_some(Trip { exits: ids, arrival })
    }
}
