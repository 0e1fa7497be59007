//! The fields of what `check`, `why`, `trace`, `ping` and `sm` find.

use ibfabric::{
    Break, Cause, CheckOptions, Climb, Diagnosis, Finding, Hop, Manager, Pings, Stage, Step, Trace,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::counters::Limits;
use crate::error::parse;
use crate::fabric::Fabric;
use crate::list::List;
use crate::record::{Fields, Record, tuple};
use crate::rows::Rows;

/// What a report is drawn from.
#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Report(pub(crate) ibfabric::Report);

/// The baseline, the codes to ignore, and the thresholds.
#[derive(FromPyObject)]
pub(crate) struct Rules(Option<Py<Fabric>>, Vec<String>, Limits);

impl Rules {
    pub(crate) fn read(self) -> PyResult<CheckOptions> {
        let options = CheckOptions::default().thresholds(self.2.read()?);
        let options = self.0.iter().fold(options, |it, old| it.baseline(old.get().0.clone()));
        self.1.iter().try_fold(options, |it, code| Ok(it.ignore(parse(code)?)))
    }
}

impl Record for &ibfabric::Report {
    const CLASS: &'static str = "Report";

    fn fields(f: &mut Fields<Self>) {
        f.with("findings", |it, owner| {
            let all = it.findings().to_vec();
            Rows::new(all.len(), move |sink| sink.take(|row| &all[row])).table("Findings", owner)
        });
        f.with("stages", |it, owner| {
            let all = it.stages().to_vec();
            Rows::new(all.len(), move |sink| sink.take(|row| &all[row])).table("Stages", owner)
        });
        f.add("has_faults", |it| it.has_faults());
        f.add("complete", |it| it.is_complete());
        f.with("_native", |it, owner| Report(it.clone()).into_bound_py_any(owner.py()));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Finding {
    const CLASS: &'static str = "Finding";

    fn fields(f: &mut Fields<Self>) {
        f.add("severity", Finding::severity);
        f.add("code", Finding::code);
        f.add("summary", Finding::summary);
        f.add("action", Finding::action);
        f.add("hosts", |it| List::of(it.hosts()));
        f.add("ports", |it| List::of(it.ports()));
        f.add("evidence", |it| List::of(it.evidence()));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Record for &Stage {
    const CLASS: &'static str = "Stage";

    fn fields(f: &mut Fields<Self>) {
        f.add("code", |it| it.code);
        f.add("name", |it| it.name);
        f.add("status", |it| it.coverage.status());
        f.add("reason", |it| it.coverage.reason());
        f.add("errors", |it| it.errors);
        f.add("warnings", |it| it.warnings);
    }
}

impl Record for &Diagnosis {
    const CLASS: &'static str = "Diagnosis";

    fn fields(f: &mut Fields<Self>) {
        f.with("climbs", |it, owner| tuple(it.climbs(), owner));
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
        f.with("steps", |it, owner| tuple(it.steps(), owner));
        f.with("broken", |it, owner| {
            it.broken().map(|step| step.to_object(owner)).transpose()?.into_bound_py_any(owner.py())
        });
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
        f.with("hops", |it, owner| tuple(it.hops(), owner));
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
        for (end, name) in ["exit_errors", "entry_errors"].into_iter().enumerate() {
            f.with(name, |it, owner| {
                let counts = it.errors()[end].clone().ok();
                let items = counts.map(|it| it.into_iter().map(|it| (it.0.name(), it.1.value())));
                let dict = items.map(|it| it.into_py_dict(owner.py())).transpose()?;
                dict.into_bound_py_any(owner.py())
            });
        }
    }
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
        f.add("state", |it| it.info.ok().map(|info| info.state()));
        f.add("priority", |it| it.info.ok().map(|info| info.priority()));
        f.add("activity", |it| it.info.ok().map(|info| info.activity()));
        f.add("unread", |it| it.info.err().map(Cause::code));
    }

    fn text(self) -> Option<String> {
        Some(self.to_string())
    }
}
