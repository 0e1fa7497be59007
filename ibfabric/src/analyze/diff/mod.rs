//! What changed between two states of a fabric.
//!
//! | File | Job |
//! |---|---|
//! | `matching` | Which new node is which old one |
//! | `side` | What the other fabric says of one fabric's nodes and ports |
//! | `nodes` | Nodes that are missing, added, replaced or renamed |
//! | `cables` | Cables that are swapped, moved, lost, added, or at another rate |
//! | `ports` | States, LIDs and counters |
//! | `change`, `unseen`, `sentence` | The answers, and their words |

mod cables;
mod change;
mod matching;
mod nodes;
mod ports;
mod sentence;
mod side;
mod unseen;

#[cfg(test)]
mod tests;

use std::fmt;

pub use change::Change;
pub use unseen::Unseen;

use crate::{Fabric, Node, PortState};
use matching::Matching;
use side::Side;

/// What changed between two states of a fabric. `Display` gives a line for each change, and then
/// one for each part that could not be compared.
#[derive(Clone, Debug)]
pub struct Diff<'a> {
    changes: Vec<Change<'a>>,
    unseen: Vec<Unseen<'a>>,
    is_complete: bool,
}

impl<'a> Diff<'a> {
    /// The changes, one for each cause: nodes first, then cables, then ports.
    pub fn changes(&self) -> &[Change<'a>] {
        &self.changes
    }

    /// What one fabric has, and the other could not see. These are not changes.
    pub fn unseen(&self) -> &[Unseen<'a>] {
        &self.unseen
    }

    /// Whether no change was found.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Whether neither fabric has a gap, and the new one's counters are neither older than the old
    /// one's nor unread where those were read.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))?;
        self.unseen.iter().try_for_each(|unseen| writeln!(f, "{unseen}"))
    }
}

impl Fabric {
    /// What has changed since `old`. What either does not record is not a change.
    ///
    /// ```
    /// # use ibfabric::{Change, Fabric, Options, Scanner, format, sim::Simulator};
    /// let old = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// let text = format::topology(&old).to_string().replace("node07", "login");
    /// let new = Fabric::from_bytes(text.as_bytes())?;
    ///
    /// let diff = new.diff(&old);
    /// assert!(matches!(diff.changes(), [Change::Renamed { .. }]));
    /// assert_eq!(diff.to_string(), "node07 mlx5_0 is renamed to login mlx5_0\n");
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn diff<'a>(&'a self, old: &'a Fabric) -> Diff<'a> {
        let is_complete = old.is_complete() && self.is_complete();
        let mut diff = Diff { changes: Vec::new(), unseen: Vec::new(), is_complete };
        let mut matching = Matching::by_identity(old, self);
        if are_other_subnets(&matching, old, self) {
            diff.changes.push(Change::OtherSubnet { old, new: self });
            return diff;
        }
        matching.add_replacements();
        let (before, after) = Side::both(matching, old, self);

        if let Some((old, new)) = other_prefixes(old, self) {
            diff.changes.push(Change::PrefixChanged { old, new });
        }
        nodes::compare(&before, &after, &mut diff);
        cables::compare(&before, &after, &mut diff);
        ports::compare(&after, &mut diff);
        diff
    }
}

/// The two subnet prefixes, if a subnet manager has set both and they differ.
fn other_prefixes(old: &Fabric, new: &Fabric) -> Option<(u64, u64)> {
    let prefix = |fabric: &Fabric| {
        let port = fabric.local_port()?;
        let is_managed = port.lids().is_some() && port.state() != Some(PortState::Init);
        fabric.subnet_prefix().filter(|_| is_managed)
    };
    prefix(old).zip(prefix(new)).filter(|(old, new)| old != new)
}

/// Whether they share no switch, and few hosts' ports. Two rails may share every two-port card,
/// and a host may have been moved from one to the other.
fn are_other_subnets(matching: &Matching<'_>, old: &Fabric, new: &Fabric) -> bool {
    let shows_enough = |fabric: &Fabric| {
        fabric.origin().max_hops.is_none()
            && (fabric.is_complete() || fabric.switches().next().is_some())
    };
    let may_be = other_prefixes(old, new).is_some() || (shows_enough(old) && shows_enough(new));
    if !may_be || old.switches().any(|switch| matching.new_of(switch).is_some()) {
        return false;
    }
    let in_both = |node: Node| {
        let Some(new) = matching.new_of(node) else { return 0 };
        node.end_ports().filter(|old| new.end_ports().any(|it| it.number() == old.number())).count()
    };
    let hosts_ports = |fabric: &Fabric| {
        fabric.nodes().filter(|node| !node.is_switch()).flat_map(Node::end_ports).count()
    };
    let shared: usize = old.nodes().map(in_both).sum();
    // Without a cable, a fabric is no subnet.
    old.links().next().is_some() && 2 * shared < hosts_ports(old).min(hosts_ports(new)).max(1)
}
