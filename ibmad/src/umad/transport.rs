//! The real transport.

use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use super::ffi::{Agent, Buffer, Descriptor, Library};
use super::local::read_port;
use super::{Candidate, LocalPort, NoPort, Reason};
use crate::wire::{Class, Header, Mad};
use crate::{Address, Error, Received, Result, Sealed, Transport};

/// How long closing waits for one more reply. ibsim crashes if one arrives later.
const DRAIN_WAIT: Duration = Duration::from_millis(200);
/// With this many requests out, replies are left to gather a little, so that each is not a wake-up.
const DEEP: usize = 96;
const GATHER: Duration = Duration::from_micros(250);

/// A local port, opened through libibumad.
#[derive(Debug)]
pub struct UmadTransport {
    library: &'static Library,
    /// The port's device and number; on a multi-plane adapter, also those for SMPs.
    ports: Vec<(String, u8)>,
    /// One for each of those, or none while it is closed.
    descriptors: Vec<Descriptor>,
    /// What is registered, and its ID. A later entry replaces an earlier one for sending.
    agents: Vec<(Agent, u32)>,
    outgoing: Buffer,
    incoming: Buffer,
    /// Requests whose reply or timeout has not been read.
    pending: usize,
    start: Instant,
    epoch: SystemTime,
}

impl UmadTransport {
    /// Opens exactly this port, whatever its link layer and state.
    /// [`Client::open`](crate::Client::open) chooses and checks one.
    pub fn open(device: &str, port: u8) -> Result<Self> {
        let gsi = LocalPort::new(device, port);
        let candidate = Candidate { gsi, smi: None };
        Self::open_candidate(&candidate)?.map_err(|reason| {
            let mut no_port = NoPort::default();
            no_port.pass_over(&candidate.gsi, reason);
            Error::NoPort(no_port)
        })
    }

    pub(crate) fn open_candidate(candidate: &Candidate) -> Result<Result<Self, Reason>> {
        let library = Library::get()?;
        // The shim's replies go to a thread of the parent, which crashes on those it did not expect.
        if library.is_inherited() && candidate.gsi.device.starts_with("ibsim") {
            return Ok(Err(Reason::ForkedFromIbsim));
        }
        let ports = [&candidate.gsi].into_iter().chain(&candidate.smi);
        let ports: Vec<_> = ports.map(|port| (port.device.clone(), port.number)).collect();
        Ok(open_all(library, &ports).map_err(reason).map(|descriptors| Self {
            library,
            ports,
            descriptors,
            agents: Vec::new(),
            outgoing: Buffer::default(),
            incoming: Buffer::default(),
            pending: 0,
            start: Instant::now(),
            epoch: SystemTime::now(),
        }))
    }

    fn descriptor(&self, class: Class) -> &Descriptor {
        &self.descriptors[if class.is_smp() { self.descriptors.len() - 1 } else { 0 }]
    }

    fn register(&mut self, agent: Agent, like: Option<&Header>) -> io::Result<u32> {
        if self.descriptors.is_empty() {
            return Err(gone());
        }
        let id = self.descriptor(agent.class).register(agent, like.map(Header::method));
        let id = id.map_err(|cause| {
            let (kind, hint) = match cause.raw_os_error() {
                Some(libc::EPIPE) => return removed(cause),
                Some(libc::EPROTONOSUPPORT) => {
                    (io::ErrorKind::Unsupported, "; the port has no queue pair for it")
                }
                _ if like.is_some() => {
                    (io::ErrorKind::Other, "; another program may already serve it on this port")
                }
                _ => (io::ErrorKind::Other, ""),
            };
            io::Error::new(kind, format!("cannot use class {:#04x}: {cause}{hint}", agent.class.0))
        })?;
        self.agents.push((agent, id));
        Ok(id)
    }

