//! The fields of nodes, ports, cables and gaps.

use ibfabric::{Gap, Link, Node, Port};

use crate::fabric::Fabric;
use crate::record::{Fields, Record};
use crate::value::Value;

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
        f.add("guid_known", Node::is_guid_known);
        f.attribute("_index", |node| node.id().index());
        f.object("_duplicate", |node, owner| {
            Fabric::behind(owner)?.duplicates_before(node).object(owner)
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
        f.add("mtu", mtu);
        f.column("peer", Port::peer);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

/// A port without link still shows an MTU, which means nothing.
fn mtu(port: Port<'_>) -> Option<u16> {
    if !port.has_link() {
        return None;
    }
    port.info()?.neighbor_mtu().bytes()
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

#[derive(Clone, Copy)]
pub(crate) struct GapRow<'a> {
    pub(crate) fabric: &'a ibfabric::Fabric,
    pub(crate) gap: &'a Gap,
}

impl Record for GapRow<'_> {
    const CLASS: &'static str = "Gap";

    fn fields(f: &mut Fields<Self>) {
        f.add("message", |row| row.gap.describe(row.fabric));
        f.add("last_good", |row| Some(row.fabric.port(row.gap.last_good?)));
        f.add("route", |row| row.gap.route);
        f.add("attribute", |row| row.gap.what.attribute());
        f.add("cause", |row| row.gap.cause.code());
    }

    fn text(self) -> Option<String> {
        Some(self.gap.describe(self.fabric))
    }
}
