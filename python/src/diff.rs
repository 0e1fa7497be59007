//! The fields of a diff. Each of its nodes and ports belongs to one of two fabrics.

use std::sync::Arc;

use ibfabric::{Change, Diff, Node, NodeId, Port, PortId, Unseen};

use crate::fabric::OwnedFabric;
use crate::list::List;
use crate::record::{Fields, Object, Owner, Record};
use crate::rows::Rows;
use crate::value::Value;

/// Compares two `ibfabric.Fabric` objects.
pub(crate) fn between<'py>(old: &Owner<'py>, new: &Owner<'py>, counters: bool) -> Object<'py> {
    let fabrics = Arc::new(Fabrics { old: OwnedFabric::of(old)?, new: OwnedFabric::of(new)? });
    let mut baseline = fabrics.old.fabric.clone();
    if !counters {
        // What one fabric does not record is not compared.
        baseline = Arc::new((*baseline).clone().without_sweeps());
    }
    let diff = new.py().detach(|| fabrics.new.fabric.diff(&baseline));
    DiffRecord { diff: &diff, fabrics: &fabrics }.to_object(new)
}

struct Fabrics {
    old: OwnedFabric,
    new: OwnedFabric,
}

/// A change or an unseen part. Unlike the library's, it borrows nothing, so a table can keep it.
struct Entry {
    code: &'static str,
    message: String,
    old: Places,
    new: Places,
}

/// The nodes and ports of one fabric that an entry is about.
#[derive(Default)]
struct Places {
    nodes: Vec<NodeId>,
    ports: Vec<PortId>,
}

impl Entry {
    fn of_change(change: &Change<'_>) -> Self {
        Self {
            code: change.code(),
            message: change.to_string(),
            old: Places::new(change.old_nodes(), &change.old_ports()),
            new: Places::new(change.new_nodes(), &change.new_ports()),
        }
    }

    fn of_unseen(unseen: &Unseen<'_>) -> Self {
        let (code, message) = ("unseen", unseen.to_string());
        let places = Places::new(unseen.nodes(), unseen.ports());
        if unseen.is_old() {
            Self { code, message, old: places, new: Places::default() }
        } else {
            Self { code, message, old: Places::default(), new: places }
        }
    }
}

impl Places {
    fn new(nodes: &[Node<'_>], ports: &[Port<'_>]) -> Self {
        Self {
            nodes: nodes.iter().copied().map(Node::id).collect(),
            ports: ports.iter().copied().map(Port::id).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct DiffRecord<'a> {
    diff: &'a Diff<'a>,
    fabrics: &'a Arc<Fabrics>,
}

impl DiffRecord<'_> {
    fn rows(self, heading: &'static str, entries: Vec<Entry>) -> Rows {
        let fabrics = self.fabrics.clone();
        Rows::new(heading, entries.len(), move |sink| {
            sink.take(|row| ChangeRow { entry: &entries[row], fabrics: &fabrics });
        })
    }
}

impl Record for DiffRecord<'_> {
    const CLASS: &'static str = "Diff";

    fn fields(f: &mut Fields<Self>) {
        f.object("changes", |it, owner| {
            let entries = it.diff.changes().iter().map(Entry::of_change).collect();
            it.rows("Changes", entries).into_table(owner)
        });
        f.object("unseen", |it, owner| {
            let entries = it.diff.unseen().iter().map(Entry::of_unseen).collect();
            it.rows("Not compared", entries).into_table(owner)
        });
        f.add("complete", |it| it.diff.is_complete());
    }

    fn text(self) -> Option<String> {
        Some(self.diff.to_string())
    }
}

#[derive(Clone, Copy)]
struct ChangeRow<'a> {
    entry: &'a Entry,
    fabrics: &'a Fabrics,
}

/// What a change says of one of the two fabrics.
#[derive(Clone, Copy)]
struct Side<'a> {
    places: &'a Places,
    seen: &'a OwnedFabric,
}

impl<'a> Side<'a> {
    fn old(row: ChangeRow<'a>) -> Self {
        Self { places: &row.entry.old, seen: &row.fabrics.old }
    }

    fn new(row: ChangeRow<'a>) -> Self {
        Self { places: &row.entry.new, seen: &row.fabrics.new }
    }

    fn nodes(self) -> List<Node<'a>> {
        List::of(self.places.nodes.iter().map(|&id| self.seen.fabric.node(id)))
    }

    fn ports(self) -> List<Port<'a>> {
        List::of(self.places.ports.iter().map(|&id| self.seen.fabric.port(id)))
    }
}

impl Record for ChangeRow<'_> {
    const CLASS: &'static str = "Change";

    fn fields(f: &mut Fields<Self>) {
        f.add("code", |row| row.entry.code);
        f.add("message", |row| row.entry.message.as_str());
        add_of_side(f, "old_nodes", Side::old, Side::nodes);
        add_of_side(f, "old_ports", Side::old, Side::ports);
        add_of_side(f, "new_nodes", Side::new, Side::nodes);
        add_of_side(f, "new_ports", Side::new, Side::ports);
    }

    fn text(self) -> Option<String> {
        Some(self.entry.message.clone())
    }
}

/// A field whose objects belong to the fabric of one side, whichever owns the table.
fn add_of_side<'a, V: Value>(
    f: &mut Fields<ChangeRow<'a>>,
    name: &str,
    side_of: fn(ChangeRow<'a>) -> Side<'a>,
    get: fn(Side<'a>) -> V,
) {
    f.object(name, |row, table_owner| {
        let side = side_of(row);
        get(side).object(side.seen.owner.bind(table_owner.py()))
    });
    f.column(name, |row| get(side_of(row)));
}
