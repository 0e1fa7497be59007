//! Which counters the check of a job judges, so that a scanner need read no others.

use rustc_hash::FxHashSet;

use super::{CheckOptions, Checker, Code, ageing};
use crate::model::{Fabric, PortId, Sweep};

impl CheckOptions {
    /// The ports of the job's links, and those that are down where a cable may be missing.
    pub(crate) fn judged_ports(&self, fabric: &Fabric) -> Vec<PortId> {
        let shape = fabric.shape();
        let checker = Checker::run_all(&shape, self);
        // The far end of a missing cable is evidence too, and may be on a switch that the job lacks.
        let (mut named, mut switches_above) = (FxHashSet::default(), FxHashSet::default());
        let mut lacks_switch = false;
        for draft in checker.drafts.iter().filter(|draft| draft.is_fault()) {
            named.extend(draft.ports.iter().copied());
            switches_above.extend(draft.short_of.iter().copied());
            lacks_switch |= draft.code == Code::MissingSwitch;
        }

        let mut ports = Vec::new();
        for port in fabric.ports() {
            let mut jobs = checker.job.iter().chain(&checker.adaptive_job);
            let is_jobs = jobs.any(|job| job.suffers_from(port));
            let is_judged = if port.is_down_switch_port() {
                let switch = shape.planes.switch_of(port.node());
                is_jobs
                    || lacks_switch
                    || named.contains(&port.id())
                    || switch.is_some_and(|switch| switches_above.contains(&switch))
            } else {
                is_jobs && port.has_link()
            };
            if is_judged {
                ports.push(port.id());
            }
        }
        ports
    }

    /// Whether a sweep of those has a count that is judged beside those of the whole fabric.
    pub(crate) fn needs_peers(&self, fabric: &Fabric, sweep: &Sweep) -> bool {
        for (port, reading) in sweep.ports(fabric) {
            let Ok(reading) = reading else { continue };
            let needs_peers = if port.has_link() {
                self.thresholds.exceeded(reading).any(ageing::needs_peers)
            } else {
                // It is a fault only if its peers have a cable, or have lost one too.
                reading.link_errors().next().is_some()
            };
            if needs_peers {
                return true;
            }
        }
        false
    }
}
