//! The outcome of asking why.

use std::fmt;
use std::sync::Arc;

use crate::analyze::Finding;
use crate::model::{Fabric, Port, PortId};

/// What is wrong with a host, or what has been ruled out: a [`Climb`] for each of its ports.
///
/// `Display` gives a line for each layer, and what to do.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub(super) fabric: Arc<Fabric>,
    pub(super) climbs: Vec<Climb>,
}

impl Diagnosis {
    /// The fabric, with two sweeps of the counters on the routes.
    pub fn fabric(&self) -> &Arc<Fabric> {
        &self.fabric
    }

    /// A climb for each port, those that are missing from the fabric first.
    pub fn climbs(&self) -> &[Climb] {
        &self.climbs
    }

    /// Whether a layer is broken on any port.
    pub fn has_faults(&self) -> bool {
        self.climbs.iter().any(|climb| climb.broken().is_some())
    }

    /// Whether the fabric has no gaps, and each layer that was reached could be judged.
    pub fn is_complete(&self) -> bool {
        let mut steps = self.climbs.iter().flat_map(Climb::steps);
        self.fabric.is_complete() && steps.all(|step| step.outcome != Outcome::Unknown)
    }
}

/// The layers of one port, from its cable up to the first that is broken.
#[derive(Clone, Debug)]
pub struct Climb {
    pub(super) fabric: Arc<Fabric>,
    pub(super) name: String,
    pub(super) port: Option<PortId>,
    pub(super) peer: Option<PortId>,
    pub(super) steps: Vec<Step>,
    pub(super) best_gbps: Option<f64>,
    /// The layers that the simulator made up, as its file does not record them.
    pub(crate) made_up: Vec<Layer>,
}

impl Climb {
    /// What it is about: a port, or a name that nothing on the fabric has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The port, unless it is missing from the fabric.
    pub fn port(&self) -> Option<Port<'_>> {
        Some(self.fabric.port(self.port?))
    }

    /// The other end of the route. If none was named, it is the local port or another host's.
    pub fn peer(&self) -> Option<Port<'_>> {
        Some(self.fabric.port(self.peer?))
    }

    /// The layers that were reached, in order. [`Layer::Ipoib`] follows them on an Active host.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The layer at which it stopped, if one is broken.
    pub fn broken(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.outcome == Outcome::Broken)
    }

    /// If no layer is broken, the Gb/s that `ib_write_bw` can reach at best on the route: those of
    /// the slowest hop, less the packets' headers. A host's PCIe slot may allow less.
    pub fn best_gbps(&self) -> Option<f64> {
        self.best_gbps
    }
}

/// What was seen at one layer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The layer.
    pub layer: Layer,
    /// Whether it works.
    pub outcome: Outcome,
    /// What was seen, in a sentence.
    pub summary: String,
    /// The observations behind that.
    pub evidence: Vec<String>,
    /// What to do, unless there is nothing to do.
    pub action: Option<String>,
}

impl Step {
    pub(super) fn new(layer: Layer, outcome: Outcome, summary: impl Into<String>) -> Self {
        Self { layer, outcome, summary: summary.into(), evidence: Vec::new(), action: None }
    }

    /// A layer that a finding breaks, in the finding's words. The caller picks the evidence.
    pub(super) fn broken_by<'a>(
        layer: Layer,
        finding: &Finding,
        evidence: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self {
            layer,
            outcome: Outcome::Broken,
            summary: finding.summary().into(),
            evidence: evidence.into_iter().map(String::from).collect(),
            action: finding.action().map(String::from),
        }
    }

    pub(super) fn action(self, action: impl Into<String>) -> Self {
        Self { action: Some(action.into()), ..self }
    }
}

/// What must work for two hosts to talk at full speed, from the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// The port is on the fabric, and answers.
    Cable,
    /// Its link is Active.
    LinkState,
    /// One subnet manager is master, and the port knows it.
    SubnetManager,
    /// The port has a LID of its own.
    Lid,
    /// It shares a partition with its peer.
    Partition,
    /// The forwarding tables lead there and back.
    Route,
    /// No cable on a shortest path gains errors or loses requests.
    Errors,
    /// No port on a shortest path drops packets. One that only waits to send is a note.
    Congestion,
    /// No cable on a shortest path is slower than its peers.
    SlowestHop,
    /// The port is in IPoIB's broadcast group. This layer is never broken.
    Ipoib,
}

impl Layer {
    /// A fixed word for programs, such as `slowest-hop`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Cable => "cable",
            Self::LinkState => "link-state",
            Self::SubnetManager => "subnet-manager",
            Self::Lid => "lid",
            Self::Partition => "partition",
            Self::Route => "route",
            Self::Errors => "errors",
            Self::Congestion => "congestion",
            Self::SlowestHop => "slowest-hop",
            Self::Ipoib => "ipoib",
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cable => "cable",
            Self::LinkState => "link state",
            Self::SubnetManager => "subnet manager",
            Self::Lid => "LID",
            Self::Partition => "partition",
            Self::Route => "route",
            Self::Errors => "errors",
            Self::Congestion => "congestion",
            Self::SlowestHop => "slowest hop",
            Self::Ipoib => "IPoIB",
        })
    }
}

/// Whether a [`Layer`] works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It does, and is ruled out.
    Ok,
    /// There is something to know, which is no fault of this layer.
    Note,
    /// It could not be judged.
    Unknown,
    /// It does not.
    Broken,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Note => "note",
            Self::Unknown => "unknown",
            Self::Broken => "broken",
        })
    }
}
