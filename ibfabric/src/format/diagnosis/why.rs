//! A diagnosis, a line for each layer.

use std::fmt::{self, Display, Formatter};

use super::{details, wrap};
use crate::analyze::wording::{end, list_all};
use crate::{Climb, Diagnosis, Layer, Outcome};

const ON_THE_HOST: &str = " If a program there still finds no active port, run `ibfabric stat \
    --explain` on that host.";

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, climb) in self.climbs().iter().enumerate() {
            write!(f, "{}{climb}", if index > 0 { "\n" } else { "" })?;
        }
        Ok(())
    }
}

impl Display for Climb {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.name())?;
        for step in self.steps() {
            let lead = format!("  {:<9}{:<16}", step.outcome, step.layer);
            wrap(f, &lead, &step.summary)?;
            details(
                f,
                lead.len(),
                step.evidence.iter().map(String::as_str),
                step.action.as_deref(),
            )?;
        }
        wrap(f, "", &self.conclusion())
    }
}

impl Climb {
    /// Where it stopped and what was ruled out, or what to expect of a healthy route.
    pub fn conclusion(&self) -> String {
        let layers = |outcome| {
            let steps =
                self.steps().iter().filter(|it| it.outcome == outcome && it.layer != Layer::Ipoib);
            Some(list_all(steps.map(|step| step.layer))).filter(|layers| !layers.is_empty())
        };
        if let Some(step) = self.broken() {
            let ruled_out = layers(Outcome::Ok).map(|layers| format!(" Ruled out: {layers}."));
            return format!("First broken layer: {}.{}", step.layer, ruled_out.unwrap_or_default());
        }
        let mut text = match layers(Outcome::Unknown) {
            Some(layers) => format!("No fault was found, but not all could be judged: {layers}."),
            None => "The fabric's side is healthy.".into(),
        };
        if let Some((gbps, peer)) = self.best_gbps().zip(self.peer()) {
            let (peer, mebibytes) = (end(peer), gbps * 1e9 / 8.0 / f64::from(1 << 20));
            let best = format!("{gbps:.1} Gb/s ({mebibytes:.0} MiB/s)");
            text += &format!(" To {peer}, ib_write_bw can reach at best {best}, if PCIe allows.");
        }
        if self.port().is_some_and(|port| port.node().is_host()) {
            text += ON_THE_HOST;
        }
        text
    }
}
