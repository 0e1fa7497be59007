//! The changes since a baseline, and the work that a cabling plan asks for.

use serde::Serialize;

use crate::analyze::{Fix, Report};
use crate::format::origin::origin_line;
use crate::format::plan::tally;
use crate::model::{Node, Port};

#[derive(Serialize)]
pub(super) struct Changes {
    /// When and where the baseline was read.
    baseline: String,
    changes: Vec<Item>,
    /// What could not be compared.
    unseen: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Work {
    tally: String,
    steps: Vec<Item>,
}

/// A change, or a piece of work. Its places are in the fabric as it is now.
#[derive(Serialize)]
struct Item {
    code: &'static str,
    message: String,
    nodes: Vec<usize>,
    ports: Vec<usize>,
    /// The rows of the plan.
    rows: Vec<String>,
}

impl Changes {
    pub(super) fn of(report: &Report) -> Option<Self> {
        let (fabric, baseline) = (report.fabric(), report.baseline.as_ref()?);
        let diff = fabric.diff(baseline);
        let mut changes = Vec::new();
        for change in diff.changes() {
            let mut ports = change.new_ports();
            // A cable that is gone is found by the ports that it was on.
            if ports.is_empty() {
                ports.extend(change.old_ports().into_iter().filter_map(|it| fabric.same_port(it)));
            }
            changes.push(Item {
                code: change.code(),
                message: change.to_string(),
                nodes: change.new_nodes().iter().copied().map(node_index).collect(),
                ports: ports.into_iter().map(port_index).collect(),
                rows: Vec::new(),
            });
        }
        let unseen = diff.unseen().iter().map(ToString::to_string).collect();
        Some(Self { baseline: origin_line(baseline), changes, unseen })
    }
}

impl Work {
    /// If the plan cannot be compared with the fabric, its stage says why.
    pub(super) fn of(report: &Report) -> Option<Self> {
        let cabling = report.fabric().cabling(report.plan.as_ref()?).ok()?;
        let steps = cabling.changes().iter().chain(cabling.unchecked()).map(step).collect();
        Some(Self { tally: tally(&cabling), steps })
    }
}

fn step(fix: &Fix) -> Item {
    Item {
        code: fix.code(),
        message: fix.to_string(),
        nodes: Vec::new(),
        ports: fix.ports().map(port_index).collect(),
        rows: fix.rows().to_vec(),
    }
}

fn node_index(node: Node<'_>) -> usize {
    node.id().index()
}

fn port_index(port: Port<'_>) -> usize {
    port.id().index()
}
