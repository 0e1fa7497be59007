//! Rails beside storage ports that are as fast, and so could make up for them.

use super::{ALL_WELL, Device, EIGHT, Host, SEVEN};

const WITH_STATE: &str = "--ports 8 --rate 400 --state state";

/// Eight rails, and two cards of another model for storage, with these of their functions.
fn host_with_storage(functions: &[u8]) -> Host {
    let host = Host::gpu();
    for card in 0..2 {
        for function in functions {
            let name = format!("storage{card}{function}");
            host.add(&name, &format!("4{card}:00.{function}")).board("CX7-dual");
        }
    }
    host
}

fn rails(host: &Host, number: usize) -> Vec<Device> {
    (0..number).map(|it| host.device(&format!("rail{it}"))).collect()
}

#[test]
fn a_storage_port_does_not_make_up_for_a_rail() {
    let host = host_with_storage(&[0]);
    assert_eq!(host.verdict(WITH_STATE), ALL_WELL);
    host.device("storage10").unplug();
    assert_eq!(host.verdict(WITH_STATE), ALL_WELL);
    host.device("rail3").unplug();
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: link Down (Polling) on rail3 port 1"));
    host.device("rail3").remove("");
    let expected = format!("{SEVEN}: rail3 port 1 gone since an earlier run");
    assert_eq!(host.verdict(WITH_STATE), expected);
}

#[test]
fn nor_for_one_that_a_reboot_has_lost() {
    for functions in [&[0][..], &[0, 1]] {
        let host = host_with_storage(functions);
        host.device("rail3").remove("");
        for flags in [EIGHT, WITH_STATE, WITH_STATE] {
            assert_eq!(host.verdict(flags), format!("{SEVEN}: 1 port missing"));
        }
    }
}

#[test]
fn nor_do_several_for_as_many_rails() {
    for dead in 1..=8 {
        let host = host_with_storage(&[0, 1]);
        for rail in rails(&host, dead) {
            rail.unplug();
        }
        let report = host.json(EIGHT);
        assert_eq!((&report["healthy"], &report["active"]), (&false.into(), &(8 - dead).into()));
        let finding = &report["findings"][0];
        assert_eq!(finding["code"], "link-down");
        assert_eq!(finding["ports"].as_array().unwrap().len(), dead);
    }
}

#[test]
fn a_run_before_the_subnet_manager_has_started_leaves_no_mark() {
    let host = host_with_storage(&[0]);
    for rail in rails(&host, 8) {
        rail.state("2: INIT", "5: LinkUp");
    }
    let verdict = host.verdict(WITH_STATE);
    assert!(
        verdict.starts_with("1 0 of 8") && verdict.contains(": no subnet manager"),
        "{verdict}"
    );
    for rail in rails(&host, 8) {
        rail.state("4: ACTIVE", "5: LinkUp");
    }
    assert_eq!(host.verdict(WITH_STATE), ALL_WELL);
    host.device("rail3").unplug();
    for _ in 0..2 {
        assert!(host.verdict(WITH_STATE).starts_with(SEVEN));
    }
}

#[test]
fn nor_does_a_run_that_judged_every_port() {
    let host = host_with_storage(&[0]);
    assert_eq!(host.verdict("--state state"), "0 OK: 10 InfiniBand ports are Active");
    host.device("rail3").unplug();
    assert!(host.verdict(WITH_STATE).starts_with(SEVEN));
}

#[test]
fn rails_of_two_models_all_count() {
    for storage in [&[][..], &[0]] {
        for others in 1..8 {
            let host = host_with_storage(storage);
            for (number, rail) in rails(&host, others).iter().enumerate() {
                rail.board("spare");
                let second = host.add(&format!("second{number}"), &format!("1{number}:00.1"));
                second.board("spare").unplug();
            }
            for flags in [EIGHT, WITH_STATE, WITH_STATE] {
                assert_eq!(host.verdict(flags), ALL_WELL, "{others}, {storage:?}");
            }
        }
    }
}

#[test]
fn two_ports_of_one_card_are_rails_though_two_other_cards_are_more_alike() {
    let host = Host::empty();
    let rails = [0, 1].map(|it| host.add(&format!("rail{it}"), &format!("10:00.{it}")));
    let others = [0, 1].map(|it| host.add(&format!("other{it}"), &format!("4{it}:00.0")));
    let verdict = || host.verdict("--ports 2 --rate 400");
    for other in &others {
        other.board("CX6").rate("200 Gb/sec (4X HDR)");
    }
    assert!(verdict().starts_with("0 OK: 2 of 2"));
    for other in &others {
        other.unplug();
    }
    assert!(verdict().starts_with("0 OK: 2 of 2"));
    rails[1].state("2: INIT", "5: LinkUp");
    assert!(verdict().ends_with("no subnet manager (Initialize) on rail1 port 1"), "{}", verdict());
}

#[test]
fn both_ports_of_each_card_may_be_rails() {
    let host = host_with_storage(&[0]);
    for number in 0..4 {
        host.device(&format!("rail{}", number + 4)).remove("");
        host.add(&format!("second{number}"), &format!("1{number}:00.1"));
    }
    assert_eq!(host.verdict(EIGHT), ALL_WELL);
    host.device("second2").unplug();
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: link Down (Polling) on second2 port 1"));
}
