//! Ports.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use ibmad::wire::{
    Capabilities, Guid, Lid, MlnxExtPortInfo, PhysState, PortInfo, PortState, Rate, Speed, Speeds,
    Width,
};

use super::{Fabric, Link, Node, NodeId, Unread};

/// Names a port within one [`Fabric`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PortId(NonZeroU32);

impl PortId {
    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What is known of a port. On a switch, only port 0 holds a GUID, a LID and an LMC.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PortData {
    pub(super) node: NodeId,
    pub(super) number: u8,
    pub(super) peer: Option<PortId>,
    /// Zero if unknown.
    pub(crate) guid: Guid,
    pub(crate) lid: Option<Lid>,
    pub(crate) lmc: Option<u8>,
    pub(crate) width: Option<Width>,
    pub(crate) speed: Option<Speed>,
    /// Without its M_Key.
    pub(crate) info: Option<PortInfo>,
    pub(crate) mlnx_info: Option<MlnxExtPortInfo>,
}

impl PortData {
    pub(crate) fn new(node: NodeId, number: u8) -> Self {
        Self {
            node,
            number,
            peer: None,
            guid: Guid(0),
            lid: None,
            lmc: None,
            width: None,
            speed: None,
            info: None,
            mlnx_info: None,
        }
    }
}

/// A port of a node. `None` from a method means "not collected", unless it says otherwise.
///
/// `Display` gives, for example, `leaf1 port 7`, and then its [label](Self::label) in parentheses
/// if it has one. A name that several nodes have comes with the GUID and the LID. Ports of two
/// discoveries are never equal.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    fabric: &'a Fabric,
    id: PortId,
}

impl<'a> Port<'a> {
    #[inline]
    pub(super) fn new(fabric: &'a Fabric, id: PortId) -> Self {
        Self { fabric, id }
    }

