//! A fabric as a plan.

use std::fmt::{self, Display, Formatter};

use ibmad::wire::Rate;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::read::reads_back;
use crate::analyze::shape::Planes;
use crate::analyze::{Names, external_links};
use crate::format::json::{Text, gaps, object};
use crate::format::spreadsheet::Line;
use crate::model::{Fabric, Port};

/// The fabric's cables as a plan in CSV, which [`Plan::load`](crate::Plan::load) reads.
///
/// It leaves out the links within a chassis and to aggregation nodes, and has one row for all the
/// planes of a cable. A node without a name of its own is given by its GUID.
pub fn plan(fabric: &Fabric) -> PlanLayout<'_> {
    let (planes, names) = (Planes::of(fabric), Names::of(fabric));
    let mut cables = Vec::new();
    for link in external_links(fabric, &planes) {
        // A host comes before its switch.
        let mut ends = link.ends().map(|end| planes.named(end));
        ends.sort_by_key(|end| end.node().is_switch());
        let ends = ends.map(|port| End::of(port, &names));
        cables.push(Cable { ends, rate: planes.rate(link.ends()[0]) });
    }
    cables.sort_by_key(|cable| {
        let first = cable.ends[0].port;
        (first.node().is_switch(), first.id())
    });
    PlanLayout { fabric, cables }
}

/// A plan, which `Display` writes as CSV and `Serialize` as the command's JSON. See [`plan`].
#[derive(Clone, Debug)]
pub struct PlanLayout<'a> {
    fabric: &'a Fabric,
    cables: Vec<Cable<'a>>,
}

#[derive(Clone, Debug)]
struct Cable<'a> {
    ends: [End<'a>; 2],
    rate: Option<Rate>,
}

#[derive(Clone, Debug)]
struct End<'a> {
    device: String,
    port: Port<'a>,
}

impl<'a> End<'a> {
    fn of(port: Port<'a>, names: &Names<'a>) -> Self {
        let node = port.node();
        let name = node.to_string();
        // The factory's name and `localhost` will not last, even if no other node has them now.
        let is_lasting = node.host_name().is_some();
        let is_own = is_lasting && reads_back(&name) && names.is_only(&name, node);
        Self { device: if is_own { name } else { node.guid().to_string() }, port }
    }
}

impl Display for PlanLayout<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let has_labels = self.fabric.sections.labels.iter().len() > 0;
        let labels = if has_labels { ",src_label,dst_label" } else { "" };
        writeln!(f, "src,src_port,dst,dst_port,rate{labels}")?;

        let mut line = Line::default();
        for Cable { ends, rate } in &self.cables {
            line.clear();
            for end in ends {
                line.push_name(&end.device);
                line.push(end.port.number());
            }
            line.push_if_known(*rate);
            for end in ends.iter().filter(|_| has_labels) {
                // Without the word, a spreadsheet takes `1/2/1` for a date.
                line.push_name(
                    &end.port.label().map(|it| format!("Port {it}")).unwrap_or_default(),
                );
            }
            line.fmt(f)?;
        }
        Ok(())
    }
}

impl Serialize for PlanLayout<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.fabric.is_complete(),
            "cables": self.cables,
            "gaps": gaps(self.fabric),
        })
    }
}

impl Serialize for Cable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [src, dst] = &self.ends;
        object!(serializer, {
            "src": src.device,
            "src_port": src.port.number(),
            "dst": dst.device,
            "dst_port": dst.port.number(),
            "rate": self.rate.map(Text),
            "src_label": src.port.label(),
            "dst_label": dst.port.label(),
        })
    }
}
