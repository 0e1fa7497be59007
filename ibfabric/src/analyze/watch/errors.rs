//! Link errors that start and stop, and counters that somebody has cleared.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use super::flaps::Flaps;
use super::notice::{Agenda, Notice, Spot};
use super::{EventKind, Scene, since};
use crate::analyze::check::{a_minute, describe_growth, port_place};
use crate::analyze::wording::{cable, end};
use crate::analyze::{Code, PortRates, Severity};
use crate::model::{Counter, Level, Sweep, count};

/// Errors have stopped after this long without any, or after three times their longest pause. So a
/// cable with an error every few minutes is one fault.
const SHORTEST_CALM: Duration = Duration::from_secs(60);
const LONGEST_CALM: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Errors {
    /// The cables that have gained errors within the longest calm.
    spells: BTreeMap<Spot, Spell>,
    /// The ports whose counters had fallen in the last sweep.
    cleared: BTreeSet<Spot>,
}

struct Spell {
    last_at: SystemTime,
    calm: Duration,
    total: u64,
    /// The counters that have grown.
    counters: BTreeSet<(Spot, Counter)>,
    /// Until it has ended.
    key: Option<String>,
}

/// Going down has events of its own.
fn link_errors() -> impl Iterator<Item = Counter> {
    Counter::link_errors().filter(|&counter| counter != Counter::LinkDowned)
}

impl Errors {
    pub(super) fn judge<'a>(
        &mut self,
        stirred: &[PortRates<'a>],
        sweep: &Sweep,
        flaps: &Flaps,
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        let mut by_cable: BTreeMap<Spot, Vec<&PortRates>> = BTreeMap::new();
        let just_cleared = std::mem::take(&mut self.cleared);
        for rates in stirred {
            if !rates.port().has_link() || flaps.explains(rates, scene) {
                continue;
            }
            // A port takes two requests, and may have been cleared between them.
            if rates.was_cleared() && !just_cleared.contains(&Spot::of(rates.port())) {
                self.cleared.insert(Spot::of(rates.port()));
                agenda.once(of_clearing(rates));
            }
            if link_errors().any(|counter| rates.growth(counter).at_least() > 0) {
                let cable = Spot::of_cable(rates.port(), scene.expected);
                by_cable.entry(cable).or_default().push(rates);
            }
        }
        for (cable, ends) in by_cable {
            agenda.start(self.add(cable, &ends, scene.now));
        }

        self.spells.retain(|spot, spell| {
            let calm = since(spell.last_at, scene.now);
            if calm >= spell.calm
                && spell.would_show_more(sweep, scene)
                && let Some(key) = spell.key.take()
            {
                let name = spot.find(scene.expected).map_or("the cable".into(), cable);
                let errors = count(std::mem::take(&mut spell.total) as usize, "error");
                let summary = format!("{name} has stopped gaining errors, after {errors}");
                agenda.end(EventKind::Errors, &key, summary);
                spell.counters.clear();
            }
            spell.key.is_some() || calm < LONGEST_CALM
        });
    }

    fn add<'a>(&mut self, cable: Spot, ends: &[&PortRates<'a>], now: SystemTime) -> Notice<'a> {
        let spell = self.spells.entry(cable).or_insert(Spell {
            last_at: now,
            calm: SHORTEST_CALM,
            total: 0,
            counters: BTreeSet::new(),
            key: None,
        });
        spell.calm = (3 * since(spell.last_at, now)).clamp(spell.calm, LONGEST_CALM);
        spell.last_at = now;

        let mut lines = Vec::new();
        let mut level = Level::default();
        for rates in ends {
            for counter in link_errors() {
                let growth = rates.growth(counter).at_least();
                if growth > 0 {
                    spell.total = spell.total.saturating_add(growth);
                    spell.counters.insert((Spot::of(rates.port()), counter));
                }
            }
            level.add(Level::ERRORS_A_MINUTE, a_minute(rates, rates.link_errors()));
            let growth = describe_growth(rates, link_errors()).unwrap_or_default();
            lines.push(format!("{growth} on {}", end(rates.port())));
        }
        let what = format!("is gaining errors: {}", lines.join("; "));
        let mut notice = Notice::of_bad_cable(EventKind::Errors, ends[0].port(), &what);
        // Its ends may come to differ, as when a card is replaced.
        notice.key = spell.key.get_or_insert(notice.key).clone();
        Notice { level, ..notice }
    }
}

impl Spell {
    /// A counter that was not read, or is stuck at its maximum, only seems to have stopped.
    fn would_show_more(&self, sweep: &Sweep, scene: Scene<'_>) -> bool {
        self.counters.iter().all(|&(spot, counter)| match spot.find(scene.fabric) {
            Some(port) if port.has_link() => {
                sweep.get(port).is_ok_and(|reading| !reading.count(counter).is_saturated())
            }
            _ => true,
        })
    }
}

fn of_clearing<'a>(rates: &PortRates<'a>) -> Notice<'a> {
    let (port, kind) = (rates.port(), EventKind::CountersCleared);
    let key = format!("{}:{kind}/{}", Code::Changed, port_place(port));
    let summary = format!("the counters of {port} were cleared");
    let notice = Notice::new(kind, Code::Changed, key, port.to_string(), summary);
    Notice { severity: Severity::Info, ports: port.with_peer().collect(), ..notice }
}
