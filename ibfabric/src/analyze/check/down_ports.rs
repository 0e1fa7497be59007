//! `link-down`: ports that have lost their link, or cannot train.
//!
//! A port that is down looks like one that was never used, but for its counters. This runs after
//! the shape has been judged, so that a missing uplink or adapter gains them as its evidence.

use ibmad::wire::PhysState;
use rustc_hash::FxHashMap;

use super::counters::Tally;
use super::keys::figure_name;
use super::lists::MANY;
use super::{Checker, Code, Coverage, Draft, Severity};
use crate::analyze::Thresholds;
use crate::analyze::shape::{ModelPort, PortRoles, Role};
use crate::analyze::wording::list_all;
use crate::model::{Counter, NoReading, Port, PortId, Reading, count};

const REPLACE: &str = "Reseat the cable at both ends, and replace it if the link stays down.";
const IF_IT_LASTS: &str = "A link may train for a minute. If it lasts, reseat or replace the \
    cable, and see that both ends have a width and a speed in common.";
const IF_CABLED: &str = "If a cable is still plugged in there, it has failed: replace it.";
const POWER_OR_CABLE: &str = "See that what was there has power, and that its cable is seated. If \
    it is gone for good, clear the port's counters with `ibfabric counters NODE PORT --clear`.";

/// Why a port that is down seems to have had a cable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Training,
    LinkErrors,
    WentDown,
}

struct DownPort<'a> {
    port: Port<'a>,
    sign: Sign,
    /// Its link errors that are not zero.
    counts: Vec<(Counter, u64)>,
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    if !checker.has_states() {
        return Coverage::not_collected("port states were");
    }
    let (fabric, shape) = (checker.fabric, checker.shape);
    let mut suspects = Vec::new();
    let mut unread = Vec::new();
    let (mut down, mut asked) = (0, 0);
    for port in fabric.ports().filter(|port| port.is_down_switch_port()) {
        let reading = match fabric.sweeps().last() {
            Some(sweep) => sweep.get(port),
            None => Err(NoReading::NotCollected),
        };
        // For a job, the others are not read.
        down += usize::from(checker.job.as_ref().is_none_or(|job| job.suffers_from(port)));
        match reading {
            Ok(_) => asked += 1,
            Err(NoReading::NotCollected) => {}
            Err(reason) => unread.push((port, reason)),
        }
        suspects.extend(DownPort::of(port, reading.ok(), &checker.options.thresholds));
    }

    let mut tally = Tally::default();
    if !suspects.is_empty() || !unread.is_empty() {
        let roles = PortRoles::new(shape);
        report(checker, &roles, suspects);
        for &(port, reason) in &unread {
            if roles.is_usually_cabled(port, 1) && checker.is_in_scope(port) {
                tally.count(port, Some(reason.to_string()));
            }
        }
    }
    match tally.coverage() {
        Coverage::Whole if down > 0 && asked + unread.len() == 0 => {
            Coverage::not_collected("the counters of ports that are down were")
        }
        Coverage::Whole if !fabric.covers_free_ports() => {
            Coverage::NoData("the file leaves out ports that have no cable".into())
        }
        coverage => coverage,
    }
}

impl<'a> DownPort<'a> {
    /// `None` if nothing shows that it ever had a cable.
    fn of(port: Port<'a>, reading: Option<Reading<'_>>, thresholds: &Thresholds) -> Option<Self> {
        let mut counts = Vec::new();
        let mut has_link_errors = false;
        if let Some(reading) = reading {
            counts.extend(reading.link_errors());
            // Pulling a good cable leaves a few errors too.
            let mut exceeded = thresholds.exceeded(reading).map(|excess| excess.counter);
            has_link_errors = exceeded.any(|it| it.is_link_error() && it != Counter::LinkDowned);
        }
        let sign = match port.phys_state()? {
            PhysState::Training | PhysState::ErrorRecovery => Sign::Training,
            _ if has_link_errors => Sign::LinkErrors,
            _ if !counts.is_empty() => Sign::WentDown,
            _ => return None,
        };
        Some(Self { port, sign, counts })
    }

    /// Such as `leaf1 port 7 is Down (Polling), with SymbolErrorCounter 35`.
    fn describe(&self) -> String {
        let port = self.port;
        let mut text = match (self.sign, port.phys_state()) {
            (Sign::Training, _) | (_, None) => format!("{port} is stuck in training"),
            (_, Some(state)) => format!("{port} is Down ({state})"),
        };
        if !self.counts.is_empty() {
            let counts = self.counts.iter().map(|(counter, value)| format!("{counter} {value}"));
            text += &format!(", with {}", list_all(counts));
        }
        text
    }

    fn add_to_level(&self, draft: &mut Draft) {
        for &(counter, value) in &self.counts {
            // A host that is switched on and off goes down again, and is no worse for that.
            if self.sign != Sign::WentDown && counter != Counter::LinkDowned {
                draft.level.add(figure_name(self.port, counter), value);
            }
        }
    }
}

