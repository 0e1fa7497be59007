//! `iblinkinfo`'s layout.

use std::fmt::{self, Display};

use super::stock::{self, Lazy, known};
use crate::{Link, Node, Port, PortState, Speed, Width};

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
        node.ports().filter(move |port| match port.state() {
            Some(state) => !self.down_only || state == PortState::Down,
            None => !self.down_only && port.has_link(),
        })
    }

    /// A node's lines, each with its end.
    pub fn node(self, node: Node<'_>) -> impl Display {
        Lazy(move |f: &mut fmt::Formatter<'_>| {
            if !self.one_line && self.ports(node).next().is_some() {
                write!(f, "{}: ", node.kind())?;
                if let Some(port) = node.port(0) {
                    write!(f, "{} ", stock::guid(port))?;
                }
                writeln!(f, "{}:", stock::name(node))?;
            }
            self.ports(node).try_for_each(|port| self.line(port, f))
        })
    }

    fn line(self, port: Port<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (node, is_down) = (port.node(), port.state() == Some(PortState::Down));
        match (self.one_line, node.is_switch()) {
            (true, _) => write!(f, "{} \"{:>30}\" ", stock::guid(port), stock::name(node))?,
            (false, true) => f.write_str("      ")?,
            (false, false) => write!(f, "      {} ", stock::guid(port))?,
        }
        write!(f, "{} ==(", address(port))?;
        if is_down {
            write!(f, "{:14}", "")?;
        } else {
            let (width, speed) = (port.width().map(width_text), port.speed().map(speed_text));
            write!(f, "{:>3} {:>18} ", known(width), known(speed))?;
        }
        write!(f, "{:>6}/{:>8})", known(port.state()), known(port.phys_state()))?;
        if let Some(info) = port.info().filter(|_| self.settings && !is_down) {
            write!(f, " (HOQ:{} VL_Stall:{})", info.hoq_life(), info.vl_stall_count())?;
        }
        f.write_str("==>  ")?;

        let Some((peer, link)) = port.peer().zip(port.link()) else {
            let nothing =
                if is_down { "           [  ] \"\" ( )" } else { "    \"Port not available\"" };
            return writeln!(f, "{nothing}");
        };
        if self.one_line {
            write!(f, "{} ", stock::guid(peer))?;
        }
        writeln!(f, "{} \"{}\" ({})", address(peer), stock::name(peer.node()), could_be(port, link))
    }
}

fn address(port: Port<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        write!(f, "{:>6} {:4}[  ]", known(port.lid()), port.number())
    })
}

fn could_be(port: Port<'_>, link: Link<'_>) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        if let Some(best) = link.best_width().filter(|&best| Some(best) != port.width()) {
            write!(f, "Could be {}", width_text(best))?;
        }
        f.write_str(" ")?;
        match (link.best_speed(), port.speed()) {
            (Some(best), Some(speed)) if best == speed => Ok(()),
            (Some(Speed::Fdr10), Some(Speed::Qdr)) => {
                f.write_str("Could be FDR10 (Found link at QDR but expected speed is FDR10)")
            }
            (Some(Speed::Fdr10), Some(_)) => f.write_str("Could be FDR10"),
            (Some(best), Some(_)) => write!(f, "Could be {}", speed_text(best)),
            _ => Ok(()),
        }
    })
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
