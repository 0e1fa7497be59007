//! One attribute from many ports, by directed route.

use std::ops::Range;

use ibmad::Client;
use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::SmpAttribute;

use super::{Inquiry, Patience, Planner, Question, Routing, Target, ask, lane, lane_beyond};
use crate::Result;
use crate::collect::{Reporter, Sender};
use crate::model::{Answers, Cause, Port, PortId};

/// What to ask of one port. A switch answers for all its ports, and a CA only for the one by which
/// the request came in.
#[derive(Clone)]
pub(in crate::collect) struct Get<'a> {
    port: Port<'a>,
    /// Whether it is for whatever is at the other end of the port's cable.
    is_beyond: bool,
    modifiers: Range<u32>,
    patience: Patience,
    is_once: bool,
}

impl<'a> Get<'a> {
    pub(in crate::collect) fn new(port: Port<'a>, modifier: u32) -> Self {
        Self::blocks(port, modifier..modifier + 1)
    }

    /// The blocks of a table, by their modifiers. There must be at least one.
    pub(in crate::collect) fn blocks(port: Port<'a>, modifiers: Range<u32>) -> Self {
        debug_assert!(!modifiers.is_empty());
        Self { port, is_beyond: false, modifiers, patience: Patience::Usual, is_once: false }
    }

    /// For whatever is at the other end of a port's cable. The answer goes by that port.
    pub(in crate::collect) fn beyond(port: Port<'a>, modifier: u32) -> Self {
        Self { is_beyond: true, ..Self::new(port, modifier) }
    }

    /// With one attempt, for a device that is known to be silent and will be asked again.
    pub(in crate::collect) fn once(self) -> Self {
        Self { is_once: true, ..self }
    }

    pub(in crate::collect) fn patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }
}

/// For each port, the attribute or why it was not read.
pub(in crate::collect) fn get_each<A: SmpAttribute>(
    client: &mut Client,
    planner: &Planner,
    gets: &[Get<'_>],
) -> Result<Answers<PortId, A>> {
    let only_block = |_: Port<'_>, blocks: &[A]| blocks[0];
    Getter::new(planner, gets, only_block).run(client)
}

/// For each port, what `join` makes of its table's blocks, or why they were not all read.
/// Progress is reported as `what`.
pub(in crate::collect) fn get_blocks<A: SmpAttribute, T>(
    sender: &mut Sender,
    planner: &Planner,
    what: &'static str,
    gets: &[Get<'_>],
    join: fn(Port<'_>, &[A]) -> T,
) -> Result<Answers<PortId, T>> {
    let mut getter = Getter::new(planner, gets, join);
    getter.progress = Some((&mut sender.progress, what));
    getter.run(&mut sender.client)
}

struct Getter<'a, A, T> {
    planner: &'a Planner,
    gets: &'a [Get<'a>],
    join: fn(Port<'_>, &[A]) -> T,
    progress: Option<(&'a mut Reporter, &'static str)>,
    /// For each of `gets` that is under way, the blocks so far.
    blocks: Vec<Vec<A>>,
    answers: Answers<PortId, T>,
}

impl<'a, A: SmpAttribute, T> Getter<'a, A, T> {
    fn new(planner: &'a Planner, gets: &'a [Get<'a>], join: fn(Port<'_>, &[A]) -> T) -> Self {
        let blocks = vec![Vec::new(); gets.len()];
        Self { planner, gets, join, progress: None, blocks, answers: Answers::new() }
    }

    fn run(mut self, client: &mut Client) -> Result<Answers<PortId, T>> {
        let mut queue = Queue::default();
        for index in 0..self.gets.len() {
            self.ask_later(index, &mut queue);
        }
        ask(client, Routing::Directed, &mut self, queue)?;
        Ok(self.answers)
    }

    fn finish(&mut self, index: usize, answer: Result<T, Cause>) {
        self.blocks[index] = Vec::new();
        self.answers.insert(self.gets[index].port.id(), answer);
        if let Some((reporter, what)) = &mut self.progress {
            reporter.report(what, self.answers.len(), Some(self.gets.len()));
        }
    }
}

impl<A: SmpAttribute, T> Inquiry for Getter<'_, A, T> {
    /// An index into `gets`.
    type Task = usize;

    fn lane(&self, index: usize) -> Lane {
        let Get { port, is_beyond, .. } = self.gets[index];
        match port.peer() {
            _ if !is_beyond => lane(port.node()),
            Some(peer) => lane(peer.node()),
            None => lane_beyond(port.id()),
        }
    }

    fn question(&mut self, index: usize) -> Option<Question> {
        let get = &self.gets[index];
        let target = if get.is_beyond { Target::Beyond(get.port) } else { Target::Port(get.port) };
        let Some(route) = self.planner.route(target) else {
            self.finish(index, Err(Cause::TooFar));
            return None;
        };
        let modifier = get.modifiers.start + self.blocks[index].len() as u32;
        let question = Question::get::<A>(&route, modifier).patience(get.patience);
        Some(if get.is_once { question.exact_attempts(1) } else { question })
    }

    fn answer(&mut self, index: usize, outcome: Outcome<'_>, queue: &mut Queue<usize>) {
        match outcome.attribute() {
            Ok(block) => self.blocks[index].push(block),
            // The other blocks are not asked for, so that a silent device costs one wait.
            Err(failure) => return self.finish(index, Err(failure.into())),
        }
        let get = &self.gets[index];
        if self.blocks[index].len() < get.modifiers.len() {
            self.ask_next(index, queue);
        } else {
            let value = (self.join)(get.port, &self.blocks[index]);
            self.finish(index, Ok(value));
        }
    }
}
