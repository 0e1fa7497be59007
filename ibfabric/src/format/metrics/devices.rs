//! The switches and the HCAs: their names, what they are cabled to, and at which rates.

use std::collections::BTreeMap;
use std::fmt;

use ibmad::Failure;
use ibmad::wire::{Guid, Rate, Speed};

use super::ports::{Row, Rows, guid_of};
use super::text::{Text, labels};
use crate::format::stock;
use crate::model::{Fabric, NoReading, Port};

/// A router counts as an HCA.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Switch,
    Hca,
}

impl Kind {
    pub(super) fn of(port: Port<'_>) -> Self {
        if port.node().is_switch() { Self::Switch } else { Self::Hca }
    }

    fn name(self) -> &'static str {
        if self == Self::Switch { "switch" } else { "hca" }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

const BYTES_PER_GIGABIT: f64 = 1e9 / 8.0;

/// What a link carries in a second. The exporter has FDR's lane as 13.64 Gb/s.
pub(super) fn data_bytes(rate: Rate) -> Option<f64> {
    let lane = (rate.speed.data_gbps()? * 100.0).round() * (BYTES_PER_GIGABIT / 100.0);
    Some(lane * f64::from(rate.width.lanes()?))
}

/// The same with its coding. The stock tools give FDR10 without that.
fn signal_bytes(rate: Rate) -> Option<f64> {
    let lane = if rate.speed == Speed::Fdr10 { 10.3125 } else { rate.speed.signal_gbps()? };
    Some(lane * BYTES_PER_GIGABIT * f64::from(rate.width.lanes()?))
}

/// A switch, or a port of an HCA with all its planes.
pub(super) type Devices<'a> = BTreeMap<Guid, Vec<&'a Row>>;

pub(super) fn devices(kind: Kind, rows: &Rows) -> Devices<'_> {
    let mut devices = Devices::new();
    for (row, _) in rows.labelled().filter(|(row, _)| row.kind == kind) {
        devices.entry(row.guid).or_default().push(row);
    }
    devices
}

pub(super) fn has_timed_out(ports: &[&Row]) -> bool {
    ports.iter().any(|row| row.unread == Some(NoReading::Failed(Failure::Timeout)))
}

/// A port that has come since the sweep is no error.
pub(super) fn has_failed(ports: &[&Row]) -> bool {
    let mut reasons = ports.iter().filter_map(|row| row.unread);
    reasons.any(|it| it != NoReading::Failed(Failure::Timeout) && it != NoReading::NotCollected)
}

pub(super) fn write(text: &mut Text, kind: Kind, fabric: &Fabric, rows: &Rows) {
    let devices = devices(kind, rows);
    text.gauge(format_args!("infiniband_{kind}_info"), "Its name and LID. It is always 1.");
    for (guid, ports) in &devices {
        let port = fabric.port(ports[0].port);
        let (name, lid) = (port.node().name(), port.lid().unwrap_or_default());
        text.sample(&sorted_labels([("guid", guid), ("lid", &lid), (kind.name(), &name)]), 1);
    }

    text.gauge(format_args!("infiniband_{kind}_uplink_info"), "A port's cable. It is always 1.");
    for row in devices.values().flatten() {
        if let Some(labels) = uplink_labels(kind, fabric.port(row.port)) {
            text.sample(&labels, 1);
        }
    }

    write_rates(text, kind, fabric, &devices, "rate", data_bytes);
    write_rates(text, kind, fabric, &devices, "raw_rate", signal_bytes);

    let of_collector = |guid: &Guid| labels(&[("collector", &kind), ("guid", guid)]);
    text.gauge(format_args!("infiniband_{kind}_collect_timeout"), "Whether a port did not answer.");
    for (guid, ports) in &devices {
        text.sample(&of_collector(guid), u8::from(has_timed_out(ports)));
    }
    let help = "Whether a port was not read for another reason.";
    text.gauge(format_args!("infiniband_{kind}_collect_error"), help);
    for (guid, ports) in &devices {
        text.sample(&of_collector(guid), u8::from(has_failed(ports)));
    }
}

/// In the exporter's order, for scripts that read its lines.
fn sorted_labels<const N: usize>(mut pairs: [(&str, &dyn fmt::Display); N]) -> String {
    pairs.sort_unstable_by_key(|&(name, _)| name);
    labels(&pairs)
}

fn uplink_labels(kind: Kind, port: Port<'_>) -> Option<String> {
    let peer = port.peer()?;
    Some(sorted_labels([
        ("guid", &guid_of(port)),
        ("port", &port.number()),
        (kind.name(), &port.node().name()),
        ("uplink", &peer.node().name()),
        ("uplink_guid", &guid_of(peer)),
        ("uplink_lid", &peer.lid().unwrap_or_default()),
        ("uplink_port", &peer.number()),
        ("uplink_type", &stock::short_kind(peer.node())),
    ]))
}

fn write_rates(
    text: &mut Text,
    kind: Kind,
    fabric: &Fabric,
    devices: &Devices<'_>,
    name: &str,
    bytes: fn(Rate) -> Option<f64>,
) {
    let of_port = if kind == Kind::Switch { "port_" } else { "" };
    let help = if name == "rate" { "without its coding" } else { "with its coding" };
    text.gauge(
        format_args!("infiniband_{kind}_{of_port}{name}_bytes_per_second"),
        format_args!("The rate of a link, {help}."),
    );
    let rate = |row: &&Row| bytes(fabric.port(row.port).rate()?);
    for (guid, ports) in devices {
        if kind == Kind::Hca {
            if let Some(sum) = ports.iter().map(rate).sum() {
                text.real(&labels(&[("guid", guid)]), sum);
            }
            continue;
        }
        for row in ports {
            if let (Some(labels), Some(rate)) = (&row.labels, rate(row)) {
                text.real(labels, rate);
            }
        }
    }
}
