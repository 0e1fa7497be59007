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
        let all = !(self.hosts || self.switches || self.routers);
        let kinds = [
            (NodeKind::Ca, self.hosts || all),
            (NodeKind::Switch, self.switches || all),
            // ibnodes leaves routers out, and scripts may count on that.
            (NodeKind::Router, self.routers || (all && session.global.json)),
        ];
        let kinds = kinds.into_iter().filter(|&(_, chosen)| chosen);
        let mut nodes =
            kinds.flat_map(|(kind, _)| fabric.nodes().filter(move |it| it.kind() == kind));

        if session.global.json {
            session.out.report(&fabric, fabric.is_complete(), Report { nodes: nodes.collect() })?;
        } else {
            nodes.try_for_each(|node| session.out.line(format::node_line(node)))?;
        }
        session.out.warn_of_gaps(&fabric)
    }
}
