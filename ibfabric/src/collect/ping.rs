//! Both sides of `ibping`.

use std::convert::Infallible;
use std::time::Duration;

use ibmad::wire::SaQuery;
use ibmad::{Address, Failure};

use super::Scanner;
use crate::model::guid_in;
use crate::{Error, Lid, Port, Result};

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

/// How a series of pings has gone.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pings {
    /// Where they went.
    pub lid: Lid,
    /// The host name that the server gave. It may hold any character.
    pub host: Option<String>,
    /// How many were sent.
    pub sent: u64,
    /// How many were answered.
    pub received: u64,
    /// The time from the first ping to the end of the last.
    pub elapsed: Duration,
    /// The shortest round trip.
    pub min: Option<Duration>,
    /// The mean round trip.
    pub mean: Option<Duration>,
    /// The longest round trip.
    pub max: Option<Duration>,
    /// The round trip of the last ping, or why it failed. A Linux host that runs no server refuses.
    pub last: Option<Result<Duration, Failure>>,
    wanted: u64,
}

impl Pings {
    /// Whether all have been sent.
    pub fn is_complete(&self) -> bool {
        self.sent == self.wanted
    }

    /// Whether none was answered.
    pub fn has_faults(&self) -> bool {
        self.received == 0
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
        let mut pings =
            Pings { lid: self.lid_of(target)?, wanted: options.count, ..Pings::default() };
        let (start, mut total) = (self.client.time(), Duration::ZERO);
        loop {
            let sent_at = self.client.time();
            pings.last = Some(match self.client.ping(Address::gsi(pings.lid)) {
                Ok((host, trip)) => {
                    pings.host = Some(String::from_utf8_lossy(&host).into());
                    (pings.received, total) = (pings.received + 1, total + trip);
                    pings.min = Some(pings.min.map_or(trip, |min| min.min(trip)));
                    pings.max = pings.max.max(Some(trip));
                    pings.mean = Some(total.div_f64(pings.received as f64));
                    Ok(trip)
                }
                Err(error) => Err(error.failure().ok_or(error)?),
            });
            let now = self.client.time();
            pings.sent += 1;
            pings.elapsed = now.duration_since(start).unwrap_or_default();
            each(&pings);
            if pings.is_complete() {
                return Ok(pings);
            }
            let taken = now.duration_since(sent_at).unwrap_or_default();
            self.client.sleep(options.interval.saturating_sub(taken))?;
        }
    }

    /// Answers pings with this host's name, until the call is cancelled or the port fails.
    pub fn serve_pings(&mut self) -> Result<Infallible> {
        let path = "/proc/sys/kernel/hostname";
        let name = std::fs::read(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        Ok(self.client.serve_pings(name.trim_ascii())?)
    }

    /// A LID needs no MAD, and a port GUID none but an SA query, so both work without SMPs.
    fn lid_of(&mut self, target: &str) -> Result<Lid> {
        let no_lid = |what| Error::Invalid(format!("{what} has no LID to send to"));
        let guid = guid_in(target.trim());
        if let Ok(lid) = target.trim().parse::<Lid>()
            && target.trim().len() < 16
        {
            let invalid = || Error::Invalid(format!("{lid} is not the LID of a port"));
            return Some(lid).filter(|lid| lid.is_unicast()).ok_or_else(invalid);
        }
        if let Some(guid) = guid {
            match self.client.sa(SaQuery::node_by_port_guid(guid)).as_deref() {
                Ok([record]) => return Ok(record.lid()),
                other => tracing::debug!("the SA does not place {guid}, so discovering: {other:?}"),
            }
        }
        let fabric = self.discover()?;
        let port = fabric.find_port(target)?;
        let lid = port.lid().filter(|lid| lid.is_unicast()).ok_or_else(|| no_lid(port))?;
        let is_rival = |it: &Port| it.uses_its_lid() && it.first_plane() != port.first_plane();
        if let Some(rival) = fabric.ports_by_lid(lid).find(is_rival) {
            return Err(Error::Invalid(format!(
                "{port} shares LID {lid} with {rival}, so an answer would not say whose it is"
            )));
        }
        Ok(lid)
    }
}
