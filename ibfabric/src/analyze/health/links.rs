//! Ports that are missing, not Active or slow, and IPoIB interfaces without carrier.

use std::collections::BTreeMap;

use ibmad::wire::{PhysState, PortState};

use super::{HealthFinding, HealthPort, Judge, Role, gone, was_in_use};
use crate::analyze::Severity;
use crate::analyze::check::SLOW_LINK_ACTION;
use crate::analyze::explain::{of_interface, of_port};
use crate::analyze::wording::list;
use crate::model::{HostPort, count};

const FIND_ADAPTER: &str = "Look for the adapter in `lspci`, and for its driver's messages in \
    dmesg. If it is not on the bus, power the host off and on, or reseat the card.";
const FIND_ANY_ADAPTER: &str = "If this host should have another adapter, look for it in `lspci`, \
    and for its driver's messages in dmesg.";
const RESET_ADAPTER: &str =
    "Look in dmesg for the driver's messages about the firmware. It may need a reset or a reboot.";

pub(super) fn check(judge: &mut Judge<'_>, unreadable: &BTreeMap<String, String>) {
    for it in judge.fabric.clone() {
        if !it.seen.is_active() {
            judge.findings.add(of_state(judge, &it.seen));
            continue;
        }
        if let Some(finding) = of_rate(judge, it) {
            judge.findings.add(finding);
        }
        check_interfaces(judge, &it.seen);
    }
    if judge.demand.ports.is_none_or(|expected| judge.active < expected) {
        if let Some(finding) = of_unreadable(unreadable) {
            judge.findings.add(finding);
        }
        if let Some(finding) = of_missing(judge, unreadable) {
            judge.findings.add(finding);
        }
    }

    judge.skip("lids", "the LIDs", "sysfs does not offer them", |it| {
        it.port.is_infiniband() && !it.has_lids
    });
    judge.skip("ipoib", "IPoIB", "no interface can be seen here", |it| {
        it.port.is_infiniband() && it.interfaces.as_ref().is_none_or(Vec::is_empty)
    });
    if judge.demand.gbps.is_none() {
        judge.skip("rate", "the rate", "sysfs does not offer it", |it| {
            it.is_active() && it.port.rate_gbps == 0.0
        });
    }
}

fn of_state(judge: &Judge<'_>, it: &HostPort) -> HealthFinding {
    let port = &it.port;
    let (code, what) = match (port.state, port.phys_state) {
        (PortState::Init, _) => ("no-sm", "no subnet manager (Initialize)".into()),
        (PortState::Active, _) => ("link-not-active", "no LID".into()),
        (state, PhysState::LinkUp) => ("link-not-active", format!("link not Active ({state})")),
        (_, phys_state) => ("link-down", format!("link Down ({phys_state})")),
    };
    let explanation = of_port(port, &it.card.model);
    let finding = HealthFinding::new(code, Severity::Error, what).on(port);
    let mut finding = finding.evidence(explanation.meaning).action(explanation.action);
    let other_works =
        judge.ports.iter().any(|it| it.role == Role::OtherLayer && it.seen.is_active());
    if was_in_use(it, judge.last) {
        finding =
            finding.evidence("It has worked before. If it is now unused, remove the state file.");
    } else if judge.active == 0 && other_works && judge.demand.roce.is_none() {
        finding = finding
            .evidence("If the fabric has the other link layer, name that with --link-layer.");
    }
    finding
}

fn of_rate(judge: &Judge<'_>, it: &HealthPort) -> Option<HealthFinding> {
    let HostPort { port, width, speed, .. } = &it.seen;
    let gbps = port.rate_gbps;
    let (severity, why) = match judge.demand.gbps {
        Some(expected) if gbps >= expected => return None,
        Some(expected) => (Severity::Error, format!("{expected} Gb/s is expected")),
        None if gbps == 0.0 => return None,
        None => (Severity::Warning, why_slow(judge, &it.seen)?),
    };
    let what = match (width, speed) {
        _ if gbps == 0.0 => "an unknown rate".into(),
        // An Ethernet port borrows these names, to no purpose.
        (Some(width), Some(speed)) if port.is_infiniband() => {
            format!("only {gbps} Gb/s ({width}{speed})")
        }
        _ => format!("only {gbps} Gb/s"),
    };
    let finding = HealthFinding::new("link-degraded", severity, what).on(port);
    Some(finding.evidence(why).action(SLOW_LINK_ACTION.to_owned()))
}

