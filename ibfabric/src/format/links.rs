//! `iblinkinfo`'s layout.

use std::fmt::{self, Display, Formatter};

use ibmad::wire::{PortState, Speed, Width};

use super::lazy::lazy;
use super::stock::{self, Name};
use crate::model::{Known, Link, Node, Port};

/// `iblinkinfo`'s layout: a line for each port, under a heading for each node.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct LinkInfo {
    one_line: bool,
    down_only: bool,
    settings: bool,
}

impl LinkInfo {
    /// With `true`, puts the node on each line instead of in a heading (`-l`).
    pub fn one_line(self, one_line: bool) -> Self {
        Self { one_line, ..self }
    }

    /// With `true`, shows only ports that are down (`-d`).
    pub fn down_only(self, down_only: bool) -> Self {
        Self { down_only, ..self }
    }

    /// With `true`, adds each port's head-of-queue lifetime and stall count (`-p`).
    pub fn settings(self, settings: bool) -> Self {
        Self { settings, ..self }
    }

    /// The ports of a node that get a line.
    pub fn ports(self, node: Node<'_>) -> impl Iterator<Item = Port<'_>> {
        node.ports().filter(move |&port| self.shows(port))
    }

    /// A node's lines, each with its end.
    pub fn node(self, node: Node<'_>) -> impl Display {
        self.some_ports(node, |_| true)
    }

    /// The same for those of its ports that are wanted.
    pub(crate) fn some_ports(
        self,
        node: Node<'_>,
        is_wanted: impl Fn(Port<'_>) -> bool,
    ) -> impl Display {
        lazy(move |f| {
            let has_lines = self.ports(node).any(&is_wanted);
            if has_lines && !self.one_line {
                heading(f, node)?;
            }
            for port in self.ports(node).filter(|&port| is_wanted(port)) {
                self.near_end(f, port)?;
                self.state(f, port)?;
                self.far_end(f, port)?;
            }
            Ok(())
        })
    }

    fn shows(self, port: Port<'_>) -> bool {
        if self.down_only {
            return is_down(port);
        }
        // A topology file records no states, and only the ports that have a cable.
        port.state().is_some() || port.has_link()
    }

    fn near_end(self, f: &mut Formatter<'_>, port: Port<'_>) -> fmt::Result {
        if self.one_line {
            write!(f, "{} \"{:>30}\" ", stock::guid(port), Name(port.node()))?;
        } else if port.node().is_switch() {
            // Its ports share the GUID that is in the heading.
            f.write_str("      ")?;
        } else {
            write!(f, "      {} ", stock::guid(port))?;
        }
        address(f, port)
    }

    /// The arrow between the ends, such as ` ==( 4X 53.125 Gbps Active/ LinkUp)==>  `.
    fn state(self, f: &mut Formatter<'_>, port: Port<'_>) -> fmt::Result {
        f.write_str(" ==(")?;
        if is_down(port) {
            write!(f, "{:14}", "")?;
        } else {
            let width = Known(port.width().map(width_text));
            let speed = Known(port.speed().map(speed_text));
            write!(f, "{width:>3} {speed:>18} ")?;
        }
        write!(f, "{:>6}/{:>8})", Known(port.state()), Known(port.phys_state()))?;
        if self.settings
            && !is_down(port)
            && let Some(info) = port.info()
        {
            write!(f, " (HOQ:{} VL_Stall:{})", info.hoq_life(), info.vl_stall_count())?;
        }
        f.write_str("==>  ")
    }

    fn far_end(self, f: &mut Formatter<'_>, port: Port<'_>) -> fmt::Result {
        let (Some(peer), Some(link)) = (port.peer(), port.link()) else {
            if is_down(port) {
                return writeln!(f, "           [  ] \"\" ( )");
            }
            // It leads into a gap, or past the hop limit.
            return writeln!(f, "    \"Port not available\"");
        };
        if self.one_line {
            write!(f, "{} ", stock::guid(peer))?;
        }
        address(f, peer)?;
        write!(f, " \"{}\" (", Name(peer.node()))?;
        better_width(f, port, link)?;
        f.write_str(" ")?;
        better_speed(f, port, link)?;
        writeln!(f, ")")
    }
}

fn is_down(port: Port<'_>) -> bool {
    port.state() == Some(PortState::Down)
}

fn heading(f: &mut Formatter<'_>, node: Node<'_>) -> fmt::Result {
    write!(f, "{}: ", node.kind())?;
    if let Some(port0) = node.port(0) {
        write!(f, "{} ", stock::guid(port0))?;
    }
    writeln!(f, "{}:", Name(node))
}

fn address(f: &mut Formatter<'_>, port: Port<'_>) -> fmt::Result {
    write!(f, "{:>6} {:4}[  ]", Known(port.lid()), port.number())
}

/// Names the width that both ends support, if the link has another.
fn better_width(f: &mut Formatter<'_>, port: Port<'_>, link: Link<'_>) -> fmt::Result {
    match link.best_width() {
        Some(best) if port.width() != Some(best) => write!(f, "Could be {}", width_text(best)),
        _ => Ok(()),
    }
}

/// The same for the speed.
fn better_speed(f: &mut Formatter<'_>, port: Port<'_>, link: Link<'_>) -> fmt::Result {
    let (Some(best), Some(speed)) = (link.best_speed(), port.speed()) else { return Ok(()) };
    if best == speed {
        return Ok(());
    }
    if best != Speed::Fdr10 {
        return write!(f, "Could be {}", speed_text(best));
    }
    // FDR10 has the signalling rate of QDR, so only its name tells them apart.
    f.write_str("Could be FDR10")?;
    if speed == Speed::Qdr {
        f.write_str(" (Found link at QDR but expected speed is FDR10)")?;
    }
    Ok(())
}

fn width_text(width: Width) -> String {
    width.to_string().to_uppercase()
}

fn speed_text(speed: Speed) -> String {
    match speed.signal_gbps() {
        Some(gbps) if speed == Speed::Fdr10 => format!("{gbps:?} Gbps (FDR10)"),
        Some(gbps) => format!("{gbps:?} Gbps"),
        None => speed.to_string(),
    }
}
