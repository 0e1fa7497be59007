//! Judging a fabric. Each check is a file, and takes time in proportion to the fabric's size.
//!
//! One cause gives one finding. So an early stage can [explain](Checker::explain) ports, and what
//! later stages see on those becomes its evidence.
//!
//! A new check is a file with a function `check`, a line in [`CHECKS`], and a line in `code.rs` for
//! each new kind of finding. `capacity.rs` is a short one to start from.

// What all checks are made of.
mod alike;
mod checker;
mod code;
mod conclusion;
mod draft;
mod finding;
mod keys;
mod known;
mod lists;
mod options;
mod report;
mod single;

// The checks, and their helpers.
mod adapters;
mod ageing;
mod analogy;
mod baseline;
mod bit_errors;
mod broken_routes;
mod capacity;
mod congestion;
mod counters;
mod credit_loops;
mod down_ports;
mod firmware;
mod floor;
mod guids;
mod ipoib;
mod job;
mod job_partitions;
mod lids;
mod losses;
mod managers;
mod missing_adapters;
mod missing_leaves;
mod missing_planes;
mod modules;
mod new_errors;
mod old_errors;
mod partitions;
mod peers;
mod physical;
mod plan;
mod rates;
mod route_balance;
mod routes;
mod scope;
mod shortfalls;
mod silence;
mod silent_switches;
mod states;
mod strays;
mod tree;
mod wrong_rails;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use code::{Code, Severity};
pub use finding::Finding;
pub use options::CheckOptions;
pub(crate) use report::JobSummary;
pub use report::{Coverage, Report, Stage};

// `why` and `health` give the same advice in the same words.
pub(super) use congestion::FIND_THE_CAUSE as DISCARDS_ACTION;
pub(super) use ipoib::ACTION as IPOIB_ACTION;
pub(super) use new_errors::RESEAT as NEW_ERRORS_ACTION;
pub(super) use old_errors::action_for;
pub(super) use partitions::{ACTION as PARTITION_ACTION, describe as describe_partitions};
pub(super) use rates::ACTION as SLOW_LINK_ACTION;
pub(super) use states::ASK_THE_SM;

// A monitor gives the same keys and figures.
pub(super) use counters::{a_minute, describe_growth};
pub(crate) use keys::naming_end;
pub(super) use keys::{key_at, list_key, place, port_place};
pub(super) use lists::MANY;
pub(super) use old_errors::line_in_list;
pub(super) use single::{Concern, Rating};

pub(super) use plan::findings_of_plan;
pub(super) use routes::report_of_routes;

use crate::model::Fabric;
use checker::Checker;
use draft::Draft;

/// How one [`Stage`] is run.
struct Check {
    /// A fixed word for programs, which never changes.
    code: &'static str,
    /// Its name for people.
    name: &'static str,
    /// Unless this holds, the report does not even list the stage.
    when: fn(&Checker<'_>) -> bool,
    /// Gives its findings to the checker, and says how much it could judge.
    run: fn(&mut Checker<'_>) -> Coverage,
}

/// In the order in which they run: a cause comes before the stages that see its symptoms.
const CHECKS: &[Check] = &[
    Check { code: "discovery", name: "discovery", when: always, run: silence::check },
    Check { code: "guids", name: "GUIDs", when: always, run: guids::check },
    Check { code: "lids", name: "LIDs", when: always, run: lids::check },
    Check { code: "subnet-manager", name: "subnet manager", when: always, run: managers::check },
    Check { code: "link-states", name: "link states", when: always, run: states::check },
    Check { code: "lost-requests", name: "lost requests", when: always, run: losses::check },
    Check { code: "new-errors", name: "new errors", when: always, run: new_errors::check },
    Check { code: "link-rates", name: "link rates", when: always, run: rates::check },
    Check { code: "baseline", name: "baseline", when: has_baseline, run: baseline::check },
    Check { code: "modules", name: "modules", when: has_modules, run: modules::check },
    Check { code: "bit-errors", name: "bit errors", when: has_bit_errors, run: bit_errors::check },
    Check { code: "old-errors", name: "old errors", when: always, run: old_errors::check },
    Check { code: "partitions", name: "partitions", when: always, run: partitions::check },
    Check { code: "ipoib", name: "IPoIB", when: always, run: ipoib::check },
    Check { code: "table-capacity", name: "table capacity", when: always, run: capacity::check },
    Check { code: "plan", name: "cabling plan", when: has_plan, run: plan::check },
    Check { code: "tree", name: "tree", when: always, run: tree::check },
    Check { code: "adapters", name: "adapters", when: always, run: adapters::check },
    Check { code: "down-ports", name: "down ports", when: always, run: down_ports::check },
    Check { code: "firmware", name: "firmware", when: has_firmware, run: firmware::check },
    Check { code: "routes", name: "routes", when: has_routes, run: routes::check },
    Check { code: "hosts", name: "hosts", when: has_hosts, run: job::check },
];

fn always(_: &Checker<'_>) -> bool {
    true
}

fn has_baseline(checker: &Checker<'_>) -> bool {
    checker.options.baseline.is_some()
}

fn has_plan(checker: &Checker<'_>) -> bool {
    checker.options.plan.is_some()
}

fn has_routes(checker: &Checker<'_>) -> bool {
    checker.options.routes || checker.fabric.has_tables()
}

fn has_modules(checker: &Checker<'_>) -> bool {
    physical::is_wanted(checker, |physical| &physical.modules)
}

fn has_bit_errors(checker: &Checker<'_>) -> bool {
    physical::is_wanted(checker, |physical| &physical.bit_errors)
}

fn has_firmware(checker: &Checker<'_>) -> bool {
    physical::is_wanted(checker, |physical| &physical.firmware)
}

fn has_hosts(checker: &Checker<'_>) -> bool {
    checker.options.hosts.is_some()
}

impl Fabric {
    /// Judges what the fabric holds. A stage whose facts were not collected is shown as skipped:
    /// [`Scanner::survey`](crate::Scanner::survey) collects them all.
    pub fn check(&self, options: &CheckOptions) -> Report {
        Report::of(self.clone().into(), options)
    }
}

impl Report {
    pub(crate) fn of(fabric: Arc<Fabric>, options: &CheckOptions) -> Self {
        let shape = fabric.shape();
        let mut checker = Checker::run_all(&shape, options);
        physical::add_facts_of_cables(&mut checker);
        checker.into_report(&fabric)
    }
}
