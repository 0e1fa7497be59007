//! A finding's key, which is made of what outlasts reboots, new LIDs and new names.
//!
//! Sites keep keys in their files of known faults, so a fault must keep its key in every release.

use std::fmt::Display;

use flate2::Crc;

use super::{Code, Draft};
use crate::model::{Counter, Fabric, Port};

/// Such as `link-degraded:0x0002c90300100100/11`.
pub(super) fn key(draft: &Draft, fabric: &Fabric) -> String {
    match (&draft.subject, draft.ports.first()) {
        (Some(subject), _) if subject.is_empty() => draft.code.to_string(),
        (Some(subject), _) => format!("{}:{subject}", draft.code),
        (None, Some(&port)) => key_at(draft.code, fabric.port(port)),
        (None, None) => draft.code.to_string(),
    }
}

/// The key of a fault that is known by its [`place`] alone.
pub(in crate::analyze) fn key_at(code: Code, port: Port<'_>) -> String {
    format!("{code}:{}", place(port))
}

/// The key of several faults that are told as one, from theirs.
pub(in crate::analyze) fn list_key<'k>(
    code: impl Display,
    keys: impl IntoIterator<Item = &'k str>,
) -> String {
    format!("{code}:list-{}", digest(keys))
}

/// A switch by its GUID, or a cable by the GUID and the port at one end.
pub(in crate::analyze) fn place(port: Port<'_>) -> String {
    let end = naming_end(port);
    match end.number() {
        0 => end.node().guid().to_string(),
        _ => port_place(end),
    }
}

/// One port by its GUID and number, whichever end of its cable it is.
pub(in crate::analyze) fn port_place(port: Port<'_>) -> String {
    format!("{}/{}", port.node().guid(), port.number())
}

/// The end that a cable is known by: a switch's, as that is still there when the link is down.
pub(crate) fn naming_end(port: Port<'_>) -> Port<'_> {
    let rank = |end: &Port| (!end.node().is_switch(), end.node().guid(), end.number());
    port.with_peer().min_by_key(rank).unwrap_or(port)
}

/// The name that a counter has in the level of its cable.
pub(super) fn figure_name(port: Port<'_>, counter: Counter) -> String {
    if naming_end(port) == port { counter.to_string() } else { format!("peer-{counter}") }
}

/// The same for a counter that is stuck at its maximum.
pub(super) fn stuck_figure_name(port: Port<'_>, counter: Counter) -> String {
    format!("stuck-{}", figure_name(port, counter))
}

/// Whether a figure is a count of link errors, which a cable that gains errors adds to all the time.
/// Going down is graver than that, and a counter that is stuck would hide any rise.
pub(super) fn is_running_count(figure: &str) -> bool {
    let name = figure.strip_prefix("peer-").unwrap_or(figure);
    Counter::link_errors().any(|it| it != Counter::LinkDowned && it.to_string() == name)
}

/// A short word for texts that are too long for a key, in whatever order they come.
pub(super) fn digest<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let mut texts = Vec::from_iter(texts);
    texts.sort_unstable();
    let mut crc = Crc::new();
    crc.update(texts.join(" ").as_bytes());
    format!("{:08x}", crc.sum())
}
