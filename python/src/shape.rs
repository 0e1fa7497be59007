//! The fields of a shape. The library's rows borrow their fabric, so a table keeps copies with IDs.

use std::sync::Arc;

use ibfabric::{Fabric, Guid, NodeId, PortId, Shape, Tier};

use crate::list::List;
use crate::record::{Fields, Record};
use crate::rows::Rows;

#[derive(Clone, Copy)]
pub(crate) struct ShapeRecord<'a> {
    pub(crate) fabric: &'a Arc<Fabric>,
    pub(crate) shape: &'a Shape<'a>,
}

impl Record for ShapeRecord<'_> {
    const CLASS: &'static str = "Shape";

    fn fields(f: &mut Fields<Self>) {
        f.add("is_tree", |it| it.shape.is_tree());
        f.add("pods", |it| it.shape.pods());
        f.add("groups", |it| it.shape.groups());
        f.add("rails", |it| it.shape.rails());
        f.add("planes", |it| it.shape.planes());
        f.object("tiers", |it, owner| it.tiers().into_table(owner));
        f.object("switches", |it, owner| it.switches().into_table(owner));
        f.object("hosts", |it, owner| it.hosts().into_table(owner));
        f.object("adapters", |it, owner| it.adapters().into_table(owner));
    }

    fn text(self) -> Option<String> {
        Some(self.shape.to_string())
    }
}

impl ShapeRecord<'_> {
    fn tiers(self) -> Rows {
        let tiers = self.shape.tiers().to_vec();
        Rows::new("Tiers", tiers.len(), move |sink| sink.take(|row| &tiers[row]))
    }

    fn switches(self) -> Rows {
        let (fabric, rows) =
            (self.fabric.clone(), Vec::from_iter(self.shape.switches().iter().map(Switch::of)));
        Rows::new("Switches", rows.len(), move |sink| sink.take(|row| (&*fabric, &rows[row])))
    }

    fn hosts(self) -> Rows {
        let (fabric, rows) =
            (self.fabric.clone(), Vec::from_iter(self.shape.hosts().iter().map(Host::of)));
        Rows::new("Hosts", rows.len(), move |sink| sink.take(|row| (&*fabric, &rows[row])))
    }

    fn adapters(self) -> Rows {
        let mut rows = Vec::new();
        for host in self.shape.hosts() {
            for it in &host.adapters {
                let host = host.name.clone();
                rows.push(Adapter {
                    host,
                    port: it.port.id(),
                    rail: it.rail,
                    planes: it.planes,
                    gbps: it.gbps,
                });
            }
        }
        let fabric = self.fabric.clone();
        Rows::new("Adapters", rows.len(), move |sink| sink.take(|row| (&*fabric, &rows[row])))
    }
}

impl Record for &Tier {
    const CLASS: &'static str = "Tier";

    fn fields(f: &mut Fields<Self>) {
        f.add("number", |it| it.number);
        f.add("name", |it| it.name);
        f.add("switches", |it| it.switches);
        f.add("adapters", |it| it.adapters);
        f.add("downlinks", |it| it.downlinks);
        f.add("uplinks", |it| it.uplinks);
        f.add("down_gbps", |it| it.down_gbps);
        f.add("up_gbps", |it| it.up_gbps);
        f.add("oversubscription", Tier::oversubscription);
    }
}

struct Switch {
    node: NodeId,
    tier: Option<usize>,
    pod: Option<usize>,
    group: Option<usize>,
    rail: Option<usize>,
    chassis: Option<Guid>,
    planes: usize,
    adapters: usize,
    downlinks: usize,
    uplinks: usize,
    down_gbps: Option<f64>,
    up_gbps: Option<f64>,
    oversubscription: Option<f64>,
}

impl Switch {
    fn of(it: &ibfabric::Switch<'_>) -> Self {
        Self {
            node: it.node.id(),
            tier: it.tier,
            pod: it.pod,
            group: it.group,
            rail: it.rail,
            chassis: it.chassis,
            planes: it.planes,
            adapters: it.adapters,
            downlinks: it.downlinks,
            uplinks: it.uplinks,
            down_gbps: it.down_gbps,
            up_gbps: it.up_gbps,
            oversubscription: it.oversubscription(),
        }
    }
}

impl Record for (&Fabric, &Switch) {
    const CLASS: &'static str = "Switch";

    fn fields(f: &mut Fields<Self>) {
        f.add("node", |(fabric, it)| fabric.node(it.node));
        f.add("tier", |(_, it)| it.tier);
        f.add("pod", |(_, it)| it.pod);
        f.add("group", |(_, it)| it.group);
        f.add("rail", |(_, it)| it.rail);
        f.add("adapters", |(_, it)| it.adapters);
        f.add("downlinks", |(_, it)| it.downlinks);
        f.add("uplinks", |(_, it)| it.uplinks);
        f.add("down_gbps", |(_, it)| it.down_gbps);
        f.add("up_gbps", |(_, it)| it.up_gbps);
        f.add("oversubscription", |(_, it)| it.oversubscription);
        f.add("planes", |(_, it)| it.planes);
        f.add("chassis", |(_, it)| it.chassis);
    }
}

struct Host {
    name: Option<String>,
    tier: Option<usize>,
    pod: Option<usize>,
    group: Option<usize>,
    ports: Vec<PortId>,
    rails: Vec<Option<usize>>,
}

impl Host {
    fn of(it: &ibfabric::Host<'_>) -> Self {
        Self {
            name: it.name.clone(),
            tier: it.tier,
            pod: it.pod,
            group: it.group,
            ports: it.adapters.iter().map(|adapter| adapter.port.id()).collect(),
            rails: it.adapters.iter().map(|adapter| adapter.rail).collect(),
        }
    }
}

impl Record for (&Fabric, &Host) {
    const CLASS: &'static str = "Host";

    fn fields(f: &mut Fields<Self>) {
        f.add("name", |(_, it)| it.name.as_deref());
        f.add("tier", |(_, it)| it.tier);
        f.add("pod", |(_, it)| it.pod);
        f.add("group", |(_, it)| it.group);
        f.add("rails", |(_, it)| List::of(it.rails.iter().copied()));
        f.add("ports", |(fabric, it)| List::of(it.ports.iter().map(|&id| fabric.port(id))));
    }
}

struct Adapter {
    host: Option<String>,
    port: PortId,
    rail: Option<usize>,
    planes: usize,
    gbps: Option<f64>,
}

impl Record for (&Fabric, &Adapter) {
    const CLASS: &'static str = "Adapter";

    fn fields(f: &mut Fields<Self>) {
        f.add("host", |(_, it)| it.host.as_deref());
        f.add("port", |(fabric, it)| fabric.port(it.port));
        f.column("peer", |(fabric, it)| fabric.port(it.port).peer());
        f.add("rail", |(_, it)| it.rail);
        f.add("planes", |(_, it)| it.planes);
        f.add("gbps", |(_, it)| it.gbps);
    }
}