    /// Reads one queued message into the buffer, if there is one.
    fn read(&mut self) -> io::Result<bool> {
        for descriptor in &self.descriptors {
            if descriptor.read(&mut self.incoming).map_err(removed)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn open_all(library: &'static Library, ports: &[(String, u8)]) -> io::Result<Vec<Descriptor>> {
    ports.iter().map(|(device, number)| library.open(device, *number)).collect()
}

/// What libibumad's failure to open a port means.
fn reason(error: io::Error) -> Reason {
    match error.raw_os_error() {
        Some(libc::EACCES | libc::EPERM) => Reason::NoPermission,
        Some(libc::EOPNOTSUPP) => Reason::NoUmadModule,
        Some(libc::ENOENT) => Reason::NoUmadDevice,
        Some(libc::EINVAL) => Reason::NotFoundByLibrary,
        _ => Reason::Broken(format!("it could not be opened ({error})")),
    }
}

/// Says in words what a read, a write, a registration and sysfs each report in their own way.
fn removed(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(libc::EIO | libc::ENODEV | libc::EPIPE | libc::ENOENT) => gone(),
        _ => error,
    }
}

fn gone() -> io::Error {
    io::Error::new(io::ErrorKind::NotConnected, "the device was removed or reset")
}

impl Sealed for UmadTransport {}

impl Transport for UmadTransport {
    fn local_port(&mut self) -> io::Result<LocalPort> {
        let (device, number) = &self.ports[0];
        read_port(self.library, device, *number).map_err(removed)
    }

    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        let agent = Agent::for_message(message).ok_or(io::ErrorKind::InvalidInput)?;
        let id = match self.agents.iter().rfind(|(registered, _)| *registered == agent) {
            Some(&(_, id)) => id,
            None => self.register(agent, None)?,
        };
        let mut buffer = std::mem::take(&mut self.outgoing);
        let sent = self.descriptor(agent.class).write(&mut buffer, id, to, message, timeout);
        self.outgoing = buffer;
        match sent {
            // A device that has gone takes its agents along, and the kernel then says EINVAL.
            Err(cause) if cause.kind() == io::ErrorKind::InvalidInput => {
                Descriptor::wait(&self.descriptors, Duration::ZERO).map_err(removed)?;
                Err(cause)
            }
            Err(cause) => Err(removed(cause)),
            Ok(()) => {
                self.pending += usize::from(!timeout.is_zero());
                Ok(())
            }
        }
    }

    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        // Reading first saves a system call whenever replies are waiting.
        while !self.read()? {
            let left = deadline.saturating_sub(self.now());
            if left.is_zero() {
                return Ok(None);
            }
            if self.pending >= DEEP {
                thread::sleep(left.min(GATHER));
            }
            Descriptor::wait(&self.descriptors, left).map_err(removed)?;
        }
        let received = self.incoming.received(self.start.elapsed());
        let is_reply = Header::of(received.message).is_some_and(|h| h.method().is_response());
        self.pending = self.pending.saturating_sub((is_reply || received.timed_out).into());
        Ok(Some(received))
    }

    fn serve(&mut self, like: &Mad) -> io::Result<()> {
        let agent = Agent::for_message(like.bytes()).ok_or(io::ErrorKind::InvalidInput)?;
        self.register(agent, Some(like.header())).map(drop)
    }

    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn epoch(&self) -> SystemTime {
        self.epoch
    }

    fn close(&mut self) {
        while self.pending > 0 && matches!(self.recv(self.now() + DRAIN_WAIT), Ok(Some(_))) {}
        self.pending = 0;
        self.agents.clear();
        self.descriptors.clear();
    }

    fn reopen(&mut self) -> io::Result<()> {
        if self.descriptors.is_empty() {
            // While the device is away, this says so in better words than a failure to open.
            self.local_port()?;
            self.descriptors = open_all(self.library, &self.ports)?;
        }
        Ok(())
    }
}

impl Drop for UmadTransport {
    fn drop(&mut self) {
        self.close();
    }
}
