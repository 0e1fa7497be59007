//! `ibfabric links`.

use serde::Serialize;

use super::nodelist::{Nodelist, find_job};
use super::{Session, Verdict};
use crate::format::LinkInfo;
use crate::{DiscoverOptions, DrPath, Error, Fabric, Guid, Job, Node, NodeKind, Port, Result};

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
    #[arg(short = 'G', long, value_name = "GUID", conflicts_with = "nodelist")]
    port_guid: Option<Guid>,
    /// Show the node at the end of this directed route, such as 0,1,17
    #[arg(short = 'D', long, alias = "Direct", value_name = "ROUTE", conflicts_with = "port_guid")]
    #[arg(conflicts_with = "nodelist")]
    direct: Option<DrPath>,
    /// Show the nodes within this many cables of that node, or of the local one
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "nodelist")]
    hops: Option<u8>,
    /// Show only switches
    #[arg(long)]
    switches_only: bool,
    /// Show only CAs
    #[arg(long, conflicts_with = "switches_only")]
    cas_only: bool,
    #[command(flatten)]
    hosts: Nodelist,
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
        let hosts = self.hosts.read()?;
        let fabric = session.fabric(&self.discover_options())?;
        if self.down && !says_what_is_down(&fabric) {
            return Err(Error::Invalid("the file does not say which ports are down".into()));
        }
        let mut nodes = session.out.warn_of_gaps_on_error(&fabric, self.choose(&fabric))?;
        let job = find_job(session, &fabric, hosts.as_ref())?;
        let is_wanted = |port: Port<'_>| job.as_ref().is_none_or(|job| job.uses(port));
        let complete = job.as_ref().map_or(fabric.is_complete(), Job::is_complete);
        if self.switches_only {
            nodes.retain(|node| node.is_switch());
        } else if self.cas_only {
            nodes.retain(|node| node.kind() == NodeKind::Ca);
        }

        let layout =
            LinkInfo::default().one_line(self.line).down_only(self.down).settings(self.additional);
        if session.global.json {
            let mut ports = Vec::new();
            for port in nodes.into_iter().flat_map(|node| layout.ports(node)) {
                if is_wanted(port) {
                    ports.push(Row { port, peer: port.peer() });
                }
            }
            session.out.report(&fabric, complete, Report { ports })?;
        } else {
            for node in nodes {
                session.out.print(layout.some_ports(node, is_wanted))?;
            }
        }
        session.out.warn_of_gaps(&fabric)?;
        Ok(Verdict { fault: false, complete })
    }

    /// Far enough to see the neighbours of each node that is shown.
    fn discover_options(&self) -> DiscoverOptions {
        let options = DiscoverOptions::default();
        // A GUID could be anywhere.
        let Some(route) = self.start_route() else { return options };
        let to_start = route.ports().len() as u8;
        options.max_hops(self.hops.unwrap_or(0).saturating_add(to_start + 1))
    }

    /// The route to the node that `--hops` counts from, unless all nodes are shown or a GUID names it.
    fn start_route(&self) -> Option<DrPath> {
        if self.port_guid.is_some() || (self.direct.is_none() && self.hops.is_none()) {
            return None;
        }
        Some(self.direct.unwrap_or(DrPath::LOCAL))
    }

    fn choose<'a>(&self, fabric: &'a Fabric) -> Result<Vec<Node<'a>>> {
        let starts = if let Some(guid) = self.port_guid {
            fabric.find_all(&guid.to_string())?
        } else if let Some(route) = self.start_route() {
            let Some(port) = fabric.follow(&route) else {
                return Err(Error::Invalid(format!("the route {route} leads to no known node")));
            };
            vec![port.node()]
        } else {
            return Ok(fabric.nodes().collect());
        };
        Ok(fabric.nodes_near(&starts, self.hops.unwrap_or(0)))
    }
}

/// A topology file has no states, and ibdiagnet's dump may have only those of ports with a cable.
fn says_what_is_down(fabric: &Fabric) -> bool {
    fabric.covers_free_ports() || fabric.ports().any(Port::is_down_switch_port)
}
