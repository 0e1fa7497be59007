//! This host's devices.

use ibfabric::format::StatLayout;
use ibfabric::ibmad::umad::{LocalDevice, LocalPort};
use ibfabric::{Explanation, Interface, Stat};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::detached;
use crate::list::List;
use crate::options::Source;
use crate::record::{Fields, Object, Owner, Record, none, tuple};

#[pyfunction]
pub(crate) fn stat<'py>(py: Python<'py>, source: Source) -> Object<'py> {
    let stat = detached(py, || match source.simulator()? {
        Some(simulator) => Ok(simulator.stat()),
        None => Stat::read(),
    })?;
    stat.to_object(&none(py))
}

fn ports(stat: &Stat) -> impl Iterator<Item = &LocalPort> {
    stat.devices().iter().flat_map(|device| &device.ports)
}

fn interfaces<'py>(stat: &Stat, owner: &Owner<'py>) -> Object<'py> {
    let mut records = Vec::new();
    for port in ports(stat) {
        for interface in stat.interfaces(port) {
            records.push(PortInterface { port, interface });
        }
    }
    tuple(records, owner)
}

fn explanations<'py>(stat: &Stat, owner: &Owner<'py>) -> Object<'py> {
    let mut objects = Vec::new();
    for port in ports(stat) {
        for explanation in &stat.explain(port) {
            objects.push(PortExplanation { port, explanation }.to_object(owner)?);
        }
    }
    Ok(PyTuple::new(owner.py(), objects)?.into_any())
}

impl Record for &Stat {
    const CLASS: &'static str = "Stat";

    fn fields(f: &mut Fields<Self>) {
        f.object("devices", |it, owner| tuple(it.devices(), owner));
        f.object("ports", |it, owner| tuple(ports(it), owner));
        f.object("interfaces", interfaces);
        f.object("explanations", explanations);
        f.add("unreadable", |it| List::of(it.unreadable().iter().map(ToString::to_string)));
    }

    fn text(self) -> Option<String> {
        Some(self.display(StatLayout::Explained).to_string())
    }
}

#[derive(Clone, Copy)]
struct PortInterface<'a> {
    port: &'a LocalPort,
    interface: &'a Interface,
}

impl Record for PortInterface<'_> {
    const CLASS: &'static str = "Interface";

    fn fields(f: &mut Fields<Self>) {
        f.object("port", |it, owner| it.port.to_object(owner));
        f.add("name", |it| it.interface.name.as_str());
        f.add("pkey", |it| it.interface.pkey);
        f.add("carrier", |it| it.interface.carrier);
    }
}

#[derive(Clone, Copy)]
struct PortExplanation<'a> {
    port: &'a LocalPort,
    explanation: &'a Explanation,
}

impl Record for PortExplanation<'_> {
    const CLASS: &'static str = "Explanation";

    fn fields(f: &mut Fields<Self>) {
        f.object("port", |it, owner| it.port.to_object(owner));
        f.add("code", |it| it.explanation.code);
        f.add("meaning", |it| it.explanation.meaning.as_str());
        f.add("action", |it| it.explanation.action.as_deref());
    }
}

impl Record for &LocalDevice {
    const CLASS: &'static str = "LocalDevice";

    fn fields(f: &mut Fields<Self>) {
        f.add("name", |it| it.name.as_str());
        f.add("kind", |it| it.kind);
        f.add("model", |it| it.model.as_str());
        f.add("firmware", |it| it.firmware.as_str());
        f.add("hardware", |it| it.hardware.as_str());
        f.add("node_guid", |it| it.node_guid);
        f.add("system_guid", |it| it.system_guid);
        f.object("ports", |it, owner| tuple(&it.ports, owner));
    }

    fn text(self) -> Option<String> {
        Some(self.name.clone())
    }
}

impl Record for &LocalPort {
    const CLASS: &'static str = "LocalPort";

    fn fields(f: &mut Fields<Self>) {
        f.add("device", |it| it.device.as_str());
        f.add("number", |it| it.number);
        f.add("link_layer", |it| it.link_layer.as_str());
        f.add("state", |it| it.state);
        f.add("phys_state", |it| it.phys_state);
        f.add("rate_gbps", |it| it.rate_gbps);
        f.add("guid", |it| it.gid.guid());
        f.add("gid", |it| it.gid);
        f.add("lid", |it| it.lid);
        f.add("lmc", |it| it.lmc);
        f.add("sm_lid", |it| it.sm_lid);
        f.add("sm_sl", |it| it.sm_sl);
        f.add("capabilities", |it| it.capabilities.bits());
        f.add("pkeys", |it| List::of(it.pkeys.iter().copied()));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}
