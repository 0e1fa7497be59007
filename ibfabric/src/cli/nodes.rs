//! `ibfabric nodes`.

use serde::Serialize;

use super::{Session, Verdict};
use crate::{DiscoverOptions, Node, NodeKind, Result, format};

/// List hosts and switches, as ibnodes does
#[derive(clap::Args)]
pub(super) struct Args {
    /// List the CAs, as ibhosts does
    #[arg(long)]
    hosts: bool,
    /// List the switches, as ibswitches does
    #[arg(long)]
    switches: bool,
    /// List the routers, as ibrouters does
    #[arg(long)]
    routers: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    nodes: Vec<Node<'a>>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let fabric = session.fabric(&DiscoverOptions::default())?;
        let mut nodes = Vec::new();
        for kind in self.kinds(session.global.json) {
            nodes.extend(fabric.nodes().filter(|node| node.kind() == kind));
        }
        if session.global.json {
            session.out.report(&fabric, fabric.is_complete(), Report { nodes })?;
        } else {
            for node in nodes {
                session.out.line(format::node_line(node))?;
            }
        }
        session.out.warn_of_gaps(&fabric)
    }

    fn kinds(&self, is_json: bool) -> Vec<NodeKind> {
        let all = !(self.hosts || self.switches || self.routers);
        let mut kinds = Vec::new();
        if self.hosts || all {
            kinds.push(NodeKind::Ca);
        }
        if self.switches || all {
            kinds.push(NodeKind::Switch);
        }
        // ibnodes leaves routers out, and scripts may count on that.
        if self.routers || (all && is_json) {
            kinds.push(NodeKind::Router);
        }
        kinds
    }
}
