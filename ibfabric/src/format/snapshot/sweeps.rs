//! The section `sweeps`: each port's counters, or why it gave none.
//!
//! A sweep may be of another discovery than the nodes, so it knows ports by GUID and not by `id`.

use ibmad::wire::{
    Guid, Lid, PerfCapabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::ids::{Loading, Saving};
use super::packed_sweeps;
use super::part::{Items, Part};
use super::values::{Hex, List, Text, Time};
use crate::Result;
use crate::model::{
    Cause, Counter, CounterClass, Details, Form, NoReading, NoValue, PortKey, Reading, Sweep,
    SweepBuilder,
};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a sweep")]
struct SweepRecord<P> {
    time: Time,
    /// For other readers.
    #[serde(skip_deserializing)]
    complete: bool,
    ports: P,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(expecting = "a port's counters")]
pub(super) struct PortRecord<'a> {
    node_guid: Text<Guid>,
    port: u8,
    #[serde(default)]
    lid: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    peer_guid: Option<Text<Guid>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    peer_port: Option<u8>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    shared_guid: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    capabilities: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    /// For other readers: they are in the attributes.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    counts: Option<Counts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port_counters: Option<Hex<PortCounters>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port_counters_ext: Option<Hex<PortCountersExtended>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<DetailsRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    no_value: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    no_value_ext: Vec<String>,
}

impl PortRecord<'_> {
    pub(super) fn without_counts(self) -> Self {
        Self { counts: None, ..self }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
struct DetailsRecord {
    rcv_errors: Option<Hex<PortRcvErrorDetails>>,
    xmit_discards: Option<Hex<PortXmitDiscardDetails>>,
}

/// The counters that are not zero, by name. Those of packets are left to the attributes, or
/// two sweeps of a full subnet would not fit in a file.
struct Counts<'a>(Reading<'a>);

impl Serialize for Counts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = serializer.serialize_map(None)?;
        for (counter, count) in self.0.counts() {
            let value = count.value().unwrap_or(0);
            let is_packets =
                matches!(counter.class(), CounterClass::Packets | CounterClass::CastPackets);
            if value != 0 && !is_packets {
                out.serialize_entry(counter.name(), &Text(value))?;
            }
        }
        out.end()
    }
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let sweeps = saving.fabric.sweeps();
    if sweeps.is_empty() || packed_sweeps::is_needed(saving.fabric) {
        return None;
    }
    Some(List(sweeps.iter().map(sweep_record)))
}

fn sweep_record(sweep: &Sweep) -> SweepRecord<impl Serialize> {
    let ports = List(sweep.records().map(|(key, record)| port_record(key, record)));
    SweepRecord { time: Time(sweep.time()), complete: sweep.is_complete(), ports }
}

pub(super) fn port_record<'a>(
    key: &PortKey,
    record: Result<Reading<'a>, NoReading>,
) -> PortRecord<'a> {
    let mut bare = PortRecord {
        node_guid: Text(key.guid),
        port: key.number,
        lid: key.lid.0,
        shared_guid: key.is_duplicate,
        ..Default::default()
    };
    if key.peer_guid != Guid(0) || key.peer_number != 0 {
        bare.peer_guid = Some(Text(key.peer_guid));
        bare.peer_port = Some(key.peer_number);
    }
    let reading = match record {
        Ok(reading) => reading,
        Err(reason) => return PortRecord { unread: Some(reason.code()), ..bare },
    };
    PortRecord {
        time: Some(Time(reading.time)),
        capabilities: Some(reading.capabilities.bits()),
        failure: reading.failure.map(|failure| Cause::Failed(failure).code()),
        counts: Some(Counts(reading)),
        port_counters: reading.basic.copied().map(Hex),
        port_counters_ext: reading.extended.copied().map(Hex),
        details: reading.details.map(|Details { rcv, xmit }| DetailsRecord {
            rcv_errors: rcv.map(Hex),
            xmit_discards: xmit.map(Hex),
        }),
        no_value: names_without_value(reading, Form::Basic),
        no_value_ext: names_without_value(reading, Form::Extended),
        ..bare
    }
}

fn names_without_value(reading: Reading<'_>, form: Form) -> Vec<String> {
    let counters = Counter::ALL.iter().filter(|&&it| reading.no_value.contains(it, form));
    counters.map(|counter| counter.name().into()).collect()
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let sweeps: Vec<SweepRecord<Items>> = section.outline()?;
    for SweepRecord { time, ports, .. } in sweeps {
        let ports = section.within("a sweep's ports", ports);
        let mut sweep = SweepBuilder::new(time.0, ports.len());
        for port in ports {
            port.take(|record| push(&mut sweep, record))?;
        }
        loading.fabric.sections.sweeps.push(sweep.finish());
    }
    loading.fabric.sections.sweeps.sort_by_key(Sweep::time);
    Ok(())
}

pub(super) fn push(sweep: &mut SweepBuilder, record: PortRecord) -> Result<(), String> {
    let key = PortKey {
        guid: record.node_guid.0,
        number: record.port,
        is_duplicate: record.shared_guid,
        lid: Lid(record.lid),
        peer_guid: record.peer_guid.unwrap_or_default().0,
        peer_number: record.peer_port.unwrap_or_default(),
    };
    if let Some(code) = record.unread {
        sweep.push(key, Err(NoReading::from_code(&code)));
        return Ok(());
    }
    let failure = match record.failure.as_deref().map(Cause::from_code) {
        None => None,
        Some(Cause::Failed(failure)) => Some(failure),
        // After a failure that only a later release knows, none of the values can be relied on.
        Some(_) => {
            sweep.push(key, Err(NoReading::NotCollected));
            return Ok(());
        }
    };
    let (Some(Time(time)), Some(capabilities)) = (record.time, record.capabilities) else {
        return Err("expected \"unread\", or else \"time\" and \"capabilities\"".into());
    };
    let details = record.details.map(|details| Details {
        rcv: details.rcv_errors.map(|it| it.0),
        xmit: details.xmit_discards.map(|it| it.0),
    });
    let mut no_value = NoValue::default();
    for (names, form) in [(&record.no_value, Form::Basic), (&record.no_value_ext, Form::Extended)] {
        // A later release may know more counters.
        for counter in names.iter().filter_map(|name| name.parse().ok()) {
            no_value.insert(counter, form);
        }
    }
    let reading = Reading {
        time,
        capabilities: PerfCapabilities::from_bits_retain(capabilities),
        basic: record.port_counters.as_ref().map(|it| &it.0),
        extended: record.port_counters_ext.as_ref().map(|it| &it.0),
        details: details.as_ref(),
        failure,
        no_value,
    };
    sweep.push(key, Ok(reading));
    Ok(())
}
