//! The route that packets take by the switches' forwarding tables.

use ibmad::wire::Lid;

use super::{Cause, Fabric, NodeId, Port, PortId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Route {
    pub(crate) from: PortId,
    pub(crate) to: PortId,
    /// The one of the destination's LIDs that was followed.
    pub(crate) lid: Lid,
    /// The port by which each hop leaves, up to the break if there is one.
    pub(crate) exits: Vec<PortId>,
    pub(crate) broken: Option<Break>,
}

/// Why a route could not be followed to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Break {
    /// The destination has no LID.
    NoLid(PortId),
    /// The switch has no entry for the LID, or one for a port that it lacks.
    NoEntry(NodeId),
    /// The route leaves by a port that is down, or whose link is not Active.
    NotActive(PortId),
    /// The route leaves by a port behind which nothing answers.
    Silent(PortId),
    /// The route comes to this switch for a second time.
    Loop(NodeId),
    /// The route ends at another port than the destination.
    Astray(PortId),
    /// The switch's table could not be read, so the rest of the route is unknown.
    Unread(NodeId, Cause),
}

impl Break {
    /// A fixed word for programs, such as `no-entry`.
    pub fn code(self) -> &'static str {
        match self {
            Self::NoLid(_) => "no-lid",
            Self::NoEntry(_) => "no-entry",
            Self::NotActive(_) => "not-active",
            Self::Silent(_) => "silent",
            Self::Loop(_) => "loop",
            Self::Astray(_) => "astray",
            Self::Unread(..) => "unread",
        }
    }
}

impl Route {
    /// Whether it is known to be broken.
    pub(crate) fn is_faulty(&self) -> bool {
        self.broken.is_some_and(|broken| !matches!(broken, Break::Unread(..)))
    }

    /// Both ends of each cable on it.
    pub(crate) fn ports(&self, fabric: &Fabric) -> Vec<PortId> {
        let ends = self.exits.iter().flat_map(|&exit| fabric.port(exit).with_peer());
        ends.map(Port::id).collect()
    }

    /// The break in a sentence.
    pub(crate) fn describe_break(&self, fabric: &Fabric) -> Option<String> {
        let (lid, port) = (self.lid, |id| fabric.port(id));
        let node = |id| fabric.node(id).unique_name();
        Some(match self.broken? {
            Break::NoLid(id) => format!("{} has no LID", port(id)),
            Break::NoEntry(id) => format!("{} has no route to LID {lid}", node(id)),
            Break::NotActive(id) => {
                let state = port(id).state().map_or("unknown".into(), |state| state.to_string());
                format!("LID {lid} is sent out of {}, whose state is {state}", port(id))
            }
            Break::Silent(id) => {
                format!("LID {lid} is sent out of {}, behind which nothing answers", port(id))
            }
            Break::Loop(id) => format!("LID {lid} is sent in a loop through {}", node(id)),
            Break::Astray(id) => format!("LID {lid} is delivered to {} instead", port(id)),
            Break::Unread(id, cause) => {
                format!("the forwarding table of {} could not be read: {cause}", node(id))
            }
        })
    }
}
