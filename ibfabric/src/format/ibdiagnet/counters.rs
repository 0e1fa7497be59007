//! The sections PM_INFO, which has the ports' counters, and PM_DELTA, which has how much each grew
//! while ibdiagnet paused.
//!
//! They become two sweeps. The file does not say how long the pause was, so both have the same time:
//! growths are then known, and rates are not.

use rustc_hash::FxHashMap;

use super::nodes::{Draft, Place};
use super::table::{Column, Row, Table};
use crate::error::Result;
use crate::model::{Counter, CounterClass, Form, NoReading, Port, PortId, PortKey, Reading};
use crate::model::{Sweep, SweepBuilder, Values};

/// A count in PM_INFO, or a growth in PM_DELTA.
type Cell = fn(&Row<'_, '_>, Column) -> Result<Option<u64>, String>;

const COUNT: Cell = |row, column| row.number(column);
/// A counter that was cleared in the pause has no growth, however the file says that.
const GROWTH: Cell = |row, column| Ok(row.number(column).ok().flatten());

pub(super) fn read(
    info: &Table<'_>,
    delta: Option<&Table<'_>>,
    draft: &Draft,
) -> Result<Vec<Sweep>> {
    if info.is_empty() {
        return Ok(Vec::new());
    }
    let listed = sweep(info, COUNT, draft, |_, counts| counts)?;
    let Some(delta) = delta.filter(|table| !table.is_empty()) else { return Ok(vec![listed]) };

    let mut raised: FxHashMap<PortId, Vec<Raised>> = FxHashMap::default();
    let earlier = sweep(delta, GROWTH, draft, |port, growths| {
        let Ok(reading) = listed.get(port) else { return Values::default() };
        let (values, more) = before(reading, &growths);
        if !more.is_empty() {
            raised.insert(port.id(), more);
        }
        values
    })?;
    if raised.is_empty() {
        return Ok(vec![earlier, listed]);
    }
    drop(listed);
    let later = sweep(info, COUNT, draft, |port, mut counts| {
        for &Raised { counter, form, value } in raised.get(&port.id()).into_iter().flatten() {
            counts.set(counter, form, value);
        }
        counts
    })?;
    Ok(vec![earlier, later])
}

/// What an error counter came to, where it grew by more than PM_INFO shows. That must then be from
/// before the pause.
struct Raised {
    counter: Counter,
    form: Form,
    value: u64,
}

/// What the counters held before they grew.
fn before(listed: Reading<'_>, growths: &Values) -> (Values, Vec<Raised>) {
    let (mut values, mut raised) = (Values::default(), Vec::new());
    for &counter in Counter::ALL {
        for form in [Form::Basic, Form::Extended] {
            let count = listed.count_in(counter, form).value();
            let (Some(count), Some(growth)) = (count, growths.get(counter, form)) else { continue };
            // From here up, it is a negative number that was printed without its sign.
            let negative = if form == Form::Basic { counter.basic_max() } else { 1 << 63 };
            if growth <= count {
                values.set(counter, form, count - growth);
            } else if counter.is_error() && growth < negative {
                values.set(counter, form, count);
                raised.push(Raised { counter, form, value: count + growth });
            }
        }
    }
    (values, raised)
}

fn sweep(
    table: &Table<'_>,
    cell: Cell,
    draft: &Draft,
    mut values_of: impl FnMut(Port<'_>, Values) -> Values,
) -> Result<Sweep> {
    let fabric = &draft.fabric;
    let time = fabric.origin().time.unwrap_or(Sweep::UNDATED);
    let (place, columns) = (Place::of(table)?, columns(table));
    let mut sweep = SweepBuilder::new(time, 2 * fabric.links().count());
    let mut has_row = vec![false; fabric.ports.len()];
    table.each_row(|row| {
        let port = draft.port(&row, place)?;
        if std::mem::replace(&mut has_row[port.id().index()], true) {
            return Err("an earlier row is about this port".into());
        }
        let mut values = Values::default();
        for &CounterColumn { counter, form, column } in &columns {
            if let Some(value) = cell(&row, column)? {
                values.set(counter, form, value);
            }
        }
        values_of(port, values).push_to(&mut sweep, PortKey::of(port), time);
        Ok(())
    })?;

    // A port that ibdiagnet could not read has no row, and must not pass for a clean one.
    for port in fabric.ports().filter(|port| port.has_link() && !has_row[port.id().index()]) {
        sweep.push(PortKey::of(port), Err(NoReading::NotCollected));
    }
    Ok(sweep.finish())
}

struct CounterColumn {
    counter: Counter,
    form: Form,
    column: Column,
}

fn columns(table: &Table<'_>) -> Vec<CounterColumn> {
    let mut columns = Vec::new();
    for &counter in Counter::ALL {
        for form in [Form::Basic, Form::Extended] {
            let column = table.column_where(counter.name(), |it| is_heading(it, counter, form));
            if column.is_present() {
                columns.push(CounterColumn { counter, form, column });
            }
        }
    }
    columns
}

/// The 64-bit form ends in `Extended` or `Ext`, unless the counter has no other.
fn is_heading(heading: &str, counter: Counter, form: Form) -> bool {
    let Some((name, ending)) = heading.split_at_checked(counter.name().len()) else { return false };
    let is_long = ending.eq_ignore_ascii_case("Extended") || ending.eq_ignore_ascii_case("Ext");
    let fits = match (counter.class(), form) {
        (CounterClass::CastPackets, Form::Basic) | (CounterClass::Detail, Form::Extended) => false,
        (CounterClass::CastPackets, Form::Extended) => is_long || ending.is_empty(),
        (_, Form::Basic) => ending.is_empty(),
        (_, Form::Extended) => is_long,
    };
    fits && name.eq_ignore_ascii_case(counter.name())
}
