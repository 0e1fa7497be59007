//! Firmware, bit errors and modules.

use super::*;
use crate::testing::equipped;
use crate::{BerThreshold, DownReason, KnownFaults, LastDown, Layer, Outcome, Thresholds};
use crate::{NoReading, Unavailable, Version, WhyOptions};

fn judged(simulator: Simulator) -> Report {
    simulator.survey_physical().check(&CheckOptions::default())
}

fn coverage(report: &Report, code: &str) -> Coverage {
    report.stages().iter().find(|stage| stage.code == code).unwrap().coverage.clone()
}

#[test]
fn a_healthy_physical_layer_passes_its_three_stages() {
    let report = scanner(equipped()).check_with(&CheckOptions::default().physical(true)).unwrap();
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    assert_eq!(report.stages().len(), check(equipped()).stages().len() + 3);
    assert!(report.stages().iter().all(|stage| stage.coverage == Coverage::Whole));
}

#[test]
fn firmware_is_compared_only_within_a_model_and_a_psid() {
    let mut simulator = equipped();
    for (host, minor) in [("host2", 31), ("host3", 31), ("host4", 40), ("host9", 1)] {
        simulator.firmware(host).version = Some(Version(20, minor, 14));
    }
    simulator.firmware("host9").psid = Some("DEL0000000010".into());
    let fabric = simulator.survey_physical();
    let report = fabric.check(&CheckOptions::default());
    let expected = "firmware-mismatch: 3 devices run firmware 20.31.0014 and 20.40.0014, where 8 \
                    peers (ConnectX-6, PSID MT_0000000223) run 20.39.1002";
    assert_eq!(faults(&report), [expected]);
    let finding = only(&report, Code::FirmwareMismatch);
    assert_eq!(
        Vec::from_iter(finding.evidence()),
        ["20.31.0014: host2 and host3", "20.40.0014: host4"]
    );

    let job = fabric.check(&CheckOptions::default().hosts("host[4-5]".parse().unwrap()));
    assert_eq!(
        (only(&job, Code::FirmwareMismatch).hosts(), job.drain()),
        (vec!["host4".into()], None)
    );
}

#[test]
fn of_two_versions_that_are_as_common_the_older_is_reported() {
    let mut simulator = equipped();
    for (spine, minor) in [("spine1", 2014), ("spine2", 2010)] {
        let firmware = simulator.firmware(spine);
        (firmware.psid, firmware.version) = (Some("MT_1".into()), Some(Version(27, minor, 1)));
    }
    assert!(
        faults(&judged(simulator))[0].contains("spine2 runs firmware 27.2010.0001, where 1 peer")
    );
}

/// Whether a host's port at some rate is `high-ber`, with this BER after FEC for so many minutes.
fn is_high(rate: &str, ber: f64, minutes: f64, thresholds: &Thresholds) -> bool {
    let mut simulator = Simulator::new(tree(1, 1, &[("host1", rate)])).unwrap();
    let errors = simulator.equip().bit_errors("host1", 1);
    (errors.symbol_ber, errors.effective_ber, errors.seconds) =
        (Some(ber), Some(ber), minutes * 60.0);
    let report =
        simulator.survey_physical().check(&CheckOptions::default().thresholds(thresholds.clone()));
    report.findings().iter().any(|finding| finding.code() == Code::HighBer)
}

#[test]
fn a_ber_is_judged_by_the_published_limits_and_never_from_too_short_a_time() {
    for (rate, ber, minutes, expected) in [
        ("4xNDR", 1e-9, 11.9, false),
        ("4xNDR", 1e-14, 12.0, false),
        ("4xNDR", 2e-14, 12.0, true),
        ("4xNDR", 9e-15, 124.0, false),
        ("4xNDR", 2e-15, 125.0, true),
        ("4xNDR", 1e-15, 1e5, false),
        // These are one or two errors.
        ("2xHDR", 3e-14, 12.0, false),
        ("2xHDR", 2e-15, 125.0, false),
        ("2xHDR", 2e-15, 1000.0, true),
        ("4xEDR", 1e-12, 1e5, false),
        ("4xEDR", 2e-12, 12.0, true),
    ] {
        assert_eq!(
            is_high(rate, ber, minutes, &Thresholds::default()),
            expected,
            "{rate} {ber:e} {minutes}"
        );
    }
}

