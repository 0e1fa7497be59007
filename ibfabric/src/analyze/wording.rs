//! Turns of phrase that findings and diagnoses share.

use std::fmt::Display;

pub(crate) use crate::model::count;
use crate::{Fabric, Port};

/// `a, b and c`, or the first few and how many more.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(5, items)
}

/// `a, b and c`, however many there are.
pub(crate) fn list_all(items: impl IntoIterator<Item = impl Display>) -> String {
    list_up_to(usize::MAX, items)
}

pub(crate) fn list_up_to(most: usize, items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// A switch by its name, and another end port as a port.
pub(crate) fn end(port: Port<'_>) -> String {
    if port.number() == 0 { port.node().to_string() } else { port.to_string() }
}

/// A port's cable by both its ends, or else the port.
pub(crate) fn cable(port: Port<'_>) -> String {
    port.link().map_or_else(|| end(port), |link| link.to_string())
}

/// An end port and where it is, so that one of two with the same name can be found.
pub(crate) fn located(port: Port<'_>) -> String {
    let peer = port.peer().or_else(|| {
        let mut peers = port.node().ports().filter_map(Port::peer);
        peers.clone().find(|peer| peer.node().is_switch()).or_else(|| peers.next())
    });
    peer.map_or_else(|| end(port), |peer| format!("{}, cabled to {peer}", end(port)))
}

/// Where a port of the baseline was cabled, and what is there now.
pub(crate) fn former_place(fabric: &Fabric, port: Port<'_>) -> Option<String> {
    let place = port.peer()?;
    let now = match fabric.same_port(place).map(|it| (it.peer(), it.has_link(), it.phys_state())) {
        None => "is not on the fabric either".into(),
        Some((Some(other), ..)) => format!("now leads to {other}"),
        Some((_, true, _)) => "has link, but nothing answers".into(),
        Some((_, _, Some(state))) => format!("is now Down ({state})"),
        Some(_) => "has no cable now".into(),
    };
    Some(format!("{port} was cabled to {place}, which {now}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_cut() {
        assert_eq!(list([1]), "1");
        assert_eq!(list(1..=3), "1, 2 and 3");
        assert_eq!(list(1..=50), "1, 2, 3, 4, 5 and 45 more");
        assert_eq!((count(1, "port"), count(2, "switch")), ("1 port".into(), "2 switches".into()));
    }
}
