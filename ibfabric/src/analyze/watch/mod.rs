//! From the states that a fabric passes through to events.
//!
//! Each part below keeps what it needs of the past, and says what has begun or ended. The `ledger`
//! then tells each of those once, unless it is known or no concern of the job.
//!
//! | File | Job |
//! |---|---|
//! | `changes` | Nodes and cables that came, went or moved, and rates |
//! | `flaps` | Links that go down and come back |
//! | `errors` | Link errors that start and stop, and counters that were cleared |
//! | `congestion` | Ports that keep waiting to send, or dropping packets |
//! | `faults` | The subnet manager, and what else a check finds |
//! | `signs` | Where a sweep suggests that the fabric has changed |
//! | `notice`, `ledger` | What those parts say, and what has been told |
//! | `event`, `update` | The answers |

mod changes;
mod congestion;
mod errors;
mod event;
mod faults;
mod flaps;
mod ledger;
mod notice;
mod signs;
mod update;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use event::{Event, EventKind, Phase};
pub use update::Update;
pub(crate) use update::{PhysicalLook, Sight, Totals};

use super::{Change, CheckOptions, Code, Rates, Report};
use crate::error::{Error, Result};
use crate::model::{Fabric, Sweep};
use changes::Changes;
use congestion::Congestion;
use errors::Errors;
use faults::Faults;
use flaps::Flaps;
use ledger::Ledger;
use notice::{Agenda, Notice};

/// A fabric that has not changed is checked this often, for what its counters hold.
const CHECK_EVERY: Duration = Duration::from_secs(60);

/// Is shown a fabric and a sweep again and again, and says what has happened.
pub(crate) struct Tracker {
    options: CheckOptions,
    last: Option<Sight>,
    /// The latest reading of each port.
    readings: Option<Sweep>,
    checked_at: SystemTime,
    is_blind: bool,
    changes: Changes,
    flaps: Flaps,
    errors: Errors,
    congestion: Congestion,
    faults: Faults,
    ledger: Ledger,
}

/// Nothing if the clock has gone back.
fn since(earlier: SystemTime, now: SystemTime) -> Duration {
    now.duration_since(earlier).unwrap_or_default()
}

impl Tracker {
    pub(crate) fn new(options: CheckOptions) -> Self {
        Self {
            options,
            last: None,
            readings: None,
            checked_at: SystemTime::UNIX_EPOCH,
            is_blind: false,
            changes: Changes::default(),
            flaps: Flaps::default(),
            errors: Errors::default(),
            congestion: Congestion::default(),
            faults: Faults::default(),
            ledger: Ledger::default(),
        }
    }

    /// Takes the next state. A fabric that has not changed must come as the same `Arc`. It is an
    /// error if it is another subnet than before, or than the baseline.
    pub(crate) fn see(
        &mut self,
        fabric: &Arc<Fabric>,
        sweep: &Sweep,
        now: SystemTime,
    ) -> Result<(Sight, Vec<Event>)> {
        self.options.set_today(now);
        let last = self.last.clone();
        let is_changed = last.as_ref().is_none_or(|last| !Arc::ptr_eq(&last.fabric, fabric));
        let was_expected = match &last {
            Some(last) => last.expected.clone(),
            None => self.options.baseline.clone().unwrap_or_else(|| fabric.clone()),
        };

        let diff = (is_changed || self.changes.is_waiting()).then(|| fabric.diff(&was_expected));
        let expected = match &diff {
            Some(diff) if is_changed => {
                if let [other @ Change::OtherSubnet { .. }] = diff.changes() {
                    return Err(Error::Invalid(other.to_string()));
                }
                Arc::new(changes::expected(fabric, &was_expected, diff))
            }
            _ => was_expected.clone(),
        };
        let earlier = self.readings.take();
        let scene = Scene { fabric, expected: &expected, now };

        let mut agenda = Agenda::default();
        if is_changed && let Some(last) = &last {
            self.flaps.compare(&last.fabric, scene);
        }
        if std::mem::take(&mut self.is_blind) {
            agenda.end(EventKind::Blind, BLIND, "the fabric can be seen again");
            self.flaps.excuse_local_link(scene);
        }
        let rates = earlier.as_ref().map(|earlier| Rates::in_order(fabric, earlier, sweep));
        let stirred = rates.map(signs::stirred).unwrap_or_default();
        // Flaps come first, as they account for much of what the others see.
        self.flaps.judge(&stirred, scene, &mut agenda);
        if let Some(diff) = &diff {
            self.changes.judge(diff, &self.flaps, scene, &mut agenda);
        }
        self.errors.judge(&stirred, sweep, &self.flaps, scene, &mut agenda);
        self.congestion.judge(&stirred, &self.flaps, scene, &mut agenda);

        let report = match &last {
            Some(last) if !is_changed && since(self.checked_at, now) < CHECK_EVERY => {
                last.report.clone()
            }
            _ => self.check(scene, sweep),
        };
        self.faults.judge(&report, &self.flaps, scene, &mut agenda);
        let events = self.ledger.tell(agenda, Some(&expected), &self.options, now);

        self.readings = Some(match &earlier {
            Some(earlier) => sweep.or_earlier(earlier, &expected),
            None => sweep.clone(),
        });
        let job = match last {
            Some(last) if !is_changed => last.job,
            _ => Sight::ports_of_job(fabric, &self.options),
        };
        let mut known = self.ledger.known_keys();
        for finding in report.findings().iter().filter(|finding| finding.known().is_some()) {
            known.extend(finding.faults.iter().map(|fault| fault.key.clone()));
        }
        let (fabric, sweep, known) = (fabric.clone(), sweep.clone(), known.into());
        let sight = Sight { fabric, expected, sweep, earlier, report, known, job };
        self.last = Some(sight.clone());
        Ok((sight, events))
    }

    /// Takes a turn in which nothing could be seen. The faults that are open stay so.
    pub(crate) fn see_nothing(&mut self, why: &Error, now: SystemTime) -> Vec<Event> {
        self.is_blind = true;
        let summary = format!("the fabric cannot be seen: {why}");
        let (key, place) = (BLIND.into(), "the local port".into());
        let mut agenda = Agenda::default();
        agenda.start(Notice::new(EventKind::Blind, Code::Unresponsive, key, place, summary));
        self.ledger.tell(agenda, None, &self.options, now)
    }

    pub(crate) fn options(&self) -> &CheckOptions {
        &self.options
    }

    /// The first event of each fault that has been told, and has not ended.
    pub(crate) fn open_faults(&self) -> Vec<Arc<Event>> {
        self.ledger.open_faults()
    }

    fn check(&mut self, scene: Scene<'_>, sweep: &Sweep) -> Arc<Report> {
        self.checked_at = scene.now;
        // One lost request says nothing without probes, and a monitor sends none.
        let options = self.options.clone().baseline(scene.expected.clone()).ignore(Code::LossyPath);
        let fabric = Fabric::clone(scene.fabric).with_sweep(sweep.clone());
        Arc::new(Report::of(fabric.into(), &options.routes(false).physical(false)))
    }
}

const BLIND: &str = "unresponsive:local-port";

/// What all parts judge by.
#[derive(Clone, Copy)]
struct Scene<'a> {
    fabric: &'a Fabric,
    /// The same with all that it has lost: see [`Sight::expected`].
    expected: &'a Arc<Fabric>,
    now: SystemTime,
}
