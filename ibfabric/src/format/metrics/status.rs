//! The monitor itself, and what it has found.

use std::time::{Duration, UNIX_EPOCH};

use super::devices::{Kind, devices, has_failed, has_timed_out};
use super::ports::Rows;
use super::text::{Text, labels};
use crate::analyze::watch::Sight;
use crate::analyze::{EventKind, Update};

pub(super) fn write(text: &mut Text, update: &Update, age: Option<Duration>, rows: Option<&Rows>) {
    write_monitor(text, update, age);
    write_collectors(text, update, rows);
    if let (Some(sight), Some(rows)) = (&update.sight, rows) {
        write_findings(text, update, sight);
        write_ports(text, rows);
    }
}

fn unix_time(update: &Update) -> f64 {
    update.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64 / 1000.0
}

fn write_monitor(text: &mut Text, update: &Update, age: Option<Duration>) {
    let Update { totals, interval, duration, .. } = update;
    text.gauge("ibfabric_up", "Whether the fabric is being seen.");
    text.sample("", u8::from(update.sight.is_some()));
    text.gauge("ibfabric_sweep_interval_seconds", "The time between sweeps.");
    text.real("", interval.as_secs_f64());
    text.gauge(
        "ibfabric_sweep_duration_seconds",
        "How long the last sweep took, with any exploring.",
    );
    text.real("", duration.as_secs_f64());
    text.gauge("ibfabric_sweep_timestamp_seconds", "When it ended.").real("", unix_time(update));
    if let Some(age) = age {
        text.gauge("ibfabric_sweep_age_seconds", "The time since then.")
            .real("", age.as_secs_f64());
    }
    text.counter("ibfabric_sweeps_total", "Sweeps of the counters.").sample("", totals.sweeps);
    text.counter(
        "ibfabric_sweeps_skipped_total",
        "Sweeps that were left out, to keep the schedule.",
    );
    text.sample("", totals.skipped);
    text.counter("ibfabric_discoveries_total", "Discoveries of the whole fabric.");
    text.sample("", totals.discoveries);

    // Each kind starts at zero, or Prometheus would miss its first event.
    text.counter("ibfabric_events_total", "Events, but for the ends of faults.");
    for kind in EventKind::ALL {
        text.sample(&labels(&[("kind", kind)]), totals.events.get(kind).copied().unwrap_or(0));
    }
}

/// The exporter's alerts go by these.
fn write_collectors(text: &mut Text, update: &Update, rows: Option<&Rows>) {
    // For each, its devices with errors, and those with timeouts.
    let mut collectors = Vec::new();
    let is_whole = update.sight.as_ref().is_some_and(|sight| sight.fabric.is_complete());
    collectors.push((labels(&[("collector", &"ibnetdiscover")]), usize::from(!is_whole), 0));
    for (kind, rows) in [Kind::Switch, Kind::Hca].into_iter().filter_map(|it| Some((it, rows?))) {
        let devices = devices(kind, rows);
        let errors = devices.values().filter(|ports| has_failed(ports)).count();
        let timeouts = devices.values().filter(|ports| has_timed_out(ports)).count();
        collectors.push((labels(&[("collector", &kind)]), errors, timeouts));
    }

    let help = "Devices that could not be read, or 1 if the fabric is not seen whole.";
    text.gauge("infiniband_exporter_collect_errors", help);
    for (labels, errors, _) in &collectors {
        text.sample(labels, *errors);
    }
    text.gauge("infiniband_exporter_collect_timeouts", "Devices that did not answer.");
    for (labels, _, timeouts) in &collectors {
        text.sample(labels, *timeouts);
    }
    text.gauge("infiniband_exporter_collector_duration_seconds", "How long the last sweep took.");
    for (labels, ..) in &collectors {
        text.real(labels, update.duration.as_secs_f64());
    }
    text.gauge("infiniband_exporter_last_execution", "When the last sweep ended.");
    for (labels, ..) in &collectors {
        text.real(labels, unix_time(update));
    }
}

fn write_findings(text: &mut Text, update: &Update, sight: &Sight) {
    text.gauge("ibfabric_findings", "Faults and remarks, by the codes of a check.");
    for ((code, severity), number) in update.findings() {
        text.sample(&labels(&[("code", &code), ("severity", &severity)]), number);
    }
    text.gauge("ibfabric_known_findings", "Those that are known, and not counted there.");
    text.sample("", sight.known.len());

    text.gauge("ibfabric_fault_start_timestamp_seconds", "When each fault that lasts was told.");
    for event in update.open_faults.iter() {
        let time = event.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let labels = labels(&[
            ("kind", &event.kind),
            ("severity", &event.severity),
            ("place", &event.place),
            ("key", &event.key),
        ]);
        text.sample(&labels, time);
    }
    text.gauge("ibfabric_gaps", "What discovery could not read.")
        .sample("", sight.fabric.gaps().len());
}

fn write_ports(text: &mut Text, rows: &Rows) {
    text.gauge("ibfabric_ports", "Ports that have link, or have lost it.").sample("", rows.0.len());
    text.gauge("ibfabric_unread_ports", "Those that lack some or all of their counters.");
    text.sample(
        "",
        rows.0.iter().filter(|row| row.unread.is_some() || row.labels.is_none()).count(),
    );
    text.gauge("ibfabric_saturated_ports", "Those with a counter that is stuck at its maximum.");
    text.sample("", rows.0.iter().filter(|row| !row.saturated.is_empty()).count());

    text.gauge("ibfabric_port_unread", "Why a port lacks counters. It is always 1.");
    for (row, _) in rows.labelled() {
        if let Some(reason) = row.unread {
            let (guid, port, cause) = (&row.guid, &row.number, &reason.code());
            text.sample(&labels(&[("guid", guid), ("port", port), ("cause", cause)]), 1);
        }
    }
    text.gauge(
        "ibfabric_port_saturated",
        "A counter that is stuck at its maximum. It is always 1.",
    );
    for (row, _) in rows.labelled() {
        for counter in &row.saturated {
            let (guid, port) = (&row.guid, &row.number);
            text.sample(&labels(&[("guid", guid), ("port", port), ("counter", counter)]), 1);
        }
    }
}
