//! The map's groups: a tree, with the whole fabric at its root.
//!
//! The map shows one group at a time. A row that fits is drawn device by device, and any other as a
//! box for each group within. So groups are divided until one of those always fits.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde::Serialize;

use super::devices::Device;

/// The most boxes that fit side by side.
pub(super) const MAX_ROW: usize = 40;
const ROOT: usize = 0;

/// A group that the fabric's shape makes, within its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Cores,
    CoreSet(usize),
    Pod(usize),
    Rail(usize),
    HostsOfUnit(usize),
    /// By the switch's index among the devices.
    HostsOfSwitch(usize),
}

#[derive(Serialize)]
pub(super) struct Group {
    label: String,
    parent: Option<usize>,
}

/// The devices of one part.
struct Branch {
    part: Part,
    members: Vec<usize>,
}

struct Divider<'a> {
    devices: &'a mut [Device],
    groups: Vec<Group>,
}

/// Makes the groups, and gives each device its own.
pub(super) fn divide(devices: &mut [Device]) -> Vec<Group> {
    let mut members: Vec<_> = (0..devices.len()).collect();
    members.retain(|&device| devices[device].row.is_some());
    let root = Group { label: "Whole fabric".into(), parent: None };
    let mut divider = Divider { devices, groups: vec![root] };
    divider.fill(ROOT, &members, 0);
    divider.groups
}

impl Divider<'_> {
    /// Divides the members of a group, which share the first `depth` parts of their paths.
    fn fill(&mut self, group: usize, members: &[usize], depth: usize) {
        let mut by_part: BTreeMap<Part, Vec<usize>> = BTreeMap::new();
        // By row, those that are in no part, and how many there are in all.
        let mut loose: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        let mut row_sizes: BTreeMap<Option<usize>, usize> = BTreeMap::new();
        for &member in members {
            let device = &mut self.devices[member];
            device.group = group;
            *row_sizes.entry(device.row).or_default() += 1;
            match device.path.get(depth) {
                Some(&part) => by_part.entry(part).or_default().push(member),
                None => loose.entry(device.row).or_default().push(member),
            }
        }

        let branches = by_part.into_iter().map(|(part, members)| Branch { part, members });
        let branches = Vec::from_iter(branches);
        for of_one_kind in branches.chunk_by(|a, b| discriminant(&a.part) == discriminant(&b.part))
        {
            self.add_branches(group, of_one_kind, depth);
        }
        for (row, devices) in loose {
            if row_sizes[&row] > MAX_ROW {
                self.add_runs(group, &devices, depth);
            }
        }
    }

    fn add_branches(&mut self, parent: usize, branches: &[Branch], depth: usize) {
        if branches.len() <= MAX_ROW {
            for branch in branches {
                let group = self.add(parent, self.label(branch.part));
                self.fill(group, &branch.members, depth + 1);
            }
            return;
        }
        for run in branches.chunks(run_length(branches.len())) {
            let label = span(self.label(run[0].part), self.label(run[run.len() - 1].part));
            let group = self.add(parent, label);
            self.add_branches(group, run, depth);
        }
    }

    /// Divides devices that have nothing else in common, in the order of their names.
    fn add_runs(&mut self, parent: usize, devices: &[usize], depth: usize) {
        for run in devices.chunks(run_length(devices.len())) {
            let [first, last] = [run[0], run[run.len() - 1]].map(|it| &self.devices[it].label);
            let group = self.add(parent, span(first.clone(), last.clone()));
            self.fill(group, run, depth);
        }
    }

    fn add(&mut self, parent: usize, label: String) -> usize {
        self.groups.push(Group { label, parent: Some(parent) });
        self.groups.len() - 1
    }

    fn label(&self, part: Part) -> String {
        match part {
            Part::Cores => "Cores".into(),
            Part::CoreSet(number) => format!("Core set {number}"),
            Part::Pod(number) => format!("Pod {number}"),
            Part::Rail(number) => format!("Rail {number}"),
            Part::HostsOfUnit(number) => format!("Group {number}"),
            Part::HostsOfSwitch(switch) => format!("Hosts on {}", self.devices[switch].label),
        }
    }
}

/// The length of even runs that each fit a row, unless that would make more runs than fit one.
fn run_length(items: usize) -> usize {
    items.div_ceil(items.div_ceil(MAX_ROW).min(MAX_ROW))
}

fn span(first: String, last: String) -> String {
    if first == last { first } else { format!("{first} … {last}") }
}
