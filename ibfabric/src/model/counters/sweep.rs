//! The counters of many ports, read in one pass.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use ibmad::Failure;
use ibmad::wire::{Guid, PerfCapabilities, PortCounters, PortCountersExtended};
use rustc_hash::FxHashMap;

use super::{Details, NoReading, NoValue, PortKey, Reading};
use crate::model::{Fabric, Port};

/// A record without its attributes, so that a port takes room only for those that were read.
struct Entry {
    key: PortKey,
    time: SystemTime,
    capabilities: PerfCapabilities,
    /// Why there is no reading at all.
    missing: Option<NoReading>,
    /// Why a part of the reading is missing.
    failure: Option<Failure>,
    no_value: NoValue,
    basic: Slot,
    extended: Slot,
    details: Slot,
}

/// An index into one of the lists of attributes.
#[derive(Clone, Copy)]
struct Slot(u32);

impl Slot {
    /// Past the end of any list. An `Option` would double the size.
    const EMPTY: Self = Self(u32::MAX);

    fn store<A: Copy>(list: &mut Vec<A>, attribute: Option<&A>) -> Self {
        let Some(attribute) = attribute else { return Self::EMPTY };
        list.push(*attribute);
        Self(list.len() as u32 - 1)
    }

    fn get<A>(self, list: &[A]) -> Option<&A> {
        list.get(self.0 as usize)
    }
}

/// A sweep that is being put together, in any order.
pub(crate) struct SweepBuilder {
    time: SystemTime,
    entries: Vec<Entry>,
    basic: Vec<PortCounters>,
    extended: Vec<PortCountersExtended>,
    details: Vec<Details>,
}

impl SweepBuilder {
    /// For a sweep that began at `time`, with room for so many ports.
    pub(crate) fn new(time: SystemTime, ports: usize) -> Self {
        let entries = Vec::with_capacity(ports);
        Self { time, entries, basic: Vec::new(), extended: Vec::new(), details: Vec::new() }
    }

    pub(crate) fn push(&mut self, key: PortKey, record: Result<Reading<'_>, NoReading>) {
        let entry = match record {
            Ok(reading) => Entry {
                key,
                time: reading.time,
                capabilities: reading.capabilities,
                missing: None,
                failure: reading.failure,
                no_value: reading.no_value,
                basic: Slot::store(&mut self.basic, reading.basic),
                extended: Slot::store(&mut self.extended, reading.extended),
                details: Slot::store(&mut self.details, reading.details),
            },
            Err(reason) => Entry {
                key,
                time: self.time,
                capabilities: PerfCapabilities::empty(),
                missing: Some(reason),
                failure: None,
                no_value: NoValue::default(),
                basic: Slot::EMPTY,
                extended: Slot::EMPTY,
                details: Slot::EMPTY,
            },
        };
        self.entries.push(entry);
    }

    /// Withdraws the reading that was pushed at an index, if it was one.
    pub(crate) fn withdraw(&mut self, index: usize, reason: NoReading) {
        self.entries[index].missing.get_or_insert(reason);
    }

    /// The record that was pushed at an index.
    pub(crate) fn get(&self, index: usize) -> Result<Reading<'_>, NoReading> {
        let entry = &self.entries[index];
        if let Some(reason) = entry.missing {
            return Err(reason);
        }
        Ok(Reading {
            time: entry.time,
            capabilities: entry.capabilities,
            basic: entry.basic.get(&self.basic),
            extended: entry.extended.get(&self.extended),
            details: entry.details.get(&self.details),
            failure: entry.failure,
            no_value: entry.no_value,
        })
    }

    pub(crate) fn finish(mut self) -> Sweep {
        self.entries.sort_unstable_by_key(|entry| entry.key);
        let mut by_guid = FxHashMap::default();
        for (index, entry) in self.entries.iter().enumerate() {
            let range = by_guid.entry(entry.key.guid).or_insert(index..index);
            range.end = index + 1;
        }
        self.basic.shrink_to_fit();
        self.extended.shrink_to_fit();
        self.details.shrink_to_fit();
        Sweep(Arc::new(Sorted { records: self, by_guid }))
    }
}

struct Sorted {
    /// In the order of their keys.
    records: SweepBuilder,
    /// The entries with each node GUID.
    by_guid: FxHashMap<Guid, Range<usize>>,
}

/// The counters of many ports, read in one pass: for each a [`Reading`], or the reason for none.
///
/// It knows ports by node GUID and number, not by ID, so it can be used with any discovery of the
/// fabric. Clones share their memory.
#[derive(Clone)]
pub struct Sweep(Arc<Sorted>);

impl Sweep {
    /// The time of counters from a file that has no date.
    pub(crate) const UNDATED: SystemTime = SystemTime::UNIX_EPOCH;

    /// When it began. Each reading has its own time. For counters from a file that has no date, it
    /// is [`SystemTime::UNIX_EPOCH`].
    pub fn time(&self) -> SystemTime {
        self.0.records.time
    }

