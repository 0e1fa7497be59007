//! The stories of `docs/troubleshooting.md`, but for the slow job.

use ibmad::wire::{McMemberRecord, Method, PKey, SaQuery};
use ibmad::{Client, Options, Request};

use super::*;

#[test]
fn after_a_driver_update_stat_tells_a_cable_from_a_missing_sm() {
    let sim = Sim::start(Topology::small());
    let explain = || words(&sim.ibfabric("stat --explain").host("host2").run().exits(0));
    assert_says(explain(), &["State: Initializing", "The cable is good", "no subnet manager"]);
    sim.route();
    assert_says(explain(), &["State: Active", "the subnet manager at LID 1 has activated it"]);
    sim.console(r#"Unlink "host2""#);
    assert_says(
        explain(),
        &["State: Down", "no signal on the cable", "not a matter of the subnet"],
    );
}

/// Asks to join the broadcast group as IPoIB does. OpenSM must refuse only a 1xSDR port.
fn join() {
    let mut client = Client::open(Options::default()).unwrap();
    let port = client.local_port().unwrap();
    let mut record = McMemberRecord::default();
    record.set_mgid("ff12:401b:ffff::ffff:ffff".parse().unwrap()).set_port_gid(port.gid);
    record.set_pkey(PKey::DEFAULT).set_join_state(1);
    let mad = SaQuery::new(record, 1 << 0 | 1 << 1 | 1 << 7 | 1 << 16).mad(Method::SET);
    let request = Request::new(mad, client.sa_address().unwrap());
    assert_eq!(client.call(request).is_ok(), port.rate_gbps >= 10.0);
}

#[test]
fn an_active_port_without_carrier_is_not_in_the_broadcast_group() {
    if rigs::is_rerun() {
        return join();
    }
    let sim = Sim::start(with_host_at("1xSDR"));
    let _master = sim.opensm().master();
    let group = "the broadcast group of partition 0x7fff";
    let absent = format!("note IPoIB not in {group}");
    assert_says(
        why(&sim, "host5", 0),
        &[&absent, "nothing on the fabric keeps it out", "ib_ipoib"],
    );
    sim.rerun("host5");
    assert_says(why(&sim, "host5", 0), &[&format!("ok IPoIB in {group}")]);
    assert_says(why(&sim, "host6", 0), &[&absent]);

    sim.rerun("host13");
    let reason = "its link is 1xSDR, 2.5 Gb/s, and the group needs 10 Gb/s";
    assert_says(why(&sim, "host13", 1), &[&absent, reason]);
    assert!(
        faults(&check(&sim, "", 1)).contains(&format!("ipoib: host13 port 1 cannot join {group}"))
    );
}

#[test]
fn a_partition_without_a_broadcast_group_is_the_reason_too() {
    let sim = Sim::start(Topology::small());
    let _master = sim.opensm().partitions("Default=0x7fff: ALL=full;").master();
    assert_says(why(&sim, "host5", 0), &["not in a broadcast group, as partition 0x7fff has none"]);
}

#[test]
fn a_port_gains_symbol_errors_and_the_group_is_slower_than_its_hosts() {
    let sim = Sim::start(Topology::small().to_string().replace("4xHDR", "4xDDR"));
    let _master = sim.opensm().master();
    let mut scan = sim.ibfabric("check --json").host("host1").spawn();
    let mut errors = 0;
    scan.wait_for("the check ends", |output| {
        errors += 1;
        set_counter(&sim, "leaf2", 5, "SymbolErrorCounter", errors);
        output.status.is_some()
    });
    let report: Value = serde_json::from_str(&scan.wait().exits(1).stdout).unwrap();
    assert_eq!(
        faults(&report),
        ["errors-rising: leaf2 port 5 <-> spine1 port 2 is gaining errors"]
    );
    let ipoib = findings(&report).find(|finding| finding["code"] == "ipoib").unwrap();
    assert_says(ipoib, &["info", "runs at 10 Gb/s", "its slowest member has 20 Gb/s"]);
}

#[test]
fn mpi_finds_no_active_port_on_one_node_of_65_beside_47_saturated_counters() {
    let sim = Sim::start(Topology::two_level(2, 5, 13));
    // A master that never sweeps again leaves a port that comes back in Init.
    std::fs::write(sim.dir().join("idle.conf"), "sweep_interval 0\nsweep_on_trap FALSE\n").unwrap();
    let _master = sim.opensm().args("-F idle.conf").master();
    json(&sim, "snapshot monday.json --interval 0.01", 0);
    (1..=47).for_each(|n| set_counter(&sim, &format!("host{n}"), 1, "PortXmitDiscards", 0xffff));
    assert_says(check(&sim, "", 0), &["PortXmitDiscards on 47 ports, up to 65535, with 47 stuck"]);
    assert_says(
        why(&sim, "host60", 0),
        &["The fabric's side is healthy", "`ibfabric stat --explain` on that host"],
    );

    sim.console(r#"Unlink "host60""#);
    // ibsim counts no LinkDowned.
    check(&sim, "", 0);
    let report = check(&sim, "--baseline monday.json", 1);
    assert_eq!(findings(&report).filter(|finding| finding["code"] == "changed").count(), 1);
    let missing = findings(&report).find(|it| it["hosts"][0] == "host60").unwrap();
    assert_says(missing, &["changed", "warning", "leaf5 port 8, which is now Down"]);
    assert_says(
        why(&sim, "host60 --baseline monday.json", 1),
        &["leaf5 port 8, which is now Down"],
    );

    sim.console(r#"ReLink "host60""#);
    let report = check(&sim, "", 1);
    let in_init = "link-not-active: leaf5 port 8 <-> host60 port 1 is in Initialize";
    assert_eq!(faults(&report), [in_init]);
    assert_says(why(&sim, "host60", 1), &["First broken layer: link state"]);
}
