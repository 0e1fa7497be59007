//! What is known of a cable, in words.

use super::ber::Judged;
use crate::analyze::Thresholds;
use crate::analyze::wording::end;
use crate::model::{LastDown, Module, Port, Printable};

/// A line of evidence, and the port that it is about.
pub(crate) struct Fact<'a> {
    pub(crate) port: Port<'a>,
    pub(crate) line: String,
}

/// The serial number of a port's cable, the BER at its ends, and why its link last went down.
pub(crate) fn of_cable<'a>(port: Port<'a>, thresholds: &Thresholds) -> Vec<Fact<'a>> {
    let port = port.first_end();
    // With a loopback plug, both ends are one port.
    let mut ends = Vec::from_iter(port.with_peer());
    ends.dedup();

    let mut facts = Vec::from_iter(identity(&ends).map(|line| Fact { port, line }));
    for &port in &ends {
        if let Ok(errors) = port.bit_errors() {
            let line = error_rates(port, &Judged::new(port, errors, thresholds));
            facts.extend(line.map(|line| Fact { port, line }));
        }
    }
    // Each end has both reasons.
    let mut downs = ends.iter().filter_map(|&it| Some((it, reasons(it.last_down().ok()?)?)));
    if let Some((port, reasons)) = downs.next() {
        facts.push(Fact { port, line: format!("{} last went down: {reasons}", end(port)) });
    }
    facts
}

fn identity(ends: &[Port<'_>]) -> Option<String> {
    let mut modules = Vec::new();
    for &port in ends {
        if let Ok(Some(module)) = port.module()
            && module.serial_number.is_some()
        {
            modules.push((port, label(module)));
        }
    }
    match &modules[..] {
        [(_, near), (_, far)] if near == far => Some(format!("the cable is {near}")),
        [(a, near), (b, far)] => Some(format!("{} has {near}, and {} has {far}", end(*a), end(*b))),
        [(port, only)] => Some(format!("{} has {only}", end(*port))),
        _ => None,
    }
}

/// Such as `Mellanox MCP1650-H002E26, serial number MT2012VS01234`, safe for a terminal.
fn label(module: &Module) -> String {
    let product: Vec<_> = module.vendor.iter().chain(&module.part_number).cloned().collect();
    let mut parts = vec![product.join(" ")];
    parts.extend(module.serial_number.iter().map(|serial| format!("serial number {serial}")));
    parts.retain(|part| !part.is_empty());
    Printable(&parts.join(", ")).to_string()
}

/// Such as `leaf1 port 4: symbol BER 3e-13 (the limit is 1e-15), raw BER 2e-6, in 3 days`.
pub(crate) fn error_rates(port: Port<'_>, judged: &Judged) -> Option<String> {
    let mut parts = Vec::new();
    for rate in &judged.rates {
        let mut part = format!("{} BER {}", rate.name, ber(rate.ber));
        if let Some(limit) = judged.limit_passed_by(rate) {
            part += &format!(" (the limit is {})", ber(limit));
        }
        parts.push(part);
    }
    if parts.is_empty() {
        return None;
    }
    Some(format!("{}: {}, in {}", end(port), parts.join(", "), age(judged.seconds)))
}

/// Such as `lost alignment (the other end: high bit error rate)`, unless it has never gone down.
pub(crate) fn reasons(down: LastDown) -> Option<String> {
    match (down.local, down.remote) {
        (Some(local), Some(remote)) if local != remote => {
            Some(format!("{local} (the other end: {remote})"))
        }
        (Some(local), _) => Some(local.to_string()),
        (None, remote) => Some(format!("{} (at the other end)", remote?)),
    }
}

/// Such as `3e-13`, or `0`.
pub(crate) fn ber(ber: f64) -> String {
    if ber == 0.0 { "0".into() } else { format!("{ber:e}") }
}

/// Such as `45 s`, `130 min`, `7 h` or `12 days`, rounded down.
pub(crate) fn age(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..10_800 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}
