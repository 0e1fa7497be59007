//! Whether a port is in IPoIB's broadcast groups. Its interface has no carrier until it is.

use super::{Climber, Layer, Outcome, Step};
use crate::analyze::check::IPOIB_ACTION;
use crate::analyze::wording::list;
use crate::{Port, PortState};

const ON_THE_HOST: &str = "If the host should use IPoIB, see there that ib_ipoib is loaded and the \
    interface is up, and look in dmesg for a failed multicast join.";
const ADD_A_GROUP: &str = "If IPoIB is wanted, add `ipoib` to that partition in the subnet \
    manager's partition file, or add the port to one that has it.";

/// What to say of an Active host.
pub(super) fn membership(climber: &Climber<'_>) -> Option<Step> {
    let port = climber.ends[0];
    if !port.node().is_host() || port.state() != Some(PortState::Active) {
        return None;
    }
    if climber.fabric.sections.groups.is_none() {
        let summary = "there is no subnet administrator to ask, or for the port to join through";
        return Some(Step::new(Layer::Ipoib, Outcome::Unknown, summary));
    }
    let mut steps: Vec<_> =
        port.memberships().into_keys().map(|it| of_group(climber, port, it)).collect();
    // The interface without a suffix, such as ib0, is in the partition of the table's first entry.
    let first = port.pkeys().and_then(<[_]>::first).map(|key| key.partition());
    let main = port.memberships().into_keys().position(|number| Some(number) == first);
    Some(match main {
        Some(main) => steps.remove(main).evidence(steps.into_iter().map(|step| step.summary)),
        None if port.pkeys().is_none() => {
            Step::new(Layer::Ipoib, Outcome::Unknown, "its partitions are not known")
        }
        None => Step::new(
            Layer::Ipoib,
            Outcome::Note,
            "the first entry of its P_Key table is empty, so ib0 has no group",
        )
        .evidence(steps.into_iter().map(|step| step.summary)),
    })
}

fn of_group(climber: &Climber<'_>, port: Port<'_>, number: u16) -> Step {
    let step = |outcome, summary| Step::new(Layer::Ipoib, outcome, summary);
    let name = format!("the broadcast group of partition {number:#06x}");
    let group = climber.fabric.sections.groups.as_ref().and_then(|groups| groups.get(&number));
    let joined = climber.subject.joined.iter().find(|(it, _)| *it == number).map(|&(_, it)| it);
    match (group, joined) {
        (None, _) => step(
            Outcome::Note,
            format!("{name} cannot be seen from the local port, which is not in that partition"),
        ),
        (Some(&Err(cause)), _) | (_, Some(Err(cause))) => {
            step(Outcome::Unknown, format!("the SA does not say who is in {name}: {cause}"))
        }
        (Some(Ok(None)), _) => {
            let others = climber.fabric.broadcast_groups().unwrap_or_default();
            let others = list(others.iter().map(|it| format!("{:#06x}", it.pkey().partition())));
            let others = if others.is_empty() { others } else { format!("; {others} has one") };
            let reason = format!("partition {number:#06x} has none{others}");
            step(Outcome::Note, format!("not in a broadcast group, as {reason}"))
                .action(ADD_A_GROUP)
        }
        (Some(Ok(Some(_))), Some(Ok(true))) => step(Outcome::Ok, format!("in {name}")),
        (Some(Ok(Some(group))), _) => match port.unfit_for(group) {
            Some(reason) => {
                step(Outcome::Note, format!("not in {name}: {reason}")).action(IPOIB_ACTION)
            }
            None => step(
                Outcome::Note,
                format!("not in {name}, though nothing on the fabric keeps it out"),
            )
            .action(ON_THE_HOST),
        },
    }
}
