//! What is coloured, and why.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::analyze::{Rates, Report, Severity};
use crate::model::{Fabric, Link, Node, NodeId, Port, PortId};

/// A colour with its meaning. Where marks meet, the greatest shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    LoadUnknown,
    /// An index into [`BANDS`].
    Load(usize),
    Warning,
    Gap,
    Error,
}

/// A range of utilization, up to the start of the next.
struct Band {
    start: f64,
    color: &'static str,
    meaning: &'static str,
}

const BANDS: [Band; 5] = [
    Band { start: 0.0, color: "#a9cbe8", meaning: "load under 1%" },
    Band { start: 0.01, color: "#2f7fc1", meaning: "1 to 25%" },
    Band { start: 0.25, color: "#e3b505", meaning: "25 to 50%" },
    Band { start: 0.5, color: "#ee7711", meaning: "50 to 75%" },
    Band { start: 0.75, color: "#c21f30", meaning: "75% or more" },
];
const IDLE: Mark = Mark::Load(0);
/// This many of the busiest cables get a note.
const BUSIEST: usize = 3;

impl Mark {
    fn of_load(load: f64) -> Self {
        match BANDS.iter().rposition(|band| load >= band.start) {
            Some(band) => Self::Load(band),
            None => Self::LoadUnknown,
        }
    }

    pub(super) fn color(self) -> &'static str {
        match self {
            Self::LoadUnknown => "#4d4d4d",
            Self::Load(band) => BANDS[band].color,
            Self::Warning => "#e08a00",
            Self::Gap => "#8e44ad",
            Self::Error => "#d0021b",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::LoadUnknown => "load not known",
            Self::Load(band) => BANDS[band].meaning,
            Self::Warning => "warning",
            Self::Gap => "could not be read",
            Self::Error => "error",
        }
    }

    /// Whether it singles something out, so that folding must not hide it.
    pub(super) fn is_fault(self) -> bool {
        matches!(self, Self::Warning | Self::Gap | Self::Error)
    }
}

/// A sentence for below the picture.
#[derive(Clone, Debug)]
pub(super) struct Note {
    pub(super) mark: Mark,
    pub(super) text: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    ports: FxHashMap<PortId, Mark>,
    nodes: FxHashMap<NodeId, Mark>,
    /// The marks that the legend explains.
    pub(super) legend: BTreeSet<Mark>,
    pub(super) notes: Vec<Note>,
}

impl Marks {
    pub(super) fn of_gaps(fabric: &Fabric) -> Self {
        let mut marks = Self::default();
        for gap in fabric.gaps() {
            let (node, _port) = gap.what.place(fabric);
            marks.mark_node(node, Mark::Gap);
            marks.add_note(Mark::Gap, gap.describe(fabric));
        }
        // Nobody knows where these are, so they colour nothing.
        for message in fabric.unknown_gaps() {
            marks.add_note(Mark::Gap, message.into());
        }
        marks
    }

    /// Marks each cable by the busier of its two directions.
    pub(super) fn add_load<'a>(&mut self, fabric: &'a Fabric, rates: Rates<'a>) {
        // The legend is a scale, so it has the bands that no cable is in too.
        self.legend.extend((0..BANDS.len()).map(Mark::Load));

        let mut busy = Vec::new();
        for link in fabric.links() {
            let port = link.ends()[0].id();
            let Some(load) = load_of(link, rates) else {
                self.mark_port(port, Mark::LoadUnknown);
                continue;
            };
            let mark = Mark::of_load(load);
            self.mark_port(port, mark);
            if mark > IDLE {
                busy.push((link, load));
            }
        }

        busy.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        for (link, load) in busy.into_iter().take(BUSIEST) {
            self.add_note(Mark::of_load(load), format!("{:.0}%: {link}", 100.0 * load));
        }
    }

    /// Marks the cables of each error and warning, and the node of each port that has no cable.
    pub(super) fn add_findings(&mut self, fabric: &Fabric, report: &Report) {
        // An equal fabric has the same IDs, which tell apart even nodes with a duplicate GUID.
        let has_same_ids = **report.fabric() == *fabric;
        for finding in report.findings() {
            let mark = match finding.severity() {
                Severity::Error => Mark::Error,
                Severity::Warning => Mark::Warning,
                Severity::Info => continue,
            };
            for port in finding.ports() {
                if has_same_ids {
                    self.mark_fault(fabric.port(port.id()), mark);
                } else if let Some(port) = fabric.same_port(port) {
                    self.mark_fault(port, mark);
                }
            }
            self.add_note(mark, format!("{}: {}", finding.code(), finding.summary()));
        }
    }

    fn mark_fault(&mut self, port: Port<'_>, mark: Mark) {
        self.mark_port(port.id(), mark);
        // There is no line to colour.
        if port.peer().is_none() {
            self.mark_node(port.node().id(), mark);
        }
    }

    fn mark_port(&mut self, port: PortId, mark: Mark) {
        let greatest = self.ports.entry(port).or_insert(mark);
        *greatest = mark.max(*greatest);
        self.legend.insert(mark);
    }

    fn mark_node(&mut self, node: NodeId, mark: Mark) {
        let greatest = self.nodes.entry(node).or_insert(mark);
        *greatest = mark.max(*greatest);
        self.legend.insert(mark);
    }

    fn add_note(&mut self, mark: Mark, text: String) {
        self.notes.push(Note { mark, text });
        self.legend.insert(mark);
    }

    pub(super) fn of_cable(&self, link: Link<'_>) -> Option<Mark> {
        let [a, b] = link.ends();
        self.ports.get(&a.id()).max(self.ports.get(&b.id())).copied()
    }

    /// The mark of the node itself.
    pub(super) fn of_node(&self, node: Node<'_>) -> Option<Mark> {
        self.nodes.get(&node.id()).copied()
    }

    /// The mark of a port's cable, or of the host at its far end.
    pub(super) fn beyond(&self, port: Port<'_>) -> Option<Mark> {
        let of_cable = self.of_cable(port.link()?);
        let far_node = port.peer()?.node();
        if far_node.is_switch() {
            return of_cable; // A switch shows its own mark.
        }
        of_cable.max(self.of_node(far_node))
    }

    /// The greatest mark of a switch, its cables and its hosts.
    pub(super) fn around(&self, switch: Node<'_>) -> Option<Mark> {
        let mut greatest = self.of_node(switch);
        for port in switch.ports() {
            greatest = greatest.max(self.beyond(port));
        }
        greatest
    }
}

/// The highest utilization that either end of a cable counted, in either direction.
fn load_of<'a>(link: Link<'a>, rates: Rates<'a>) -> Option<f64> {
    let mut loads = Vec::new();
    for port in link.ends() {
        if let Ok(end) = rates.get(port) {
            loads.extend(end.xmit_utilization());
            loads.extend(end.rcv_utilization());
        }
    }
    loads.into_iter().reduce(f64::max)
}
