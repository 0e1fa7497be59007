//! Running a test's own body in another process: under ibsim, or with another libibumad.

use std::{env, thread};

use crate::Program;

const MARK: &str = "RIGS_RERUN";

/// Whether this process is the one that [`rerun`] started.
///
/// ```no_run
/// # use rigs::{Sim, Topology};
/// if !rigs::is_rerun() {
///     return Sim::start(Topology::small()).rerun("host1");
/// }
/// let client = ibmad::Client::open(Default::default()).unwrap();
/// // Programs started from here are on the same node.
/// let stock = rigs::Program::new("smpquery").args("-D nodeinfo 0").run().ok();
/// ```
pub fn is_rerun() -> bool {
    env::var_os(MARK).is_some()
}

/// Runs the calling test again, in a process that `prepare` sets up, and panics unless it passes.
#[track_caller]
pub fn rerun(prepare: impl FnOnce(Program) -> Program) {
    assert!(!is_rerun(), "this is the rerun already");
    let test = thread::current().name().expect("call this from the test's thread").to_owned();
    let program = Program::new(env::current_exe().unwrap()).args("--exact --nocapture").arg(test);
    let output = prepare(program.env(MARK, "1")).run().exits(0);
    assert!(output.stdout.contains(" 1 passed;"), "the test did not run: {output}");
}
