//! The fields of nodes, ports, cables and gaps, and of this host's devices.

use ibfabric::ibmad::umad::{LocalDevice, LocalPort};
use ibfabric::{Fabric, Gap, Link, Node, Port};
use pyo3::prelude::*;

use crate::record::{Fields, Record, tuple};

impl Record for Node<'_> {
    const CLASS: &'static str = "Node";

    fn fields(f: &mut Fields<Self>) {
        f.add("name", Node::name);
        f.add("kind", Node::kind);
        f.add("guid", Node::guid);
        f.add("lid", Node::lid);
        f.add("num_ports", Node::num_ports);
        f.add("host_name", Node::host_name);
        f.add("description", |node| node.description().map(String::from_utf8_lossy));
        f.add("system_guid", Node::system_guid);
        f.add("vendor_id", Node::vendor_id);
        f.add("device_id", Node::device_id);
        f.attribute("_index", |node| node.id().index());
        f.with("_twin", |node, owner| {
            owner.getattr("_native")?.call_method1("twin", (node.id().index(),))
        });
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for Port<'_> {
    const CLASS: &'static str = "Port";

    fn fields(f: &mut Fields<Self>) {
        f.add("node", Port::node);
        f.column("port", Port::number);
        f.attribute("number", Port::number);
        f.add("guid", Port::guid);
        f.add("lid", Port::lid);
        f.add("lmc", Port::lmc);
        f.add("state", Port::state);
        f.add("phys_state", Port::phys_state);
        f.add("width", Port::width);
        f.add("speed", Port::speed);
        f.add("gbps", |port| port.rate()?.data_gbps());
        f.add("mtu", |port| port.info().filter(|_| port.has_link())?.neighbor_mtu().bytes());
        f.column("peer", Port::peer);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for Link<'_> {
    const CLASS: &'static str = "Link";

    fn fields(f: &mut Fields<Self>) {
        f.add("a", |link| link.ends()[0]);
        f.add("b", |link| link.ends()[1]);
        f.add("width", |link| Some(link.rate()?.width));
        f.add("speed", |link| Some(link.rate()?.speed));
        f.add("gbps", |link| link.rate()?.data_gbps());
        f.add("best_width", Link::best_width);
        f.add("best_speed", Link::best_speed);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for (&Fabric, &Gap) {
    const CLASS: &'static str = "Gap";

    fn fields(f: &mut Fields<Self>) {
        f.add("message", |(fabric, gap)| gap.describe(fabric));
        f.add("last_good", |(fabric, gap)| Some(fabric.port(gap.last_good?)));
        f.add("route", |(_, gap)| gap.route);
        f.add("attribute", |(_, gap)| gap.what.attribute());
        f.add("cause", |(_, gap)| gap.cause.code());
    }

    fn text(self) -> Option<String> {
        Some(self.1.describe(self.0))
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
        f.add("guid", |it| it.node_guid);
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
        f.with("pkeys", |it, owner| crate::mad::numbers(it.pkeys.iter().map(|key| key.0), owner));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}
