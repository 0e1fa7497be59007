//! A diagnosis, a line for each layer.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::wording::{end, list_all};
use crate::analyze::{Climb, Diagnosis, Layer, Outcome, Step};
use crate::format::json::{Text, gaps, object};
use crate::format::origin::{origin, origin_line};
use crate::format::paragraph::{evidence_and_action, paragraph};

const ON_THE_HOST: &str = " If a program there still finds no active port, run `ibfabric stat \
    --explain` on that host.";

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut said = Said::default();
        let mut rest: Vec<_> = self.climbs().iter().collect();
        while let Some(&first) = rest.first() {
            let has_same_cause =
                |climb: &&Climb| first.broken().is_some() && cause(climb) == cause(first);
            let (same, others): (Vec<_>, Vec<_>) = rest.drain(1..).partition(has_same_cause);
            write_climb(f, first, &mut said)?;
            if !same.is_empty() {
                let names = list_all(same.iter().map(|climb| climb.name()));
                paragraph(f, "", &format!("The same cause stops {names}."))?;
            }
            writeln!(f)?;
            rest = others;
        }
        paragraph(f, "", &origin_line(self.fabric()))
    }
}

/// Its evidence may differ from port to port.
fn cause(climb: &Climb) -> Option<(Layer, &str)> {
    climb.broken().map(|step| (step.layer, step.summary.as_str()))
}

/// What earlier climbs have said, and need not be said for each adapter.
#[derive(Default)]
struct Said<'a> {
    steps: Vec<&'a Step>,
    actions: Vec<&'a str>,
    has_advised: bool,
}

impl Display for Climb {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_climb(f, self, &mut Said::default())
    }
}

fn write_climb<'a>(f: &mut Formatter<'_>, climb: &'a Climb, said: &mut Said<'a>) -> fmt::Result {
    writeln!(f, "{}", climb.name())?;
    for step in climb.steps() {
        let lead = format!("  {:<9}{:<16}", step.outcome, step.layer);
        if step.outcome != Outcome::Ok && said.steps.contains(&step) {
            writeln!(f, "{lead}as above")?;
            continue;
        }
        paragraph(f, &lead, &step.summary)?;
        let action = step.action.as_deref().filter(|action| !said.actions.contains(action));
        evidence_and_action(f, lead.len(), step.evidence.iter().map(String::as_str), action)?;
        said.steps.push(step);
        said.actions.extend(action);
    }

    let conclusion = climb.conclusion();
    let without_advice = conclusion.strip_suffix(ON_THE_HOST);
    paragraph(f, "", without_advice.filter(|_| said.has_advised).unwrap_or(&conclusion))?;
    said.has_advised |= without_advice.is_some();
    Ok(())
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
        let mut text = if !unknown.is_empty() {
            format!("No fault was found, but not all could be judged: {}.", list_all(unknown))
        } else if self.made_up.is_empty() {
            "The fabric's side is healthy.".into()
        } else {
            "No fault was found in what the file records.".into()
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
            "origin": origin(self.fabric()),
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
