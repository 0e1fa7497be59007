//! The subnet manager, and what else a check finds that is no change of a cable or a counter.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use ibmad::wire::Guid;

use super::flaps::Flaps;
use super::notice::{Agenda, Notice, Spot};
use super::{EventKind, Scene, since};
use crate::analyze::wording::{end, list};
use crate::analyze::{Code, Finding, Report, Severity};

/// These pass by themselves while a subnet manager sweeps, or hands over to another.
const WHILE_SWEEPING: Duration = Duration::from_secs(60);
/// A device whose link has just come up may still be booting.
const WHILE_BOOTING: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Faults {
    has_begun: bool,
    /// When each fault that is not yet told was first found.
    pending: BTreeMap<String, SystemTime>,
    open: Vec<Open>,
    /// The port GUID of the last master.
    master: Option<Guid>,
}

/// A finding that has been told. One that is a list lasts for as long as any of its members.
struct Open {
    kind: EventKind,
    code: Code,
    key: String,
    summary: String,
    members: BTreeSet<String>,
    /// The switches' ports that it is about.
    ports: Vec<Spot>,
}

impl Faults {
    pub(super) fn judge<'a>(
        &mut self,
        report: &Report,
        flaps: &Flaps,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        let findings: Vec<_> = report.findings().iter().filter(|it| it.is_fault()).collect();
        let found: BTreeSet<_> =
            findings.iter().flat_map(|it| &it.faults).map(|fault| &fault.key).collect();
        self.end(&found, scene, agenda);
        self.pending.retain(|key, _| found.contains(key));
        for finding in findings {
            self.add(finding, flaps, scene, agenda);
        }
        self.compare_masters(report, scene, agenda);
        self.has_begun = true;
    }

    fn end(&mut self, found: &BTreeSet<&String>, scene: Scene<'_>, agenda: &mut Agenda<'_>) {
        let master = scene.fabric.master();
        for open in &mut self.open {
            // Without a master, a check says nothing of the one, and may not be sure of the other.
            let needs_master = matches!(open.code, Code::LinkNotActive | Code::NoSm);
            let is_out_of_sight = open.code != Code::NoSm
                && open.ports.iter().any(|port| {
                    port.find(scene.fabric).is_none() && port.find(scene.expected).is_some()
                });
            if !is_out_of_sight && (master.is_some() || !needs_master) {
                open.members.retain(|key| found.contains(key));
            }
        }
        for open in self.open.extract_if(.., |open| open.members.is_empty()) {
            let summary = match master {
                Some(port) if open.code == Code::NoSm => format!("{} is master", end(port)),
                // Its summary is the work to be done.
                _ if open.code == Code::Miscabled => format!("done: {}", open.summary),
                _ => format!("no longer so: {}", open.summary),
            };
            agenda.end(open.kind, &open.key, summary);
        }
    }

    fn add(&mut self, finding: &Finding, flaps: &Flaps, scene: Scene<'_>, agenda: &mut Agenda<'_>) {
        let Some(patience) = self.patience(finding, flaps, scene) else { return };
        let mut due = Vec::new();
        for fault in &finding.faults {
            if self.open.iter().any(|open| open.members.contains(&fault.key)) {
                continue;
            }
            let first_found = *self.pending.entry(fault.key.clone()).or_insert(scene.now);
            if since(first_found, scene.now) >= patience {
                self.pending.remove(&fault.key);
                due.push(fault);
            }
        }
        let (key, summary) = match due[..] {
            [] => return,
            [only] => (only.key.clone(), only.summary.clone()),
            _ => (finding.key().into(), finding.summary().into()),
        };

        let code = finding.code();
        let kind = if code == Code::NoSm { EventKind::NoMaster } else { EventKind::Fault };
        let place = if finding.ports().len() == 0 {
            "the subnet".into()
        } else {
            list(finding.ports().map(end))
        };
        let members = due.into_iter().map(|fault| fault.key.clone()).collect();
        let ports = finding.ports().filter(|it| it.node().is_switch()).map(Spot::of).collect();
        self.open.push(Open {
            kind,
            code,
            key: key.clone(),
            summary: summary.clone(),
            members,
            ports,
        });
        let notice = Notice::new(kind, code, key, place, summary);
        let (severity, hosts) = (finding.severity(), finding.hosts());
        agenda.start(Notice { severity, hosts, is_judged: true, ..notice });
    }

    /// For how long a finding must stand before it is told, if it is to be.
    fn patience(&self, finding: &Finding, flaps: &Flaps, scene: Scene<'_>) -> Option<Duration> {
        // Silence may be loss, so it must be found again in a later turn.
        let a_turn = Duration::from_nanos(1);
        match finding.code() {
            Code::NoSm => Some(a_turn),
            Code::Unresponsive => {
                let is_booting = |port| flaps.is_fresh(port, scene);
                if finding.ports().all(is_booting) { Some(WHILE_BOOTING) } else { Some(a_turn) }
            }
            Code::DuplicateGuid
            | Code::DuplicateLid
            | Code::MultipleMasters
            | Code::LinkNotActive => Some(WHILE_SWEEPING),
            // What differs from a plan or a list later on has been told as a change.
            Code::Miscabled | Code::MissingHost if !self.has_begun => Some(Duration::ZERO),
            _ => None,
        }
    }

    fn compare_masters(&mut self, report: &Report, scene: Scene<'_>, agenda: &mut Agenda<'_>) {
        if report.findings().iter().any(|finding| finding.code() == Code::MultipleMasters) {
            return;
        }
        let Some(port) = scene.fabric.master() else { return };
        let guid = port.guid().unwrap_or_default();
        if self.master.replace(guid).is_some_and(|last| last != guid) {
            let (kind, place) = (EventKind::NewMaster, end(port));
            let key = format!("{}:{kind}/{guid}", Code::Changed);
            let summary = format!("the subnet manager on {place} has taken over as master");
            let notice = Notice::new(kind, Code::Changed, key, place, summary);
            agenda.once(Notice { severity: Severity::Warning, ..notice });
        }
    }
}
