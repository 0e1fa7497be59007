use std::time::{Duration, SystemTime};

use crate::format::CounterTable;
use crate::{CheckOptions, Code, Count, Counter, Coverage, ErrorCheck, Fabric, Growth, Lid, Port};
use crate::{Rates, Speed, Thresholds, Width};

const SMALL: &str = include_str!("../../../tests/command/cases/ibdiagnet2/ibdiagnet2.db_csv");
/// How the rows of some ports start.
const CORE_0: &str = "0x0200dd0000000100,0x0200dd0000000100,0,";
const CORE_1: &str = "0x0200dd0000000100,0x0200dd0000000100,1,";
const ELM1: &str = "0x0200dd0000001000,0x0200dd0000001000,1,";

fn read(text: &str) -> Fabric {
    let fabric = Fabric::from_bytes(text.as_bytes()).unwrap();
    assert_eq!(Fabric::from_bytes(fabric.to_json().unwrap().as_bytes()).unwrap(), fabric);
    fabric
}

fn error(text: &str) -> String {
    Fabric::from_bytes(text.as_bytes()).unwrap_err().to_string()
}

/// A text in which a section's rows that start in some way are changed, or left out for `None`.
fn edited(
    text: &str,
    section: &str,
    start: &str,
    edit: impl Fn(&str, &str) -> Option<String>,
) -> String {
    let (before, rest) = text.split_once(&format!("START_{section}\n")).unwrap();
    let (body, after) = rest.split_once(&format!("END_{section}\n")).unwrap();
    let (header, rows) = body.split_once('\n').unwrap();
    assert!(rows.lines().any(|row| row.starts_with(start)));
    let mut text = format!("{before}START_{section}\n{header}\n");
    for row in rows.lines() {
        let row = if row.starts_with(start) { edit(header, row) } else { Some(row.into()) };
        text.extend(row.map(|row| row + "\n"));
    }
    format!("{text}END_{section}\n{after}")
}

fn with_cell(text: &str, section: &str, start: &str, column: &str, value: &str) -> String {
    edited(text, section, start, |header, row| {
        let mut cells = Vec::from_iter(row.split(','));
        cells[header.split(',').position(|it| it == column).unwrap()] = value;
        Some(cells.join(","))
    })
}

fn without_rows(text: &str, section: &str, start: &str) -> String {
    edited(text, section, start, |_, _| None)
}

fn without_section(section: &str) -> String {
    SMALL
        .replace(&format!("START_{section}\n"), "START_X\n")
        .replace(&format!("END_{section}\n"), "END_X\n")
}

fn port<'a>(fabric: &'a Fabric, node: &str) -> Port<'a> {
    fabric.find(node).unwrap().port(1).unwrap()
}

fn count(text: &str, counter: Counter) -> Count {
    let fabric = read(text);
    fabric.sweeps().last().unwrap().get(port(&fabric, "elm1 mlx5_0")).unwrap().count(counter)
}

fn coverage(fabric: &Fabric, stage: &str) -> Coverage {
    let report = fabric.check(&CheckOptions::default());
    report.stages().iter().find(|it| it.code == stage).unwrap().coverage.clone()
}

#[test]
fn the_small_dump_holds_what_its_rows_say() {
    let fabric = read(SMALL);
    assert_eq!(fabric.to_string(), "3 switches, 7 CAs, 11 cables");
    assert!(fabric.is_survey_complete());
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_772_442_900);
    assert_eq!((fabric.origin().time, fabric.local_port()), (Some(time), None));
    assert!(fabric.links().all(|link| link.rate().unwrap().to_string() == "4xNDR"));

    let (core, uplink) = (fabric.find("core1").unwrap(), port(&fabric, "core1"));
    assert_eq!((core.device_id(), core.vendor_id()), (Some(0xd2f2), Some(0x2c9)));
    assert_eq!(core.switch_info().unwrap().linear_top(), Lid(10));
    assert_eq!((uplink.lid(), uplink.label()), (Some(Lid(1)), Some("1/1/1")));
    let (link, info) = (uplink.link().unwrap(), uplink.info().unwrap());
    assert_eq!((link.best_width(), link.best_speed()), (Some(Width::X4), Some(Speed::Ndr)));
    assert_eq!((info.hoq_life(), info.link_round_trip_latency()), (18, 158));
    let manager = fabric.managers().unwrap()[0].to_string();
    assert!(manager.ends_with("master, priority 12, activity 5000"), "{manager}");

    // A port without a row is not known to be down.
    assert_eq!(core.port(5).unwrap().state(), None);
    assert!(matches!(coverage(&fabric, "down-ports"), Coverage::NoData(_)));

    let rates = Rates::of(&fabric).unwrap().get(uplink).unwrap();
    let reading = rates.readings()[1];
    assert_eq!(reading.count(Counter::XmitData), Count::Exact(3_852_348_310_800));
    assert_eq!(reading.count(Counter::VlMappingErrors), Count::Exact(0));
    assert_eq!(reading.count(Counter::LoopingErrors), Count::NotRead);
    assert_eq!(rates.growth(Counter::XmitData), Growth::Exact(270_000));
    assert_eq!(rates.xmit_bytes_per_second(), None);
}

