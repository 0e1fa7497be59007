//! A check's report as one web page, which fetches nothing.
//!
//! | File | Job |
//! |---|---|
//! | `verdict` | The findings, and what was not checked |
//! | `devices` | The switches and hosts, in the order of the map |
//! | `groups` | Which of those the map draws as one box, until it is opened |
//! | `ports` | Each port's link, counters and module |
//! | `differences` | The changes since a baseline, and the work that a plan asks for |
//! | `page` | The page: its script and styles, which are in `web`, and all that data |
//!
//! The data is for the page's own script, which `web/data.js` describes it to. It is no interface.
//! There, a device, a node, a port or a group is known by its index.

mod devices;
mod differences;
mod groups;
mod page;
mod ports;
mod verdict;

#[cfg(test)]
mod tests;

use std::path::Path;

use serde::Serialize;

use super::file;
use crate::Result;
use crate::analyze::Report;
use devices::{Device, NodeRecord};
use differences::{Changes, Work};
use groups::Group;
use ports::PortRecord;
use verdict::Verdict;

#[cfg(feature = "cli")]
pub(crate) use verdict::headline;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    verdict: Verdict<'a>,
    devices: Vec<Device>,
    groups: Vec<Group>,
    /// The most boxes that a row of the map has.
    max_row: usize,
    /// The name of each row of the map, from the hosts up.
    rows: Vec<&'static str>,
    nodes: Vec<NodeRecord>,
    ports: Vec<PortRecord<'a>>,
    /// What a port's `counts` are of.
    counters: Vec<ports::CounterName>,
    /// Whether some routes could not be followed, so that a port's `routes` may be too few.
    routes_partial: bool,
    changes: Option<Changes>,
    work: Option<Work>,
}

impl<'a> Data<'a> {
    fn of(report: &'a Report) -> Self {
        let fabric = report.fabric();
        let shape = fabric.shape();
        let mut devices = devices::of(&shape);
        let routes = report.routes.as_ref();
        Self {
            verdict: Verdict::of(report, &shape),
            groups: groups::divide(&mut devices),
            max_row: groups::MAX_ROW,
            rows: devices::row_names(&shape),
            nodes: devices::nodes(fabric, &devices),
            devices,
            ports: ports::of(fabric, routes),
            routes_partial: routes.is_some_and(|routes| routes.counts.unknown > 0),
            counters: ports::counter_names(),
            changes: Changes::of(report),
            work: Work::of(report),
        }
    }
}

impl Report {
    /// The report as one web page, with a map, a search and tables. It needs no server and fetches
    /// nothing.
    ///
    /// ```
    /// # use ibfabric::{CheckOptions, Options, Scanner, sim::Simulator};
    /// # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// let page = fabric.check(&CheckOptions::default()).to_html();
    /// assert!(page.starts_with("<!doctype html>"));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn to_html(&self) -> String {
        page::of(self, &Data::of(self))
    }

    /// Writes that page to a file, which appears whole or not at all, as with
    /// [`Fabric::save`](crate::Fabric::save).
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<()> {
        let page = self.to_html();
        file::write(path.as_ref(), |out| out.write_all(page.as_bytes()))
    }
}
