//! The layer of the forwarding tables: whether they lead there and back.

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::Code;
use crate::analyze::wording::end;
use crate::model::{Fabric, Route, count};

const ROUTE_AGAIN: &str = "Have the subnet manager route the fabric again, and read its log. \
    `ibfabric trace` shows the hops up to the break.";

pub(super) fn route(climber: &Climber<'_>) -> Step {
    let (layer, fabric) = (Layer::Route, climber.fabric);
    let Some([there, back]) = &climber.subject.routes else {
        return Step::new(layer, Outcome::Note, "there is no other working host to route to");
    };

    // These make a route look broken or whole when it is not, so they come before the tables.
    let misleading = [Code::Unresponsive, Code::DuplicateGuid];
    if let Some(fault) = climber.fault_along_route(layer, &misleading) {
        return fault;
    }
    // A sure break in either direction says more than a table that could not be read.
    for route in [there, back] {
        if route.is_faulty() {
            let summary = describe_break(fabric, route);
            return Step::new(layer, Outcome::Broken, summary).action(ROUTE_AGAIN);
        }
    }
    for route in [there, back] {
        if route.broken.is_some() {
            return Step::new(layer, Outcome::Unknown, describe_break(fabric, route));
        }
    }

    let (hops, peer) = (count(there.exits.len(), "hop"), end(fabric.port(there.to)));
    Step::new(layer, Outcome::Ok, format!("{hops} to {peer}, and {} back", back.exits.len()))
}

fn describe_break(fabric: &Fabric, route: &Route) -> String {
    let (from, to) = (end(fabric.port(route.from)), end(fabric.port(route.to)));
    let reason = route.describe_break(fabric).unwrap_or_default();
    format!("from {from} to {to}: {reason}")
}
