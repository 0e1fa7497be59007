//! Keys, and faults that are known.

use std::collections::BTreeSet;
use std::fs;

use super::*;
use crate::testing::Design;
use crate::{KnownFaults, Lid};

/// Two narrow links, a cable with old errors, a failing one, and a silent host.
fn sick(errors: u64, rate: &str) -> Simulator {
    let mut simulator =
        Simulator::new(tree(3, 8, &[("host6", rate), ("host10", "1xHDR")])).unwrap();
    simulator.set_counter(simulator.at("leaf3", 1), Counter::SymbolErrors, errors);
    simulator.grow_counter(simulator.at("leaf3", 2), Counter::RcvErrors, 5.0);
    simulator.lose_at(simulator.node("host20"), 1.0);
    simulator
}

fn keys(report: &Report) -> Vec<&str> {
    report.findings().iter().map(Finding::key).collect()
}

fn accepted(simulator: Simulator) -> String {
    let folder = tempfile::tempdir().unwrap();
    check(simulator).save_known(folder.path().join("known")).unwrap();
    fs::read_to_string(folder.path().join("known")).unwrap()
}

fn check_with_known(simulator: Simulator, text: &str) -> Report {
    let options =
        CheckOptions::default().known(KnownFaults::from_bytes(text.as_bytes(), "known").unwrap());
    scanner(simulator).check_with(&options).unwrap()
}

fn counted(report: &Report) -> Vec<String> {
    let faults = report.findings().iter().filter(|it| it.is_fault());
    faults.map(|it| format!("{}: {}", it.code(), it.summary())).collect()
}

/// Sites have these in their files, so they may never change.
#[test]
fn keys_are_these_whatever_the_lids_the_names_and_the_reboots() {
    let expected = [
        "unresponsive:0x0002c90300101400/4",
        "errors-rising:0x0002c90300101400/2",
        "link-degraded:0x0002c90300100b00/2",
        "link-degraded:0x0002c90300100200/6",
        "errors-old:0x0002c90300101400/1",
        "partition:0x7fff",
        "ipoib:0x7fff",
    ];
    assert_eq!(keys(&check(sick(50, "4xEDR"))), expected);

    let mut later = sick(90, "4xEDR");
    for host in 2..=19 {
        later.set_lid(later.at(&format!("host{host}"), 1), Lid(200 - host));
    }
    later.set_counter(later.at("leaf1", 6), Counter::LinkDowned, 3);
    let names = later.fabric.switches().map(|it| (it.guid(), format!("z{}", 9 - it.id().index())));
    let names = crate::NameMap::from_iter(names);
    assert_eq!(keys(&scanner(later).with_names(names).check().unwrap()), expected);
}

#[test]
fn no_two_faults_share_a_key() {
    let mut site = Design::RAILS.site();
    site.remove("leaf-g2-r1").remove("gpu003 mlx5_2").remove("gpu004 mlx5_2");
    site.exchange("gpu005 mlx5_0", "gpu005 mlx5_3").join("leaf-g1-r0", "leaf-g1-r1");
    site.unplug("leaf-g2-r2", 41);
    let baseline = Design::RAILS.site().build();
    for options in [CheckOptions::default(), CheckOptions::default().baseline(baseline)] {
        let report = Simulator::new(site.build()).unwrap().survey().check(&options);
        let faults = Vec::from_iter(report.findings().iter().flat_map(|it| &it.faults));
        let keys = BTreeSet::from_iter(faults.iter().map(|fault| &fault.key));
        assert!(keys.len() == faults.len() && keys.len() >= 8, "{keys:#?} {report}");
    }
}

