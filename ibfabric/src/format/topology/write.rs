//! Writing a topology file.

use std::fmt::{self, Display};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::format::listings::{heading, keyword};
use crate::format::stock::{self, Lazy, known};
use crate::{Fabric, Node, NodeId, NodeKind, Port};

/// The fabric as `ibnetdiscover` prints it. [`Fabric::load`] and ibsim read it.
pub fn topology(fabric: &Fabric) -> impl Display {
    Lazy(move |f: &mut fmt::Formatter<'_>| {
        let mut seen = FxHashSet::default();
        let repeats = fabric.nodes().filter(|node| !seen.insert(node.guid()));
        let writer = Writer { fabric, twins: repeats.map(Node::id).zip(2..).collect() };
        writer.header(f)?;
        fabric.nodes().try_for_each(|node| writer.node(node, f))
    })
}

struct Writer<'a> {
    fabric: &'a Fabric,
    /// A number for each node whose GUID an earlier one has, which keeps their IDs apart.
    twins: FxHashMap<NodeId, usize>,
}

impl Writer<'_> {
    fn id(&self, node: Node<'_>) -> impl Display {
        let (guid, twin) = (node.guid().0, self.twins.get(&node.id()).copied());
        let letter = match node.kind() {
            NodeKind::Switch => 'S',
            NodeKind::Router => 'R',
            _ => 'H',
        };
        Lazy(move |f: &mut fmt::Formatter<'_>| match twin {
            None => write!(f, "\"{letter}-{guid:016x}\""),
            Some(twin) => write!(f, "\"{letter}-{guid:016x}-{twin}\""),
        })
    }

    fn header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fabric, origin) = (self.fabric, self.fabric.origin());
        let time = jiff::ZonedDateTime::try_from(origin.time.unwrap_or_else(SystemTime::now));
        let time = time.ok().map(|time| time.strftime("%a %b %e %H:%M:%S %Y"));
        writeln!(f, "#\n# Topology file: generated on {}\n#", known(time))?;
        if let Some(port) = fabric.local_port() {
            let (node, port) = (port.node().guid().0, stock::guid(port).0);
            writeln!(f, "# Initiated from node {node:016x} port {port:016x}")?;
        }
        if let Some(hops) = origin.max_hops {
            writeln!(f, "# Hop limit: {hops}")?;
        }
        for gap in fabric.gaps() {
            let (node, port) = gap.what.place(fabric);
            write!(f, "# Gap: {}", self.id(fabric.node(node)))?;
            if let Some(port) = port {
                write!(f, "[{}]", fabric.port(port).number())?;
            }
            writeln!(f, " {} {} {}", gap.what.attribute(), gap.cause.code(), gap.route)?;
        }
        Ok(())
    }

    fn node(&self, node: Node<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        let numbers = [
            ("vendid", node.vendor_id().map(u64::from)),
            ("devid", node.device_id().map(u64::from)),
            ("sysimgguid", node.system_guid().map(|guid| guid.0)),
        ];
        for (key, value) in numbers {
            value.map_or(Ok(()), |value| writeln!(f, "{key}={value:#x}"))?;
        }
        let guid = node.guid().0;
        match (node.port(0), node.kind()) {
            (Some(port), _) => writeln!(f, "switchguid={guid:#x}({:x})", stock::guid(port).0)?,
            (_, NodeKind::Router) => writeln!(f, "rtguid={guid:#x}")?,
            _ => writeln!(f, "caguid={guid:#x}")?,
        }
        let (keyword, ports) = (keyword(node), node.num_ports());
        writeln!(f, "{keyword}\t{ports} {}\t\t# {}", self.id(node), heading(node))?;
        node.ports()
            .try_for_each(|port| port.peer().map_or(Ok(()), |peer| self.port(port, peer, f)))
    }

    fn port(&self, port: Port<'_>, peer: Port<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_switch = port.node().is_switch();
        write!(f, "[{}]", port.number())?;
        if !is_switch {
            write!(f, "({:x}) ", stock::guid(port).0)?;
        }
        write!(f, "\t{}[{}]", self.id(peer.node()), peer.number())?;
        if !peer.node().is_switch() {
            write!(f, "{}({:x}) ", if is_switch { "" } else { " " }, stock::guid(peer).0)?;
        }
        f.write_str("\t\t# ")?;
        if !is_switch {
            write!(f, "lid {} lmc {} ", known(port.lid()), known(port.lmc()))?;
        }
        let (width, speed) = stock::width_and_speed(port);
        writeln!(f, "\"{}\" lid {} {width}{speed}", stock::name(peer.node()), known(peer.lid()))
    }
}
