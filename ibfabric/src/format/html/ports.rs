//! Each port's link, counters and module.

use serde::Serialize;

use crate::analyze::physical::evidence::{age, ber, reasons};
use crate::analyze::routes::RouteSummary;
use crate::analyze::{PortRates, Rates};
use crate::format::inventory::module_readings;
use crate::model::{
    BitErrors, Count, Counter, Fabric, Growth, Module, NoReading, Node, Port, Reading,
};

/// Of all but the errors, the counters that are shown.
const OTHER_COUNTERS: [Counter; 5] = [
    Counter::XmitWait,
    Counter::XmitData,
    Counter::RcvData,
    Counter::XmitPackets,
    Counter::RcvPackets,
];

#[derive(Serialize)]
pub(super) struct CounterName {
    name: &'static str,
    error: bool,
}

/// What is not known is left out, as most is on most ports.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PortRecord<'a> {
    node: usize,
    number: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    peer: Option<usize>,
    /// Whether something may be on it that was not seen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gbps: Option<f64>,
    /// A switch has this and the LIDs on port 0 alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    guid: Option<String>,
    /// The first and the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    lids: Option<[u16; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counters: Option<Counters>,
    /// Why it has no counters, though the fabric has.
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
    /// Whether its counters were wanted, and not all came.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
    /// How many routes between hosts leave by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    routes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    serial: Option<&'a str>,
    /// What is known of its physical layer, each with its name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    physical: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Counters {
    /// As text, since a double cannot hold 64 bits, and some have no value.
    counts: Vec<String>,
    /// The sum of all errors, unless none was read.
    errors: Option<f64>,
    /// Whether that sum may be too low, as a counter is saturated or has no value.
    partial: bool,
    /// The sum of the errors that point to the cable.
    link_errors: f64,
    /// Whether one of those grew between the sweeps.
    rising: bool,
    /// Whether one of them can show no new error, or was not read.
    blind: bool,
    /// The share of the link's rate that was sent, and that was received.
    sent: Option<f32>,
    received: Option<f32>,
}

fn shown_counters() -> impl Iterator<Item = Counter> {
    Counter::errors().chain(OTHER_COUNTERS)
}

pub(super) fn counter_names() -> Vec<CounterName> {
    shown_counters().map(|it| CounterName { name: it.name(), error: it.is_error() }).collect()
}

/// In the order of their IDs.
pub(super) fn of<'a>(fabric: &'a Fabric, routes: Option<&RouteSummary>) -> Vec<PortRecord<'a>> {
    let (sweep, rates) = (fabric.sweeps().last(), Rates::of(fabric));
    let mut records = Vec::new();
    for port in fabric.nodes().flat_map(Node::all_ports) {
        let mut record = PortRecord::of(port);
        match sweep.map(|sweep| sweep.get(port)) {
            Some(Ok(reading)) => {
                let rates = rates.and_then(|rates| rates.get(port).ok());
                record.counters = Some(Counters::of(reading, rates));
                record.failed = reading.failure().is_some();
            }
            Some(Err(reason)) => {
                record.unread = Some(reason.to_string());
                record.failed = port.has_link() && reason != NoReading::NotCollected;
            }
            None => {}
        }
        record.routes = routes.map(|routes| routes.loads[port.id().index()].routes);
        records.push(record);
    }
    records
}

impl<'a> PortRecord<'a> {
    fn of(port: Port<'a>) -> Self {
        let rate = match port.link() {
            Some(link) => link.rate(),
            None => port.rate().filter(|_| port.has_link()),
        };
        let mut record = Self {
            node: port.node().id().index(),
            number: port.number(),
            peer: port.peer().map(|peer| peer.id().index()),
            hidden: port.hides_something(),
            state: state(port),
            rate: rate.map(|rate| rate.to_string()),
            gbps: rate.and_then(|rate| rate.data_gbps()),
            serial: port.serial_number(),
            physical: physical_layer(port),
            ..Self::default()
        };
        if port.end_port() == port {
            record.guid =
                port.guid().filter(|_| port.node().is_guid_known()).map(|it| it.to_string());
            record.lids = port.lids().map(|lids| [*lids.start(), *lids.end()]);
        }
        record
    }
}