#[test]
fn known_faults_are_shown_and_count_again_when_they_get_worse() {
    let known = accepted(sick(50, "4xEDR"));
    let report = check_with_known(sick(50, "4xEDR"), &known);
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    assert_eq!(report.findings().iter().filter(|it| it.known().is_some()).count(), 5);
    assert_eq!(report.to_string().matches("\nknown    ").count(), 4, "{report}");

    let worse = |simulator| counted(&check_with_known(simulator, &known));
    assert_eq!(worse(sick(20, "4xHDR")), [""; 0]);
    assert_eq!(worse(sick(51, "4xEDR")), ["errors-old: 1 error counter over the threshold"]);
    let slower = "link-degraded: leaf1 port 6 <-> host6 port 1 runs at only 4xFDR";
    assert_eq!(worse(sick(50, "4xFDR")), [slower]);

    // Errors on a narrow link are only its evidence, and still make it worse.
    let mut simulator = sick(50, "4xEDR");
    simulator.set_counter(simulator.at("host6", 1), Counter::SymbolErrors, 700);
    let report = check_with_known(simulator, &known);
    assert!(report.findings()[0].evidence().any(|it| it.contains("has got worse")), "{report}");

    let with_pace = |per_second| {
        let mut simulator = sick(50, "4xEDR");
        simulator.set_counter(simulator.at("leaf3", 2), Counter::RcvErrors, 4_000);
        simulator.grow_counter(simulator.at("leaf3", 2), Counter::RcvErrors, per_second);
        worse(simulator).len()
    };
    assert_eq!([0.0, 9.0, 100.0].map(with_pace), [0, 0, 1]);
}

#[test]
fn a_list_is_known_member_by_member_or_by_its_own_key() {
    let narrow = |hosts: &[&str]| {
        let rates: Vec<_> = hosts.iter().map(|&host| (host, "4xEDR")).collect();
        Simulator::new(tree(3, 10, &rates)).unwrap()
    };
    let five = ["host2", "host3", "host4", "host5", "host6"];
    let known = accepted(narrow(&five));
    assert!(!check_with_known(narrow(&five[..2]), &known).has_faults());
    let report = check_with_known(narrow(&[&five[..], &["host25"]].concat()), &known);
    assert_eq!(
        counted(&report),
        ["link-degraded: leaf3 port 5 <-> host25 port 1 runs at only 4xEDR"]
    );

    let by_hand = format!("{} # one batch of cables", check(narrow(&five)).findings()[0].key());
    let report = check_with_known(narrow(&five), &by_hand);
    assert_eq!(
        (report.has_faults(), report.findings()[0].known()),
        (false, Some("one batch of cables"))
    );
    assert!(check_with_known(narrow(&[&five[..], &["host25"]].concat()), &by_hand).has_faults());
}

#[test]
fn a_fault_is_known_to_the_end_of_its_last_day() {
    let narrow = || Simulator::new(tree(3, 4, &[("host6", "1xHDR")])).unwrap();
    let fabric = narrow().survey();
    let text = format!("{} until=2027-01-31 # ticket 7", check(narrow()).findings()[0].key());
    let on = |day: &str| {
        let mut options = CheckOptions::default()
            .known(KnownFaults::from_bytes(text.as_bytes(), "known").unwrap());
        options.accepted.as_mut().unwrap().today = day.parse().unwrap();
        fabric.check(&options)
    };
    assert!(on("2027-01-31").to_string().contains("Note: ticket 7 (until 2027-01-31)"));
    let report = on("2027-02-01");
    let last = report.findings()[0].evidence().last();
    assert_eq!(
        (report.has_faults(), last),
        (true, Some("it was known until 2027-01-31 (ticket 7)"))
    );
}

#[test]
fn writing_again_keeps_what_people_added() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known");
    let old = "# ours\n\nno-sm # for good\nerrors-old:0x0002c90300101400/1 SymbolErrorCounter=20 until=2999-01-01 # ticket 7\n";
    fs::write(&path, old).unwrap();
    check(sick(50, "4xEDR")).save_known(&path).unwrap();
    let new = fs::read_to_string(&path).unwrap();
    assert!(new.starts_with("# ours\n\nno-sm # for good\nerrors-old:0x0002c90300101400/1 SymbolErrorCounter=50 since="), "{new}");
    assert!(new.contains(" until=2999-01-01 # ticket 7\n"), "{new}");
    assert!(!check_with_known(sick(50, "4xEDR"), &new).has_faults());
    check(sick(50, "4xEDR")).save_known(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), new);

    // A file of another kind is not written over.
    fs::write(&path, "SymbolErrors=10\n").unwrap();
    assert!(check(small()).save_known(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "SymbolErrors=10\n");
}

