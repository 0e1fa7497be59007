//! Agreement with `ibstat`, `sminfo`, `ibtracert`, `smpquery` and `ibping`.

use super::*;

/// The number that follows a word.
fn number_after(text: &str, word: &str) -> u64 {
    let (_, rest) = text.split_once(word).unwrap_or_else(|| panic!("no {word:?} in {text}"));
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

#[test]
fn stat_prints_what_ibstat_prints() {
    let sim = Sim::start(with_host_at("1xSDR"));
    let compare = || {
        for (node, port) in [("host2", 1), ("host13", 1), ("leaf1", 0)] {
            let one_port = format!("ibsim0 {port}");
            for args in ["", "-l", "-s", "-p", "ibsim0", &one_port, &format!("-s {one_port}")] {
                let stock = sim.command(&format!("ibstat {args}")).host(node).run().ok();
                let ours = sim.ibfabric(&format!("stat {args}")).host(node).run().ok();
                assert!(ours == stock && !ours.is_empty(), "{args} on {node}:\n{ours}\n{stock}");
            }
        }
    };
    compare();
    sim.route();
    compare();
    sim.console(r#"Unlink "host2""#);
    compare();
}

#[test]
fn sm_lists_the_master_and_the_standby_as_sminfo_sees_them() {
    let sim = Sim::start(Topology::small());
    assert_eq!(json(&sim, "sm", 0)["managers"], serde_json::json!([]));
    let _master = sim.opensm().host("host5").args("--priority 9").master();
    let _standby = sim.opensm().host("host9").args("--priority 3").standby();
    let report = json(&sim, "sm", 0);
    let managers = report["managers"].as_array().unwrap();
    assert_eq!(Vec::from_iter(managers.iter().map(|it| &it["state"])), ["master", "standby"]);
    for manager in managers {
        let stock =
            sim.command(&format!("sminfo {}", manager["port"]["lid"])).host("host1").run().ok();
        let guid = text(&manager["port"]["guid"]).replace("0x000", "0x");
        let state = format!("SMINFO_{}", text(&manager["state"]).to_uppercase());
        assert_says(stock, &[&guid, &format!("priority {} ", manager["priority"]), &state]);
    }
    check(&sim, "", 0);
}

#[test]
fn trace_takes_the_hops_of_ibtracert_for_each_lid_of_a_port() {
    let sim = Sim::start(Topology::three_level(6, 4));
    sim.opensm().args("--lmc 1 --reassign_lids").once();
    let lid = |name| json(&sim, &format!("trace {name} {name}"), 0)["lid"].as_u64().unwrap();
    let mut routes = Vec::new();
    let far = lid("host36");
    let pairs = [
        (lid("host2"), far),
        (lid("host2"), far + 1),
        (far, lid("host35")),
        (lid("core1"), far),
        (far, lid("leaf1")),
    ];
    for (from, to) in pairs {
        let stock = sim.command(&format!("ibtracert {from} {to}")).host("host1").run().ok();
        // [1] -> switch port {0x0002c90300000d00}[2] lid 13-13 "leaf1"
        let hop = |line: &str| {
            (
                number_after(line, "["),
                number_after(line, "}["),
                line.split('"').nth(1).unwrap().into(),
            )
        };
        let stock: Vec<(_, _, String)> =
            stock.lines().filter(|it| it.starts_with('[')).map(hop).collect();

        let trace = json(&sim, &format!("trace {from} {to}"), 0);
        let number = |end: &Value| end["port"].as_u64().unwrap();
        let hop = |hop: &Value| {
            (number(&hop["from"]), number(&hop["to"]), text(&hop["to"]["node"]).into())
        };
        assert_eq!(Vec::from_iter(trace["hops"].as_array().unwrap().iter().map(hop)), stock);
        routes.push(stock);
    }
    assert!(routes[0].len() == 6 && routes[0] != routes[1], "{routes:?}");
}

#[test]
fn trace_shows_errors_and_the_hops_up_to_a_pulled_cable() {
    let sim = Sim::start(Topology::small());
    set_counter(sim.route(), "leaf2", 1, "SymbolErrorCounter", 35);
    let whole = json(&sim, "trace host5 host9", 0);
    assert_eq!(whole["hops"][0]["readings"][1]["errors"]["SymbolErrorCounter"], 35);

    let exit = &whole["hops"][2]["from"];
    sim.console(&format!("Unlink {}[{}]", exit["node"], exit["port"]));
    let broken = json(&sim, "trace host5 host9", 1);
    assert_eq!(broken["hops"].as_array().unwrap().len(), 2);
    assert_says(&broken["break"], &["not-active", text(&exit["node"]), "Down"]);
    let stock = sim.command(&format!("ibtracert {} {}", lid("host5"), lid("host9"))).run();
    assert_ne!(stock.status, Some(0), "{stock}");
}

#[test]
fn pkey_tables_of_two_blocks_are_those_of_smpquery() {
    let sim = Sim::start(Topology::small());
    let (full, limited) = (port_guid("host5"), port_guid("host9"));
    let partition = |n| format!("P{n}={n:#x}: {full}=full, {limited};\n");
    let partitions = String::from_iter((1..=40).map(partition)) + "Default=0x7fff: ALL=full;";
    sim.opensm().partitions(&partitions).once();

    let snapshot = json(&sim, "snapshot - --no-counters", 0);
    for (name, count) in [("host5", 41), ("host9", 41), ("host2", 1), ("leaf1", 1)] {
        let stock = sim.command(&format!("smpquery pkeys {}", lid(name))).host("host1").run().ok();
        let keys = stock.split_whitespace().filter_map(|word| word.strip_prefix("0x"));
        let keys = keys.map(|key| u16::from_str_radix(key, 16).unwrap()).filter(|&key| key != 0);
        let node = snapshot["nodes"].as_array().unwrap().iter().find(|it| it["name"] == name);
        let tables = snapshot["pkeys"].as_array().unwrap();
        let ours =
            &tables.iter().find(|table| table["node"] == node.unwrap()["id"]).unwrap()["keys"];
        assert_eq!(*ours, Value::from_iter(keys));
        assert_eq!(ours.as_array().unwrap().len(), count);
    }
}

#[test]
fn ping_reaches_ibpings_server_and_total_loss_exits_1() {
    let sim = Sim::start(Topology::small());
    let _server = sim.route().ibping_server("host9");
    let stock = || sim.command(&format!("ibping -c 1 {}", lid("host9"))).run().stdout;
    rigs::wait_until("the server answers", || stock().contains("Pong"));
    let pong = stock().split_once("time").unwrap().0.to_owned();
    for target in [lid("host9").to_string(), format!("-G {}", port_guid("host9")), "host9".into()] {
        let ours = sim.ibfabric(&format!("ping -c 2 -i 0.01 {target}")).host("host1").run().ok();
        assert_eq!(ours.matches(&pong).count(), 2, "{pong}\n{ours}");
        assert_says(ours, &["2 packets transmitted, 2 received, 0% packet loss"]);
    }
    assert_eq!(json(&sim, "ping -c 2 -i 0.01 host5", 1)["received"], 0);
}

#[test]
fn ibping_reaches_our_server_which_ends_at_ctrl_c() {
    let sim = Sim::start(Topology::small());
    let server = sim.route().server(sim.ibfabric("ping --serve").host("host9"));
    let stock = || sim.command(&format!("ibping -c 1 {}", lid("host9"))).host("host1").run().stdout;
    rigs::wait_until("the server answers", || stock().contains("Pong"));
    let host = rigs::Program::new("uname").arg("-n").run().ok();
    assert_says(stock(), &[&format!("Pong from {} (Lid {})", host.trim(), lid("host9"))]);
    server.signal("INT");
    server.wait().exits(130);
}

#[test]
fn ping_asks_the_sa_for_a_guid_and_sends_no_smp() {
    let sim = Sim::start(Topology::small());
    let _master = sim.opensm().master();
    let args = format!("ping -c 1 -G {} --debug --debug", port_guid("host9"));
    let output = sim.ibfabric(&args).host("host1").run().exits(1);
    assert_says(&output.stdout, &[&format!("No pong from Lid {}", lid("host9"))]);
    assert!(
        output.stderr.contains("NodeRecord") && !output.stderr.contains("PortInfo"),
        "{output}"
    );
}
