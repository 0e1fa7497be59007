//! Replaced cables and changed firmware.

use super::lines;
use crate::model::{Fabric, NoReading, Unavailable, Version};
use crate::sim::Simulator;
use crate::testing::{equipped, scanner};

/// What a live diff says, once the fabric that was saved has been changed.
fn changes(before: impl Fn(&mut Simulator), after: impl FnOnce(&mut Simulator)) -> Vec<String> {
    let [mut old, mut new] = [equipped(), equipped()];
    before(&mut old);
    before(&mut new);
    after(&mut new);
    let old = old.survey_physical();
    let old = Fabric::from_bytes(old.to_json().unwrap().as_bytes()).unwrap();
    lines(&old, &scanner(new).rediscover(&old).unwrap())
}

fn set_serials(simulator: &mut Simulator, serials: &[(&str, u8, &str)]) {
    for &(node, number, serial) in serials {
        simulator.module(node, number).serial_number = Some(serial.into());
    }
}

#[test]
fn a_cable_is_one_change_with_both_its_ends_and_all_its_legs() {
    assert_eq!(changes(|_| {}, |_| {}), [""; 0]);
    let split = |serial: &'static str| {
        move |it: &mut Simulator| {
            let (one, two) = (format!("{serial}-1"), format!("{serial}-2"));
            set_serials(
                it,
                &[
                    ("leaf1", 1, serial),
                    ("host1", 1, &one),
                    ("leaf1", 2, serial),
                    ("host2", 1, &two),
                ],
            );
        }
    };
    let expected = "the split cable of leaf1 port 1 <-> host1 port 1 and leaf1 port 2 <-> host2 port \
                    1 was replaced: the serial number was A, and is B";
    assert_eq!(changes(split("A"), split("B")), [expected]);
}

#[test]
fn a_module_at_one_end_of_a_fibre_is_named_alone() {
    let expected =
        "the module in spine1 port 1 was replaced: the serial number was EX000005, and is B";
    assert_eq!(changes(|_| {}, |it| set_serials(it, &[("spine1", 1, "B")])), [expected]);
}

#[test]
fn cables_that_were_swapped_are_not_also_replaced() {
    let old = equipped().survey_physical();
    let mut new = old.clone();
    super::plug(&mut new, ("leaf1", 1), ("host2", 1));
    super::plug(&mut new, ("leaf1", 2), ("host1", 1));
    let [a, b] = [1, 2].map(|number| crate::testing::port(&new, "leaf1", number));
    let modules = &mut new.sections.physical.as_mut().unwrap().modules;
    let of_a = modules.insert(a, modules[&b].clone()).unwrap();
    modules.insert(b, of_a);
    assert_eq!(Vec::from_iter(new.diff(&old).changes().iter().map(|it| it.code())), ["swapped"]);
}

#[test]
fn an_upgrade_of_many_devices_is_one_change() {
    let upgrade = |it: &mut Simulator| {
        for host in ["host3", "host7"] {
            it.firmware(host).version = Some(Version(20, 40, 1000));
        }
    };
    let expected = "the firmware of host3 and host7 changed from 20.39.1002 to 20.40.1000";
    assert_eq!(changes(|_| {}, upgrade), [expected]);
}

#[test]
fn a_device_that_is_silent_now_is_not_known_to_be_unchanged() {
    let silence = |it: &mut Simulator| {
        let host = it.node("host3");
        it.physical().firmware.insert(host, Err(Unavailable::Unread(NoReading::NoLid)));
    };
    assert_eq!(
        changes(|_| {}, silence),
        ["the firmware or the cables of host3 were not read both times"]
    );
}
