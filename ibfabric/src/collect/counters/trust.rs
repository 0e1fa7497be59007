//! When to doubt that an answer came from the port that had its LID.
//!
//! Confirming every LID in every sweep would take thousands of SMPs, which have no flow control.
//! So what a discovery or a confirmation found is trusted for a while, unless counters speak
//! against it.

use std::time::{Duration, SystemTime};

use ibmad::Client;
use rustc_hash::FxHashMap;

use super::owners;
use super::plan::Plan;
use super::read::Readings;
use crate::Result;
use crate::model::{Counter, Fabric, NoReading, Port, PortId, PortKey, Reading, Sweep};

/// How long a port is trusted to keep its LID and its P_Keys.
const TRUSTED_FOR: Duration = Duration::from_secs(60);
/// For so long after it began, a walk stands for a confirmation, which would ask the same.
const JUST_WALKED: Duration = Duration::from_secs(1);

pub(super) fn is_recent(time: SystemTime, now: SystemTime) -> bool {
    now.duration_since(time).is_ok_and(|age| age < TRUSTED_FOR)
}

/// What is known of who owns each LID.
#[derive(Default)]
pub(super) struct Trust {
    /// When each end port was last confirmed.
    confirmed: FxHashMap<PortKey, SystemTime>,
    /// When a port was last found without its LID.
    last_move: Option<SystemTime>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    /// The owner is asked, but the readings stand if it does not answer: a failing cable may well
    /// lose the question.
    Slight,
    /// The readings stand only if the owner confirms its LID.
    Grave,
}

impl Trust {
    /// Withdraws the readings that came, or may have come, from another port.
    pub(super) fn vet(
        &mut self,
        client: &mut Client,
        plan: &Plan<'_>,
        last_sweep: Option<&Sweep>,
        readings: &mut Readings,
    ) -> Result<()> {
        let (fabric, now) = (plan.fabric, client.time());
        self.confirmed.retain(|_, time| is_recent(*time, now));

        let is_fresh = self.is_fresh(client, fabric);
        let mut doubts = self.doubts(fabric, is_fresh, last_sweep, readings);
        let age = fabric.origin().time.and_then(|began| now.duration_since(began).ok());
        if fabric.is_walked && age.is_some_and(|age| age < JUST_WALKED) {
            doubts.retain(|_, doubt| *doubt == Doubt::Grave);
        }
        let mut denied = owners::confirm(client, plan, doubts.keys().copied())?;

        // Of two ports that have traded LIDs, one may seem only to have counted faster. So once any
        // port has moved, none is trusted.
        if denied.values().any(|&reason| reason == NoReading::Moved) {
            self.last_move = Some(client.time());
            self.confirmed.clear();
            let mut not_yet_asked = Vec::new();
            for (port, _) in readings.read_ports(fabric) {
                let end = port.end_port().id();
                let earlier_doubt = doubts.insert(end, Doubt::Grave);
                if earlier_doubt.is_none() {
                    not_yet_asked.push(end);
                }
            }
            denied.extend(owners::confirm(client, plan, not_yet_asked)?);
        }

        for (end, doubt) in doubts {
            if !denied.contains_key(&end) {
                self.confirmed.insert(PortKey::of(fabric.port(end)), now);
            } else if doubt == Doubt::Slight {
                denied.remove(&end);
            }
        }
        readings.withdraw(fabric, &denied);
        Ok(())
    }

    /// Whether this client discovered the fabric just now, and nothing is known to have moved since.
    fn is_fresh(&self, client: &Client, fabric: &Fabric) -> bool {
        let origin = fabric.origin();
        let Some(discovered) = origin.time else { return false };
        // A snapshot that is being simulated has a time by another clock.
        origin.simulated == client.is_simulated()
            && discovered >= self.last_move.unwrap_or(client.epoch())
            && is_recent(discovered, client.time())
    }

    /// By end port, the worst doubt about any of its readings.
    fn doubts(
        &self,
        fabric: &Fabric,
        is_fresh: bool,
        last_sweep: Option<&Sweep>,
        readings: &Readings,
    ) -> FxHashMap<PortId, Doubt> {
        let mut doubts = FxHashMap::default();
        for (port, reading) in readings.read_ports(fabric) {
            let end = port.end_port();
            let doubt = if is_fresh || self.confirmed.contains_key(&PortKey::of(end)) {
                doubt_from_counters(port, &reading, last_sweep)
            } else {
                Some(Doubt::Grave)
            };
            if let Some(doubt) = doubt {
                let worst = doubts.entry(end.id()).or_insert(doubt);
                *worst = doubt.max(*worst);
            }
        }
        doubts
    }
}

/// What a trusted port's counters say against it.
fn doubt_from_counters(
    port: Port<'_>,
    now: &Reading<'_>,
    last_sweep: Option<&Sweep>,
) -> Option<Doubt> {
    let before = match last_sweep.map(|sweep| sweep.get(port)) {
        Some(Ok(before)) => Some(before),
        None | Some(Err(NoReading::NotCollected)) => None,
        // It was away, and may have come back with another LID.
        Some(Err(_)) => return Some(Doubt::Grave),
    };

    // Counters only rise. These were cleared, or they are another port's.
    if let Some(before) = &before
        && Counter::ALL.iter().any(|&counter| now.has_fallen(counter, before))
    {
        return Some(Doubt::Grave);
    }
    // New errors will be blamed on a cable, which had better be the right one.
    for counter in Counter::errors() {
        if value(Some(now), counter).unwrap_or(0) > value(before.as_ref(), counter).unwrap_or(0) {
            return Some(Doubt::Slight);
        }
    }
    // Traffic that is read for the first time has nothing to fall from.
    for counter in [Counter::XmitData, Counter::RcvData] {
        if value(before.as_ref(), counter).is_none() && value(Some(now), counter).unwrap_or(0) > 0 {
            return Some(Doubt::Slight);
        }
    }
    None
}

fn value(reading: Option<&Reading<'_>>, counter: Counter) -> Option<u64> {
    reading?.count(counter).value()
}