fn report(checker: &mut Checker<'_>, roles: &PortRoles<'_, '_>, suspects: Vec<DownPort<'_>>) {
    let causes = Causes::of(checker);
    let mut lost: FxHashMap<ModelPort, usize> = FxHashMap::default();
    for suspect in &suspects {
        *lost.entry(ModelPort::of(suspect.port, checker.shape)).or_default() += 1;
    }

    let mut lists = FxHashMap::default();
    let unusual = checker.list(1, of_unusual);
    for suspect in suspects {
        let DownPort { port, sign, .. } = suspect;
        if let Some(index) = causes.find(checker, &suspect, roles) {
            let cause = &mut checker.drafts[index];
            cause.add_effect(port, suspect.describe());
            cause.add_port(port);
            suspect.add_to_level(cause);
            if sign != Sign::WentDown {
                cause.list = None; // A failed cable would be lost among those never plugged in.
            }
            continue;
        }

        let is_meant = match sign {
            Sign::Training => true, // There is a signal, so there is a cable.
            Sign::LinkErrors if roles.cabled_beside(port) == 2 => true,
            _ => roles.is_usually_cabled(port, lost[&ModelPort::of(port, checker.shape)]),
        };
        if is_meant {
            let list = *lists
                .entry(sign)
                .or_insert_with(|| checker.list(MANY, move |members| of_list(sign, members)));
            let mut draft = Draft::new(Code::LinkDown, suspect.describe()).action(action(sign));
            if sign != Sign::Training {
                draft.add_evidence_on(port, "its peers have a cable there");
            }
            draft.add_port(port);
            suspect.add_to_level(&mut draft);
            checker.add(draft.in_list(list));
        } else if sign == Sign::LinkErrors {
            // Its cable may have failed, or have been moved long ago.
            let mut draft = Draft::new(Code::LinkDown, suspect.describe());
            draft.add_port(port);
            checker.add(draft.severity(Severity::Info).in_list(unusual));
        }
    }
}

fn action(sign: Sign) -> &'static str {
    match sign {
        Sign::Training => IF_IT_LASTS,
        Sign::LinkErrors => REPLACE,
        Sign::WentDown => POWER_OR_CABLE,
    }
}

fn of_list(sign: Sign, members: &[Draft]) -> Draft {
    let ports = count(members.len(), "port");
    let summary = match sign {
        Sign::Training => format!("{ports} are stuck in training"),
        Sign::LinkErrors => {
            format!("{ports} are down with link errors, where their peers have cables")
        }
        Sign::WentDown => format!("{ports} have gone down, where their peers have cables"),
    };
    Draft::new(Code::LinkDown, summary).action(action(sign)).with_summaries(members)
}

fn of_unusual(members: &[Draft]) -> Draft {
    let ports = count(members.len(), "port");
    let summary = format!("{ports} down with link errors, where peers have no cable");
    let draft = Draft::new(Code::LinkDown, summary).severity(Severity::Info);
    draft.action(IF_CABLED).with_summaries(members)
}

/// The findings that say where a cable is missing, each by its index.
struct Causes {
    by_port: FxHashMap<PortId, usize>,
    /// For each switch, those about a switch below that has too few cables to it.
    by_switch_above: FxHashMap<usize, Vec<usize>>,
    missing_switch: Option<usize>,
}

impl Causes {
    fn of(checker: &Checker<'_>) -> Self {
        let mut causes = Self {
            by_port: FxHashMap::default(),
            by_switch_above: FxHashMap::default(),
            missing_switch: None,
        };
        for (index, draft) in checker.drafts.iter().enumerate().filter(|(_, it)| it.is_fault()) {
            for &port in &draft.ports {
                causes.by_port.entry(port).or_insert(index);
            }
            for &above in &draft.short_of {
                causes.by_switch_above.entry(above).or_default().push(index);
            }
            if draft.code == Code::MissingSwitch {
                causes.missing_switch.get_or_insert(index);
            }
        }
        causes
    }

    fn find(
        &self,
        checker: &Checker<'_>,
        suspect: &DownPort<'_>,
        roles: &PortRoles<'_, '_>,
    ) -> Option<usize> {
        let (shape, port) = (checker.shape, suspect.port);
        if let Some(&index) = self.by_port.get(&port.id()) {
            return Some(index);
        }
        if roles.of(port) != Role::Down {
            return None;
        }
        // It may be the other end of an uplink that is missing. The switch below has its other
        // uplinks on ports with the same number.
        let short = self.by_switch_above.get(&shape.planes.switch_of(port.node())?);
        let short = short.map_or(&[][..], Vec::as_slice);
        for &index in short {
            let below = checker.fabric.port(checker.drafts[index].ports[0]).node();
            let is_same_place = |it: Port| it.node().is_switch() && it.number() == port.number();
            if below.peers().any(is_same_place) {
                return Some(index);
            }
        }
        match (short, self.missing_switch) {
            // Each port that led to a missing switch has gone down.
            (_, Some(index)) if suspect.sign == Sign::WentDown => Some(index),
            (&[only], _) => Some(only),
            _ => None,
        }
    }
}
