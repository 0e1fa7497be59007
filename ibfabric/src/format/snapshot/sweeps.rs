//! The section `sweeps`: each port's counters, or why it gave none.
//!
//! A sweep may be of another discovery than the nodes, so it knows ports by GUID and not by `id`.

use ibmad::wire::{
    PerfCapabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};
use serde::{Deserialize, Serialize, Serializer};

use super::part::{Items, Part};
use super::places::{Loading, Saving};
use super::values::{Hex, List, Text, Time};
use crate::model::{Details, PortKey, SweepBuilder};
use crate::{Cause, Counter, Guid, Lid, NoReading, Reading, Result, Sweep};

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
struct PortRecord<'a> {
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
        let left_out = Counter::XmitPackets..=Counter::MulticastRcvPackets;
        serializer.collect_map(self.0.counts().filter_map(|(counter, count)| {
            let value = count.value().filter(|&value| value != 0 && !left_out.contains(&counter));
            Some((counter.name(), Text(value?)))
        }))
    }
}

pub(super) fn write(saving: &Saving) -> impl Serialize {
    List(move || {
        saving.fabric.sweeps().iter().map(|sweep| SweepRecord {
            time: Time(sweep.time()),
            complete: sweep.is_complete(),
            ports: List(move || sweep.records().map(|(place, record)| port_record(place, record))),
        })
    })
}

fn port_record<'a>(place: &PortKey, record: Result<Reading<'a>, NoReading>) -> PortRecord<'a> {
    let has_peer = (place.peer_guid, place.peer_number) != Default::default();
    let bare = PortRecord {
        node_guid: Text(place.guid),
        port: place.number,
        lid: place.lid.0,
        peer_guid: has_peer.then_some(Text(place.peer_guid)),
        peer_port: has_peer.then_some(place.peer_number),
        shared_guid: place.is_duplicate,
        unread: record.err().map(NoReading::code),
        ..Default::default()
    };
    let Ok(reading) = record else { return bare };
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
        ..bare
    }
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let sweeps: Vec<SweepRecord<Items>> = section.outline()?;
    for SweepRecord { time, ports, .. } in sweeps {
        let mut ports = section.within("a sweep's ports", ports);
        let mut records = SweepBuilder::new(time.0, ports.len());
        ports.try_for_each(|port| port.take(|record| push(&mut records, record)))?;
        loading.fabric.sections.sweeps.push(records.finish());
    }
    loading.fabric.sections.sweeps.sort_by_key(Sweep::time);
    Ok(())
}

fn push(records: &mut SweepBuilder, record: PortRecord) -> Result<(), String> {
    let place = PortKey {
        guid: record.node_guid.0,
        number: record.port,
        is_duplicate: record.shared_guid,
        lid: Lid(record.lid),
        peer_guid: record.peer_guid.unwrap_or_default().0,
        peer_number: record.peer_port.unwrap_or_default(),
    };
    // With a later release's reason or failure, all that is certain is that there is no reading.
    let failure = match (record.unread, record.failure.as_deref().map(Cause::from_code)) {
        (None, None) => None,
        (None, Some(Cause::Failed(failure))) => Some(failure),
        (unread, _) => {
            let reason = unread.as_deref().map(NoReading::from_code);
            records.push(place, Err(reason.unwrap_or(NoReading::NotCollected)));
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
    let reading = Reading {
        time,
        capabilities: PerfCapabilities::from_bits_retain(capabilities),
        basic: record.port_counters.as_ref().map(|it| &it.0),
        extended: record.port_counters_ext.as_ref().map(|it| &it.0),
        details: details.as_ref(),
        failure,
    };
    records.push(place, Ok(reading));
    Ok(())
}
