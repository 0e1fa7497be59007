//! Which devices can be asked in the vendor class, and sparing a model that stays silent.
//!
//! A device that wants a vendor key may ignore a request without it, and count or report that. So a
//! few devices of each model go first, and the others are asked only if one of those answers.

use std::collections::{BTreeMap, BTreeSet};

use ibmad::wire::Capabilities;
use ibmad::wire::vendor::{MELLANOX, Readable};
use ibmad::{Client, Failure};

use super::turns;
use crate::Result;
use crate::collect::counters::Contact;
use crate::collect::{Sender, Sweeper};
use crate::model::{Fabric, Facts, NoReading, Node, NodeId, Port, Unavailable};

/// How many devices of a model go first.
const PILOTS: usize = 4;
const SILENCE: Unavailable = Unavailable::Unread(NoReading::Failed(Failure::Timeout));

pub(super) struct Agents<'a> {
    pub(super) fabric: &'a Fabric,
    /// Where each device is asked, or why it is not, or no longer.
    contacts: Facts<NodeId, Contact>,
}

impl<'a> Agents<'a> {
    pub(super) fn new(
        client: &mut Client,
        sweeper: &mut Sweeper,
        fabric: &'a Fabric,
        nodes: &BTreeSet<NodeId>,
    ) -> Result<Self> {
        let (mut contacts, mut ends) = (Facts::new(), Vec::new());
        for &node in nodes {
            contacts.insert(node, Err(Unavailable::Unsupported));
            ends.extend(ends_with_agent(fabric.node(node)).map(Port::id));
        }
        for (end, contact) in sweeper.contacts(client, fabric, ends)? {
            // Any port of an adapter will do.
            let node = fabric.port(end).node().id();
            if contacts[&node].is_err() {
                contacts.insert(node, contact.map_err(Unavailable::Unread));
            }
        }
        Ok(Self { fabric, contacts })
    }

    pub(super) fn contact(&self, node: NodeId) -> Result<Contact, Unavailable> {
        self.contacts[&node]
    }

    /// Asks a device nothing more. The first reason stands.
    pub(super) fn give_up(&mut self, node: NodeId, why: Unavailable) {
        if self.contacts[&node].is_ok() {
            self.contacts.insert(node, Err(why));
        }
    }

    /// Asks some devices for something that is about no port. Progress is reported as `what`.
    pub(super) fn ask_pilots_first<R: Readable + Default>(
        &mut self,
        sender: &mut Sender,
        what: &'static str,
        nodes: &BTreeSet<NodeId>,
    ) -> Result<Facts<NodeId, R>> {
        let models = self.by_model(nodes);
        let local = self.local_node().filter(|local| nodes.contains(local));
        let pilots = models.values().flat_map(|devices| pilots_among(devices));
        let mut replies = self.ask_each(sender, what, pilots.chain(local))?;

        for devices in models.values() {
            if pilots_among(devices).all(|pilot| matches!(replies[&pilot], Err(SILENCE))) {
                for device in devices {
                    replies.remove(device);
                    self.contacts.insert(*device, Err(Unavailable::Silent));
                }
            }
        }
        let others = nodes.iter().copied().filter(|node| !replies.contains_key(node));
        let others = self.ask_each(sender, what, others)?;
        replies.extend(others);

        // The local device may be the only one of its model, or want a key as the others do.
        if let Some(local) = local
            && matches!(replies[&local], Err(SILENCE))
            && !replies
                .iter()
                .any(|(&node, reply)| reply.is_ok() && self.is_same_model(node, local))
        {
            replies.insert(local, Err(Unavailable::Silent));
            self.contacts.insert(local, Err(Unavailable::Silent));
        }
        Ok(replies)
    }

    fn ask_each<R: Readable + Default>(
        &mut self,
        sender: &mut Sender,
        what: &'static str,
        nodes: impl Iterator<Item = NodeId>,
    ) -> Result<Facts<NodeId, R>> {
        let gets: Vec<_> = nodes.map(|node| (node, R::default())).collect();
        let replies = turns::ask(sender, self, what, &gets)?;
        Ok(gets.iter().map(|&(node, _)| node).zip(replies).collect())
    }

    /// The devices that can be asked, by their device IDs. The local one does not speak for its
    /// model, as its own driver may answer without a key.
    fn by_model(&self, nodes: &BTreeSet<NodeId>) -> BTreeMap<Option<u16>, Vec<NodeId>> {
        let mut models: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &node in nodes {
            if self.contacts[&node].is_ok() && Some(node) != self.local_node() {
                models.entry(self.fabric.node(node).device_id()).or_default().push(node);
            }
        }
        models
    }

    fn local_node(&self) -> Option<NodeId> {
        Some(self.fabric.local_port()?.node().id())
    }

    fn is_same_model(&self, a: NodeId, b: NodeId) -> bool {
        self.fabric.node(a).device_id() == self.fabric.node(b).device_id()
    }
}

/// From all over the fabric, so that one broken route does not silence them all.
fn pilots_among(devices: &[NodeId]) -> impl Iterator<Item = NodeId> {
    devices.iter().copied().step_by(devices.len().div_ceil(PILOTS))
}

/// The class's number is any vendor's to use, so it is sent only to Mellanox's devices. A port
/// whose PortInfo is not known has no LID either, and fails for that.
fn ends_with_agent(node: Node<'_>) -> impl Iterator<Item = Port<'_>> {
    let is_mellanox = node.vendor_id() == Some(MELLANOX) && !node.is_aggregator();
    node.end_ports().filter(move |end| {
        is_mellanox && end.capabilities().is_none_or(|has| has.contains(Capabilities::VENDOR_CLASS))
    })
}
