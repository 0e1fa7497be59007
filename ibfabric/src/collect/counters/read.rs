//! What to ask each agent, and what to do with each answer.
//!
//! An agent is asked for its capabilities. Then two visits at a time go through its ports, each
//! asking one port for one attribute after another. So the queue never holds a task for each port.

use std::ops::Range;
use std::time::SystemTime;

use ibmad::engine::{Outcome, Queue, Traffic, Workload};
use ibmad::wire::{
    Attribute, ClassPortInfo, Mad, PerfCapabilities, PortCounters, PortCountersExtended,
    PortRcvErrorDetails, PortXmitDiscardDetails,
};
use ibmad::{Address, Failure, Request};

use super::CounterOptions;
use super::plan::{Plan, lane};
use crate::collect::scanner::Reporter;
use crate::model::{CounterSource, Details, PortKey, SweepBuilder};
use crate::{Counter, NoReading, Port, PortId, Reading, Result, Scanner};

/// A request that was lost gets this many times the usual attempts more, if loss is likelier than
/// silence.
const PATIENT: u8 = 4;
/// After this many ports in a row have not given an attribute, an agent is not asked for it again.
const SILENCE: u8 = 4;
const VISITS_PER_AGENT: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Capabilities,
    Narrow,
    Wide,
    RcvDetails,
    XmitDetails,
}

impl Step {
    const ALL: [Self; 5] =
        [Self::Capabilities, Self::Narrow, Self::Wide, Self::RcvDetails, Self::XmitDetails];

