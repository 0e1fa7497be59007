//! `changed`, and `link-degraded` against the baseline: what a diff finds, as findings.

use std::collections::BTreeMap;

use ibmad::wire::PortState;

use super::{Checker, Code, Coverage, Draft, Severity, rates};
use crate::analyze::wording::{former_cabling, host};
use crate::analyze::{Change, Diff, PortRates, Thresholds};
use crate::model::{Fabric, Link, Port, count};

/// This many changes of one kind are one finding.
const MANY: usize = 4;

const ON_THE_HOST: &str = "If it should be up, run `ibfabric stat --explain` on it: that tells a \
    cable from a disabled port or a missing driver.";
const UNLESS_MEANT: &str = "If this was meant, save a new baseline with `ibfabric snapshot`.";
const RESEAT: &str = "Unless a reboot or recabling accounts for it, reseat the cable.";
const CHOOSE_PORT: &str = "Choose the port with -C, or another baseline.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(baseline) = checker.options.baseline.as_deref() else {
        return Coverage::not_collected("a baseline was");
    };
    let diff = fabric.diff(baseline);

    let mut alike: BTreeMap<(&str, Verdict), Vec<&Change>> = BTreeMap::new();
    for change in diff.changes() {
        let Some(verdict) = judge(change, &checker.options.thresholds) else { continue };
        if let Some(port) = ailing_cable(change)
            && let Some(cause) = checker.cause_of(port)
        {
            cause.add_evidence_on(port, format!("since the baseline, {change}"));
        } else {
            alike.entry((change.code(), verdict)).or_default().push(change);
        }
    }
    for ((_, verdict), changes) in alike {
        if changes.len() >= MANY {
            report(checker, of_many(fabric, verdict, &changes), &changes);
        } else {
            for change in changes {
                report(checker, of_one(fabric, verdict, change), &[change]);
            }
        }
    }

    // A hop limit leaves the stage whole, so only a finding can say what it kept out of sight.
    let has_hop_limit = fabric.origin().max_hops.is_some() || baseline.origin().max_hops.is_some();
    if has_hop_limit && !diff.unseen().is_empty() {
        checker.add(of_hop_limit(&diff));
    }

    if diff.is_complete() {
        return Coverage::Whole;
    }
    match diff.unseen().first() {
        Some(unseen) => Coverage::Partial(unseen.to_string()),
        None => Coverage::Partial("part of one of the two fabrics could not be read".into()),
    }
}

/// How a change is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Verdict {
    code: Code,
    severity: Severity,
    action: Option<&'static str>,
}

impl Verdict {
    const HARMLESS: Self = Self { code: Code::Changed, severity: Severity::Info, action: None };

    fn warning(code: Code, action: &'static str) -> Self {
        Self { code, severity: Severity::Warning, action: Some(action) }
    }

    fn draft(self, summary: String) -> Draft {
        let mut draft = Draft::new(self.code, summary).severity(self.severity);
        draft.action = self.action.map(String::from);
        draft
    }
}

/// How to report a change, unless another stage does.
fn judge(change: &Change<'_>, thresholds: &Thresholds) -> Option<Verdict> {
    let verdict = match change {
        Change::RateChanged { old, new } if gbps(*new) < gbps(*old) => {
            Verdict::warning(Code::LinkDegraded, rates::ACTION)
        }
        // The stage `link-states` reports these.
        Change::StateChanged { new, .. } if waits_for_sm(new[0]) => return None,
        Change::ErrorsGrew { ends } if has_link_errors(ends) => {
            Verdict::warning(Code::Changed, RESEAT)
        }
        // The stage `old-errors` reports drops that have reached a threshold.
        Change::ErrorsGrew { ends } if is_over_threshold(ends, thresholds) => return None,
        Change::Missing { nodes, .. } if nodes[0].is_host() => {
            Verdict::warning(Code::Changed, ON_THE_HOST)
        }
        Change::OtherSubnet { .. } => Verdict::warning(Code::Changed, CHOOSE_PORT),

        // Nothing that the baseline had is lost by these.
        Change::Added { .. }
        | Change::CableAdded { .. }
        | Change::ErrorsGrew { .. }
        | Change::LidChanged { .. }
        | Change::RateChanged { .. }
        | Change::Renamed { .. }
        | Change::StateChanged { .. } => Verdict::HARMLESS,

        Change::CableLost { .. }
        | Change::Missing { .. }
        | Change::Moved { .. }
        | Change::PrefixChanged { .. }
        | Change::Replaced { .. }
        | Change::Swapped { .. } => Verdict::warning(Code::Changed, UNLESS_MEANT),
    };
    Some(verdict)
}

