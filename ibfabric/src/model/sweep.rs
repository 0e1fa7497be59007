//! The counters of many ports, read in one pass.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use ibmad::Failure;
use ibmad::wire::{Guid, Lid, PerfCapabilities, PortCounters, PortCountersExtended};
use rustc_hash::FxHashMap;

use super::{Details, Fabric, NoReading, Node, Port, Reading};
use crate::Error;

/// Which port a record is of, in terms that hold in any discovery of the fabric.
///
/// The GUID and the number are enough, unless two nodes have that GUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    /// The node's GUID.
    pub(crate) guid: Guid,
    pub(crate) number: u8,
    /// Whether another node had the same GUID.
    pub(crate) has_twin: bool,
    /// Zero if it had none.
    pub(crate) lid: Lid,
    /// The node and port at the other end of the cable. Zeros if none was known.
    pub(crate) peer_guid: Guid,
    pub(crate) peer_number: u8,
}

impl Place {
    pub(crate) fn of(port: Port<'_>) -> Self {
        let peer = port.peer().map(|peer| (peer.node().guid(), peer.number()));
        let (peer_guid, peer_number) = peer.unwrap_or_default();
        Self {
            guid: port.node().guid(),
            number: port.number(),
            has_twin: port.fabric().is_duplicate(port.node().guid()),
            lid: port.lid().unwrap_or_default(),
            peer_guid,
            peer_number,
        }
    }

    fn surroundings(&self) -> (Lid, Guid, u8) {
        (self.lid, self.peer_guid, self.peer_number)
    }
}

/// The other nodes with the GUID of a port's node.
fn twins(port: Port<'_>) -> impl Iterator<Item = Node<'_>> {
    let node = port.node();
    let holders = port.fabric().nodes_by_guid(node.guid());
    holders.filter(move |&other| other != node && other.guid() == node.guid())
}

/// A record without its attributes, so that a port takes room only for those that were read.
struct Entry {
    place: Place,
    time: SystemTime,
    capabilities: PerfCapabilities,
    missing: Option<NoReading>,
    failure: Option<Failure>,
    narrow: Slot,
    wide: Slot,
    details: Slot,
}

/// An index into one of the lists of attributes. An absent one points past the end.
#[derive(Clone, Copy)]
struct Slot(u32);

impl Slot {
    fn store<A: Copy>(list: &mut Vec<A>, attribute: Option<&A>) -> Self {
        list.extend(attribute);
        Self(attribute.map_or(u32::MAX, |_| list.len() as u32 - 1))
    }
}

/// A sweep that is being put together, in any order.
pub(crate) struct Records {
    time: SystemTime,
    entries: Vec<Entry>,
    /// Once it is finished, the entries with each node GUID.
    nodes: FxHashMap<Guid, Range<usize>>,
    narrow: Vec<PortCounters>,
    wide: Vec<PortCountersExtended>,
    details: Vec<Details>,
}

impl Records {
    /// For a sweep that began at `time`, with room for so many ports.
    pub(crate) fn new(time: SystemTime, ports: usize) -> Self {
        let (entries, nodes) = (Vec::with_capacity(ports), FxHashMap::default());
        Self { time, entries, nodes, narrow: Vec::new(), wide: Vec::new(), details: Vec::new() }
    }

    pub(crate) fn push(&mut self, place: Place, record: Result<Reading<'_>, NoReading>) {
        let reading = record.ok();
        self.entries.push(Entry {
            place,
            time: reading.map_or(self.time, |it| it.time),
            capabilities: reading.map(|it| it.capabilities).unwrap_or_default(),
            missing: record.err(),
            failure: reading.and_then(|it| it.failure),
            narrow: Slot::store(&mut self.narrow, reading.and_then(|it| it.narrow)),
            wide: Slot::store(&mut self.wide, reading.and_then(|it| it.wide)),
            details: Slot::store(&mut self.details, reading.and_then(|it| it.details)),
        });
    }

    /// Withdraws the reading that was pushed at an index.
    pub(crate) fn disown(&mut self, index: usize, reason: NoReading) {
        self.entries[index].missing.get_or_insert(reason);
    }

    /// The record that was pushed at an index.
    pub(crate) fn get(&self, index: usize) -> Result<Reading<'_>, NoReading> {
        let entry = &self.entries[index];
        entry.missing.map_or(Ok(()), Err)?;
        Ok(Reading {
            time: entry.time,
            capabilities: entry.capabilities,
            narrow: self.narrow.get(entry.narrow.0 as usize),
            wide: self.wide.get(entry.wide.0 as usize),
            details: self.details.get(entry.details.0 as usize),
            failure: entry.failure,
        })
    }

    pub(crate) fn finish(mut self) -> Sweep {
        self.entries.sort_unstable_by_key(|entry| entry.place);
        for (index, entry) in self.entries.iter().enumerate() {
            self.nodes.entry(entry.place.guid).or_insert(index..index).end += 1;
        }
        self.narrow.shrink_to_fit();
        self.wide.shrink_to_fit();
        self.details.shrink_to_fit();
        Sweep(Arc::new(self))
    }
}

