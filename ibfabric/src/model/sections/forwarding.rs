//! The section `forwarding`: each switch's linear forwarding table.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ibmad::wire::Lid;

use super::{Section, renumber_keys};
use crate::model::assemble::NewIds;
use crate::model::{Break, Cause, Fabric, Node, NodeId, Port, Renumber};
use crate::{Error, Result};

/// A table is read a block at a time.
pub(crate) const LIDS_PER_BLOCK: u16 = 64;

/// By switch. One that is absent was not asked.
pub(crate) type Tables = BTreeMap<NodeId, ForwardingTable>;

/// The port by which a switch forwards each LID. A switch with adaptive routing may use others.
#[derive(Clone, PartialEq, Eq)]
pub struct ForwardingTable {
    /// A port number for each LID from 0 to the top, so never empty. Clones of a fabric share it.
    pub(crate) entries: Arc<[u8]>,
    /// In ascending order. Their entries are [`NO_ROUTE`](Self::NO_ROUTE), and mean nothing.
    pub(crate) unread: Vec<UnreadLids>,
}

/// Some entries of a table that could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnreadLids {
    pub(crate) first: Lid,
    pub(crate) last: Lid,
    pub(crate) cause: Cause,
}

impl ForwardingTable {
    pub(crate) const NO_ROUTE: u8 = 0xff;

    /// The highest LID that it covers. The switch forwards none above.
    pub fn top(&self) -> Lid {
        Lid((self.entries.len() - 1) as u16)
    }

    /// The port number for a LID, `None` if there is no route, or why the entry was not read.
    /// Port 0 is the switch itself.
    pub fn port(&self, lid: Lid) -> Result<Option<u8>, Cause> {
        if let Some(&number) = self.entries.get(usize::from(lid.0))
            && number != Self::NO_ROUTE
        {
            return Ok(Some(number));
        }
        match self.unread.get(self.unread.partition_point(|unread| unread.last < lid)) {
            Some(unread) if unread.first <= lid => Err(unread.cause),
            _ => Ok(None),
        }
    }

    /// Whether all entries were read.
    pub fn is_complete(&self) -> bool {
        self.unread.is_empty()
    }
}

impl fmt::Debug for ForwardingTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("ForwardingTable");
        out.field("top", &self.top()).field("unread", &self.unread).finish_non_exhaustive()
    }
}

impl fmt::Display for UnreadLids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LIDs {} to {} could not be read: {}", self.first, self.last, self.cause)
    }
}

impl Renumber for Tables {
    fn renumber(&mut self, ids: &NewIds) {
        renumber_keys(self, ids);
    }
}

impl Section for Tables {
    fn is_complete(&self) -> bool {
        self.values().all(ForwardingTable::is_complete)
    }
}

impl<'a> Node<'a> {
    /// A switch's linear forwarding table.
    pub fn forwarding_table(self) -> Option<&'a ForwardingTable> {
        self.fabric().sections.forwarding.as_ref()?.get(&self.id())
    }

    /// The port to which a switch sends a LID, by the table that the fabric holds.
    pub(crate) fn exit_for(self, lid: Lid) -> Result<Port<'a>, Break> {
        let cause = if self.fabric().is_from_file { Cause::NotInFile } else { Cause::NotCollected };
        let entry = self.forwarding_table().map_or(Err(cause), |it| it.port(lid));
        match entry {
            Ok(number) => number.and_then(|it| self.port(it)).ok_or(Break::NoEntry(self.id())),
            Err(cause) => Err(Break::Unread(self.id(), cause)),
        }
    }
}

impl Fabric {
    pub(crate) fn has_tables(&self) -> bool {
        self.sections.forwarding.is_some()
    }

    pub(crate) fn require_tables(&self) -> Result<()> {
        if self.has_tables() {
            return Ok(());
        }
        let message = if self.is_from_file {
            "the file has no forwarding tables. `ibfabric snapshot --routes` saves them, and \
             --load-routes reads those of other tools. Try --sim with that file, for routes that \
             are made up."
        } else {
            "the fabric has no forwarding tables. A survey reads them if it is asked for routes."
        };
        Err(Error::Invalid(message.into()))
    }

    /// The one switch that a name, a GUID or a LID stands for.
    pub(crate) fn find_switch(&self, query: &str) -> Result<Node<'_>> {
        let node = self.find(query)?;
        if !node.is_switch() {
            let name = node.unique_name();
            return Err(Error::Invalid(format!("{name} is not a switch, and so has no table")));
        }
        Ok(node)
    }

    /// Whether it holds the whole table of every switch.
    pub(crate) fn has_all_tables(&self) -> bool {
        self.switches().all(|it| it.forwarding_table().is_some_and(ForwardingTable::is_complete))
    }
}
