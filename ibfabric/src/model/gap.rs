//! What could not be read, and what was read only after retries.

use std::fmt;

use ibmad::Failure;
use ibmad::wire::{Attribute, DrPath, NodeDescription, NodeInfo, PortInfo, Status, SwitchInfo};

use super::assemble::{NewIds, Renumber};
use super::{Fabric, NodeId, Port, PortId};

/// Something that discovery could not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// What is missing.
    pub what: Unread,
    /// The last good port: the one by which the request left for the device that failed.
    /// `None` if that device is the local one.
    pub last_good: Option<PortId>,
    /// The directed route that was last tried. If it would be too long, as much as fits. It means
    /// nothing with [`Cause::NotInFile`].
    pub route: DrPath,
    /// What went wrong.
    pub cause: Cause,
}

/// What a [`Gap`] leaves unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Unread {
    /// What is behind a port that has link.
    Neighbor(PortId),
    /// A port's state, and so perhaps what is behind it.
    Port(PortId),
    /// A node's description.
    Description(NodeId),
    /// A switch's settings.
    SwitchInfo(NodeId),
}

/// Why something could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The request got no usable reply.
    Failed(Failure),
    /// The reply held impossible values.
    Nonsense,
    /// The device gave another GUID each time it was asked.
    Unstable,
    /// The link went down or was moved during discovery.
    Changed,
    /// It is more than 63 hops away, which no directed route can reach.
    TooFar,
    /// The fabric already had [`Fabric::MAX_NODES`] or [`Fabric::MAX_PORTS`].
    TooLarge,
    /// It was not asked for.
    NotCollected,
    /// It is missing from another tool's file, which does not say why.
    NotInFile,
    /// A snapshot from a later release gives a cause that this one does not know.
    Other,
}

/// A cable beyond which requests were lost. The fault may lie on any part of the route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retries {
    /// The near end of the cable. The requests were for the device at its far end.
    pub port: PortId,
    /// The directed route, ending with that cable, on which the first was lost.
    pub route: DrPath,
    /// The attempts that were answered.
    pub answered: u32,
    /// The attempts that were not.
    pub lost: u32,
}

impl Gap {
    /// Another tool's file shows link on a port, and nothing at the other end.
    pub(crate) fn without_peer(port: PortId) -> Self {
        let (what, last_good) = (Unread::Neighbor(port), Some(port));
        Self { what, last_good, route: DrPath::LOCAL, cause: Cause::NotInFile }
    }

    /// The gap in a sentence, such as `cannot see behind leaf1 port 7: no answer (...)`.
    pub fn describe(&self, fabric: &Fabric) -> String {
        let what = match self.what {
            Unread::Neighbor(port) => format!("cannot see behind {}", fabric.port(port)),
            Unread::Port(port) => format!("cannot read {}", fabric.port(port)),
            Unread::Description(node) => format!("cannot read the name of {}", fabric.node(node)),
            Unread::SwitchInfo(node) => {
                format!("cannot read the settings of {}", fabric.node(node).unique_name())
            }
        };
        if self.cause == Cause::NotInFile {
            return format!("{what}: {}", self.cause);
        }
        let is_protected = match self.what {
            Unread::Neighbor(port) => fabric.port(port).needs_m_key(),
            _ => false,
        };
        let hint = if is_protected && self.cause == Failure::Timeout.into() {
            "; the fabric is protected, so this may be for a wrong M_Key"
        } else {
            ""
        };
        format!("{what}: {} ({} by route {}){hint}", self.cause, self.what.attribute(), self.route)
    }
}

impl Renumber for Gap {
    fn renumber(&mut self, ids: &NewIds) {
        let Self { what, last_good, route: _, cause: _ } = self;
        match what {
            Unread::Neighbor(port) | Unread::Port(port) => port.renumber(ids),
            Unread::Description(node) | Unread::SwitchInfo(node) => node.renumber(ids),
        }
        last_good.renumber(ids);
    }
}

impl Retries {
    /// Whether the losses recur. SMPs have no flow control, so a healthy fabric loses the odd one.
    pub(crate) fn is_lossy(&self) -> bool {
        self.lost > 1
    }
}

impl Renumber for Vec<Retries> {
    fn renumber(&mut self, ids: &NewIds) {
        for Retries { port, route: _, answered: _, lost: _ } in self.iter_mut() {
            port.renumber(ids);
        }
        self.sort_by_key(|retries| retries.port);
    }
}

