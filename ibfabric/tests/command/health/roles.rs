//! Which ports are the fabric's.

use std::fs;
use std::os::unix::fs::symlink;

use super::{ALL_WELL, EIGHT, Host, SEVEN};

#[test]
fn with_the_flags_further_ports_are_no_fault() {
    let host = Host::gpu();
    let storage = host.add("storage", "40:00.0");
    storage.rate("200 Gb/sec (4X HDR)").set("fw_ver", "1").set("device/current_link_width", "8");
    host.add("spare", "40:00.1").state("2: INIT", "5: LinkUp");
    assert_eq!(host.verdict(EIGHT), ALL_WELL);
    assert_eq!(host.verdict("--ports 8"), "0 OK: 8 of 8 InfiniBand ports are Active");
    assert_eq!(host.role(EIGHT, "storage"), "further");
    assert!(host.verdict("").starts_with("1 "));
    assert!(host.verdict("--exclude storage,spare").starts_with("0 "));
}

#[test]
fn of_the_ports_that_are_down_the_one_like_the_rails_is_blamed() {
    let host = Host::gpu();
    for number in 0..8 {
        host.add(&format!("second{number}"), &format!("1{number}:00.1")).unplug();
    }
    host.add("storage", "40:00.0").board("CX6").unplug();
    assert_eq!(host.verdict(EIGHT), ALL_WELL);
    host.device("rail3").unplug();
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: link Down (Polling) on rail3 port 1"));
    host.device("rail3").remove("");
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: 1 port missing"));
    assert!(host.run(EIGHT).1.contains("which is unlike the others, is Down"));
}

#[test]
fn virtual_functions_count_only_where_their_parents_are_hidden() {
    let host = Host::gpu();
    let functions = [("vf0", "10:00.2"), ("vf1", "10:00.3")].map(|(name, address)| {
        let function = host.add(name, address);
        symlink("../0000:10:00.0", function.0.join("device/physfn")).unwrap();
        function.set("device/current_link_width", "0").set("device/current_link_speed", "Unknown");
        function
    });
    functions[0].state("1: DOWN", "5: LinkUp");
    assert_eq!(host.verdict(""), "0 OK: 8 InfiniBand ports are Active");
    host.device("rail3").unplug();
    assert!(host.verdict(EIGHT).starts_with(SEVEN));
    assert!(host.run("").1.contains("Not judged: 2 virtual functions"));

    for number in 0..8 {
        host.device(&format!("rail{number}")).remove("");
    }
    assert_eq!(host.verdict("--ports 1"), "0 OK: 1 of 1 InfiniBand port is Active");
    assert_eq!(host.verdict(""), "0 OK: 1 InfiniBand port is Active");
    assert!(host.verdict("--ports 2").ends_with("link not Active (Down) on vf0 port 1"));
}

#[test]
fn devices_that_only_look_like_adapters_are_left_out() {
    let host = Host::empty();
    host.add("hfi1_0", "10:00.0").state("2: INIT", "5: LinkUp");
    let renamed = host.add("opap17s0", "11:00.0");
    symlink("../../bus/pci/drivers/hfi1", renamed.0.join("device/driver")).unwrap();
    host.add("mlx5_an0", "12:00.0").ethernet().remove("ports/1/gids/0");
    host.add("efa", "13:00.0").set("node_type", "7: unspecified");
    let roles = ["hfi1_0", "opap17s0", "mlx5_an0", "efa"].map(|device| host.role("", device));
    assert_eq!(roles, ["omni-path", "omni-path", "no-roce", "other"]);
    assert!(host.verdict("--ports 1").starts_with("1 0 of 1"));
}

