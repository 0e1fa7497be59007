//! Going through the agents and their ports.
//!
//! An agent is asked for its capabilities. Then two visits at a time go through its ports, each
//! asking one port for one attribute after another. So the queue never holds a task for each port.
//!
//! A few agents go first. If all of them are silent, the fault is in how they are asked, and the
//! others are spared: a wrong key would raise a counter and a trap on each.

use std::mem;
use std::ops::Range;
use std::time::SystemTime;

use ibmad::Failure;
use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{Attribute, ClassPortInfo, Mad, PerfCapabilities};
use rustc_hash::{FxHashMap, FxHashSet};

use super::CounterOptions;
use super::levels::Levels;
use super::plan::{Agent, Plan};
use super::visit::{Abilities, Step, Visit};
use crate::Result;
use crate::collect::ask::{Inquiry, MANY_LOST, Patience, Question, Routing, ask, lane};
use crate::collect::{Reporter, Sender};
use crate::model::{Fabric, NoReading, Port, PortId, PortKey, Reading, Sweep, SweepBuilder};

const VISITS_PER_AGENT: usize = 2;
/// How many agents go first.
const PILOTS: usize = 8;
/// How many of the agents that were silent are sure to be asked again: as many as can be overdue.
const RETRIED: usize = 64;
const KEY_SUPPORTED: PerfCapabilities = PerfCapabilities::from_bits_retain(1 << 16);
const SILENCE: NoReading = NoReading::Failed(Failure::Timeout);

/// A record for each port of a plan.
pub(super) struct Readings {
    pub(super) builder: SweepBuilder,
    /// The port that each of the builder's records is of.
    ports: Vec<PortId>,
}

impl Readings {
    fn push(&mut self, port: Port<'_>, record: Result<Reading<'_>, NoReading>) {
        self.builder.push(PortKey::of(port), record);
        self.ports.push(port.id());
    }

    /// The ports that have a reading.
    pub(super) fn read_ports<'a>(
        &'a self,
        fabric: &'a Fabric,
    ) -> impl Iterator<Item = (Port<'a>, Reading<'a>)> {
        let ports = self.ports.iter().enumerate();
        ports.filter_map(|(index, &id)| Some((fabric.port(id), self.builder.get(index).ok()?)))
    }

    /// Takes back the readings that came from the LIDs of these end ports.
    pub(super) fn withdraw(&mut self, fabric: &Fabric, reasons: &FxHashMap<PortId, NoReading>) {
        for (index, &id) in self.ports.iter().enumerate() {
            if let Some(&reason) = reasons.get(&fabric.port(id).end_port().id()) {
                self.builder.withdraw(index, reason);
            }
        }
    }
}

pub(super) fn read(
    sender: &mut Sender,
    plan: &Plan<'_>,
    options: &CounterOptions,
    levels: &mut Levels,
    last_sweep: Option<&Sweep>,
) -> Result<Readings> {
    let Sender { client, progress } = sender;
    let mut reader = Reader {
        plan,
        options,
        levels,
        progress,
        epoch: client.epoch(),
        agents: Vec::with_capacity(plan.agents.len()),
        waiting: Vec::new(),
        silent: Vec::new(),
        set_aside: Vec::new(),
        has_answer: false,
        visits: Vec::new(),
        free_visits: Vec::new(),
        ports_done: 0,
        readings: Readings {
            builder: SweepBuilder::new(client.time(), plan.ports.len()),
            ports: Vec::with_capacity(plan.ports.len()),
        },
    };
    for (index, agent) in plan.agents.iter().enumerate() {
        let unvisited = agent.ports.clone();
        let was_silent =
            (options.in_haste || options.is_second) && was_silent(plan, agent, last_sweep);
        reader.agents.push(AgentState {
            abilities: Abilities::new(),
            unvisited,
            was_silent,
            has_given_counters: false,
        });
        match agent.lid {
            Ok(_) => reader.waiting.push(index),
            Err(reason) => reader.give_up(index, reason),
        }
    }
    if options.is_second {
        reader.set_silent_aside();
    }

    let routing =
        if options.in_haste { Routing::ByLidInHaste } else { Routing::by_lid(plan.fabric) };
    let mut round = reader.take_pilots();
    while !round.is_empty() {
        let mut queue = Queue::default();
        reader.begin_agents(round, &mut queue);
        ask(client, routing, &mut reader, queue)?;

        // A host that has just died may have been the SA's, so a sweep in haste lets it be.
        let is_patient = !options.in_haste || last_sweep.is_none();
        let mut doubted = reader.silent.clone();
        doubted.retain(|&agent| is_patient || reader.agents[agent].was_silent);
        round = reader.levels.revise(client, reader.progress, plan, &doubted)?;
        let again = FxHashSet::from_iter(&round);
        reader.silent.retain(|agent| !again.contains(agent));
        if !round.is_empty() {
            // If it was the pilots that had the wrong SL, the others would have it too.
            reader.levels.revise(client, reader.progress, plan, &reader.waiting)?;
        }
    }

    reader.silent.append(&mut reader.set_aside);
    for agent in mem::take(&mut reader.silent) {
        reader.give_up(agent, SILENCE);
    }
    for agent in mem::take(&mut reader.waiting) {
        reader.give_up(agent, NoReading::Spared);
    }
    Ok(reader.readings)
}

