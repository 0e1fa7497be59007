//! Graphviz's language.

use std::fmt::{self, Display};

use super::stock::Lazy;
use crate::{Fabric, Unread};

/// The fabric as a Graphviz graph, with an edge for each cable and a `?` behind each gap.
pub fn dot(fabric: &Fabric) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        writeln!(f, "graph fabric {{")?;
        for node in fabric.nodes() {
            let shape = if node.is_switch() { "box" } else { "ellipse" };
            let (id, label, guid) = (node.id().index(), escape(&node.to_string()), node.guid());
            writeln!(f, "  n{id} [label=\"{label}\", shape={shape}, guid=\"{guid}\"];")?;
        }
        for link in fabric.links() {
            let [a, b] = link.ends();
            write!(f, "  n{} -- n{} ", a.node().id().index(), b.node().id().index())?;
            write!(f, "[taillabel={}, headlabel={}", a.number(), b.number())?;
            if let Some(rate) = link.rate() {
                write!(f, ", label=\"{rate}\"")?;
            }
            writeln!(f, "];")?;
        }
        for (index, gap) in fabric.gaps().iter().enumerate() {
            if let Unread::Neighbor(port) | Unread::Port(port) = gap.what {
                let (node, number) = (fabric.port(port).node().id(), fabric.port(port).number());
                writeln!(f, "  gap{index} [label=\"?\", style=dashed];")?;
                writeln!(
                    f,
                    "  n{} -- gap{index} [taillabel={number}, style=dashed];",
                    node.index()
                )?;
            }
        }
        writeln!(f, "}}")
    })
}

/// Graphviz expands both backslashes and entities in a label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

#[cfg(test)]
mod tests {
    use crate::testing::FabricBuilder;

    #[test]
    fn a_name_cannot_leave_its_label() {
        let mut builder = FabricBuilder::new();
        let switch = builder.switch("a\\\"]; x [\\N&lt;\n", 2);
        builder.host("b", switch, 2);
        let text = super::dot(&builder.topology()).to_string();
        assert!(text.contains(r#"n0 [label="a\\\"]; x [\\N&amp;lt;", shape=box"#), "{text}");
        assert!(text.contains(r#"n0 -- n1 [taillabel=2, headlabel=1, label="4xHDR"];"#), "{text}");
    }
}
