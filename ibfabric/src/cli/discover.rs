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

impl Listing {
    fn kinds(&self) -> Vec<NodeKind> {
        let mut kinds = Vec::new();
        if self.list || self.hca_list {
            kinds.push(NodeKind::Ca);
        }
        if self.list || self.switch_list {
            kinds.push(NodeKind::Switch);
        }
        if self.list || self.router_list {
            kinds.push(NodeKind::Router);
        }
        kinds
    }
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
        // Colours need all that a check reads.
        let fabric = if self.color_by.is_some() && session.global.load.is_none() {
            session.scanner()?.survey()?
        } else {
            session.fabric(&options)?
        };

        let out = &mut session.out;
        let kinds = self.listing.kinds();
        if !kinds.is_empty() {
            for kind in kinds {
                for node in fabric.nodes().filter(|node| node.kind() == kind) {
                    out.line(format::node_summary(node))?;
                }
            }
        } else if self.ports {
            for node in fabric.nodes() {
                out.print(format::port_lines(node))?;
            }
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
