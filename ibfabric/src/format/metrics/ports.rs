//! Each port's counters.

use ibmad::wire::Guid;
use rustc_hash::FxHashSet;

use super::devices::Kind;
use super::text::{Text, labels};
use crate::analyze::watch::Sight;
use crate::model::{Counter, CounterClass, NoReading, Port, PortId};

/// What each has between `infiniband_switch_port_` and `_total`.
pub(super) const COUNTERS: [(Counter, &str); 22] = [
    (Counter::XmitData, "transmit_data_bytes"),
    (Counter::RcvData, "receive_data_bytes"),
    (Counter::XmitPackets, "transmit_packets"),
    (Counter::RcvPackets, "receive_packets"),
    (Counter::UnicastXmitPackets, "unicast_transmit_packets"),
    (Counter::UnicastRcvPackets, "unicast_receive_packets"),
    (Counter::MulticastXmitPackets, "multicast_transmit_packets"),
    (Counter::MulticastRcvPackets, "multicast_receive_packets"),
    (Counter::SymbolErrors, "symbol_error"),
    (Counter::LinkRecoveries, "link_error_recovery"),
    (Counter::LinkDowned, "link_downed"),
    (Counter::RcvErrors, "receive_errors"),
    (Counter::RcvRemotePhysicalErrors, "receive_remote_physical_errors"),
    (Counter::RcvSwitchRelayErrors, "receive_switch_relay_errors"),
    (Counter::XmitDiscards, "transmit_discards"),
    (Counter::XmitConstraintErrors, "transmit_constraint_errors"),
    (Counter::RcvConstraintErrors, "receive_constraint_errors"),
    (Counter::LinkIntegrityErrors, "local_link_integrity_errors"),
    (Counter::BufferOverruns, "excessive_buffer_overrun_errors"),
    (Counter::Vl15Dropped, "vl15_dropped"),
    (Counter::XmitWait, "transmit_wait"),
    (Counter::Qp1Dropped, "qp1_dropped"),
];

/// The ports that have link, or have lost it.
pub(super) struct Rows(pub(super) Vec<Row>);

pub(super) struct Row {
    pub(super) port: PortId,
    pub(super) kind: Kind,
    pub(super) guid: Guid,
    pub(super) number: u8,
    /// `None` if another port has the same, as Prometheus could not tell the two apart.
    pub(super) labels: Option<String>,
    /// Why it lacks some or all of its counters.
    pub(super) unread: Option<NoReading>,
    pub(super) saturated: Vec<Counter>,
    values: [Option<u64>; COUNTERS.len()],
}

/// The GUID by which the metrics know a port: a switch's own, or else the port's.
pub(super) fn guid_of(port: Port<'_>) -> Guid {
    let node = port.node();
    if node.is_switch() { node.guid() } else { port.guid().unwrap_or(node.guid()) }
}

impl Rows {
    pub(super) fn of(sight: &Sight) -> Self {
        let mut rows = Vec::new();
        let (mut seen, mut shared) = (FxHashSet::default(), FxHashSet::default());
        for port in sight.fabric.ports() {
            if port.has_link() || (port.node().is_switch() && sight.expects_cable(port)) {
                let row = Row::of(port, sight);
                if !seen.insert((row.guid, row.number)) {
                    shared.insert((row.guid, row.number));
                }
                rows.push(row);
            }
        }
        for row in rows.iter_mut().filter(|row| shared.contains(&(row.guid, row.number))) {
            row.labels = None;
        }
        Self(rows)
    }

    /// Those that have samples of their own, with their labels.
    pub(super) fn labelled(&self) -> impl Iterator<Item = (&Row, &str)> {
        self.0.iter().filter_map(|row| Some((row, row.labels.as_deref()?)))
    }

    pub(super) fn write_counter(&self, text: &mut Text, kind: Kind, index: usize) {
        let (counter, name) = COUNTERS[index];
        // The device counts words of four octets.
        let (factor, unit) =
            if counter.class() == CounterClass::Data { (4, ", in bytes") } else { (1, "") };
        text.counter(
            format_args!("infiniband_{kind}_port_{name}_total"),
            format_args!("{counter}{unit}."),
        );
        for (row, labels) in self.labelled() {
            if row.kind == kind
                && let Some(value) = row.values[index]
            {
                text.sample(labels, u128::from(value) * factor);
            }
        }
    }
}

impl Row {
    fn of(port: Port<'_>, sight: &Sight) -> Self {
        let (guid, number) = (guid_of(port), port.number());
        let mut row = Self {
            port: port.id(),
            kind: Kind::of(port),
            guid,
            number,
            labels: Some(labels(&[("guid", &guid), ("port", &number)])),
            unread: None,
            saturated: Vec::new(),
            values: [None; COUNTERS.len()],
        };
        match sight.sweep.get(port) {
            Err(reason) => row.unread = Some(reason),
            Ok(reading) => {
                row.unread = reading.failure().map(NoReading::Failed);
                for (value, (counter, _)) in row.values.iter_mut().zip(COUNTERS) {
                    let count = reading.count(counter);
                    *value = count.value();
                    if count.is_saturated() {
                        row.saturated.push(counter);
                    }
                }
            }
        }
        row
    }
}
