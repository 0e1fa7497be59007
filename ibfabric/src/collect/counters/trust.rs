//! When to doubt that an answer came from the port that had its LID.
//!
//! Confirming every LID in every sweep would take thousands of SMPs, which have no flow control.
//! So what a discovery or a confirmation found is trusted for a while, unless counters speak
//! against it.

use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

use super::members::Members;
use super::owners;
use super::plan::Plan;
use crate::model::{PortKey, SweepBuilder};
use crate::{Counter, Fabric, NoReading, Port, PortId, Reading, Result, Scanner, Sweep};

/// How long a port is trusted to keep its LID and its P_Keys.
const TRUST: Duration = Duration::from_secs(60);

/// What a scanner keeps between sweeps.
#[derive(Default)]
pub(in crate::collect) struct Memory {
    pub(super) last: Option<Sweep>,
    pub(super) members: Members,
    /// When each end port was last confirmed.
    confirmed: FxHashMap<PortKey, SystemTime>,
    /// When a port was last found without its LID.
    upheaval: Option<SystemTime>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    /// It shows new errors, or traffic with nothing to compare it to. The readings stand unless the
    /// LID is denied, as a failing cable may well lose the question.
    Slight,
    /// The readings stand only if the LID is confirmed.
    Grave,
}

impl Memory {
    fn doubt(&self, port: Port<'_>, now: &Reading<'_>, is_fresh: bool) -> Option<Doubt> {
        let last = self.last.as_ref().map(|last| last.get(port));
        let was_away = matches!(last, Some(Err(reason)) if reason != NoReading::NotCollected);
        let before = last.and_then(Result::ok);
        let has_fallen = |before| Counter::ALL.iter().any(|&it| now.has_fallen(it, &before));
        let then = |counter| before.and_then(|before| before.count(counter).value());
        let has_risen = |counter| now.count(counter).value() > then(counter).or(Some(0));
        let mut traffic = [Counter::XmitData, Counter::RcvData].into_iter();
        let is_news = Counter::errors().any(has_risen)
            || traffic.any(|counter| then(counter).is_none() && has_risen(counter));
        let is_trusted = is_fresh || self.confirmed.contains_key(&PortKey::of(port.end_port()));
        if !is_trusted || was_away || before.is_some_and(has_fallen) {
            Some(Doubt::Grave)
        } else {
            is_news.then_some(Doubt::Slight)
        }
    }
}

pub(super) fn is_recent(time: SystemTime, now: SystemTime) -> bool {
    now.duration_since(time).is_ok_and(|age| age < TRUST)
}

impl Scanner {
    /// Whether a fabric was discovered just now, and nothing is known to have moved since.
    fn is_fresh(&self, fabric: &Fabric) -> bool {
        let (origin, earliest) = (fabric.origin(), self.counters.upheaval);
        origin.simulated == self.client.is_simulated()
            && origin.time >= earliest.or(Some(self.client.epoch()))
            && origin.time.is_some_and(|time| is_recent(time, self.client.time()))
    }

    /// Withdraws the readings that came, or may have come, from another port.
    pub(super) fn vet(
        &mut self,
        plan: &Plan<'_>,
        records: &mut SweepBuilder,
        order: &[PortId],
    ) -> Result<()> {
        let (fabric, now, is_fresh) = (plan.fabric, self.client.time(), self.is_fresh(plan.fabric));
        let Self { client, counters: memory, .. } = self;
        memory.confirmed.retain(|_, &mut time| is_recent(time, now));

        let ports = || order.iter().map(|&id| fabric.port(id)).enumerate();
        let read = || ports().filter_map(|(index, port)| Some((port, records.get(index).ok()?)));
        let mut doubts = FxHashMap::default();
        for (port, reading) in read() {
            if let Some(doubt) = memory.doubt(port, &reading, is_fresh) {
                let worst = doubts.entry(port.end_port().id()).or_insert(doubt);
                *worst = doubt.max(*worst);
            }
        }

        let mut denied = owners::confirm(client, plan, doubts.keys().copied())?;
        if denied.values().any(|&reason| reason == NoReading::Moved) {
            // Of two ports that have traded LIDs, one may seem only to have counted faster.
            memory.upheaval = Some(client.time());
            memory.confirmed.clear();
            let ends = read().map(|(port, _)| port.end_port().id());
            let rest: Vec<_> =
                ends.filter(|&end| doubts.insert(end, Doubt::Grave).is_none()).collect();
            denied.extend(owners::confirm(client, plan, rest)?);
        }

        let confirmed = doubts.keys().filter(|end| !denied.contains_key(end));
        memory.confirmed.extend(confirmed.map(|&end| (PortKey::of(fabric.port(end)), now)));
        denied.retain(|end, _| doubts[end] == Doubt::Grave);
        for (index, port) in ports().filter(|_| !denied.is_empty()) {
            if let Some(&reason) = denied.get(&port.end_port().id()) {
                records.withdraw(index, reason);
            }
        }
        Ok(())
    }
}
