//! Graphviz's language.

use std::fmt::{self, Display, Formatter};

use super::lazy::lazy;
use super::stock::node_guid;
use crate::model::{Fabric, Link, Node, Unread};

/// The fabric as a Graphviz graph, with an edge for each cable and a `?` behind each gap.
pub fn dot(fabric: &Fabric) -> impl Display {
    lazy(move |f| {
        writeln!(f, "graph fabric {{")?;
        for node in fabric.nodes() {
            vertex(f, node)?;
        }
        for link in fabric.links() {
            edge(f, link)?;
        }
        gaps(f, fabric)?;
        writeln!(f, "}}")
    })
}

fn vertex(f: &mut Formatter<'_>, node: Node<'_>) -> fmt::Result {
    // A name or a GUID may be a duplicate, so neither can be the ID.
    let id = node.id().index();
    let label = escape(&node.to_string());
    let shape = if node.is_switch() { "box" } else { "ellipse" };
    writeln!(f, "  n{id} [label=\"{label}\", shape={shape}, guid=\"{}\"];", node_guid(node))
}

fn edge(f: &mut Formatter<'_>, link: Link<'_>) -> fmt::Result {
    let [tail, head] = link.ends();
    write!(f, "  n{} -- n{} ", tail.node().id().index(), head.node().id().index())?;
    write!(f, "[taillabel={}, headlabel={}", tail.number(), head.number())?;
    if let Some(rate) = link.rate() {
        write!(f, ", label=\"{rate}\"")?;
    }
    writeln!(f, "];")
}

fn gaps(f: &mut Formatter<'_>, fabric: &Fabric) -> fmt::Result {
    for (index, gap) in fabric.gaps().iter().enumerate() {
        // Only a gap at a port can hide nodes.
        let (Unread::Neighbor(port) | Unread::Port(port)) = gap.what else { continue };
        let port = fabric.port(port);
        let node = port.node().id().index();
        writeln!(f, "  gap{index} [label=\"?\", style=dashed];")?;
        writeln!(f, "  n{node} -- gap{index} [taillabel={}, style=dashed];", port.number())?;
    }
    // Nobody knows where these are, so each stands alone and says what it is.
    for (index, message) in fabric.unknown_gaps().enumerate() {
        writeln!(f, "  unknown{index} [label=\"{}\", shape=note, style=dashed];", escape(message))?;
    }
    Ok(())
}

/// Graphviz expands both backslashes and entities in a label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

#[cfg(test)]
mod tests {
    use crate::model::UnknownGap;
    use crate::testing::{FabricBuilder, demo};

    #[test]
    fn a_name_cannot_leave_its_label() {
        let mut builder = FabricBuilder::new();
        let switch = builder.switch("a\\\"]; x [\\N&lt;\n", 2);
        builder.host("b", switch, 2);
        let text = super::dot(&builder.topology()).to_string();
        assert!(text.contains(r#"n0 [label="a\\\"]; x [\\N&amp;lt;", shape=box"#), "{text}");
        assert!(text.contains(r#"n0 -- n1 [taillabel=2, headlabel=1, label="4xHDR"];"#), "{text}");
    }

    #[test]
    fn an_unknown_gap_stands_alone() {
        let mut fabric = demo();
        let gap = UnknownGap { message: "no \"tables\"".into(), record: None };
        fabric.sections.unknown.gaps.push(gap);
        let text = super::dot(&fabric).to_string();
        assert!(text.contains(r#"unknown0 [label="no \"tables\"", shape=note"#), "{text}");
    }
}
