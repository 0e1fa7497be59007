//! Seeded faults around any transport. They are for tests, and may change.

use std::io;
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalPort;
use ibmad::wire::{Attribute, Guid, Header, Mad, NodeInfo, Status};
use ibmad::{Address, Received, Sealed, Transport};

use super::mailbox::{Letter, Mailbox};

/// The share, from 0 to 1, of replies that suffer each fault.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// Never arrives, and the transport reports no timeout.
    pub lost: f64,
    /// Arrives up to 20 ms later, and so after replies to later requests.
    pub delayed: f64,
    /// Arrives seconds after its request has timed out.
    pub late: f64,
    /// Arrives twice.
    pub repeated: f64,
    /// Is cut short.
    pub short: f64,
    /// Names another attribute, and holds other bytes.
    pub misdirected: f64,
    /// Says that the device is busy.
    pub busy: f64,
    /// If a NodeInfo, holds an impossible port or a GUID of zero.
    pub nonsense: f64,
}

/// A transport whose replies suffer [`Faults`].
pub struct Faulty<T> {
    inner: T,
    faults: Faults,
    random: fastrand::Rng,
    mailbox: Mailbox,
}

impl<T: Transport> Faulty<T> {
    /// The same seed gives the same faults.
    pub fn new(inner: T, faults: Faults, seed: u64) -> Self {
        Self { inner, faults, random: fastrand::Rng::with_seed(seed), mailbox: Mailbox::default() }
    }

    /// Draws whether a fault happens this time.
    fn draw(&mut self, share: f64) -> bool {
        self.random.f64() < share
    }

    /// Posts a reply that is due at a time, or what the faults leave of it.
    fn mistreat(&mut self, mut letter: Letter, due: Duration) {
        // A timeout comes from the kernel, and crosses no cable.
        if letter.timed_out {
            self.mailbox.post(due, letter);
            return;
        }
        if self.draw(self.faults.lost) {
            return;
        }
        if let Some(mad) = self.corrupt(Mad::from_bytes(&letter.message)) {
            letter.message = mad.bytes().to_vec();
        } else if self.draw(self.faults.short) {
            // Only a cut within the first MAD of a long reply is sure to show.
            let whole = letter.message.len().min(size_of::<Mad>());
            letter.message.truncate(self.random.usize(..whole));
        }

        let at = due + self.delay();
        if self.draw(self.faults.repeated) {
            let again = at + Duration::from_micros(self.random.u64(..2000));
            self.mailbox.post(again, letter.clone());
        }
        self.mailbox.post(at, letter);
    }

    fn delay(&mut self) -> Duration {
        if self.draw(self.faults.late) {
            Duration::from_millis(self.random.u64(1000..5000))
        } else if self.draw(self.faults.delayed) {
            Duration::from_micros(self.random.u64(..20_000))
        } else {
            Duration::ZERO
        }
    }

    /// The reply with other contents, if a fault of that kind happens.
    fn corrupt(&mut self, mut mad: Mad) -> Option<Mad> {
        let header: Header = *mad.header();
        if self.draw(self.faults.busy) {
            self.random.fill(mad.data_mut());
            return Some(mad.reply(Status::BUSY));
        }
        if self.draw(self.faults.misdirected) {
            self.random.fill(mad.data_mut());
            mad.header_mut().set_attribute(header.attribute() ^ self.random.u16(1..8));
            return Some(mad);
        }
        if !header.class().is_smp() || header.attribute() != NodeInfo::ID {
            return None;
        }
        if self.draw(self.faults.nonsense) { self.impossible_node_info(mad) } else { None }
    }

    fn impossible_node_info(&mut self, mad: Mad) -> Option<Mad> {
        let mut info = NodeInfo::decode(mad.data())?;
        let is_local = mad.path().is_some_and(|path| path.ports().is_empty());
        match self.random.u8(..4) {
            // A switch that asks itself does arrive at port 0.
            0 if !is_local => info.set_local_port(0),
            1 => info.set_local_port(info.num_ports().saturating_add(1)),
            2 => info.set_node_guid(Guid(0)),
            _ => info.set_port_guid(Guid(0)),
        };
        Some(mad.with(&info))
    }
}

impl<T> Sealed for Faulty<T> {}

impl<T: Transport> Transport for Faulty<T> {
    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        loop {
            let now = self.now();
            let next = self.mailbox.next_at().unwrap_or(Duration::MAX);
            if next <= now {
                return Ok(self.mailbox.open(now));
            }
            // The wait ends early for a reply that was held back.
            match self.inner.recv(deadline.min(next))? {
                Some(Received { from, message, timed_out, at, .. }) => {
                    let letter = Letter { from, message: message.to_vec(), timed_out };
                    self.mistreat(letter, at);
                }
                None if deadline < next => return Ok(None),
                None => {}
            }
        }
    }

    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        self.inner.send(to, message, timeout)
    }

    fn local_port(&mut self) -> io::Result<LocalPort> {
        self.inner.local_port()
    }

    fn serve(&mut self, example: &Mad) -> io::Result<()> {
        self.inner.serve(example)
    }

    fn close(&mut self) {
        self.inner.close();
    }

    fn reopen(&mut self) -> io::Result<()> {
        self.inner.reopen()
    }

    fn is_simulated(&self) -> bool {
        self.inner.is_simulated()
    }

    fn now(&self) -> Duration {
        self.inner.now()
    }

    fn epoch(&self) -> SystemTime {
        self.inner.epoch()
    }
}
