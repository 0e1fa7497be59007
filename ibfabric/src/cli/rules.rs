//! The flags by which `check` and `watch` judge.

use std::path::PathBuf;

use super::Session;
use super::cabling::load_plans;
use super::nodelist::Nodelist;
use crate::{CheckOptions, Code, KnownFaults, Result};

#[derive(clap::Args)]
pub(super) struct Rules {
    /// Report nothing that has this code, such as errors-old
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<Code>,
    /// Also report what has changed since this snapshot or topology file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also report what differs from this cabling plan. Repeat it for several files
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
    #[command(flatten)]
    hosts: Nodelist,
    /// Take the faults in this file as known, and do not count them until they get worse
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

impl Rules {
    /// Reads the files that they name.
    pub(super) fn read(&self, session: &Session) -> Result<CheckOptions> {
        let mut options = CheckOptions::default();
        for &code in &self.ignore {
            options = options.ignore(code);
        }
        if let Some(path) = &self.baseline {
            options = options.baseline(session.load(path)?);
        }
        if let Some(plan) = load_plans(&self.plan)? {
            options = options.plan(plan);
        }
        if let Some(hosts) = self.hosts.read()? {
            options = options.hosts(hosts);
        }
        if let Some(path) = &self.known {
            options = options.known(KnownFaults::load(path)?);
        }
        Ok(options)
    }
}