/// The counters of many ports, read in one pass: for each a [`Reading`], or the reason for none.
///
/// It knows ports by node GUID and number, not by ID, so it can be used with any discovery of the
/// fabric. Clones share their memory.
#[derive(Clone)]
pub struct Sweep(Arc<Records>);

impl Sweep {
    /// When it began. Each reading has its own time.
    pub fn time(&self) -> SystemTime {
        self.0.time
    }

    /// A port's counters.
    ///
    /// If two nodes have its GUID, now or then, it must also have kept its LID and its cable.
    /// Otherwise it is [`NoReading::NotCollected`], like any port that the sweep does not know.
    pub fn get(&self, port: Port<'_>) -> Result<Reading<'_>, NoReading> {
        self.0.get(self.index_of(port).ok_or(NoReading::NotCollected)?)
    }

    /// The ports of a fabric that the sweep covered, in the fabric's order.
    pub fn ports<'a>(
        &'a self,
        fabric: &'a Fabric,
    ) -> impl Iterator<Item = (Port<'a>, Result<Reading<'a>, NoReading>)> + Clone {
        let ports = fabric.nodes().flat_map(|node| node.port(0).into_iter().chain(node.ports()));
        ports.filter_map(|port| Some((port, self.0.get(self.index_of(port)?))))
    }

    /// Whether every port that it covered gave all that was asked for.
    pub fn is_complete(&self) -> bool {
        self.records().all(|(_, record)| record.is_ok_and(|reading| reading.failure.is_none()))
    }

    /// Whether anything could be sent. It cannot until a subnet manager has routed the fabric.
    pub fn is_routed(&self) -> bool {
        self.0.entries.iter().all(|entry| entry.missing != Some(NoReading::NotRouted))
    }

    /// All records, by GUID and port number.
    pub(crate) fn records(
        &self,
    ) -> impl ExactSizeIterator<Item = (&Place, Result<Reading<'_>, NoReading>)> + Clone {
        self.0.entries.iter().enumerate().map(|(index, entry)| (&entry.place, self.0.get(index)))
    }

    fn index_of(&self, port: Port<'_>) -> Option<usize> {
        let (entries, guid) = (&self.0.entries, port.node().guid());
        let node = self.0.nodes.get(&guid)?.clone();
        let before = entries[node.clone()].partition_point(|it| it.place.number < port.number());
        let places = (node.start + before..node.end).map(|index| (index, &entries[index].place));

        let has_twin = port.fabric().is_duplicate(guid);
        let is_like = |place: &Place| place.surroundings() == Place::of(port).surroundings();
        let mut matches = places
            .take_while(|(_, place)| place.number == port.number())
            .filter(|(_, place)| !(place.has_twin || has_twin) || is_like(place));
        let (index, _) = matches.next()?;
        let looks_the_same =
            |twin: Node| twin.port(port.number()).is_some_and(|twin| is_like(&Place::of(twin)));
        let is_certain = matches.next().is_none() && !(has_twin && twins(port).any(looks_the_same));
        // A reason, unlike a reading, does no harm on a port that cannot be told from its twin.
        (is_certain || entries[index].missing.is_some()).then_some(index)
    }
}

impl PartialEq for Sweep {
    fn eq(&self, other: &Self) -> bool {
        self.time() == other.time() && self.records().eq(other.records())
    }
}

impl fmt::Debug for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let read = self.records().filter(|(_, record)| record.is_ok()).count();
        write!(f, "Sweep({read} of {} ports read)", self.0.entries.len())
    }
}

impl Fabric {
    /// The counter sweeps that it holds, oldest first. None means "not collected".
    pub fn sweeps(&self) -> &[Sweep] {
        &self.sweeps
    }

    /// The ports whose counters a name, a GUID or a LID stands for: those that have link, or the
    /// one with a number, even if it is down. See [`find_ports`](Self::find_ports).
    pub fn find_counted_ports(
        &self,
        query: &str,
        number: Option<u8>,
    ) -> Result<Vec<Port<'_>>, Error> {
        let ends = self.find_ports(query)?;
        let mut nodes: Vec<_> = ends.iter().map(|end| end.node()).collect();
        nodes.dedup();
        let Some(number) = number else {
            let ports = nodes.into_iter().flat_map(Node::ports);
            return Ok(ports.filter(|it| it.has_link() && ends.contains(&it.end_port())).collect());
        };
        // A base port 0 has no counters.
        let counted =
            nodes.iter().filter(|it| number != 0 || it.has_enhanced_port0() == Some(true));
        let ports: Vec<_> = counted.filter_map(|node| node.port(number)).collect();
        let none = || Error::Invalid(format!("{} has no port {number} with counters", nodes[0]));
        (!ports.is_empty()).then_some(ports).ok_or_else(none)
    }

    /// This fabric with one more sweep.
    #[must_use]
    pub fn with_sweep(mut self, sweep: Sweep) -> Self {
        let place = self.sweeps.partition_point(|other| other.time() <= sweep.time());
        self.sweeps.insert(place, sweep);
        self
    }

    /// This fabric without its counters.
    #[must_use]
    pub fn without_sweeps(self) -> Self {
        Self { sweeps: Vec::new(), ..self }
    }
}
