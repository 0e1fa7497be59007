//! `ibfabric snapshot`.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::routes::{scanner_of_tables, warn_of_unread_tables};
use super::unread::warn_of_unread;
use super::{Session, Verdict, seconds, warn};
use crate::format::{CounterTable, file, snapshot};
use crate::{Fabric, InventoryOptions, Result, SurveyOptions};

/// Save the fabric, to study it elsewhere or to compare it later
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to save it. A name that ends in .gz is compressed, and - is standard output
    file: PathBuf,
    /// Leave out the counters, which need a subnet manager to have routed the fabric
    #[arg(long, conflicts_with = "load")]
    no_counters: bool,
    /// Also save the forwarding tables, for routes, trace and why with --load
    #[arg(long, conflicts_with = "load")]
    routes: bool,
    /// Also save firmware, cables and bit error rates, for inventory, check and diff
    #[arg(long, conflicts_with = "load")]
    physical: bool,
    /// Seconds between the two sweeps of the counters
    #[arg(long, value_name = "S", default_value = "1", value_parser = seconds)]
    #[arg(conflicts_with_all = ["load", "no_counters"])]
    interval: Duration,
}

#[derive(Serialize)]
struct Report {
    file: String,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let options = SurveyOptions::default().counters(!self.no_counters).interval(self.interval);
        let options = options.physical(self.physical);
        let fabric = match &session.global.load {
            Some(path) => session.load_source(path)?,
            None if self.routes => {
                scanner_of_tables(session)?.survey_with(&options.routes(true))?
            }
            None => session.scanner()?.survey_with(&options)?,
        };
        let complete = fabric.is_survey_complete();
        if file::is_stdout(&self.file) {
            session.out.with(|out| snapshot::write(&fabric, out))?;
        } else {
            fabric.save(&self.file)?;
            let file = self.file.display().to_string();
            if session.global.json {
                session.out.report(&fabric, complete, Report { file })?;
            } else {
                session.out.flush()?;
                warn(format_args!("saved {fabric} in {file}"));
            }
        }
        session.out.warn_of_gaps(&fabric)?;
        if let Some(sweep) = fabric.sweeps().iter().rfind(|sweep| !sweep.is_complete()) {
            warn_of_unread("read", &CounterTable::values(&fabric, sweep).unread());
        }
        warn_of_unread_tables(&fabric);
        warn_of_sections(&fabric);
        if self.physical || !fabric.is_physical_layer_complete() {
            fabric.inventory(&InventoryOptions::default())?.remarks().iter().for_each(warn);
        }
        Ok(Verdict { fault: false, complete })
    }
}

fn warn_of_sections(fabric: &Fabric) {
    let mut lacks_subnet_data = false;
    for name in fabric.sections.incomplete() {
        match name {
            "managers" | "pkeys" | "groups" => lacks_subnet_data = true,
            // These have been named one by one.
            "sweeps" | "forwarding" | "physical" | "unknown" => {}
            "path_sls" => warn("the service level of a route on a cycle could not be read"),
            "sl_to_vl" => warn("an SL-to-VL table on a cycle could not be read"),
            other => warn(format_args!("some of the {other} could not be read")),
        }
    }
    if lacks_subnet_data {
        warn("a subnet manager, a P_Key table or a broadcast group could not be read");
    }
}