    fn attribute(self) -> u16 {
        match self {
            Self::Capabilities => ClassPortInfo::ID,
            Self::Narrow => PortCounters::ID,
            Self::Wide => PortCountersExtended::ID,
            Self::RcvDetails => PortRcvErrorDetails::ID,
            Self::XmitDetails => PortXmitDiscardDetails::ID,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Task {
    agent: u32,
    /// An index into the visits. Not used for the capabilities.
    visit: u32,
    step: Step,
    is_repeat: bool,
}

/// What has been learned of an agent.
struct Progress {
    has: PerfCapabilities,
    /// The ports that no visit has begun.
    left: Range<u32>,
    /// For each step, whether the agent lacks its attribute.
    lacks: [bool; Step::ALL.len()],
    /// For each step, the ports in a row that did not answer.
    silence: [u8; Step::ALL.len()],
}

/// What one port has given so far.
#[derive(Default)]
struct Visit {
    port: u32,
    time: Option<SystemTime>,
    asked: [bool; Step::ALL.len()],
    narrow: Option<PortCounters>,
    wide: Option<PortCountersExtended>,
    details: Details,
    failure: Option<Failure>,
}

struct Reader<'a> {
    plan: &'a Plan<'a>,
    options: &'a CounterOptions,
    reporter: &'a mut Reporter,
    epoch: SystemTime,
    attempts: u8,
    /// Whether some request was answered only after another attempt.
    is_lossy: bool,
    agents: Vec<Progress>,
    visits: Vec<Visit>,
    free_visits: Vec<u32>,
    records: SweepBuilder,
    order: Vec<PortId>,
}

/// A record for each port of the plan, and the port that each is of.
pub(super) fn run(
    scanner: &mut Scanner,
    plan: &Plan<'_>,
    options: &CounterOptions,
) -> Result<(SweepBuilder, Vec<PortId>)> {
    let Scanner { client, progress, .. } = scanner;
    let progress_of = |left: Range<u32>| Progress {
        has: PerfCapabilities::empty(),
        left,
        lacks: Default::default(),
        silence: Default::default(),
    };
    let mut reader = Reader {
        plan,
        options,
        reporter: progress,
        epoch: client.epoch(),
        attempts: client.attempts(),
        is_lossy: !plan.fabric.retries().is_empty(),
        agents: plan.agents.iter().map(|agent| progress_of(agent.ports.clone())).collect(),
        visits: Vec::new(),
        free_visits: Vec::new(),
        records: SweepBuilder::new(client.time(), plan.ports.len()),
        order: Vec::with_capacity(plan.ports.len()),
    };
    let mut queue = Queue::default();
    for (index, agent) in (0..).zip(&plan.agents) {
        let task = Task { agent: index, visit: 0, step: Step::Capabilities, is_repeat: false };
        match agent.lid {
            Ok(_) => queue.push(lane(plan.fabric.port(agent.end)), task),
            Err(reason) => reader.give_up(index, reason),
        }
    }
    client.run(&mut reader, queue)?;
    Ok((reader.records, reader.order))
}

impl<'a> Reader<'a> {
    fn port_of(&self, task: &Task) -> Port<'a> {
        match task.step {
            Step::Capabilities => self.plan.fabric.port(self.plan.agents[task.agent as usize].end),
            _ => self.plan.port(self.visits[task.visit as usize].port),
        }
    }

    fn give_up(&mut self, agent: u32, reason: NoReading) {
        for port in std::mem::take(&mut self.agents[agent as usize].left) {
            let port = self.plan.port(port);
            self.records.push(PortKey::of(port), Err(reason));
            self.order.push(port.id());
        }
    }

    /// Asks for a visit's next attribute. If it needs none, ends it and begins the next port's.
    fn advance(&mut self, agent: u32, mut visit: Option<u32>, queue: &mut Queue<Task>) {
        while let Some(index) = visit.take().or_else(|| self.begin(agent)) {
            if let Some(step) = self.next_step(agent, index) {
                let task = Task { agent, visit: index, step, is_repeat: false };
                return queue.push_front(lane(self.port_of(&task)), task);
            }
            self.end(agent, index);
        }
    }

    fn begin(&mut self, agent: u32) -> Option<u32> {
        let port = self.agents[agent as usize].left.next()?;
        let index = self.free_visits.pop().unwrap_or_else(|| {
            self.visits.push(Visit::default());
            self.visits.len() as u32 - 1
        });
        self.visits[index as usize] = Visit { port, ..Visit::default() };
        Some(index)
    }

    fn next_step(&mut self, agent: u32, visit: u32) -> Option<Step> {
        let (agent, visit) = (&self.agents[agent as usize], &mut self.visits[visit as usize]);
        let step_for = |counter| match CounterSource::of(counter, agent.has) {
            CounterSource::Extended => Step::Wide,
            _ => Step::Narrow,
        };
        let errors = step_for(Counter::SymbolErrors);
        let wanted = [
            (errors, true),
            (step_for(Counter::XmitData), self.options.traffic),
            (Step::RcvDetails, self.options.details),
            (Step::XmitDetails, self.options.details),
        ];
        for (step, _) in wanted.into_iter().filter(|&(_, is_wanted)| is_wanted) {
            let index = step as usize;
            if !std::mem::replace(&mut visit.asked[index], true) && !agent.lacks[index] {
                if agent.silence[index] < SILENCE {
                    return Some(step);
                }
                visit.failure.get_or_insert(Failure::Timeout);
            }
            if step == errors && visit.time.is_none() {
                return None;
            }
        }
        None
    }

    fn end(&mut self, agent: u32, index: u32) {
        let visit = &self.visits[index as usize];
        let reading = visit.time.map(|time| Reading {
            time,
            capabilities: self.agents[agent as usize].has,
            basic: visit.narrow.as_ref(),
            extended: visit.wide.as_ref(),
            details: self.options.details.then_some(&visit.details),
            failure: visit.failure,
        });
        let has_errors = |it: &Reading| it.count(Counter::SymbolErrors).value().is_some();
        let reason = NoReading::Failed(visit.failure.unwrap_or(Failure::Garbled));
        let port = self.plan.port(visit.port);
        self.records.push(PortKey::of(port), reading.filter(has_errors).ok_or(reason));
        self.order.push(port.id());
        self.free_visits.push(index);
        self.reporter.report("ports read", self.order.len(), Some(self.plan.ports.len()));
    }

    fn take_capabilities(&mut self, agent: u32, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        match outcome.attribute::<ClassPortInfo>() {
            Ok(info) => self.agents[agent as usize].has = info.perf_capabilities(),
            // PortCounters is mandatory, even so.
            Err(Failure::Status(_)) => {}
            Err(failure) => return self.give_up(agent, NoReading::Failed(failure)),
        }
        (0..VISITS_PER_AGENT).for_each(|_| self.advance(agent, None, queue));
    }

    fn take_counters(&mut self, task: Task, outcome: Outcome<'_>) -> Result<(), Failure> {
        let number = self.port_of(&task).number();
        let agent = &mut self.agents[task.agent as usize];
        let visit = &mut self.visits[task.visit as usize];
        // Every attribute starts as PortCounters does.
        let echo = outcome.attribute::<PortCounters>().map(|it| it.port_select());
        let is_refused = matches!(echo, Err(Failure::Status(status)) if status.is_unsupported());
        match task.step {
            Step::Wide if is_refused => {
                agent.has -= PerfCapabilities::EXTENDED
                    | PerfCapabilities::EXTENDED_NO_IETF
                    | PerfCapabilities::EXTENDED_ERRORS;
                return Ok(());
            }
            // Linux's mlx5 driver answers what it lacks with PortCounters, and echoes no port.
            Step::RcvDetails | Step::XmitDetails
                if is_refused || (echo == Ok(0) && number != 0) =>
            {
                agent.lacks[task.step as usize] = true;
                return Ok(());
            }
            _ if ![0, number].contains(&echo?) => return Err(Failure::Garbled),
            Step::RcvDetails => visit.details.rcv = Some(outcome.attribute()?),
            Step::XmitDetails => visit.details.xmit = Some(outcome.attribute()?),
            Step::Wide => visit.wide = Some(outcome.attribute()?),
            Step::Narrow | Step::Capabilities => visit.narrow = Some(outcome.attribute()?),
        }
        // Traffic is asked for after errors, and its rates gain most from an exact time.
        if matches!(task.step, Step::Narrow | Step::Wide) {
            visit.time = Some(self.epoch + (outcome.sent_at + outcome.at) / 2);
        }
        Ok(())
    }
}

impl Workload for Reader<'_> {
    type Task = Task;

