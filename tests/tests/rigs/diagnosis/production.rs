//! What a fabric in production shows: dead cables, reboots, silent switches and slow jobs.

use rigs::Background;

use super::*;

/// 64 hosts on four rails. Leaves have their hosts on ports 1 to 32, and then two cables to each of
/// four spines.
fn rails() -> (Sim, Background) {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/../ibfabric/tests/command/cases");
    let sim = Sim::load(Path::new(cases).join("rails.topo"));
    let master = sim.opensm().master();
    (sim, master)
}

fn run(sim: &Sim, args: &str, status: i32) -> Output {
    sim.ibfabric(args).run().exits(status)
}

fn report(sim: &Sim, args: &str, status: i32) -> Value {
    serde_json::from_str(&run(sim, &format!("{args} --json"), status).stdout).unwrap()
}

/// Takes a link down, and waits until the subnet manager has routed around it.
fn unlink(sim: &Sim, node: &str, port: u8) {
    sim.console(&format!(r#"Unlink "{node}"[{port}]"#));
    await_routes(sim);
}

fn await_routes(sim: &Sim) {
    rigs::wait_until("all ports answer", || sim.ibfabric("counters").run().status == Some(0));
}

#[test]
fn a_slow_job_has_a_dead_adapter_and_a_dead_uplink() {
    let (sim, _master) = rails();
    set_counter(&sim, "gpu039 mlx5_1", 1, "SymbolErrorCounter", 900);
    set_counter(&sim, "leaf-su2-r1", 7, "PortRcvErrors", 900);
    let job = "check --interval 0.01 -w";
    assert_says(run(&sim, &format!("{job} gpu[001-016]"), 0).stdout, &["No fault on 16 hosts"]);
    assert_eq!(report(&sim, &format!("{job} gpu[033-048]"), 1)["drain"], "gpu039");

    unlink(&sim, "gpu002 mlx5_1", 1);
    set_counter(&sim, "leaf-su1-r2", 35, "SymbolErrorCounter", 4200);
    unlink(&sim, "leaf-su1-r2", 35);
    let output = run(&sim, &format!("{job} gpu[001-002,033-034]"), 1);
    assert!(output.stdout.lines().count() <= 60, "{output}");
    assert_says(
        words(&output),
        &[
            "gpu002 lacks mlx5_1",
            "leaf-su1-r2 has 7 of 8 uplinks",
            "leaf-su1-r2 port 35 is Down (Polling), with SymbolErrorCounter 4200",
            "Affects: gpu[001-002]",
            "2 faults on 4 hosts",
            "Drain: gpu002",
        ],
    );
    assert!(!output.stdout.contains("gpu039"), "{output}");
    // The manual's walk through a slow job shows this run.
    let manual = include_str!("../../../../docs/troubleshooting.md");
    assert!(manual.contains(output.stdout.split("Read at").next().unwrap()), "{output}");

    let links = run(&sim, "links -d -l -w gpu[001-002,033-034]", 0).stdout;
    assert!(links.lines().count() == 1 && links.contains("leaf-su1-r2"), "{links}");

    let diagnosis = report(&sim, "why gpu002 gpu033 --interval 0.01", 1);
    let climbs = diagnosis["climbs"].as_array().unwrap();
    assert_eq!(climbs[0]["steps"][0]["summary"], "gpu002 lacks mlx5_1");
    let rail = |port: &Value| text(&port["node"]).split_once(' ').unwrap().1.to_owned();
    let pairs = climbs[1..].iter().map(|climb| [rail(&climb["port"]), rail(&climb["peer"])]);
    assert_eq!(Vec::from_iter(pairs), ["mlx5_0", "mlx5_2", "mlx5_3"].map(|it| [it, it]));
}

#[test]
fn a_dead_spine_slows_a_job_and_drains_nobody() {
    let (sim, _master) = rails();
    for leaf in (0..8).map(|index| format!("leaf-su{}-r{}", 1 + index / 4, index % 4)) {
        for port in [35, 36] {
            set_counter(&sim, &leaf, port, "LinkDownedCounter", 1);
        }
    }
    sim.console(r#"Unlink "spine2""#);
    await_routes(&sim);
    let output = run(&sim, "check --interval 0.01 -w gpu[001,033]", 1);
    assert_says(words(&output), &["16 ports have gone down", "No host to drain"]);
    let output = run(&sim, "why gpu001 gpu033 --interval 0.01", 0);
    let lost = "leaf-su2-r3 has lost its link on ports 35 and 36";
    assert_says(words(&output), &["fewer uplinks to share", lost]);
}

#[test]
fn each_rail_is_traced_as_ibtracert_does() {
    let (sim, _master) = rails();
    let traces = report(&sim, "trace gpu001 gpu033", 0)["rails"].take();
    assert_eq!(traces.as_array().unwrap().len(), 4);
    for trace in traces.as_array().unwrap() {
        let stock = format!("ibtracert {} {}", trace["source"]["lid"], trace["destination"]["lid"]);
        let stock = sim.command(&stock).run().ok();
        let theirs =
            stock.lines().filter(|it| it.starts_with('[')).map(|it| it.split('"').nth(1).unwrap());
        let ours = trace["hops"].as_array().unwrap().iter().map(|hop| text(&hop["to"]["node"]));
        assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs));
    }
}

#[test]
fn silent_switches_are_a_finding_each_and_their_hosts_are_unseen() {
    let (sim, _master) = rails();
    run(&sim, "snapshot monday.json --no-counters", 0);
    sim.console(r#"Error "leaf-su2-r1" 100"#);
    sim.console(r#"Error "leaf-su2-r2" 100"#);
    let found = faults(&report(&sim, "check --interval 0.01", 1));
    assert!(
        found.len() == 2 && found.iter().all(|it| it.ends_with("a silent switch")),
        "{found:#?}"
    );

    let output = run(&sim, "why gpu040 --baseline monday.json --interval 0.01", 3);
    assert_says(words(&output), &["unknown cable gpu040 mlx5_1 port 1 cannot be seen"]);
    assert!(!output.stdout.contains("no longer"), "{output}");
    run(&sim, "check --interval 0.01 -w gpu[001-008]", 0);
}

fn small() -> (Sim, Background) {
    let sim = Sim::start(Topology::small());
    let master = sim.opensm().master();
    (sim, master)
}

#[test]
fn a_down_port_with_a_history_is_found_and_errors_reads_only_ports_with_link() {
    let (sim, _master) = small();
    // No leaf has a cable on port 8.
    set_counter(&sim, "leaf2", 8, "LinkDownedCounter", 30);
    unlink(&sim, "leaf2", 2);
    check(&sim, "", 0);
    set_counter(&sim, "leaf2", 2, "SymbolErrorCounter", 4200);
    let expected = "link-down: leaf2 port 2 is Down (Polling), with SymbolErrorCounter 4200";
    assert_eq!(faults(&check(&sim, "", 1)), [expected]);
    assert_eq!(json(&sim, "errors", 0)["ports_checked"], 34);
}

#[test]
fn reboots_are_no_fault_and_a_link_that_goes_down_far_more_often_is() {
    let (sim, _master) = small();
    for (index, downs) in (0..).zip([3, 16, 52, 9, 102, 14, 20, 41, 11, 16, 28, 7]) {
        let (leaf, port) = (format!("leaf{}", index / 4 + 1), index % 4 + 1);
        set_counter(&sim, &leaf, port, "LinkDownedCounter", downs);
        set_counter(&sim, &leaf, port, "PortXmitDiscards", downs * 900);
        set_counter(&sim, &leaf, port, "PortRcvSwitchRelayErrors", downs * 2000);
    }
    check(&sim, "", 0);
    assert_eq!(json(&sim, "errors", 1)["failed_ports"], 12);

    set_counter(&sim, "leaf3", 4, "LinkDownedCounter", 240);
    let report = check(&sim, "", 1);
    assert_eq!(faults(&report), ["errors-old: 1 error counter over the threshold"]);
    assert_eq!(report["findings"][0]["hosts"], serde_json::json!(["host12"]));
}

#[test]
fn a_diff_keeps_the_errors_of_a_link_that_went_down_and_came_back() {
    let (sim, _master) = small();
    json(&sim, "snapshot up.json --interval 0.01", 0);
    set_counter(&sim, "leaf2", 5, "SymbolErrorCounter", 70);
    set_counter(&sim, "leaf2", 5, "LinkDownedCounter", 1);
    unlink(&sim, "leaf2", 5);
    json(&sim, "snapshot down.json --interval 0.01", 0);
    assert_says(json(&sim, "diff up.json down.json", 1), &["is lost", "SymbolErrorCounter by 70"]);

    set_counter(&sim, "leaf2", 5, "LinkDownedCounter", 9);
    assert_says(json(&sim, "diff down.json", 1), &["on leaf2 port 5: LinkDownedCounter by 8"]);
    sim.console(r#"ReLink "leaf2"[5]"#);
    assert_says(json(&sim, "diff down.json", 1), &["is new", "LinkDownedCounter by 8"]);
}

#[test]
fn why_sees_discards_and_errors_on_either_spine() {
    let (sim, _master) = small();
    for (spine, counter, layer) in [
        ("spine1", "PortXmitDiscards", "congestion"),
        ("spine2", "PortXmitDiscards", "congestion"),
        ("spine1", "SymbolErrorCounter", "errors"),
        ("spine2", "SymbolErrorCounter", "errors"),
    ] {
        let mut why = sim.ibfabric("why host5 host9 --json").host("host1").spawn();
        let mut count = 0;
        why.wait_for("it ends", |output| {
            count += 1;
            set_counter(&sim, spine, 3, counter, count);
            output.status.is_some()
        });
        let diagnosis: Value = serde_json::from_str(&why.wait().exits(1).stdout).unwrap();
        assert_eq!(diagnosis["climbs"][0]["broken"], layer, "{spine}");
    }
}

#[test]
fn clearing_leaves_the_far_end_and_the_links_between_hosts_alone() {
    let (sim, _master) = small();
    let stock = |node: &str, port: u8| {
        let text = sim.command(&format!("perfquery {} {port}", lid(node))).host("host1").run().ok();
        let line = text.lines().find(|line| line.starts_with("SymbolErrorCounter")).unwrap();
        line.rsplit('.').next().unwrap().parse::<u32>().unwrap()
    };
    let ports = [("host5", 1), ("leaf2", 1), ("leaf2", 5), ("host9", 1), ("host10", 1)];
    for (scope, left) in [("host5", [0, 7, 7, 7, 7]), ("-w host[5,9]", [0, 7, 7, 0, 7])] {
        ports
            .iter()
            .for_each(|&(node, port)| set_counter(&sim, node, port, "SymbolErrorCounter", 7));
        let shown = json(&sim, &format!("counters {scope} --clear"), 0);
        assert_eq!(ports.map(|(node, port)| stock(node, port)), left, "{shown:#}");
    }
    let row = json(&sim, "counters host5", 0)["ports"][0].take();
    assert_eq!(row["peer_errors"]["SymbolErrorCounter"], stock("leaf2", 1));
}

#[test]
fn a_known_fault_outlasts_new_lids_and_counts_again_when_it_gets_worse() {
    let sim = Sim::start(with_host_at("4xEDR"));
    let master = sim.opensm().master();
    set_counter(&sim, "leaf2", 2, "SymbolErrorCounter", 35);
    let first = check(&sim, "--write-known known", 1);
    drop(master);

    let _master = sim.opensm().args("--lmc 2 --reassign_lids").master();
    let second = check(&sim, "--known known", 0);
    let [before, after] = [&first, &second].map(|report| &report["findings"][0]);
    assert_ne!(before["ports"][1]["lid"], after["ports"][1]["lid"]);
    assert_eq!((&after["key"], &after["known"]), (&before["key"], &Value::Bool(true)));
    let this_host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    assert_eq!(second["origin"]["host"], this_host.trim());

    set_counter(&sim, "leaf2", 2, "SymbolErrorCounter", 90);
    assert_says(
        check(&sim, "--known known", 1),
        &["SymbolErrorCounter is 90, and 35 was accepted"],
    );
}
