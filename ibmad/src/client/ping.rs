//! Both sides of `ibping`.

use std::time::Duration;

use super::Client;
use super::run::{CANCEL_POLL, check};
use crate::wire::{Mad, Pong};
use crate::{Address, Failure, Request, Result};

impl Client {
    /// Pings a server once. Returns the host name that it gives, and the round trip.
    pub fn ping(&mut self, server: Address) -> Result<(Vec<u8>, Duration)> {
        let request = Request::new(Mad::ping(), server).attempts(1);
        // The outcome's times leave out any asking for the server's GID.
        self.ask_for_outcome(request, |outcome| {
            let pong = Pong::of(outcome.reply?).ok_or(Failure::Garbled)?;
            Ok((pong.host_name().to_vec(), outcome.at - outcome.sent_at))
        })
    }

    /// Answers pings with this name, until the call is cancelled or the port fails.
    /// A port can have only one such server.
    pub fn serve_pings(&mut self, host_name: &[u8]) -> Result<std::convert::Infallible> {
        let link = &mut self.link;
        link.transport.serve(&Mad::ping()).map_err(|cause| link.error(cause))?;
        loop {
            check(&self.context.options.cancel)?;
            let answer = match link.transport.recv(link.transport.now() + CANCEL_POLL) {
                Ok(received) => received.filter(|ping| !ping.timed_out).and_then(|ping| {
                    Some((ping.from, Mad::from_bytes(ping.message).pong(host_name)?))
                }),
                Err(cause) => return Err(link.error(cause)),
            };
            // One asker that cannot be answered must not stop the server.
            if let Some((asker, pong)) = answer
                && let Err(cause) = link.transport.send(&asker, pong.bytes(), Duration::ZERO)
            {
                tracing::debug!("cannot answer the ping from LID {}: {cause}", asker.lid);
            }
        }
    }
}
