//! The routes that use one cable.

use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::analyze::wording::{host, host_names};
use crate::analyze::{Flow, Through};
use crate::format::json::{gaps, object};
use crate::format::origin::origin;
use crate::model::{Port, count};

impl Display for Through<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for flow in &self.flows {
            let routes = count(flow.routes as usize, "route");
            writeln!(f, "{} -> {}: {routes}", flow.exit, flow.exit.peer().unwrap_or(flow.exit))?;
            if flow.routes > 0 {
                // Each list is one word, to be copied.
                writeln!(f, "  From  {}", host_names(&flow.sources))?;
                writeln!(f, "  To    {}", host_names(&flow.destinations))?;
            }
        }
        if !self.is_complete() {
            writeln!(f, "Part of the fabric could not be read, so there may be more.")?;
        }
        writeln!(f, "These are the static routes between hosts; adaptive routing may add others.")
    }
}

impl Serialize for Through<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fabric = self.flows[0].exit.fabric();
        let ports = self.flows.iter().flat_map(|it| it.sources.iter().chain(&it.destinations));
        let mut ports: Vec<&Port> = ports.collect();
        ports.sort_by_key(|port| port.id());
        let mut hosts: Vec<_> = ports.into_iter().map(|port| host(port.node())).collect();
        hosts.dedup();
        object!(serializer, {
            "complete": self.is_complete(),
            "hosts": hosts,
            "flows": self.flows,
            "origin": origin(fabric),
            "gaps": gaps(fabric),
        })
    }
}

impl Serialize for Flow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "from": self.exit,
            "to": self.exit.peer(),
            "routes": self.routes,
            "sources": self.sources,
            "destinations": self.destinations,
        })
    }
}
