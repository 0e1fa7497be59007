//! `ibfabric slurm`.

use super::nodelist::read_list;
use super::{Session, Verdict, warn};
use crate::analyze::wording::located;
use crate::model::{Printable, count, host_list};
use crate::{DiscoverOptions, Result, SlurmOptions};

/// Print a topology.conf for Slurm
#[derive(clap::Args)]
pub(super) struct Args {
    /// The topology plugin that it is for
    #[arg(long, value_enum, default_value = "tree")]
    format: Format,
    /// Only these hosts: a Slurm list such as gpu[001-016,033], or @FILE
    #[arg(short = 'w', long, value_name = "LIST")]
    nodelist: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Tree,
    Block,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let mut options = SlurmOptions::default().blocks(self.format == Format::Block);
        if let Some(list) = &self.nodelist {
            options = options.hosts(read_list(list)?);
        }
        let fabric = session.fabric(&DiscoverOptions::default())?;
        let topology = session.out.warn_of_gaps_on_error(&fabric, fabric.slurm(&options))?;
        session.show(&topology)?;
        let verdict = session.out.warn_of_gaps(&fabric)?;

        if !topology.absent().is_empty() {
            let names = host_list::compress(topology.absent().iter().map(String::as_str));
            warn(format_args!("not on the fabric, and so left out: {}", Printable(&names)));
        }
        if !topology.unnamed().is_empty() {
            let adapters = count(topology.unnamed().len(), "adapter");
            warn(format_args!("left out {adapters} without a host name that Slurm takes:"));
            for &port in topology.unnamed() {
                warn(format_args!("  {} {}", port.node().guid(), located(port)));
            }
        }
        Ok(verdict)
    }
}
