//! Short names, and text that stays text.

use std::fmt::{self, Display, Write};

use rustc_hash::FxHashMap;

use crate::model::Printable;
use crate::{Fabric, Node};

/// A name for each node: its machine's, with more only where that would be ambiguous.
pub(super) fn short_names(fabric: &Fabric) -> Vec<String> {
    let machines: Vec<_> = fabric.nodes().map(Node::host_name).collect();
    let mut users = FxHashMap::<_, usize>::default();
    machines.iter().for_each(|machine| *users.entry(machine).or_default() += 1);
    let name = |(node, machine): (Node, &Option<String>)| match machine {
        Some(name) if users[machine] == 1 => name.clone(),
        // The chips of a director are like MF0;name:MCS8500/L01/U2.
        Some(name) if node.name().starts_with("MF0;") => {
            format!("{name}/{}", node.name().split_once('/').map_or("", |(_, chip)| chip))
        }
        Some(_) => node.name().into(),
        None => node.guid().to_string(),
    };
    fabric.nodes().zip(&machines).map(name).collect()
}

/// The start that all names share, up to its last separator.
pub(super) fn shared_start<'a>(mut names: impl Iterator<Item = &'a str>) -> &'a str {
    let mut start = names.next().unwrap_or_default();
    for name in names {
        let same = start.chars().zip(name.chars()).take_while(|(a, b)| a == b);
        start = &start[..same.map(|(c, _)| c.len_utf8()).sum()];
    }
    start.trim_end_matches(|c| !"-_/ .".contains(c))
}

/// The text in at most this many characters. Its middle goes, as names differ at their ends.
pub(super) fn shorten(text: &str, limit: usize) -> String {
    let chars: Vec<_> = text.chars().collect();
    if chars.len() <= limit {
        return text.into();
    }
    let (head, tail) = (limit / 3, limit - limit / 3 - 1);
    chars[..head].iter().chain(&['…']).chain(&chars[chars.len() - tail..]).collect()
}

/// Such as `1 host` or `18 hosts`.
pub(super) fn count(n: usize, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1 { one } else { many })
}

/// Shows text as the content of an element, in XML and in HTML.
pub(super) struct Xml<T>(pub(super) T);

impl<T: Display> Display for Xml<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.0.to_string()).to_string().chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            // XML allows neither, even as a reference.
            '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(c),
        })
    }
}
