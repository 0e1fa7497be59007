//! What to ask one port, and what to do with each answer.

use std::time::SystemTime;

use ibmad::Failure;
use ibmad::engine::Outcome;
use ibmad::wire::{
    Attribute, PerfCapabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails,
    PortXmitDiscardDetails,
};

use super::CounterOptions;
use crate::model::{Count, Counter, CounterSource, Details, NoReading, NoValue, Port, Reading};

/// After this many ports in a row have not given an attribute, an agent is not asked for it again.
const SILENT_PORTS: u8 = 4;

/// An attribute that holds counters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Basic,
    Extended,
    RcvDetails,
    XmitDetails,
}

const STEPS: usize = 4;

impl Step {
    pub(super) fn attribute(self) -> u16 {
        match self {
            Self::Basic => PortCounters::ID,
            Self::Extended => PortCountersExtended::ID,
            Self::RcvDetails => PortRcvErrorDetails::ID,
            Self::XmitDetails => PortXmitDiscardDetails::ID,
        }
    }

    /// Whether an agent may lack it, whatever its capabilities say.
    pub(super) fn is_optional(self) -> bool {
        matches!(self, Self::RcvDetails | Self::XmitDetails)
    }
}

/// What has been learned of an agent.
pub(super) struct Abilities {
    pub(super) capabilities: PerfCapabilities,
    /// For each step, whether the agent has said that it lacks the attribute.
    lacks: [bool; STEPS],
    /// For each step, the ports in a row that did not answer.
    silent_ports: [u8; STEPS],
}

impl Abilities {
    pub(super) fn new() -> Self {
        let capabilities = PerfCapabilities::empty();
        Self { capabilities, lacks: [false; STEPS], silent_ports: [0; STEPS] }
    }

    /// The attribute in which this agent keeps a counter with the most bits.
    fn step_for(&self, counter: Counter) -> Step {
        match CounterSource::of(counter, self.capabilities) {
            CounterSource::Extended => Step::Extended,
            _ => Step::Basic,
        }
    }
}

/// What one port has given so far.
pub(super) struct Visit<'a> {
    pub(super) port: Port<'a>,
    tried: [bool; STEPS],
    /// When it last gave counters, if it has.
    time: Option<SystemTime>,
    basic: Option<PortCounters>,
    extended: Option<PortCountersExtended>,
    details: Details,
    /// The first.
    failure: Option<Failure>,
}

impl<'a> Visit<'a> {
    pub(super) fn new(port: Port<'a>) -> Self {
        Self {
            port,
            tried: [false; STEPS],
            time: None,
            basic: None,
            extended: None,
            details: Details::default(),
            failure: None,
        }
    }

    /// Moves on to the next attribute that is worth asking for. `None` ends the visit.
    pub(super) fn advance(&mut self, agent: &Abilities, options: &CounterOptions) -> Option<Step> {
        loop {
            let step = self.next_step(agent, options)?;
            self.tried[step as usize] = true;
            if agent.silent_ports[step as usize] < SILENT_PORTS {
                return Some(step);
            }
            self.failure.get_or_insert(Failure::Timeout);
        }
    }

    /// The first attribute that is wanted, and has not been tried.
    fn next_step(&self, agent: &Abilities, options: &CounterOptions) -> Option<Step> {
        let is_open = |step: Step| !self.tried[step as usize] && !agent.lacks[step as usize];
        let errors = agent.step_for(Counter::SymbolErrors);
        let traffic = agent.step_for(Counter::XmitData);
        if is_open(errors) {
            Some(errors)
        } else if self.time.is_none() {
            // Without its errors a port has no reading, so there is no use in asking for more.
            None
        } else if is_open(Step::Basic) {
            // Some devices leave a 64-bit error counter at zero, and count in the 16-bit one.
            Some(Step::Basic)
        } else if options.is_extra(self.port) {
            None
        } else if options.traffic && is_open(traffic) {
            Some(traffic)
        } else if options.details && is_open(Step::RcvDetails) {
            Some(Step::RcvDetails)
        } else if options.details && is_open(Step::XmitDetails) {
            Some(Step::XmitDetails)
        } else {
            None
        }
    }

    /// Takes the outcome of a step. Its times count from `epoch`.
    pub(super) fn take(
        &mut self,
        step: Step,
        outcome: Outcome<'_>,
        agent: &mut Abilities,
        options: &CounterOptions,
        epoch: SystemTime,
    ) {
        if outcome.reply == Err(Failure::Timeout) {
            agent.silent_ports[step as usize] += 1;
        } else {
            agent.silent_ports[step as usize] = 0;
        }

        // Every attribute starts as PortCounters does, with the port that it is of.
        let echo = outcome.attribute::<PortCounters>().map(|counters| counters.port_select());
        let is_refused = matches!(echo, Err(Failure::Status(status)) if status.is_unsupported());
        if is_refused && options.is_extra(self.port) {
            // It may be a port number that the switch does not use, which says nothing of others.
            self.failure = echo.err();
            return;
        }
        if step == Step::Extended && is_refused {
            // It claimed more than it has. The visit goes on with PortCounters.
            agent.capabilities -= PerfCapabilities::EXTENDED
                | PerfCapabilities::EXTENDED_NO_IETF
                | PerfCapabilities::EXTENDED_ERRORS;
            return;
        }
        // Linux's mlx5 driver answers what it lacks with PortCounters, and echoes no port.
        let is_substitute = echo == Ok(0) && self.port.number() != 0;
        if step.is_optional() && (is_refused || is_substitute) {
            agent.lacks[step as usize] = true;
            return;
        }

        let stored = match echo {
            Ok(number) if number == 0 || number == self.port.number() => self.store(step, outcome),
            Ok(_) => Err(Failure::Garbled),
            Err(failure) => Err(failure),
        };
        if let Err(failure) = stored {
            self.failure.get_or_insert(failure);
        } else if step == Step::Extended || self.time.is_none() {
            // The rates of traffic gain most from an exact time.
            self.time = Some(epoch + (outcome.sent_at + outcome.at) / 2);
        }
    }

    fn store(&mut self, step: Step, outcome: Outcome<'_>) -> Result<(), Failure> {
        match step {
            Step::Basic => self.basic = Some(outcome.attribute()?),
            Step::Extended => self.extended = Some(outcome.attribute()?),
            Step::RcvDetails => self.details.rcv = Some(outcome.attribute()?),
            Step::XmitDetails => self.details.xmit = Some(outcome.attribute()?),
        }
        Ok(())
    }

    /// What the visit came to.
    pub(super) fn reading(
        &self,
        agent: &Abilities,
        options: &CounterOptions,
    ) -> Result<Reading<'_>, NoReading> {
        let failed = NoReading::Failed(self.failure.unwrap_or(Failure::Garbled));
        let reading = Reading {
            time: self.time.ok_or(failed)?,
            capabilities: agent.capabilities,
            basic: self.basic.as_ref(),
            extended: self.extended.as_ref(),
            details: if options.details { Some(&self.details) } else { None },
            failure: self.failure,
            no_value: NoValue::default(),
        };
        // The agent may have disowned PortCountersExtended since this port's errors were read there.
        if reading.count(Counter::SymbolErrors) == Count::NotRead {
            return Err(failed);
        }
        Ok(reading)
    }
}
