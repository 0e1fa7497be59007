//! The layout of `ibcheckerrors`.

mod json;

use std::fmt::{self, Display, Formatter};

use super::counters::unread_lines;
use super::lazy::lazy;
use super::stock::{Name, keyword};
use crate::analyze::{ErrorCheck, Excess};
use crate::model::{Known, NoReading, Node, Port, Unread};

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
        lazy(move |f| {
            if check.is_routed {
                for node in check.nodes() {
                    self.node(f, &NodeErrors::of(node, check))?;
                }
            } else {
                let reason = "no subnet manager has routed the fabric";
                writeln!(f, "#error: {reason}, so no counter was read")?;
            }
            summary(f, check)
        })
    }

    fn node(self, f: &mut Formatter<'_>, errors: &NodeErrors<'_>) -> fmt::Result {
        let node = errors.node;
        if self.verbose {
            writeln!(f, "\n# Checking {}: nodeguid {}", keyword(node), node.guid())?;
        }
        if !errors.unread.is_empty() {
            writeln!(f, "\n# {}: nodeguid {} failed", keyword(node), node.guid())?;
            for line in unread_lines(errors.unread) {
                self.colored_line(f, RED, format_args!("#error: cannot read {line}"))?;
            }
        }
        for (port, counter) in part_about(node, &errors.check.impossible, Port::node) {
            let remark = format!("#note: the 64-bit {counter} of {port} is impossible");
            self.colored_line(f, BLUE, remark)?;
        }

        if let Some(port0) = node.port(0) {
            let sums = errors.sums();
            if sums.is_empty() {
                // A sum that leaves ports out cannot pass.
                if errors.unread.is_empty() {
                    self.port(f, port0, ALL_PORTS, &[])?;
                }
                // No port can have failed if the sum of all did not.
                return Ok(());
            }
            self.port(f, port0, ALL_PORTS, &sums)?;
        }
        for port in node.ports() {
            if errors.was_checked(port) {
                self.port(f, port, port.number(), &errors.of_port(port))?;
            }
        }
        Ok(())
    }

    /// The warnings and the verdict of one port, or of all of a switch.
    fn port(
        self,
        f: &mut Formatter<'_>,
        port: Port<'_>,
        number: u8,
        excesses: &[Excess],
    ) -> fmt::Result {
        if excesses.is_empty() && !self.verbose {
            return Ok(());
        }
        let lid = Known(port.lid());
        if !self.brief {
            for Excess { counter, value, threshold, .. } in excesses {
                let warning = format!(
                    "#warn: counter {counter} = {value} \t(threshold {threshold}) \
                     lid {lid} port {number}"
                );
                self.colored_line(f, BLUE, warning)?;
            }
        }

        write!(f, "Error check on lid {lid} ({}) ", Name(port.node()))?;
        if number == ALL_PORTS {
            write!(f, "port all:  ")?;
        } else {
            write!(f, "port {number}:  ")?;
        }
        if excesses.is_empty() {
            self.colored_line(f, GREEN, "OK")
        } else {
            self.colored_line(f, RED, "FAILED")
        }
    }

    fn colored_line(self, f: &mut Formatter<'_>, color: u8, text: impl Display) -> fmt::Result {
        if self.color { writeln!(f, "\x1b[1;{color}m{text}\x1b[0m") } else { writeln!(f, "{text}") }
    }
}

/// The part of a check that is about one node.
struct NodeErrors<'a> {
    check: &'a ErrorCheck<'a>,
    node: Node<'a>,
    unread: &'a [(Port<'a>, NoReading)],
    exceeded: &'a [(Port<'a>, Excess)],
    sums: &'a [(Node<'a>, Excess)],
}

impl<'a> NodeErrors<'a> {
    fn of(node: Node<'a>, check: &'a ErrorCheck<'a>) -> Self {
        Self {
            check,
            node,
            unread: part_about(node, check.unread(), Port::node),
            exceeded: part_about(node, check.exceeded(), Port::node),
            sums: part_about(node, &check.sums, std::convert::identity),
        }
    }

    fn sums(&self) -> Vec<Excess> {
        self.sums.iter().map(|&(_, excess)| excess).collect()
    }

    fn was_checked(&self, port: Port<'_>) -> bool {
        self.check.covers(port) && !self.unread.iter().any(|&(unread, _)| unread == port)
    }

    fn of_port(&self, port: Port<'_>) -> Vec<Excess> {
        let mut excesses = Vec::new();
        for &(owner, excess) in self.exceeded {
            if owner == port {
                excesses.push(excess);
            }
        }
        excesses
    }
}

/// The part of a list, in the fabric's order, that is about one node.
fn part_about<'a, K: Copy, V>(
    node: Node<'_>,
    list: &'a [(K, V)],
    node_of: fn(K) -> Node<'a>,
) -> &'a [(K, V)] {
    let start = list.partition_point(|&(key, _)| node_of(key).id() < node.id());
    let end = list.partition_point(|&(key, _)| node_of(key).id() <= node.id());
    &list[start..end]
}

fn summary(f: &mut Formatter<'_>, check: &ErrorCheck<'_>) -> fmt::Result {
    let (nodes, bad) = (check.nodes().count(), check.bad_nodes());
    let (ports, failed) = (check.ports_checked(), check.failed_ports());
    writeln!(f, "\n## Summary: {nodes} nodes checked, {bad} bad nodes found")?;
    writeln!(f, "##          {ports} ports checked, {failed} ports have errors beyond threshold")?;

    // Nobody knows how many nodes these hide, so they cannot be counted as bad.
    let mut blind = 0;
    for gap in check.gaps() {
        if matches!(gap.what, Unread::Neighbor(_) | Unread::Port(_)) {
            blind += 1;
        }
    }
    if blind > 0 {
        writeln!(f, "##          {blind} ports lead to what could not be discovered")?;
    }
    for message in check.fabric.unknown_gaps() {
        writeln!(f, "##          incomplete: {message}")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::Thresholds;
    use crate::model::UnknownGap;
    use crate::testing::small;

    #[test]
    fn an_unknown_gap_is_in_the_summary_and_in_json() {
        let mut fabric = small().survey();
        fabric.sections.unknown.gaps.push(UnknownGap { message: "no tables".into(), record: None });
        let check = ErrorCheck::new(&fabric, &fabric.sweeps()[0], &Thresholds::default());

        let text = ErrorReport::default().of(&check).to_string();
        assert!(text.ends_with("##          incomplete: no tables\n"), "{text}");
        let json = serde_json::to_value(&check).unwrap();
        assert_eq!(json["complete"], false);
        assert_eq!(json["gaps"][0]["message"], "no tables");
    }
}