/// Whether an agent gave no port in the last sweep, and timed out.
fn was_silent(plan: &Plan<'_>, agent: &Agent, last_sweep: Option<&Sweep>) -> bool {
    let Some(sweep) = last_sweep else { return false };
    let mut has_timed_out = false;
    for index in agent.ports.clone() {
        match sweep.get(plan.port(index)) {
            Ok(_) => return false,
            Err(reason) => has_timed_out |= reason == SILENCE,
        }
    }
    has_timed_out
}

struct Reader<'a> {
    plan: &'a Plan<'a>,
    options: &'a CounterOptions,
    levels: &'a mut Levels,
    progress: &'a mut Reporter,
    epoch: SystemTime,
    /// One for each of the plan's.
    agents: Vec<AgentState>,
    /// The agents that are asked once a pilot has answered.
    waiting: Vec<usize>,
    /// Those that have not answered at all.
    silent: Vec<usize>,
    /// Those that were silent in the last sweep, and are asked only if another such answers.
    set_aside: Vec<usize>,
    /// Whether an agent on another node has answered for a port.
    has_answer: bool,
    /// Those that have ended are listed in `free_visits`, to be used again.
    visits: Vec<Visit<'a>>,
    free_visits: Vec<usize>,
    ports_done: usize,
    readings: Readings,
}

struct AgentState {
    abilities: Abilities,
    /// Indexes into the plan's ports.
    unvisited: Range<usize>,
    /// Whether it was silent in the last sweep, and so is not waited for as long.
    was_silent: bool,
    has_given_counters: bool,
}

impl AgentState {
    fn may_want_key(&self) -> bool {
        self.abilities.capabilities.contains(KEY_SUPPORTED) && !self.has_given_counters
    }
}

#[derive(Clone, Copy)]
enum Task {
    Capabilities { agent: usize },
    Counters { agent: usize, visit: usize, step: Step },
}

impl Task {
    fn agent(self) -> usize {
        match self {
            Self::Capabilities { agent } | Self::Counters { agent, .. } => agent,
        }
    }
}

impl Inquiry for Reader<'_> {
    type Task = Task;

    fn lane(&self, task: Task) -> Lane {
        lane(self.plan.end(task.agent()).node())
    }

    fn question(&mut self, task: Task) -> Option<Question> {
        let (end, lid) = (self.plan.end(task.agent()), self.plan.agents[task.agent()].lid.ok()?);
        let (mad, patience) = match task {
            Task::Capabilities { .. } => {
                (Mad::perf_get(ClassPortInfo::ID, end.number()), Patience::Usual)
            }
            Task::Counters { agent, visit, step } => {
                let mad = Mad::perf_get(step.attribute(), self.visits[visit].port.number());
                let may_be_ignored = step.is_optional() || self.agents[agent].may_want_key();
                // Otherwise an agent that has given its capabilities has what they say.
                (mad, if may_be_ignored { Patience::Usual } else { Patience::Expected })
            }
        };
        let question = Question::to_agent(mad, end, lid, self.levels.of(end)).patience(patience);
        let was_silent = self.agents[task.agent()].was_silent;
        Some(if was_silent && self.options.in_haste {
            question.exact_attempts(1)
        } else if was_silent || self.plan.fabric.gaps().len() >= MANY_LOST {
            // The tables may still lead through whatever discovery could not reach.
            question.expect_loss()
        } else {
            question
        })
    }

    fn answer(&mut self, task: Task, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        if !self.has_answer && self.is_proof(task, &outcome) {
            self.has_answer = true;
            let others = mem::take(&mut self.waiting);
            self.begin_agents(others, queue);
        }
        if self.agents[task.agent()].was_silent && outcome.reply != Err(Failure::Timeout) {
            let others = mem::take(&mut self.set_aside);
            self.begin_agents(others, queue);
        }
        match task {
            Task::Capabilities { agent } => {
                match outcome.attribute::<ClassPortInfo>() {
                    Ok(info) => {
                        self.agents[agent].abilities.capabilities = info.perf_capabilities()
                    }
                    // PortCounters is mandatory, even so.
                    Err(Failure::Status(_)) => {}
                    Err(Failure::Timeout) => return self.silent.push(agent),
                    Err(failure) => return self.give_up(agent, NoReading::Failed(failure)),
                }
                for _ in 0..VISITS_PER_AGENT {
                    let visit = self.begin_visit(agent);
                    self.advance(agent, visit, queue);
                }
            }
            Task::Counters { agent, visit, step } => {
                self.agents[agent].has_given_counters |= outcome.reply.is_ok();
                let abilities = &mut self.agents[agent].abilities;
                self.visits[visit].take(step, outcome, abilities, self.options, self.epoch);
                self.advance(agent, Some(visit), queue);
            }
        }
    }
}

