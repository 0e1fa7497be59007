//! Asking many devices at once, and each of them one thing at a time.

use std::collections::{BTreeMap, VecDeque};

use ibmad::Failure;
use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::vendor::{Readable, UNSUPPORTED_REGISTER};
use ibmad::wire::{Guid, Status};
use rustc_hash::FxHashSet;

use super::agents::Agents;
use crate::Result;
use crate::collect::ask::{self, Inquiry, Question, Routing};
use crate::collect::{Reporter, Sender};
use crate::model::{NoReading, Node, NodeId, Unavailable};

/// What has one firmware to answer for it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Device {
    /// A card with two ports is often two nodes.
    Card(Guid),
    /// The chips of a director share a system GUID, but each has its own firmware.
    Chip(NodeId),
}

impl Device {
    fn of(node: Node<'_>) -> Self {
        match node.system_guid() {
            Some(guid) if !node.is_switch() => Self::Card(guid),
            _ => Self::Chip(node.id()),
        }
    }
}

/// The replies to some requests, in their order. Progress is reported as `what`.
pub(super) fn ask<R: Readable>(
    sender: &mut Sender,
    agents: &mut Agents<'_>,
    what: &'static str,
    gets: &[(NodeId, R)],
) -> Result<Vec<Result<R, Unavailable>>> {
    let mut by_device: BTreeMap<Device, VecDeque<usize>> = BTreeMap::new();
    for (index, &(node, _)) in gets.iter().enumerate() {
        by_device.entry(Device::of(agents.fabric.node(node))).or_default().push_back(index);
    }
    let routing = Routing::by_lid(agents.fabric);
    let mut turns = Turns {
        agents,
        gets,
        waiting: by_device.into_values().collect(),
        lacking: FxHashSet::default(),
        replies: vec![Err(Unavailable::NotCollected); gets.len()],
        progress: &mut sender.progress,
        what,
        done: 0,
    };
    let mut queue = Queue::default();
    for device in 0..turns.waiting.len() {
        turns.ask_later(device, &mut queue);
    }
    ask::ask(&mut sender.client, routing, &mut turns, queue)?;
    Ok(turns.replies)
}

struct Turns<'a, 'f, R> {
    agents: &'a mut Agents<'f>,
    gets: &'a [(NodeId, R)],
    /// For each device, its indexes into `gets`. The first is in flight.
    waiting: Vec<VecDeque<usize>>,
    /// The nodes that have said that they lack this register.
    lacking: FxHashSet<NodeId>,
    replies: Vec<Result<R, Unavailable>>,
    progress: &'a mut Reporter,
    what: &'static str,
    done: usize,
}

impl<R: Readable> Turns<'_, '_, R> {
    fn finish_first(&mut self, device: usize, reply: Result<R, Unavailable>) {
        if let Some(index) = self.waiting[device].pop_front() {
            self.replies[index] = reply;
        }
        self.done += 1;
        self.progress.report(self.what, self.done, Some(self.gets.len()));
    }

    /// What a failure means for its request, and for the node's further ones.
    fn judge(&mut self, node: NodeId, failure: Failure) -> Unavailable {
        let unread = Unavailable::Unread(NoReading::Failed(failure));
        match failure {
            Failure::Status(status)
                if status.is_unsupported() || status == UNSUPPORTED_REGISTER =>
            {
                self.lacking.insert(node);
                Unavailable::Unsupported
            }
            // It has the register, but not for this port.
            Failure::Status(Status::INVALID_VALUE) => Unavailable::Unsupported,
            Failure::Status(_) => unread,
            // Each of its ports would cost the same wait.
            _ => {
                self.agents.give_up(node, unread);
                unread
            }
        }
    }
}

impl<R: Readable> Inquiry for Turns<'_, '_, R> {
    /// An index into `waiting`. Each is queued again only when it has its answer.
    type Task = usize;

    fn lane(&self, device: usize) -> Lane {
        Lane(device as u64)
    }

    fn question(&mut self, device: usize) -> Option<Question> {
        loop {
            let (node, request) = self.gets[*self.waiting[device].front()?];
            match self.agents.contact(node) {
                Err(why) => self.finish_first(device, Err(why)),
                Ok(_) if self.lacking.contains(&node) => {
                    self.finish_first(device, Err(Unavailable::Unsupported));
                }
                Ok(to) => {
                    let end = self.agents.fabric.port(to.end);
                    return Some(Question::to_agent(request.get(), end, to.lid, to.sl));
                }
            }
        }
    }

    fn answer(&mut self, device: usize, outcome: Outcome<'_>, queue: &mut Queue<usize>) {
        let (node, request) = self.gets[self.waiting[device][0]];
        let reply = match outcome.reply.map(R::of) {
            Ok(Some(reply)) if reply.echoes(&request) => Ok(reply),
            Ok(_) => Err(Unavailable::GARBLED),
            Err(failure) => Err(self.judge(node, failure)),
        };
        self.finish_first(device, reply);
        self.ask_next(device, queue);
    }
}
