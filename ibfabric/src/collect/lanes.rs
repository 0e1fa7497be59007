//! Reading what decides the virtual lanes of a route: its service level, from the subnet
//! administrator (SA), and the SL-to-VL table of each switch on it.

use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{Method, PKey, PathRecord, SaQuery, Status};
use ibmad::{Address, Client, Failure};
use rustc_hash::FxHashMap;

use super::ask::{Inquiry, Patience, Planner, Question, Routing, Target, ask, lane};
use super::{Reporter, Sender};
use crate::model::{Cause, Fabric, NodeId, PathSls, RouteKey, SlToVl, SlToVlTables, Turn};
use crate::{Error, Result};

const SILENCE: Cause = Cause::Failed(Failure::Timeout);

/// The service level of each route, unless there is no SA to ask.
///
/// Each is a Get of one path. A table of all paths from a port would keep the subnet manager busy
/// for seconds on a large fabric.
pub(crate) fn read_sls(
    sender: &mut Sender,
    fabric: &Fabric,
    routes: &[RouteKey],
) -> Result<Option<PathSls>> {
    let Sender { client, progress } = sender;
    if fabric.master().is_none() || !client.local_port()?.is_routed() {
        return Ok(None);
    }
    ask_for_sls(client, progress, fabric, routes).map(Some)
}

/// The same, from wherever the local port takes the SA to be.
pub(super) fn ask_for_sls(
    client: &mut Client,
    progress: &mut Reporter,
    fabric: &Fabric,
    routes: &[RouteKey],
) -> Result<PathSls> {
    if routes.is_empty() {
        return Ok(PathSls::new());
    }
    let (sa, total) = (client.sa_address()?, routes.len());
    let sees_all = client.local_port()?.pkeys.contains(&PKey::DEFAULT);
    let sls = PathSls::new();
    let mut asker = SlAsker { fabric, progress, sa, total, sees_all, is_silent: false, sls };
    let queue = routes.iter().map(|&route| (asker.lane(route), route)).collect();
    match ask(client, Routing::by_lid(fabric), &mut asker, queue) {
        Ok(()) => {}
        // The local port has lost its LID. What was read until then still stands.
        Err(Error::Mad(ibmad::Error::NotActive(_))) => {
            for &route in routes {
                asker.sls.entry(route).or_insert(Err(Cause::Changed));
            }
        }
        Err(error) => return Err(error),
    }
    Ok(asker.sls)
}

struct SlAsker<'a> {
    fabric: &'a Fabric,
    progress: &'a mut Reporter,
    sa: Address,
    total: usize,
    /// The SA hides the paths of ports with which the local one shares no partition. A full member
    /// of the default partition shares that with all.
    sees_all: bool,
    /// An SA that is silent is waited for once, not for each route.
    is_silent: bool,
    sls: PathSls,
}

impl Inquiry for SlAsker<'_> {
    type Task = RouteKey;

    fn lane(&self, _: RouteKey) -> Lane {
        Lane(0)
    }

    fn question(&mut self, route: RouteKey) -> Option<Question> {
        if self.is_silent {
            self.sls.insert(route, Err(SILENCE));
            return None;
        }
        let source = self.fabric.port(route.source).lid()?;
        let query = SaQuery::path(source, route.lid).mad(Method::GET);
        // One that has answered before may be busy with a sweep.
        let has_answered = !self.sls.is_empty() || self.fabric.sa_has_answered();
        let patience = if has_answered { Patience::Expected } else { Patience::Usual };
        Some(Question::by_lid(query, self.sa).patience(patience))
    }

    fn answer(&mut self, route: RouteKey, outcome: Outcome<'_>, _: &mut Queue<RouteKey>) {
        let sl = match outcome.attribute::<PathRecord>() {
            Ok(path) => Ok(Some(path.sl())),
            Err(Failure::Status(Status::NO_RECORDS)) if self.sees_all => Ok(None),
            Err(failure) => Err(failure.into()),
        };
        self.is_silent |= sl == Err(SILENCE);
        self.sls.insert(route, sl);
        self.progress.report("service levels read", self.sls.len(), Some(self.total));
    }
}

/// The SL-to-VL table of each turn, by directed route.
pub(crate) fn read_maps(
    sender: &mut Sender,
    fabric: &Fabric,
    planner: &Planner,
    turns: &[Turn],
) -> Result<SlToVlTables> {
    let Sender { client, progress } = sender;
    let (failed, tables) = (FxHashMap::default(), SlToVlTables::new());
    let mut asker = MapAsker { fabric, planner, progress, total: turns.len(), failed, tables };
    let queue = turns.iter().map(|&turn| (asker.lane(turn), turn)).collect();
    ask(client, Routing::Directed, &mut asker, queue)?;
    Ok(asker.tables)
}

struct MapAsker<'a> {
    fabric: &'a Fabric,
    planner: &'a Planner,
    progress: &'a mut Reporter,
    total: usize,
    /// A switch that has failed once is not asked for its other tables.
    failed: FxHashMap<NodeId, Cause>,
    tables: SlToVlTables,
}

impl Inquiry for MapAsker<'_> {
    type Task = Turn;

    fn lane(&self, turn: Turn) -> Lane {
        lane(self.fabric.port(turn.exit).node())
    }

    fn question(&mut self, turn: Turn) -> Option<Question> {
        let (entry, exit) = (self.fabric.port(turn.entry), self.fabric.port(turn.exit));
        let route = match self.failed.get(&exit.node().id()) {
            Some(&cause) => Err(cause),
            None => self.planner.route(Target::Node(exit.node())).ok_or(Cause::TooFar),
        };
        match route {
            Ok(route) => {
                let modifier = SlToVl::modifier(entry.number(), exit.number());
                Some(Question::get::<SlToVl>(&route, modifier))
            }
            Err(cause) => {
                self.tables.insert(turn, Err(cause));
                None
            }
        }
    }

    fn answer(&mut self, turn: Turn, outcome: Outcome<'_>, _: &mut Queue<Turn>) {
        let table = outcome.attribute().map_err(Cause::from);
        if let Err(cause) = table {
            self.failed.insert(self.fabric.port(turn.exit).node().id(), cause);
        }
        self.tables.insert(turn, table);
        self.progress.report("SL-to-VL tables read", self.tables.len(), Some(self.total));
    }
}
