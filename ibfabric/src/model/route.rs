//! The route that packets take by the switches' forwarding tables.

use std::convert::Infallible;

use ibmad::wire::Lid;

use super::{Cause, Fabric, Node, NodeId, Port, PortId};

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

impl<'a> Port<'a> {
    /// The port at which a packet arrives that leaves by this one.
    pub(crate) fn cross(self) -> Result<Port<'a>, Break> {
        if !self.may_be_active() {
            return Err(Break::NotActive(self.id()));
        }
        match self.peer() {
            Some(peer) if peer.may_be_active() => Ok(peer),
            Some(peer) => Err(Break::NotActive(peer.id())),
            None if self.hides_something() => Err(Break::Silent(self.id())),
            // A topology file records no states, and leaves out the ports that are down.
            None => Err(Break::NotActive(self.id())),
        }
    }
}

impl Route {
    /// The route from one end port to another, by `lid` or else by the destination's first LID.
    /// `look_up` gives the port to which a switch sends a LID.
    pub(crate) fn follow<'a, E>(
        from: Port<'a>,
        to: Port<'a>,
        lid: Option<Lid>,
        mut look_up: impl FnMut(Node<'a>, Lid) -> Result<Result<Port<'a>, Break>, E>,
    ) -> Result<Self, E> {
        let lid = lid.or(to.lid()).unwrap_or_default();
        let mut exits: Vec<Port> = Vec::new();
        let mut at = from;
        let broken = loop {
            let node = at.node();
            let exit = if !lid.is_unicast() {
                break Some(Break::NoLid(to.id()));
            } else if !node.is_switch() {
                at
            } else if exits.iter().any(|exit| exit.node() == node) {
                break Some(Break::Loop(node.id()));
            } else {
                // A switch's table decides even for its own LID, which it must send to port 0.
                match look_up(node, lid)? {
                    Ok(exit) => exit,
                    Err(broken) => break Some(broken),
                }
            };

            // A CA forwards nothing, so any but the first is where the packet ends.
            let ends_at_ca = !node.is_switch() && (at == to || !exits.is_empty());
            if exit.number() == 0 || ends_at_ca {
                let has_arrived = exit.first_plane() == to.first_plane();
                break if has_arrived { None } else { Some(Break::Astray(exit.id())) };
            }
            match exit.cross() {
                Ok(peer) => at = peer,
                Err(broken) => break Some(broken),
            }
            exits.push(exit);
        };
        let exits = exits.into_iter().map(Port::id).collect();
        Ok(Self { from: from.id(), to: to.id(), lid, exits, broken })
    }

    /// The same by the tables that their fabric holds.
    pub(crate) fn by_tables<'a>(from: Port<'a>, to: Port<'a>, lid: Option<Lid>) -> Self {
        let look_up = |switch: Node<'a>, lid| Ok::<_, Infallible>(switch.exit_for(lid));
        let Ok(route) = Self::follow(from, to, lid, look_up);
        route
    }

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
            Break::NotActive(id) => format!("LID {lid} is sent out of {}", inactive(port(id))),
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

/// A port that passes no packets, and why.
pub(crate) fn inactive(port: Port<'_>) -> String {
    match port.state() {
        Some(state) => format!("{port}, whose state is {state}"),
        None => format!("{port}, which has no cable"),
    }
}
