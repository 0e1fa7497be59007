//! Telling each thing once, unless it is ignored, known, or no concern of the job.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use super::notice::{Agenda, Item, Notice};
use super::{Event, EventKind, Phase, since};
use crate::analyze::check::{Concern, MANY, key_at, list_key};
use crate::analyze::wording::list;
use crate::analyze::{CheckOptions, Code, Job, Severity};
use crate::model::{Fabric, Level, natural_order};

#[derive(Default)]
pub(super) struct Ledger {
    /// The lasting faults that have not ended.
    open: BTreeMap<(EventKind, String), Entry>,
}

enum Entry {
    Told(Arc<Event>),
    /// It is told if it gets worse, or if its acceptance expires.
    Known(Box<Event>, Plea),
    /// It is ignored, or no concern of the job.
    Elsewhere,
}

/// What a file of known faults may have of a fault.
struct Plea {
    code: Code,
    key: String,
    level: Level,
    /// A check without a baseline knows a lost host or cable only by the ports that are down.
    down_keys: Vec<String>,
}

impl Plea {
    fn of(notice: &Notice<'_>) -> Self {
        let mut down_keys = Vec::new();
        if matches!(notice.kind, EventKind::LinkDown | EventKind::NodeMissing) {
            for &port in &notice.ports {
                down_keys.push(key_at(Code::LinkDown, port));
            }
        }
        Self { code: notice.code, key: notice.key.clone(), level: notice.level.clone(), down_keys }
    }

    fn is_accepted(&self, options: &CheckOptions) -> bool {
        let is_known_down = |key: &String| options.accepts(Code::LinkDown, key, &Level::default());
        options.accepts(self.code, &self.key, &self.level)
            || (!self.down_keys.is_empty() && self.down_keys.iter().all(is_known_down))
    }
}

impl Ledger {
    pub(super) fn tell(
        &mut self,
        agenda: Agenda<'_>,
        expected: Option<&Arc<Fabric>>,
        options: &CheckOptions,
        now: SystemTime,
    ) -> Vec<Event> {
        // The shape of a large fabric takes time, so it is inferred only for something new.
        let has_news = agenda.0.iter().any(|item| self.is_new(item));
        let of_job = expected.filter(|_| has_news).zip(options.hosts.as_ref());
        let shape = of_job.map(|(fabric, hosts)| (fabric.shape(), hosts));
        let job = shape.as_ref().map(|(shape, hosts)| (Job::new(shape, hosts, None), shape));
        let concern = job.as_ref().map(|(job, shape)| (Concern::new(job, shape), job.fabric));

        let event_of = |notice: Notice<'_>, phase| {
            let is_for_all = notice.ports.is_empty() && notice.hosts.is_empty();
            let mut hosts = match &concern {
                _ if notice.kind == EventKind::Blind => Vec::new(),
                _ if options.ignored.contains(&notice.code) => return None,
                _ if notice.is_judged => notice.hosts.clone(),
                Some((concern, fabric)) if !is_for_all => {
                    let ports = notice.ports.iter().filter_map(|&port| fabric.same_port(port));
                    concern.hosts(ports, &notice.hosts)?
                }
                _ => notice.hosts_affected(),
            };
            hosts.sort_by(|a, b| natural_order(a.as_bytes(), b.as_bytes()));
            Some(notice.into_event(phase, hosts, now))
        };

        let mut events = Vec::new();
        for item in agenda.0 {
            match item {
                Item::Once(notice) if Plea::of(&notice).is_accepted(options) => {}
                Item::Once(notice) => events.extend(event_of(notice, Phase::Once)),
                Item::Start(notice) => {
                    let (id, plea) = ((notice.kind, notice.key.clone()), Plea::of(&notice));
                    match self.open.get_mut(&id) {
                        Some(Entry::Known(event, earlier)) => {
                            (event.summary, *earlier) = (notice.summary, plea);
                        }
                        Some(_) => {}
                        None => {
                            let is_known = !notice.is_judged && plea.is_accepted(options);
                            let entry = match event_of(notice, Phase::Start) {
                                Some(event) if is_known => Entry::Known(event.into(), plea),
                                Some(event) => {
                                    events.push(event.clone());
                                    Entry::Told(event.into())
                                }
                                None => Entry::Elsewhere,
                            };
                            self.open.insert(id, entry);
                        }
                    }
                }
                Item::End { kind, key, summary } => {
                    if let Some(Entry::Told(start)) = self.open.remove(&(kind, key)) {
                        events.push(end_of(&start, summary, now));
                    }
                }
            }
        }
        self.tell_lapsed(options, now, &mut events);

        join(&mut events, EventKind::LinkFlap, MANY, "links went down and came back");
        join(&mut events, EventKind::CountersCleared, 2, "ports had their counters cleared");
        events
    }

    fn is_new(&self, item: &Item<'_>) -> bool {
        match item {
            Item::Once(_) => true,
            Item::Start(notice) => !self.open.contains_key(&(notice.kind, notice.key.clone())),
            Item::End { .. } => false,
        }
    }

    /// Tells the known faults that are no longer accepted.
    fn tell_lapsed(&mut self, options: &CheckOptions, now: SystemTime, events: &mut Vec<Event>) {
        for entry in self.open.values_mut() {
            if let Entry::Known(event, plea) = entry
                && !plea.is_accepted(options)
            {
                let event = Event { time: now, ..Event::clone(event) };
                events.push(event.clone());
                *entry = Entry::Told(event.into());
            }
        }
    }

    /// The keys of the faults that are open, and are not told as they are known.
    pub(super) fn known_keys(&self) -> BTreeSet<String> {
        let known = self.open.iter().filter(|(_, entry)| matches!(entry, Entry::Known(..)));
        known.map(|((_, key), _)| key.clone()).collect()
    }

    pub(super) fn open_faults(&self) -> Vec<Arc<Event>> {
        let mut faults = Vec::new();
        for entry in self.open.values() {
            if let Entry::Told(event) = entry {
                faults.push(event.clone());
            }
        }
        faults
    }
}

fn end_of(start: &Event, summary: String, now: SystemTime) -> Event {
    Event {
        time: now,
        phase: Phase::End,
        severity: Severity::Info,
        summary,
        lasted: Some(since(start.time, now)),
        ..start.clone()
    }
}

/// Makes one event of those of a kind, if there are at least `fewest`.
fn join(events: &mut Vec<Event>, kind: EventKind, fewest: usize, predicate: &str) {
    if events.iter().filter(|event| event.kind == kind).count() < fewest {
        return;
    }
    let members: Vec<_> = events.extract_if(.., |event| event.kind == kind).collect();
    let place = list(members.iter().map(|member| &member.place));
    let (code, _) = members[0].key.split_once(':').unwrap_or_default();
    let hosts = BTreeSet::from_iter(members.iter().flat_map(|member| &member.hosts));
    let mut hosts: Vec<_> = hosts.into_iter().cloned().collect();
    hosts.sort_by(|a, b| natural_order(a.as_bytes(), b.as_bytes()));
    events.push(Event {
        summary: format!("{} {predicate}: {place}", members.len()),
        key: list_key(code, members.iter().map(|member| &*member.key)),
        place,
        hosts,
        ..members[0].clone()
    });
}
