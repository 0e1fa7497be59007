//! What people ask most: one port, one route, the master, and a check.

use std::fmt;

use ibfabric::{Fabric, Node};
use rigs::{Program, Sim};

use crate::runs::{PATIENCE, alternate, record};

const ROUNDS: usize = 5;
/// A command that takes milliseconds is timed over this many runs.
const REPEATS: usize = 20;
const JOB_HOSTS: usize = 16;

pub(crate) const HEADING: &str = "\
| Fabric | Work | Its MADs | Its time | Beside | Its MADs | Its time | Time / beside |
|---|---|---|---|---|---|---|---|";

pub(crate) struct Question {
    fabric: String,
    work: &'static str,
    beside: &'static str,
    /// Of the work, and of what it is set beside.
    mads: [u64; 2],
    seconds: [f64; 2],
}

impl Question {
    /// Asks from the host that is farthest from the subnet manager, about hosts that are far again.
    pub(crate) fn measure_all(name: &str, sim: &Sim, ours: &str) -> Vec<Self> {
        let found = sim.attach(Program::new(ours).arg("discover")).timeout(PATIENCE).run().ok();
        let fabric = Fabric::from_bytes(found.as_bytes()).unwrap();
        let here = farthest_host(&fabric, fabric.local_port().unwrap().node());
        let far = farthest_host(&fabric, here);
        let other = farthest_host(&fabric, far);
        let ([lid, other_lid], guid) = ([far, other].map(|it| it.lid().unwrap()), far.guid());
        let job = job_hosts(&fabric);

        let asker = Asker { name, sim, host: format!("SIM_HOST=H-{:016x}", here.guid().0) };
        let quick = |work, line, beside, stock| asker.measure(work, beside, [line, stock], REPEATS);
        let slow = |work, line, beside, other| asker.measure(work, beside, [line, other], 1);
        let perfquery = format!("perfquery {lid} 1");
        let counters = |node: String| format!("{ours} counters '{node}' 1");
        vec![
            quick("counters LID PORT", counters(lid.to_string()), "perfquery", perfquery.clone()),
            quick("counters GUID PORT", counters(guid.to_string()), "perfquery", perfquery.clone()),
            quick("counters NAME PORT", counters(far.to_string()), "perfquery", perfquery),
            quick(
                "trace LID LID",
                format!("{ours} trace {lid} {other_lid}"),
                "ibtracert",
                format!("ibtracert {lid} {other_lid}"),
            ),
            quick("sm --master", format!("{ours} sm --master"), "sminfo", "sminfo".into()),
            slow("check", format!("{ours} check"), "ibqueryerrors", "ibqueryerrors".into()),
            slow("check -w", format!("{ours} check -w {job}"), "check", format!("{ours} check")),
        ]
    }
}

fn farthest_host<'a>(fabric: &'a Fabric, from: Node<'a>) -> Node<'a> {
    let mut farthest = from;
    let mut near = vec![from];
    for hops in 1.. {
        let wider = fabric.nodes_near(&[from], hops);
        if wider.len() == near.len() {
            break;
        }
        let mut new = wider.iter().filter(|node| !near.contains(node));
        farthest = new.find(|node| is_named_host(**node)).copied().unwrap_or(farthest);
        near = wider;
    }
    farthest
}

fn is_named_host(node: Node<'_>) -> bool {
    !node.is_switch() && node.host_name().is_some()
}

/// Some hosts from the middle of the fabric's order, as a list.
fn job_hosts(fabric: &Fabric) -> String {
    let mut names: Vec<_> = fabric.cas().filter_map(Node::host_name).collect();
    names.dedup();
    let first = names.len().saturating_sub(JOB_HOSTS) / 2;
    names[first..names.len().min(first + JOB_HOSTS)].join(",")
}

struct Asker<'a> {
    name: &'a str,
    sim: &'a Sim,
    /// As a shell's assignment.
    host: String,
}

impl Asker<'_> {
    fn measure(
        &self,
        work: &'static str,
        beside: &'static str,
        lines: [String; 2],
        repeats: usize,
    ) -> Question {
        let lines = lines.map(|line| format!("{} {line}\n", self.host));
        let mads = lines.each_ref().map(|line| record(self.sim, &["sh", "-c", line]).1);
        let [first, second] = lines.map(|line| line.repeat(repeats));
        let runs = alternate(self.sim, ROUNDS, [&["sh", "-c", &first], &["sh", "-c", &second]]);
        let seconds = runs.map(|run| run.seconds / repeats as f64);
        Question { fabric: self.name.into(), work, beside, mads, seconds }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fabric, work, beside, mads, seconds } = self;
        write!(f, "| {fabric} | `{work}` | {} | {:.3} s ", mads[0], seconds[0])?;
        write!(f, "| `{beside}` | {} | {:.3} s ", mads[1], seconds[1])?;
        write!(f, "| {:.2} |", seconds[0] / seconds[1])
    }
}
