//! The simulator's local port, which is as strict as Linux's.

use std::io;
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalPort;
use ibmad::wire::{Class, Gid, Header, Mad, PKey, PortState, Status};
use ibmad::{Address, Received, Sealed, Transport};

use super::Simulator;
use super::mailbox::Letter;
use super::routing::Trip;

/// Linux puts its agent's number in the upper half of a request's transaction ID.
const AGENT: u64 = 0x2a << 32;
const TIME_PER_HOP: Duration = Duration::from_micros(4);
const TIME_TO_ANSWER: Duration = Duration::from_micros(30);

impl Simulator {
    /// The reply to a request and its trip, unless either gets lost.
    fn exchange(&mut self, to: &Address, request: &Mad) -> Option<(Vec<u8>, Trip)> {
        let class = request.header().class();
        let expected = if class.is_smp() { Address::smi(to.lid) } else { Address::gsi(to.lid) };
        let keys = self.pkeys(self.fabric.port(self.local)).unwrap_or(&[PKey::DEFAULT]);
        let key = to.pkey_index.and_then(|index| keys.get(usize::from(index))).copied();
        let is_managing = class.is_smp() || key.is_some_and(|key| key.partition() == 0x7fff);
        // A performance agent may have redirected to another queue pair.
        let is_heard = to.qp == expected.qp || class == Class::PERF;
        if !is_heard || !is_managing || request.header().base_version() != 1 {
            return None;
        }
        let trip = match class {
            Class::SMP_DIRECTED => self.directed_trip(to, request),
            _ => self.routed_trip(to.lid),
        }?;
        let is_full = |keys: &[PKey]| keys.contains(&PKey::DEFAULT);
        if !class.is_smp()
            && !key.is_some_and(|key| key.is_full())
            && self.fabric.port(trip.arrival).end_port().id() != self.local
            && !self.pkeys(self.fabric.port(trip.arrival)).is_none_or(is_full)
        {
            self.marks += 1;
            return None;
        }
        if !self.defects.survives(&self.fabric, &trip, class, self.now) {
            return None;
        }
        let reply = match class {
            Class::SMP_DIRECTED | Class::SMP_LID => self.answer_smp(trip.arrival, request)?,
            Class::PERF => self.answer_perf(trip.arrival, to, request)?,
            Class::SA => return Some((self.answer_sa(trip.arrival, request)?, trip)),
            Class::PING => self.answer_ping(trip.arrival, request)?,
            _ => request.reply(Status::UNSUPPORTED_ATTRIBUTE),
        };
        Some((reply.bytes().to_vec(), trip))
    }

    pub(super) fn local(&self) -> LocalPort {
        let port = self.fabric.port(self.local);
        let info = port.info().copied().unwrap_or_default();
        let mut local = LocalPort::new("sim0", port.number());
        local.state = if port.number() == 0 { PortState::Active } else { info.state() };
        local.phys_state = info.phys_state();
        local.rate_gbps = port.nominal_gbps().unwrap_or(0.0);
        (local.lid, local.lmc) = (info.lid(), info.lmc());
        (local.sm_lid, local.sm_sl) = (info.sm_lid(), info.sm_sl());
        local.capabilities = info.capabilities();
        local.gid = Gid::new(info.gid_prefix(), port.guid().unwrap_or_default());
        local.pkeys = self.pkeys(port).unwrap_or(&[PKey::DEFAULT]).to_vec();
        local
    }

    fn refusal(&self, request: &Mad) -> Option<&'static str> {
        let header = request.header();
        let local = self.fabric.port(self.local);
        let first_hop = request.path().and_then(|path| path.ports().first().copied());
        if self.in_flight.contains(&key(header)) {
            Some("a request with this class and transaction ID is in flight")
        } else if header.class() == Class::SMP_DIRECTED && request.path().is_none() {
            Some("the route is too long")
        } else if local.number() != 0 && first_hop.is_some_and(|port| port != local.number()) {
            Some("a route from a CA must start with the port that was opened")
        } else {
            None
        }
    }
}

fn key(header: &Header) -> (u8, u32) {
    (header.class().0, header.tid() as u32)
}

impl Sealed for Simulator {}

impl Transport for Simulator {
    fn local_port(&mut self) -> io::Result<LocalPort> {
        Ok(self.local())
    }

    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        let mut request = Mad::from_bytes(message);
        if let Some(reason) = self.refusal(&request) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        }
        let (class, tid) = key(request.header());
        request.header_mut().set_tid(AGENT | u64::from(tid));

        let reply = self.exchange(to, &request);
        if timeout.is_zero() {
            return Ok(());
        }
        self.in_flight.insert((class, tid));
        let reply = reply
            .map(|(reply, trip)| (TIME_TO_ANSWER + TIME_PER_HOP * trip.exits.len() as u32, reply))
            .filter(|&(delay, _)| delay < timeout);
        let timed_out = reply.is_none();
        let (delay, message) =
            reply.unwrap_or_else(|| (timeout, request.bytes()[..size_of::<Header>()].to_vec()));
        self.mailbox.post(self.now + delay, Letter { from: *to, message, timed_out });
        Ok(())
    }

    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        let due = self.mailbox.next_at().filter(|&at| at <= deadline.max(self.now));
        self.now = self.now.max(due.unwrap_or(deadline));
        let received = due.and_then(|_| self.mailbox.open(self.now));
        if let Some(header) = received.and_then(|received| Header::of(received.message)) {
            self.in_flight.remove(&key(header));
        }
        Ok(received)
    }

    fn serve(&mut self, _: &Mad) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "no one sends requests to a simulated port"))
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn is_simulated(&self) -> bool {
        true
    }

    fn epoch(&self) -> SystemTime {
        self.epoch
    }
}
