//! What is said of counters that were not read.

use std::path::Path;

use ibmad::Failure;

use super::warn;
use crate::format::unread_lines;
use crate::{Error, Fabric, NoReading, Port, Result, Sweep};

/// The newest sweep of a saved fabric.
pub(super) fn last_sweep<'a>(fabric: &'a Fabric, path: &Path) -> Result<&'a Sweep> {
    match fabric.sweeps().last() {
        Some(sweep) => Ok(sweep),
        None => Err(Error::Invalid(format!(
            "{}: counters were not collected. `ibfabric snapshot` saves them.",
            path.display()
        ))),
    }
}

pub(super) fn warn_of_unread(verb: &str, unread: &[(Port<'_>, NoReading)]) {
    // Then every port has this reason, and one line will do.
    let not_routed = NoReading::NotRouted;
    if unread.iter().any(|&(_, reason)| reason == not_routed) {
        warn(format_args!("cannot {verb} counters: {not_routed}. Start one, such as opensm."));
        return;
    }
    for line in unread_lines(unread) {
        warn(format_args!("cannot {verb} {line}"));
    }
}

/// When most ports are silent, the fault is more likely in how they were asked.
pub(super) fn warn_if_most_are_silent(unread: &[(Port<'_>, NoReading)], asked: usize) {
    let silent = unread
        .iter()
        .filter(|(_, why)| matches!(why, NoReading::Failed(Failure::Timeout) | NoReading::Spared));
    if silent.count() * 2 > asked.max(2) {
        warn(
            "most ports gave no answer: are --sl and --pkey-index right for this fabric? If \
             PerfMgt has keys, give them with --pm-key-file",
        );
    }
}
