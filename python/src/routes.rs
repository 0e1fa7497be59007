//! The fields of a verdict on the routes, and of the routes on one cable.

use ibfabric::{Flow, Load, Port, Routes, Through};

use crate::check::findings;
use crate::list::List;
use crate::record::{Fields, Record, tuple};
use crate::rows::Rows;

impl Record for &Routes {
    const CLASS: &'static str = "Routes";

    fn fields(f: &mut Fields<Self>) {
        f.object("findings", |it, owner| findings(it.findings()).into_table(owner));
        f.object("loads", |it, owner| loads(it.clone()).into_table(owner));
        f.add("has_faults", Routes::has_faults);
        f.add("complete", Routes::is_complete);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

fn loads(routes: Routes) -> Rows {
    let cabled = routes.fabric().ports().filter(|port| port.peer().is_some());
    let ids: Vec<_> = cabled.map(Port::id).collect();
    Rows::new("Loads", ids.len(), move |sink| {
        sink.take(|row| {
            let port = routes.fabric().port(ids[row]);
            LoadRow { port, load: routes.load(port).expect("it is of that fabric") }
        });
    })
}

#[derive(Clone, Copy)]
struct LoadRow<'a> {
    port: Port<'a>,
    load: Load,
}

impl Record for LoadRow<'_> {
    const CLASS: &'static str = "Load";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |it| it.port);
        f.column("peer", |it| it.port.peer());
        f.add("destinations", |it| it.load.destinations);
        f.add("routes", |it| it.load.routes as i64);
    }
}

impl Record for &Through<'_> {
    const CLASS: &'static str = "Through";

    fn fields(f: &mut Fields<Self>) {
        f.object("flows", |it, owner| tuple(&it.flows, owner));
        f.add("complete", Through::is_complete);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Flow<'_> {
    const CLASS: &'static str = "Flow";

    fn fields(f: &mut Fields<Self>) {
        f.add("exit", |it| it.exit);
        f.add("sources", |it| List::of(it.sources.iter().copied()));
        f.add("destinations", |it| List::of(it.destinations.iter().copied()));
        f.add("routes", |it| it.routes);
    }
}