#[test]
fn the_fastest_field_of_a_speed_wins_and_a_bit_without_a_name_is_unknown() {
    use Speed::*;
    for (cell, speed) in [
        ("4", Some(Qdr)),
        ("256", Some(Fdr)),
        ("0x204", Some(Edr)),
        ("1025", Some(Hdr)),
        ("2048", Some(Ndr)),
        ("65536", Some(Fdr10)),
        ("65540", Some(Fdr10)),
        ("16777216", Some(Xdr)),
        ("4100", None),
        ("131076", None),
        ("33556480", None),
        ("0", None),
        ("N/A", None),
    ] {
        for (row, node) in [(CORE_1, "core1"), (ELM1, "elm1 mlx5_0")] {
            let fabric = read(&with_cell(SMALL, "PORTS", row, "LinkSpeedActv", cell));
            let port = port(&fabric, node);
            assert_eq!((port.speed(), port.is_active()), (speed, true), "{cell}");
        }
    }
}

#[test]
fn a_port_keeps_its_speed_whatever_is_known_of_its_port_0() {
    for text in
        [with_cell(SMALL, "PORTS", CORE_0, "CapMsk", "N/A"), without_rows(SMALL, "PORTS", CORE_0)]
    {
        let fabric = read(&text);
        assert_eq!(port(&fabric, "core1").rate().unwrap().to_string(), "4xNDR");
    }
}

#[test]
fn no_value_is_never_a_zero() {
    for none in ["N/A", "-1", "0xfffffffffffffffe", "18446744073709551614", ""] {
        let fabric = read(&with_cell(SMALL, "PORTS", ELM1, "LID", none));
        assert_eq!(port(&fabric, "elm1 mlx5_0").lid(), None);
        let report = fabric.check(&CheckOptions::default());
        assert!(report.findings().iter().all(|it| it.code() != Code::LinkNotActive), "{report}");

        let fabric = read(&with_cell(SMALL, "NODES", "\"elm1 mlx5_0", "DeviceID", none));
        assert_eq!(fabric.find("elm1 mlx5_0").unwrap().device_id(), None);

        // Either form of a counter stands in for the other.
        let counters = |text: &str, column, value| with_cell(text, "PM_INFO", ELM1, column, value);
        let [basic, extended] = ["SymbolErrorCounter", "SymbolErrorCounterExt"];
        for (lacking, other) in [(basic, extended), (extended, basic)] {
            let text = counters(&counters(SMALL, lacking, none), other, "77");
            assert_eq!(count(&text, Counter::SymbolErrors), Count::Exact(77));
        }
        let text = counters(&counters(SMALL, basic, none), extended, none);
        assert_eq!(count(&text, Counter::SymbolErrors), Count::NotRead);
        let fabric = read(&text);
        assert!(matches!(coverage(&fabric, "old-errors"), Coverage::Partial(_)));
        let errors = ErrorCheck::new(&fabric, &fabric.sweeps()[1], &Thresholds::default());
        assert_eq!(errors.unread().len(), 1);
    }
}

#[test]
fn a_device_without_64_bit_counters_saturates() {
    let text = edited(SMALL, "PM_INFO", ELM1, |header, row| {
        let cell = |(column, cell): (&str, &str)| match column {
            "PortXmitData" => "4294967295".to_owned(),
            _ if column.contains("Ext") || column.contains("Cast") => "N/A".into(),
            _ => cell.into(),
        };
        Some(Vec::from_iter(header.split(',').zip(row.split(',')).map(cell)).join(","))
    });
    assert_eq!(count(&text, Counter::XmitData), Count::Saturated(u32::MAX.into()));
    assert_eq!(count(&text, Counter::UnicastXmitPackets), Count::Unsupported);
    assert_eq!(coverage(&read(&text), "new-errors"), Coverage::Whole);
}

