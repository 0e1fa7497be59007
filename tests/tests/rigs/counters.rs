//! `errors` and `counters` agree with `perfquery`, under ibsim and OpenSM.

use std::collections::HashMap;

use rigs::{Output, Sim, Topology};
use serde_json::Value;

const ERRORS: [&str; 13] = [
    "SymbolErrorCounter",
    "LinkErrorRecoveryCounter",
    "LinkDownedCounter",
    "PortRcvErrors",
    "PortRcvRemotePhysicalErrors",
    "PortRcvSwitchRelayErrors",
    "PortXmitDiscards",
    "PortXmitConstraintErrors",
    "PortRcvConstraintErrors",
    "LocalLinkIntegrityErrors",
    "ExcessiveBufferOverrunErrors",
    "VL15Dropped",
    "PortXmitWait",
];
const TRAFFIC: [&str; 8] = [
    "PortXmitData",
    "PortRcvData",
    "PortXmitPkts",
    "PortRcvPkts",
    "PortUnicastXmitPkts",
    "PortUnicastRcvPkts",
    "PortMulticastXmitPkts",
    "PortMulticastRcvPkts",
];

/// A switch's port, and a CA's.
const PLACES: [(&str, u8); 2] = [("leaf2", 3), ("host12", 1)];

fn routed() -> Sim {
    let sim = Sim::start(Topology::small());
    sim.route();
    sim
}

fn lid(node: &str) -> u16 {
    let tree = Topology::small();
    tree.lid(tree.node(node), 1)
}

