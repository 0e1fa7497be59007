//! Comparing a fabric with a cabling plan.
//!
//! | File | Job |
//! |---|---|
//! | `names` | From a plan's words for a device and a port to the port |
//! | `planned` | From its rows to its cables, each once |
//! | `fixes` | What to do about those that are not as planned |

mod fixes;
mod names;
mod planned;

#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

pub(super) use fixes::{Comparison, Kind, Step};
pub(crate) use names::Names;

use super::shape::Planes;
use super::{Finding, check};
use crate::Result;
use crate::model::{Fabric, Link, Plan, Port};

/// How a fabric differs from a [`Plan`]. `Display` gives a list of work, and the counts.
#[derive(Clone, Debug)]
pub struct Cabling {
    fabric: Arc<Fabric>,
    planned: usize,
    matched: usize,
    changes: Vec<Fix>,
    unchecked: Vec<Fix>,
    findings: Vec<Finding>,
}

/// One piece of work on the cables. `Display` says what to do, in a sentence.
#[derive(Clone)]
pub struct Fix {
    fabric: Arc<Fabric>,
    step: Step,
}

impl Fabric {
    /// Compares the cables with a plan. It fails if the plan has a name that could be several
    /// nodes, a port that it cannot tell, or two cables on one port.
    ///
    /// ```
    /// # use ibfabric::{Options, Plan, Scanner, sim::Simulator};
    /// # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// let csv = "src,src_port,dst,dst_port\nnode03,1,leaf1,4\nnode04,1,leaf1,3\n";
    /// let cabling = fabric.cabling(&Plan::from_bytes(csv.as_bytes(), "plan.csv")?)?;
    /// assert_eq!(cabling.changes()[0].to_string(), "exchange the cables at leaf1 ports 3 and 4");
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn cabling(&self, plan: &Plan) -> Result<Cabling> {
        let fabric = Arc::new(self.clone());
        let shape = fabric.shape();
        let comparison = Comparison::of(&shape, plan)?;
        let findings = check::findings_of_plan(&fabric, &shape, &comparison);

        let Comparison { planned, matched, steps, unchecked } = comparison;
        let fixes = |steps: Vec<Step>| {
            steps.into_iter().map(|step| Fix { fabric: fabric.clone(), step }).collect()
        };
        let (changes, unchecked) = (fixes(steps), fixes(unchecked));
        Ok(Cabling { fabric: fabric.clone(), planned, matched, changes, unchecked, findings })
    }
}

/// The cables that somebody plugged in, each by its first plane. That leaves out the links within a
/// chassis, and those to aggregation nodes.
pub(crate) fn external_links<'a>(fabric: &'a Fabric, planes: &Planes<'a>) -> Vec<Link<'a>> {
    let mut links = Vec::new();
    for link in fabric.links() {
        let [a, b] = link.ends().map(Port::node);
        let is_internal = b.is_aggregator() || (a != b && a.shares_chassis_with(b));
        if !is_internal && !planes.is_extra(link.ends()[0]) {
            links.push(link);
        }
    }
    links
}

impl Cabling {
    /// The fabric that was compared.
    pub fn fabric(&self) -> &Arc<Fabric> {
        &self.fabric
    }

    /// How many cables the plan has. One that it lists from both ends counts once.
    pub fn planned(&self) -> usize {
        self.planned
    }

    /// How many of those are in place, at the planned rate.
    pub fn matched(&self) -> usize {
        self.matched
    }

    /// What would make the fabric as planned, by kind and then in the plan's order.
    pub fn changes(&self) -> &[Fix] {
        &self.changes
    }

    /// The planned cables that may or may not be in place: they lead into a gap, or to a device
    /// without a name of its own.
    pub fn unchecked(&self) -> &[Fix] {
        &self.unchecked
    }

    /// The changes as [`Fabric::check`] reports them.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether the fabric has no gap, and each planned cable could be checked.
    pub fn is_complete(&self) -> bool {
        self.fabric.is_complete() && self.unchecked.is_empty()
    }
}

impl Fix {
    /// A fixed word for programs: `exchange`, `move`, `wrong-device`, `missing`, `wrong-rate`,
    /// `unplanned` or `unchecked`.
    pub fn code(&self) -> &'static str {
        self.step.kind.code()
    }

    /// The ports concerned that are on the fabric.
    pub fn ports(&self) -> impl ExactSizeIterator<Item = Port<'_>> + Clone {
        self.step.ports.iter().map(|&id| self.fabric.port(id))
    }

    /// Where the plan has the cables concerned, each as `FILE:LINE`.
    pub fn rows(&self) -> &[String] {
        &self.step.rows
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.step.message)
    }
}

impl fmt::Debug for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fix({}: {self})", self.code())
    }
}
