//! What is coloured, and why.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::{Fabric, Link, Node, NodeId, Port, PortId, Rates, Report, Severity};

/// A colour with its meaning. Where marks meet, the greatest shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    LoadUnknown,
    /// An index into [`LOADS`].
    Load(usize),
    Warning,
    Gap,
    Error,
}

/// Bands of utilization: where each starts, its colour and its meaning.
const LOADS: [(f64, &str, &str); 5] = [
    (0.0, "#a9cbe8", "load under 1%"),
    (0.01, "#2f7fc1", "1 to 25%"),
    (0.25, "#e3b505", "25 to 50%"),
    (0.5, "#ee7711", "50 to 75%"),
    (0.75, "#c21f30", "75% or more"),
];
const BUSIEST: usize = 3;

impl Mark {
    pub(super) fn color(self) -> &'static str {
        match self {
            Self::LoadUnknown => "#4d4d4d",
            Self::Load(band) => LOADS[band].1,
            Self::Warning => "#e08a00",
            Self::Gap => "#8e44ad",
            Self::Error => "#d0021b",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::LoadUnknown => "load not known",
            Self::Load(band) => LOADS[band].2,
            Self::Warning => "warning",
            Self::Gap => "could not be read",
            Self::Error => "error",
        }
    }

    /// Whether it singles something out, so that folding must not hide it.
    pub(super) fn is_fault(self) -> bool {
        self >= Self::Warning
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    ports: FxHashMap<PortId, Mark>,
    nodes: FxHashMap<NodeId, Mark>,
    /// The marks that the legend explains.
    pub(super) legend: BTreeSet<Mark>,
    /// Sentences for below the picture.
    pub(super) notes: Vec<(Mark, String)>,
}

impl Marks {
    pub(super) fn of_gaps(fabric: &Fabric) -> Self {
        let mut marks = Self::default();
        for gap in fabric.gaps() {
            marks.nodes.insert(gap.what.place(fabric).0, Mark::Gap);
            marks.notes.push((Mark::Gap, gap.describe(fabric)));
            marks.legend.insert(Mark::Gap);
        }
        marks
    }

    /// Marks each cable by the busier of its two directions.
    pub(super) fn add_load<'a>(&mut self, fabric: &'a Fabric, rates: Rates<'a>) {
        let mut busy = Vec::new();
        self.legend.extend((0..LOADS.len()).map(Mark::Load));
        for link in fabric.links() {
            let ends = link.ends().into_iter().filter_map(|port| rates.get(port).ok());
            let loads = ends.flat_map(|end| [end.xmit_utilization(), end.rcv_utilization()]);
            let load = loads.flatten().reduce(f64::max);
            let band = load.and_then(|load| LOADS.iter().rposition(|band| load >= band.0));
            let mark = band.map_or(Mark::LoadUnknown, Mark::Load);
            self.mark_port(link.ends()[0].id(), mark);
            busy.extend(load.filter(|_| mark > Mark::Load(0)).map(|load| (load, mark, link)));
        }
        busy.sort_by(|a, b| b.0.total_cmp(&a.0));
        let note =
            |(load, mark, link): (f64, _, _)| (mark, format!("{:.0}%: {link}", 100.0 * load));
        self.notes.extend(busy.into_iter().take(BUSIEST).map(note));
    }

    /// Marks the cables of each error and warning, and the node of each port that has no cable.
    pub(super) fn add_findings(&mut self, fabric: &Fabric, report: &Report) {
        let is_same = **report.fabric() == *fabric;
        let own =
            |it: Port| if is_same { Some(fabric.port(it.id())) } else { fabric.same_port(it) };
        for finding in report.findings() {
            let mark = match finding.severity() {
                Severity::Error => Mark::Error,
                Severity::Warning => Mark::Warning,
                Severity::Info => continue,
            };
            for port in finding.ports().filter_map(own) {
                self.mark_port(port.id(), mark);
                if port.peer().is_none() {
                    let old = self.nodes.entry(port.node().id()).or_insert(mark);
                    *old = mark.max(*old);
                }
            }
            self.legend.insert(mark);
            self.notes.push((mark, format!("{}: {}", finding.code(), finding.summary())));
        }
    }

    fn mark_port(&mut self, port: PortId, mark: Mark) {
        self.ports.entry(port).and_modify(|old| *old = mark.max(*old)).or_insert(mark);
        self.legend.insert(mark);
    }

    pub(super) fn of_cable(&self, link: Link<'_>) -> Option<Mark> {
        link.ends().iter().filter_map(|port| self.ports.get(&port.id()).copied()).max()
    }

    /// The mark of the node itself.
    pub(super) fn of_node(&self, node: Node<'_>) -> Option<Mark> {
        self.nodes.get(&node.id()).copied()
    }

    /// The mark of a port's cable, or of the host at its far end.
    pub(super) fn beyond(&self, port: Port<'_>) -> Option<Mark> {
        let host = port.peer().map(Port::node).filter(|node| !node.is_switch());
        self.of_cable(port.link()?).max(host.and_then(|host| self.of_node(host)))
    }

    /// The greatest mark of a switch, its cables and its hosts.
    pub(super) fn around(&self, switch: Node<'_>) -> Option<Mark> {
        switch.ports().filter_map(|port| self.beyond(port)).max().max(self.of_node(switch))
    }
}
