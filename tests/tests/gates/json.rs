//! The fields of each JSON report with their types, and the columns of the CSV.

use std::fs;

use rigs::Program;
use serde_json::Value;

use crate::listing::{Listing, assert_kept};
use crate::snapshots::V1;
use crate::workspace;

/// `sick.json` has a gap, unread counters and duplicate GUIDs, so that few fields stay null.
const REPORTS: [&str; 58] = [
    "cabling --sim demo",
    "cabling --load recabled.topo --plan plan.csv",
    "check --sim demo",
    "check --load sick.json",
    "check --sim demo -w node[01-04] --known known",
    "check --sim demo --routes",
    "check --sim demo --physical",
    "counters --sim demo node04",
    "counters --sim demo --details",
    "counters --sim demo --interval 1",
    "counters --load sick.json --details",
    "counters --load sick.json --interval 1",
    "diff demo.json.gz sick.json",
    "diff sick.json demo.json.gz",
    "diff demo.json.gz later.json",
    "diff demo.json.gz recabled.topo",
    "diff recabled.topo demo.json.gz",
    "diff routed.json astray.json",
    "diff routed.json unread.json",
    "discover --sim demo --max-hops 9",
    "discover --load sick.json",
    "errors --sim demo",
    "errors --load sick.json",
    "health --sim demo --rate 800",
    "inventory --sim demo",
    "inventory --sim sick.json",
    "links --sim demo",
    "links --load sick.json",
    "nodes --sim demo",
    "nodes --load sick.json",
    "ping --sim demo node05",
    "report --sim demo page.html",
    "routes --sim demo",
    "routes --sim sick.json",
    "routes --load astray.json",
    "routes --load unread.json leaf1",
    "routes --sim sick.json --dump",
    "routes --sim demo --through leaf1 21",
    "routes --sim sick.json --through leaf1 1",
    "shape --sim demo",
    "slurm --sim demo",
    "sm --sim demo",
    "sm --load sick.json",
    "sm --load hung-sm.json",
    "snapshot --sim demo new.json",
    "snapshot --load sick.json new.json",
    "stat --sim demo",
    "trace --sim demo node04 node21",
    "trace --sim sick.json node01 node03",
    "trace --sim no-lid.topo node01 node20",
    "trace --sim two-rails.topo node01 node20",
    "trace --load astray.json node01 node20",
    "watch --sim demo -c 2",
    "why --load astray.json node01 node20",
    "why --sim demo node04",
    "why --sim demo node05 node20",
    "why --sim demo nobody",
    "why --sim sick.json node03",
];

#[test]
fn json_and_csv_keep_all_released_fields() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &str| Program::new(rigs::ibfabric()).args(args).dir(&folder).run();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();

    let sick = fs::read_to_string(workspace().join(V1)).unwrap();
    write("sick.json", &sick);
    write("hung-sm.json", &sick.replace(r#""sm_info":"#, r#""unread":"timeout","ignored":"#));
    let demo = run("discover --sim demo").ok();
    write("recabled.topo", &demo.replace("node07", "login").replace("4xHDR", "4xEDR"));
    write("no-lid.topo", &demo.replace("lid 23 ", "lid 0 "));
    let two_rails = demo.replace("node02 mlx5_0", "node01 mlx5_1");
    write("two-rails.topo", &two_rails);
    write("known", "errors-rising:0x0002c90300100000/4 until=2999-01-01 # a note");
    write("plan.csv", &run("cabling --sim demo").ok());
    run("snapshot --sim demo demo.json.gz").ok();
    run("snapshot --sim demo --interval 600 later.json").ok();
    run("snapshot --sim demo --routes routed.json").ok();
    let mut routed: Value =
        serde_json::from_slice(&fs::read(folder.path().join("routed.json")).unwrap()).unwrap();
    // With each other's tables, the two leaves send all astray.
    let [a, b] = [0, 1].map(|index| routed["forwarding"][index]["ports"].take());
    (routed["forwarding"][0]["ports"], routed["forwarding"][1]["ports"]) = (b, a);
    write("astray.json", &routed.to_string());
    routed["forwarding"][0]["gaps"] =
        serde_json::json!([{"first": 1, "last": 9, "unread": "timeout"}]);
    write("unread.json", &routed.to_string());

    let mut listing = Listing::new();
    for args in REPORTS {
        let output = run(&format!("{args} --json"));
        let report = serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output}"));
        let subcommand = args.split(' ').next().unwrap();
        add_fields(&mut listing, format!("{subcommand} "), &report);
    }
    for args in [
        "counters --csv",
        "counters --csv --details",
        "counters --csv --interval 1",
        "inventory --csv",
    ] {
        let csv = run(&format!("{args} --sim demo")).ok();
        for column in csv.lines().next().unwrap().split(',') {
            listing.insert(format!("{args} {column}"));
        }
    }
    assert_kept("json.txt", &listing);
}

/// Adds a line such as `check .findings[].code: string` for each value.
fn add_fields(listing: &mut Listing, path: String, value: &Value) {
    // Any field may be null, and any list empty, so these promise only their name.
    listing.insert(path.trim_end().into());
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            for item in items {
                add_fields(listing, format!("{path}[]"), item);
            }
            return;
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                add_fields(listing, format!("{path}.{name}"), field);
            }
            return;
        }
    };
    listing.insert(format!("{path}: {kind}"));
}