#[test]
fn a_file_reads_as_people_save_it_and_a_bad_line_is_named() {
    let read = |text: &str| KnownFaults::from_bytes(text.as_bytes(), "known");
    let clean = read("link-degraded:0xab/1 Gbps=50 until=2027-01-31 # a # b").unwrap();
    assert_eq!(
        read("\u{feff} \"Link-Degraded:0xAB/1\"\tGbps=50  Until=2027-01-31#a # b \r\n").unwrap(),
        clean
    );
    for (bad, cause) in [
        ("degraded:0xab/1", "is not the key of a finding"),
        ("no-sm waiting for parts", "A note starts with #"),
        ("no-sm 2027-01-31", "is not like until="),
        ("no-sm until=31/01/2027", "needs a date"),
        ("no-sm until=2027-02-30", "needs a date"),
        ("no-sm untill=2027-01-31", "Only since= and until="),
        ("ipoib", "line 1 has this key too"),
    ] {
        let error = read(&format!("ipoib\n{bad}")).unwrap_err().to_string();
        assert!(error.starts_with("known:2: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_cable_known_to_gain_errors_counts_again_when_it_flaps_or_its_counter_sticks() {
    let known = accepted(sick(50, "4xEDR"));
    let after = |change: fn(&mut Simulator, crate::PortId)| {
        let mut simulator = sick(50, "4xEDR");
        let port = simulator.at("leaf3", 2);
        change(&mut simulator, port);
        counted(&check_with_known(simulator, &known)).len()
    };
    assert_eq!(after(|it, port| _ = it.set_counter(port, Counter::SymbolErrors, 60_000)), 0);
    assert_eq!(after(|it, port| _ = it.set_counter(port, Counter::SymbolErrors, 65_535)), 1);
    assert_eq!(after(|it, port| _ = it.set_counter(port, Counter::RcvErrors, 65_535)), 1);
    assert_eq!(after(|it, port| _ = it.set_counter(port, Counter::LinkDowned, 200)), 1);
    assert_eq!(after(|it, port| _ = it.grow_counter(port, Counter::LinkDowned, 2.0)), 1);
}

#[test]
fn a_known_dead_uplink_does_not_cover_another() {
    let without = |port| {
        let mut site = Design::RAILS.site();
        site.unplug("leaf-g1-r2", port);
        Simulator::new(site.build()).unwrap()
    };
    let known = accepted(without(43));
    assert_eq!(
        [43, 44].map(|it| check_with_known(without(it), &known).has_faults()),
        [false, true]
    );
}

#[test]
fn a_jobs_discards_make_a_known_fault_worse() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known");
    let check_with_discards = |on_healthy: f64, on_narrow: f64| {
        let mut simulator = Simulator::new(tree(3, 4, &[("host6", "1xHDR")])).unwrap();
        simulator.grow_counter(simulator.at("leaf2", 1), Counter::XmitDiscards, on_healthy);
        simulator.grow_counter(simulator.at("leaf2", 2), Counter::XmitDiscards, on_narrow);
        let known = KnownFaults::from_bytes(&fs::read(&path).unwrap_or_default(), &path).unwrap();
        let options = CheckOptions::default().hosts("host[5-6]".parse().unwrap()).known(known);
        scanner(simulator).check_with(&options).unwrap()
    };
    check_with_discards(2.0, 0.0).save_known(&path).unwrap();
    assert!(!check_with_discards(4.0, 0.0).has_faults());
    assert!(check_with_discards(5_000.0, 0.0).has_faults());
    assert!(check_with_discards(2.0, 5_000.0).has_faults());
}

#[test]
fn writing_again_only_raises_figures_and_keeps_the_bytes_of_a_note() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known");
    let key = "link-degraded:0x0002c90300100200/6";
    let old = format!("{key} gbps=150 SymbolErrorCounter=9999 #");
    fs::write(&path, [old.as_bytes(), b" d\xe9j\xe0 vu\n"].concat()).unwrap();
    check(sick(50, "4xEDR")).save_known(&path).unwrap();
    let new = fs::read(&path).unwrap();
    let line = new.split(|&byte| byte == b'\n').next().unwrap();
    let expected = format!("{key} Gbps=100 SymbolErrorCounter=9999 since=");
    assert!(line.starts_with(expected.as_bytes()) && line.ends_with(b" # d\xe9j\xe0 vu"));

    let report = check_with_known(sick(50, "4xEDR"), &format!("{key} gbps=100"));
    assert!(report.findings().iter().any(|it| it.key() == key && it.known().is_some()));
}
