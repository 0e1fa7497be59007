//! The section `managers`: the subnet managers.

use ibmad::wire::{Lid, SmInfo, SmState};

use super::{Answers, without_ids};
use crate::model::{Cause, Fabric, Port, PortId};

/// By end port, without SM_Keys.
pub(crate) type Managers = Answers<PortId, SmInfo>;

without_ids!(SmInfo);

/// A port that says that a subnet manager runs on it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manager<'a> {
    /// The port: a CA's, or a switch's port 0.
    pub port: Port<'a>,
    /// What the subnet manager says of itself, with its SM_Key zeroed, or why it did not answer.
    pub info: Result<SmInfo, Cause>,
}

impl Manager<'_> {
    /// Whether it says that it manages the subnet.
    pub fn is_master(&self) -> bool {
        self.info.is_ok_and(|info| info.state() == SmState::Master)
    }
}

impl Fabric {
    /// The subnet managers, if they were looked for.
    pub fn managers(&self) -> Option<Vec<Manager<'_>>> {
        let managers = self.sections.managers.as_ref()?.iter();
        Some(managers.map(|(&port, &info)| Manager { port: self.port(port), info }).collect())
    }

    /// The port of the master subnet manager, or of the first if there are several.
    pub(crate) fn master(&self) -> Option<Port<'_>> {
        Some(self.managers()?.into_iter().find(Manager::is_master)?.port)
    }

    /// The LID by which the local port knows its master, unless none has set it.
    pub(crate) fn last_masters_lid(&self) -> Option<Lid> {
        let lid = self.local_port()?.info()?.sm_lid();
        if lid.is_unicast() { Some(lid) } else { None }
    }

    /// The port with that LID, whether or not a subnet manager answers there.
    pub(crate) fn expected_master(&self) -> Option<Port<'_>> {
        self.ports_by_lid(self.last_masters_lid()?).next()
    }
}
