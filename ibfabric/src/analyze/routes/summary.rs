//! The figures of a fabric's routes, and what they do and do not prove.

use std::sync::Arc;

use super::census::RouteCounts;
use super::credit::MAX_ROUTES_ASKED;
use super::{Census, Credit, Load};
use crate::analyze::Shape;
use crate::model::{Fabric, ForwardingTable, Port, count};

const STATIC_ONLY: &str = "Adaptive routing: a table shows one of the ports that a switch may use. \
    If it is on, which is not checked, the paths, their balance and freedom from loops may differ.";
const UNICAST_ONLY: &str =
    "Credit loops through multicast, or routes to and from switches and aggregation nodes.";

#[derive(Clone, Debug)]
pub(crate) struct RouteSummary {
    /// How many were read whole.
    pub(crate) tables: usize,
    pub(crate) counts: RouteCounts,
    /// For each port.
    pub(crate) loads: Arc<[Load]>,
    pub(crate) uplinks: Vec<UplinkLoads>,
    /// A fixed word for programs.
    pub(crate) credit_loop: &'static str,
    pub(crate) proved: Vec<String>,
    pub(crate) not_proved: Vec<String>,
}

/// The destinations on the uplinks of one tier.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct UplinkLoads {
    pub(crate) tier: &'static str,
    pub(crate) ports: usize,
    pub(crate) fewest: u32,
    pub(crate) most: u32,
}

impl RouteSummary {
    pub(crate) fn new(shape: &Shape<'_>, census: &Census, credit: &Credit) -> Self {
        let fabric = shape.fabric;
        let tables = fabric.switches().filter_map(|switch| switch.forwarding_table());
        let mut summary = Self {
            tables: tables.filter(|&table| ForwardingTable::is_complete(table)).count(),
            counts: census.counts.clone(),
            loads: census.loads.as_slice().into(),
            uplinks: uplink_loads(shape, census),
            credit_loop: "none",
            proved: Vec::new(),
            not_proved: Vec::new(),
        };
        let is_whole = census.counts.unknown == 0 && fabric.is_complete();
        if census.counts.total() > 0 {
            summary.add_arrival(is_whole);
        }
        if census.counts.total() > census.counts.broken {
            summary.add_credit(credit, is_whole);
        }
        summary.add_idle_hosts(fabric);
        summary.not_proved.extend([UNICAST_ONLY.into(), STATIC_ONLY.into()]);
        summary
    }

    fn add_arrival(&mut self, is_whole: bool) {
        if self.counts.broken == 0 && is_whole {
            self.proved
                .push("The tables lead from each Active host to every LID of every other.".into());
        } else if self.counts.unknown > 0 {
            let routes = count(self.counts.unknown as usize, "route");
            self.not_proved.push(format!("Whether {routes} arrive, past what could not be read."));
        } else if !is_whole {
            self.not_proved.push("The routes to and from what discovery could not see.".into());
        }
    }

    fn add_credit(&mut self, credit: &Credit, is_whole: bool) {
        match *credit {
            Credit::Proved { .. } => self.credit_loop = "proved",
            Credit::Suspected { .. } => {
                self.credit_loop = "suspected";
                self.not_proved.push("Whether separate VLs break the cycle.".into());
            }
            Credit::SeparatedInSample { routes } => {
                self.credit_loop = "unknown";
                self.not_proved.push(format!(
                    "That there is no credit loop. Over {MAX_ROUTES_ASKED} routes are on cycles of \
                     the tables. Separate VLs break those of the {routes} whose SL was asked for."
                ));
            }
            _ if !is_whole => {
                self.credit_loop = "unknown";
                let line = "That there is no credit loop, though what was read shows none.";
                self.not_proved.push(line.into());
            }
            Credit::Separated { routes, unused } => {
                self.credit_loop = "separated";
                self.proved.push(format!(
                    "No credit loop between hosts: the tables have a cycle, but the SLs and VLs of \
                     all {} on it close none.",
                    count(routes, "route")
                ));
                if unused > 0 {
                    self.not_proved.push(format!(
                        "The subnet administrator has no path for {} on the cycle, as between \
                         partitions. They are taken to be unused.",
                        count(unused, "route")
                    ));
                }
                let line = "Credit loops for programs that do not take their SL from the subnet \
                    administrator.";
                self.not_proved.push(line.into());
            }
            Credit::NoCycle => {
                self.proved.push("No credit loop between hosts, on any VL.".into());
            }
        }
    }

    fn add_idle_hosts(&mut self, fabric: &Fabric) {
        let is_idle = |port: &Port| {
            let is_routed = port.uses_its_lid() && port.cross().is_ok();
            port.node().is_host() && port.has_link() && !port.is_extra_plane() && !is_routed
        };
        let idle = fabric.end_ports().filter(is_idle).count();
        if idle > 0 {
            let ports = count(idle, "host port");
            self.not_proved
                .push(format!("The routes of {ports} without an Active link and a LID."));
        }
    }
}

fn uplink_loads(shape: &Shape<'_>, census: &Census) -> Vec<UplinkLoads> {
    let mut all = Vec::new();
    for (level, tier) in shape.tiers().iter().enumerate() {
        let mut loads = Vec::new();
        for switch in shape.fabric.switches().filter(|&it| shape.level_of(it) == Some(level)) {
            let uplinks = shape.active_uplinks(switch);
            loads.extend(uplinks.map(|port| census.loads[port.id().index()].destinations));
        }
        if let (Some(&fewest), Some(&most)) = (loads.iter().min(), loads.iter().max()) {
            all.push(UplinkLoads { tier: tier.name, ports: loads.len(), fewest, most });
        }
    }
    all
}
