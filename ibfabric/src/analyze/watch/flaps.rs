//! Links that go down and come back.
//!
//! A link is seen to go down by its state, and by its LinkDowned counter, which also shows what
//! happened between two looks. Each loss is counted once, by whichever shows it.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use ibmad::wire::PortState;

use super::notice::{Agenda, Notice, Spot};
use super::update::state_of;
use super::{EventKind, Scene, since};
use crate::analyze::check::a_minute;
use crate::analyze::wording::cable;
use crate::analyze::{PortRates, Severity};
use crate::model::{Counter, Fabric, Growth, Level, Port, count};

/// A link flaps if it goes down this often within `WINDOW`, and until it has not for as long.
const DOWNS: usize = 3;
const WINDOW: Duration = Duration::from_secs(600);
/// A link that flaps is told as down only once it has stayed so for this long.
const STAYS_DOWN: Duration = Duration::from_secs(60);
/// A link leaves errors as it goes down and as it trains, which say nothing of its cable.
const TRAINING: Duration = Duration::from_secs(10);

/// The cables whose links have changed of late.
#[derive(Default)]
pub(super) struct Flaps(BTreeMap<Spot, History>);

struct History {
    /// When its state was last seen to change, or its counter showed that it had.
    disturbed_at: SystemTime,
    seen_change: Option<SeenChange>,
    /// Whether it was seen to be down.
    was_down: bool,
    /// The unseen losses that the cable's two ends have counted.
    counted: [u64; 2],
    /// When it last went down, at most `DOWNS` times.
    downs: Vec<SystemTime>,
    /// What this turn has shown.
    news: News,
    /// Its key, while it flaps.
    flapping: Option<String>,
}

#[derive(Clone, Copy)]
struct SeenChange {
    at: SystemTime,
    /// Whether it has another cause than the cable, such as a switch that came or went.
    is_excused: bool,
}

#[derive(Default)]
struct News {
    downs: u64,
    downs_a_minute: u64,
    /// Whether its link was seen to be lost or found, which is another event.
    is_told_otherwise: bool,
}

impl Flaps {
    fn disturb(&mut self, cable: Spot, now: SystemTime) -> &mut History {
        let history = self.0.entry(cable).or_insert(History {
            disturbed_at: now,
            seen_change: None,
            was_down: false,
            counted: [0; 2],
            downs: Vec::new(),
            news: News::default(),
            flapping: None,
        });
        history.disturbed_at = now;
        history
    }

    /// Notes the links whose state has changed since the last look.
    pub(super) fn compare(&mut self, last: &Fabric, scene: Scene<'_>) {
        for link in scene.expected.links() {
            let (then, now) = (state_of(link, last), state_of(link, scene.fabric));
            if then == now {
                continue;
            }
            let is_with_switch = link.ends().iter().map(|end| end.node()).any(|node| {
                let is_in = |fabric: &Fabric| fabric.same_node(node).is_some();
                node.is_switch() && !(is_in(last) && is_in(scene.fabric))
            });
            let history = self.disturb(Spot::of_cable(link.ends()[0], scene.expected), scene.now);
            // A switch's links become Active some time after they have come back with it.
            let is_still_excused = then == Some(PortState::Init)
                && history.seen_change.is_some_and(|change| change.is_excused);
            let is_excused = is_with_switch || is_still_excused;
            history.seen_change = Some(SeenChange { at: scene.now, is_excused });

            history.was_down |= [then, now].contains(&Some(PortState::Down));

            let is_up = |state| matches!(state, Some(state) if state != PortState::Down);
            // A link gets back to Init only by going down.
            let has_gone_down = (is_up(then) && now == Some(PortState::Down))
                || (then == Some(PortState::Active) && now == Some(PortState::Init));
            history.news.downs += u64::from(has_gone_down && !is_excused);
            history.news.is_told_otherwise = is_up(then) != is_up(now);
        }
    }

    /// Notes that the local port's link is back, whose loss was told as blindness.
    pub(super) fn excuse_local_link(&mut self, scene: Scene<'_>) {
        if let Some(local) = scene.fabric.local_port() {
            let history = self.disturb(Spot::of_cable(local, scene.expected), scene.now);
            history.seen_change = Some(SeenChange { at: scene.now, is_excused: true });
            history.news = News::default();
        }
    }