#[test]
fn thresholds_change_the_limits_and_the_time() {
    let with = |which, value| Thresholds::default().with_ber(which, value).unwrap();
    assert!(!is_high("4xNDR", 5e-13, 1e5, &with(BerThreshold::Symbol, 1e-12)));
    assert!(is_high("4xEDR", 5e-13, 1e5, &with(BerThreshold::Effective, 1e-13)));
    assert!(is_high("4xNDR", 0.0, 1e5, &with(BerThreshold::Raw, 1e-8)));
    assert!(!is_high("4xNDR", 1e-9, 100.0, &with(BerThreshold::Minutes, 125.0)));
}

#[test]
fn on_hdr_the_errors_that_retransmission_makes_good_are_no_fault() {
    let mut simulator = equipped();
    let errors = simulator.bit_errors("host5", 1);
    (errors.raw_ber, errors.effective_ber) = (Some(1e-4), Some(1e-9));
    assert_eq!(faults(&judged(simulator)), [""; 0]);
}

#[test]
fn what_is_unsupported_or_too_new_is_named_and_only_what_is_unread_is_incomplete() {
    let mut simulator = equipped();
    simulator.bit_errors("host5", 1).seconds = 60.0;
    let host = simulator.node("host6");
    simulator.physical().firmware.insert(host, Err(Unavailable::Unsupported));
    let report = judged(simulator);
    let reason = "of 36 ports, all but 1 (counted for too short a time) and 1 (unsupported)";
    assert_eq!(coverage(&report, "bit-errors"), Coverage::AllBut(reason.into()));
    assert!(report.is_complete());

    let mut simulator = equipped();
    simulator.physical().firmware.insert(host, Err(Unavailable::Unread(NoReading::NoLid)));
    let report = judged(simulator);
    let reason = "1 of 17 devices not read, such as host6: no answer";
    assert_eq!(coverage(&report, "firmware"), Coverage::Partial(reason.into()));
    assert!(!report.has_faults() && !report.is_complete());

    let asked_for = CheckOptions::default().physical(true);
    assert!(!small().survey().check(&asked_for).is_complete());
    let of_one_job = asked_for.clone().hosts("host[1-2]".parse().unwrap());
    let of_one_job = scanner(equipped()).check_with(&of_one_job).unwrap();
    assert!(of_one_job.is_complete());
    let whole = of_one_job.fabric().check(&asked_for);
    assert!(matches!(coverage(&whole, "bit-errors"), Coverage::Partial(_)), "{whole}");
}

#[test]
fn one_cable_is_one_finding_with_its_serial_number_its_ber_and_its_last_down() {
    let staged = |symbol_errors_a_second| {
        let mut simulator = equipped();
        let port = simulator.at("leaf2", 5);
        simulator.set_counter(port, Counter::SymbolErrors, 500);
        simulator.grow_counter(port, Counter::SymbolErrors, symbol_errors_a_second);
        simulator.bit_errors("leaf2", 5).symbol_ber = Some(4e-13);
        let down = LastDown { local: Some(DownReason(2)), remote: Some(DownReason(99)) };
        simulator.physical().last_downs.insert(port, Ok(down));
        simulator
    };
    let (mut dim, mut rising) = (staged(0.0), staged(5.0));
    dim.module("leaf2", 5).rx_dbm[1] = -13.01;
    rising.module("leaf2", 5).rx_dbm[1] = -13.01;
    for (simulator, code) in
        [(staged(0.0), Code::HighBer), (dim, Code::ModuleAlarm), (rising, Code::ErrorsRising)]
    {
        let report = judged(simulator);
        assert_eq!(faults(&report).len(), 1, "{report}");
        let evidence = Vec::from_iter(only(&report, code).evidence()).join("\n");
        for part in [
            "symbol BER 4e-13 (the limit is 1e-15)",
            "serial number EX000011",
            "leaf2 port 5 last went down: high bit error rate (the other end: reason 99)",
            "SymbolErrorCounter",
        ] {
            assert!(evidence.contains(part), "{part}: {evidence}");
        }
        assert_eq!(evidence.matches("4e-13").count(), 1);
        assert_eq!(evidence.contains("lane 2 receives -13.01 dBm"), code != Code::HighBer);
    }
}

