//! The sections PM_INFO, which has the ports' counters, and PM_DELTA, which has how much each grew
//! while ibdiagnet paused.
//!
//! They become two sweeps. The file does not say how long the pause was, so both have the same time:
//! growths are then known, and rates are not.

use std::time::SystemTime;

use super::nodes::{Draft, Place};
use super::table::{Column, Row, Table};
use crate::error::Result;
use crate::model::{Counter, CounterClass, Form, NoReading, Port, PortKey, Reading};
use crate::model::{Sweep, SweepBuilder, Values};

pub(super) fn read(
    info: &Table<'_>,
    delta: Option<&Table<'_>>,
    draft: &Draft,
) -> Result<Vec<Sweep>> {
    if info.is_empty() {
        return Ok(Vec::new());
    }
    let later = sweep(info, draft, |_, values| values)?;
    let Some(delta) = delta.filter(|table| !table.is_empty()) else { return Ok(vec![later]) };
    let earlier = sweep(delta, draft, |port, growths| match later.get(port) {
        Ok(reading) => before(reading, &growths),
        Err(_) => Values::default(),
    })?;
    Ok(vec![earlier, later])
}

/// What the counters held before they grew.
fn before(reading: Reading<'_>, growths: &Values) -> Values {
    let mut values = Values::default();
    for &counter in Counter::ALL {
        for form in [Form::Basic, Form::Extended] {
            if let Some(now) = reading.count_in(counter, form).value()
                && let Some(growth) = growths.get(counter, form)
                && let Some(then) = now.checked_sub(growth)
            {
                values.set(counter, form, then);
            }
        }
    }
    values
}

fn sweep(
    table: &Table<'_>,
    draft: &Draft,
    values_of: impl Fn(Port<'_>, Values) -> Values,
) -> Result<Sweep> {
    let fabric = &draft.fabric;
    let time: SystemTime = fabric.origin().time.unwrap_or(Sweep::UNDATED);
    let (place, columns) = (Place::of(table)?, columns(table));
    let mut sweep = SweepBuilder::new(time, 2 * fabric.links().count());
    let mut has_row = vec![false; fabric.ports.len()];
    table.each_row(|row| {
        let port = draft.port(&row, place)?;
        if std::mem::replace(&mut has_row[port.id().index()], true) {
            return Err("an earlier row is about this port".into());
        }
        values_of(port, values_in(&row, &columns)?).push_to(&mut sweep, PortKey::of(port), time);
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

fn values_in(row: &Row<'_, '_>, columns: &[CounterColumn]) -> Result<Values, String> {
    let mut values = Values::default();
    for &CounterColumn { counter, form, column } in columns {
        if let Some(value) = row.number(column)? {
            values.set(counter, form, value);
        }
    }
    Ok(values)
}
