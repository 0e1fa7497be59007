//! Whether a port is in IPoIB's broadcast groups. Its interface has no carrier until it is.

use super::{Climber, Layer, Outcome, Step, Subject};
use crate::analyze::check::IPOIB_ACTION;
use crate::analyze::wording::{broadcast_group, partition_numbers};
use crate::model::{Cause, Fabric, Groups};

const ON_THE_HOST: &str = "If the host should use IPoIB, see there that ib_ipoib is loaded and the \
    interface is up, and look in dmesg for a failed multicast join.";
const ADD_A_GROUP: &str = "If IPoIB is wanted, add `ipoib` to that partition in the subnet \
    manager's partition file, or add the port to one that has it.";

/// What to say of an Active host.
pub(super) fn membership(climber: &Climber<'_>) -> Option<Step> {
    let port = climber.port;
    if !port.node().is_host() || !port.is_active() {
        return None;
    }
    let Some(groups) = &climber.fabric.sections.groups else {
        let summary = "there is no subnet administrator to ask, or for the port to join through";
        return Some(unknown(summary));
    };
    let Some(pkeys) = port.pkeys() else { return Some(unknown("its partitions are not known")) };

    // The interface without a suffix, such as ib0, is in the partition of the table's first entry.
    // That one decides the step, and the others are evidence.
    let main_partition = pkeys.first().map(|key| key.partition());
    let mut main = note("the first entry of its P_Key table is empty, so ib0 has no group");
    let mut others = Vec::new();
    for partition in port.memberships().into_keys() {
        let step = of_partition(climber, groups, partition);
        if Some(partition) == main_partition {
            main = step;
        } else {
            others.push(step.summary);
        }
    }
    main.evidence = others;
    Some(main)
}

fn of_partition(climber: &Climber<'_>, groups: &Groups, partition: u16) -> Step {
    let name = broadcast_group(partition);
    let Some(answer) = groups.get(&partition) else {
        return note(format!(
            "{name} cannot be seen from the local port, which is not in that partition"
        ));
    };
    match (answer, has_joined(climber.subject, partition)) {
        (Ok(None), _) => of_no_group(climber.fabric, partition),
        (Ok(Some(group)), Err(Cause::NotCollected)) => match climber.port.unfit_for(group) {
            Some(reason) => note(format!("not in {name}: {reason}")).action(IPOIB_ACTION),
            None => note(format!("a saved fabric does not say who is in {name}")),
        },
        (&Err(cause), _) | (_, Err(cause)) => {
            unknown(format!("the SA does not say who is in {name}: {cause}"))
        }
        (Ok(Some(_)), Ok(true)) => Step::new(Layer::Ipoib, Outcome::Ok, format!("in {name}")),
        (Ok(Some(group)), Ok(false)) => match climber.port.unfit_for(group) {
            Some(reason) => note(format!("not in {name}: {reason}")).action(IPOIB_ACTION),
            None => {
                let summary = format!("not in {name}, though nothing on the fabric keeps it out");
                note(summary).action(ON_THE_HOST)
            }
        },
    }
}

fn has_joined(subject: &Subject, partition: u16) -> Result<bool, Cause> {
    for &(number, answer) in subject.joined.as_ref().ok_or(Cause::NotCollected)? {
        if number == partition {
            return answer;
        }
    }
    Ok(false)
}

fn of_no_group(fabric: &Fabric, partition: u16) -> Step {
    let mut summary = format!("not in a broadcast group, as partition {partition:#06x} has none");
    let groups = fabric.broadcast_groups().unwrap_or_default();
    if !groups.is_empty() {
        let others = partition_numbers(groups.iter().map(|group| group.pkey().partition()));
        summary += &format!("; {others} has one");
    }
    note(summary).action(ADD_A_GROUP)
}

/// RDMA needs no IPoIB, so whatever is wrong with it is a note, and never a broken layer.
fn note(summary: impl Into<String>) -> Step {
    Step::new(Layer::Ipoib, Outcome::Note, summary)
}

fn unknown(summary: impl Into<String>) -> Step {
    Step::new(Layer::Ipoib, Outcome::Unknown, summary)
}
