//! Where a request goes, and whether it gets there.

use ibmad::Address;
use ibmad::wire::{Class, Lid, Mad, PKey};

use super::Simulator;
use super::sections::partitions;
use crate::model::{Port, PortId};

/// The route of a request, and of its reply.
pub(super) struct Trip {
    /// The port by which each hop of the request leaves.
    pub(super) exits: Vec<PortId>,
    /// The same for the reply, unless that retraces the request. `None` if it gets lost.
    pub(super) back: Option<Vec<PortId>>,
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
        let is_lost = self.defects.draw_loss(&self.fabric, &trip);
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
        let is_lost = self.defects.draw_loss(&self.fabric, &trip);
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
        Some(Trip { exits, back: Some(Vec::new()), arrival: at.id() })
    }

    fn routed_trip(&mut self, lid: Lid) -> Option<Trip> {
        let local = self.fabric.port(self.local);
        let Some((exits, arrival)) = self.forward(local, lid) else {
            self.marks += 1;
            return None;
        };
        let back = match self.forward(arrival, local.lid().unwrap_or_default()) {
            Some((exits, end)) if end.node() == local.node() => Some(exits),
            _ => None,
        };
        self.marks += usize::from(back.is_none());
        Some(Trip { exits, back, arrival: arrival.id() })
    }

    /// The exits that the tables give a packet, and the port at which a node with its LID takes it.
    fn forward<'a>(&self, from: Port<'a>, lid: Lid) -> Option<(Vec<PortId>, Port<'a>)> {
        let has_lid = |port: Port| port.lids().is_some_and(|lids| lids.contains(&lid.0));
        let (mut at, mut exits) = (from, Vec::new());
        loop {
            let node = at.node();
            if node.switch_info().is_some_and(|info| lid > info.linear_top()) {
                return None;
            }
            let exit = if node.is_switch() { node.port(self.entry(node, lid))? } else { at };
            // A CA forwards nothing, and keeps what it sends to itself.
            let ends_at_ca = !node.is_switch() && (has_lid(at) || !exits.is_empty());
            if exit.number() == 0 || ends_at_ca {
                return if has_lid(at) { Some((exits, at)) } else { None };
            }
            let is_looping = exits.contains(&exit.id());
            if is_looping || !exit.is_active() || self.defects.is_down(exit, self.now) {
                return None;
            }
            exits.push(exit.id());
            at = exit.peer()?;
        }
    }
}

/// Whether an SMP is at the start of its route, and no part of that goes by LID.
fn is_directed_throughout(to: &Address, request: &Mad) -> bool {
    let hop_pointer = request.header().class_specific() >> 8;
    let dr_slid_and_dlid = &request.bytes()[32..36];
    to.lid == Lid::PERMISSIVE && hop_pointer == 0 && dr_slid_and_dlid == [0xff; 4]
}
