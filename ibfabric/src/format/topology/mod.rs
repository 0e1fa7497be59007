//! `ibnetdiscover`'s topology files, and ibsim's netlists, which are the same with less in them.
//!
//! We add three kinds of comment, so that a partial fabric is still partial when it is read back:
//!
//! ```text
//! # Hop limit: 2
//! # Gap: "S-0002c90300100000"[7] NodeInfo timeout 0,1,7
//! # Incomplete: the message of a gap that this release does not understand
//! ```
//!
//! | File | Job |
//! |---|---|
//! | `notes` | The comment after a node or a port, which holds its name, LID and rate |
//! | `line` | One line |
//! | `read` | The nodes, a line at a time |
//! | `resolve` | What must wait until all nodes are known: cables, gaps and the local port |
//! | `netlist` | Nodes without GUIDs, and masks in place of rates |
//! | `whole` | Files that were cut short, or joined |
//! | `write` | From a fabric to text |

mod line;
mod netlist;
mod notes;
mod read;
mod resolve;
mod whole;
mod write;

#[cfg(test)]
mod tests;

pub(super) use line::{is_node_line, is_start};
pub(super) use read::read;
pub use write::topology;
