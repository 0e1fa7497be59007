//! `changed`, and `link-degraded` against the baseline: what a diff finds, as findings.

use std::collections::BTreeMap;

use ibmad::wire::PortState;

use super::draft::Reach;
use super::keys::place;
use super::lists::MANY;
use super::{Checker, Code, Coverage, Draft, Severity, rates};
use crate::analyze::wording::{former_cabling, host};
use crate::analyze::{Change, Diff, PortRates, Thresholds};
use crate::model::{Counter, Fabric, Level, Link, Port, count};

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
            cause.add_effect(port, format!("since the baseline, {change}"));
            add_rate_to_level(cause, change);
        } else {
            alike.entry((change.code(), verdict)).or_default().push(change);
        }
    }
    for ((code, verdict), changes) in alike {
        let all = checker.list(MANY, move |members| {
            let number = count(members.len(), "change");
            let mut whole = verdict.draft(format!("{number} since the baseline: {code}"));
            // A finding about the whole, such as a missing switch, may have given them its action.
            whole.action.clone_from(&members[0].action);
            whole.with_summaries(members)
        });
        for change in changes {
            report(checker, of_one(fabric, verdict, change).in_list(all), change);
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
    // Counters and tables are all that is left, if the fabric's own gaps turn out not to matter.
    let mut unread = diff.unseen().iter().filter(|unseen| unseen.is_of_unread_data());
    let has_unread = unread.any(|it| {
        it.ports().is_empty() || it.ports().iter().any(|&port| checker.is_in_scope(port))
    });
    if !has_unread && baseline.is_complete() {
        if fabric.is_complete() {
            return Coverage::Whole;
        }
        checker.partial_for_gaps = Some(checker.stages.len());
    }
    match diff.unseen().first() {
        Some(unseen) => Coverage::Partial(unseen.to_string()),
        None => Coverage::Partial("part of one of the two fabrics could not be read".into()),
    }
}

/// The finding that a change of nodes, cables or addresses makes by itself.
pub(super) fn draft_of(fabric: &Fabric, change: &Change<'_>) -> Draft {
    let verdict = judge(change, &Thresholds::default()).unwrap_or(Verdict::HARMLESS);
    of_one(fabric, verdict, change)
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
        | Change::CableReplaced { .. }
        | Change::ErrorsGrew { .. }
        | Change::FirmwareChanged { .. }
        | Change::LidChanged { .. }
        | Change::RateChanged { .. }
        | Change::Renamed { .. }
        | Change::RoutesMoved { .. }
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

fn has_only_gone_down(end: &PortRates<'_>) -> bool {
    end.link_errors().at_least() == end.growth(Counter::LinkDowned).at_least()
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

fn report(checker: &mut Checker<'_>, draft: Draft, change: &Change<'_>) {
    // A remark must not account for a cable, or a fault that is seen there later would hide in it.
    if draft.severity == Severity::Info {
        checker.add(draft);
    } else {
        checker.explain(draft, ailing_cable(change));
    }
}

fn of_one(fabric: &Fabric, verdict: Verdict, change: &Change<'_>) -> Draft {
    let mut draft = verdict.draft(change.to_string());
    add_ports_and_hosts(&mut draft, fabric, change);
    add_rate_to_level(&mut draft, change);
    if verdict.code == Code::Changed {
        draft.subject = Some(subject(change));
    }
    match change {
        Change::OtherSubnet { .. } | Change::PrefixChanged { .. } => draft.reach = Reach::Everybody,
        Change::Missing { nodes, .. } => draft.level.set("nodes", nodes.len() as u64),
        Change::ErrorsGrew { ends } => {
            let growths = ends.iter().map(|end| end.link_errors().at_least());
            draft.level.set("link-errors", growths.fold(0, u64::saturating_add));
            if ends.iter().all(has_only_gone_down) {
                draft.reach = Reach::PortsBlameless; // That is what a reboot leaves.
            }
        }
        // The host works as well with another card, or on another port.
        Change::Replaced { .. } | Change::Moved { .. } | Change::Swapped { .. } => {
            draft.reach = Reach::PortsBlameless;
        }
        _ => {}
    }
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

/// The kind of a change, and where it is.
fn subject(change: &Change<'_>) -> String {
    let nodes = change.old_nodes().iter().chain(change.new_nodes());
    let ports = change.old_ports().into_iter().chain(change.new_ports());
    // The first node is the likeliest cause, and stays so when another goes with it.
    let node = nodes.map(|node| node.guid().to_string()).next();
    match node.or_else(|| ports.map(place).min()) {
        Some(place) => format!("{}/{place}", change.code()),
        None => change.code().into(),
    }
}

fn add_rate_to_level(draft: &mut Draft, change: &Change<'_>) {
    if let Change::RateChanged { new, .. } = change
        && let Some(gbps) = gbps(*new)
    {
        draft.level.set(Level::GBPS, gbps as u64);
    }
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
    draft.subject = Some("hop-limit".into());
    for unseen in diff.unseen() {
        draft.add_evidence(unseen.to_string());
    }
    draft.severity(Severity::Info)
}
