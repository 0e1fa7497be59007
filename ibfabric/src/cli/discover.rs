//! `ibfabric discover`.

use super::{Session, Verdict};
use crate::{CheckOptions, DiscoverOptions, Error, Fabric, NodeKind, Rates, Result, format};

/// Print the topology, as ibnetdiscover does
#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a line for each port
    #[arg(short, long, conflicts_with_all = ["json", "dot", "listing"])]
    ports: bool,
    #[command(flatten)]
    listing: Listing,
    /// Print a Graphviz graph
    #[arg(long, conflicts_with_all = ["json", "listing"])]
    dot: bool,
    /// Print a picture, as SVG
    #[arg(long, conflicts_with_all = ["json", "listing", "ports", "dot"])]
    svg: bool,
    /// Colour the picture's cables, by what `check` finds or by their utilization
    #[arg(long, value_name = "WHAT", requires = "svg", conflicts_with = "max_hops")]
    color_by: Option<Coloring>,
    /// Go no further than this many cables from the local port
    #[arg(short, long, alias = "max_hops", value_name = "N")]
    max_hops: Option<u8>,
    /// Probe each cable from both ends, which is sure to show duplicate GUIDs
    #[arg(long)]
    both_ends: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Coloring {
    Findings,
    Load,
}

#[derive(clap::Args)]
#[group(id = "listing", conflicts_with = "json")]
struct Listing {
    /// List all nodes
    #[arg(short, long)]
    list: bool,
    /// List the CAs
    #[arg(short = 'H', long, alias = "Hca_list")]
    hca_list: bool,
    /// List the switches
    #[arg(short = 'S', long, alias = "Switch_list")]
    switch_list: bool,
    /// List the routers
    #[arg(short = 'R', long, alias = "Router_list")]
    router_list: bool,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let mut options = DiscoverOptions::default().both_ends(self.both_ends);
        if let Some(hops) = self.max_hops {
            if session.global.load.is_some() {
                return Err(Error::Invalid(
                    "--max-hops limits discovery: use it with --sim".into(),
                ));
            }
            options = options.max_hops(hops);
        }
        let fabric = match (self.color_by, &session.global.load) {
            (Some(_), None) => session.scanner()?.survey()?,
            _ => session.fabric(&options)?,
        };

        let Listing { list, hca_list, switch_list, router_list } = self.listing;
        let kinds = [
            (NodeKind::Ca, hca_list),
            (NodeKind::Switch, switch_list),
            (NodeKind::Router, router_list),
        ];
        let kinds: Vec<_> = kinds.into_iter().filter(|&(_, chosen)| chosen || list).collect();
        let out = &mut session.out;
        if !kinds.is_empty() {
            for (kind, _) in kinds {
                let mut nodes = fabric.nodes().filter(|node| node.kind() == kind);
                nodes.try_for_each(|node| out.line(format::node_summary(node)))?;
            }
        } else if self.ports {
            fabric.nodes().try_for_each(|node| out.print(format::port_lines(node)))?;
        } else if self.svg {
            out.print(picture(&fabric, self.color_by)?)?;
        } else if session.global.json {
            out.with(|out| format::snapshot::write(&fabric, out))?;
        } else if self.dot {
            out.print(format::dot(&fabric))?;
        } else {
            out.print(format::topology(&fabric))?;
        }
        out.warn_of_gaps(&fabric)
    }
}

fn picture(fabric: &Fabric, coloring: Option<Coloring>) -> Result<format::Svg<'_>> {
    let svg = format::svg(fabric);
    let lacking = "load needs two sweeps of the counters, which `ibfabric snapshot` saves";
    Ok(match coloring {
        None => svg,
        Some(Coloring::Findings) => svg.findings(&fabric.check(&CheckOptions::default())),
        Some(Coloring::Load) => svg.load(Rates::of(fabric).ok_or(Error::Invalid(lacking.into()))?),
    })
}
