//! The section `pkeys`: each end port's P_Key table, and the partitions that they make.

use std::collections::BTreeMap;

use ibmad::wire::PKey;

use super::{Answers, without_ids};
use crate::model::{Fabric, Port, PortId};

/// By end port, without the unused entries at the end.
pub(crate) type PKeyTables = Answers<PortId, Vec<PKey>>;

without_ids!(Vec<PKey>);

/// The end ports that hold one P_Key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Partition<'a> {
    /// Its number, which is the P_Key without the membership bit.
    pub number: u16,
    /// The members that can talk to all others.
    pub full: Vec<Port<'a>>,
    /// The members that can talk only to full members.
    pub limited: Vec<Port<'a>>,
}

impl Fabric {
    /// The partitions by number, if P_Key tables were read. A port that holds both forms of a key
    /// is a full member. One whose table could not be read is left out, and then the
    /// [survey is not complete](Self::is_survey_complete).
    pub fn partitions(&self) -> Option<Vec<Partition<'_>>> {
        let mut partitions = BTreeMap::new();
        for &id in self.sections.pkeys.as_ref()?.keys() {
            let port = self.port(id);
            for (number, is_full) in port.memberships() {
                let empty = Partition { number, full: Vec::new(), limited: Vec::new() };
                let partition = partitions.entry(number).or_insert(empty);
                if is_full {
                    partition.full.push(port);
                } else {
                    partition.limited.push(port);
                }
            }
        }
        Some(partitions.into_values().collect())
    }
}

impl<'a> Port<'a> {
    /// The P_Key table of its [`end_port`](Self::end_port), up to the last entry in use.
    pub fn pkeys(self) -> Option<&'a [PKey]> {
        let tables = self.fabric().sections.pkeys.as_ref()?;
        tables.get(&self.end_port().id())?.as_deref().ok()
    }

    /// Its partitions, and whether it is a full member of each.
    pub(crate) fn memberships(self) -> BTreeMap<u16, bool> {
        let mut memberships = BTreeMap::new();
        for key in self.pkeys().unwrap_or_default() {
            // Partition 0 marks an unused entry.
            if key.partition() != 0 {
                *memberships.entry(key.partition()).or_default() |= key.is_full();
            }
        }
        memberships
    }
}
