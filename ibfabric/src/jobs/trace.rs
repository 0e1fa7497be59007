//! Following a route, on the live fabric or through the tables that a fabric holds.

use std::sync::Arc;

use ibmad::wire::Lid;

use super::Scanner;
use crate::Result;
use crate::analyze::{Lack, Pairing, Party, Trace, pair, refuse_list};
use crate::collect::forwarding::follow;
use crate::collect::{CounterOptions, DiscoverOptions, Planner};
use crate::model::{Fabric, Port, PortId, Query, Route};

impl Scanner {
    /// Follows the forwarding tables from one port to another, and reads the errors on the way.
    /// Each is a name, a GUID or a LID. If `to` is one of several LIDs, that one is followed.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let trace = scanner.trace("node01", "node20")?;
    /// assert_eq!(trace.hops()[3].from.to_string(), "leaf2 port 2");
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn trace(&mut self, from: &str, to: &str) -> Result<Trace> {
        let fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        self.trace_in(fabric, from, to)
    }

    pub(super) fn trace_in(&mut self, fabric: Fabric, from: &str, to: &str) -> Result<Trace> {
        let ends = [fabric.find_port(from)?, fabric.find_port(to)?];
        let routes = self.follow_all(&fabric, &[ends], to)?;
        Ok(self.traces(fabric, routes, Vec::new())?.remove(0))
    }

    /// Like [`trace`](Self::trace), but either may be a host with several adapters. Each is traced
    /// to the other host's on the same rail. There is always at least one trace.
    pub fn trace_rails(&mut self, from: &str, to: &str) -> Result<Vec<Trace>> {
        let fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        let Pairing { pairs, lacks } = pair_rails(&fabric, from, to)?;
        let routes = self.follow_all(&fabric, &pairs, to)?;
        self.traces(fabric, routes, lacks)
    }

    /// The route of each pair. `to` is how the destination was given.
    fn follow_all(
        &mut self,
        fabric: &Fabric,
        pairs: &[[Port<'_>; 2]],
        to: &str,
    ) -> Result<Vec<Route>> {
        let planner = Planner::for_fabric(fabric);
        let mut routes = Vec::new();
        for &[source, destination] in pairs {
            let lid = lid_named(destination, to);
            routes.push(follow(self.client(), &planner, source, destination, lid)?);
        }
        Ok(routes)
    }

    /// Reads the errors on some routes.
    fn traces(
        &mut self,
        fabric: Fabric,
        routes: Vec<Route>,
        lacks: Vec<Lack>,
    ) -> Result<Vec<Trace>> {
        let options = errors_of(&fabric, routes.iter().flat_map(|route| route.ports(&fabric)));
        let sweep = self.counters_with(&fabric, &options)?;
        let mut traces = traces(fabric.with_sweep(sweep), routes, lacks);
        for trace in &mut traces {
            trace.is_made_up = self.makes_up_tables();
        }
        Ok(traces)
    }
}

impl Fabric {
    /// As [`Scanner::trace`], by the tables and the counters that it holds. It fails if it has no
    /// tables.
    pub fn trace(&self, from: &str, to: &str) -> Result<Trace> {
        self.require_tables()?;
        let ends = [self.find_port(from)?, self.find_port(to)?];
        Ok(self.trace_all(&[ends], to, Vec::new()).remove(0))
    }

    /// As [`Scanner::trace_rails`], by the tables and the counters that it holds.
    pub fn trace_rails(&self, from: &str, to: &str) -> Result<Vec<Trace>> {
        self.require_tables()?;
        let Pairing { pairs, lacks } = pair_rails(self, from, to)?;
        Ok(self.trace_all(&pairs, to, lacks))
    }

    fn trace_all(&self, pairs: &[[Port<'_>; 2]], to: &str, lacks: Vec<Lack>) -> Vec<Trace> {
        let mut routes = Vec::new();
        for &[source, destination] in pairs {
            routes.push(Route::by_tables(source, destination, lid_named(destination, to)));
        }
        traces(self.clone(), routes, lacks)
    }
}

/// Each adapter of one host with the other's on the same rail.
fn pair_rails<'a>(fabric: &'a Fabric, from: &str, to: &str) -> Result<Pairing<'a>> {
    let shape = fabric.shape();
    let mut parties = Vec::new();
    for query in [from, to] {
        refuse_list(fabric, query)?;
        let party = Party::new(&shape, query, fabric.find_ports(query)?);
        if !party.is_one_machine() {
            fabric.find_port(query)?; // Its error lists them.
        }
        parties.push(party);
    }
    Ok(pair(&shape, [&parties[0], &parties[1]]))
}

fn traces(fabric: Fabric, routes: Vec<Route>, lacks: Vec<Lack>) -> Vec<Trace> {
    let fabric = Arc::new(fabric);
    let mut traces = Vec::new();
    for route in routes {
        traces.push(Trace { fabric: fabric.clone(), route, lacks: Vec::new(), is_made_up: false });
    }
    if let Some(last) = traces.last_mut() {
        last.lacks = lacks;
    }
    traces
}

/// The LID that a query names, if it is one of this port's.
fn lid_named(port: Port<'_>, query: &str) -> Option<Lid> {
    let lid = Query::from(query).lid()?;
    if port.lids()?.contains(&lid.0) { Some(lid) } else { None }
}

pub(super) fn errors_of(
    fabric: &Fabric,
    ports: impl IntoIterator<Item = PortId>,
) -> CounterOptions {
    CounterOptions::default().traffic(false).ports(ports.into_iter().map(|id| fabric.port(id)))
}
