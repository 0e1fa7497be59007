//! Where a request goes, and whether it gets there.

use ibmad::Address;
use ibmad::wire::{Class, Lid, Mad, PKey};

use super::Simulator;
use super::sections::partitions;
use crate::model::{Port, PortId};

/// The route of a request, and so of its reply.
pub(super) struct Trip {
    /// The port by which each hop leaves.
    pub(super) exits: Vec<PortId>,
    /// The port at which it reaches the node that answers.
    pub(super) arrival: PortId,
}

impl Simulator {
    /// Takes a request to the agent that it is meant for, unless something drops it.
    pub(super) fn deliver(&mut self, to: &Address, request: &Mad) -> Option<Trip> {
        if request.header().base_version() != 1 {
            return None;
        }
        if request.header().class().is_smp() {
            self.deliver_smp(to, request)
        } else {
            self.deliver_gmp(to, request)
        }
    }

    /// An SMP needs no P_Key, but does need room in the buffer of its node.
    fn deliver_smp(&mut self, to: &Address, request: &Mad) -> Option<Trip> {
        if to.qp != Address::smi(to.lid).qp {
            return None;
        }
        let trip = match request.header().class() {
            Class::SMP_DIRECTED => self.directed_trip(to, request)?,
            _ => self.routed_trip(to.lid)?,
        };
        let is_lost = self.defects.draw_loss(&self.fabric, &trip.exits);
        if is_lost {
            return None;
        }
        let node = self.fabric.port(trip.arrival).node().id();
        let had_room = self.defects.try_buffer_smp(node, self.now);
        if had_room { Some(trip) } else { None }
    }

    /// Any other MAD goes by LID, and within the default partition.
    fn deliver_gmp(&mut self, to: &Address, request: &Mad) -> Option<Trip> {
        // A performance agent may have redirected to another queue pair.
        if to.qp != Address::gsi(to.lid).qp && request.header().class() != Class::PERF {
            return None;
        }
        let key = *partitions::local_table(self).get(usize::from(to.pkey_index?))?;
        if key.partition() != PKey::DEFAULT.partition() {
            return None;
        }
        let trip = self.routed_trip(to.lid)?;
        if !self.accepts_key(self.fabric.port(trip.arrival), key) {
            self.marks += 1;
            return None;
        }
        let is_lost = self.defects.draw_loss(&self.fabric, &trip.exits);
        if is_lost { None } else { Some(trip) }
    }

    /// Whether a port takes a MAD with a key of the default partition. Of two ports that talk, one
    /// must be a full member.
    fn accepts_key(&self, port: Port<'_>, key: PKey) -> bool {
        if key.is_full() || port.end_port().id() == self.local {
            return true;
        }
        match partitions::table(port) {
            Some(keys) => keys.contains(&PKey::DEFAULT),
            // Its table was not read, which is no reason to silence it.
            None => true,
        }
    }

    fn directed_trip(&mut self, to: &Address, request: &Mad) -> Option<Trip> {
        if !is_directed_throughout(to, request) {
            return None;
        }
        let mut at = self.fabric.port(self.local);
        let mut exits = Vec::new();
        for &number in request.path()?.ports() {
            // A CA can send, but only a switch forwards.
            if !exits.is_empty() && !at.node().is_switch() {
                return None;
            }
            let exit = at.node().port(number)?;
            if !exit.has_link() || self.defects.is_down(exit, self.now) {
                self.marks += 1;
                return None;
            }
            exits.push(exit.id());
            at = exit.peer()?;
        }
        Some(Trip { exits, arrival: at.id() })
    }

    fn routed_trip(&mut self, lid: Lid) -> Option<Trip> {
        // Of the ports with a duplicate LID, the first that can be reached answers.
        for owner in self.fabric.ports_by_lid(lid) {
            if let Some(trip) = self.trip_to(owner) {
                return Some(trip);
            }
        }
        self.marks += 1;
        None
    }

    /// The shortest route to an end port, if all of it is Active.
    fn trip_to(&self, end: Port<'_>) -> Option<Trip> {
        let exits = self.paths.to_port(end)?;
        let mut trip = Trip { exits: Vec::with_capacity(exits.len()), arrival: end.id() };
        for exit in exits {
            if !exit.is_active() || self.defects.is_down(exit, self.now) {
                return None;
            }
            trip.exits.push(exit.id());
            trip.arrival = exit.peer()?.id();
        }
        Some(trip)
    }
}

/// Whether an SMP is at the start of its route, and no part of that goes by LID.
fn is_directed_throughout(to: &Address, request: &Mad) -> bool {
    let hop_pointer = request.header().class_specific() >> 8;
    let dr_slid_and_dlid = &request.bytes()[32..36];
    to.lid == Lid::PERMISSIVE && hop_pointer == 0 && dr_slid_and_dlid == [0xff; 4]
}