#[test]
fn an_nvswitch_bridge_is_known_by_its_mark_or_else_by_its_four_functions() {
    let host = Host::gpu();
    let bridge = [0, 1, 2, 3].map(|it| host.add(&format!("bridge{it}"), &format!("05:00.{it}")));
    let is_bridge = || host.role("", "bridge3") == "nvswitch-bridge";
    assert!(!is_bridge(), "four cards at 400 Gb/s may share a virtual machine's slot");
    for function in &bridge {
        function.rate("100 Gb/sec (4X EDR)").state("2: INIT", "5: LinkUp");
    }
    assert!(is_bridge());
    assert_eq!(host.verdict(""), "0 OK: 8 InfiniBand ports are Active");

    // Root can read the vital product data.
    for function in &bridge {
        function.set("device/vpd", "MODL=CX755106A");
    }
    assert!(!is_bridge());
    fs::write(bridge[2].0.join("device/vpd"), b"\x82\xffVA(MLX:MN=MLNX:SMDL=SW_MNG\x78").unwrap();
    assert!(is_bridge());
}

#[test]
fn the_planes_of_a_port_are_not_counted_again() {
    let host = Host::empty();
    let gid = "fe80:0000:0000:0000:0200:0000:0000:0007";
    host.add("data", "10:00.0").set("ports/1/cap_mask", "0xa741ec48").set("ports/1/gids/0", gid);
    host.add("smi0", "10:00.1").set("ports/1/gids/0", gid).rate("200 Gb/sec (1X XDR)");
    assert_eq!(host.verdict(""), "0 OK: 1 InfiniBand port is Active");
}

#[test]
fn a_host_that_is_built_for_roce_is_judged_by_those_ports() {
    let host = Host::empty();
    for number in 0..8 {
        host.add(&format!("rail{number}"), &format!("1{number}:00.0")).ethernet();
    }
    assert_eq!(host.verdict(""), "0 OK: 8 RoCE ports are Active");
    host.add("storage", "40:00.0");
    assert_eq!(host.verdict(""), "0 OK: 9 InfiniBand and RoCE ports are Active");
    assert_eq!(host.verdict(EIGHT), "0 OK: 8 of 8 RoCE ports are Active at 400 Gb/s");
    assert!(host.verdict("--ports 8 --link-layer infiniband").starts_with("1 1 of 8 InfiniBand"));

    host.device("rail3").state("1: DOWN", "3: Disabled");
    let expected =
        "1 7 of 8 RoCE ports are Active at 400 Gb/s: link Down (Disabled) on rail3 port 1";
    assert_eq!(host.verdict(EIGHT), expected);
    let action = host.json(EIGHT)["findings"][0]["action"].to_string();
    assert!(action.contains("ip link") && !action.contains("ibportstate"), "{action}");

    for number in 0..8 {
        host.device(&format!("rail{number}")).state("1: DOWN", "3: Disabled");
    }
    assert!(host.verdict(EIGHT).starts_with("1 0 of 8 RoCE ports"));
}

#[test]
fn ethernet_does_not_make_up_for_the_only_infiniband_port() {
    let host = Host::empty();
    host.add("eth0", "20:00.0").ethernet();
    host.add("eth1", "20:00.1").ethernet();
    let card = host.add("ib", "10:00.0");
    assert!(host.verdict("--ports 1 --state state").starts_with("0 OK: 1 of 1 InfiniBand"));
    card.unplug();
    assert!(host.verdict("--ports 1").starts_with("1 0 of 1 InfiniBand"));
    assert!(host.run("").1.contains("name that with --link-layer"));
    card.remove("ports/1/state");
    assert_eq!(host.verdict("--ports 1"), "1 0 of 1 fabric port is Active: ib cannot be read");
    card.remove("");
    assert!(host.verdict("--ports 1 --link-layer infiniband").starts_with("1 0 of 1"));
    for _ in 0..2 {
        let verdict = host.verdict("--ports 1 --state state");
        assert!(verdict.ends_with("ib port 1 gone since an earlier run"), "{verdict}");
    }
}

#[test]
fn a_host_with_no_port_to_judge_is_not_told_to_reseat_a_card_that_works() {
    let host = Host::empty();
    host.add("hfi1_0", "10:00.0");
    let report = host.run("").1;
    assert!(report.contains("hfi1_0 port 1 does not count: Omni-Path"), "{report}");
    assert!(report.contains("Next: If this host should have"), "{report}");

    host.add("ib", "11:00.0");
    assert_eq!(host.verdict("--link-layer ethernet"), "1 no RoCE port of a fabric");
}
