use crate::sim::Simulator;
use crate::testing::{Design, FACTORY_NAME, FIRST_UPLINK, Site, random_fabric, scanner};
use crate::{CheckOptions, Fabric, Plan, format};

const HEADER: &str = "src,src_port,dst,dst_port,rate\n";

fn plan_of(fabric: &Fabric) -> Plan {
    Plan::from_bytes(format::plan(fabric).to_string().as_bytes(), "plan").unwrap()
}

fn rows(rows: &str) -> Plan {
    Plan::from_bytes(format!("{HEADER}{rows}").as_bytes(), "plan").unwrap()
}

/// The list of work for the usual site, once it has been changed.
fn work(change: impl FnOnce(&mut Site)) -> Vec<String> {
    let mut site = Design::RAILS.site();
    let plan = plan_of(&site.build());
    change(&mut site);
    let text = site.build().cabling(&plan).unwrap().to_string();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn any_fabric_matches_its_own_plan() {
    let mut odd = Design::RAILS.site();
    let names = [
        FACTORY_NAME,
        FACTORY_NAME,
        "=cmd()",
        "'=x",
        "a\x1b[2Jb",
        "#1",
        "NA",
        "",
        "x;\"y\", z",
        "A b",
        "a B",
    ];
    for (host, name) in (1..).zip(names) {
        odd.describe(&format!("gpu{host:03} mlx5_0"), name);
    }
    let planes = Site { planes: 4, ..Design::RAILS.site() };
    for fabric in (0..100).map(random_fabric).chain([odd.build(), planes.build()]) {
        if fabric.links().next().is_some() {
            let cabling = fabric.cabling(&plan_of(&fabric)).unwrap();
            assert!(cabling.changes().is_empty() && cabling.is_complete(), "{cabling}");
            assert_eq!(cabling.matched(), cabling.planned());
        }
    }
    assert_eq!(planes.build().cabling(&plan_of(&planes.build())).unwrap().planned(), 128);
    assert!(format::plan(&odd.build()).to_string().contains("\n'=cmd(),1,leaf-g1-r0,3,4xHDR\n"));
}

#[test]
fn an_exchange_is_made_at_the_ends_that_are_closest() {
    let on_one_leaf = work(|site| _ = site.exchange("gpu003 mlx5_0", "gpu004 mlx5_0"));
    let expected = [
        "exchange exchange the cables at leaf-g1-r0 ports 3 and 4",
        "126 of 128 planned cables match: 1 exchange",
    ];
    assert_eq!(on_one_leaf, expected);
    let in_one_host = work(|site| _ = site.exchange("gpu003 mlx5_0", "gpu003 mlx5_1"));
    assert!(in_one_host[0].ends_with("at gpu003 mlx5_0 port 1 and gpu003 mlx5_1 port 1"));
}

#[test]
fn three_cables_in_a_circle_are_three_moves() {
    let lines = work(|site| {
        site.exchange("gpu001 mlx5_0", "gpu002 mlx5_0").exchange("gpu001 mlx5_0", "gpu003 mlx5_0");
    });
    let first = "move move the cable at leaf-g1-r0 port 3 to port 1: it comes from gpu001 mlx5_0 port 1. \
        First unplug the one from gpu002 mlx5_0 port 1";
    assert_eq!([&lines[0], &lines[3]], [first, "125 of 128 planned cables match: 3 moves"]);
}

#[test]
fn each_other_kind_of_change_is_told_once() {
    let lines = work(|site| {
        site.describe("gpu001 mlx5_0", "login mlx5_0").remove("gpu002 mlx5_0");
        site.unplug("leaf-g2-r0", FIRST_UPLINK);
        site.rates.insert(("gpu003 mlx5_0".into(), 1), "4xEDR");
        site.join("new mlx5_0", "leaf-g2-r3").describe("gpu004 mlx5_0", FACTORY_NAME);
    });
    let expected = [
        "wrong-device leaf-g1-r0 port 1 leads to login mlx5_0 port 1, and should to gpu001 mlx5_0 port 1,",
        "missing connect gpu002 mlx5_0 port 1 to leaf-g1-r0 port 2: gpu002 mlx5_0 is not on",
        "missing connect leaf-g2-r0 port 41 to spine-p1-1 port 9",
        "wrong-rate the cable gpu003 mlx5_0 port 1 <-> leaf-g1-r0 port 3 runs at 4xEDR, and should at 4xHDR",
        "unplanned the cable leaf-g2-r3 port 9 <-> new mlx5_0 port 1 is not in the plan",
        "unchecked cannot check gpu004 mlx5_0 port 1 <-> leaf-g1-r0 port 4: it leads to MT4129",
        "123 of 128 planned cables match: 1 to a wrong device, 2 missing, 1 at a wrong rate, 1 unplanned and 1 unchecked",
    ];
    assert_eq!(lines.len(), expected.len(), "{lines:#?}");
    for (line, start) in lines.iter().zip(expected) {
        assert!(line.starts_with(start), "{line}");
    }
}

#[test]
fn what_is_behind_a_gap_is_unchecked_and_not_missing() {
    let whole = Design::RAILS.site().build();
    let mut simulator = Simulator::new(whole.clone()).unwrap();
    simulator.lose_at(simulator.node("leaf-g2-r1"), 1.0);
    let cabling = scanner(simulator).discover().unwrap().cabling(&plan_of(&whole)).unwrap();
    assert_eq!((cabling.changes().len(), cabling.unchecked().len()), (0, 16), "{cabling}");
    assert!(!cabling.is_complete());
}

#[test]
fn a_cable_is_found_by_any_of_its_names() {
    let mut site = Site::default();
    site.join("n1 mlx5_0", "leaf").join("n1 mlx5_1", "leaf").join("n2 HCA-1", "leaf");
    site.join("leaf", "big/1").join("big/1", "big/2").describe("n2 HCA-1", "n2.lab HCA-1");
    site.describe("leaf", "MF0;leaf:MQM8700/U1");
    site.describe("big/1", "MF0;big:MCS8500/L06/U2").describe("big/2", "MF0;big:MCS8500/S01/U1");
    let fabric = site.build();
    let guid = fabric.find("n2").unwrap().guid();

    for row in [
        "N1  MLX5_1,1,LEAF,2",
        "n1.lab.org mlx5_1,1,leaf,2",
        "n2 HCA-1,1,leaf,3",
        "n1,mlx5_1,leaf,Port 2,200G",
        "n1,mlx5_1/1,leaf,P2,HDR",
        "n1,n1 mlx5_1,leaf,port2,4X hdr",
        "leaf,3.0,n2,,200000",
        "n2,hca-1,\"MF0;leaf:MQM8700/U1\",03,200 Gb/s",
        &format!("{guid},1,leaf,3,n/a"),
        "leaf,41,BIG,Blade 6_Port 2/1\nbig,Blade 06_Port 2/1,leaf,Port 41",
    ] {
        let cabling = fabric.cabling(&rows(row)).unwrap();
        // The link within the director is never unplanned.
        assert_eq!(
            (cabling.planned(), cabling.matched(), cabling.changes().len()),
            (1, 1, 3),
            "{row}"
        );
    }
    assert_eq!(fabric.cabling(&rows("n1.lab.org mlx5_7,1,leaf,2")).unwrap().matched(), 0);
    let boundary = fabric.cabling(&rows("n2,1,leaf,3\nleaf,41,,")).unwrap();
    assert_eq!((boundary.planned(), boundary.changes().len()), (1, 2));

    for (row, message) in [
        ("n1,1,leaf,1", "plan:2: \"n1\" is ambiguous: it could be n1 mlx5_0 (0x"),
        ("leaf,41,big,1", "plan:2: \"big\" is ambiguous"),
        ("n2,1,leaf,", "plan:2: the switch \"leaf\" needs a port"),
        ("n2,1,leaf,99", "plan:2: MF0;leaf:MQM8700/U1 has no port 99: its last is 80"),
        ("n2,1,leaf,300", "plan:2: no device has a port 300"),
        ("n2,1,leaf,1/2/1", "plan:2: \"1/2/1\" is no port number"),
        (
            "n2,1,leaf,3\n\nn1,mlx5_0,leaf,3",
            "plan:4: MF0;leaf:MQM8700/U1 port 3 has another cable at plan:2",
        ),
    ] {
        let error = fabric.cabling(&rows(row)).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
        // A check goes on without that stage, and is not complete.
        let report = fabric.check(&CheckOptions::default().plan(rows(row)));
        let stage = report.stages().iter().find(|stage| stage.code == "plan").unwrap();
        assert_eq!((stage.coverage.reason(), report.is_complete()), (Some(&*error), false));
    }
}

#[test]
fn front_panel_labels_are_read_shown_and_kept() {
    let plain = format::topology(&Design::RAILS.site().build()).to_string();
    let text = plain.replace("\n[3]\t", "\n[3](1/2/1)\t").replace("\n[4]\t", "\n[4](1/2/2)\t");
    let fabric = Fabric::from_bytes(text.replace("\n[5]\t", "\n[5](5)\t").as_bytes()).unwrap();
    let saved = Fabric::from_bytes(fabric.to_json().unwrap().as_bytes()).unwrap();

    let plan = rows("gpu004 mlx5_0,1,leaf-g1-r0,Port 1/2/1\ngpu003 mlx5_0,1,leaf-g1-r0,1/2/2");
    for fabric in [fabric, saved] {
        let labels: Vec<_> =
            fabric.find("leaf-g1-r0").unwrap().ports().filter_map(|it| it.label()).collect();
        assert_eq!(labels, ["1/2/1", "1/2/2"]);
        let expected = "exchange the cables at leaf-g1-r0 ports 3 (1/2/1) and 4 (1/2/2)";
        assert_eq!(fabric.cabling(&plan).unwrap().findings()[0].summary(), expected);
        assert!(
            format::plan(&fabric)
                .to_string()
                .contains("gpu003 mlx5_0,1,leaf-g1-r0,3,4xHDR,,Port 1/2/1\n")
        );
        assert!(fabric.cabling(&plan_of(&fabric)).unwrap().changes().is_empty());
    }
}
