//! A diagnosis, a line for each layer.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::wording::{end, list_all};
use crate::analyze::{Climb, Diagnosis, Layer, Outcome, Step};
use crate::format::json::{Text, gaps, object};
use crate::format::paragraph::{evidence_and_action, paragraph};

const ON_THE_HOST: &str = " If a program there still finds no active port, run `ibfabric stat \
    --explain` on that host.";

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, climb) in self.climbs().iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            write!(f, "{climb}")?;
        }
        Ok(())
    }
}

impl Display for Climb {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.name())?;
        for step in self.steps() {
            let lead = format!("  {:<9}{:<16}", step.outcome, step.layer);
            paragraph(f, &lead, &step.summary)?;
            let evidence = step.evidence.iter().map(String::as_str);
            evidence_and_action(f, lead.len(), evidence, step.action.as_deref())?;
        }
        paragraph(f, "", &self.conclusion())
    }
}

impl Climb {
    /// Where it stopped and what was ruled out, or what to expect of a healthy route.
    pub fn conclusion(&self) -> String {
        if let Some(step) = self.broken() {
            let mut text = format!("First broken layer: {}.", step.layer);
            let healthy = layers_with(self, Outcome::Ok);
            if !healthy.is_empty() {
                text += &format!(" Ruled out: {}.", list_all(healthy));
            }
            return text;
        }

        let unknown = layers_with(self, Outcome::Unknown);
        let mut text = if unknown.is_empty() {
            "The fabric's side is healthy.".into()
        } else {
            format!("No fault was found, but not all could be judged: {}.", list_all(unknown))
        };
        if let (Some(gbps), Some(peer)) = (self.best_gbps(), self.peer()) {
            // ib_write_bw reports in MiB/s, unless it is told otherwise.
            let mebibytes = gbps * 1e9 / 8.0 / f64::from(1 << 20);
            let (peer, best) = (end(peer), format!("{gbps:.1} Gb/s ({mebibytes:.0} MiB/s)"));
            text += &format!(" To {peer}, ib_write_bw can reach at best {best}, if PCIe allows.");
        }
        // The fabric cannot show what is wrong inside a host.
        if let Some(port) = self.port()
            && port.node().is_host()
        {
            text += ON_THE_HOST;
        }
        text
    }
}

fn layers_with(climb: &Climb, outcome: Outcome) -> Vec<Layer> {
    let mut layers = Vec::new();
    for step in climb.steps() {
        // RDMA works without IPoIB, so that has no part in a conclusion.
        if step.outcome == outcome && step.layer != Layer::Ipoib {
            layers.push(step.layer);
        }
    }
    layers
}

impl Serialize for Diagnosis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "climbs": self.climbs(),
            "gaps": gaps(self.fabric()),
        })
    }
}

impl Serialize for Climb {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "name": self.name(),
            "port": self.port(),
            "peer": self.peer(),
            "broken": self.broken().map(|step| step.layer.code()),
            "steps": self.steps(),
            "best_gbps": self.best_gbps(),
            "conclusion": self.conclusion(),
        })
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "layer": self.layer.code(),
            "outcome": Text(self.outcome),
            "summary": self.summary,
            "evidence": self.evidence,
            "action": self.action,
        })
    }
}
