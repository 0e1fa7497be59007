//! SMInfo.

use zerocopy::big_endian::{U32, U64};

use super::Guid;

codes! {
    /// A subnet manager's role.
    pub enum SmState: u8 {
        /// It takes no part.
        NotActive = 0 "not active",
        /// It is looking for other subnet managers.
        Discovering = 1 "discovering",
        /// It will take over if the master fails.
        Standby = 2 "standby",
        /// It manages the subnet.
        Master = 3 "master",
    }
}

layout! {
    /// A subnet manager's state. Its process answers, not the port.
    pub struct SmInfo[21] {
        guid: U64,
        key: U64,
        activity: U32,
        priority_state: u8,
    }
}

fields! {
    SmInfo {
        /// The GUID of the port that it runs on.
        guid / set_guid: Guid = guid,
        /// A count that grows while it works.
        activity / set_activity: u32 = activity,
        /// From 0 to 15; the highest becomes master.
        priority / set_priority: u8 = priority_state[4; 4],
        /// Its role.
        state / set_state: SmState = priority_state[0; 4],
    }
}

impl SmInfo {
    /// The SM_Key, which is 0 unless the asker is trusted. `Debug` leaves it out.
    pub fn key(&self) -> u64 {
        self.key.get()
    }

    /// A copy with the SM_Key zeroed, fit to store.
    pub fn without_key(self) -> Self {
        Self { key: 0.into(), ..self }
    }
}
