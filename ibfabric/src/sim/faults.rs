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

    fn happens(&mut self, share: f64) -> bool {
        self.random.f64() < share
    }

    fn mistreat(&mut self, mut letter: Letter, mut at: Duration) {
        let faults = self.faults;
        if letter.timed_out {
            return self.mailbox.post(at, letter);
        }
        if self.happens(faults.lost) {
            return;
        }
        if let Some(mad) = self.corrupt(Mad::from_bytes(&letter.message)) {
            letter.message = mad.bytes().to_vec();
        } else if self.happens(faults.short) {
            letter
                .message
                .truncate(self.random.usize(..size_of::<Mad>().min(letter.message.len())));
        }
        if self.happens(faults.late) {
            at += Duration::from_millis(self.random.u64(1000..5000));
        } else if self.happens(faults.delayed) {
            at += Duration::from_micros(self.random.u64(..20_000));
        }
        if self.happens(faults.repeated) {
            self.mailbox.post(at + Duration::from_micros(self.random.u64(..2000)), letter.clone());
        }
        self.mailbox.post(at, letter);
    }

    fn corrupt(&mut self, mut mad: Mad) -> Option<Mad> {
        let header: Header = *mad.header();
        let is_node_info = header.class().is_smp() && header.attribute() == NodeInfo::ID;
        if self.happens(self.faults.busy) {
            self.random.fill(mad.data_mut());
            Some(mad.reply(Status::BUSY))
        } else if self.happens(self.faults.misdirected) {
            self.random.fill(mad.data_mut());
            mad.header_mut().set_attribute(header.attribute() ^ self.random.u16(1..8));
            Some(mad)
        } else if is_node_info && self.happens(self.faults.nonsense) {
            let mut info = NodeInfo::decode(mad.data())?;
            let is_local = mad.path().is_some_and(|path| path.ports().is_empty());
            match self.random.u8(..4) {
                0 if !is_local => info.set_local_port(0),
                1 => info.set_local_port(info.num_ports().saturating_add(1)),
                2 => info.set_node_guid(Guid(0)),
                _ => info.set_port_guid(Guid(0)),
            };
            Some(mad.with(&info))
        } else {
            None
        }
    }
}

impl<T> Sealed for Faulty<T> {}

impl<T: Transport> Transport for Faulty<T> {
    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        loop {
            let (now, next) = (self.now(), self.mailbox.next_at().unwrap_or(Duration::MAX));
            if next <= now {
                return Ok(self.mailbox.open(now));
            }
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

    fn serve(&mut self, like: &Mad) -> io::Result<()> {
        self.inner.serve(like)
    }

    fn now(&self) -> Duration {
        self.inner.now()
    }

    fn epoch(&self) -> SystemTime {
        self.inner.epoch()
    }
}
