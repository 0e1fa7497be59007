//! The section `nodes`: each node with its ports, and each port with the other end of its cable.

use std::borrow::Cow;
use std::io;

use ibmad::wire::{
    Guid, Lid, MlnxExtPortInfo, NodeDescription, NodeInfo, PhysState, PortInfo, PortState, Speed,
    SwitchInfo, Width,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ids::{Id, Loading, PortRef, Saving};
use super::part::Part;
use super::values::{Hex, Kind, List, Text, Word};
use crate::Result;
use crate::model::{Fabric, GuidSource, NameMap, Node, NodeData, Port, PortData, PortId, Renumber};

/// The most bytes of a name from a map. It keeps a node's record within the limit.
const MAX_NAME: usize = 4096;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a node")]
struct NodeRecord<'a> {
    id: Text<Id>,
    /// For other readers.
    #[serde(skip_deserializing)]
    name: Cow<'a, str>,
    kind: Text<Kind>,
    guid: Text<Guid>,
    /// Only if `guid` is a stand-in.
    #[serde(skip_serializing_if = "Option::is_none")]
    guid_source: Option<Cow<'a, str>>,
    num_ports: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mapped_name: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_guid: Option<Text<Guid>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vendor_id: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device_id: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    enhanced_port0: Option<bool>,
    /// Only if `description` does not give all 64 bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    node_description: Option<Hex<NodeDescription>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    node_info: Option<Hex<NodeInfo>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    switch_info: Option<Hex<SwitchInfo>>,
    #[serde(default)]
    ports: Vec<PortRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a port")]
struct PortRecord {
    port: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    peer: Option<PortRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guid: Option<Text<Guid>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lid: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lmc: Option<u8>,
    /// The two states are for other readers: they are in the PortInfo.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    state: Option<Text<PortState>>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    phys_state: Option<Text<PhysState>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<Text<Word<Width>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speed: Option<Text<Word<Speed>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port_info: Option<Hex<PortInfo>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mlnx_ext_port_info: Option<Hex<MlnxExtPortInfo>>,
}

pub(super) fn check_names(fabric: &Fabric) -> io::Result<()> {
    for node in fabric.nodes() {
        if node.mapped_name().is_some_and(|name| name.len() > MAX_NAME) {
            return Err(io::Error::other(format!(
                "the name that the map gives {} is over the limit of {MAX_NAME} bytes",
                node.guid()
            )));
        }
    }
    Ok(())
}

pub(super) fn write(saving: &Saving) -> impl Serialize {
    List(saving.fabric.nodes().map(|node| node_record(saving, node)))
}

fn node_record<'a>(saving: &Saving, node: Node<'a>) -> NodeRecord<'a> {
    let data = node.data();
    let description = node.description().map(String::from_utf8_lossy);
    let as_text = description.as_ref().and_then(|text| NodeDescription::new(text.as_bytes()));
    let is_all_text = as_text == data.description;
    let ports = node.all_ports();
    NodeRecord {
        id: saving.id(node.id()),
        name: node.name(),
        kind: Text(Kind(data.kind)),
        guid: Text(data.guid),
        guid_source: match data.guid_source {
            GuidSource::Node => None,
            GuidSource::Port => Some("port".into()),
            GuidSource::MadeUp => Some("made-up".into()),
        },
        num_ports: data.num_ports,
        description,
        mapped_name: node.mapped_name().map(Cow::from),
        system_guid: data.system_guid.map(Text),
        vendor_id: data.vendor_id,
        device_id: data.device_id,
        enhanced_port0: data.enhanced_port0,
        node_description: if is_all_text { None } else { data.description.map(Hex) },
        node_info: data.info.map(Hex),
        switch_info: data.switch_info.map(Hex),
        ports: ports.filter_map(|port| port_record(saving, port)).collect(),
    }
}

/// `None` for a port of which nothing is known.
fn port_record(saving: &Saving, port: Port<'_>) -> Option<PortRecord> {
    let data = port.data();
    if *data == PortData::new(port.node().id(), port.number()) {
        return None;
    }
    Some(PortRecord {
        port: port.number(),
        peer: port.peer().map(|peer| saving.port(peer.id())),
        guid: if data.guid.0 == 0 { None } else { Some(Text(data.guid)) },
        lid: data.lid.map(|lid| lid.0),
        lmc: data.lmc,
        state: port.state().map(Text),
        phys_state: port.phys_state().map(Text),
        width: data.width.map(|width| Text(Word(Ok(width)))),
        speed: data.speed.map(|speed| Text(Word(Ok(speed)))),
        port_info: data.info.map(|info| Hex(info.with_m_key(0))),
        mlnx_ext_port_info: data.mlnx_info.map(Hex),
    })
}

struct Reader {
    loading: Loading,
    /// What each port says of the other end of its cable, which may come later in the file.
    peers: Vec<(PortId, PortRef)>,
    names: Vec<(Guid, String)>,
}

