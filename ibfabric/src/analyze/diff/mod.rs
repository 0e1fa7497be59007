//! What changed between two states of a fabric.
//!
//! | File | Job |
//! |---|---|
//! | `matching` | Which new node is which old one |
//! | `subnets` | Whether the two are the same subnet at all |
//! | `side` | What the other fabric says of one fabric's nodes and ports |
//! | `nodes` | Nodes that are missing, added, replaced or renamed |
//! | `descriptions` | Whether two descriptions are the same |
//! | `cables` | Cables that are swapped, moved, lost, added, or at another rate |
//! | `ports` | States and LIDs |
//! | `counters` | Errors that grew |
//! | `routes` | Entries of the forwarding tables that moved |
//! | `physical` | Cables with another serial number, and devices with another firmware |
//! | `groups` | Gathering what has one cause |
//! | `change`, `unseen`, `sentence` | The answers, and their words |

mod cables;
mod change;
mod counters;
mod descriptions;
mod groups;
mod matching;
mod nodes;
mod physical;
mod ports;
mod routes;
mod sentence;
mod side;
mod subnets;
mod unseen;

#[cfg(test)]
mod tests;

use std::fmt;

pub use change::Change;
pub use unseen::Unseen;

use crate::model::Fabric;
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

    /// Whether neither fabric has a gap, or left unread what the other has, and the new one's
    /// counters are not older than the old one's.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

impl fmt::Display for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for change in &self.changes {
            writeln!(f, "{change}")?;
        }
        for unseen in &self.unseen {
            writeln!(f, "{unseen}")?;
        }
        Ok(())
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

        // This comes before replacements, which would pair up two subnets of one shape.
        let mut matching = Matching::by_identity(old, self);
        if subnets::are_different(&matching, old, self) {
            diff.changes.push(Change::OtherSubnet { old, new: self });
            return diff;
        }
        matching.add_replacements();
        let (before, after) = Side::both(matching, old, self);

        if let Some(change) = subnets::prefix_change(old, self) {
            diff.changes.push(change);
        }
        nodes::compare(&before, &after, &mut diff);
        cables::compare(&before, &after, &mut diff);
        ports::compare(&after, &mut diff);
        physical::compare(&after, &mut diff);
        counters::compare(&after, &mut diff);
        routes::compare(&after, &mut diff);
        diff
    }
}
