//! Going through the agents and their ports.
//!
//! An agent is asked for its capabilities. Then two visits at a time go through its ports, each
//! asking one port for one attribute after another. So the queue never holds a task for each port.

use std::ops::Range;
use std::time::SystemTime;

use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{Attribute, ClassPortInfo, Mad};
use ibmad::{Address, Failure};
use rustc_hash::FxHashMap;

use super::CounterOptions;
use super::plan::{Agent, Plan};
use super::visit::{Abilities, Step, Visit};
use crate::Result;
use crate::collect::ask::{Inquiry, Patience, Question, Routing, ask, lane};
use crate::collect::{Reporter, Sender};
use crate::model::{Fabric, NoReading, Port, PortId, PortKey, Reading, Sweep, SweepBuilder};

const VISITS_PER_AGENT: usize = 2;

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
    last_sweep: Option<&Sweep>,
) -> Result<Readings> {
    let Sender { client, progress } = sender;
    let mut reader = Reader {
        plan,
        options,
        progress,
        epoch: client.epoch(),
        agents: Vec::with_capacity(plan.agents.len()),
        visits: Vec::new(),
        free_visits: Vec::new(),
        ports_done: 0,
        readings: Readings {
            builder: SweepBuilder::new(client.time(), plan.ports.len()),
            ports: Vec::with_capacity(plan.ports.len()),
        },
    };
    let mut queue = Queue::default();
    for (index, agent) in plan.agents.iter().enumerate() {
        let unvisited = agent.ports.clone();
        let was_silent = options.in_haste && was_silent(plan, agent, last_sweep);
        reader.agents.push(AgentState { abilities: Abilities::new(), unvisited, was_silent });
        match agent.lid {
            // It goes first, so that the others are read while it is waited for.
            Ok(_) if was_silent => reader.ask_next(Task::Capabilities { agent: index }, &mut queue),
            Ok(_) => reader.ask_later(Task::Capabilities { agent: index }, &mut queue),
            Err(reason) => reader.give_up(index, reason),
        }
    }
    let routing =
        if options.in_haste { Routing::ByLidInHaste } else { Routing::by_lid(plan.fabric) };
    ask(client, routing, &mut reader, queue)?;
    Ok(reader.readings)
}

/// Whether an agent gave no port in the last sweep, and timed out.
fn was_silent(plan: &Plan<'_>, agent: &Agent, last_sweep: Option<&Sweep>) -> bool {
    let Some(sweep) = last_sweep else { return false };
    let mut has_timed_out = false;
    for index in agent.ports.clone() {
        match sweep.get(plan.port(index)) {
            Ok(_) => return false,
            Err(reason) => has_timed_out |= reason == NoReading::Failed(Failure::Timeout),
        }
    }
    has_timed_out
}

struct Reader<'a> {
    plan: &'a Plan<'a>,
    options: &'a CounterOptions,
    progress: &'a mut Reporter,
    epoch: SystemTime,
    /// One for each of the plan's.
    agents: Vec<AgentState>,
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
    /// Whether it gets only one attempt at each question.
    was_silent: bool,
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
        lane(self.end_port(task.agent()).node())
    }

    fn question(&mut self, task: Task) -> Option<Question> {
        let to = Address::gsi(self.plan.agents[task.agent()].lid.ok()?);
        let question = match task {
            Task::Capabilities { agent } => {
                let mad = Mad::perf_get(ClassPortInfo::ID, self.end_port(agent).number());
                Question::by_lid(mad, to)
            }
            Task::Counters { visit, step, .. } => {
                let mad = Mad::perf_get(step.attribute(), self.visits[visit].port.number());
                // An agent that has given its capabilities is there, and has what they say.
                let patience =
                    if step.is_optional() { Patience::Usual } else { Patience::Expected };
                Question::by_lid(mad, to).patience(patience)
            }
        };
        Some(if self.agents[task.agent()].was_silent {
            question.exact_attempts(1)
        } else {
            question
        })
    }

    fn answer(&mut self, task: Task, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        match task {
            Task::Capabilities { agent } => {
                match outcome.attribute::<ClassPortInfo>() {
                    Ok(info) => {
                        self.agents[agent].abilities.capabilities = info.perf_capabilities()
                    }
                    // PortCounters is mandatory, even so.
                    Err(Failure::Status(_)) => {}
                    Err(failure) => return self.give_up(agent, NoReading::Failed(failure)),
                }
                for _ in 0..VISITS_PER_AGENT {
                    let visit = self.begin_visit(agent);
                    self.advance(agent, visit, queue);
                }
            }
            Task::Counters { agent, visit, step } => {
                let abilities = &mut self.agents[agent].abilities;
                self.visits[visit].take(step, outcome, abilities, self.options, self.epoch);
                self.advance(agent, Some(visit), queue);
            }
        }
    }
}

impl<'a> Reader<'a> {
    fn end_port(&self, agent: usize) -> Port<'a> {
        self.plan.fabric.port(self.plan.agents[agent].end)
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
