//! Nodes, ports and gaps in JSON reports. GUIDs are strings, as a double cannot hold them, and
//! what was not collected is null.

use std::fmt::Display;
use std::io::{self, Write};

use ibmad::wire::{DrPath, Lid};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::model::{Cause, Fabric, Link, NoReading, Node, Port, is_unsafe};

/// Takes serde_json's output, and escapes what is valid in JSON but could command a terminal.
/// That comes only within strings, which serde_json writes in whole characters.
pub(crate) struct Inert<W>(pub(crate) W);

impl<W: Write> Write for Inert<W> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes)?;
        Ok(bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if is_below_delete(bytes) {
            return self.0.write_all(bytes);
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            // serde_json has escaped the lower control characters, but for those of its own layout.
            if c > '~' && is_unsafe(c) {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(self.0, "{c}")?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Whether all bytes are ASCII characters before DEL, as nearly all are.
#[inline]
fn is_below_delete(bytes: &[u8]) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    let mut is_below = true;
    for &byte in bytes {
        is_below &= byte < 0x7f;
    }
    is_below
}

fn lid_number(lid: Lid) -> u16 {
    lid.0
}

/// Serializes a value as the string that it displays.
pub(super) struct Text<T>(pub(super) T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Serializes `"key": value` pairs as an object, in their order.
macro_rules! object {
    ($serializer:expr, {$($key:literal: $value:expr,)*}) => {{
        let mut object = $serializer.serialize_map(None)?;
        $(object.serialize_entry($key, &$value)?;)*
        object.end()
    }};
}
pub(super) use object;

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "name": self.name(),
            "kind": self.kind().to_string().to_lowercase(),
            "guid": Text(self.guid()),
            "guid_known": self.is_guid_known(),
            "lid": self.lid().map(lid_number),
            "num_ports": self.num_ports(),
            "description": self.description().map(String::from_utf8_lossy),
            "system_guid": self.system_guid().map(Text),
            "vendor_id": self.vendor_id(),
            "device_id": self.device_id(),
        })
    }
}

impl Serialize for Port<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "node": self.node().name(),
            "node_guid": Text(self.node().guid()),
            "port": self.number(),
            "guid": self.guid().map(Text),
            "lid": self.lid().map(lid_number),
            "state": self.state().map(Text),
            "phys_state": self.phys_state().map(Text),
            "width": self.width().map(Text),
            "speed": self.speed().map(Text),
        })
    }
}

impl Serialize for Link<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, { "ends": self.ends(), "rate": self.rate().map(Text), })
    }
}

/// An entry of a report's `gaps`. Of an unknown gap, all but the message is null.
#[derive(Default, serde::Serialize)]
pub(crate) struct GapJson<'a> {
    message: String,
    last_good: Option<Port<'a>>,
    route: Option<Text<DrPath>>,
    attribute: Option<&'static str>,
    cause: Option<String>,
}

/// Every reason why a fabric is not complete.
pub(crate) fn gaps(fabric: &Fabric) -> Vec<GapJson<'_>> {
    let mut gaps = Vec::new();
    for gap in fabric.gaps() {
        gaps.push(GapJson {
            message: gap.describe(fabric),
            last_good: gap.last_good.map(|port| fabric.port(port)),
            route: Some(Text(gap.route)),
            attribute: Some(gap.what.attribute()),
            cause: Some(gap.cause.code()),
        });
    }
    for message in fabric.unknown_gaps() {
        gaps.push(GapJson { message: message.into(), ..GapJson::default() });
    }
    gaps
}

/// Why something was not read, for programs and for people.
#[derive(serde::Serialize)]
pub(super) struct Why {
    cause: String,
    message: String,
}

impl From<NoReading> for Why {
    fn from(reason: NoReading) -> Self {
        Self { cause: reason.code(), message: reason.to_string() }
    }
}

impl From<Cause> for Why {
    fn from(cause: Cause) -> Self {
        Self { cause: cause.code(), message: cause.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::analyze::CheckOptions;
    use crate::model::UnknownGap;
    use crate::testing::small;

    #[test]
    fn an_unknown_gap_has_the_keys_of_any_other_and_makes_a_report_incomplete() {
        let mut fabric = small().survey();
        fabric.sections.unknown.gaps.push(UnknownGap { message: "no tables".into(), record: None });
        let report = serde_json::to_value(fabric.check(&CheckOptions::default())).unwrap();

        let gap = json!({
            "message": "no tables",
            "last_good": null,
            "route": null,
            "attribute": null,
            "cause": null,
        });
        assert_eq!(report["gaps"], json!([gap]));
        assert_eq!(report["complete"], false);
    }
}
