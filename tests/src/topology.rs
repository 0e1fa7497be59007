//! Topology files for ibsim, written without any of the product's code.

use std::collections::BTreeMap;
use std::fmt;

/// A fabric to build. `Display` writes it in `ibnetdiscover`'s format.
///
/// Each switch, and each port of another node, gets the next LID from 1 up.
///
/// ```
/// let mut fabric = rigs::Topology::default();
/// let (switch, host) = (fabric.switch("leaf", 8), fabric.ca("host", 2));
/// fabric.cable((host, 1), (switch, 5), "1xEDR");
/// assert_eq!(fabric.lid(host, 2), 3);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Topology {
    nodes: Vec<Entry>,
    lids: u16,
}

/// A node of a [`Topology`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Switch,
    Ca,
    Router,
}

#[derive(Clone, Debug)]
struct Entry {
    kind: Kind,
    name: String,
    guid: u64,
    device_id: u16,
    first_lid: u16,
    ports: u8,
    cables: BTreeMap<u8, (Node, u8, &'static str)>,
}

impl Topology {
    /// Adds a switch.
    pub fn switch(&mut self, name: &str, ports: u8) -> Node {
        self.add(Kind::Switch, name, ports)
    }

    /// Adds a channel adapter. Programs on it use its port 1.
    pub fn ca(&mut self, name: &str, ports: u8) -> Node {
        self.add(Kind::Ca, name, ports)
    }

    /// Adds a router. ibsim ignores the LIDs and rates in a router's lines.
    pub fn router(&mut self, name: &str, ports: u8) -> Node {
        self.add(Kind::Router, name, ports)
    }

    fn add(&mut self, kind: Kind, name: &str, ports: u8) -> Node {
        let is_switch = kind == Kind::Switch;
        self.nodes.push(Entry {
            kind,
            name: name.into(),
            guid: 0x0002_c903_0000_0000 + 0x100 * (self.nodes.len() as u64 + 1),
            // Quantum and ConnectX-6.
            device_id: if is_switch { 0xd2f0 } else { 0x101b },
            first_lid: self.lids + 1,
            ports,
            cables: BTreeMap::new(),
        });
        self.lids += if is_switch { 1 } else { u16::from(ports) };
        assert!(self.lids < 0xc000, "more than a subnet");
        Node(self.nodes.len() - 1)
    }

    /// Joins two ports at a rate such as `4xHDR`. ibsim knows no speed above HDR.
    pub fn cable(&mut self, a: (Node, u8), b: (Node, u8), rate: &'static str) -> &mut Self {
        for ((node, port), (peer, peer_port)) in [(a, b), (b, a)] {
            let node = &mut self.nodes[node.0];
            assert!((1..=node.ports).contains(&port), "{} has no port {port}", node.name);
            let earlier = node.cables.insert(port, (peer, peer_port, rate));
            assert!(earlier.is_none(), "port {port} of {} has a cable", node.name);
        }
        self
    }

    /// Makes a node another model.
    pub fn device_id(&mut self, node: Node, id: u16) -> &mut Self {
        self.nodes[node.0].device_id = id;
        self
    }

    /// The first node with this name.
    pub fn node(&self, name: &str) -> Node {
        Node(self.nodes.iter().position(|node| node.name == name).expect("no such node"))
    }

    /// A node's GUID. That of an end port is higher by the port's number.
    pub fn guid(&self, node: Node) -> u64 {
        self.nodes[node.0].guid
    }

    /// A port's LID, which OpenSM keeps. A switch has one for all its ports.
    pub fn lid(&self, node: Node, port: u8) -> u16 {
        self.nodes[node.0].lid(port)
    }
}

impl Entry {
    fn lid(&self, port: u8) -> u16 {
        self.first_lid + if self.kind == Kind::Switch { 0 } else { u16::from(port) - 1 }
    }

    fn id(&self) -> String {
        format!("\"{}-{:016x}\"", ["S", "H", "R"][self.kind as usize], self.guid)
    }

    fn port(&self, port: u8) -> String {
        match self.kind {
            Kind::Switch => format!("[{port}]"),
            _ => format!("[{port}]({:x}) ", self.guid + u64::from(port)),
        }
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for node in &self.nodes {
            let (Entry { name, guid, device_id, first_lid, ports, .. }, id) = (node, node.id());
            writeln!(f, "\nvendid=0x2c9\ndevid={device_id:#x}\nsysimgguid={guid:#x}")?;
            match node.kind {
                Kind::Switch => writeln!(
                    f,
                    "switchguid={guid:#x}({guid:x})\n\
                     Switch\t{ports} {id}\t\t# \"{name}\" enhanced port 0 lid {first_lid} lmc 0"
                ),
                Kind::Ca => writeln!(f, "caguid={guid:#x}\nCa\t{ports} {id}\t\t# \"{name}\""),
                Kind::Router => writeln!(f, "rtguid={guid:#x}\nRt\t{ports} {id}\t\t# \"{name}\""),
            }?;
            for (&port, &(peer, peer_port, rate)) in &node.cables {
                let peer = &self.nodes[peer.0];
                write!(f, "{}\t{}{}\t\t# ", node.port(port), peer.id(), peer.port(peer_port))?;
                if node.kind != Kind::Switch {
                    write!(f, "lid {} lmc 0 ", node.lid(port))?;
                }
                writeln!(f, "\"{}\" lid {} {rate}", peer.name, peer.lid(peer_port))?;
            }
        }
        Ok(())
    }
}