#[test]
fn a_port_without_counters_does_not_pass_for_a_clean_one() {
    let fabric = read(&without_rows(SMALL, "PM_INFO", ELM1));
    assert!(matches!(coverage(&fabric, "old-errors"), Coverage::Partial(_)));
    assert!(!fabric.is_survey_complete());
}

#[test]
fn a_growth_counts_whichever_reading_the_counts_are_of() {
    let with_both = |text: &str, section, value| {
        let text = with_cell(text, section, ELM1, "PortRcvErrors", value);
        with_cell(&text, section, ELM1, "PortRcvErrorsExt", value)
    };
    for (listed, last) in [("7", 7), ("2", 7)] {
        let text = with_both(&with_both(SMALL, "PM_INFO", listed), "PM_DELTA", "5");
        assert_eq!(count(&text, Counter::RcvErrors), Count::Exact(last));
        let report = read(&text).check(&CheckOptions::default()).to_string();
        assert!(report.contains("elm1 mlx5_0 port 1: PortRcvErrors +5 between two"), "{report}");
    }
    for cleared in ["-5", "ERR", "18446744073709551611"] {
        let text = with_both(SMALL, "PM_DELTA", cleared);
        assert_eq!(count(&text, Counter::RcvErrors), Count::Exact(0));
        assert!(matches!(coverage(&read(&text), "new-errors"), Coverage::Partial(_)));
    }
}

#[test]
fn an_adapters_port_in_another_subnet_is_left_out() {
    let text = with_cell(SMALL, "NODES", "\"elm1 mlx5_0", "NumPorts", "2");
    let other = edited(&text, "PORTS", ELM1, |_, row| {
        Some(format!("{row}\n{}", row.replace(ELM1, "0x0200dd0000001000,0x77,2,")))
    });
    assert_eq!(read(&other), read(&text));
}

#[test]
fn a_date_that_cannot_be_read_is_not_known() {
    for text in
        [SMALL.replace("+0000\",\"\"", "+0000\",\"a\nb\""), SMALL.replace("2026-03-02", "Mon")]
    {
        assert_eq!(read(&text).links().count(), 11);
    }
    assert_eq!(read(&SMALL.replace("2026-03-02", "Mon")).origin().time, None);
}

#[test]
fn a_section_that_is_absent_or_empty_was_not_collected() {
    for (section, stage) in [
        ("PM_INFO", "old-errors"),
        ("PM_DELTA", "new-errors"),
        ("SM_INFO", "subnet-manager"),
        ("SWITCHES", "table-capacity"),
    ] {
        assert_eq!(coverage(&read(SMALL), stage), Coverage::Whole);
        for text in [without_section(section), without_rows(SMALL, section, "0x")] {
            assert!(matches!(coverage(&read(&text), stage), Coverage::NoData(_)), "{section}");
        }
    }

    // If no port claims a subnet manager either, there is none.
    let text = with_cell(SMALL, "PORTS", CORE_0, "CapMsk", "3880835144");
    let report = read(&without_rows(&text, "SM_INFO", "0x")).check(&CheckOptions::default());
    assert_eq!(report.findings()[0].code(), Code::NoSm);
}

#[test]
fn without_a_date_counters_have_no_time_and_are_still_compared() {
    let old = read(&without_section("RUN_INFO"));
    let table = serde_json::to_value(CounterTable::values(&old, &old.sweeps()[1])).unwrap();
    assert!(table["time"].is_null() && table["ports"][0]["time"].is_null(), "{table}");

    for text in [SMALL.to_owned(), without_section("RUN_INFO")] {
        let new = read(&with_cell(&text, "PM_INFO", ELM1, "PortRcvErrors", "9"));
        let change = new.diff(&old).changes()[0].to_string();
        assert!(change.ends_with("PortRcvErrors by 9"), "{change}");
    }
}

#[test]
fn a_host_that_is_gone_is_missing_and_one_that_is_silent_is_a_gap() {
    let mut silent = without_rows(SMALL, "NODES", "\"elm1 mlx5_0");
    silent = without_rows(&silent, "LINKS", "0x0200dd0000000200,1,");
    for section in ["PORTS", "PM_INFO", "PM_DELTA"] {
        silent = without_rows(&silent, section, ELM1);
    }
    let mut gone = silent.clone();
    for section in ["PORTS", "PM_INFO", "PM_DELTA"] {
        gone = without_rows(&gone, section, "0x0200dd0000000200,0x0200dd0000000200,1,");
    }

    let [whole, silent, gone] = [SMALL, &silent, &gone].map(read);
    assert!(gone.diff(&whole).changes()[0].to_string().starts_with("elm1 mlx5_0 is missing"));
    assert!(silent.diff(&whole).changes().is_empty() && silent.gaps().len() == 1);
    assert_eq!(silent.check(&CheckOptions::default()).findings()[0].code(), Code::Unresponsive);
}

