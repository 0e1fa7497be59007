//! Short names.

use rustc_hash::FxHashMap;

use crate::model::{Fabric, Node};

const SEPARATORS: [char; 5] = ['-', '_', '/', ' ', '.'];

/// A name for each node: its machine's, with more only where that would be ambiguous.
pub(in crate::format) fn short_names(fabric: &Fabric) -> Vec<String> {
    let machines: Vec<_> = fabric.nodes().map(Node::host_name).collect();
    let mut nodes_in = FxHashMap::<&str, usize>::default();
    for machine in machines.iter().flatten() {
        *nodes_in.entry(machine).or_default() += 1;
    }

    let mut names = Vec::with_capacity(machines.len());
    for (node, machine) in fabric.nodes().zip(&machines) {
        names.push(match machine {
            Some(machine) if nodes_in[machine.as_str()] == 1 => machine.clone(),
            Some(machine) => name_within(machine, node),
            // A vendor's default name is the same on every adapter.
            None => node.guid().to_string(),
        });
    }
    names
}

/// A name that tells a node from the others of its machine.
fn name_within(machine: &str, node: Node<'_>) -> String {
    let name = node.name();
    if !name.starts_with("MF0;") {
        return name.into();
    }
    // The chips of a director are like MF0;name:MCS8500/L01/U2.
    let (_model, chip) = name.split_once('/').unwrap_or_default();
    format!("{machine}/{chip}")
}

/// The start that all names share, up to its last separator.
pub(super) fn shared_start<'a>(mut names: impl Iterator<Item = &'a str>) -> &'a str {
    let mut start = names.next().unwrap_or_default();
    for name in names {
        start = common_prefix(start, name);
    }
    match start.rfind(SEPARATORS) {
        Some(separator) => &start[..=separator],
        None => "",
    }
}

fn common_prefix<'a>(a: &'a str, b: &str) -> &'a str {
    let mut end = 0;
    for (in_a, in_b) in a.chars().zip(b.chars()) {
        if in_a != in_b {
            break;
        }
        end += in_a.len_utf8();
    }
    &a[..end]
}

/// The text in at most this many characters. Its middle goes, as names differ at their ends.
pub(in crate::format) fn shorten(text: &str, limit: usize) -> String {
    let chars: Vec<_> = text.chars().collect();
    if chars.len() <= limit {
        return text.into();
    }
    let head = limit / 3;
    let tail = limit - head - 1;
    let mut short = String::from_iter(&chars[..head]);
    short.push('…');
    short.extend(&chars[chars.len() - tail..]);
    short
}
