//! The section `sweeps`: the ports' counters.

mod counter;
mod growth;
mod no_reading;
mod port_key;
mod reading;
mod sweep;
mod values;

pub(crate) use counter::CounterClass;
pub use counter::{Count, Counter};
pub use growth::Growth;
pub(crate) use growth::ReadingPair;
pub use no_reading::NoReading;
pub(crate) use port_key::PortKey;
pub use reading::Reading;
pub(crate) use reading::{CounterSource, Details, Form, NoValue};
pub use sweep::Sweep;
pub(crate) use sweep::SweepBuilder;
pub(crate) use values::Values;

use super::sections::{Section, without_ids};
use super::{Fabric, Port};
use crate::{Error, Result};

// A sweep knows its ports by GUID.
without_ids!(Vec<Sweep>);

impl Section for Vec<Sweep> {
    fn is_complete(&self) -> bool {
        self.iter().all(Sweep::is_complete)
    }
}

impl Fabric {
    /// The counter sweeps that it holds, oldest first. None means "not collected".
    pub fn sweeps(&self) -> &[Sweep] {
        &self.sections.sweeps
    }

    /// This fabric with one more sweep.
    #[must_use]
    pub fn with_sweep(mut self, sweep: Sweep) -> Self {
        let sweeps = &mut self.sections.sweeps;
        let index = sweeps.partition_point(|other| other.time() <= sweep.time());
        sweeps.insert(index, sweep);
        self
    }

    /// This fabric without its counters.
    #[must_use]
    pub fn without_sweeps(mut self) -> Self {
        self.sections.sweeps.clear();
        self
    }

    /// The ports whose counters a name, a GUID or a LID stands for: those that have link, or the
    /// one with a number, even if it is down. See [`find_ports`](Self::find_ports).
    pub fn find_counted_ports(&self, query: &str, number: Option<u8>) -> Result<Vec<Port<'_>>> {
        let nodes = self.find_all(query)?;
        let mut ports = Vec::new();
        let Some(number) = number else {
            // A LID or a port's GUID stands for only one port of a CA.
            let ends = self.find_ports(query)?;
            for port in nodes.into_iter().flat_map(|node| node.ports()) {
                if port.has_link() && ends.contains(&port.end_port()) {
                    ports.push(port);
                }
            }
            return Ok(ports);
        };

        for node in &nodes {
            // A base port 0 has no counters.
            if number != 0 || node.has_enhanced_port0() == Some(true) {
                ports.extend(node.port(number));
            }
        }
        if ports.is_empty() {
            return Err(Error::Invalid(format!("{} has no port {number} with counters", nodes[0])));
        }
        Ok(ports)
    }
}
