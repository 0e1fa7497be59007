//! What ibsim cannot stage. `tests/` compares the tables and the verdicts with the stock tools'.

mod lanes;
mod made_up;
mod naive;
mod planted;
mod saved;

use super::{RouteSummary, Routes};
use crate::Severity;
use crate::sim::Simulator;
use crate::testing::scanner;

const NO_ROUTE: u8 = 255;

impl Simulator {
    fn routes(self) -> Routes {
        scanner(self).routes().unwrap()
    }
}

impl Routes {
    fn summary(&self) -> &RouteSummary {
        self.report.routes.as_ref().unwrap()
    }

    /// The severity, code and summary of each error and warning.
    fn faults(&self) -> Vec<String> {
        let faults = self.findings().iter().filter(|it| it.severity() > Severity::Info);
        faults.map(|it| format!("{} {}: {}", it.severity(), it.code(), it.summary())).collect()
    }
}
