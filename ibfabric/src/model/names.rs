//! Names: the node-name map, and what can be made of a description.

use std::cmp::Ordering;
use std::fmt;

use ibmad::wire::Guid;
use rustc_hash::FxHashMap;

/// Names for nodes, by node GUID, that stand in for their descriptions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NameMap(Contents);

#[derive(Clone, Debug, Default)]
struct Contents {
    names: FxHashMap<Guid, String>,
    warnings: Vec<String>,
}

impl NameMap {
    /// The name for a node.
    pub fn get(&self, guid: Guid) -> Option<&str> {
        self.0.names.get(&guid).map(String::as_str)
    }

    /// Each GUID and its name, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (Guid, &str)> {
        self.0.names.iter().map(|(&guid, name)| (guid, name.as_str()))
    }

    /// A sentence for each line of its file that was passed over, up to ten and then one for all
    /// the rest.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    pub(crate) fn with_warnings(self, warnings: Vec<String>) -> Self {
        Self(Contents { warnings, ..self.0 })
    }
}

/// Two maps are equal if they give the same names.
impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl Eq for Contents {}

/// Of two names for one GUID, the first wins, as in the stock tools.
impl<S: Into<String>> FromIterator<(Guid, S)> for NameMap {
    fn from_iter<I: IntoIterator<Item = (Guid, S)>>(names: I) -> Self {
        let mut map = FxHashMap::default();
        for (guid, name) in names {
            map.entry(guid).or_insert_with(|| name.into());
        }
        Self(Contents { names: map, warnings: Vec::new() })
    }
}

/// Whether a character could command a terminal or reorder a line.
pub(crate) fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows text with a space for each character that [`is_unsafe`].
pub(crate) struct Printable<'a>(pub(crate) &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.contains(is_unsafe) {
            f.pad(&self.0.replace(is_unsafe, " "))
        } else {
            f.pad(self.0)
        }
    }
}

/// Shows a value, or `?` if it was not collected.
pub(crate) struct Known<T>(pub(crate) Option<T>);

impl<T: fmt::Display> fmt::Display for Known<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.pad("?"),
        }
    }
}

/// `1 port`, or `2 ports`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}

/// Until it is named, a device is "MT4123 ConnectX6 Mellanox Technologies" or the like.
pub(super) fn is_factory_name(name: &str) -> bool {
    name.contains("Mellanox Technologies")
}

/// Whether the first word of an adapter's name is what any machine calls itself until it is given a
/// name. With an empty host name, that word is the adapter's own.
fn is_placeholder(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let short = short_name(&word);
    let stem = short.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(short, "localhost" | "localhost4" | "localhost6" | "(none)")
        || matches!(stem, "mlx4_" | "mlx5_")
}

/// The machine's name within a node's.
pub(super) fn host_in(name: &str, is_switch: bool) -> Option<&str> {
    if is_switch {
        // A managed switch is like "MF0;leaf1:MQM8700/U1".
        if let Some(rest) = name.strip_prefix("MF0;")
            && let Some((host, _model)) = rest.split_once(':')
        {
            return Some(host);
        }
        return Some(name);
    }
    if is_factory_name(name) {
        return None;
    }
    name.split_whitespace().next().filter(|word| !is_placeholder(word))
}

/// A host name's first label, if it has more. An IP address has no domain.
pub(crate) fn without_domain(host: &str) -> Option<&str> {
    let (short, _domain) = host.split_once('.')?;
    if short.chars().all(|c| c.is_ascii_digit()) { None } else { Some(short) }
}

/// A host name without its domain, if it has one.
pub(crate) fn short_name(host: &str) -> &str {
    without_domain(host).unwrap_or(host)
}

/// What two spellings of one host's name have in common: no domain, and no capitals.
pub(crate) fn folded_name(host: &str) -> String {
    short_name(host).to_lowercase()
}

/// Orders text as people do, with `node9` before `node10`.
pub(crate) fn natural_order(mut a: &[u8], mut b: &[u8]) -> Ordering {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    while let (Some(x), Some(y)) = (a.first(), b.first()) {
        let (order, len) = match (digits(a), digits(b)) {
            (0, _) | (_, 0) => (x.cmp(y), 1),
            // The number with more digits is the larger.
            (m, n) => (m.cmp(&n).then_with(|| a[..m].cmp(&b[..n])), m),
        };
        if order.is_ne() {
            return order;
        }
        (a, b) = (&a[len..], &b[len..]);
    }
    a.len().cmp(&b.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["node10 b", "node9", "node10 a", "leaf", "node", "node-1"];
        names.sort_by(|a, b| natural_order(a.as_bytes(), b.as_bytes()));
        assert_eq!(names, ["leaf", "node", "node-1", "node9", "node10 a", "node10 b"]);
    }

    #[test]
    fn a_vendors_default_names_no_host() {
        assert_eq!(host_in("node07 mlx5_0", false), Some("node07"));
        assert_eq!(host_in("MT4129 ConnectX7   Mellanox Technologies", false), None);
        assert_eq!(host_in("Mellanox Technologies Aggregation Node", false), None);
        for name in ["localhost HCA-1", "LocalHost.localdomain", "(none) mlx5_0", " mlx5_0", ""] {
            assert_eq!(host_in(name, false), None, "{name}");
        }
        assert_eq!(host_in("localhostess mlx5_0", false), Some("localhostess"));
        assert_eq!(host_in("MF0;leaf1:MQM8700/U1", true), Some("leaf1"));
        assert_eq!(host_in("rack 2 leaf", true), Some("rack 2 leaf"));
    }

    #[test]
    fn names_cannot_command_a_terminal() {
        assert_eq!(Printable("a\x1b[2J\n\u{9b}\u{202e}é").to_string(), "a [2J   é");
    }
}
