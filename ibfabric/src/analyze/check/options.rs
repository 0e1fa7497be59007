//! What to check for.

use std::sync::Arc;
use std::time::Duration;

use super::Code;
use super::known::Accepted;
use crate::analyze::Thresholds;
use crate::model::{Fabric, HostList, KnownFaults, Plan};

/// What to check for.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CheckOptions {
    /// For a scanner, where they differ from a survey's defaults.
    pub(crate) interval: Option<Duration>,
    pub(crate) probes: Option<u32>,
    pub(crate) traffic: Option<bool>,
    pub(crate) routes: bool,
    pub(crate) physical: bool,
    pub(crate) ignored: Vec<Code>,
    pub(crate) baseline: Option<Arc<Fabric>>,
    pub(super) plan: Option<Arc<Plan>>,
    pub(super) thresholds: Thresholds,
    pub(crate) hosts: Option<HostList>,
    pub(super) accepted: Option<Accepted>,
    /// Whether each fault stays a finding of its own, however many are alike.
    pub(crate) is_itemized: bool,
}

impl CheckOptions {
    /// Reports nothing that has this code.
    pub fn ignore(mut self, code: Code) -> Self {
        self.ignored.push(code);
        self
    }

    /// Also reports what has changed since this earlier state of the fabric.
    pub fn baseline(self, baseline: impl Into<Arc<Fabric>>) -> Self {
        Self { baseline: Some(baseline.into()), ..self }
    }

    /// Also reports what differs from a cabling plan. If [`Fabric::cabling`] would fail, its stage
    /// is skipped for that reason.
    pub fn plan(self, plan: impl Into<Arc<Plan>>) -> Self {
        Self { plan: Some(plan.into()), ..self }
    }

    /// Judges old errors and bit error rates by these thresholds, instead of the usual ones.
    pub fn thresholds(self, thresholds: Thresholds) -> Self {
        Self { thresholds, ..self }
    }

    /// Reports only what bears on a job on these hosts: see [`Job`](crate::Job). A
    /// [`Scanner`](crate::Scanner) then reads only the counters that are judged.
    pub fn hosts(self, hosts: HostList) -> Self {
        Self { hosts: Some(hosts), ..self }
    }

    /// Shows these faults as known, and does not count them, unless they have got worse or have
    /// expired by today.
    pub fn known(self, faults: KnownFaults) -> Self {
        Self {
            accepted: Some(Accepted { faults, today: jiff::ZonedDateTime::now().date() }),
            ..self
        }
    }

    /// With `true`, a [`Scanner`](crate::Scanner) also reads the forwarding tables, and judges the
    /// [routes](crate::Routes). Tables that a fabric holds are judged either way.
    pub fn routes(self, routes: bool) -> Self {
        Self { routes, ..self }
    }

    /// With `true`, a [`Scanner`](crate::Scanner) also reads what an [inventory](crate::Inventory)
    /// has, and judges firmware, modules and bit error rates. What a fabric holds of those is
    /// judged either way.
    pub fn physical(self, physical: bool) -> Self {
        Self { physical, ..self }
    }

    /// With `false`, a [`Scanner`](crate::Scanner) sends nothing for the traffic counters. No
    /// check judges them, so only the report's [fabric](crate::Report::fabric) lacks them.
    pub fn traffic(self, traffic: bool) -> Self {
        Self { traffic: Some(traffic), ..self }
    }

    /// For a [`Scanner`](crate::Scanner): see [`SurveyOptions::interval`](crate::SurveyOptions::interval).
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval: Some(interval), ..self }
    }

    /// For a [`Scanner`](crate::Scanner): see [`SurveyOptions::probes`](crate::SurveyOptions::probes).
    pub fn probes(self, probes: u32) -> Self {
        Self { probes: Some(probes), ..self }
    }
}
