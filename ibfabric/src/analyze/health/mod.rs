//! Whether this host's own ports are fit for a job.
//!
//! | File | Job |
//! |---|---|
//! | `roles` | Which ports are the fabric's |
//! | `expected` | Which of them are meant, if a number is expected |
//! | `links` | Their states, rates and IPoIB interfaces |
//! | `cards` | PCIe and firmware |
//! | `counters` | What has risen since an earlier reading, and what that means |
//! | `findings` | Making one finding of many alike |

mod cards;
mod counters;
mod expected;
mod findings;
mod links;
mod roles;

use std::collections::BTreeMap;
use std::time::SystemTime;

use ibmad::umad::LocalPort;

use super::Severity;
use super::wording::list;
use crate::model::{HostPort, LastPort, LastRun, ThisHost};
pub(crate) use findings::CODES;
use findings::Findings;
pub use findings::HealthFinding;
pub(crate) use roles::Role;

/// What a host is expected to have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demand {
    pub(crate) ports: Option<usize>,
    pub(crate) gbps: Option<f64>,
    /// Whether the fabric is RoCE and not InfiniBand, unless that is to be inferred.
    pub(crate) roce: Option<bool>,
    pub(crate) ignored: Vec<String>,
}

impl Demand {
    fn is_met_by(&self, it: &HostPort) -> bool {
        it.is_active() && self.gbps.is_none_or(|gbps| it.port.rate_gbps >= gbps)
    }
}

/// The verdict on this host's own ports. `Display` gives the [headline](Self::headline), the
/// findings, a table of the ports, and what was not checked.
#[derive(Clone, Debug)]
pub struct Health {
    pub(crate) host: Option<String>,
    pub(crate) time: SystemTime,
    pub(crate) simulated: bool,
    /// The time of the reading that the counters were compared with.
    pub(crate) since: Option<SystemTime>,
    pub(crate) expected: Option<usize>,
    /// How many of the fabric's ports are Active, at the expected rate if there is one.
    pub(crate) active: usize,
    pub(crate) unreadable: BTreeMap<String, String>,
    boot_id: Option<String>,
    headline: String,
    is_complete: bool,
    ports: Vec<HealthPort>,
    findings: Vec<HealthFinding>,
    not_checked: BTreeMap<&'static str, String>,
}

/// A port in a [`Health`].
#[derive(Clone, Debug)]
pub struct HealthPort {
    pub(crate) seen: HostPort,
    pub(crate) role: Role,
    rises: BTreeMap<String, u64>,
}

impl HealthPort {
    /// The port. What sysfs does not offer is zero, and its P_Keys are read only to explain an
    /// interface without carrier.
    pub fn port(&self) -> &LocalPort {
        &self.seen.port
    }

    /// `fabric` if it was judged, and otherwise a fixed word for why not, such as `omni-path`.
    pub fn role(&self) -> &'static str {
        self.role.code()
    }

    /// Its error counters and its driver's `hw_counters`, by their names in sysfs.
    pub fn counters(&self) -> &BTreeMap<String, u64> {
        &self.seen.counters
    }

    /// How much each has risen, of those that could be compared with an earlier reading.
    pub fn rises(&self) -> &BTreeMap<String, u64> {
        &self.rises
    }
}

impl Health {
    pub(crate) fn judge(host: ThisHost, last: Option<&LastRun>, demand: &Demand) -> Self {
        let roles = roles::assign(&host, last, demand);
        let mut ports = Vec::new();
        for (seen, role) in host.ports.into_iter().zip(roles) {
            let rises = counters::rises(&seen, last);
            ports.push(HealthPort { seen, role, rises });
        }

        let fabric: Vec<_> = ports.iter().filter(|it| it.role == Role::Fabric).collect();
        let active = fabric.iter().filter(|it| demand.is_met_by(&it.seen)).count();
        let mut judge = Judge {
            demand,
            ports: &ports,
            fabric,
            active,
            last,
            findings: Findings::default(),
            not_checked: BTreeMap::new(),
        };
        links::check(&mut judge, &host.unreadable);
        cards::check(&mut judge);
        counters::check(&mut judge, host.time);

        let tally = judge.tally();
        let Judge { findings, not_checked, .. } = judge;
        let findings = findings.finish(&demand.ignored);
        let is_short = demand.ports.is_some_and(|expected| active < expected);
        Self {
            host: host.name,
            time: host.time,
            simulated: host.simulated,
            since: last.map(|last| last.time),
            expected: demand.ports,
            active,
            boot_id: host.boot_id,
            headline: headline(&tally, is_short, &findings),
            // A device beyond those that were asked for does not count.
            is_complete: host.unreadable.is_empty() || (demand.ports.is_some() && !is_short),
            unreadable: host.unreadable,
            ports,
            findings,
            not_checked,
        }
    }

    /// The verdict in one line, which is fit to be a drain reason. It starts with `OK:` if there is
    /// no fault, and holds nothing that a shell would take for a quote or a command.
    pub fn headline(&self) -> &str {
        &self.headline
    }