/// Such as `Active`, or `Down (Polling)`.
fn state(port: Port<'_>) -> Option<String> {
    let state = port.state()?;
    match port.phys_state() {
        Some(physical) if !port.has_link() && port.number() != 0 => {
            Some(format!("{state} ({physical})"))
        }
        _ => Some(state.to_string()),
    }
}

impl Counters {
    fn of(reading: Reading<'_>, rates: Option<PortRates<'_>>) -> Self {
        let mut counters = Self {
            counts: Vec::new(),
            errors: None,
            partial: false,
            link_errors: 0.0,
            rising: rates.is_some_and(|rates| rates.link_errors().at_least() > 0),
            blind: false,
            sent: rates.and_then(|rates| rates.xmit_utilization()).map(|it| it as f32),
            received: rates.and_then(|rates| rates.rcv_utilization()).map(|it| it as f32),
        };
        for counter in shown_counters() {
            let count = reading.count(counter);
            let value = count.value().unwrap_or(0) as f64;
            let is_known = matches!(count, Count::Exact(_) | Count::Unsupported);
            let mut growth = None;
            if counter.is_error() {
                if count.value().is_some() {
                    *counters.errors.get_or_insert(0.0) += value;
                }
                counters.partial |= !is_known;
                growth = rates.map(|rates| rates.growth(counter));
            }
            if counter.is_link_error() {
                counters.link_errors += value;
                counters.blind |= !is_known;
            }
            counters.counts.push(count_text(count, growth));
        }
        counters
    }
}

/// Such as `37 (+2)`, for one that grew between the sweeps.
fn count_text(count: Count, growth: Option<Growth>) -> String {
    match (count, growth.map_or(0, Growth::at_least)) {
        (Count::Exact(value), 0) => value.to_string(),
        (Count::Exact(value), grown) => format!("{value} (+{grown})"),
        (Count::Saturated(value), _) => format!("{value} (saturated)"),
        (Count::Unsupported, _) => "unsupported".into(),
        (Count::NotRead, _) => "not read".into(),
        (Count::Impossible, _) => "impossible value".into(),
    }
}

fn physical_layer(port: Port<'_>) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    match port.module() {
        Ok(Some(module)) => {
            facts.push(("Module", module_name(module)));
            facts.push(("Module readings", module_readings(module).join(", ")));
        }
        Ok(None) => facts.push(("Module", "none".into())),
        Err(why) if why.is_unread() => facts.push(("Module", format!("not read: {why}"))),
        Err(_) => {}
    }
    if let Ok(fec) = port.fec() {
        facts.push(("FEC", fec.to_string()));
    }
    match port.bit_errors() {
        Ok(errors) => facts.push(("Bit error rate", error_rates(errors))),
        Err(why) if why.is_unread() => facts.push(("Bit error rate", format!("not read: {why}"))),
        Err(_) => {}
    }
    if let Some(reasons) = port.last_down().ok().and_then(reasons) {
        facts.push(("Last went down", reasons));
    }
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

fn module_name(module: &Module) -> String {
    let Module { vendor, part_number, form_factor, cable_type, .. } = module;
    let length = module.length_metres.map(|metres| format!("{metres} m"));
    let mut words = Vec::new();
    for word in [vendor, part_number, form_factor, cable_type, &length].into_iter().flatten() {
        words.push(word.as_str());
    }
    words.join(", ")
}

fn error_rates(errors: &BitErrors) -> String {
    let mut parts = Vec::new();
    for (name, rate) in [
        ("raw", errors.raw_ber),
        ("effective", errors.effective_ber),
        ("symbol", errors.symbol_ber),
    ] {
        if let Some(rate) = rate {
            parts.push(format!("{name} {}", ber(rate)));
        }
    }
    parts.push(format!("over {}", age(errors.seconds)));
    parts.join(", ")
}
