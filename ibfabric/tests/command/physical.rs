//! `inventory`, and `--physical` on the other subcommands.

use super::*;

const DUMP: &str = include_str!("cases/ibdiagnet2/ibdiagnet2.db_csv");

fn json(args: &str) -> Value {
    serde_json::from_str(&run(&format!("{args} --json")).1).unwrap()
}

fn codes(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

fn lengths(report: &Value) -> [usize; 3] {
    ["devices", "cables", "links"].map(|list| report[list].as_array().unwrap().len())
}

/// Runs beside a physical snapshot of the demo as `old`, and the same, changed, as `file`.
fn run_on_snapshot(change: impl FnOnce(String) -> String, args: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = run("snapshot --sim demo --physical -").1;
    fs::write(folder.path().join("old"), &snapshot).unwrap();
    fs::write(folder.path().join("file"), change(snapshot)).unwrap();
    finish(command(args).current_dir(&folder))
}

#[test]
fn the_demo_has_its_two_faults_only_with_the_flag() {
    let (with, without) = (json("check --sim demo --physical"), json("check --sim demo"));
    let mut added = codes(&with);
    added.retain(|code| !codes(&without).contains(code));
    assert_eq!(added, ["high-ber", "firmware-mismatch"]);
    assert!(!without.to_string().contains("serial number"));
}

#[test]
fn a_snapshot_gives_the_same_inventory_and_findings_without_the_flag() {
    let live = run("inventory --sim demo --csv").1;
    for source in ["--load", "--sim"] {
        assert_eq!(run_on_snapshot(|it| it, &format!("inventory {source} file --csv")).1, live);
    }
    let loaded: Value =
        serde_json::from_str(&run_on_snapshot(|it| it, "check --load file --json").1).unwrap();
    assert_eq!(loaded["findings"], json("check --sim demo --physical")["findings"]);
}

#[test]
fn it_takes_a_node_a_job_a_serial_number_and_a_table() {
    for (args, expected) in [
        ("", [39, 44, 88]),
        ("node07", [1, 1, 2]),
        ("spine1", [1, 8, 16]),
        ("-w node[01-02]", [3, 2, 4]),
        ("--serial ex000019", [2, 1, 2]),
        ("--cables", [0, 44, 0]),
        ("--serial EX000019 --devices", [2, 0, 0]),
    ] {
        assert_eq!(lengths(&json(&format!("inventory --sim demo {args}"))), expected, "{args}");
    }
    assert_cannot_run(&[
        ("inventory --sim demo nobody", "nobody"),
        ("inventory --sim demo -w nobody", "no host of the list is on the fabric"),
        ("inventory --sim demo --serial EX0", "no cable has the serial number EX0"),
        ("inventory --sim file --serial EX0", "modules of all 96 ports: unsupported"),
        ("inventory --load file", "`ibfabric snapshot --physical` saves it"),
        ("watch --sim demo --physical --physical-interval 5", "60..=86400"),
    ]);
}

#[test]
fn a_serial_number_finds_each_leg_of_a_split_cable() {
    let split = |text: String| {
        let text = text.replacen("EX000001", "S", 1).replacen("EX000002", "S", 1);
        text.replace("EX000001", "S-1").replace("EX000002", "S-2").replace("EX000003", "S-30")
    };
    let found = |serial| {
        let csv = run_on_snapshot(
            split,
            &format!("inventory --load file --cables --csv --serial {serial}"),
        )
        .1;
        csv.lines().count() - 1
    };
    assert_eq!([found("S"), found("S-2")], [2, 1]);
}

#[test]
fn each_row_of_the_csv_has_the_columns_of_its_header() {
    for tables in ["", "--devices", "--cables", "--links", "--devices --links"] {
        let text = run(&format!("inventory --sim demo --csv {tables}")).1;
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers().unwrap().clone();
        for row in reader.records().map(Result::unwrap) {
            let field = |name| &row[header.iter().position(|it| it == name).unwrap()];
            match field("record") {
                "device" => assert!(field("psid").starts_with("MT_")),
                "cable" => {
                    assert_eq!(field("module_serial_number"), field("peer_module_serial_number"))
                }
                _ => assert_eq!((field("fec"), field("seconds")), ("RS-544-514", "1036800")),
            }
        }
    }
}

#[test]
fn a_serial_number_stays_text() {
    let odd = |text: String| {
        text.replace("EX000004", r#"=1+\"\u001b[2J\n"#).replace("MT_0000000223", r"@\u001b")
    };
    for args in [
        "inventory --load file",
        "inventory --load file --csv",
        "inventory --load file --json",
        "check --load file",
        "diff old file",
    ] {
        let stdout = run_on_snapshot(odd, args).1;
        assert!(stdout.contains("=1+") && !stdout.contains('\x1b'), "{args}");
        assert!(
            !stdout.contains(",=") && !stdout.contains(",\"=") && !stdout.contains(",@"),
            "{args}"
        );
    }
}

#[test]
fn diff_names_a_replaced_cable_and_changed_firmware_which_a_check_only_remarks_on() {
    let changed =
        |text: String| text.replace("EX000003", "EX000777").replace("[20,31,1014]", "[20,39,1002]");
    let manual = include_str!("../../../docs/snapshots.md");
    for args in ["diff old file --no-counters", "diff old --sim file --no-counters"] {
        let (status, stdout, _) = run_on_snapshot(changed, args);
        assert_eq!((status, stdout.lines().count()), (1, 2), "{stdout}");
        assert!(stdout.lines().all(|line| manual.contains(line)), "{stdout}");
    }
    let report = run_on_snapshot(changed, "check --load file --baseline old").1;
    assert_eq!(report.matches("info     changed: ").count(), 2, "{report}");
}

#[test]
fn a_dump_has_firmware_temperatures_and_a_mismatch_and_asks_for_no_vendor_mads() {
    let (status, stdout, _) = run_on(|_| DUMP.into(), "check --load file");
    assert!(
        status == 1 && stdout.contains("firmware-mismatch: elm3 mlx5_1 runs firmware 28.38.1000")
    );
    let report: Value =
        serde_json::from_str(&run_on(|_| DUMP.into(), "inventory --load file --json").1).unwrap();
    let core = &report["devices"][0];
    let facts = serde_json::json!([
        core["model"],
        core["psid"],
        core["firmware"],
        core["uptime_seconds"],
        core["celsius"]
    ]);
    assert_eq!(
        facts,
        serde_json::json!(["Quantum-2", "MT_0000000577", "31.2012.1024", 900_000, 45.0])
    );
    assert_eq!(report["links"][0]["fec"], "RS-544-514");
    assert_eq!(report["links"][0]["bit_errors_unavailable"], "not-collected");

    let log = run_on(|_| DUMP.into(), "diff file --sim file --debug --debug").2;
    assert!(log.contains("NodeInfo") && !log.contains("GeneralInfo"));
}

#[test]
fn a_dump_s_cables_load_and_a_row_that_cannot_be_read_is_named_and_loses_no_other() {
    let cables = "START_CABLE_INFO\n\
        NodeGuid,PortGuid,PortNum,Vendor,PN,SN,TypeDesc,LengthCopperOrActive,Temperature\n\
        0x0200dd0000001000,0x1,1,\"Example, Inc.  \",\"EX-1\",\"S1\",\"850 nm, VCSEL\",\"2 m\",\"58C\"\n\
        0x0200dd0000001010,0x1,1,NA,N/A,S2,\"\",NA,0\n\
        END_CABLE_INFO\n";
    let module = |text: String, serial| {
        let (status, stdout, stderr) =
            run_on(|_| text, &format!("inventory --load file --json --serial {serial}"));
        (
            status,
            serde_json::from_str::<Value>(&stdout).unwrap()["cables"][0]["peer_module"].clone(),
            stderr,
        )
    };
    let (status, first, _) = module(format!("{DUMP}{cables}"), "S1");
    let facts = serde_json::json!([
        status,
        first["vendor"],
        first["cable_type"],
        first["length_metres"],
        first["celsius"]
    ]);
    assert_eq!(facts, serde_json::json!([0, "Example, Inc.", "850 nm, VCSEL", 2.0, 58.0]));

    let (status, second, stderr) =
        module(format!("{DUMP}{}", cables.replace(",\"58C\"", "")), "S2");
    assert_eq!((status, &second["vendor"], &second["celsius"]), (3, &Value::Null, &Value::Null));
    assert!(
        stderr.contains("line 254: in CABLE_INFO, the header has 9 columns, and this row 8"),
        "{stderr}"
    );
}

#[test]
fn a_bad_row_of_firmware_makes_a_check_incomplete_and_one_of_temperatures_does_not() {
    let check_with_a_field_after = |start: &str| {
        assert_eq!(DUMP.matches(start).count(), 1);
        run_on(|_| DUMP.replace(start, &format!("{start},1")), "check --load file --json").1
    };
    let of_firmware = check_with_a_field_after("0x0200dd0000000200,0xd2f2,0x00a0");
    assert!(of_firmware.contains("in NODES_INFO, the header has"), "{of_firmware}");
    let clean = run_on(|_| DUMP.into(), "check --load file --json").1;
    let stages = |report: &str| serde_json::from_str::<Value>(report).unwrap()["stages"].clone();
    assert_ne!(stages(&of_firmware), stages(&clean));
    assert_eq!(stages(&check_with_a_field_after("0x0200dd0000000200,46")), stages(&clean));
}
