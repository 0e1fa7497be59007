//! A transport that costs next to nothing, so that the engine's own cost shows.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalPort;
use ibmad::wire::{Mad, Status};
use ibmad::{Address, Received, Sealed, Transport};

/// Answers each request at once with its own bytes. Its clock stands still.
#[derive(Debug, Default)]
pub struct Mirror {
    replies: VecDeque<(Address, Mad)>,
    last: Option<Mad>,
}

impl Sealed for Mirror {}

impl Transport for Mirror {
    fn send(&mut self, to: &Address, message: &[u8], _: Duration) -> io::Result<()> {
        self.replies.push_back((*to, Mad::from_bytes(message).reply(Status::OK)));
        Ok(())
    }

    fn recv(&mut self, _: Duration) -> io::Result<Option<Received<'_>>> {
        Ok(self.replies.pop_front().map(|(from, reply)| {
            Received::new(from, self.last.insert(reply).bytes(), false, Duration::ZERO)
        }))
    }

    fn local_port(&mut self) -> io::Result<LocalPort> {
        Ok(LocalPort::new("mirror", 1))
    }

    fn serve(&mut self, _: &Mad) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn epoch(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}
