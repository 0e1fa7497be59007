//! `shape`, `cabling` and `slurm`, and what `check` finds in the files of `cases`.

use super::*;

fn run_case(args: &str) -> (i32, String, String) {
    finish(command(args).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/cases")))
}

fn json(args: &str, status: i32) -> Value {
    let (found, stdout, stderr) = run_case(&format!("{args} --json"));
    assert_eq!(found, status, "{args}: {stdout}{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

/// A field of each item of a list.
fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap().into()).collect()
}

#[test]
fn check_finds_just_what_is_in_each_case() {
    for (file, codes) in [
        ("rails", &[][..]),
        ("planes", &[]),
        ("plane-missing", &["missing-plane"]),
        ("host-on-spine", &["link-degraded"]),
        ("all-uplinks-1xSDR", &["link-degraded"; 2]),
        ("rails-miscabled", &["uneven-uplinks", "missing-adapter", "wrong-rail"]),
    ] {
        let status = i32::from(!codes.is_empty());
        let report = json(&format!("check --load {file}.topo"), status);
        assert_eq!(each(&report["findings"], "code"), codes, "{file}");
        json(&format!("check --sim {file}.topo"), status);
    }
}

#[test]
fn why_takes_the_planes_of_a_port_as_one() {
    let climbs = &json("why node1 node2 --sim planes.topo", 0)["climbs"];
    assert_eq!(
        (climbs.as_array().unwrap().len(), climbs[0]["best_gbps"].as_f64().unwrap().round()),
        (1, 795.0)
    );
    json("why node2 --sim plane-missing.topo", 1);
    assert_eq!(run_case("links -l --load planes.topo").1.matches("1X").count(), 2 * 16);
}

#[test]
fn the_shape_has_each_switch_and_host() {
    let shape = json("shape --load rails.topo", 0);
    assert_eq!([&shape["tree"], &shape["complete"]], [true, true]);
    assert_eq!(
        [&shape["rails"], &shape["switches"][2]["rail"], &shape["hosts"][64]["tier"]],
        [4, 3, 2]
    );
    assert_eq!(shape["tiers"][0]["oversubscription"], 4.0);
    assert_eq!(run_on(with_gap, "shape --load file").0, 3);
}

#[test]
fn a_plan_is_told_as_three_exchanges_and_two_missing_cables() {
    let args = "--load rails-miscabled.topo --plan rails-plan.csv";
    let cabling = json(&format!("cabling {args}"), 1);
    assert_eq!([&cabling["planned"], &cabling["matched"]], [321, 313]);
    assert_eq!(
        each(&cabling["changes"], "code"),
        ["exchange", "exchange", "exchange", "missing", "missing"]
    );
    assert_eq!(
        cabling["changes"][0]["message"],
        "exchange the cables at leaf-su1-r0 ports 3 and 4"
    );
    assert_eq!(cabling["changes"][0]["rows"][0], "rails-plan.csv:10");
    assert_eq!(each(&json(&format!("check {args}"), 1)["findings"], "code"), ["miscabled"; 5]);

    json("cabling --sim rails.topo --plan rails-plan.csv --plan rails-plan.csv", 0);
    let sorted = |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(String::from));
    assert_eq!(
        sorted(&run_case("cabling --load rails.topo").1),
        sorted(include_str!("cases/rails-plan.csv"))
    );
    let (status, _, stderr) = run_case("check --load rails.topo --plan rails.topo");
    assert!(status == 2 && stderr.contains("rails.topo: not a cabling plan"), "{stderr}");
}

#[test]
fn slurm_lists_what_it_leaves_out_on_standard_error() {
    let (status, stdout, stderr) =
        run_on(|text| text.replace("node02", "localhost"), "slurm --load file");
    assert!(status == 0 && stdout.contains("SwitchName=leaf1 Nodes=node[01,03-18]\n"), "{stdout}");
    assert!(stderr.contains("localhost mlx5_0 port 1, cabled to leaf1 port 2"), "{stderr}");

    let (_, stdout, stderr) =
        run_on(|_| "# ours\r\nnode01\r\nnode[36-38]\r\n".into(), "slurm --sim demo -w @file");
    assert!(stdout.ends_with("Nodes=node36\nSwitchName=spine1 Switches=leaf[1-2]\n"), "{stdout}");
    assert!(stderr.ends_with("left out: node[37-38]\n"), "{stderr}");
    assert_eq!(
        json("slurm --load rails.topo --format block -w gpu[001-064]", 0)["block_sizes"][1],
        64
    );
    for list in ["gpu[1-", "nobody"] {
        assert_eq!(run_case(&format!("slurm --load rails.topo -w {list}")).0, 2);
    }
}
