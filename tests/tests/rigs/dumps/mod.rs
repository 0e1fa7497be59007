//! The files of other tools, loaded.

mod ibdiagnet;
mod listings;
mod netlists;
mod tables;

use ibfabric::{Fabric, Port};

fn load(text: &str) -> Fabric {
    Fabric::from_bytes(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text:.2000}"))
}

/// A line for each cable, with all that every format says of it.
fn cables(fabric: &Fabric) -> Vec<String> {
    let end = |port: Port| {
        let (node, guid, lid) = (port.node(), port.guid(), port.lid());
        format!("{:?} {guid:?} {lid:?} port {}", node.name(), port.number())
    };
    let mut lines = Vec::new();
    for link in fabric.links() {
        let mut ends = link.ends().map(end);
        ends.sort();
        lines.push(format!("{ends:?} {:?}", link.rate()));
    }
    lines.sort();
    lines
}

#[track_caller]
fn assert_same_cables(got: &Fabric, expected: &Fabric, what: &str) {
    let (got, expected) = (cables(got), cables(expected));
    assert!(!expected.is_empty(), "{what}");
    got.iter().zip(&expected).for_each(|(got, expected)| assert_eq!(got, expected, "{what}"));
    assert_eq!(got.len(), expected.len(), "{what}");
}