    /// A port's counters.
    ///
    /// If two nodes have its GUID, now or then, it must also have kept its LID and its cable.
    /// Otherwise it is [`NoReading::NotCollected`], like any port that the sweep does not know.
    pub fn get(&self, port: Port<'_>) -> Result<Reading<'_>, NoReading> {
        match self.index_of(port) {
            Some(index) => self.0.records.get(index),
            None => Err(NoReading::NotCollected),
        }
    }

    /// The ports of a fabric that the sweep covered, in the fabric's order.
    pub fn ports<'a>(
        &'a self,
        fabric: &'a Fabric,
    ) -> impl Iterator<Item = (Port<'a>, Result<Reading<'a>, NoReading>)> + Clone {
        let ports = fabric.nodes().flat_map(|node| node.all_ports());
        ports.filter_map(|port| Some((port, self.0.records.get(self.index_of(port)?))))
    }

    /// Whether every port that it covered gave all that was asked for.
    pub fn is_complete(&self) -> bool {
        self.entries().iter().all(|entry| entry.missing.is_none() && entry.failure.is_none())
    }

    /// Whether anything could be sent. It cannot until a subnet manager has routed the fabric.
    pub fn is_routed(&self) -> bool {
        self.entries().iter().all(|entry| entry.missing != Some(NoReading::NotRouted))
    }

    /// This sweep with only the records of some ports.
    #[cfg(feature = "cli")]
    pub(crate) fn only(&self, ports: &[Port<'_>]) -> Self {
        let mut builder = SweepBuilder::new(self.time(), ports.len());
        for &port in ports {
            builder.push(PortKey::of(port), self.get(port));
        }
        builder.finish()
    }

    /// The latest reading of each port: this sweep's, or else an earlier one's. Nodes that `fabric`
    /// lacks are forgotten.
    pub(crate) fn or_earlier(&self, earlier: &Self, fabric: &Fabric) -> Self {
        let mut carried = Vec::new();
        for (key, record) in earlier.records() {
            if record.is_ok() && !self.has_read(key) && fabric.nodes_by_guid(key.guid).len() > 0 {
                carried.push((key, record));
            }
        }
        if carried.is_empty() {
            return self.clone();
        }
        let mut builder = SweepBuilder::new(self.time(), self.entries().len() + carried.len());
        for (&key, record) in self.records().filter(|(_, record)| record.is_ok()).chain(carried) {
            builder.push(key, record);
        }
        builder.finish()
    }

    fn has_read(&self, key: &PortKey) -> bool {
        let Some(of_node) = self.0.by_guid.get(&key.guid) else { return false };
        let of_port = self.narrow(of_node.clone(), |key| key.number, key.number);
        self.entries()[of_port].iter().any(|entry| entry.missing.is_none())
    }

    /// All records, by GUID and port number.
    pub(crate) fn records(
        &self,
    ) -> impl ExactSizeIterator<Item = (&PortKey, Result<Reading<'_>, NoReading>)> + Clone {
        let entries = self.entries().iter().enumerate();
        entries.map(|(index, entry)| (&entry.key, self.0.records.get(index)))
    }

    fn entries(&self) -> &[Entry] {
        &self.0.records.entries
    }

    fn index_of(&self, port: Port<'_>) -> Option<usize> {
        let of_node = self.0.by_guid.get(&port.node().guid())?.clone();
        let of_port = self.narrow(of_node, |key| key.number, port.number());
        let is_duplicate_now = port.fabric().is_duplicate(port.node().guid());
        let mut unique = self.narrow(of_port.clone(), |key| key.is_duplicate, false);
        let mut duplicates = unique.end..of_port.end;
        if is_duplicate_now {
            unique = self.with_lid_and_cable_of(port, unique);
        }
        if !duplicates.is_empty() {
            duplicates = self.with_lid_and_cable_of(port, duplicates);
        }

        let mut matches = unique.chain(duplicates);
        let index = matches.next()?;
        // A reason, unlike a reading, does no harm on a port that cannot be told from another.
        if self.entries()[index].missing.is_some() {
            return Some(index);
        }
        if matches.next().is_some() || (is_duplicate_now && port.fabric().has_lookalike(port)) {
            return None;
        }
        Some(index)
    }

    fn with_lid_and_cable_of(&self, port: Port<'_>, entries: Range<usize>) -> Range<usize> {
        self.narrow(entries, PortKey::lid_and_cable, PortKey::of(port).lid_and_cable())
    }

    /// Those of some entries whose keys have this part, by which they must be in order. Thousands
    /// of adapters can have one GUID, so they are not gone through one by one.
    #[inline]
    fn narrow<T: Ord>(
        &self,
        range: Range<usize>,
        part: impl Fn(&PortKey) -> T,
        wanted: T,
    ) -> Range<usize> {
        let entries = &self.entries()[range.clone()];
        let start = entries.partition_point(|entry| part(&entry.key) < wanted);
        let end = entries.partition_point(|entry| part(&entry.key) <= wanted);
        range.start + start..range.start + end
    }
}

impl PartialEq for Sweep {
    fn eq(&self, other: &Self) -> bool {
        self.time() == other.time() && self.records().eq(other.records())
    }
}

impl fmt::Debug for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let read = self.entries().iter().filter(|entry| entry.missing.is_none()).count();
        write!(f, "Sweep({read} of {} ports read)", self.entries().len())
    }
}
