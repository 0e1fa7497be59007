//! Both sides of `ibping`.

use std::convert::Infallible;
use std::time::Duration;

use ibmad::Address;
use ibmad::wire::{Lid, SaQuery};

use super::Scanner;
use crate::model::{Pings, Port, Query};
use crate::{Error, Result};

/// How to ping.
#[derive(Clone, Debug)]
#[must_use]
pub struct PingOptions {
    count: u64,
    interval: Duration,
}

impl Default for PingOptions {
    fn default() -> Self {
        Self { count: 3, interval: Duration::from_secs(1) }
    }
}

impl PingOptions {
    /// Sends this many pings: at least one, 3 by default.
    pub fn count(self, count: u64) -> Self {
        Self { count: count.max(1), ..self }
    }

    /// Starts a ping this often: each second by default.
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }
}

impl Scanner {
    /// Pings the server, `ibping -S` or [`serve_pings`](Self::serve_pings), at a LID, a GUID or a
    /// name.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let pings = scanner.ping("node05")?;
    /// assert_eq!((pings.received, pings.host.as_deref()), (3, Some("node05")));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn ping(&mut self, target: &str) -> Result<Pings> {
        self.ping_with(target, &PingOptions::default(), |_| {})
    }

    /// Like [`ping`](Self::ping), with options. `each` is shown the tally after each ping.
    pub fn ping_with(
        &mut self,
        target: &str,
        options: &PingOptions,
        mut each: impl FnMut(&Pings),
    ) -> Result<Pings> {
        let mut pings = Pings::new(self.lid_of(target)?, options.count);
        let start = self.client().time();
        loop {
            let client = self.client();
            let sent_at = client.time();
            match client.ping(Address::gsi(pings.lid)) {
                Ok((host, trip)) => pings.add_answer(&host, trip),
                Err(ibmad::Error::Failed { failure, .. }) => pings.add_failure(failure),
                Err(error) => return Err(error.into()),
            }
            pings.elapsed = client.time().duration_since(start).unwrap_or_default();
            each(&pings);
            if pings.is_complete() {
                return Ok(pings);
            }
            self.wait(sent_at, options.interval)?;
        }
    }

    /// Answers pings with this host's name, until the call is cancelled or the port fails.
    pub fn serve_pings(&mut self) -> Result<Infallible> {
        let path = "/proc/sys/kernel/hostname";
        let name = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        Ok(self.client().serve_pings(name.trim_ascii())?)
    }

    /// A LID needs no MAD, and a port GUID none but an SA query, so both work without SMPs.
    fn lid_of(&mut self, target: &str) -> Result<Lid> {
        let query = Query::from(target);
        if let Some(lid) = query.lid() {
            if !lid.is_unicast() {
                return Err(Error::Invalid(format!("{lid} is not the LID of a port")));
            }
            return Ok(lid);
        }
        if let Some(guid) = query.guid() {
            match self.client().sa(SaQuery::node_by_port_guid(guid)).as_deref() {
                Ok([record]) => return Ok(record.lid()),
                other => tracing::debug!("the SA does not place {guid}, so discovering: {other:?}"),
            }
        }
        unshared_lid(self.discover()?.find_port(target)?)
    }
}

fn unshared_lid(port: Port<'_>) -> Result<Lid> {
    let lid = port.lid().unwrap_or_default();
    if !lid.is_unicast() {
        return Err(Error::Invalid(format!("{port} has no LID to send to")));
    }
    for other in port.fabric().ports_by_lid(lid) {
        if other.uses_its_lid() && other.first_plane() != port.first_plane() {
            return Err(Error::Invalid(format!(
                "{port} shares LID {lid} with {other}, so an answer would not say whose it is"
            )));
        }
    }
    Ok(lid)
}