#[test]
fn a_known_fault_counts_again_if_its_ber_grows_or_appears() {
    let report = |ber: f64, options: &CheckOptions| {
        let mut simulator = Simulator::new(tree(3, 4, &[("host2", "1xHDR")])).unwrap();
        simulator.equip().bit_errors("host5", 1).symbol_ber = Some(ber);
        simulator.bit_errors("host2", 1).symbol_ber = Some(if ber > 1e-13 { ber } else { 0.0 });
        simulator.survey_physical().check(options)
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    report(1e-14, &CheckOptions::default()).save_known(file.path()).unwrap();
    let known = CheckOptions::default().known(KnownFaults::load(file.path()).unwrap());
    assert!(!report(3e-14, &known).has_faults());
    let worse = report(2e-13, &known);
    assert!(
        [Code::HighBer, Code::LinkDegraded]
            .iter()
            .all(|&code| only(&worse, code).known().is_none())
    );
}

/// The evidence of an alarm for a module on an uplink with these powers, less the cable's facts.
fn alarms(rx: &[f64], tx: &[f64]) -> Vec<String> {
    let mut simulator = equipped();
    let module = simulator.module("leaf2", 5);
    module.form_factor = Some(if rx.len() == 8 { "OSFP" } else { "QSFP28" }.into());
    (module.rx_dbm, module.tx_dbm) = (rx.into(), tx.into());
    let report = judged(simulator);
    let evidence = report.findings().iter().flat_map(Finding::evidence);
    evidence
        .filter_map(|line| Some(line.strip_prefix("lane ")?.split(',').next()?.into()))
        .collect()
}

#[test]
fn only_the_lanes_that_are_in_use_raise_an_alarm() {
    const NONE: [&str; 0] = [];
    const OFF: f64 = -40.0;
    assert_eq!(
        alarms(&[0.0, OFF, 0.0, 6.0], &[0.0; 4]),
        ["2 receives -40 dBm", "4 receives 6 dBm"]
    );
    assert_eq!(alarms(&[0.0; 4], &[0.0, 0.0, -10.0, 0.0]), ["3 sends -10 dBm"]);
    assert_eq!(alarms(&[-20.0; 4], &[0.0; 4]).len(), 4);
    assert_eq!(alarms(&[-10.0, 5.0, 0.0, 0.0], &[0.0; 4]), NONE);
    // The link is up on four lanes, however weak two of them are.
    assert_eq!(alarms(&[0.0, 0.0, -17.0, -18.0], &[0.0; 4]).len(), 2);
    // The idle half of a twin-port module, with noise; and modules with fewer lasers than lanes.
    assert_eq!(alarms(&[OFF, -27.0, OFF, -30.0, 0.0, 0.0, 0.0, 0.0], &[0.0; 8]), NONE);
    assert_eq!(alarms(&[0.0, 0.0, OFF, OFF], &[0.0, 0.0, OFF, OFF]), NONE);
    assert_eq!(alarms(&[0.0, OFF, OFF, OFF], &[0.0, OFF, OFF, OFF]), NONE);
}

/// Plugs one OSFP module into ports 1 and 2 of leaf2, which lead to host5 and host6.
fn with_twin_port_module(rx: [f64; 8]) -> Simulator {
    let mut simulator = equipped();
    let mut module = simulator.module("leaf1", 5).clone();
    module.form_factor = Some("OSFP".into());
    (module.rx_dbm, module.tx_dbm) = (rx.into(), vec![0.0; 8]);
    for number in [1, 2] {
        *simulator.module("leaf2", number) = module.clone();
    }
    simulator
}

#[test]
fn no_half_of_a_module_is_idle_while_both_its_ports_are_up() {
    let report = judged(with_twin_port_module([0.0, 0.0, 0.0, 0.0, -30.0, -30.0, -30.0, -30.0]));
    let expected = "module-alarm: the module in leaf2 ports 1 and 2 is outside its limits of power";
    assert_eq!(faults(&report), [expected]);
}

#[test]
fn weak_light_in_a_shared_module_does_not_undo_the_drain_of_a_host_with_a_high_ber() {
    let mut simulator = with_twin_port_module([0.0, -12.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    simulator.bit_errors("leaf2", 1).symbol_ber = Some(1e-9);
    let job = CheckOptions::default().hosts("host[5-6]".parse().unwrap());
    let report = simulator.survey_physical().check(&job);
    assert_eq!((faults(&report).len(), report.drain()), (2, Some("host5".into())), "{report}");
}

#[test]
fn dark_lanes_are_evidence_for_a_narrow_link() {
    let mut simulator = Simulator::new(tree(3, 4, &[("host2", "1xHDR")])).unwrap();
    let mut module = simulator.equip().module("leaf1", 5).clone();
    module.rx_dbm = vec![0.0, 0.0, -30.0, -30.0];
    module.serial_number = Some("S".into());
    *simulator.module("host2", 1) = module;
    let report = judged(simulator);
    let evidence = Vec::from_iter(only(&report, Code::LinkDegraded).evidence()).join("\n");
    assert!(faults(&report).len() == 1 && evidence.contains("lane 4 receives -30 dBm"), "{report}");
}

#[test]
fn modules_that_are_far_apart_are_two_whatever_their_serial_numbers() {
    let mut simulator = Simulator::new(tree(2, 12, &[])).unwrap();
    let mut module = simulator.equip().module("leaf1", 13).clone();
    module.celsius = Some(99.0);
    let serial = module.serial_number.clone();
    *simulator.module("leaf1", 13) = module;
    simulator.module("leaf1", 1).serial_number = serial;
    let expected = "module-alarm: the module in leaf1 port 13 is outside its limits of temperature";
    assert_eq!(faults(&judged(simulator)), [expected]);
}

#[test]
fn a_port_without_link_may_be_dark_but_not_hot_and_a_twin_port_module_is_one_finding() {
    let mut simulator = equipped();
    let mut hot = simulator.module("leaf1", 5).clone();
    hot.celsius = Some(83.5);
    for number in [1, 2] {
        *simulator.module("leaf2", number) = hot.clone();
    }
    hot.rx_dbm = vec![-40.0; 4];
    *simulator.module("leaf3", 7) = hot;
    let fabric = simulator.survey_physical();
    let expected = [
        "module-alarm: the module in leaf2 ports 1 and 2 is outside its limits of temperature",
        "module-alarm: the module in leaf3 port 7 is outside its limits of temperature",
    ];
    assert_eq!(faults(&fabric.check(&CheckOptions::default())), expected);
    let job = fabric.check(&CheckOptions::default().hosts("host[5-8]".parse().unwrap()));
    assert_eq!((faults(&job).len(), job.drain()), (1, None));
}

#[test]
fn why_finds_a_high_ber_on_the_route_and_says_why_a_vanished_host_went_down() {
    let mut simulator = equipped();
    simulator.bit_errors("spine2", 2).symbol_ber = Some(4e-13);
    simulator.module("leaf2", 5).celsius = Some(81.0);
    simulator.bit_errors("host3", 1).seconds = 300.0;
    let baseline = scanner(equipped()).discover().unwrap();
    let port = simulator.at("leaf3", 1);
    simulator.schedule(std::time::Duration::ZERO, crate::sim::Incident::Unplug(port));
    let mut scanner = scanner(simulator);
    scanner.client().sleep(std::time::Duration::from_secs(1)).unwrap();

    assert!(!scanner.why("host5").unwrap().has_faults());
    let options = WhyOptions::default().physical(true).baseline(baseline);
    let mut step = |host, layer| {
        let diagnosis = scanner.why_with(host, &options).unwrap();
        diagnosis.climbs()[0].steps().iter().find(|step| step.layer == layer).unwrap().clone()
    };
    let errors = step("host5", Layer::Errors);
    assert_eq!(
        (errors.outcome, errors.summary.ends_with("a high bit error rate")),
        (Outcome::Broken, true)
    );
    assert!(step("host2", Layer::Errors).summary.ends_with("; no high BER on 4 ports"));
    let expected = "the BER of host3 port 1 is not judged: counted for too short a time";
    assert_eq!(step("host3", Layer::Errors).evidence, [expected]);
    let evidence = step("host9", Layer::Cable).evidence.join("\n");
    assert!(evidence.contains("leaf3 port 1 last went down: the peer was reset"), "{evidence}");
}