fn stage(sim: &Sim, (node, port): (&str, u8), field: &str, value: u64) {
    sim.console(&format!(r#"PerformanceSet "{node}"[{port}] {field}={value}"#));
}

fn ours(sim: &Sim, args: &str) -> Output {
    sim.ibfabric(args).host("host1").run()
}

fn json(output: &Output) -> Value {
    serde_json::from_str(&output.stdout).unwrap()
}

fn our_counters(sim: &Sim, (node, port): (&str, u8)) -> HashMap<String, Option<u64>> {
    let report = json(&ours(sim, &format!("counters {node} {port} --details --json")).exits(0));
    serde_json::from_value(report["ports"][0]["counters"].clone()).unwrap()
}

fn perfquery(sim: &Sim, flags: &str, (node, port): (&str, u8)) -> HashMap<String, u64> {
    let line = format!("perfquery {flags} {} {port}", lid(node));
    let field = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((name.to_owned(), value.trim_start_matches('.').parse().ok()?))
    };
    sim.command(&line).host("host1").run().ok().lines().filter_map(field).collect()
}

#[test]
fn each_error_counter_agrees_with_perfquery() {
    let sim = routed();
    for (at, first) in PLACES.into_iter().zip([1, 2]) {
        for (name, value) in ERRORS.into_iter().zip(first..) {
            stage(&sim, at, &format!("PortCounters.{name}"), value);
        }
        let (ours, theirs) = (our_counters(&sim, at), perfquery(&sim, "", at));
        for (name, value) in ERRORS.into_iter().zip(first..) {
            assert_eq!((ours[name], theirs[name]), (Some(value), value), "{name} of {at:?}");
        }
    }
}

#[test]
fn each_error_counter_saturates_where_ibsims_does() {
    let sim = routed();
    for at in PLACES {
        for name in ERRORS {
            stage(&sim, at, &format!("PortCounters.{name}"), u32::MAX.into());
        }
        let report = json(&ours(&sim, &format!("counters {} {} --json", at.0, at.1)).exits(0));
        let (row, theirs) = (&report["ports"][0], perfquery(&sim, "", at));
        assert_eq!(row["saturated"], Value::from(ERRORS.to_vec()));
        ERRORS.into_iter().for_each(|name| assert_eq!(row["counters"][name], theirs[name]));
    }
}

/// The queries themselves are traffic, so ours must lie between two of theirs.
#[test]
fn each_traffic_counter_agrees_with_perfquery_x() {
    let sim = routed();
    for at in PLACES {
        for (name, n) in TRAFFIC.into_iter().zip(1..) {
            stage(&sim, at, &format!("PortCountersExtended.{name}"), n << 40);
        }
        let before = perfquery(&sim, "-x", at);
        let (ours, after) = (our_counters(&sim, at), perfquery(&sim, "-x", at));
        for (name, n) in TRAFFIC.into_iter().zip(1..) {
            let ours = ours[name].unwrap();
            assert!((before[name]..=after[name]).contains(&ours), "{name} of {at:?}: {ours}");
            // ibsim does not show what was staged in this one, to perfquery either.
            assert!(ours >> 40 == n || name == "PortMulticastRcvPkts", "{name} of {at:?}: {ours}");
        }
    }
}

#[test]
fn each_detail_agrees_with_perfquery() {
    let (sim, at) = (routed(), PLACES[0]);
    let mut values = 1..;
    for (flag, attribute, count) in
        [("-E", "PortRcvErrorDetails", 6), ("-D", "PortXmitDiscardDetails", 4)]
    {
        let mut names = perfquery(&sim, flag, at);
        names.retain(|name, _| !name.ends_with("Select"));
        assert_eq!(names.len(), count, "{names:?}");
        for (name, value) in names.into_keys().zip(&mut values) {
            // perfquery shortens one name.
            let full = name.replace("Pkt", "Packet");
            stage(&sim, at, &format!("{attribute}.{full}"), value);
            let (ours, theirs) = (our_counters(&sim, at)[&full], perfquery(&sim, flag, at)[&name]);
            assert_eq!((ours, theirs), (Some(value), value), "{name}");
        }
    }
}

#[test]
fn errors_names_the_ports_at_their_thresholds_and_leaves_no_marks() {
    let sim = routed();
    ours(&sim, "errors").exits(0);
    ours(&sim, "counters --details").exits(0);
    let marks = sim.command("ibqueryerrors --skip-sl").host("host1").run().ok();
    assert!(marks.contains(" 0 ports have"), "{marks}");

    stage(&sim, ("leaf2", 3), "PortCounters.SymbolErrorCounter", 10);
    stage(&sim, ("leaf2", 4), "PortCounters.SymbolErrorCounter", 9);
    stage(&sim, ("host12", 1), "PortCounters.VL15Dropped", 100);
    let (leaf, host) = (lid("leaf2"), lid("host12"));
    let expected = format!(
        "#warn: counter SymbolErrorCounter = 19 \t(threshold 10) lid {leaf} port 255\n\
         Error check on lid {leaf} (leaf2) port all:  FAILED\n\
         #warn: counter SymbolErrorCounter = 10 \t(threshold 10) lid {leaf} port 3\n\
         Error check on lid {leaf} (leaf2) port 3:  FAILED\n\
         #warn: counter VL15Dropped = 100 \t(threshold 100) lid {host} port 1\n\
         Error check on lid {host} (host12) port 1:  FAILED\n\n\
         ## Summary: 17 nodes checked, 0 bad nodes found\n\
         ##          36 ports checked, 2 ports have errors beyond threshold\n"
    );
    assert_eq!(ours(&sim, "errors").exits(1).stdout, expected);
}

#[test]
fn without_a_subnet_manager_errors_says_so_and_sends_no_perfmgt() {
    let output = ours(&Sim::start(Topology::small()), "errors --debug --debug").exits(3);
    assert!(output.stdout.contains("no subnet manager has routed the fabric"), "{output}");
    let sent: Vec<_> = output.stderr.lines().filter(|line| line.contains(" send ")).collect();
    assert!(!sent.is_empty() && sent.iter().all(|line| !line.contains(" at LID ")), "{output}");
}

#[test]
fn a_silent_agent_is_a_bad_node() {
    let sim = routed();
    // Of the attributes that are asked of a CA, only ClassPortInfo has this ID.
    sim.console(r#"Error "host12" 100 1"#);
    let output = ours(&sim, "errors").exits(3);
    assert!(output.stdout.contains("cannot read host12 port 1: no answer"), "{output}");
    assert!(output.stdout.contains("17 nodes checked, 1 bad nodes found"), "{output}");
}

#[test]
fn a_lid_that_two_ports_share_is_neither_read_nor_cleared() {
    let (sim, at) = (routed(), ("host12", 1));
    stage(&sim, at, "PortCounters.SymbolErrorCounter", 35);
    sim.console(&format!(r#"Baselid "host7"[1] {}"#, lid("host12")));
    let report = json(&ours(&sim, "errors --json").exits(3));
    let unread = report["unread"].as_array().unwrap().iter();
    let unread: Vec<_> = unread.map(|it| format!("{} {}", it["node"], it["cause"])).collect();
    assert_eq!(unread.len(), 2);
    for host in ["host7", "host12"] {
        assert!(unread.contains(&format!(r#""{host}" "shared-lid""#)), "{unread:?}");
    }
    ours(&sim, "counters host7 --clear").exits(3);
    assert_eq!(perfquery(&sim, "", at)["SymbolErrorCounter"], 35);
}

#[test]
fn clear_prints_the_values_first_and_can_spare_traffic() {
    let (sim, at, neighbor) = (routed(), ("leaf2", 3), ("leaf2", 4));
    for at in [at, neighbor] {
        ERRORS.iter().for_each(|name| stage(&sim, at, &format!("PortCounters.{name}"), 9));
        stage(&sim, at, "PortCountersExtended.PortXmitData", 1 << 40);
    }
    let state = |at| {
        let (narrow, wide) = (perfquery(&sim, "", at), perfquery(&sim, "-x", at));
        (ERRORS.map(|name| narrow[name]), wide["PortXmitData"] >> 40)
    };
    let record = ours(&sim, "counters leaf2 3 --clear --keep-traffic").ok();
    assert!(record.contains("SymbolErrorCounter 9"), "{record}");
    assert_eq!([at, neighbor].map(state), [([0; 13], 1), ([9; 13], 1)]);
    ours(&sim, "counters --clear --all").exits(0);
    assert_eq!([at, neighbor].map(state), [([0; 13], 0); 2]);
}

#[test]
fn perfquerys_reset_between_sweeps_shows_as_cleared() {
    let (sim, at) = (routed(), PLACES[0]);
    stage(&sim, at, "PortCounters.SymbolErrorCounter", 35);
    let mut watch = sim.ibfabric("counters leaf2 3 -i 0.1 -c 9999").host("host1").spawn();
    watch.wait_for("it has begun", |output| output.stdout.contains("leaf2 port 3"));
    perfquery(&sim, "-R", at);
    watch.wait_for("it has noticed", |output| output.stdout.contains("SymbolErrorCounter cleared"));
    watch.signal("INT");
    watch.wait().exits(130);
}
