//! `errors-old`, `counter-saturated` and `counter-impossible`: what the counters hold that does not
//! prove a cable to be failing now. Each kind is one finding, with a list of ports.

use std::collections::BTreeMap;

use super::ageing::{Ageing, Verdict};
use super::congestion::{self, Congestion};
use super::counters::{Tally, lack};
use super::draft::Reach;
use super::keys::{figure_name, is_running_count, stuck_figure_name};
use super::report::CounterSymptom;
use super::{Checker, Code, Coverage, Draft, Severity};
use crate::analyze::wording::cable;
use crate::analyze::{Excess, Rates};
use crate::model::{Counter, Port, PortId, Reading, count};

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(sweep) = fabric.sweeps().last() else {
        return Coverage::not_collected("counters were");
    };

    let ageing = Ageing::new(fabric, sweep);
    let mut found = Found::default();
    let mut tally = Tally::default();
    for (port, reading) in sweep.ports(fabric) {
        if !port.has_link() {
            continue; // That is for the stage `down-ports`.
        }
        if checker.is_in_scope(port) {
            tally.count(port, lack(reading));
        }
        if let Ok(reading) = reading {
            found.judge(checker, &ageing, port, reading);
        }
    }
    found.report(checker);
    tally.coverage()
}

#[derive(Default)]
struct Found {
    /// For each code and cable, by its first end.
    cables: BTreeMap<(Code, PortId), Draft>,
    ordinary: BTreeMap<Counter, OrdinaryCounts>,
    congestion: Congestion,
}

/// The ports on which one counter is over its threshold for no fault.
#[derive(Default)]
struct OrdinaryCounts {
    ports: Vec<PortId>,
    highest: u64,
    saturated: usize,
}

impl Found {
    fn judge<'a>(
        &mut self,
        checker: &mut Checker<'a>,
        ageing: &Ageing<'_>,
        port: Port<'a>,
        reading: Reading<'_>,
    ) {
        let rates = Rates::of(port.fabric()).and_then(|rates| rates.get(port).ok());
        let options = checker.options;
        let mut old_congestion = Vec::new();
        for excess in options.thresholds.exceeded(reading) {
            let Excess { counter, value, saturated, .. } = excess;
            let is_rising = rates.is_some_and(|rates| rates.growth(counter).at_least() > 0);
            let mut text = match (saturated, is_rising) {
                (true, _) => format!("{counter} is stuck at {value}"),
                (false, true) => format!("{counter} has reached {value}"),
                (false, false) => format!("{counter} is {value}"),
            };
            match ageing.judge(port, excess) {
                Verdict::Fault(remark) => {
                    text.extend(remark.map(|remark| format!(", {remark}")));
                    self.add(checker, Code::ErrorsOld, port, text, Some(excess));
                }
                Verdict::Blind => {
                    self.add(checker, Code::CounterSaturated, port, text, Some(excess))
                }
                Verdict::Congestion => old_congestion.push(text),
                Verdict::Ordinary => {
                    let counts = self.ordinary.entry(counter).or_default();
                    counts.ports.push(port.id());
                    counts.highest = counts.highest.max(value);
                    counts.saturated += usize::from(saturated);
                    if saturated && counter == Counter::XmitDiscards && checker.job.is_some() {
                        self.congestion.add_blind(port, &text);
                    }
                }
            }
        }

        for counter in Counter::errors().filter(|&counter| reading.is_impossible(counter)) {
            let text = match reading.count(counter).value() {
                Some(value) => {
                    format!("{counter} is impossible in 64 bits, and {value} in PortCounters")
                }
                None => format!("{counter} is impossible"),
            };
            self.add(checker, Code::CounterImpossible, port, text, None);
        }
        self.congestion.judge(checker, port, rates, old_congestion);
    }

    fn add(
        &mut self,
        checker: &mut Checker<'_>,
        code: Code,
        port: Port<'_>,
        text: String,
        excess: Option<Excess>,
    ) {
        let draft = match checker.add_symptom(code, port, &text) {
            Some(cause) => cause,
            None => {
                let draft = self.cables.entry((code, port.first_end().id())).or_insert_with(|| {
                    Draft::new(code, format!("{} {}", cable(port), predicate(code)))
                        .action(action_for(code))
                        .reach(Reach::PortsBlameless)
                });
                draft.observe(port, line_in_list(port, &text));
                if excess.is_some_and(|it| it.counter.is_link_error()) {
                    draft.reach = Reach::Ports;
                }
                draft
            }
        };
        let Some(Excess { counter, value, saturated, .. }) = excess else { return };
        let name = figure_name(port, counter);
        if saturated {
            draft.level.set(stuck_figure_name(port, counter), 1);
        } else if draft.code != Code::ErrorsRising || !is_running_count(&name) {
            draft.level.set(name, value);
        }
    }

    fn report(self, checker: &mut Checker<'_>) {
        let mut lists = BTreeMap::new();
        for ((code, _), draft) in self.cables {
            let list = *lists
                .entry(code)
                .or_insert_with(|| checker.list(1, move |members| of_list(code, members)));
            checker.add(draft.in_list(list));
        }
        self.congestion.report(checker);
        if !self.ordinary.is_empty() {
            checker.add(of_ordinary(self.ordinary));
        }
    }
}

