//! Each code that ibsim can stage. The stories have the rest.

use rigs::Background;

use super::*;

fn managed() -> (Sim, Background) {
    let sim = Sim::start(Topology::small());
    let master = sim.opensm().master();
    (sim, master)
}

/// Routed by an OpenSM that has exited, and so cannot fix what is staged.
fn routed() -> Sim {
    let sim = Sim::start(Topology::small());
    sim.route();
    sim
}

#[test]
fn unresponsive_says_where_the_device_is_cabled() {
    let (sim, _master) = managed();
    sim.console(r#"Error "host6" 100"#);
    let expected = "unresponsive: the device on leaf2 port 2 has link, but does not answer";
    assert_eq!(faults(&check(&sim, "", 1)), [expected]);
    assert_says(why(&sim, "host6", 3), &["it may be on leaf2 port 2"]);
}

#[test]
fn a_dead_cable_is_one_finding_with_both_ends() {
    let (sim, _master) = managed();
    sim.console(r#"Error "leaf3"[6] 100"#);
    let faults = faults(&check(&sim, "", 1));
    assert_eq!(faults.len(), 1, "{faults:#?}");
    assert_says(&faults[0], &["unresponsive", "leaf3 port 6", "spine2 port 3", "one dead cable"]);
}

#[test]
fn lossy_path_names_both_ends_of_a_cable() {
    let (sim, _master) = managed();
    sim.console(r#"Error "leaf1"[5] 30"#);
    let expected = "lossy-path: the cable leaf1 port 5 <-> spine1 port 1 loses requests";
    assert_eq!(faults(&check(&sim, "", 1)), [expected]);
}

#[test]
fn probes_find_a_cable_that_drops_1_percent() {
    let (sim, _master) = managed();
    sim.console(r#"Error "leaf3"[6] 1"#);
    let expected = "lossy-path: the cable leaf3 port 6 <-> spine2 port 3 loses requests";
    assert_eq!(faults(&check(&sim, "-c 2000", 1)), [expected]);
}

#[test]
fn duplicate_guid_gives_both_places() {
    let (fabric, sim) = (Topology::small(), routed());
    let guid = |name| fabric.guid(fabric.node(name));
    sim.console(&format!(r#"Guid "leaf3" {:#x}"#, guid("leaf2")));
    sim.console(&format!(r#"Guid "host2" {:#x}"#, guid("host3")));
    let report = check(&sim, "--ignore no-sm", 1);
    let expected = [("host3", "host2 port 1 and host3 port 1"), ("leaf2", "leaf2 and leaf3")];
    let expected = expected.map(|(owner, both)| {
        format!("duplicate-guid: 2 nodes have the GUID {:#018x}: {both}", guid(owner))
    });
    assert_eq!(faults(&report), expected);
    assert_says(report, &["leaf2, cabled to spine1 port 2", "leaf3, cabled to spine1 port 3"]);
}

#[test]
fn duplicate_lid_gives_both_places() {
    let sim = routed();
    sim.console(&format!(r#"Baselid "host9"[1] {}"#, lid("host5")));
    let report = check(&sim, "--ignore no-sm", 1);
    let expected =
        format!("duplicate-lid: host5 port 1 and host9 port 1 share LID {}", lid("host5"));
    assert_eq!(faults(&report), [expected]);
    assert_says(report, &["cabled to leaf2 port 1", "cabled to leaf3 port 1"]);
}

#[test]
fn no_sm_tells_never_from_died_and_the_other_stages_run_where_they_can() {
    let sim = Sim::start(Topology::small());
    let report = check(&sim, "", 1);
    assert_eq!(
        faults(&report),
        ["no-sm: there has never been a subnet manager, so no port is Active"]
    );
    let stages = ["link rates", "link states", "new errors", "partitions", "IPoIB"];
    let statuses = stages.map(|name| stage(&report, name));
    assert_eq!(statuses, ["ran", "skipped", "skipped", "skipped", "skipped"]);
    check(&sim, "--ignore no-sm", 3);

    let report = check(sim.route(), "", 1);
    assert_eq!(
        faults(&report),
        ["no-sm: the subnet manager has died, and the ports are still Active"]
    );
    assert_eq!(
        stages.map(|name| stage(&report, name)),
        ["ran", "skipped", "ran", "ran", "skipped"]
    );
    assert_says(report, &["the last master was at LID 1, spine1"]);
    assert_says(why(&sim, "host5", 1), &["First broken layer: subnet manager"]);
}

#[test]
fn multiple_masters_names_both() {
    let sim = Sim::start(Topology::small());
    // With different SM_Keys, neither yields to the other.
    let start = |host, key| sim.opensm().host(host).args(&format!("-y --sweep 0 --smkey {key}"));
    let _first = start("host5", 1).master();
    let _second = start("host9", 2).master();
    let expected =
        "multiple-masters: the subnet managers on host5 port 1 and host9 port 1 are all master";
    assert_eq!(faults(&check(&sim, "", 1)), [expected]);
}

#[test]
fn link_degraded_names_both_ends() {
    for rate in ["1xHDR", "4xEDR"] {
        let sim = Sim::start(with_host_at(rate));
        let _master = sim.opensm().master();
        let expected = format!("link-degraded: leaf3 port 7 <-> host13 port 1 runs at only {rate}");
        assert_eq!(faults(&check(&sim, "", 1)), [expected]);
        assert_says(why(&sim, "host13", 1), &["First broken layer: slowest hop"]);
    }
}

#[test]
fn old_errors_are_a_warning_and_discards_are_congestion() {
    let (sim, _master) = managed();
    set_counter(&sim, "leaf2", 1, "PortXmitDiscards", 500);
    set_counter(&sim, "leaf2", 2, "SymbolErrorCounter", 9);
    let report = check(&sim, "", 0);
    let congestion = findings(&report).find(|finding| finding["code"] == "congestion").unwrap();
    assert_eq!(congestion["hosts"][0], "host5");

    set_counter(&sim, "leaf2", 2, "SymbolErrorCounter", 35);
    let report = check(&sim, "", 1);
    assert_eq!(faults(&report), ["errors-old: 1 error counter over the threshold"]);
    assert_says(report, &["leaf2 port 2 (to host6 port 1): SymbolErrorCounter is 35"]);
    std::fs::write(sim.dir().join("lenient"), "SymbolErrorCounter=36\n").unwrap();
    check(&sim, "--threshold-file lenient", 0);
}

#[test]
fn partition_lists_members_and_warns_of_a_host_that_can_talk_to_none() {
    let sim = Sim::start(Topology::two_level(1, 1, 4));
    // The hosts follow the two switches.
    let [a, b, c] = [3, 4, 5].map(|n| format!("{:#x}", 0x0002_c903_0000_0001u64 + 0x100 * n));
    let partitions = format!("Default=0x7fff: ALL, SELF=full; Job=0x10,ipoib: {a}=full, {b}, {c};");
    let _master = sim.opensm().partitions(&partitions).master();
    let report = check(&sim, "", 1);
    let expected = "partition: host4 port 1 shares no usable partition with any other host";
    assert_eq!(faults(&report), [expected]);
    let members =
        ["0x0010 has 1 full member and 2 limited", "0x7fff has 0 full members and 4 limited"];
    assert_says(report, &members);
    assert_says(why(&sim, "host2 host3", 1), &["First broken layer: partition"]);
    let sound = ["they can talk in 0x0010", "both limited members"];
    assert_says(why(&sim, "host2 host1", 3), &sound);
}

#[test]
fn a_snapshot_gives_the_live_findings() {
    let sim = Sim::start(with_host_at("1xSDR"));
    let _master = sim.opensm().master();
    set_counter(&sim, "leaf2", 2, "LinkDownedCounter", 255);
    sim.console(r#"Error "host3" 100"#);
    json(&sim, "snapshot saved.json --interval 0.01", 3);
    let mut live = check(&sim, "", 1);
    assert_eq!(faults(&live).len(), 4, "{live:#}");
    let saved = json(&sim, "check --load saved.json", 1);
    live["origin"]["time"] = saved["origin"]["time"].clone();
    assert_eq!(saved, live);
}