/// Peers catch the one slow link, and the floor catches the only one.
fn why_slow(judge: &Judge<'_>, it: &HostPort) -> Option<String> {
    let mut fastest = it;
    for HealthPort { seen, .. } in &judge.fabric {
        let is_peer = seen.is_same_model(it) && seen.port.link_layer == it.port.link_layer;
        if is_peer && seen.is_active() && seen.port.rate_gbps > fastest.port.rate_gbps {
            fastest = seen;
        }
    }
    let (width, speed) = (it.width.as_deref(), it.speed.as_deref());
    if fastest.port.rate_gbps > it.port.rate_gbps {
        Some(format!(
            "{}, of the same model, runs at {} Gb/s",
            fastest.port, fastest.port.rate_gbps
        ))
    } else if !it.port.is_infiniband() {
        None
    } else if speed == Some("SDR") {
        Some("SDR is what a link falls back to".into())
    } else if width == Some("1x") && speed != Some("XDR") {
        Some("one lane is what a link falls back to".into())
    } else {
        None
    }
}

/// An interface that is down is not meant to work: many hosts use RDMA alone.
fn check_interfaces(judge: &mut Judge<'_>, it: &HostPort) {
    for interface in it.interfaces.iter().flatten() {
        if interface.carrier == Some(false) {
            let explanation = of_interface(&it.port, interface);
            let what = format!("no IPoIB carrier ({})", interface.name);
            let finding = HealthFinding::new("ipoib", Severity::Warning, what).on(&it.port);
            judge.findings.add(finding.evidence(explanation.meaning).action(explanation.action));
        }
    }
}

fn of_unreadable(unreadable: &BTreeMap<String, String>) -> Option<HealthFinding> {
    if unreadable.is_empty() {
        return None;
    }
    let summary = format!("{} cannot be read", list(unreadable.keys()));
    let mut finding = HealthFinding::new("unresponsive", Severity::Error, summary);
    for (device, cause) in unreadable {
        finding = finding.evidence(format!("{device}: {cause}"));
    }
    Some(finding.action(RESET_ADAPTER.to_owned()))
}

fn of_missing(judge: &Judge<'_>, unreadable: &BTreeMap<String, String>) -> Option<HealthFinding> {
    let mut lost = Vec::new();
    for last in gone(judge.ports, judge.last) {
        if !unreadable.contains_key(&last.device) {
            lost.push(format!("{} port {}", last.device, last.port));
        }
    }
    let found = judge.fabric.len() + unreadable.len();
    let summary = match (judge.demand.ports, judge.demand.roce) {
        _ if !lost.is_empty() => format!("{} gone since an earlier run", list(&lost)),
        (Some(expected), _) if found < expected => {
            format!("{} missing", count(expected - found, "port"))
        }
        _ if found > 0 => return None,
        (_, Some(true)) => "no RoCE port of a fabric".into(),
        (_, Some(false)) => "no InfiniBand port of a fabric".into(),
        (_, None) => "no InfiniBand or RoCE port of a fabric".into(),
    };

    let mut finding = HealthFinding::new("missing-adapter", Severity::Error, summary);
    let mut others = Vec::from_iter(judge.ports.iter().filter(|it| it.role != Role::Fabric));
    others.sort_by_key(|it| it.port().phys_state != PhysState::LinkUp);
    for it in &others {
        let port = it.port();
        if it.role == Role::Further {
            finding = finding.evidence(format!(
                "{port}, which is unlike the others, is {} at {} Gb/s",
                port.state, port.rate_gbps
            ));
        } else if found == 0 {
            finding = finding.evidence(format!("{port} does not count: {}", it.role.meaning()));
        }
    }
    // A host that has only other devices may simply be on no such fabric.
    let has_only_others = found == 0 && lost.is_empty() && !others.is_empty();
    let action = if has_only_others { FIND_ANY_ADAPTER } else { FIND_ADAPTER };
    Some(finding.action(action.to_owned()))
}
