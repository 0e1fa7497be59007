//! Where the counters suggest that a fabric has changed, and where a change is to be expected.

use std::collections::BTreeSet;

use ibmad::wire::PortState;

use super::{Tracker, congestion};
use crate::analyze::{Code, PortRates, Rates};
use crate::model::{Counter, Fabric, NoReading, Port, PortId, Reading, Sweep};

/// The few ports that have counted anything but traffic.
pub(super) fn stirred(rates: Rates<'_>) -> Vec<PortRates<'_>> {
    let mut stirred = Vec::new();
    for (_, rates) in rates.ports() {
        if let Ok(rates) = rates
            && (rates.link_errors().at_least() > 0
                || rates.was_cleared()
                || congestion::is_congested(&rates))
        {
            stirred.push(rates);
        }
    }
    stirred
}

impl Tracker {
    /// The ports that have gone down or come up by their counters, or have ceased to answer.
    pub(crate) fn signs(&self, fabric: &Fabric, sweep: &Sweep) -> BTreeSet<PortId> {
        let mut suspects = BTreeSet::new();
        let (Some(last), Some(readings)) = (&self.last, &self.readings) else { return suspects };
        for (port, record) in sweep.ports(fabric) {
            let is_suspect = match record {
                Ok(now) => readings.get(port).is_ok_and(|then| has_stirred(port, &then, &now)),
                Err(NoReading::Moved) => true,
                // A port that stays unread is watched more slowly.
                Err(_) => last.sweep.get(port).is_ok(),
            };
            if is_suspect {
                // Its LID may be what has changed.
                suspects.extend([port.id(), port.end_port().id()]);
            }
        }
        suspects
    }

    /// The ports that may change with no sign in their counters, as they have none that are read, or
    /// are waiting for something.
    pub(crate) fn unsettled(&self, fabric: &Fabric, sweep: &Sweep) -> BTreeSet<PortId> {
        let mut ports = BTreeSet::new();
        let Some(last) = &self.last else { return ports };
        for port in fabric.ports() {
            let is_unsettled = if port.has_link() {
                port.peer().is_none() || !port.is_active() || sweep.get(port).is_err()
            } else {
                port.node().is_switch()
                    && (port.state() != Some(PortState::Down) || last.expects_cable(port))
            };
            if is_unsettled {
                ports.insert(port.id());
            }
        }
        // A host that has come back may yet get its name.
        ports.extend(self.flaps.recent_cables().filter_map(|it| it.find(fabric)).map(Port::id));
        for finding in last.report.findings() {
            if matches!(finding.code(), Code::DuplicateLid | Code::LinkNotActive) {
                ports.extend(finding.ports().filter_map(|it| fabric.same_port(it)).map(Port::id));
            }
        }
        ports
    }
}

fn has_stirred(port: Port<'_>, then: &Reading<'_>, now: &Reading<'_>) -> bool {
    // A link that comes up counts nothing but packets, of which the subnet manager sends the first.
    let packets = |reading: &Reading| {
        let basic = reading.port_counters().map(|counters| counters.rcv_packets());
        (basic, reading.port_counters_extended().map(|counters| counters.rcv_packets()))
    };
    then.count(Counter::LinkDowned) != now.count(Counter::LinkDowned)
        || (!port.has_link() && packets(then) != packets(now))
}
