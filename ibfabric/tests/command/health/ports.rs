//! States, rates, PCIe, firmware and IPoIB.

use super::{ALL_WELL, EIGHT, Host, SEVEN};

#[test]
fn a_healthy_host_has_no_finding_and_lacks_only_an_earlier_reading() {
    let host = Host::gpu();
    assert_eq!(host.verdict(EIGHT), ALL_WELL);
    assert_eq!(host.verdict(""), "0 OK: 8 InfiniBand ports are Active");
    assert_eq!(host.findings(EIGHT), [""; 0]);
    assert!(host.json("")["not_checked"]["ipoib"].is_string());
    for number in 0..8 {
        host.interface(&format!("ib{number}"), &format!("rail{number}"), "0xffff", Some("1"));
    }
    assert_eq!(Vec::from_iter(host.json("")["not_checked"].as_object().unwrap().keys()), ["rises"]);
}

#[test]
fn a_port_that_is_down_slow_or_absent_is_named_in_the_first_line() {
    let host = Host::gpu();
    let rail = host.device("rail3");
    rail.rate("200 Gb/sec (2X NDR)");
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: only 200 Gb/s (2xNDR) on rail3 port 1"));
    assert_eq!(host.verdict(""), "1 only 200 Gb/s (2xNDR) on rail3 port 1");
    assert_eq!(host.verdict("--ports 8"), "1 only 200 Gb/s (2xNDR) on rail3 port 1");
    assert!(host.verdict("--ports 8 --rate 200").starts_with("0 OK"));

    rail.unplug();
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: link Down (Polling) on rail3 port 1"));
    // Nothing says that it has a cable.
    assert_eq!(host.verdict(""), "0 OK: 7 InfiniBand ports are Active");
    rail.remove("ports/1/rate");
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: link Down (Polling) on rail3 port 1"));

    rail.remove("");
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: 1 port missing"));
    // The bond is fast enough, and still no port of the fabric.
    assert!(host.verdict("--ports 8 --rate 200").starts_with("1 7 of 8 InfiniBand"));
}

#[test]
fn a_cabled_port_that_is_not_active_is_a_fault_without_flags() {
    let cases = [
        ("2: INIT", "5: LinkUp", "no-sm: no subnet manager (Initialize)"),
        ("3: ARMED", "5: LinkUp", "link-not-active: link not Active (Armed)"),
        (
            "1: DOWN",
            "4: PortConfigurationTraining",
            "link-down: link Down (PortConfigurationTraining)",
        ),
    ];
    for (state, phys_state, finding) in cases {
        let host = Host::gpu();
        host.device("rail3").state(state, phys_state);
        assert_eq!(host.findings(""), [format!("error {finding} on rail3 port 1")]);
    }
    let host = Host::gpu();
    host.device("rail3").set("ports/1/lid", "0xffff");
    assert_eq!(host.findings(""), ["error link-not-active: no LID on rail3 port 1"]);
}

#[test]
fn a_missing_subnet_manager_is_one_finding() {
    let host = Host::gpu();
    for number in 0..8 {
        host.device(&format!("rail{number}")).state("2: INIT", "5: LinkUp");
    }
    let what =
        "no subnet manager (Initialize) on rail0 port 1, rail1 port 1, rail2 port 1 and 5 more";
    assert_eq!(host.findings(EIGHT), [format!("error no-sm: {what}")]);
    assert_eq!(host.verdict(""), format!("1 {what}"));
}

#[test]
fn a_host_with_no_working_port_is_not_healthy() {
    let host = Host::empty();
    assert_eq!(host.verdict(""), "1 no InfiniBand or RoCE port of a fabric");
    assert_eq!(host.verdict("--ports 2"), "1 0 of 2 fabric ports are Active: 2 ports missing");
    let only = host.add("only", "10:00.0");
    only.rate("100 Gb/sec (1X NDR)");
    assert_eq!(host.verdict(""), "1 only 100 Gb/s (1xNDR) on only port 1");
    only.unplug();
    assert_eq!(host.verdict(""), "1 link Down (Polling) on only port 1");
}