fn gbps(link: Link<'_>) -> Option<f64> {
    link.rate()?.data_gbps()
}

fn waits_for_sm(port: Port<'_>) -> bool {
    matches!(port.state(), Some(PortState::Init | PortState::Armed))
}

fn has_link_errors(ends: &[PortRates<'_>]) -> bool {
    ends.iter().any(|end| end.link_errors().at_least() > 0)
}

fn is_over_threshold(ends: &[PortRates<'_>], thresholds: &Thresholds) -> bool {
    for end in ends {
        let [_, latest] = end.readings();
        if thresholds.exceeded(latest).next().is_some() {
            return true;
        }
    }
    false
}

/// An end of the cable whose health a change is about, if it is about that.
fn ailing_cable<'a>(change: &Change<'a>) -> Option<Port<'a>> {
    match change {
        Change::RateChanged { new, .. } => Some(new.ends()[0]),
        Change::ErrorsGrew { ends } => Some(ends[0].port()),
        _ => None,
    }
}

fn report(checker: &mut Checker<'_>, draft: Draft, changes: &[&Change<'_>]) {
    // A remark must not account for a cable, or a fault that is seen there later would hide in it.
    if draft.severity == Severity::Info {
        checker.add(draft);
    } else {
        checker.explain(draft, changes.iter().copied().filter_map(ailing_cable));
    }
}

fn of_one(fabric: &Fabric, verdict: Verdict, change: &Change<'_>) -> Draft {
    let mut draft = verdict.draft(change.to_string());
    add_ports_and_hosts(&mut draft, fabric, change);
    if let Change::Missing { nodes, .. } = change {
        // The first node is the likeliest cause, and the others hung on it.
        for port in nodes[0].end_ports() {
            if let Some(line) = former_cabling(fabric, port) {
                draft.add_evidence(line);
            }
        }
    }
    draft
}

fn of_many(fabric: &Fabric, verdict: Verdict, changes: &[&Change<'_>]) -> Draft {
    let number = count(changes.len(), "change");
    let mut draft = verdict.draft(format!("{number} since the baseline: {}", changes[0].code()));
    for change in changes {
        add_ports_and_hosts(&mut draft, fabric, change);
        match ailing_cable(change) {
            Some(port) => draft.add_evidence_on(port, change.to_string()),
            None => draft.add_evidence(change.to_string()),
        }
    }
    draft
}

fn add_ports_and_hosts(draft: &mut Draft, fabric: &Fabric, change: &Change<'_>) {
    draft.add_ports(change.new_ports());
    // A finding's ports are those of the fabric that is checked, and never the baseline's.
    for old in change.old_ports() {
        if let Some(port) = fabric.same_port(old) {
            draft.add_port(port);
        }
    }
    for node in change.new_nodes() {
        draft.add_ports(node.end_ports());
    }
    if let Change::Missing { nodes, .. } = change {
        for &node in nodes {
            if node.is_host() {
                draft.more_hosts.push(host(node));
            }
        }
    }
}

fn of_hop_limit(diff: &Diff<'_>) -> Draft {
    let mut draft = Draft::new(Code::Changed, "what lies beyond the hop limit was not compared");
    for unseen in diff.unseen() {
        draft.add_evidence(unseen.to_string());
    }
    draft.severity(Severity::Info)
}
