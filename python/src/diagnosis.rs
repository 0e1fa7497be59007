//! The fields of what `why`, `trace`, `ping` and `sm` find.

use ibfabric::{Break, Cause, Climb, Count, Counter, Diagnosis, Hop, Manager, Pings, Step, Trace};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::list::List;
use crate::record::{Fields, Object, Record, none, optional, tuple};

impl Record for &Diagnosis {
    const CLASS: &'static str = "Diagnosis";

    fn fields(f: &mut Fields<Self>) {
        f.object("climbs", |it, owner| tuple(it.climbs(), owner));
        f.add("has_faults", Diagnosis::has_faults);
        f.add("complete", Diagnosis::is_complete);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Climb {
    const CLASS: &'static str = "Climb";

    fn fields(f: &mut Fields<Self>) {
        f.add("name", Climb::name);
        f.add("port", Climb::port);
        f.add("peer", Climb::peer);
        f.object("steps", |it, owner| tuple(it.steps(), owner));
        f.object("broken", |it, owner| optional(it.broken(), owner));
        f.add("best_gbps", Climb::best_gbps);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Step {
    const CLASS: &'static str = "Step";

    fn fields(f: &mut Fields<Self>) {
        f.add("layer", |it| it.layer.code());
        f.add("outcome", |it| it.outcome);
        f.add("summary", |it| it.summary.as_str());
        f.add("evidence", |it| List::of(it.evidence.iter().map(String::as_str)));
        f.add("action", |it| it.action.as_deref());
    }
}

impl Record for &Trace {
    const CLASS: &'static str = "Trace";

    fn fields(f: &mut Fields<Self>) {
        f.add("source", Trace::source);
        f.add("destination", Trace::destination);
        f.add("lid", Trace::lid);
        f.object("hops", |it, owner| tuple(it.hops(), owner));
        f.add("broken", Trace::describe_break);
        f.add("cause", |it| it.broken().map(Break::code));
        f.add("has_faults", Trace::has_faults);
        f.add("complete", Trace::is_complete);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for Hop<'_> {
    const CLASS: &'static str = "Hop";

    fn fields(f: &mut Fields<Self>) {
        f.add("exit", |it| it.from);
        f.add("entry", |it| it.to);
        f.object("exit_errors", |it, owner| {
            let [at_exit, _] = it.errors();
            error_counts(owner.py(), at_exit.ok())
        });
        f.object("entry_errors", |it, owner| {
            let [_, at_entry] = it.errors();
            error_counts(owner.py(), at_entry.ok())
        });
    }
}

/// A dictionary by the counters' names, or `None` if they were not read.
fn error_counts(py: Python<'_>, counts: Option<Vec<(Counter, Count)>>) -> Object<'_> {
    let Some(counts) = counts else { return Ok(none(py)) };
    let by_name = PyDict::new(py);
    for (counter, count) in counts {
        by_name.set_item(counter.name(), count.value())?;
    }
    Ok(by_name.into_any())
}

impl Record for &Pings {
    const CLASS: &'static str = "Pings";

    fn fields(f: &mut Fields<Self>) {
        f.add("lid", |it| it.lid);
        f.add("host", |it| it.host.as_deref());
        f.add("sent", |it| it.sent);
        f.add("received", |it| it.received);
        f.add("min", |it| it.min);
        f.add("mean", |it| it.mean);
        f.add("max", |it| it.max);
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for Manager<'_> {
    const CLASS: &'static str = "Manager";

    fn fields(f: &mut Fields<Self>) {
        f.add("port", |it| it.port);
        f.add("state", |it| Some(it.info.ok()?.state()));
        f.add("priority", |it| Some(it.info.ok()?.priority()));
        f.add("activity", |it| Some(it.info.ok()?.activity()));
        f.add("unread", |it| it.info.err().map(Cause::code));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}