pub(super) fn read(section: Part) -> Result<Loading> {
    let items: Vec<_> = section.items()?.take(Fabric::MAX_NODES + 1).collect();
    if items.is_empty() {
        return Err(section.error("the list is empty"));
    }
    if items.len() > Fabric::MAX_NODES {
        return Err(section.error(Fabric::over_limit()));
    }
    let loading = Loading { fabric: Fabric::empty(), ids: FxHashMap::default() };
    let mut reader = Reader { loading, peers: Vec::new(), names: Vec::new() };
    for item in &items {
        item.take(|record| reader.node(record))?;
    }

    let Reader { mut loading, peers, names } = reader;
    if let Err(BadCable { port, message }) = connect(&mut loading, &peers) {
        // The nodes are still in the file's order.
        let port = loading.fabric.port(port);
        let item = items[port.node().id().index()];
        return Err(item.error(format!("the cable of {port}: {message}")));
    }
    loading.fabric.decode();
    let new_ids = loading.fabric.sort();
    for id in loading.ids.values_mut() {
        id.renumber(&new_ids);
    }
    loading.fabric.names = NameMap::from_iter(names).into();
    Ok(loading)
}

impl Reader {
    fn node(&mut self, record: NodeRecord) -> Result<(), String> {
        let (Text(id), Text(guid)) = (record.id, record.guid);
        let mut data = NodeData::new(record.kind.0.0, guid, record.num_ports);
        data.guid_source = match record.guid_source.as_deref() {
            None => GuidSource::Node,
            Some("port") => GuidSource::Port,
            // Whatever a later release means by its word, it is not the node's own.
            Some(_) => GuidSource::MadeUp,
        };
        if let Some(Hex(bytes)) = record.node_description {
            data.description = Some(bytes);
        } else if let Some(text) = record.description {
            let bytes = NodeDescription::new(text.as_bytes());
            data.description = Some(bytes.ok_or("the description is over 64 bytes")?);
        }
        data.system_guid = record.system_guid.map(|guid| guid.0);
        data.vendor_id = record.vendor_id;
        data.device_id = record.device_id;
        data.enhanced_port0 = record.enhanced_port0;
        data.info = record.node_info.map(|info| info.0);
        data.switch_info = record.switch_info.map(|info| info.0);
        if let Some(name) = record.mapped_name {
            self.names.push((guid, name.into()));
        }

        let node = self.loading.fabric.add_node(data).ok_or_else(Fabric::over_limit)?;
        let earlier = self.loading.ids.insert(id, node);
        if earlier.is_some() {
            return Err(format!("an earlier node has the id {id}"));
        }
        let mut is_listed = [false; 256];
        for port in record.ports {
            if is_listed[usize::from(port.port)] {
                return Err(format!("port {} is listed twice", port.port));
            }
            is_listed[usize::from(port.port)] = true;
            let id = self.loading.port(PortRef { node: record.id, port: port.port })?;
            self.port(id, port)?;
        }
        Ok(())
    }

    fn port(&mut self, id: PortId, record: PortRecord) -> Result<(), String> {
        let data = self.loading.fabric.port_mut(id);
        data.guid = record.guid.map(|guid| guid.0).unwrap_or_default();
        data.info = record.port_info.map(|info| info.0.with_m_key(0));
        data.mlnx_info = record.mlnx_ext_port_info.map(|info| info.0);
        // The attribute decides, so a later release's word for a new speed does no harm.
        if data.info.is_none() {
            let wrong = |error| format!("the rate of port {}: {error}", record.port);
            data.lid = record.lid.map(Lid);
            data.lmc = record.lmc;
            if let Some(Text(Word(width))) = record.width {
                data.width = Some(width.map_err(wrong)?);
            }
            if let Some(Text(Word(speed))) = record.speed {
                data.speed = Some(speed.map_err(wrong)?);
            }
        }
        if let Some(peer) = record.peer {
            self.peers.push((id, peer));
        }
        Ok(())
    }
}

struct BadCable {
    port: PortId,
    message: String,
}

/// Adds the cables, of which both ends must agree.
fn connect(loading: &mut Loading, peers: &[(PortId, PortRef)]) -> Result<(), BadCable> {
    let mut claims = vec![None; loading.fabric.ports.len()];
    for &(port, peer) in peers {
        let peer = loading.port(peer).map_err(|message| BadCable { port, message })?;
        claims[port.index()] = Some(peer);
    }
    for &(port, _) in peers {
        let Some(peer) = claims[port.index()] else { continue };
        if loading.fabric.port(port).number() == 0 {
            return Err(BadCable { port, message: "port 0 cannot have one".into() });
        }
        if claims[peer.index()] != Some(port) {
            let message = format!("{} does not lead back to it", loading.fabric.port(peer));
            return Err(BadCable { port, message });
        }
        loading.fabric.connect(port, peer);
    }
    Ok(())
}
