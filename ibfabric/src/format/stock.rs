//! How the stock tools write single values.

use std::fmt::{self, Display};

use ibmad::wire::{PortState, Speed, Width};

use crate::model::Printable;
use crate::{Guid, Node, Port};

/// A node's description, with a space for each byte that is not printable ASCII.
pub(super) fn description(node: Node<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        let text = node.description().unwrap_or_default();
        let mut clean = [b' '; 64];
        for (to, &byte) in clean.iter_mut().zip(text).filter(|(_, byte)| byte.is_ascii_graphic()) {
            *to = byte;
        }
        f.pad(str::from_utf8(&clean[..text.len()]).map_err(|_| fmt::Error)?)
    })
}

/// A node's name in the name map, or else its description.
pub(super) fn name(node: Node<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| match node.mapped_name() {
        Some(name) => Printable(name).fmt(f),
        None => description(node).fmt(f),
    })
}

/// A value, or `?` if it was not collected.
pub(super) fn known(value: Option<impl Display>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| match &value {
        Some(value) => value.fmt(f),
        None => f.pad("?"),
    })
}

/// A port's GUID, or zero if it was not collected.
pub(super) fn guid(port: Port<'_>) -> Guid {
    port.guid().unwrap_or_default()
}

/// `4x` and `HDR`, or question marks. For a port that is down, whatever its fields hold.
pub(super) fn width_and_speed(port: Port<'_>) -> (impl Display, impl Display) {
    let raw = port.info().filter(|info| info.state() == PortState::Down);
    let width = port.width().or(raw.map(|info| info.width()));
    let speed = port.speed().or_else(|| Some(raw?.speed(port.capabilities()?)));
    (
        Lazy(move |f: &mut fmt::Formatter<'_>| match width {
            None | Some(Width::Unknown(_)) => f.pad("??"),
            Some(width) => width.fmt(f),
        }),
        Lazy(move |f: &mut fmt::Formatter<'_>| match speed {
            None | Some(Speed::Unknown(_)) => f.pad("???"),
            Some(speed) => speed.fmt(f),
        }),
    )
}

/// Text that a closure writes when it is shown.
pub(super) struct Lazy<F>(pub(super) F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> Display for Lazy<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0)(f)
    }
}
