//! Reporting what the shape shows: a few faults each by itself, and many as one list.

use rustc_hash::FxHashMap;

use super::draft::Evidence;
use super::{Checker, Code, Draft, Severity};
use crate::model::PortId;

/// A baseline and a plan know how it should be, so they say more of a cable than the shape can.
const KNOW_BETTER: [Code; 2] = [Code::Changed, Code::Miscabled];

impl<'a> Checker<'a> {
    /// Adds findings to a new [list](Self::list_of_lines), but for those on ports that a baseline
    /// or a plan has found wrong.
    pub(super) fn add_alike(&mut self, drafts: Vec<Draft>, whole: impl Fn(usize) -> Draft + 'a) {
        let drafts = self.without_known_causes(drafts);
        self.add_listed(drafts, whole);
    }

    /// The same, whatever has been found wrong.
    pub(super) fn add_listed(&mut self, drafts: Vec<Draft>, whole: impl Fn(usize) -> Draft + 'a) {
        let list = self.list_of_lines(whole);
        for draft in drafts {
            self.add(draft.in_list(list));
        }
    }

    pub(super) fn add_all(&mut self, drafts: Vec<Draft>) {
        for draft in drafts {
            self.add(draft);
        }
    }

    /// What is left once each draft that has such a cause has become its evidence.
    pub(super) fn without_known_causes(&mut self, drafts: Vec<Draft>) -> Vec<Draft> {
        let mut by_port: FxHashMap<PortId, usize> = FxHashMap::default();
        let mut by_host: FxHashMap<String, usize> = FxHashMap::default();
        for (index, cause) in self.drafts.iter().enumerate() {
            if KNOW_BETTER.contains(&cause.code) && cause.severity > Severity::Info {
                by_port.extend(cause.ports.iter().map(|&port| (port, index)));
                by_host.extend(cause.more_hosts.iter().map(|host| (host.to_lowercase(), index)));
            }
        }

        let mut left = Vec::new();
        for draft in drafts {
            // Port 0 only says which switch it is about. A missing leaf has no ports, but hosts.
            let ports = draft.ports.iter().filter(|&&id| self.fabric.port(id).number() != 0);
            let mut causes: Vec<_> = ports.map(|port| by_port.get(port)).collect();
            if draft.ports.is_empty() {
                causes
                    .extend(draft.more_hosts.iter().map(|host| by_host.get(&host.to_lowercase())));
            }
            match causes.first() {
                Some(&Some(&cause)) if causes.iter().all(Option::is_some) => {
                    if !self.is_ignored(&draft) {
                        let line = draft.summary.clone();
                        self.drafts[cause].preface.push(Evidence { port: None, line });
                        // Cables to a switch that is off need no work.
                        if draft.code == Code::MissingSwitch {
                            for &&index in causes.iter().flatten() {
                                self.drafts[index].action.clone_from(&draft.action);
                            }
                        }
                    }
                }
                _ => left.push(draft),
            }
        }
        left
    }

    /// How many ports of a switch lead to something that was not seen, which may be what seems to
    /// be missing.
    pub(super) fn blind_ports(&self, switch: usize) -> usize {
        let ports = self.shape.planes.chips[switch].iter().flat_map(|chip| chip.ports());
        ports.filter(|port| port.hides_something()).count()
    }

    /// Whether a switch could be behind a port that leads to nothing that was seen.
    pub(super) fn may_hide_a_switch(&self) -> bool {
        let mut higher = (0..self.shape.graph.len()).filter(|&it| self.shape.levels[it] > 0);
        higher.any(|switch| self.blind_ports(switch) > 0)
    }
}
