//! Nodes, ports and gaps in JSON reports. GUIDs are strings, as a double cannot hold them, and
//! what was not collected is null.

use std::fmt::Display;
use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::model::is_unsafe;
use crate::{Cause, Fabric, Gap, Link, NoReading, Node, Port};

/// Takes serde_json's output, and escapes what is valid in JSON but could command a terminal.
/// That comes only within strings, which serde_json writes in whole characters.
pub(crate) struct Inert<W>(pub(crate) W);

impl<W: Write> Write for Inert<W> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.iter().fold(true, |is_plain, &byte| is_plain & (byte < 0x7f)) {
            return self.0.write_all(bytes);
        }
        String::from_utf8_lossy(bytes).chars().try_for_each(|c| match c > '~' && is_unsafe(c) {
            true => write!(self.0, "\\u{:04x}", u32::from(c)),
            false => write!(self.0, "{c}"),
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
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
            "lid": self.lid().map(|lid| lid.0),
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
            "lid": self.lid().map(|lid| lid.0),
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

/// A gap with the fabric that its IDs belong to.
pub(crate) struct GapJson<'a>(&'a Fabric, &'a Gap);

pub(crate) fn gaps(fabric: &Fabric) -> Vec<GapJson<'_>> {
    fabric.gaps().iter().map(|gap| GapJson(fabric, gap)).collect()
}

impl Serialize for GapJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(fabric, gap) = *self;
        object!(serializer, {
            "message": gap.describe(fabric),
            "last_good": gap.last_good.map(|port| fabric.port(port)),
            "route": Text(gap.route),
            "attribute": gap.what.attribute(),
            "cause": gap.cause.code(),
        })
    }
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
