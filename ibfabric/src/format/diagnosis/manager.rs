//! A subnet manager.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::wording::end;
use crate::format::json::{Text, Why, object};
use crate::model::{Known, Manager};

/// One line, such as `leaf1 (LID 1, GUID 0x…): master, priority 0, activity 1234`.
impl Display for Manager<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (lid, guid) = (Known(self.port.lid()), Known(self.port.guid()));
        write!(f, "{} (LID {lid}, GUID {guid}): ", end(self.port))?;
        match self.info {
            Ok(info) => {
                let (priority, activity) = (info.priority(), info.activity());
                write!(f, "{}, priority {priority}, activity {activity}", info.state())
            }
            Err(cause) => write!(f, "state unknown: {cause}"),
        }
    }
}

impl Serialize for Manager<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let info = self.info.ok();
        object!(serializer, {
            "port": self.port,
            "state": info.map(|info| Text(info.state())),
            "priority": info.map(|info| info.priority()),
            "activity": info.map(|info| info.activity()),
            "unread": self.info.err().map(Why::from),
        })
    }
}
