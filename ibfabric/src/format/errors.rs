//! The layout of `ibcheckerrors`, and the same verdict in JSON.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::counters::unread_lines;
use super::json::{GapJson, Why, gaps};
use super::stock::{self, Lazy};
use crate::{Counter, ErrorCheck, Excess, Node, NodeKind, Port, Unread};

/// The number by which the classic layout names all ports of a switch.
const ALL_PORTS: u8 = 255;
const RED: u8 = 31;
const GREEN: u8 = 32;
const BLUE: u8 = 34;

/// Shows an [`ErrorCheck`] as `ibcheckerrors` did. A switch's "port all" is the sum of the ports
/// that were checked, and is never a fault by itself.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ErrorReport {
    verbose: bool,
    brief: bool,
    color: bool,
}

impl ErrorReport {
    /// Also shows what passed.
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }

    /// Names the ports that failed, but not their counters.
    pub fn brief(self, brief: bool) -> Self {
        Self { brief, ..self }
    }

    /// Uses a terminal's colours.
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// The whole report, ending with its summary.
    pub fn of<'a>(self, check: &'a ErrorCheck<'_>) -> impl Display + 'a {
        Lazy(move |f: &mut fmt::Formatter<'_>| {
            if check.is_routed {
                check.fabric.nodes().try_for_each(|node| self.node(f, check, node))?;
            } else {
                writeln!(
                    f,
                    "#error: no subnet manager has routed the fabric, so no counter was read"
                )?;
            }
            summary(f, check)
        })
    }

    fn node(
        self,
        f: &mut fmt::Formatter<'_>,
        check: &ErrorCheck<'_>,
        node: Node<'_>,
    ) -> fmt::Result {
        let kind = match node.kind() {
            NodeKind::Switch => "Switch",
            NodeKind::Router => "Rt",
            _ => "Ca",
        };
        let guid = node.guid();
        if self.verbose {
            writeln!(f, "\n# Checking {kind}: nodeguid {guid}")?;
        }
        let unread = of_node(check.unread(), node, |(port, _)| port.node());
        if !unread.is_empty() {
            writeln!(f, "\n# {kind}: nodeguid {guid} failed")?;
            for line in unread_lines(unread) {
                writeln!(f, "{}", self.paint(RED, format_args!("#error: cannot read {line}")))?;
            }
        }

        let sums = of_node(&check.sums, node, |&(node, _)| node);
        if let Some(end) = node.port(0) {
            // A sum that leaves ports out cannot pass.
            if !sums.is_empty() || unread.is_empty() {
                self.port(f, end, ALL_PORTS, sums.iter().map(|(_, excess)| excess))?;
            }
            if sums.is_empty() {
                return Ok(());
            }
        }
        let exceeded = of_node(check.exceeded(), node, |(port, _)| port.node());
        let is_checked = |port: &Port| port.has_link() && unread.iter().all(|it| it.0 != *port);
        node.ports().filter(is_checked).try_for_each(|port| {
            let own = exceeded.iter().filter(|it| it.0 == port).map(|(_, excess)| excess);
            self.port(f, port, port.number(), own)
        })
    }

    fn port<'a>(
        self,
        f: &mut fmt::Formatter<'_>,
        port: Port<'_>,
        number: u8,
        excesses: impl Iterator<Item = &'a Excess>,
    ) -> fmt::Result {
        let lid = stock::known(port.lid());
        let mut has_failed = false;
        for Excess { counter, value, threshold, .. } in excesses {
            has_failed = true;
            if !self.brief {
                let warning = format!(
                    "#warn: counter {counter} = {value} \t(threshold {threshold}) lid {lid} port {number}"
                );
                writeln!(f, "{}", self.paint(BLUE, warning))?;
            }
        }
        let verdict = match (has_failed, self.verbose) {
            (true, _) => self.paint(RED, "FAILED"),
            (false, true) => self.paint(GREEN, "OK"),
            (false, false) => return Ok(()),
        };
        let number: &dyn Display = if number == ALL_PORTS { &"all" } else { &number };
        let name = stock::name(port.node());
        writeln!(f, "Error check on lid {lid} ({name}) port {number}:  {verdict}")
    }

    fn paint<T: Display>(self, color: u8, text: T) -> impl Display + use<T> {
        Lazy(move |f: &mut fmt::Formatter<'_>| match self.color {
            true => write!(f, "\x1b[1;{color}m{text}\x1b[0m"),
            false => text.fmt(f),
        })
    }
}

/// The part of a list, in the fabric's order, that is about one node.
fn of_node<'a, 'b, T>(list: &'a [T], node: Node<'_>, key: impl Fn(&T) -> Node<'b>) -> &'a [T] {
    let rest = &list[list.partition_point(|it| key(it).id() < node.id())..];
    &rest[..rest.partition_point(|it| key(it).id() == node.id())]
}

fn summary(f: &mut fmt::Formatter<'_>, check: &ErrorCheck<'_>) -> fmt::Result {
    let (nodes, bad) = (check.fabric.nodes().len(), check.bad_nodes());
    let (ports, failed) = (check.ports_checked(), check.failed_ports());
    writeln!(f, "\n## Summary: {nodes} nodes checked, {bad} bad nodes found")?;
    writeln!(f, "##          {ports} ports checked, {failed} ports have errors beyond threshold")?;
    // Nobody knows how many nodes these hide, so they cannot be counted as bad.
    let gaps = check.fabric.gaps().iter();
    match gaps.filter(|gap| matches!(gap.what, Unread::Neighbor(_) | Unread::Port(_))).count() {
        0 => Ok(()),
        blind => writeln!(f, "##          {blind} ports lead to what could not be discovered"),
    }
}

#[derive(Serialize)]
struct Json<'a> {
    complete: bool,
    routed: bool,
    nodes_checked: usize,
    bad_nodes: usize,
    ports_checked: usize,
    failed_ports: usize,
    ports: Vec<Row<'a, Failed>>,
    unread: Vec<Row<'a, Why>>,
    gaps: Vec<GapJson<'a>>,
}

#[derive(Serialize)]
struct Row<'a, T> {
    #[serde(flatten)]
    port: Port<'a>,
    peer: Option<Port<'a>>,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize)]
struct Failed {
    exceeded: Vec<Excess>,
}

impl Serialize for Excess {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json {
            counter: Counter,
            value: u64,
            saturated: bool,
            threshold: u64,
        }
        let Self { counter, value, saturated, threshold } = *self;
        Json { counter, value, saturated, threshold }.serialize(serializer)
    }
}

impl Serialize for ErrorCheck<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn row<T>(port: Port<'_>, body: T) -> Row<'_, T> {
            Row { port, peer: port.peer(), body }
        }
        let failed = self.exceeded().chunk_by(|a, b| a.0 == b.0).map(|all| {
            row(all[0].0, Failed { exceeded: all.iter().map(|&(_, excess)| excess).collect() })
        });
        let json = Json {
            complete: self.is_complete(),
            routed: self.is_routed,
            nodes_checked: self.fabric.nodes().len(),
            bad_nodes: self.bad_nodes(),
            ports_checked: self.ports_checked(),
            failed_ports: self.failed_ports(),
            ports: failed.collect(),
            unread: self.unread().iter().map(|&(port, why)| row(port, why.into())).collect(),
            gaps: gaps(self.fabric),
        };
        json.serialize(serializer)
    }
}