    pub(super) fn judge<'a>(
        &mut self,
        stirred: &[PortRates<'_>],
        scene: Scene<'a>,
        agenda: &mut Agenda<'a>,
    ) {
        for rates in stirred {
            self.count(rates, scene);
        }
        for rates in stirred {
            // A host takes its link down a few times as it reboots, and its counters start again.
            if rates.port().node().is_host()
                && rates.was_cleared()
                && let Some(history) = self.0.get_mut(&Spot::of_cable(rates.port(), scene.expected))
                && history.disturbed_at >= rates.readings()[0].time()
            {
                history.downs.clear();
            }
        }
        self.0.retain(|spot, history| {
            let port = spot.find(scene.expected);
            if let Some(port) = port {
                history.tell(port, scene.now, agenda);
            }
            let is_recent = since(history.disturbed_at, scene.now) < WINDOW;
            if !is_recent && let Some(key) = &history.flapping {
                let name = port.map_or("the link".into(), cable);
                agenda.end(EventKind::Flapping, key, format!("{name} has stopped flapping"));
            }
            is_recent
        });
    }

    /// Notes the losses that a port has counted, and that were not seen.
    fn count(&mut self, rates: &PortRates<'_>, scene: Scene<'_>) {
        // It goes by the larger form alone, as a loss may come between the requests for the two.
        let [then, now] =
            rates.readings().map(|reading| reading.count(Counter::LinkDowned).value());
        let growth = then.zip(now).map_or(0, |(then, now)| now.saturating_sub(then));
        if growth == 0 {
            return;
        }
        let cable = Spot::of_cable(rates.port(), scene.expected);
        let is_far_end = Spot::of(rates.port()) != cable;
        let history = self.disturb(cable, scene.now);
        let unseen = match history.seen_change {
            Some(change) if change.at >= rates.readings()[0].time() => {
                // A host is out of sight while its link is down, and then has it all to tell again.
                if change.is_excused || is_far_end { 0 } else { growth - 1 }
            }
            _ => growth,
        };
        // Both ends count each loss, but one may be stuck at its maximum, or be read a sweep later.
        let before = history.counted[0].max(history.counted[1]);
        let counted = &mut history.counted[usize::from(is_far_end)];
        *counted = counted.saturating_add(unseen);
        history.news.downs = history.news.downs.saturating_add(counted.saturating_sub(before));
        let pace = &mut history.news.downs_a_minute;
        *pace = pace.saturating_add(a_minute(rates, Growth::Exact(growth)));
    }

    /// Whether a port's link has changed between two readings, or shortly before them.
    pub(super) fn explains(&self, rates: &PortRates<'_>, scene: Scene<'_>) -> bool {
        let history = self.0.get(&Spot::of_cable(rates.port(), scene.expected));
        history.is_some_and(|it| rates.readings()[0].time() <= it.disturbed_at + TRAINING)
    }

    /// Whether a port's link flaps, and may well be up again in a moment.
    pub(super) fn may_come_back(&self, port: Port<'_>, scene: Scene<'_>) -> bool {
        let Some(history) = self.0.get(&Spot::of_cable(port, scene.expected)) else { return false };
        history.flapping.is_some() && since(history.disturbed_at, scene.now) < STAYS_DOWN
    }

    /// Whether a port's link has come up of late, or has gone down.
    pub(super) fn is_fresh(&self, port: Port<'_>, scene: Scene<'_>) -> bool {
        let history = self.0.get(&Spot::of_cable(port, scene.expected));
        history.is_some_and(|history| history.was_down)
    }

    pub(super) fn recent_cables(&self) -> impl Iterator<Item = Spot> {
        self.0.keys().copied()
    }
}

impl History {
    fn tell<'a>(&mut self, port: Port<'a>, now: SystemTime, agenda: &mut Agenda<'a>) {
        let news = std::mem::take(&mut self.news);
        if news.downs == 0 {
            return;
        }
        self.downs.retain(|&at| since(at, now) < WINDOW);
        let total = (self.downs.len() as u64).saturating_add(news.downs);
        self.downs.extend(std::iter::repeat_n(now, news.downs.min(DOWNS as u64) as usize));
        self.downs.drain(..self.downs.len().saturating_sub(DOWNS));

        let mut level = Level::default();
        // As in a check, they are link errors too.
        level.add(Level::ERRORS_A_MINUTE, news.downs_a_minute);
        level.add(Level::DOWNS_A_MINUTE, news.downs_a_minute.max(1));
        if self.flapping.is_some() || self.downs.len() == DOWNS {
            let minutes = WINDOW.as_secs() / 60;
            let what = format!("is flapping: it went down {total} times within {minutes} minutes");
            let notice = Notice::of_bad_cable(EventKind::Flapping, port, &what);
            self.flapping = Some(notice.key.clone());
            agenda.start(Notice { level, ..notice });
        } else if !news.is_told_otherwise {
            let what = match (port.peer(), news.downs) {
                (None, _) => "came up and went down again".into(),
                (_, 1) => "went down and came back".into(),
                (_, downs) => format!("went down {} and came back", count(downs as usize, "time")),
            };
            let notice = Notice::of_bad_cable(EventKind::LinkFlap, port, &what);
            agenda.once(Notice { level, severity: Severity::Warning, ..notice });
        }
    }
}
