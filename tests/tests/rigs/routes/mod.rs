//! `routes` beside `ibroute`, `dump_fts` and `ibdmchk`, on what OpenSM has routed.

mod tables;
mod verdicts;

use rigs::Sim;

/// One host on each switch, in a ring of four or five, and four leaves under two spines.
const RING4: &str = include_str!("ring4.net");
pub(crate) const RING5: &str = include_str!("ring5.net");
pub(crate) const TREE: &str = include_str!("tree.net");

/// The GUID that ibsim gives the first switch of such a file.
const FIRST_SWITCH: u64 = 0x20_0000;

/// What `routes --json` says on the first node, where OpenSM runs too.
fn report(sim: &Sim, status: i32) -> serde_json::Value {
    serde_json::from_str(&sim.ibfabric("routes --json").run().exits(status).stdout).unwrap()
}
