//! What a file cannot rule out, as it does not record it. A simulator makes that up.

use super::{Layer, Outcome, Source, Step};

/// Takes back a step's all-clear, if it rests on what the file does not record. Returns whether it did.
pub(super) fn withdraw(step: &mut Step, source: Source) -> bool {
    let (recorded, lack) = match source {
        Source::Live => return false,
        Source::Simulated(it) => (it, "made up by the simulator, as the file does not record"),
        Source::Saved(it) => (it, "the file does not record"),
    };
    let what = match step.layer {
        Layer::LinkState if !recorded.states => "port states",
        Layer::SubnetManager if !recorded.managers => "subnet managers",
        Layer::Partition if !recorded.partitions => "partitions",
        Layer::Route if !recorded.tables => "forwarding tables",
        Layer::Errors | Layer::Congestion if !recorded.rates => "two sweeps of the counters",
        Layer::Ipoib => "who has joined a group",
        _ => return false,
    };
    // Nobody was asked, so nobody failed to answer.
    let was_never_read = matches!(source, Source::Saved(_))
        && matches!(step.layer, Layer::SubnetManager | Layer::Partition);
    if was_never_read && step.outcome == Outcome::Unknown {
        step.summary = format!("{lack} {what}");
    }
    if step.outcome != Outcome::Ok {
        return false;
    }
    step.summary = format!("{lack} {what}");
    // A snapshot speaks of a real fabric, which is then not known. A topology file is a design.
    step.outcome = if recorded.states { Outcome::Unknown } else { Outcome::Note };
    true
}
