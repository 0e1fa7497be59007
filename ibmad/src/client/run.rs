//! The loop that moves bytes between the engine and the transport.

use std::io;
use std::time::Duration;

use super::{Client, Link};
use crate::engine::{Context, Engine, Queue, Workload};
use crate::wire::{Class, PortState};
use crate::{Cancel, Error, Request, Result};

/// The longest wait before looking whether the call was cancelled.
pub(super) const CANCEL_POLL: Duration = Duration::from_millis(100);
/// How long a reading of the local port's state is trusted.
const PORT_TRUST: Duration = Duration::from_secs(1);

pub(super) fn check(cancel: &Cancel) -> Result<()> {
    if cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

impl Client {
    /// Runs the queued tasks, and all that they lead to.
    #[doc(hidden)]
    pub fn run<W: Workload>(&mut self, workload: &mut W, queue: Queue<W::Task>) -> Result<()> {
        let link = &mut self.link;
        let mut engine = Engine::new(&mut self.context, workload, queue);
        let mut now = link.transport.now();
        loop {
            check(&engine.context.options.cancel)?;
            while let Some(slot) = engine.next() {
                if engine.request(slot).class() != Class::SMP_DIRECTED {
                    let request = *engine.request(slot);
                    link.require_route(&request, engine.context, now)?;
                }
                let (request, timeout) = engine.start(slot, now);
                match link.transport.send(&request.address, request.mad.bytes(), timeout) {
                    Err(cause) if cause.kind() == io::ErrorKind::InvalidInput => {
                        engine.on_unsendable(slot, now);
                    }
                    sent => sent.map_err(|cause| link.error(cause))?,
                }
            }
            if engine.in_flight() == 0 {
                return Ok(());
            }

            // Wait for one reply, and take all that have come with it. That spares wake-ups, and
            // after the process was held up, none that is queued is called lost.
            let mut deadline = engine.wake_at().min(now + CANCEL_POLL);
            for _ in 0..engine.in_flight() {
                match link.transport.recv(deadline) {
                    Ok(Some(received)) => {
                        now = received.at;
                        deadline = now;
                        engine.on_message(received, now);
                    }
                    Ok(None) => {
                        now = link.transport.now();
                        break;
                    }
                    Err(cause) => return Err(link.error(cause)),
                }
            }
            engine.on_time(now);
        }
    }

    /// Waits on the transport's clock. It can be cancelled, and takes no real time on a simulator.
    pub fn sleep(&mut self, duration: Duration) -> Result<()> {
        let link = &mut self.link;
        let end = link.transport.now().saturating_add(duration);
        while link.transport.now() < end {
            check(&self.context.options.cancel)?;
            let deadline = end.min(link.transport.now() + CANCEL_POLL);
            if let Err(cause) = link.transport.recv(deadline) {
                return Err(link.error(cause));
            }
        }
        Ok(())
    }
}

impl Link {
    /// Refuses to route by LID from a port that is not ready: that raises error counters.
    fn require_route(
        &mut self,
        request: &Request,
        context: &mut Context,
        now: Duration,
    ) -> Result<()> {
        let ready = |link: &Self| match request.address.grh {
            Some(_) => link.port.state == PortState::Active,
            None => link.port.is_routed(),
        };
        if !ready(self) || now.saturating_sub(self.read_at) > PORT_TRUST {
            self.refresh()?;
        }
        context.gid = self.port.gid;
        if context.pkeys != self.port.pkeys {
            context.pkeys.clone_from(&self.port.pkeys);
        }
        if ready(self) { Ok(()) } else { Err(Error::NotActive(self.port.to_string())) }
    }
}
