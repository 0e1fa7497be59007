//! The files of other tools, and files that are damaged.

use std::io::Write;

use super::*;

fn in_cases(args: &str) -> (i32, String, String) {
    finish(command(args).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/cases")))
}

#[test]
fn each_format_is_a_source_for_load_and_sim() {
    for (file, nodes) in [("ibdiagnet2", 10), ("ports.txt", 2), ("no-guids.net", 2)] {
        for source in ["--load", "--sim"] {
            let (status, stdout, stderr) = in_cases(&format!("nodes {source} {file}"));
            assert_eq!((status, stdout.lines().count()), (0, nodes), "{stderr}");
        }
        assert_eq!(in_cases(&format!("diff {file} {file}")).0, 0);
    }
    let (status, stdout, _) = in_cases("errors --load ibdiagnet2/ibdiagnet2.db_csv");
    assert!(status == 1 && stdout.contains("SymbolErrorCounter = 31000"), "{stdout}");

    let report: Value = serde_json::from_str(&in_cases("nodes --json --load ports.txt").1).unwrap();
    let known = report["nodes"].as_array().unwrap().iter().map(|node| &node["guid_known"]);
    assert_eq!(Vec::from_iter(known), [false, true]);
}

#[test]
fn a_file_that_is_cut_or_joined_exits_2_and_names_the_line() {
    for (file, message) in [
        ("cut-first.topo", ":11: expected a port number from 1 to 254. The file ends within"),
        ("cut-lid.topo", ":184: the file ends within this line"),
        ("two-subnets.topo", ":61: a second dump starts here"),
    ] {
        let (status, stdout, stderr) = in_cases(&format!("nodes --load {file}"));
        assert_eq!((status, &*stdout), (2, ""));
        assert!(stderr.starts_with(&format!("ibfabric: {file}{message}")), "{stderr}");
    }
}

#[test]
fn an_odd_line_of_a_name_map_is_one_warning() {
    let warning = "ibfabric: no-name.map:2: the line has a GUID, but no name, so it is ignored\n";
    let (status, stdout, stderr) = in_cases("nodes --load mapped.topo --node-name-map no-name.map");
    assert_eq!((status, &*stderr), (0, warning));
    assert!(stdout.contains("rack1-edge") && stdout.contains("elm mlx5_0"), "{stdout}");

    let args = "check --load mapped.topo --baseline mapped.topo --node-name-map no-name.map";
    assert_eq!(in_cases(args).2, warning);
}

#[test]
fn tables_are_added_to_the_source_and_to_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let tables = run("routes --dump --sim demo").1;
    let holed = tables.replacen("0x000a 007", "0x000a 019", 1);
    assert_ne!(holed, tables);
    let ports = run("discover -p --sim demo").1;
    let some = tables[..tables.rfind("Unicast").unwrap()].to_owned();
    for (name, text) in [("some", some), ("ports", ports), ("tables", tables), ("holed", holed)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let run = |args: &str| finish(command(args).current_dir(&folder));

    for source in ["--load", "--sim"] {
        let (status, stdout, stderr) = run(&format!("routes {source} ports --load-routes tables"));
        assert!(status == 0 && stdout.contains("1260 arrive"), "{stdout}{stderr}");
        assert!(!stderr.contains("makes them up"), "{stderr}");
        let (status, stdout, _) = run(&format!("routes {source} ports --load-routes holed"));
        assert!(status == 1 && stdout.contains("route-broken"), "{stdout}");
        let (status, stdout, _) = run(&format!("routes {source} ports --load-routes some"));
        assert!(status == 3 && stdout.contains("2 of 3 switches read"), "{stdout}");
    }
    let (_, stdout, _) = run("why node01 node20 --load ports --load-routes tables");
    assert!(stdout.contains("the file does not record subnet managers"), "{stdout}");
    assert_eq!(run("trace node01 node20 --load ports --load-routes tables").0, 0);
    assert_eq!(run("snapshot saved --load ports --load-routes tables").0, 0);
    let (status, stdout, _) = run("diff saved --load ports --load-routes holed");
    assert!(status == 1 && stdout.starts_with("1 of "), "{stdout}");

    assert_cannot_run(&[
        ("routes --load-routes file", "needs --load FILE or --sim FILE"),
        ("routes --sim demo --load-routes file", "needs --load FILE or --sim FILE"),
        ("routes --load file --load-routes file", "file: not the output of ibroute"),
        ("routes --load file --load-routes .", ".: no file in this folder is the output of"),
    ]);
}

#[test]
fn a_small_file_that_expands_hugely_is_refused_under_a_memory_cap() {
    let folder = tempfile::tempdir().unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&[b'['; 1 << 20]).unwrap();
    let mebibyte = gzip.finish().unwrap();
    for (mebibytes, cause) in [
        (4096, "larger than the limit of 512 MiB"),
        (400, "there is no memory for the 400 MiB that it holds"),
        (8, "not a topology file"),
    ] {
        fs::write(folder.path().join("file"), mebibyte.repeat(mebibytes)).unwrap();
        let mut capped = Command::new("sh");
        capped.args(["-c", "ulimit -v 200000 && exec \"$0\" nodes --load file"]);
        let (status, _, stderr) =
            finish(capped.arg(env!("CARGO_BIN_EXE_ibfabric")).current_dir(&folder));
        assert!(status == 2 && stderr.contains(cause), "{status}: {stderr}");
    }
}
