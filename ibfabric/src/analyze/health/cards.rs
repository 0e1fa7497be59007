//! PCIe links below their cards, and mixed firmware.

use std::collections::BTreeMap;

use super::{HealthFinding, HealthPort, Judge};
use crate::analyze::Severity;
use crate::model::{HostPort, Pcie, count, natural_order};

const CHECK_SLOT: &str = "See with `lspci -vv` whether the slot can do more. If it can, reseat the \
    card and its riser; if not, move the card, or ignore pcie-degraded.";
const UPDATE: &str = "Give these cards one version. It takes effect after a reset or a reboot.";

pub(super) fn check(judge: &mut Judge<'_>) {
    for it in judge.fabric.clone() {
        if let Some(finding) = of_pcie(judge, &it.seen) {
            judge.findings.add(finding);
        }
    }
    check_firmware(judge);
    judge.skip("pcie", "PCIe", "sysfs does not offer the link's width and speed", |it| {
        it.card.pcie.is_none()
    });
    judge.skip("firmware", "the firmware", "sysfs offers no version or no model", |it| {
        !has_version(it)
    });
}

fn of_pcie(judge: &Judge<'_>, it: &HostPort) -> Option<HealthFinding> {
    let pcie = it.card.pcie?;
    if pcie.lanes >= pcie.max_lanes && pcie.speed >= pcie.max_speed {
        return None;
    }
    let (mut needed, mut has_better_peer) = (0.0, false);
    for HealthPort { seen, .. } in &judge.fabric {
        let is_same_card = seen.port.device == it.port.device
            || (it.card.slot().is_some() && seen.card.slot() == it.card.slot());
        if is_same_card && seen.is_active() {
            // A card's second port is often a spare, so only its fastest must fit.
            needed = seen.port.rate_gbps.max(needed);
        }
        let is_better = seen.card.pcie.is_some_and(|other| gbps(other) > gbps(pcie));
        has_better_peer |= is_better && seen.is_same_model(it);
    }

    let Pcie { lanes, max_lanes, speed, max_speed } = pcie;
    let mut why = format!(
        "the card can do x{max_lanes} at {max_speed} GT/s; this carries {:.0} Gb/s at most",
        gbps(pcie)
    );
    // A newer card in an older slot is by design, as long as that carries its port.
    let is_enough = gbps(pcie) >= needed && lanes == max_lanes && !has_better_peer;
    if is_enough {
        why += ", which is enough for its port";
    }
    let severity = if is_enough { Severity::Info } else { Severity::Warning };
    let what = format!("PCIe at only x{lanes} {speed} GT/s");
    let finding = HealthFinding::new("pcie-degraded", severity, what).on(&it.port).evidence(why);
    Some(finding.action((!is_enough).then(|| CHECK_SLOT.to_owned())))
}

/// What a link carries each way, before the packets' headers.
fn gbps(pcie: Pcie) -> f64 {
    // The first two generations code 8 bits in 10, and the later ones 128 in 130 or so.
    let coding = if pcie.speed < 8.0 { 0.8 } else { 128.0 / 130.0 };
    f64::from(pcie.lanes) * pcie.speed * coding
}

fn has_version(it: &HostPort) -> bool {
    !it.card.board.is_empty() && !it.card.firmware.is_empty()
}

fn check_firmware(judge: &mut Judge<'_>) {
    let mut boards: BTreeMap<&str, BTreeMap<&str, Vec<&HostPort>>> = BTreeMap::new();
    for HealthPort { seen, .. } in judge.fabric.iter().filter(|it| has_version(&it.seen)) {
        let versions = boards.entry(&seen.card.board).or_default();
        versions.entry(&seen.card.firmware).or_default().push(seen);
    }
    for (board, versions) in boards {
        // The odd ones are those beside the commonest version, or else beside the newest.
        let mut versions = Vec::from_iter(versions);
        versions.sort_by(|(a, of_a), (b, of_b)| {
            of_a.len().cmp(&of_b.len()).then(natural_order(a.as_bytes(), b.as_bytes()))
        });
        let Some((usual, others)) = versions.pop() else { continue };
        for (version, ports) in versions {
            let what = format!("firmware {version} instead of {usual}");
            let why =
                format!("{} of the model {board}: {usual}", count(others.len(), "other port"));
            let finding = HealthFinding::new("mixed-firmware", Severity::Warning, what);
            let finding = ports.iter().fold(finding, |finding, it| finding.on(&it.port));
            judge.findings.add(finding.evidence(why).action(UPDATE.to_owned()));
        }
    }
}
