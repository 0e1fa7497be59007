//! This host's devices.

use ibfabric::format::StatLayout;
use ibfabric::ibmad::umad::{LocalDevice, LocalPort};
use ibfabric::{Explanation, Interface, Stat};
use pyo3::prelude::*;

use crate::error::detached;
use crate::list::List;
use crate::record::{Fields, Object, Record, tuple};
use crate::scanner::Source;

#[pyfunction]
pub(crate) fn stat<'py>(py: Python<'py>, source: Source) -> Object<'py> {
    let read = || source.simulator()?.map_or_else(Stat::read, |it| Ok(it.stat()));
    (&detached(py, read)?).to_object(&py.None().into_bound(py))
}

fn ports(stat: &Stat) -> impl Iterator<Item = &LocalPort> {
    stat.devices().iter().flat_map(|device| &device.ports)
}

impl Record for &Stat {
    const CLASS: &'static str = "Stat";

    fn fields(f: &mut Fields<Self>) {
        f.with("devices", |it, owner| tuple(it.devices(), owner));
        f.with("ports", |it, owner| tuple(ports(it), owner));
        f.with("interfaces", |it, owner| {
            let of = |port| it.interfaces(port).into_iter().map(move |interface| (port, interface));
            tuple(ports(it).flat_map(of), owner)
        });
        f.with("explanations", |it, owner| {
            let all: Vec<_> = ports(it).map(|port| (port, it.explain(port))).collect();
            tuple(all.iter().flat_map(|(port, own)| own.iter().map(|it| (*port, it))), owner)
        });
        f.add("unreadable", |it| List::of(it.unreadable().iter().map(ToString::to_string)));
    }

    fn text(self) -> Option<String> {
        Some(self.display(StatLayout::Explained).to_string())
    }
}

impl Record for (&LocalPort, &Interface) {
    const CLASS: &'static str = "Interface";

    fn fields(f: &mut Fields<Self>) {
        f.with("port", |(port, _), owner| port.to_object(owner));
        f.add("name", |(_, it)| it.name.as_str());
        f.add("pkey", |(_, it)| it.pkey);
        f.add("carrier", |(_, it)| it.carrier);
    }
}

impl Record for (&LocalPort, &Explanation) {
    const CLASS: &'static str = "Explanation";

    fn fields(f: &mut Fields<Self>) {
        f.with("port", |(port, _), owner| port.to_object(owner));
        f.add("code", |(_, it)| it.code);
        f.add("meaning", |(_, it)| it.meaning.as_str());
        f.add("action", |(_, it)| it.action.as_deref());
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
        f.with("ports", |it, owner| tuple(&it.ports, owner));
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