    /// Whether there is an error or a warning.
    pub fn has_faults(&self) -> bool {
        self.findings.iter().any(HealthFinding::is_fault)
    }

    /// Whether each device that matters could be read. What is
    /// [not checked](Self::not_checked) does not count.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The findings, gravest first.
    pub fn findings(&self) -> &[HealthFinding] {
        &self.findings
    }

    /// All ports, by device.
    pub fn ports(&self) -> &[HealthPort] {
        &self.ports
    }

    /// By a fixed word such as `pcie`, a sentence on what could not be judged.
    pub fn not_checked(&self) -> &BTreeMap<&'static str, String> {
        &self.not_checked
    }

    /// What the next run is to be compared with. A port that has failed is not forgotten, or that
    /// run would pass.
    pub(crate) fn as_last_run(&self, last: Option<&LastRun>) -> LastRun {
        let mut ports = Vec::new();
        for HealthPort { seen, role, .. } in &self.ports {
            ports.push(LastPort {
                device: seen.port.device.clone(),
                port: seen.port.number,
                infiniband: seen.port.is_infiniband(),
                active: seen.is_active(),
                in_use: (*role == Role::Fabric && seen.is_active()) || was_in_use(seen, last),
                counters: seen.counters.clone(),
            });
        }
        for gone in gone(&self.ports, last) {
            ports.push(LastPort { active: false, ..gone.clone() });
        }
        LastRun { time: self.time, boot_id: self.boot_id.clone(), ports }
    }
}

fn was_in_use(it: &HostPort, last: Option<&LastRun>) -> bool {
    last.and_then(|last| last.port(&it.port)).is_some_and(|last| last.in_use)
}

/// The ports that were in use, and whose devices cannot be seen or read now.
fn gone<'a>(ports: &[HealthPort], last: Option<&'a LastRun>) -> Vec<&'a LastPort> {
    let Some(last) = last else { return Vec::new() };
    let mut gone = Vec::from_iter(last.ports_in_use());
    gone.retain(|last| !ports.iter().any(|it| it.port().device == last.device));
    gone
}

/// What the checks work with.
struct Judge<'a> {
    demand: &'a Demand,
    ports: &'a [HealthPort],
    /// Those of them that are judged.
    fabric: Vec<&'a HealthPort>,
    active: usize,
    last: Option<&'a LastRun>,
    findings: Findings,
    not_checked: BTreeMap<&'static str, String>,
}

impl Judge<'_> {
    /// Notes that `what` was not checked on some of the fabric's ports, and why.
    fn skip(&mut self, code: &'static str, what: &str, why: &str, lacks: fn(&HostPort) -> bool) {
        let mut ports = self.fabric.clone();
        ports.retain(|it| lacks(&it.seen));
        if ports.is_empty() {
            return;
        }
        let place = if ports.len() == self.fabric.len() {
            String::new()
        } else {
            format!(" of {}", list(ports.iter().map(|it| it.port())))
        };
        self.not_checked.insert(code, format!("{what}{place}: {why}"));
    }

    /// Such as `7 of 8 InfiniBand ports are Active at 400 Gb/s`.
    fn tally(&self) -> String {
        let has_infiniband = self.fabric.iter().any(|it| it.port().is_infiniband());
        let has_roce = self.fabric.iter().any(|it| !it.port().is_infiniband());
        let layer = match (has_infiniband, has_roce) {
            (true, true) => "InfiniBand and RoCE",
            (true, false) => "InfiniBand",
            (false, true) => "RoCE",
            (false, false) => "fabric",
        };
        let (number, total) = match self.demand.ports {
            Some(expected) => (format!("{} of {expected}", self.active), expected),
            None => (self.active.to_string(), self.active),
        };
        let ports = if total == 1 { "port is" } else { "ports are" };
        match self.demand.gbps {
            Some(gbps) => format!("{number} {layer} {ports} Active at {gbps} Gb/s"),
            None => format!("{number} {layer} {ports} Active"),
        }
    }
}

fn headline(tally: &str, is_short: bool, findings: &[HealthFinding]) -> String {
    let mut faults = Vec::new();
    for finding in findings.iter().filter(|finding| finding.is_fault()) {
        faults.push(finding.summary.as_str());
    }
    let line = match faults[..] {
        [] => format!("OK: {tally}"),
        [only] => only.to_owned(),
        [first, second] => format!("{first}; {second}"),
        [first, ref others @ ..] => format!("{first}; {} more faults", others.len()),
    };
    let line = if is_short && !faults.is_empty() { format!("{tally}: {line}") } else { line };
    // NHC hands its reason to `eval`, within quotes.
    line.replace(|c: char| !c.is_ascii_alphanumeric() && !" ,.:;/()_+-".contains(c), "?")
}

impl HealthFinding {
    fn is_fault(&self) -> bool {
        self.severity > Severity::Info
    }
}
