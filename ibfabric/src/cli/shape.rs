//! `ibfabric shape`.

use super::{Session, Verdict};
use crate::{DiscoverOptions, Result};

/// Say how the fabric is built: its tiers, hosts, rails and pods
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let fabric = session.fabric(&DiscoverOptions::default())?;
        session.show(fabric.shape())?;
        session.out.warn_of_gaps(&fabric)
    }
}