    fn traffic(&self) -> Traffic {
        Traffic::General
    }

    fn request(&mut self, task: &Task) -> Option<Request> {
        let lid = self.plan.agents[task.agent as usize].lid.ok()?;
        let mad = Mad::perf_get(task.step.attribute(), self.port_of(task).number());
        let attempts = self.attempts.saturating_mul(if task.is_repeat { PATIENT } else { 1 });
        Some(Request::new(mad, Address::gsi(lid)).attempts(attempts))
    }

    fn complete(&mut self, task: Task, outcome: Outcome<'_>, queue: &mut Queue<Task>) {
        self.is_lossy |= outcome.reply.is_ok() && outcome.lost > 0;
        let is_lost = matches!(outcome.reply, Err(Failure::Timeout | Failure::Garbled));
        // An agent that has given its capabilities is there, and has these attributes.
        let is_expected = matches!(task.step, Step::Narrow | Step::Wide);
        if is_lost && !task.is_repeat && (self.is_lossy || is_expected) {
            return queue.push_front(lane(self.port_of(&task)), Task { is_repeat: true, ..task });
        }
        if task.step == Step::Capabilities {
            return self.take_capabilities(task.agent, outcome, queue);
        }

        let silence = &mut self.agents[task.agent as usize].silence[task.step as usize];
        *silence = if outcome.reply == Err(Failure::Timeout) { *silence + 1 } else { 0 };
        if let Err(failure) = self.take_counters(task, outcome) {
            self.visits[task.visit as usize].failure.get_or_insert(failure);
        }
        self.advance(task.agent, Some(task.visit), queue);
    }
}
