//! What a check would make of one fault, for a monitor, which finds them one by one.

use std::time::SystemTime;

use super::job::JobView;
use super::keys::key;
use super::{CheckOptions, Code, Draft, Severity, baseline};
use crate::analyze::{Change, Job, Shape};
use crate::model::{Fabric, Level, Port};

/// How a check with a baseline reports a change.
pub(in crate::analyze) struct Rating {
    pub(in crate::analyze) code: Code,
    pub(in crate::analyze) severity: Severity,
    pub(in crate::analyze) key: String,
    pub(in crate::analyze) level: Level,
}

impl Rating {
    /// `fabric` is the new one.
    pub(in crate::analyze) fn of(fabric: &Fabric, change: &Change<'_>) -> Self {
        let draft = baseline::draft_of(fabric, change);
        let key = key(&draft, fabric);
        Self { code: draft.code, severity: draft.severity, key, level: draft.level }
    }
}

impl CheckOptions {
    /// Whether a fault is known, has not expired, and is no worse than was accepted.
    pub(in crate::analyze) fn accepts(&self, code: Code, key: &str, level: &Level) -> bool {
        let Some(accepted) = &self.accepted else { return false };
        let mut draft = Draft::new(code, "").severity(Severity::Warning);
        draft.level = level.clone();
        accepted.judge(key, &mut draft).is_some()
    }

    /// Has known faults expire as time passes.
    pub(in crate::analyze) fn set_today(&mut self, time: SystemTime) {
        if let Some(accepted) = &mut self.accepted
            && let Ok(time) = jiff::ZonedDateTime::try_from(time)
        {
            accepted.today = time.date();
        }
    }
}

/// Which of a job's hosts are affected by a fault at some ports, or of some hosts.
pub(in crate::analyze) struct Concern<'j, 'a>(JobView<'j, 'a>);

impl<'j, 'a> Concern<'j, 'a> {
    pub(in crate::analyze) fn new(job: &'j Job<'a>, shape: &'j Shape<'a>) -> Self {
        Self(JobView::new(job, shape))
    }

    /// `None` if it is no concern of the job.
    pub(in crate::analyze) fn hosts(
        &self,
        ports: impl IntoIterator<Item = Port<'a>>,
        hosts: &[String],
    ) -> Option<Vec<String>> {
        let mut draft = Draft::new(Code::Changed, "");
        draft.add_ports(ports);
        draft.more_hosts = hosts.into();
        self.0.hosts_affected_by(&draft)
    }
}