impl<'a> Reader<'a> {
    /// Of many agents that were silent, leaves only a sample waiting. So many have a common cause,
    /// and the sample shows whether that has passed.
    fn set_silent_aside(&mut self) {
        let were_silent = self.waiting.iter().filter(|&&agent| self.agents[agent].was_silent);
        let stride = were_silent.count().div_ceil(RETRIED);
        let mut place = 0;
        for agent in mem::take(&mut self.waiting) {
            let was_silent = self.agents[agent].was_silent;
            if was_silent && place % stride != 0 {
                self.set_aside.push(agent);
            } else {
                self.waiting.push(agent);
            }
            place += usize::from(was_silent);
        }
    }

    /// Takes the local port's agent, that of its switch, and others from all over the fabric.
    fn take_pilots(&mut self) -> Vec<usize> {
        let stride = self.waiting.len().div_ceil(PILOTS);
        let (mut pilots, mut others) = (Vec::new(), Vec::new());
        for (place, &agent) in self.waiting.iter().enumerate() {
            let end = self.plan.end(agent);
            let is_near = self.plan.local.is_some_and(|local| {
                end == local || local.peer().is_some_and(|peer| peer.end_port() == end)
            });
            if is_near || place % stride == 0 { pilots.push(agent) } else { others.push(agent) }
        }
        self.waiting = others;
        pilots
    }

    /// Whether an outcome shows that the agents are asked in the right way.
    fn is_proof(&self, task: Task, outcome: &Outcome<'_>) -> bool {
        // The local driver may answer without a key, and an agent may give its capabilities so.
        let is_local = self.plan.local == Some(self.plan.end(task.agent()));
        match outcome.reply {
            Err(Failure::Timeout) => false,
            Err(_) => !is_local,
            Ok(_) => !is_local && matches!(task, Task::Counters { .. }),
        }
    }

    fn begin_agents(&self, agents: Vec<usize>, queue: &mut Queue<Task>) {
        for agent in agents {
            if self.agents[agent].was_silent {
                // It goes first, so that the others are read while it is waited for.
                self.ask_next(Task::Capabilities { agent }, queue);
            } else {
                self.ask_later(Task::Capabilities { agent }, queue);
            }
        }
    }

    fn give_up(&mut self, agent: usize, reason: NoReading) {
        for index in &mut self.agents[agent].unvisited {
            let port = self.plan.port(index);
            // The ports with link say that the agent was not read.
            if !self.options.is_extra(port) {
                self.readings.push(port, Err(reason));
            }
            self.ports_done += 1;
        }
    }

    /// Asks for a visit's next attribute. If it needs none, ends it and begins the next port's.
    fn advance(&mut self, agent: usize, mut current: Option<usize>, queue: &mut Queue<Task>) {
        while let Some(visit) = current {
            let abilities = &self.agents[agent].abilities;
            if let Some(step) = self.visits[visit].advance(abilities, self.options) {
                self.ask_next(Task::Counters { agent, visit, step }, queue);
                return;
            }
            self.end_visit(agent, visit);
            current = self.begin_visit(agent);
        }
    }

    /// `None` if the agent has no port left.
    fn begin_visit(&mut self, agent: usize) -> Option<usize> {
        let visit = Visit::new(self.plan.port(self.agents[agent].unvisited.next()?));
        if let Some(index) = self.free_visits.pop() {
            self.visits[index] = visit;
            return Some(index);
        }
        self.visits.push(visit);
        Some(self.visits.len() - 1)
    }

    fn end_visit(&mut self, agent: usize, index: usize) {
        let visit = &self.visits[index];
        let record = visit.reading(&self.agents[agent].abilities, self.options);
        let is_refused = matches!(record, Err(NoReading::Failed(Failure::Status(_))));
        // A switch need not have counters for a port number that it does not use.
        if !(is_refused && self.options.is_extra(visit.port)) {
            self.readings.push(visit.port, record);
        }
        self.ports_done += 1;
        self.free_visits.push(index);
        self.progress.report("ports read", self.ports_done, Some(self.plan.ports.len()));
    }
}
