//! `changed`, and `link-degraded` against the baseline: what a diff finds, as findings.

use std::collections::BTreeMap;

use super::{Checker, Code, Coverage, Draft, Severity, rates};
use crate::analyze::wording::{count, former_place};
use crate::{Change, Fabric, Link, Node, Port, PortRates, PortState, Unseen};

/// This many changes of one kind are one finding.
const MANY: usize = 4;

const ON_THE_HOST: &str = "If it should be up, run `ibfabric stat --explain` on it: that tells a \
    cable from a disabled port or a missing driver.";
const UNLESS_MEANT: &str = "If this was meant, save a new baseline with `ibfabric snapshot`.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let baseline = checker.options.baseline.as_deref().expect("the stage runs only with one");
    let diff = fabric.diff(baseline);
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for change in diff.changes() {
        if let Some(kind) = judge(change).filter(|_| is_news(checker, change)) {
            kinds.entry((change.code(), kind)).or_default().push(change);
        }
    }
    for ((word, (code, severity, action)), changes) in kinds {
        for changes in changes.chunks(if changes.len() < MANY { 1 } else { changes.len() }) {
            let summary = match changes {
                [change] => change.to_string(),
                _ => format!("{} since the baseline: {word}", count(changes.len(), "change")),
            };
            let draft = Draft::new(code, summary).severity(severity);
            let draft = action.into_iter().fold(draft, Draft::action);
            let add = |draft, change: &&Change| with(draft, fabric, change, changes.len() > 1);
            let is_grave = severity > Severity::Info;
            let cables = changes.iter().filter(|_| is_grave).filter_map(|change| cable(change));
            checker.explain(changes.iter().fold(draft, add), cables);
        }
    }
    let is_limited = [fabric, baseline].iter().any(|it| it.origin().max_hops.is_some());
    if is_limited && !diff.unseen().is_empty() {
        let draft =
            Draft::new(Code::Changed, "what lies beyond the hop limit was not compared".into());
        checker.add(
            draft.severity(Severity::Info).evidence(diff.unseen().iter().map(Unseen::to_string)),
        );
    }
    match diff.unseen() {
        _ if diff.is_complete() => Coverage::Whole,
        [unseen, ..] => Coverage::Partial(unseen.to_string()),
        [] => Coverage::Partial("part of one of the two fabrics could not be read".into()),
    }
}

/// How to report a change, unless another stage does.
fn judge(change: &Change<'_>) -> Option<(Code, Severity, Option<&'static str>)> {
    let gbps = |link: &Link| link.rate().and_then(|rate| rate.data_gbps());
    let warning = |action| Some((Code::Changed, Severity::Warning, Some(action)));
    match change {
        Change::RateChanged { old, new } if gbps(new) < gbps(old) => {
            Some((Code::LinkDegraded, Severity::Warning, Some(rates::ACTION)))
        }
        Change::StateChanged { new, .. }
            if matches!(new[0].state(), Some(PortState::Init | PortState::Armed)) =>
        {
            None
        }
        Change::ErrorsGrew { ends } if has_link_errors(ends) => {
            warning("Unless a reboot or recabling accounts for it, reseat the cable.")
        }
        Change::Missing { nodes, .. } if nodes[0].is_host() => warning(ON_THE_HOST),
        Change::OtherSubnet { .. } => warning("Choose the port with -C, or another baseline."),
        Change::Added { .. }
        | Change::CableAdded { .. }
        | Change::ErrorsGrew { .. }
        | Change::LidChanged { .. }
        | Change::RateChanged { .. }
        | Change::Renamed { .. }
        | Change::StateChanged { .. } => Some((Code::Changed, Severity::Info, None)),
        _ => warning(UNLESS_MEANT),
    }
}

/// An end of the cable whose health a change is about.
fn cable<'a>(change: &Change<'a>) -> Option<Port<'a>> {
    let is_health = matches!(change, Change::RateChanged { .. } | Change::ErrorsGrew { .. });
    change.new_ports().first().copied().filter(|_| is_health)
}

/// What happened to a cable that already has a finding is evidence for that. Drops that have
/// reached a threshold are left to the stage that judges those.
fn is_news(checker: &mut Checker<'_>, change: &Change<'_>) -> bool {
    if let Change::ErrorsGrew { ends } = change
        && !has_link_errors(ends)
        && ends.iter().any(|it| checker.options.thresholds.exceeded(it.readings()[1]).count() > 0)
    {
        return false;
    }
    let line = || format!("since the baseline, {change}");
    cable(change).is_none_or(|port| checker.unexplained(port, line()).is_some())
}

fn has_link_errors(ends: &[PortRates<'_>]) -> bool {
    ends.iter().any(|end| end.link_errors().at_least() > 0)
}

fn with(mut draft: Draft, fabric: &Fabric, change: &Change<'_>, is_listed: bool) -> Draft {
    let ports = change.new_ports().into_iter();
    let ports = ports.chain(change.old_ports().into_iter().filter_map(|it| fabric.same_port(it)));
    if let Change::Missing { nodes, .. } = change {
        let hosts = nodes.iter().filter(|node| node.is_host());
        draft.absent_hosts.extend(hosts.map(|it| it.host_name().unwrap_or(it.name().into())));
        let own = nodes.iter().copied().take(usize::from(!is_listed)).flat_map(Node::end_ports);
        draft = draft.evidence(own.filter_map(|port| former_place(fabric, port)));
    }
    let place = cable(change).map(Port::id);
    draft.evidence.extend(is_listed.then(|| (place, change.to_string())));
    draft.ports(ports).ports(change.new_nodes().iter().flat_map(|node| node.end_ports()))
}
