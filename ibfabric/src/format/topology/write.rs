//! Writing a topology file.

use std::fmt::{self, Display, Formatter};
use std::time::SystemTime;

use ibmad::wire::NodeKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::format::lazy::lazy;
use crate::format::stock::{Heading, Name, PortSpeed, PortWidth, keyword};
use crate::model::{Fabric, Gap, Known, Node, NodeId, Port};

/// The fabric as `ibnetdiscover` prints it. [`Fabric::load`] and ibsim read it.
pub fn topology(fabric: &Fabric) -> impl Display {
    lazy(move |f| {
        let writer = Writer::new(fabric);
        writer.header(f)?;
        for node in fabric.nodes() {
            writer.node(f, node)?;
        }
        Ok(())
    })
}

struct Writer<'a> {
    fabric: &'a Fabric,
    /// A number for each node whose GUID an earlier one has, which keeps their IDs apart.
    duplicates: FxHashMap<NodeId, usize>,
}

impl<'a> Writer<'a> {
    fn new(fabric: &'a Fabric) -> Self {
        let mut seen = FxHashSet::default();
        let mut duplicates = FxHashMap::default();
        for node in fabric.nodes() {
            let is_first = seen.insert(node.guid());
            if !is_first {
                // From 2, since the first has no number.
                duplicates.insert(node.id(), duplicates.len() + 2);
            }
        }
        Self { fabric, duplicates }
    }

    /// What the file knows a node by, such as `"S-0002c90300100000"`.
    fn id(&self, f: &mut Formatter<'_>, node: Node<'_>) -> fmt::Result {
        let letter = match node.kind() {
            NodeKind::Switch => 'S',
            NodeKind::Router => 'R',
            _ => 'H',
        };
        // A reader must not take a stand-in for the node's GUID.
        let mark = if node.is_guid_known() { "" } else { "unknown-" };
        let guid = node.guid().0;
        match self.duplicates.get(&node.id()) {
            Some(number) => write!(f, "\"{letter}-{mark}{guid:016x}-{number}\""),
            None => write!(f, "\"{letter}-{mark}{guid:016x}\""),
        }
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let origin = self.fabric.origin();
        let time = origin.time.unwrap_or_else(SystemTime::now);
        writeln!(f, "#\n# Topology file: generated on {}\n#", local_time(time))?;
        if let Some(port) = self.fabric.local_port().filter(|&port| self.can_start_from(port)) {
            let node = port.node().guid().0;
            let port = Known(port.guid().map(|guid| format!("{:016x}", guid.0)));
            writeln!(f, "# Initiated from node {node:016x} port {port}")?;
        }

        // The stock tools take the rest for comments.
        if let Some(hops) = origin.max_hops {
            writeln!(f, "# Hop limit: {hops}")?;
        }
        for gap in self.fabric.gaps() {
            self.gap(f, gap)?;
        }
        for message in self.fabric.unknown_gaps() {
            writeln!(f, "# Incomplete: {message}")?;
        }
        Ok(())
    }

    /// A header that names a node, or a port, that has no line would look like a cut.
    fn can_start_from(&self, port: Port<'_>) -> bool {
        let node = port.node();
        let has_excuse = !self.fabric.gaps().is_empty() || self.fabric.origin().max_hops.is_some();
        node.is_guid_known() && (node.is_switch() || node.peers().next().is_some() || has_excuse)
    }

    fn gap(&self, f: &mut Formatter<'_>, gap: &Gap) -> fmt::Result {
        let (node, port) = gap.what.place(self.fabric);
        f.write_str("# Gap: ")?;
        self.id(f, self.fabric.node(node))?;
        if let Some(port) = port {
            write!(f, "[{}]", self.fabric.port(port).number())?;
        }
        writeln!(f, " {} {} {}", gap.what.attribute(), gap.cause.code(), gap.route)
    }

    fn node(&self, f: &mut Formatter<'_>, node: Node<'_>) -> fmt::Result {
        writeln!(f)?;
        preamble(f, node)?;
        write!(f, "{}\t{} ", keyword(node), node.num_ports())?;
        self.id(f, node)?;
        writeln!(f, "\t\t# {}", Heading(node))?;
        for port in node.ports() {
            if let Some(peer) = port.peer() {
                self.port(f, port, peer)?;
            }
        }
        Ok(())
    }

    /// A switch's ports have no addresses of their own, so only other ports show any here.
    fn port(&self, f: &mut Formatter<'_>, port: Port<'_>, peer: Port<'_>) -> fmt::Result {
        let is_switch = port.node().is_switch();
        write!(f, "[{}]", port.number())?;
        if !is_switch && let Some(guid) = own_guid(port) {
            write!(f, "({guid:x}) ")?;
        }

        f.write_str("\t")?;
        self.id(f, peer.node())?;
        write!(f, "[{}]", peer.number())?;
        if !peer.node().is_switch()
            && let Some(guid) = own_guid(peer)
        {
            // The stock tool has this space only on a cable that meets no switch.
            let space = if is_switch { "" } else { " " };
            write!(f, "{space}({guid:x}) ")?;
        }

        f.write_str("\t\t# ")?;
        if !is_switch {
            write!(f, "lid {} lmc {} ", Known(port.lid()), Known(port.lmc()))?;
        }
        let (name, lid) = (Name(peer.node()), Known(peer.lid()));
        writeln!(f, "\"{name}\" lid {lid} {}{}", PortWidth(port), PortSpeed(port))
    }
}

/// The lines before a node's own. One whose value was not collected is left out.
fn preamble(f: &mut Formatter<'_>, node: Node<'_>) -> fmt::Result {
    if let Some(vendor) = node.vendor_id() {
        writeln!(f, "vendid={vendor:#x}")?;
    }
    if let Some(device) = node.device_id() {
        writeln!(f, "devid={device:#x}")?;
    }
    if let Some(system) = node.system_guid() {
        writeln!(f, "sysimgguid={:#x}", system.0)?;
    }
    let guid = node.guid().0;
    if !node.is_guid_known() {
        Ok(())
    } else if let Some(port0) = node.port(0) {
        match own_guid(port0) {
            Some(port) => writeln!(f, "switchguid={guid:#x}({port:x})"),
            None => writeln!(f, "switchguid={guid:#x}"),
        }
    } else if node.kind() == NodeKind::Router {
        writeln!(f, "rtguid={guid:#x}")
    } else {
        writeln!(f, "caguid={guid:#x}")
    }
}

/// A port's GUID, unless the simulator derived it from a node's that is made up.
fn own_guid(port: Port<'_>) -> Option<u64> {
    if port.node().is_guid_made_up() { None } else { Some(port.guid()?.0) }
}

/// As C's `ctime` gives it.
fn local_time(time: SystemTime) -> String {
    match jiff::ZonedDateTime::try_from(time) {
        Ok(time) => time.strftime("%a %b %e %H:%M:%S %Y").to_string(),
        Err(_) => "?".into(),
    }
}
