//! The stage that judges the forwarding tables.

use std::sync::Arc;

use super::{CheckOptions, Checker, Coverage, Report, broken_routes, credit_loops, route_balance};
use crate::analyze::routes::{Census, Credit, Network, RouteSummary};
use crate::model::{Break, Fabric, count};

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    if !checker.fabric.has_tables() {
        // The stage was asked for, so it is not merely skipped.
        let reason = "no forwarding tables were collected, as by `ibfabric snapshot --routes`";
        return Coverage::Failed(reason.into());
    }
    let census = Census::of(&Network::new(checker.fabric), &checker.shape.planes);
    judge(checker, &census)
}

/// The report that this stage would give by itself.
pub(in crate::analyze) fn report_of_routes(fabric: &Arc<Fabric>, census: &Census) -> Report {
    let (shape, options) = (fabric.shape(), CheckOptions::default());
    let mut checker = Checker::new(&shape, &options);
    let coverage = judge(&mut checker, census);
    checker.end_stage("routes", "routes", coverage);
    checker.into_report(fabric)
}

fn judge(checker: &mut Checker<'_>, census: &Census) -> Coverage {
    let fabric = checker.fabric;
    let network = Network::new(fabric);
    let credit = census.dependencies.judge(&network);
    checker.routes = Some(RouteSummary::new(checker.shape, census, &credit));
    if !fabric.end_ports().any(|port| port.uses_its_lid()) {
        return Coverage::Failed("no subnet manager has routed the fabric".into());
    }

    // A job needs only the routes among its hosts and the subnet manager. A credit loop or a
    // crowded link slows it all the same.
    let of_job = checker.job.as_ref().map(|job| {
        let mut ends = job.host_ports();
        ends.extend(fabric.expected_master());
        Network::between(fabric, ends)
    });
    let census_of_job = of_job.as_ref().map(|it| Census::of(it, &checker.shape.planes));
    let (network, own) = match (&of_job, &census_of_job) {
        (Some(network), Some(census)) => (network, census),
        _ => (&network, census),
    };
    broken_routes::report(checker, network, &own.breaks);
    credit_loops::report(checker, &credit);
    route_balance::report(checker, census);

    if let Some(reason) = unread(checker, own) {
        return Coverage::Partial(reason);
    }
    match credit {
        Credit::Suspected { reason, .. } => Coverage::Partial(reason),
        Credit::SeparatedInSample { routes } => Coverage::Partial(format!(
            "the tables have a cycle, and only {routes} of its routes were asked for their SL"
        )),
        _ => Coverage::Whole,
    }
}

fn unread(checker: &Checker<'_>, census: &Census) -> Option<String> {
    let fabric = checker.fabric;
    match census.blind_spot? {
        Break::Unread(switch, cause) => {
            let mut tables = Vec::from_iter(fabric.switches().map(|it| it.forwarding_table()));
            tables.retain(|table| !table.is_some_and(|it| it.is_complete()));
            let (tables, switch) =
                (count(tables.len(), "table"), fabric.node(switch).unique_name());
            Some(format!("{tables} not read in full, such as that of {switch}: {cause}"))
        }
        Break::Silent(port) => {
            Some(format!("routes lead out of {}, behind which nothing answers", fabric.port(port)))
        }
        _ => None,
    }
}
