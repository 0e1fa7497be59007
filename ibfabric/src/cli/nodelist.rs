//! `-w`, which restricts a subcommand to a job.

use super::{Session, warn};
use crate::{Fabric, HostList, Job, Result};

#[derive(clap::Args)]
pub(super) struct Nodelist {
    /// Only these hosts, and the links between them: a Slurm list such as gpu[001-016,033], or @FILE
    #[arg(short = 'w', long, value_name = "LIST")]
    nodelist: Option<String>,
}

impl Nodelist {
    /// It is read before anything is sent, so that a mistake shows at once.
    pub(super) fn read(&self) -> Result<Option<HostList>> {
        self.nodelist.as_deref().map(read_list).transpose()
    }
}

pub(super) fn read_list(list: &str) -> Result<HostList> {
    match list.strip_prefix('@') {
        Some(path) => HostList::load(path),
        None => list.parse(),
    }
}

/// The job on some hosts, with a warning of those that are not on the fabric. None at all is an
/// error.
pub(super) fn find_job<'a>(
    session: &mut Session,
    fabric: &'a Fabric,
    hosts: Option<&HostList>,
) -> Result<Option<Job<'a>>> {
    let Some(hosts) = hosts else { return Ok(None) };
    let job = fabric.job(hosts);
    if let Some(remark) = session.out.warn_of_gaps_on_error(fabric, job.remark_on_absent())? {
        warn(remark);
    }
    Ok(Some(job))
}