#[test]
fn a_description_may_hold_commas_and_quotes() {
    for (cell, name) in [
        (r#""a, b;c ""#, "a, b;c "),
        (r#""19" rack,"x""#, r#"19" rack,"x"#),
        (r#""19"" rack, ""x""""#, r#"19" rack, "x""#),
        (r#""""#, ""),
        ("#1", "#1"),
    ] {
        let fabric = read(&SMALL.replace("\"elm1 mlx5_0\"", cell));
        let node = fabric.find("0x0200dd0000001000").unwrap();
        assert_eq!(node.description(), Some(name.as_bytes()));
    }
}

#[test]
fn it_reads_the_same_as_spreadsheets_save_it() {
    for (separator, quote) in [(",", ""), (";", ""), ("\t", ""), (",", "\""), (";", "\"")] {
        let mut text = String::new();
        for line in SMALL.lines() {
            let cell = |cell: &str| match cell.trim_matches('"') {
                cell if cell.contains(separator) => format!("\"{cell}\""),
                cell => format!("{quote}{cell}{quote}"),
            };
            let cells = line.split(',').chain(std::iter::repeat("")).take(60).map(cell);
            text += &(Vec::from_iter(cells).join(separator) + "\r\n");
        }
        assert_eq!(read(&text), read(SMALL), "{text}");
    }
    let lower = read(&SMALL.replace("NodeGUID", " nodeguid ").replace("PortNumber", "PortNum"));
    assert_eq!(lower, read(SMALL));
}

#[test]
fn a_wrong_row_is_refused_with_its_line_and_column() {
    let ports = |column, value| with_cell(SMALL, "PORTS", CORE_1, column, value);
    let links = |column, value| with_cell(SMALL, "LINKS", "0x0200dd0000000100,2,", column, value);
    let rounded = with_cell(SMALL, "PM_INFO", CORE_1, "PortXmitDataExtended", "3.85235E+12");
    for (text, message) in [
        (ports("LID", "70000"), "line 28: in PORTS, LID is out of range"),
        (ports("LID", "1f"), "line 28: in PORTS, LID is not a number"),
        (ports("LID", "1,2"), "line 28: in PORTS, the header has 54 columns, and this row 55"),
        (ports("PortNum", "66"), "line 28: in PORTS, the row is about a port that MF0;core1"),
        (ports("PortNum", "0"), "line 28: in PORTS, an earlier row is about this port"),
        (ports("NodeGuid", "0x5"), "line 28: in PORTS, the row is about a node that NODES lacks"),
        (
            ports("LID", &"0".repeat(70_000)),
            "line 28: in PORTS, the row is over the limit of 64 KiB",
        ),
        (links("PortNum1", "1"), "in LINKS, MF0;core1:MQM9700/U1 port 1 is also cabled to"),
        (links("PortNum1", "0"), "in LINKS, port 0 cannot have a cable"),
        (rounded, "in PM_INFO, PortXmitData has lost digits, as numbers do in a spreadsheet"),
        (SMALL.replace("NodeGuid2", "Other"), "LINKS has no column NodeGuid2"),
        (SMALL.replace("END_NODES\n", ""), "line 24: expected END_NODES first"),
        (without_section("LINKS"), "has no section LINKS"),
    ] {
        assert!(error(&text).contains(message), "{}", error(&text));
    }
}

#[test]
fn a_folder_must_hold_one_dump() {
    let folder = tempfile::tempdir().unwrap();
    let add = |name: &str| std::fs::write(folder.path().join(name), SMALL).unwrap();
    let load = || Fabric::load(folder.path()).map_err(|error| error.to_string());
    add("ibdiagnet2.log");
    assert!(load().unwrap_err().ends_with("this folder has no ibdiagnet2.db_csv"));
    add("monday.db_csv");
    add("._monday.db_csv");
    assert_eq!(load(), Ok(read(SMALL)));
    add("ibdiagnet2.db_csv.gz");
    assert!(load().unwrap_err().contains("several dumps: ibdiagnet2.db_csv.gz and monday.db_csv"));
}
