//! `ipoib`: each broadcast group, and the hosts that it would refuse.

use ibmad::wire::McMemberRecord;
use rustc_hash::FxHashMap;

use super::{Checker, Code, Coverage, Draft, Severity, partitions};
use crate::analyze::wording::list;
use crate::{Cause, Port};

pub(in crate::analyze) const ACTION: &str = "Mend the link, or lower the partition's `rate` or \
    `mtu` in the subnet manager's partition file. Until then, the IPoIB interface has no carrier.";
const ADD_A_GROUP: &str = "If IPoIB is wanted, add `ipoib` to a partition in the subnet manager's \
    partition file.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(groups) = &fabric.sections.groups else {
        return match (&fabric.sections.pkeys, fabric.master()) {
            (None, _) => Coverage::not_collected("broadcast groups were"),
            (_, None) => Coverage::Failed("there is no master subnet manager to ask".into()),
            _ => Coverage::Failed("the local port is not Active, so it cannot ask the SA".into()),
        };
    };
    let partitions = partitions::of_hosts(fabric).unwrap_or_default().into_iter();
    let mut members: FxHashMap<_, _> =
        partitions.map(|it| (it.number, [it.full, it.limited].concat())).collect();

    let mut failure: Option<Cause> = None;
    let mut found = 0;
    for (&number, answer) in groups {
        let members = members.remove(&number).unwrap_or_default();
        match answer {
            Ok(Some(group)) => {
                judge(checker, number, group, &members);
                found += 1;
            }
            Ok(None) => {}
            &Err(cause) => failure = Some(cause),
        }
    }
    if let Some(cause) = failure {
        let reason = format!("the SA did not list the groups: {cause}");
        return if found == 0 { Coverage::Failed(reason) } else { Coverage::Partial(reason) };
    }
    if found == 0 {
        let summary = "no partition of the local port has an IPoIB broadcast group";
        checker.add(Draft::new(Code::Ipoib, summary.into()).action(ADD_A_GROUP));
    }
    if !members.is_empty() {
        let mut hidden: Vec<_> = members.into_keys().map(|it| format!("{it:#06x}")).collect();
        hidden.sort();
        let summary =
            format!("the SA shows no groups of {}, which the local port is not in", list(hidden));
        checker.add(Draft::new(Code::Ipoib, summary));
    }
    Coverage::Whole
}

fn judge(checker: &mut Checker<'_>, number: u16, group: &McMemberRecord, members: &[Port<'_>]) {
    let name = format!("the broadcast group of partition {number:#06x}");
    let refused = members
        .iter()
        .filter_map(|&port| Some((port, format!("{port}: {}", port.unfit_for(group)?))));
    let refused: Vec<_> = refused.collect();
    if !refused.is_empty() {
        let ports = list(refused.iter().map(|(port, _)| port));
        checker.add(
            Draft::new(Code::Ipoib, format!("{ports} cannot join {name}"))
                .severity(Severity::Warning)
                .observed(refused)
                .action(ACTION),
        );
    }

    let summary = format!("{name} runs at {} with MTU {}", group.rate(), group.mtu());
    let details = format!(
        "MGID {}, MLID {:#06x}, Q_Key {:#x}, SL {}",
        group.mgid(),
        group.mlid().0,
        group.qkey(),
        group.sl()
    );
    let slowest = members.iter().filter_map(|port| port.nominal_gbps()).min_by(f64::total_cmp);
    let draft = match slowest.filter(|&slowest| group.rate().gbps().is_some_and(|it| it < slowest))
    {
        Some(slowest) => Draft::new(
            Code::Ipoib,
            format!("{summary}, though its slowest member has {slowest} Gb/s"),
        )
        .action("To speed up multicast, raise `rate` in the subnet manager's partition file."),
        None => Draft::new(Code::Ipoib, summary),
    };
    checker.add(draft.evidence([details]));
}
