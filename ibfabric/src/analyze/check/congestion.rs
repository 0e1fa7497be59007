//! `congestion`, and packets refused: counters that grow for another reason than the port's cable.

use std::cmp::Reverse;

use super::counters::{a_minute, describe_growth};
use super::draft::Reach;
use super::keys::port_place;
use super::old_errors::{action_for, line_in_list};
use super::{Checker, Code, Draft, Severity};
use crate::analyze::PortRates;
use crate::model::{Counter, CounterClass, Level, Port, count};

pub(super) const WATCH: &str = "This does not point to their own cables. If jobs are slow, watch \
    these ports with `ibfabric counters --interval 1`, and look beyond them for a slow receiver.";
pub(super) const COMPARE_KEYS: &str = "Something sends in a partition that the port is not in. \
    Compare the hosts' P_Keys with the subnet manager's partition file.";
pub(in crate::analyze) const FIND_THE_CAUSE: &str = "Each lost packet stalls its sender until it \
    times out. See why they are dropped with `ibfabric counters NODE PORT --details`, and look \
    beyond the port for a slow link or a stuck receiver.";

#[derive(Default)]
pub(super) struct Congestion {
    congested: Vec<(Load, Draft)>,
    refusing: Vec<Draft>,
    blind: Vec<Draft>,
}

/// How congested a port was between the sweeps. Any loss is worse than any wait.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    discards: u64,
    wait: u64,
}

impl Congestion {
    /// `texts` are about the counts that the port had already.
    pub(super) fn judge(
        &mut self,
        checker: &mut Checker<'_>,
        port: Port<'_>,
        rates: Option<PortRates<'_>>,
        mut texts: Vec<String>,
    ) {
        let mut load = Load::default();
        if let Some(rates) = &rates {
            load.discards = rates.growth(Counter::XmitDiscards).at_least();
            load.wait = rates.growth(Counter::XmitWait).at_least();
            let drops = Counter::of_class(CounterClass::Drop).chain([Counter::XmitWait]);
            texts.splice(..0, describe_growth(rates, drops));

            if let Some(text) = describe_growth(rates, Counter::of_class(CounterClass::Refusal)) {
                self.refusing.extend(of_port(checker, Code::Partition, port, &text));
            }
        }
        if texts.is_empty() {
            return;
        }

        // Only to a job are discards a fault, and so a way in which a known one gets worse.
        let mut pace = 0;
        if let Some(rates) = &rates
            && checker.job.is_some()
        {
            pace = a_minute(rates, rates.growth(Counter::XmitDiscards));
        }
        if let Some(mut draft) = of_port(checker, Code::Congestion, port, &texts.join("; ")) {
            draft.level.add(Level::DISCARDS_A_MINUTE, pace);
            self.congested.push((load, draft));
        } else if let Some(cause) = checker.cause_of(port) {
            cause.level.add(Level::DISCARDS_A_MINUTE, pace);
        }
    }

    /// Records, for a job, a port whose count of discards is stuck, for no fault.
    pub(super) fn add_blind(&mut self, port: Port<'_>, text: &str) {
        let mut draft = Draft::new(Code::CounterSaturated, format!("{port} cannot show discards"));
        draft.observe(port, line_in_list(port, text));
        self.blind.push(draft.severity(Severity::Info));
    }

    pub(super) fn report(mut self, checker: &mut Checker<'_>) {
        let congested = checker.list(1, |members| {
            let ports = count(members.len(), "port");
            Draft::new(Code::Congestion, format!("{ports} had to wait to send, or dropped packets"))
                .subject("")
                .action(WATCH)
                .with_evidence(members)
        });
        let dropping = checker.list(1, |members| {
            let summary = format!("{} dropping packets", count(members.len(), "port"));
            let draft = Draft::new(Code::Congestion, summary).severity(Severity::Warning);
            draft.action(FIND_THE_CAUSE).with_evidence(members)
        });
        let refusing = checker.list(1, |members| {
            let summary =
                format!("{} refused packets for their P_Key", count(members.len(), "port"));
            let draft = Draft::new(Code::Partition, summary).subject("refusals");
            draft.action(COMPARE_KEYS).with_evidence(members)
        });

        self.congested.sort_by_key(|&(load, _)| Reverse(load));
        for (load, draft) in self.congested {
            // Somewhere on a fabric, packets are always lost. On its links, they stall a job.
            if load.discards > 0 && checker.job.is_some() {
                checker.add(draft.severity(Severity::Warning).in_list(dropping));
            } else {
                checker.add(draft.in_list(congested));
            }
        }
        for draft in self.refusing {
            checker.add(draft.in_list(refusing));
        }
        report_blind(checker, self.blind);
    }
}

/// A job is judged by its discards, so it is told where they cannot be seen.
fn report_blind(checker: &mut Checker<'_>, drafts: Vec<Draft>) {
    let all = checker.list(1, |members| {
        let summary = format!("new discards cannot be seen on {}", count(members.len(), "port"));
        let draft = Draft::new(Code::CounterSaturated, summary).subject("discards");
        let draft = draft.severity(Severity::Info).action(action_for(Code::CounterSaturated));
        draft.with_evidence(members)
    });
    for draft in drafts {
        checker.add(draft.in_list(all));
    }
}

/// `None` if another finding accounts for the port.
fn of_port(checker: &mut Checker<'_>, code: Code, port: Port<'_>, text: &str) -> Option<Draft> {
    if checker.add_symptom(code, port, text).is_some() {
        return None;
    }
    // Each end of a cable is congested by itself.
    let subject = port_place(port);
    let mut draft = Draft::new(code, format!("{port} drops packets")).subject(subject);
    draft.observe(port, line_in_list(port, text));
    Some(draft.reach(Reach::PortsBlameless))
}