    #[inline]
    pub(crate) fn data(self) -> &'a PortData {
        &self.fabric.ports[self.id.index()]
    }

    #[inline]
    pub(crate) fn fabric(self) -> &'a Fabric {
        self.fabric
    }

    /// Its ID in its fabric.
    #[inline]
    pub fn id(self) -> PortId {
        self.id
    }

    /// The node that it belongs to.
    #[inline]
    pub fn node(self) -> Node<'a> {
        self.fabric.node(self.data().node)
    }

    /// Its number on that node.
    #[inline]
    pub fn number(self) -> u8 {
        self.data().number
    }

    /// The port that holds its addresses: port 0 on a switch, and otherwise itself.
    #[inline]
    pub fn end_port(self) -> Port<'a> {
        self.node().port(0).unwrap_or(self)
    }

    /// The first of its node's ports that has its GUID. A multi-plane adapter shows one port as
    /// several, with one GUID and one LID.
    pub(crate) fn first_plane(self) -> Port<'a> {
        let Some(guid) = self.guid() else { return self };
        self.node().end_ports().find(|other| other.guid() == Some(guid)).unwrap_or(self)
    }

    /// Whether it is known to be Active.
    pub(crate) fn is_active(self) -> bool {
        self.state() == Some(PortState::Active)
    }

    /// Whether it is Active, or its state was not recorded, as in a topology file.
    pub(crate) fn may_be_active(self) -> bool {
        self.state().is_none_or(|state| state == PortState::Active)
    }

    /// A port that waits for a subnet manager may still show the LID that it had elsewhere.
    pub(crate) fn uses_its_lid(self) -> bool {
        if self.lids().is_none() {
            false
        } else if self.number() == 0 {
            // The state of a switch's port 0 may mean nothing.
            self.node().ports().any(Port::may_be_active)
        } else {
            self.may_be_active()
        }
    }

    /// Whether it is a further plane of an earlier port.
    pub(crate) fn is_extra_plane(self) -> bool {
        let first = self.first_plane();
        !self.node().is_switch() && first != self && first.lid() == self.lid()
    }

    /// The rate by which the subnet administrator knows an end port: the sum of its planes'.
    pub(crate) fn total_nominal_gbps(self) -> Option<f64> {
        let mut gbps = self.nominal_gbps()?;
        for other in self.node().end_ports() {
            if other != self.end_port() && other.is_plane_with(self) {
                gbps += other.nominal_gbps().unwrap_or(0.0);
            }
        }
        Some(gbps)
    }

    /// Whether two ports of one adapter are planes of one port.
    pub(crate) fn is_plane_with(self, other: Port<'_>) -> bool {
        self.guid().is_some() && self.guid() == other.guid() && self.lid() == other.lid()
    }

    /// The port at the other end of its cable, if one was found.
    #[inline]
    pub fn peer(self) -> Option<Port<'a>> {
        Some(self.fabric.port(self.data().peer?))
    }

    /// Its cable, if both ends were found.
    pub fn link(self) -> Option<Link<'a>> {
        Some(Link::new(self, self.peer()?))
    }

    /// Itself, and the other end of its cable if it has one.
    pub(crate) fn with_peer(self) -> impl Iterator<Item = Port<'a>> + Clone {
        std::iter::once(self).chain(self.peer())
    }

    /// The first of its cable's ends, which stands for the cable. With no cable, itself.
    #[inline]
    pub(crate) fn first_end(self) -> Port<'a> {
        self.link().map_or(self, |link| link.ends()[0])
    }

    /// Its GUID. A switch's ports share one.
    pub fn guid(self) -> Option<Guid> {
        Some(self.end_port().data().guid).filter(|guid| guid.0 != 0)
    }

    /// Its first LID as reported, which is 0 or 65535 until a subnet manager assigns one.
    /// A switch's ports share one.
    pub fn lid(self) -> Option<Lid> {
        self.end_port().data().lid
    }

    /// It has 2 to this power LIDs.
    pub fn lmc(self) -> Option<u8> {
        self.end_port().data().lmc
    }

    /// All of its LIDs, if it has been assigned any.
    pub(crate) fn lids(self) -> Option<RangeInclusive<u16>> {
        let first = self.lid().filter(|lid| lid.is_unicast())?.0;
        let count = 1 << (self.lmc().unwrap_or(0) & 7);
        Some(first..=first + (count - 1))
    }

    /// Its logical state. A topology file does not record it.
    pub fn state(self) -> Option<PortState> {
        match self.info() {
            Some(info) => Some(info.state()),
            None => self.listed()?.state,
        }
    }

    /// Its physical state. A topology file does not record it.
    pub fn phys_state(self) -> Option<PhysState> {
        match self.info() {
            Some(info) => Some(info.phys_state()),
            None => self.listed()?.phys_state,
        }
    }

    /// Whether its link is up, or a cable was found on it.
    ///
    /// A port with link and no [`peer`](Self::peer) leads into a gap or past the hop limit.
    pub fn has_link(self) -> bool {
        self.data().peer.is_some()
            || (self.number() != 0 && self.phys_state() == Some(PhysState::LinkUp))
    }

    /// Whether it is a switch's, and is known to have no link.
    pub(crate) fn is_down_switch_port(self) -> bool {
        self.node().is_switch() && self.number() != 0 && self.state().is_some() && !self.has_link()
    }

    /// Whether something may be on it that was not seen.
    pub(crate) fn hides_something(self) -> bool {
        let gaps = &self.fabric.gaps;
        let has_gap = |what| gaps.binary_search_by_key(&what, |gap| gap.what).is_ok();
        self.peer().is_none()
            && (self.has_link()
                || has_gap(Unread::Neighbor(self.id))
                || has_gap(Unread::Port(self.id)))
    }

    /// The width of its link. `None` also if it is down.
    pub fn width(self) -> Option<Width> {
        self.data().width
    }

    /// The speed of its link. `None` also if it is down.
    pub fn speed(self) -> Option<Speed> {
        self.data().speed
    }

    /// Its width and speed. `None` also if it is down.
    pub fn rate(self) -> Option<Rate> {
        Some(Rate { width: self.width()?, speed: self.speed()? })
    }

    /// The rate by which the subnet administrator knows its link: 40 for 4xQDR, 56 for 4xFDR.
    pub(crate) fn nominal_gbps(self) -> Option<f64> {
        let Rate { width, speed } = self.rate()?;
        let lane = match speed {
            Speed::Sdr | Speed::Ddr | Speed::Qdr => speed.signal_gbps()?,
            _ => speed.data_gbps()?.round(),
        };
        Some(lane * f64::from(width.lanes()?))
    }

    /// What its [`end_port`](Self::end_port) can do.
    pub fn capabilities(self) -> Option<Capabilities> {
        Some(self.end_port().info()?.capabilities())
    }

    /// Whether its node ignores even a Get that lacks its M_Key.
    pub(crate) fn needs_m_key(self) -> bool {
        self.end_port().info().is_some_and(|info| info.m_key_protection() >= 2)
    }

    pub(super) fn speeds_supported(self) -> Option<Speeds> {
        let speeds = self.info()?.speeds_supported(self.capabilities()?);
        let fdr10 = self.data().mlnx_info.is_some_and(|info| info.fdr10_supported());
        Some(if fdr10 { speeds | Speed::Fdr10.into() } else { speeds })
    }

    /// Its PortInfo, with the M_Key zeroed.
    #[inline]
    pub fn info(self) -> Option<&'a PortInfo> {
        self.data().info.as_ref()
    }
}

impl PartialEq for Port<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.fabric.numbering == other.fabric.numbering
    }
}

impl Eq for Port<'_> {}

impl Hash for Port<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} port {}", self.node().unique_name(), self.number_and_label()))
    }
}

impl fmt::Debug for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Port({self})")
    }
}