impl Checker<'_> {
    /// Records what a port's counters show. If a finding accounts for the port, this becomes its
    /// evidence, and that is returned.
    pub(super) fn add_symptom(
        &mut self,
        code: Code,
        port: Port<'_>,
        text: &str,
    ) -> Option<&mut Draft> {
        let line = format!("{port}: {text}");
        self.symptoms.push(CounterSymptom { port: port.id(), code, line: line.clone() });
        let cause = self.cause_of(port)?;
        cause.add_effect(port, line);
        Some(cause)
    }
}

/// These findings list many cables, so each line says where its own leads.
pub(in crate::analyze) fn line_in_list(port: Port<'_>, text: &str) -> String {
    match port.peer() {
        Some(peer) => format!("{port} (to {peer}): {text}"),
        None => format!("{port}: {text}"),
    }
}

fn predicate(code: Code) -> &'static str {
    match code {
        Code::ErrorsOld => "has counted errors",
        Code::CounterSaturated => "has a counter that is stuck at its maximum",
        _ => "has a counter with an impossible value",
    }
}

fn of_list(code: Code, members: &[Draft]) -> Draft {
    let counters = count(members.iter().map(|it| it.evidence.len()).sum(), "error counter");
    let summary = match code {
        Code::ErrorsOld => format!("{counters} over the threshold"),
        Code::CounterSaturated => {
            format!("{counters} stuck at the maximum, where new errors cannot be seen")
        }
        _ => format!("{counters} with an impossible value, which is not judged"),
    };
    Draft::new(code, summary).action(action_for(code)).with_evidence(members)
}

fn of_ordinary(ordinary: BTreeMap<Counter, OrdinaryCounts>) -> Draft {
    let mut draft = Draft::new(Code::ErrorsOld, "").subject("ordinary").severity(Severity::Info);
    for (counter, OrdinaryCounts { mut ports, highest, saturated }) in ordinary {
        let mut line = format!("{counter} on {}, up to {highest}", count(ports.len(), "port"));
        if saturated > 0 {
            line += &format!(", with {saturated} stuck there");
        }
        draft.add_evidence(line);
        draft.ports.append(&mut ports);
    }
    draft.ports.sort_unstable();
    draft.ports.dedup();
    let ports = count(draft.ports.len(), "port");
    draft.summary = format!("{ports} with old counts that are ordinary, or like their peers'");
    draft
}

/// What to do about a [`CounterSymptom`] with this code.
pub(in crate::analyze) fn action_for(code: Code) -> &'static str {
    match code {
        Code::ErrorsOld => {
            "Clear them with `ibfabric counters NODE PORT --clear --keep-traffic`. If they come \
             back, reseat the cable, and then replace it."
        }
        Code::CounterSaturated => {
            "Run `ibfabric counters NODE --clear --keep-traffic`, and check again."
        }
        Code::CounterImpossible => {
            "This is a fault of the firmware, and says nothing of the cable. Clear the counters \
             with `ibfabric counters NODE PORT --clear --keep-traffic`."
        }
        Code::Partition => congestion::COMPARE_KEYS,
        _ => congestion::WATCH,
    }
}
