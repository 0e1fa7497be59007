//! The fields of a diff. Each of its nodes and ports belongs to one of two fabrics.

use std::sync::Arc;

use ibfabric::{Change, Diff, Node, NodeId, Port, PortId, Unseen};
use pyo3::prelude::*;

use crate::fabric::Fabric;
use crate::list::List;
use crate::record::{Fields, Object, Owner, Record};
use crate::rows::Rows;
use crate::value::Value;

/// A fabric, and the `ibfabric.Fabric` that it is behind.
struct Side(Arc<ibfabric::Fabric>, Py<PyAny>);

/// A change or an unseen part that borrows nothing: for each side, its nodes and its ports.
struct Entry {
    code: &'static str,
    message: String,
    nodes: [Vec<NodeId>; 2],
    ports: [Vec<PortId>; 2],
}

/// Takes two `ibfabric.Fabric` objects.
pub(crate) fn between<'py>(old: &Owner<'py>, new: &Owner<'py>, counters: bool) -> Object<'py> {
    let side = |owner: &Owner| -> PyResult<_> {
        let native: PyRef<Fabric> = owner.getattr("_native")?.extract()?;
        Ok(Side(native.0.clone(), owner.clone().unbind()))
    };
    let sides = Arc::new([side(old)?, side(new)?]);
    let bare = (!counters).then(|| (*sides[0].0).clone().without_sweeps());
    let diff = new.py().detach(|| sides[1].0.diff(bare.as_ref().unwrap_or(&sides[0].0)));
    (&diff, &sides).to_object(new)
}

impl Entry {
    fn new(code: &'static str, message: String, nodes: [&[Node]; 2], ports: [&[Port]; 2]) -> Self {
        let nodes = nodes.map(|nodes| nodes.iter().map(|node| node.id()).collect());
        let ports = ports.map(|ports| ports.iter().map(|port| port.id()).collect());
        Self { code, message, nodes, ports }
    }

    fn of_change(it: &Change<'_>) -> Self {
        let nodes = [it.old_nodes(), it.new_nodes()];
        Self::new(it.code(), it.to_string(), nodes, [&it.old_ports(), &it.new_ports()])
    }

    fn of_unseen(it: &Unseen<'_>) -> Self {
        let (mut nodes, mut ports) = ([it.nodes(), &[]], [it.ports(), &[]]);
        if !it.is_old() {
            nodes.reverse();
            ports.reverse();
        }
        Self::new("unseen", it.to_string(), nodes, ports)
    }
}

impl Record for (&Diff<'_>, &Arc<[Side; 2]>) {
    const CLASS: &'static str = "Diff";

    fn fields(f: &mut Fields<Self>) {
        let rows = |entries: Vec<Entry>, sides: Arc<[Side; 2]>| {
            Rows::new(entries.len(), move |sink| sink.take(|row| (&entries[row], &*sides)))
        };
        f.with("changes", |(diff, sides), owner| {
            let entries = diff.changes().iter().map(Entry::of_change).collect();
            rows(entries, sides.clone()).table("Changes", owner)
        });
        f.with("unseen", |(diff, sides), owner| {
            let entries = diff.unseen().iter().map(Entry::of_unseen).collect();
            rows(entries, sides.clone()).table("Not compared", owner)
        });
        f.add("complete", |(diff, _)| diff.is_complete());
    }

    fn text(self) -> Option<String> {
        Some(self.0.to_string())
    }
}

impl<'a> Record for (&'a Entry, &'a [Side; 2]) {
    const CLASS: &'static str = "Change";

    fn fields(f: &mut Fields<Self>) {
        f.add("code", |(it, _)| it.code);
        f.add("message", |(it, _)| it.message.as_str());
        for (side, [nodes, ports]) in
            [["old_nodes", "old_ports"], ["new_nodes", "new_ports"]].into_iter().enumerate()
        {
            add(f, nodes, side, |(it, sides)| {
                List::of(it.nodes[side].iter().map(|&id| sides[side].0.node(id)))
            });
            add(f, ports, side, |(it, sides)| {
                List::of(it.ports[side].iter().map(|&id| sides[side].0.port(id)))
            });
        }
    }

    fn text(self) -> Option<String> {
        Some(self.0.message.clone())
    }
}

type Row<'a> = (&'a Entry, &'a [Side; 2]);

/// A field whose objects belong to the fabric of one side.
fn add<'a, V: Value>(f: &mut Fields<Row<'a>>, name: &str, side: usize, get: impl Fn(Row<'a>) -> V) {
    f.with(name, |row, owner| get(row).object(row.1[side].1.bind(owner.py())));
    f.column(name, get);
}
