//! `ipoib`: each broadcast group, and the hosts that it would refuse.

use std::collections::BTreeMap;

use ibmad::wire::McMemberRecord;

use super::keys::place;
use super::{Checker, Code, Coverage, Draft, Severity, partitions};
use crate::analyze::wording::{broadcast_group, list, partition_numbers};
use crate::model::{Fabric, LINK_LOCAL, Port};

pub(in crate::analyze) const ACTION: &str = "Fix the link, or lower the partition's `rate` or \
    `mtu` in the subnet manager's partition file. Until then, the IPoIB interface has no carrier.";
const ADD_A_GROUP: &str = "If IPoIB is wanted, add `ipoib` to a partition in the subnet manager's \
    partition file.";
const RAISE_RATE: &str =
    "To speed up multicast, raise `rate` in the subnet manager's partition file.";

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let fabric = checker.fabric;
    let Some(groups) = &fabric.sections.groups else { return why_not_asked(fabric) };

    // Each partition is taken out as its answer is met, which leaves those that were not asked for.
    let mut members_by_partition = BTreeMap::new();
    for partition in partitions::of_hosts(fabric) {
        members_by_partition.insert(partition.number, [partition.full, partition.limited].concat());
    }

    let mut failure = None;
    let mut has_group = false;
    for (&number, answer) in groups {
        let members = members_by_partition.remove(&number).unwrap_or_default();
        match answer {
            Ok(Some(group)) => {
                report_refused(checker, number, group, &members);
                checker.add(of_group(number, group, &members));
                has_group = true;
            }
            Ok(None) => {}
            Err(cause) => failure = Some(cause),
        }
    }

    // Without every answer, nothing can be said to be missing.
    if let Some(cause) = failure {
        let reason = format!("the SA did not list the groups: {cause}");
        return if has_group { Coverage::Partial(reason) } else { Coverage::Failed(reason) };
    }
    if !has_group {
        let summary = "no partition of the local port has an IPoIB broadcast group";
        checker.add(Draft::new(Code::Ipoib, summary).subject("no-group").action(ADD_A_GROUP));
    }
    if !members_by_partition.is_empty() {
        let hidden = partition_numbers(members_by_partition.into_keys());
        let summary = format!("the SA shows no groups of {hidden}, which the local port is not in");
        checker.add(Draft::new(Code::Ipoib, summary).subject("unseen"));
    }
    Coverage::Whole
}

fn why_not_asked(fabric: &Fabric) -> Coverage {
    // A survey that reads the P_Key tables also asks for the groups, if it can.
    if fabric.sections.pkeys.is_none() {
        Coverage::not_collected("broadcast groups were")
    } else if fabric.master().is_none() {
        Coverage::Failed("there is no master subnet manager to ask".into())
    } else {
        Coverage::Failed("the local port is not Active, so it cannot ask the SA".into())
    }
}

fn report_refused(
    checker: &mut Checker<'_>,
    partition: u16,
    group: &McMemberRecord,
    members: &[Port<'_>],
) {
    let fabric = checker.fabric;
    let refusal = move |ports: &[Port<'_>]| {
        let summary = format!("{} cannot join {}", list(ports), broadcast_group(partition));
        Draft::new(Code::Ipoib, summary).severity(Severity::Warning).action(ACTION)
    };
    let all = checker.list(2, move |members| {
        let ports: Vec<_> = members.iter().map(|it| fabric.port(it.ports[0])).collect();
        refusal(&ports).with_evidence(members)
    });
    for &port in members {
        if let Some(reason) = port.unfit_for(group) {
            let mut draft = refusal(&[port]).subject(format!("{partition:#06x}/{}", place(port)));
            draft.observe(port, format!("{port}: {reason}"));
            checker.add(draft.in_list(all));
        }
    }
}

fn of_group(partition: u16, group: &McMemberRecord, members: &[Port<'_>]) -> Draft {
    let name = broadcast_group(partition);
    let summary = format!("{name} runs at {} with MTU {}", group.rate(), group.mtu());

    // A group may be as fast as its slowest member, and still refuse nobody.
    let slowest =
        members.iter().copied().filter_map(Port::total_nominal_gbps).min_by(f64::total_cmp);
    let mut draft = match (group.rate().gbps(), slowest) {
        (Some(gbps), Some(slowest)) if gbps < slowest => {
            let summary = format!("{summary}, though its slowest member has {slowest} Gb/s");
            Draft::new(Code::Ipoib, summary).action(RAISE_RATE)
        }
        _ => Draft::new(Code::Ipoib, summary),
    };
    draft.add_evidence(format!(
        "MGID {}, MLID {:#06x}, Q_Key {:#x}, SL {}",
        group.mgid(),
        group.mlid().0,
        group.qkey(),
        group.sl()
    ));
    if group.scope() != LINK_LOCAL {
        draft.add_evidence(format!(
            "its scope is {}, and Linux joins scope {LINK_LOCAL} unless an interface's broadcast \
             address is changed",
            group.scope()
        ));
    }
    draft.subject(format!("{partition:#06x}"))
}
