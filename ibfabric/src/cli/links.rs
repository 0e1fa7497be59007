//! `ibfabric links`.

use serde::Serialize;

use super::{Session, Verdict};
use crate::format::LinkInfo;
use crate::{DiscoverOptions, DrPath, Error, Fabric, Guid, Node, NodeKind, Port, Result};

/// Show each port's link, as iblinkinfo does
#[derive(clap::Args)]
pub(super) struct Args {
    /// Put the node on each line
    #[arg(short, long)]
    line: bool,
    /// Show only ports that are down
    #[arg(short, long)]
    down: bool,
    /// Add each port's head-of-queue lifetime and stall count
    #[arg(short = 'p', long)]
    additional: bool,
    /// Show the node that has this port or node GUID
    #[arg(short = 'G', long, value_name = "GUID")]
    port_guid: Option<Guid>,
    /// Show the node at the end of this directed route, such as 0,1,17
    #[arg(short = 'D', long, alias = "Direct", value_name = "ROUTE", conflicts_with = "port_guid")]
    direct: Option<DrPath>,
    /// Show the nodes within this many cables of that node, or of the local one
    #[arg(short = 'n', long, value_name = "N")]
    hops: Option<u8>,
    /// Show only switches
    #[arg(long)]
    switches_only: bool,
    /// Show only CAs
    #[arg(long, conflicts_with = "switches_only")]
    cas_only: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    ports: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    port: Port<'a>,
    peer: Option<Port<'a>>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let fabric = session.fabric(&self.reach())?;
        if self.down && fabric.ports().all(|port| port.state().is_none()) {
            return Err(Error::Invalid("a topology file does not say which ports are down".into()));
        }
        let mut nodes =
            self.choose(&fabric).inspect_err(|_| drop(session.out.warn_of_gaps(&fabric)))?;
        nodes.retain(|node| node.is_switch() || !self.switches_only);
        nodes.retain(|node| node.kind() == NodeKind::Ca || !self.cas_only);

        let layout =
            LinkInfo::default().one_line(self.line).down_only(self.down).settings(self.additional);
        if session.global.json {
            let ports = nodes.into_iter().flat_map(|node| layout.ports(node));
            let ports = ports.map(|port| Row { port, peer: port.peer() }).collect();
            session.out.report(&fabric, fabric.is_complete(), Report { ports })?;
        } else {
            nodes.into_iter().try_for_each(|node| session.out.print(layout.node(node)))?;
        }
        session.out.warn_of_gaps(&fabric)
    }

    /// Far enough to see the neighbours of each node that is shown.
    fn reach(&self) -> DiscoverOptions {
        let options = DiscoverOptions::default();
        if self.port_guid.is_some() || (self.direct.is_none() && self.hops.is_none()) {
            return options;
        }
        let start = self.direct.map_or(0, |route| route.ports().len() as u8);
        options.max_hops(self.hops.unwrap_or(0).saturating_add(start + 1))
    }

    fn choose<'a>(&self, fabric: &'a Fabric) -> Result<Vec<Node<'a>>> {
        let starts = match (self.port_guid, self.direct.or(self.hops.map(|_| DrPath::LOCAL))) {
            (Some(guid), _) => fabric.find_all(&guid.to_string())?,
            (None, Some(route)) => {
                let nowhere =
                    || Error::Invalid(format!("the route {route} leads to no known node"));
                vec![fabric.follow(&route).ok_or_else(nowhere)?.node()]
            }
            (None, None) => return Ok(fabric.nodes().collect()),
        };
        Ok(fabric.nodes_near(&starts, self.hops.unwrap_or(0)))
    }
}
