//! Ports that keep waiting to send, or keep dropping packets.
//!
//! Congestion spreads back from its cause, so the ports on which it shows together are one event.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use super::flaps::Flaps;
use super::notice::{Agenda, Notice, Spot};
use super::{EventKind, Scene, since};
use crate::analyze::check::{a_minute, describe_growth, line_in_list, list_key, port_place};
use crate::analyze::wording::list;
use crate::analyze::{Code, PortRates, Severity};
use crate::model::{Counter, Level, count};

/// The length of a tick depends on the device. At 4 ns, this is two fifths of the time.
const WAIT_A_SECOND: f64 = 1e8;
/// It is sustained if each sweep has shown it for this long, and at least `SWEEPS` have.
const SUSTAINED: Duration = Duration::from_secs(30);
const SWEEPS: u32 = 3;
/// It is over when no sweep has shown it for this long.
const CALM: Duration = Duration::from_secs(60);

pub(super) fn is_congested(rates: &PortRates<'_>) -> bool {
    let wait = rates.spread(rates.growth(Counter::XmitWait).at_least());
    wait.is_some_and(|wait| wait >= WAIT_A_SECOND) || discards(rates) > 0
}

fn discards(rates: &PortRates<'_>) -> u64 {
    rates.growth(Counter::XmitDiscards).at_least()
}

#[derive(Default)]
pub(super) struct Congestion {
    ports: BTreeMap<Spot, Streak>,
    open: Vec<Group>,
}

/// Sweeps in a row that have shown congestion, by the times of the port's readings.
struct Streak {
    from: SystemTime,
    to: SystemTime,
    sweeps: u32,
    is_told: bool,
}

struct Group {
    key: String,
    place: String,
    ports: Vec<Spot>,
}

impl Congestion {
    pub(super) fn judge<'a>(
        &mut self,
        stirred: &[PortRates<'a>],
        flaps: &Flaps,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        let mut sustained = Vec::new();
        for rates in stirred {
            // A switch discards what is sent to a link that is down.
            let is_shown =
                rates.port().is_active() && is_congested(rates) && !flaps.explains(rates, scene);
            if is_shown && self.becomes_sustained(rates) {
                sustained.push(rates);
            }
        }
        if !sustained.is_empty() {
            let notice = of_ports(&mut sustained);
            let ports = sustained.iter().map(|rates| Spot::of(rates.port())).collect();
            self.open.push(Group { key: notice.key.clone(), place: notice.place.clone(), ports });
            agenda.start(notice);
        }

        self.ports.retain(|_, streak| since(streak.to, scene.now) < CALM);
        for group in &mut self.open {
            group.ports.retain(|port| self.ports.contains_key(port));
        }
        for Group { key, place, .. } in self.open.extract_if(.., |group| group.ports.is_empty()) {
            agenda.end(EventKind::Congestion, &key, format!("the congestion on {place} is over"));
        }
    }

    fn becomes_sustained(&mut self, rates: &PortRates<'_>) -> bool {
        let [from, to] = rates.readings().map(|reading| reading.time());
        let fresh = Streak { from, to: from, sweeps: 0, is_told: false };
        let streak = self.ports.entry(Spot::of(rates.port())).or_insert(fresh);
        if streak.to != from {
            (streak.from, streak.sweeps) = (from, 0);
        }
        (streak.to, streak.sweeps) = (to, streak.sweeps.saturating_add(1));
        let is_sustained = streak.sweeps >= SWEEPS && since(streak.from, to) >= SUSTAINED;
        is_sustained && !std::mem::replace(&mut streak.is_told, true)
    }
}

fn of_ports<'a>(ports: &mut [&PortRates<'a>]) -> Notice<'a> {
    // Any loss is worse than any wait.
    ports.sort_by_key(|it| Reverse((discards(it), it.growth(Counter::XmitWait).at_least())));
    let (worst, code) = (ports[0], Code::Congestion);
    let counters = [Counter::XmitDiscards, Counter::XmitWait];
    let growth = describe_growth(worst, counters.into_iter()).unwrap_or_default();
    let keys: Vec<_> = ports.iter().map(|it| format!("{code}:{}", port_place(it.port()))).collect();

    let name = line_in_list(worst.port(), &growth);
    let (key, summary) = match &keys[..] {
        [only] => (only.clone(), format!("a port stays congested: {name}")),
        _ => (
            list_key(code, keys.iter().map(String::as_str)),
            format!("{} stay congested, and most so {name}", count(keys.len(), "port")),
        ),
    };
    let place = list(ports.iter().map(|rates| rates.port()));
    let mut notice = Notice::new(EventKind::Congestion, code, key, place, summary);
    notice.ports = ports.iter().flat_map(|rates| rates.port().with_peer()).collect();
    if discards(worst) > 0 {
        notice.severity = Severity::Warning;
        let pace = a_minute(worst, worst.growth(Counter::XmitDiscards));
        notice.level.add(Level::DISCARDS_A_MINUTE, pace);
    }
    notice
}
