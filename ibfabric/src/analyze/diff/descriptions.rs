//! Comparing nodes' descriptions, of which a topology file keeps only a part.

use crate::model::Node;

pub(super) fn is_renamed(old: Node<'_>, new: Node<'_>) -> bool {
    let (Some(then), Some(now)) = (old.description(), new.description()) else { return false };
    if then == now {
        return false;
    }
    if !is_from_topology_file(old) && !is_from_topology_file(new) {
        return then.trim_ascii() != now.trim_ascii();
    }
    // A topology file loses odd bytes, and has the name from a map in place of the description.
    if plain(then) == plain(now) {
        return false;
    }
    for name in [old, new].into_iter().filter_map(Node::mapped_name) {
        if is_written_as(old, name) || is_written_as(new, name) {
            return false;
        }
    }
    true
}

/// As much of a description as any topology file keeps.
pub(super) fn plain_description(node: Node<'_>) -> Option<Vec<u8>> {
    node.description().map(plain)
}

fn is_from_topology_file(node: Node<'_>) -> bool {
    node.info().is_none()
}

/// Whether a topology file gave a node this name as its description.
fn is_written_as(node: Node<'_>, name: &str) -> bool {
    is_from_topology_file(node) && plain_description(node) == Some(plain(name.as_bytes()))
}

/// The runs of visible ASCII, with one space between them.
fn plain(text: &[u8]) -> Vec<u8> {
    let words = text.split(|byte| !byte.is_ascii_graphic()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(&b' ')
}
