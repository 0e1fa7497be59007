//! Reading the P_Key table of each end port.

use std::collections::BTreeMap;

use ibmad::engine::{Outcome, Queue, Traffic, Workload};
use ibmad::wire::{PKey, PKeyBlock};
use ibmad::{Client, Request};

use super::reach::{Reach, lane};
use crate::collect::scanner::Reporter;
use crate::{Cause, Fabric, Node, Port, PortId, Result};

type Tables = BTreeMap<PortId, Result<Vec<PKey>, Cause>>;

pub(super) fn read(
    client: &mut Client,
    progress: &mut Reporter,
    fabric: &Fabric,
    reach: &Reach,
) -> Result<Tables> {
    let ports = fabric.nodes().flat_map(Node::end_ports);
    let (total, attempts) = (ports.clone().count(), client.attempts());
    let queue = ports.map(|port| (lane(port.node()), (port, Vec::new()))).collect();
    let mut reader = Reader { reach, progress, attempts, total, tables: Tables::new() };
    client.run(&mut reader, queue)?;
    Ok(reader.tables)
}

struct Reader<'a> {
    reach: &'a Reach,
    progress: &'a mut Reporter,
    attempts: u8,
    total: usize,
    tables: Tables,
}

impl Reader<'_> {
    fn finish(&mut self, port: Port<'_>, table: Result<Vec<PKey>, Cause>) {
        self.tables.insert(port.id(), table);
        self.progress.report("P_Key tables read", self.tables.len(), Some(self.total));
    }
}

impl<'a> Workload for Reader<'a> {
    /// A port, and the blocks read so far.
    type Task = (Port<'a>, Vec<PKey>);

    fn traffic(&self) -> Traffic {
        Traffic::Smp
    }

    fn request(&mut self, (port, keys): &Self::Task) -> Option<Request> {
        let Some(way) = self.reach.to(*port) else {
            self.finish(*port, Err(Cause::TooFar));
            return None;
        };
        let block = (keys.len() / usize::from(PKeyBlock::LEN)) as u16;
        Some(way.request::<PKeyBlock>(PKeyBlock::modifier(0, block), self.attempts))
    }

    fn complete(&mut self, task: Self::Task, outcome: Outcome<'_>, queue: &mut Queue<Self::Task>) {
        let (port, mut keys) = task;
        match outcome.attribute::<PKeyBlock>() {
            Ok(block) => keys.extend(block.keys()),
            Err(failure) => return self.finish(port, Err(failure.into())),
        }
        // A table may have holes, so an empty block is not its end.
        let size = port.node().info().map_or(1, |info| usize::from(info.partition_cap()).max(1));
        if keys.len() < size {
            return queue.push_front(lane(port.node()), (port, keys));
        }
        let used = keys[..size].iter().rposition(|key| key.0 != 0).map_or(0, |last| last + 1);
        self.finish(port, Ok(keys[..used].to_vec()));
    }
}
