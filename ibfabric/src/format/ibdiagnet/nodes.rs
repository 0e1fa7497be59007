//! The nodes and their cables, the switches' settings, the subnet managers and the ports' labels.

use ibmad::wire::{Capabilities, Guid, NodeKind};
use rustc_hash::FxHashMap;

use super::fields::{self, Columns};
use super::table::{Column, Row, Table};
use crate::error::Result;
use crate::format::name_map::LongNames;
use crate::model::{Cause, Fabric, Gap, Managers, Node, NodeData, NodeId, Port, PortData};

pub(super) struct Draft {
    pub(super) fabric: Fabric,
    pub(super) names: LongNames,
    by_guid: FxHashMap<Guid, NodeId>,
}

/// The two columns by which a section names a port.
#[derive(Clone, Copy)]
pub(super) struct Place {
    node: Column,
    port: Column,
}

impl Place {
    pub(super) fn of(table: &Table<'_>) -> Result<Self> {
        let node = table.required(&["NodeGUID"])?;
        Ok(Self { node, port: table.required(&["PortNum", "PortNumber"])? })
    }
}

impl Draft {
    pub(super) fn of_nodes(table: &Table<'_>) -> Result<Self> {
        let guid = table.required(&["NodeGUID"])?;
        let kind = table.required(&["NodeType"])?;
        let num_ports = table.required(&["NumPorts"])?;
        let description = table.column(&["NodeDesc"]);
        let (vendor, device) = (table.column(&["VendorID"]), table.column(&["DeviceID"]));
        let columns = Columns::of(table, fields::NODE_INFO);

        let (names, by_guid) = Default::default();
        let mut draft = Self { fabric: Fabric::empty(), names, by_guid };
        table.each_row_with_text(description, |row| {
            let guid = Guid(row.needed(guid)?);
            let info = columns.read(&row)?;
            if matches!(info.kind(), NodeKind::Unknown(_)) {
                return Err(kind.is_wrong());
            }
            if !(1..=254).contains(&info.num_ports()) {
                return Err(num_ports.is_wrong());
            }
            let mut node = NodeData::from(info);
            (node.vendor_id, node.device_id) = (row.number(vendor)?, row.number(device)?);

            let id = draft.fabric.add_node(node).ok_or_else(Fabric::over_limit)?;
            if draft.by_guid.insert(guid, id).is_some() {
                return Err("an earlier row has this NodeGUID".into());
            }
            if description.is_present() {
                draft.names.describe(&mut draft.fabric, id, &row.text(description));
            }
            if let Some(port0) = draft.fabric.node(id).port(0) {
                draft.fabric.port_mut(port0.id()).guid = info.port_guid();
            }
            Ok(())
        })?;
        table.require_rows()?;
        Ok(draft)
    }

    pub(super) fn node(&self, row: &Row<'_, '_>, column: Column) -> Result<Node<'_>, String> {
        match self.by_guid.get(&Guid(row.needed(column)?)) {
            Some(&id) => Ok(self.fabric.node(id)),
            None => Err("the row is about a node that NODES lacks".into()),
        }
    }

    pub(super) fn port(&self, row: &Row<'_, '_>, place: Place) -> Result<Port<'_>, String> {
        let node = self.node(row, place.node)?;
        let port = node.port(row.needed(place.port)?);
        port.ok_or_else(|| format!("the row is about a port that {node} lacks"))
    }

    pub(super) fn add_links(&mut self, table: &Table<'_>) -> Result<()> {
        let place = |node, port| -> Result<Place> {
            Ok(Place { node: table.required(&[node])?, port: table.required(&[port])? })
        };
        let (near, far) = (place("NodeGuid1", "PortNum1")?, place("NodeGuid2", "PortNum2")?);
        table.each_row(|row| {
            let (a, b) = (self.port(&row, near)?, self.port(&row, far)?);
            if a.number() == 0 || b.number() == 0 {
                return Err("port 0 cannot have a cable".into());
            }
            let (a, b) = (a.id(), b.id());
            self.fabric.try_connect(a, b)
        })?;

        // An adapter's other port may be up in another subnet, whose LIDs are not this one's.
        let adapters =
            self.fabric.nodes().filter(|it| !it.is_switch() && it.peers().next().is_some());
        let elsewhere = adapters.flat_map(Node::ports).filter(|port| port.peer().is_none());
        for id in Vec::from_iter(elsewhere.map(Port::id)) {
            let port = self.fabric.port(id);
            *self.fabric.port_mut(id) = PortData::new(port.node().id(), port.number());
            self.fabric.sections.states.remove(&id);
        }

        let ports = self.fabric.switches().flat_map(Node::ports);
        let silent = ports.filter(|port| port.has_link() && port.peer().is_none());
        self.fabric.gaps = silent.map(|port| Gap::without_peer(port.id())).collect();
        Ok(())
    }

    pub(super) fn add_switches(&mut self, table: &Table<'_>) -> Result<()> {
        let guid = table.required(&["NodeGUID"])?;
        let capacity = table.column(&["LinearFDBCap"]);
        let enhanced = table.column(&["ENP0"]);
        let top = table.column(&["LinearFDBTop"]);
        let columns = Columns::of(table, fields::SWITCH_INFO);
        table.each_row(|row| {
            let node = self.node(&row, guid)?;
            if !node.is_switch() {
                return Ok(());
            }
            let node = self.fabric.node_mut(node.id());
            node.enhanced_port0 = row.number::<u8>(enhanced)?.map(|flag| flag != 0);
            // A zero in any of these would be taken for a fact.
            if row.has_values(&[capacity, top, enhanced])? {
                node.switch_info = Some(columns.read(&row)?);
            }
            Ok(())
        })
    }

    pub(super) fn add_managers(&mut self, table: &Table<'_>) -> Result<()> {
        let mut managers = Managers::new();
        for port in self.fabric.end_ports() {
            let has_sm = port.capabilities().is_some_and(|it| it.contains(Capabilities::IS_SM));
            if has_sm && !port.is_extra_plane() {
                managers.insert(port.id(), Err(Cause::NotInFile));
            }
        }
        // An empty section says that there is none only if the ports agree. Otherwise ibdiagnet
        // was told to skip them.
        let are_all_known = self.fabric.end_ports().all(|port| port.capabilities().is_some());
        if table.is_empty() && !(managers.is_empty() && are_all_known) {
            return Ok(());
        }

        let (place, state) = (Place::of(table)?, table.column(&["SmState"]));
        let columns = Columns::of(table, fields::SM_INFO);
        table.each_row(|row| {
            let port = self.port(&row, place)?.end_port().first_plane();
            let info = columns.read(&row)?;
            let answer = if row.has_values(&[state])? { Ok(info) } else { Err(Cause::NotInFile) };
            managers.insert(port.id(), answer);
            Ok(())
        })?;
        self.fabric.sections.managers = Some(managers);
        Ok(())
    }

    pub(super) fn add_labels(&mut self, table: &Table<'_>) -> Result<()> {
        let (place, label) = (Place::of(table)?, table.required(&["Label"])?);
        table.each_row_with_text(label, |row| {
            let text = row.text(label);
            // What an adapter's port has there is a PCI address, which no panel shows.
            if let Ok(port) = self.port(&row, place)
                && port.node().is_switch()
                && *text != *b"N/A"
            {
                let (id, number) = (port.id(), port.number());
                self.fabric.sections.labels.add(id, number, &String::from_utf8_lossy(&text));
            }
            Ok(())
        })
    }
}
