//! Turns of phrase.

use std::fmt::Display;

use crate::Port;

/// `a, b and c`, or the first few and how many more.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(6, items)
}

pub(super) fn list_up_to(most: usize, items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// A switch by its name, and another end port as a port.
pub(super) fn end(port: Port<'_>) -> String {
    if port.number() == 0 { port.node().to_string() } else { port.to_string() }
}
