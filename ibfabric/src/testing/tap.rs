//! Watching a transport, and reaching it while a scanner owns it.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use ibmad::umad::LocalPort;
use ibmad::wire::{Lid, Mad};
use ibmad::{Address, Client, Received, Sealed, Transport};

use crate::sim::Simulator;
use crate::{Options, Scanner};

type ReplyHook = Box<dyn FnMut(Lid, &mut Mad) + Send>;

/// A simulator that records what is sent to it. Clones share both.
#[derive(Clone)]
pub(crate) struct Tap {
    simulator: Arc<Mutex<Simulator>>,
    sent: Arc<Mutex<Vec<(Address, Mad)>>>,
    on_reply: Arc<Mutex<Option<ReplyHook>>>,
    message: Vec<u8>,
}

impl Tap {
    pub(crate) fn new(simulator: Simulator) -> Self {
        let (sent, on_reply, message) = Default::default();
        Self { simulator: Arc::new(simulator.into()), sent, on_reply, message }
    }

    pub(crate) fn scanner(&self) -> Scanner {
        self.scanner_with(Options::default())
    }

    pub(crate) fn scanner_with(&self, options: Options) -> Scanner {
        Client::new(self.clone(), options).unwrap().into()
    }

    pub(crate) fn simulator(&self) -> MutexGuard<'_, Simulator> {
        self.simulator.lock().unwrap()
    }

    /// Has each reply of one MAD pass through a function, with the LID that it comes from.
    pub(crate) fn on_reply(&self, hook: impl FnMut(Lid, &mut Mad) + Send + 'static) {
        *self.on_reply.lock().unwrap() = Some(Box::new(hook));
    }

    /// What was sent since the last call.
    pub(crate) fn take_sent(&self) -> Vec<(Address, Mad)> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }
}

impl Sealed for Tap {}

impl Transport for Tap {
    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        self.sent.lock().unwrap().push((*to, Mad::from_bytes(message)));
        self.simulator().send(to, message, timeout)
    }

    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        let mut simulator = self.simulator.lock().unwrap();
        Ok(simulator.recv(deadline)?.map(|received| {
            self.message = received.message.to_vec();
            if let Some(hook) = &mut *self.on_reply.lock().unwrap()
                && self.message.len() == size_of::<Mad>()
            {
                let mut reply = Mad::from_bytes(&self.message);
                hook(received.from.lid, &mut reply);
                self.message = reply.bytes().to_vec();
            }
            Received::new(received.from, &self.message, received.timed_out, received.at)
        }))
    }

    fn local_port(&mut self) -> io::Result<LocalPort> {
        self.simulator().local_port()
    }

    fn serve(&mut self, like: &Mad) -> io::Result<()> {
        self.simulator().serve(like)
    }

    fn reopen(&mut self) -> io::Result<()> {
        self.simulator().reopen()
    }

    fn now(&self) -> Duration {
        self.simulator().now()
    }

    fn epoch(&self) -> SystemTime {
        self.simulator().epoch()
    }
}
