//! The arguments of an inventory, and the fields of its devices, cables and links.

use ibfabric::{Inventory, InventoryOptions, Module, Node, Port, Unavailable};
use pyo3::prelude::*;

use crate::error::parse;
use crate::list::List;
use crate::record::{Fields, Object, Owner, Record};
use crate::rows::Rows;
use crate::value::{Columns, Value};

/// What to list.
#[derive(FromPyObject)]
pub(crate) struct Listing {
    node: Option<String>,
    hosts: Option<String>,
    serial: Option<String>,
    devices: bool,
    cables: bool,
    links: bool,
}

impl Listing {
    pub(crate) fn into_options(self) -> PyResult<InventoryOptions> {
        let mut options =
            InventoryOptions::default().devices(self.devices).cables(self.cables).links(self.links);
        if let Some(node) = self.node {
            options = options.node(node);
        }
        if let Some(hosts) = &self.hosts {
            options = options.hosts(parse(hosts)?);
        }
        if let Some(serial) = self.serial {
            options = options.serial(serial);
        }
        Ok(options)
    }
}

impl Record for &Inventory {
    const CLASS: &'static str = "Inventory";

    fn fields(f: &mut Fields<Self>) {
        f.object("devices", |it, owner| devices(it).into_table(owner));
        f.object("cables", |it, owner| cables(it).into_table(owner));
        f.object("links", |it, owner| links(it).into_table(owner));
        f.add("remarks", |it| List::of(it.remarks().iter().map(String::as_str)));
        f.add("complete", Inventory::is_complete);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

fn devices(inventory: &Inventory) -> Rows {
    let (fabric, ids) =
        (inventory.fabric().clone(), Vec::from_iter(inventory.devices().map(Node::id)));
    Rows::new("Devices", ids.len(), move |sink| sink.take(|row| DeviceRow(fabric.node(ids[row]))))
}

fn cables(inventory: &Inventory) -> Rows {
    let (fabric, ids) =
        (inventory.fabric().clone(), Vec::from_iter(inventory.cables().map(Port::id)));
    Rows::new("Cables", ids.len(), move |sink| sink.take(|row| CableRow(fabric.port(ids[row]))))
}

fn links(inventory: &Inventory) -> Rows {
    let (fabric, ids) =
        (inventory.fabric().clone(), Vec::from_iter(inventory.links().map(Port::id)));
    Rows::new("Links", ids.len(), move |sink| sink.take(|row| LinkRow(fabric.port(ids[row]))))
}

fn why<T>(fact: Result<T, Unavailable>) -> Option<String> {
    fact.err().map(Unavailable::code)
}

#[derive(Clone, Copy)]
struct DeviceRow<'a>(Node<'a>);

impl Record for DeviceRow<'_> {
    const CLASS: &'static str = "Device";

    fn fields(f: &mut Fields<Self>) {
        f.add("node", |it| it.0);
        f.add("model", |it| it.0.model());
        f.add("psid", |it| it.0.firmware().ok()?.psid.as_deref());
        f.add("firmware", |it| it.0.firmware().ok()?.version);
        f.add("uptime_seconds", |it| it.0.firmware().ok()?.uptime_seconds);
        f.add("firmware_unavailable", |it| why(it.0.firmware()));
        f.add("celsius", |it| it.0.temperature().ok());
        f.add("celsius_unavailable", |it| why(it.0.temperature()));
    }
}

#[derive(Clone, Copy)]
struct CableRow<'a>(Port<'a>);

impl Record for CableRow<'_> {
    const CLASS: &'static str = "Cable";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |it| it.0);
        f.add("peer", |it| it.0.peer());
        f.add("module", |it| it.0.module().ok()?);
        f.add("module_unavailable", |it| why(it.0.module()));
        f.add("peer_module", |it| it.0.peer()?.module().ok()?);
        f.add("peer_module_unavailable", |it| why(it.0.peer()?.module()));
    }
}

/// `None` is a row of nulls.
#[derive(Clone, Copy)]
struct ModuleRow<'a>(Option<&'a Module>);

impl Record for ModuleRow<'_> {
    const CLASS: &'static str = "Module";

    fn fields(f: &mut Fields<Self>) {
        f.add("vendor", |it| it.0?.vendor.as_deref());
        f.add("part_number", |it| it.0?.part_number.as_deref());
        f.add("serial_number", |it| it.0?.serial_number.as_deref());
        f.add("cable_type", |it| it.0?.cable_type.as_deref());
        f.add("form_factor", |it| it.0?.form_factor.as_deref());
        f.add("length_metres", |it| it.0?.length_metres);
        f.add("celsius", |it| it.0?.celsius);
        f.add("celsius_low", |it| Some(it.0?.celsius_limits?.low));
        f.add("celsius_high", |it| Some(it.0?.celsius_limits?.high));
        f.add("rx_dbm", |it| Some(List::of(it.0?.rx_dbm.clone())));
        f.add("rx_low", |it| Some(it.0?.rx_limits?.low));
        f.add("rx_high", |it| Some(it.0?.rx_limits?.high));
        f.add("tx_dbm", |it| Some(List::of(it.0?.tx_dbm.clone())));
        f.add("tx_low", |it| Some(it.0?.tx_limits?.low));
        f.add("tx_high", |it| Some(it.0?.tx_limits?.high));
    }
}

/// In a table, a module is a column for each of its fields, after the name that it has there.
impl Value for &Module {
    fn object<'py>(self, owner: &Owner<'py>) -> Object<'py> {
        ModuleRow(Some(self)).to_object(owner)
    }

    fn columns(name: &str, values: impl Iterator<Item = Option<Self>>, out: &mut Columns) {
        let (records, mut columns) = (Vec::from_iter(values.map(ModuleRow)), Columns::new());
        ModuleRow::fields(&mut Fields::Table { records: &records, columns: &mut columns });
        out.extend(columns.into_iter().map(|(field, column)| (format!("{name}_{field}"), column)));
    }
}

#[derive(Clone, Copy)]
struct LinkRow<'a>(Port<'a>);

impl Record for LinkRow<'_> {
    const CLASS: &'static str = "LinkEnd";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |it| it.0);
        f.add("peer", |it| it.0.peer());
        f.column("rate", |it| it.0.rate());
        f.add("fec", |it| it.0.fec().ok());
        f.add("fec_unavailable", |it| why(it.0.fec()));
        f.add("raw_ber", |it| it.0.bit_errors().ok()?.raw_ber);
        f.add("effective_ber", |it| it.0.bit_errors().ok()?.effective_ber);
        f.add("symbol_ber", |it| it.0.bit_errors().ok()?.symbol_ber);
        f.add("effective_errors", |it| it.0.bit_errors().ok()?.effective_errors);
        f.add("symbol_errors", |it| it.0.bit_errors().ok()?.symbol_errors);
        f.add("seconds", |it| Some(it.0.bit_errors().ok()?.seconds));
        f.add("bit_errors_unavailable", |it| why(it.0.bit_errors()));
        f.add("last_down", |it| it.0.last_down().ok()?.local);
        f.add("remote_last_down", |it| it.0.last_down().ok()?.remote);
        f.add("last_down_unavailable", |it| why(it.0.last_down()));
    }
}