#[test]
fn a_device_that_does_not_answer_is_a_fault_unless_enough_others_do() {
    let host = Host::gpu();
    host.device("rail3").remove("ports/1/state");
    assert_eq!(host.verdict(""), "1 rail3 cannot be read");
    assert_eq!(host.verdict(EIGHT), format!("{SEVEN}: rail3 cannot be read"));
    assert_eq!(host.json(EIGHT)["complete"], false);
    assert!(host.verdict("--ports 7").starts_with("0 OK"));
}

#[test]
fn a_pcie_link_below_its_card_is_a_fault_unless_it_is_so_by_design() {
    let host = Host::gpu();
    host.device("rail3").set("device/current_link_width", "8");
    host.device("rail5").set("device/current_link_speed", "16 GT/s");
    let expected =
        "1 PCIe at only x8 32 GT/s on rail3 port 1; PCIe at only x16 16 GT/s on rail5 port 1";
    assert_eq!(host.verdict(EIGHT), expected);
    assert_eq!(host.verdict(&format!("{EIGHT} --ignore pcie-degraded")), ALL_WELL);

    let host = Host::empty();
    let card = host.add("hdr100", "10:00.0");
    card.rate("100 Gb/sec (2X HDR)").set("device/current_link_speed", "8.0 GT/s PCIe");
    assert_eq!(host.findings(""), ["info pcie-degraded: PCIe at only x16 8 GT/s on hdr100 port 1"]);
    assert!(host.verdict("").starts_with("0 OK"));
    card.rate("200 Gb/sec (4X HDR)");
    assert!(host.verdict("").starts_with("1 PCIe"));
}

#[test]
fn firmware_is_compared_within_a_model() {
    let host = Host::gpu();
    host.add("storage", "40:00.0").board("CX7-dual").set("fw_ver", "28.39.1002");
    assert!(host.verdict("").starts_with("0 OK"));
    host.device("rail3").set("fw_ver", "28.43.1014");
    assert_eq!(host.verdict(EIGHT), "1 firmware 28.43.1014 instead of 28.41.1000 on rail3 port 1");
}

#[test]
fn an_ipoib_interface_that_is_up_needs_carrier() {
    let host = Host::gpu();
    host.interface("ib0", "rail0", "0xffff", Some("1"));
    host.interface("ib1", "rail1", "0xffff", None);
    assert_eq!(host.verdict(EIGHT), ALL_WELL);
    host.interface("ib0.8010", "rail0", "0x8010", Some("0"));
    host.interface("ib2", "rail2", "0xffff", Some("0"));
    let report = host.json(EIGHT);
    let [child, main] = [0, 1].map(|index| report["findings"][index].to_string());
    assert!(child.contains("no IPoIB carrier (ib0.8010) on rail0 port 1"), "{child}");
    assert!(child.contains("not in its partition") && main.contains("has not joined"), "{main}");
    assert_eq!(report["healthy"], false);
}

#[test]
fn what_sysfs_does_not_offer_is_not_checked_and_no_fault() {
    let host = Host::gpu();
    for number in 0..8 {
        let device = host.device(&format!("rail{number}"));
        for file in ["device", "fw_ver", "node_type"] {
            std::fs::remove_file(device.0.join(file)).unwrap();
        }
        for file in ["lid", "sm_lid", "gids", "pkeys", "cap_mask", "hw_counters", "counters"] {
            device.remove(&format!("ports/1/{file}"));
        }
        device.set("ports/1/counters/symbol_error", "N/A (no PMA)");
    }
    let flags = format!("{EIGHT} --interval 0.001");
    assert_eq!(host.verdict(&flags), ALL_WELL);
    let report = host.json(&flags);
    let lacking = Vec::from_iter(report["not_checked"].as_object().unwrap().keys());
    assert_eq!(lacking, ["counters", "firmware", "hw-counters", "ipoib", "lids", "pcie"]);
    assert!(host.run(&flags).1.contains("Not checked: PCIe"));
}
