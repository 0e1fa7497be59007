//! `high-ber`: cables with more bit errors than FEC should leave.

use std::collections::BTreeMap;

use super::physical::{Census, earlier_fault};
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::physical::ber::Judged;
use crate::analyze::physical::evidence;
use crate::analyze::wording::{cable, end};
use crate::model::{Level, PortId, count};

const ACTION: &str = "Reseat the cable at both ends, clean it if it is optical, and replace it if \
    the errors go on. Old errors count until `mlxlink --pc` clears them.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let mut census = Census::of("port", checker);
    let mut by_cable: BTreeMap<PortId, Draft> = BTreeMap::new();
    let is_ignored = checker.options.ignored.contains(&Code::HighBer);
    for port in checker.fabric.ports().filter(|port| port.has_link() && port.has_physical_layer()) {
        let thresholds = &checker.options.thresholds;
        let judged = port.bit_errors().map(|errors| Judged::new(port, errors, thresholds));
        match &judged {
            _ if !checker.is_in_scope(port) => {}
            Ok(judged) => match judged.excuse() {
                Some(reason) => census.excuse(reason),
                None => census.judged(),
            },
            Err(why) => census.lacks(|| end(port), *why),
        }
        let Ok(judged) = judged else { continue };
        let Some(rate) = judged.high_rate().filter(|_| !is_ignored) else { continue };

        let line = evidence::error_rates(port, &judged).unwrap_or_default();
        if let Some(cause) = earlier_fault(checker, port) {
            cause.add_effect(port, line);
            cause.level.add(Level::BIT_ERRORS_A_DAY, rate.errors_a_day());
        } else {
            let summary = format!("{} has a high bit error rate", cable(port));
            let new = Draft::new(Code::HighBer, summary).action(ACTION);
            let draft = by_cable.entry(port.first_end().id()).or_insert(new);
            draft.observe(port, line);
            draft.level.add(Level::BIT_ERRORS_A_DAY, rate.errors_a_day());
        }
    }

    let all = checker.list_of_lines(|number| {
        let summary = format!("{} have a high bit error rate", count(number, "cable"));
        Draft::new(Code::HighBer, summary).action(ACTION)
    });
    for (port, draft) in by_cable {
        checker.explain(draft.in_list(all), [checker.fabric.port(port)]);
    }
    census.coverage(checker)
}
