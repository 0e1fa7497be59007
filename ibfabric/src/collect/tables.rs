//! Reading whole forwarding tables, by directed route.

use ibmad::Failure;
use ibmad::engine::{Lane, Outcome, Queue};
use ibmad::wire::{Attribute, ForwardingBlock, Lid, Status};

use super::ask::{Inquiry, Patience, Planner, Question, Routing, Target, ask, lane};
use super::{Reporter, Sender};
use crate::Result;
use crate::model::{Cause, Fabric, ForwardingTable, Node, Tables, UnreadLids};

const LIDS_PER_BLOCK: usize = crate::model::LIDS_PER_BLOCK as usize;
/// After this many blocks in a row have failed, the switch is not asked for the rest.
const ENOUGH_FAILURES: u8 = 2;

pub(crate) fn read(
    sender: &mut Sender,
    fabric: &Fabric,
    planner: &Planner,
    switches: &[Node<'_>],
) -> Result<Tables> {
    let Sender { client, progress } = sender;
    let highest_lid = fabric.highest_lid();
    let readings = switches.iter().map(|&switch| Reading::new(switch, highest_lid)).collect();
    let mut reader = Reader { planner, progress, readings, tables: Tables::new() };
    let mut queue = Queue::default();
    for index in 0..switches.len() {
        reader.ask_later(index, &mut queue);
    }
    ask(client, Routing::Directed, &mut reader, queue)?;
    Ok(reader.tables)
}

/// A table that is being read, a block at a time.
struct Reading<'a> {
    switch: Node<'a>,
    /// How many entries it has.
    len: usize,
    entries: Vec<u8>,
    unread: Vec<UnreadLids>,
    failures_in_a_row: u8,
}

impl<'a> Reading<'a> {
    fn new(switch: Node<'a>, highest_lid: Lid) -> Self {
        let top = match switch.switch_info() {
            // What a table holds above its top is left over, and not used.
            Some(info) if info.linear_cap() > 0 => {
                info.linear_top().min(Lid(info.linear_cap() - 1))
            }
            _ => highest_lid,
        };
        let len = usize::from(top.min(Lid::MAX_UNICAST).0) + 1;
        Self { switch, len, entries: Vec::new(), unread: Vec::new(), failures_in_a_row: 0 }
    }

    fn add(&mut self, block: &ForwardingBlock) {
        let left = self.len - self.entries.len();
        self.entries.reserve_exact(left);
        self.entries.extend_from_slice(&block.bytes()[..left.min(LIDS_PER_BLOCK)]);
        self.failures_in_a_row = 0;
    }

    /// Notes that up to this many entries, from the next on, were not read.
    fn skip(&mut self, entries: usize, cause: Cause) {
        let (first, end) = (self.entries.len(), self.len.min(self.entries.len() + entries));
        self.entries.resize(end, ForwardingTable::NO_ROUTE);
        let last = Lid((end - 1) as u16);
        match self.unread.last_mut() {
            Some(unread) if usize::from(unread.last.0) + 1 == first && unread.cause == cause => {
                unread.last = last;
            }
            _ => self.unread.push(UnreadLids { first: Lid(first as u16), last, cause }),
        }
    }

    fn fail(&mut self, cause: Cause) {
        self.failures_in_a_row += 1;
        let is_hopeless = self.failures_in_a_row == ENOUGH_FAILURES;
        self.skip(if is_hopeless { self.len } else { LIDS_PER_BLOCK }, cause);
    }
}

/// Each switch has one request at a time, so a full window is spread over as many switches.
struct Reader<'a> {
    planner: &'a Planner,
    progress: &'a mut Reporter,
    readings: Vec<Reading<'a>>,
    tables: Tables,
}

impl Reader<'_> {
    fn finish(&mut self, index: usize) {
        let Reading { switch, entries, unread, .. } = &mut self.readings[index];
        let entries = std::mem::take(entries).into();
        self.tables.insert(switch.id(), ForwardingTable { entries, unread: unread.clone() });
        let (done, total) = (self.tables.len(), self.readings.len());
        self.progress.report("forwarding tables read", done, Some(total));
    }

    fn give_up(&mut self, index: usize, cause: Cause) -> Option<Question> {
        let reading = &mut self.readings[index];
        reading.skip(reading.len, cause);
        self.finish(index);
        None
    }
}

impl Inquiry for Reader<'_> {
    /// An index into the readings.
    type Task = usize;

    fn lane(&self, index: usize) -> Lane {
        lane(self.readings[index].switch)
    }

    fn question(&mut self, index: usize) -> Option<Question> {
        let reading = &self.readings[index];
        // It forwards by another kind of table, so an empty linear one would prove nothing.
        if reading.switch.switch_info().is_some_and(|info| info.linear_cap() == 0) {
            return self.give_up(index, Failure::Status(Status::UNSUPPORTED_ATTRIBUTE).into());
        }
        let Some(route) = self.planner.route(Target::Node(reading.switch)) else {
            return self.give_up(index, Cause::TooFar);
        };
        let block = reading.entries.len() / LIDS_PER_BLOCK;
        let has_just_answered = block > 0 && reading.failures_in_a_row == 0;
        let patience = if has_just_answered { Patience::Expected } else { Patience::Usual };
        Some(Question::get::<ForwardingBlock>(&route, block as u32).patience(patience))
    }

    fn answer(&mut self, index: usize, outcome: Outcome<'_>, queue: &mut Queue<usize>) {
        let reading = &mut self.readings[index];
        match outcome.attribute() {
            Ok(block) => reading.add(&block),
            Err(failure) => reading.fail(failure.into()),
        }
        if reading.entries.len() < reading.len {
            self.ask_next(index, queue);
        } else {
            self.finish(index);
        }
    }
}