impl Unread {
    /// The attribute that was asked for.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Neighbor(_) => NodeInfo::NAME,
            Self::Port(_) => PortInfo::NAME,
            Self::Description(_) => NodeDescription::NAME,
            Self::SwitchInfo(_) => SwitchInfo::NAME,
        }
    }

    /// The node concerned, and the port if it is about one. For a neighbour, these are on the
    /// near side.
    pub fn place(self, fabric: &Fabric) -> (NodeId, Option<PortId>) {
        match self {
            Self::Neighbor(port) | Self::Port(port) => (fabric.port(port).node().id(), Some(port)),
            Self::Description(node) | Self::SwitchInfo(node) => (node, None),
        }
    }

    /// The port that it is about, or one that stands for its node.
    pub(crate) fn port(self, fabric: &Fabric) -> Option<Port<'_>> {
        match self.place(fabric) {
            (_, Some(port)) => Some(fabric.port(port)),
            (node, None) => fabric.node(node).end_ports().next(),
        }
    }

    /// The reverse of [`attribute`](Self::attribute) and [`place`](Self::place).
    pub(crate) fn new(attribute: &str, node: NodeId, port: Option<PortId>) -> Option<Self> {
        let is = |name: &str| attribute.eq_ignore_ascii_case(name);
        if is(NodeInfo::NAME) {
            Some(Self::Neighbor(port?))
        } else if is(PortInfo::NAME) {
            Some(Self::Port(port?))
        } else if is(NodeDescription::NAME) {
            Some(Self::Description(node))
        } else if is(SwitchInfo::NAME) {
            Some(Self::SwitchInfo(node))
        } else {
            None
        }
    }

    /// Whether this release's discovery asks for an attribute.
    pub(crate) fn knows(attribute: &str) -> bool {
        let names = [NodeInfo::NAME, PortInfo::NAME, NodeDescription::NAME, SwitchInfo::NAME];
        names.iter().any(|name| name.eq_ignore_ascii_case(attribute))
    }
}

/// The causes' codes in files. They never change.
const CODES: [(Cause, &str); 13] = [
    (Cause::Failed(Failure::Timeout), "timeout"),
    (Cause::Failed(Failure::Busy), "busy"),
    (Cause::Failed(Failure::Garbled), "garbled"),
    (Cause::Failed(Failure::Redirect), "redirect"),
    (Cause::Failed(Failure::Unsendable), "unsendable"),
    (Cause::Failed(Failure::Cut), "cut"),
    (Cause::Nonsense, "nonsense"),
    (Cause::Unstable, "unstable"),
    (Cause::Changed, "changed"),
    (Cause::TooFar, "too-far"),
    (Cause::TooLarge, "too-large"),
    (Cause::NotCollected, "not-collected"),
    (Cause::NotInFile, "not-in-file"),
];

impl Cause {
    /// A fixed word for programs, such as `timeout`, `too-far` or `status-0x001c`.
    pub fn code(self) -> String {
        if let Self::Failed(Failure::Status(status)) = self {
            return format!("status-{:#06x}", status.0);
        }
        match CODES.iter().find(|(cause, _)| *cause == self) {
            Some(&(_, code)) => code.into(),
            // This is also the code of any failure that a later `ibmad` adds.
            None => "other".into(),
        }
    }

    /// The reverse of [`code`](Self::code). A later release's code is [`Other`](Self::Other).
    pub(crate) fn from_code(code: &str) -> Self {
        let code = code.to_ascii_lowercase();
        if let Some(hex) = code.strip_prefix("status-0x")
            && let Ok(status) = u16::from_str_radix(hex, 16)
        {
            return Self::Failed(Failure::Status(Status(status)));
        }
        match CODES.iter().find(|(_, known)| *known == code) {
            Some(&(cause, _)) => cause,
            None => Self::Other,
        }
    }
}

impl From<Failure> for Cause {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failed(failure) => return failure.fmt(f),
            Self::Nonsense => "the answer held impossible values",
            Self::Unstable => "the device gives another GUID each time",
            Self::Changed => "the link changed during discovery",
            Self::TooFar => "it is more than 63 hops away",
            Self::TooLarge => "the fabric is over the limit on nodes or ports",
            Self::NotCollected => "it was not asked for",
            Self::NotInFile => "it is not in the file",
            Self::Other => "a cause that this release does not know",
        })
    }
}
