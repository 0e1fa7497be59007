//! The simulator's local port, which is as strict as Linux's.

use std::io;
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalPort;
use ibmad::wire::{Class, Gid, Header, Mad, PortState, Status, vendor};
use ibmad::{Address, Received, Sealed, Transport};

use super::mailbox::Letter;
use super::sections::{partitions, physical};
use super::{Simulator, perf, ping, sa, smp};
use crate::model::PortId;

/// Linux puts its agent's number in the upper half of a request's transaction ID.
const AGENT: u64 = 0x2a << 32;
const TIME_PER_HOP: Duration = Duration::from_micros(4);
const TIME_TO_ANSWER: Duration = Duration::from_micros(30);

/// What a reply is matched to its request by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Transaction {
    class: u8,
    /// The half of the ID that the sender chooses.
    id: u32,
}

impl Transaction {
    fn of(header: &Header) -> Self {
        Self { class: header.class().0, id: header.tid() as u32 }
    }
}

struct Reply {
    message: Vec<u8>,
    /// From when its request was sent.
    delay: Duration,
}

impl Simulator {
    /// The reply to a request, unless either gets lost.
    fn exchange(&mut self, to: &Address, request: &Mad) -> Option<Reply> {
        let trip = self.deliver(to, request)?;
        let message = self.answer(trip.arrival, to, request)?;
        let queue = self.defects.queue_at(self.fabric.port(trip.arrival).node().id(), self.now);
        trip.back?; // The request has had its effect all the same.
        let delay = queue + TIME_TO_ANSWER + TIME_PER_HOP * trip.exits.len() as u32;
        Some(Reply { message, delay })
    }

    /// The reply of the agent for a request's class, unless it stays silent.
    fn answer(&mut self, arrival: PortId, to: &Address, request: &Mad) -> Option<Vec<u8>> {
        let reply = match request.header().class() {
            Class::SMP_DIRECTED | Class::SMP_LID => smp::answer(self, arrival, request)?,
            Class::PERF => perf::answer(self, arrival, to, request)?,
            Class::PING => ping::answer(self.fabric.port(arrival).node(), request)?,
            vendor::CLASS => physical::answer(self, self.fabric.port(arrival), request)?,
            // A table may be longer than one MAD.
            Class::SA => return sa::answer(self, self.fabric.port(arrival), request),
            _ => request.reply(Status::UNSUPPORTED_ATTRIBUTE),
        };
        Some(reply.bytes().to_vec())
    }

    /// The attached port, as sysfs would show it.
    pub(super) fn as_local_port(&self) -> LocalPort {
        let port = self.fabric.port(self.local);
        let info = port.info().copied().unwrap_or_default();
        let mut local = LocalPort::new("sim0", port.number());
        // The state of a switch's port 0 may mean nothing.
        local.state = if port.number() == 0 { PortState::Active } else { info.state() };
        local.phys_state = info.phys_state();
        local.rate_gbps = port.nominal_gbps().unwrap_or(0.0);
        local.lid = info.lid();
        local.lmc = info.lmc();
        local.sm_lid = info.sm_lid();
        local.sm_sl = info.sm_sl();
        local.capabilities = info.capabilities();
        local.gid = Gid::new(info.gid_prefix(), port.guid().unwrap_or_default());
        local.pkeys = partitions::local_table(self).to_vec();
        local
    }

    /// Why Linux would not send a request at all.
    fn refusal(&self, request: &Mad) -> Option<&'static str> {
        let header = request.header();
        if self.in_flight.contains(&Transaction::of(header)) {
            return Some("a request with this class and transaction ID is in flight");
        }
        let path = request.path();
        if header.class() == Class::SMP_DIRECTED && path.is_none() {
            return Some("the route is too long");
        }
        // A switch, whose own port is 0, may send by any.
        let local = self.fabric.port(self.local).number();
        if let Some(path) = path
            && let Some(&first_hop) = path.ports().first()
            && local != 0
            && first_hop != local
        {
            return Some("a route from a CA must start with the port that was opened");
        }
        None
    }
}

fn removed() -> io::Error {
    io::Error::new(io::ErrorKind::NotConnected, "the device was removed or reset")
}

impl Sealed for Simulator {}

impl Transport for Simulator {
    fn local_port(&mut self) -> io::Result<LocalPort> {
        if self.has_device { Ok(self.as_local_port()) } else { Err(removed()) }
    }

    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        if !self.is_open {
            return Err(removed());
        }
        let mut request = Mad::from_bytes(message);
        if let Some(reason) = self.refusal(&request) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        }
        let transaction = Transaction::of(request.header());
        request.header_mut().set_tid(AGENT | u64::from(transaction.id));

        let reply = self.exchange(to, &request);
        // Such a request has its effect, but nobody waits for a reply.
        if timeout.is_zero() {
            return Ok(());
        }
        self.in_flight.insert(transaction);
        // Linux reports a timeout by giving back the request's header.
        if reply.as_ref().is_none_or(|reply| reply.delay >= timeout) {
            let message = request.bytes()[..size_of::<Header>()].to_vec();
            self.mailbox.post(self.now + timeout, Letter { from: *to, message, timed_out: true });
        }
        if let Some(Reply { message, delay }) = reply {
            self.mailbox.post(self.now + delay, Letter { from: *to, message, timed_out: false });
        }
        Ok(())
    }

    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        // To wait is to move the clock: to the next letter, or to the deadline. It never goes back.
        let deadline = deadline.max(self.now);
        while let Some(at) = self.mailbox.next_at()
            && at <= deadline
        {
            self.advance_to(at);
            // A late reply is dropped, unless its request has been sent again with the same ID.
            if let Some(header) = self.mailbox.next_header()
                && self.in_flight.remove(&Transaction::of(header))
            {
                return Ok(self.mailbox.open(self.now));
            }
            self.mailbox.open(self.now);
        }
        self.advance_to(deadline);
        Ok(None)
    }

    fn serve(&mut self, _: &Mad) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "no one sends requests to a simulated port"))
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn reopen(&mut self) -> io::Result<()> {
        self.is_open = self.has_device;
        self.local_port().map(drop)
    }

    fn is_simulated(&self) -> bool {
        true
    }

    fn epoch(&self) -> SystemTime {
        self.epoch
    }
}
