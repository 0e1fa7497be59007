//! `discover`, `nodes` and `links` print what the stock tools print, under ibsim.

use std::path::{Path, PathBuf};

use rigs::{Program, Sim, Topology};

/// A stock command, ours, and how a line that starts a node's block starts.
const COMMANDS: [(&str, &str, &[&str]); 3] = [
    ("ibnetdiscover -o 16", "discover", &["vendid="]),
    ("ibnodes", "nodes", &[""]),
    ("iblinkinfo -o 16", "links", &["Switch:", "CA:", "Router:"]),
];

/// The blocks of lines, sorted, as only their order may differ.
fn blocks(text: &str, starts: &[&str]) -> Vec<String> {
    let mut blocks = vec![String::new()];
    for line in text.lines().filter(|line| !line.is_empty() && !line.contains("generated on")) {
        if starts.iter().any(|start| line.starts_with(start)) {
            blocks.push(String::new());
        }
        *blocks.last_mut().unwrap() += &format!("{line}\n");
    }
    blocks.sort();
    blocks
}

#[track_caller]
fn assert_same(stock: &str, ours: &str, starts: &[&str], what: &str) {
    let (stock, ours) = (blocks(stock, starts), blocks(ours, starts));
    assert!(stock.len() > 1, "{what}: the stock tool printed nothing");
    stock.iter().zip(&ours).for_each(|(stock, ours)| assert_eq!(stock, ours, "{what}"));
    assert_eq!(stock.len(), ours.len(), "{what}");
}

fn compare(sim: &Sim, host: &str, (stock, ours, starts): (&str, &str, &[&str])) {
    let [expected, got] =
        [sim.command(stock), sim.ibfabric(ours)].map(|it| it.host(host).run().ok());
    assert_same(&expected, &got, starts, &format!("{ours} from {host}"));
}

fn compare_before_and_after_routing(sim: &Sim, hosts: [&str; 2]) {
    for is_routed in [false, true] {
        if is_routed {
            sim.route();
        }
        hosts.iter().for_each(|host| COMMANDS.into_iter().for_each(|it| compare(sim, host, it)));
    }
}

/// Every width and every speed that ibsim has, a router, a CA with two cables, parallel cables
/// and a cable from a switch to itself.
pub(crate) fn oddities() -> Topology {
    let mut fabric = Topology::default();
    let (a, b) = (fabric.switch("a", 36), fabric.switch("rack #2", 200));
    fabric.device_id(a, 0xc738).device_id(b, 0xc738);
    let rates = ["1xSDR", "2xHDR", "4xQDR", "8xDDR", "12xEDR", "4xFDR", "4xFDR10"];
    for (port, rate) in (1..).zip(rates) {
        let host = fabric.ca(&format!("host{port}"), 1);
        fabric.device_id(host, 0x1003).cable((host, 1), (a, port), rate);
        fabric.cable((a, 20 + port), (b, 130 + port), rate);
    }
    let (both, router) = (fabric.ca("both", 2), fabric.router("gateway", 4));
    fabric.cable((both, 1), (a, 10), "4xEDR").cable((both, 2), (b, 1), "4xEDR");
    fabric.cable((router, 3), (b, 2), "4xSDR").cable((b, 5), (b, 6), "4xFDR10");
    fabric
}

#[test]
fn generated_fabrics() {
    compare_before_and_after_routing(&Sim::start(oddities()), ["a", "both"]);
    compare_before_and_after_routing(&Sim::start(Topology::small()), ["leaf2", "host1"]);
}

#[test]
fn two_cas_back_to_back() {
    let mut fabric = Topology::default();
    let (a, b) = (fabric.ca("a", 1), fabric.ca("b", 1));
    fabric.cable((a, 1), (b, 1), "4xEDR");
    let sim = Sim::start(fabric);
    COMMANDS.into_iter().for_each(|command| compare(&sim, "a", command));
}

#[test]
fn flags() {
    let fabric = oddities();
    let sim = Sim::start(&fabric);
    sim.route();
    let [switch, host] = ["a", "host3"].map(|name| fabric.guid(fabric.node(name)));
    let map = format!("{switch:#x} \"top of rack\"\n{host:#x} \"login\"\n");
    std::fs::write(sim.dir().join("map"), map).unwrap();

    for flags in ["-p", "-l", "-H", "-S", "-R", "--node-name-map map", "-p --node-name-map map"] {
        compare(
            &sim,
            "host1",
            (&format!("ibnetdiscover {flags}"), &format!("discover {flags}"), &[""]),
        );
    }
    for (stock, flag) in
        [("ibhosts", "hosts"), ("ibswitches", "switches"), ("ibrouters", "routers")]
    {
        compare(&sim, "host1", (stock, &format!("nodes --{flag}"), &[""]));
    }
    let some = ["-l", "-d", "-p", "-l -p", "--switches-only", "--cas-only", "-D 0,1", "-D 0,1,21"];
    for flags in some.into_iter().chain(["-l --node-name-map map"]) {
        compare(&sim, "host1", (&format!("iblinkinfo {flags}"), &format!("links {flags}"), &[""]));
    }
    // The stock tool needs an SA for -G, so it is given the route instead.
    compare(&sim, "host1", ("iblinkinfo -D 0,1", &format!("links -G {switch:#x}"), &[""]));
}

#[test]
fn a_silenced_switch_is_named_and_the_rest_is_printed() {
    let sim = Sim::start(Topology::small());
    sim.console(r#"Error "leaf3" 100"#);
    let output = sim.ibfabric("nodes").host("host1").run().exits(3);
    assert_eq!(output.stdout.lines().count(), 17 - 5, "{output}");
    for spine in ["spine1", "spine2"] {
        assert!(output.stderr.contains(&format!("cannot see behind {spine} port 3")), "{output}");
    }
    sim.ibfabric("nodes --allow-partial").host("host1").run().exits(0);
}

/// The topology files in the folder that `IBFABRIC_FABRICS` names, and a generated one.
pub(crate) fn files(scratch: &Path) -> Vec<PathBuf> {
    let generated = scratch.join("generated.topo");
    let text = Sim::start(Topology::three_level(6, 4)).command("ibnetdiscover").run().ok();
    std::fs::write(&generated, text).unwrap();
    let Some(folder) = std::env::var_os("IBFABRIC_FABRICS") else { return vec![generated] };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let real: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "topo")).collect();
    assert!(!real.is_empty(), "IBFABRIC_FABRICS has no .topo file");
    real.into_iter().chain([generated]).collect()
}

/// The ID of the first node of a kind in a topology file.
pub(crate) fn first_id<'a>(text: &'a str, kind: &str) -> &'a str {
    text.lines().find(|line| line.starts_with(kind)).unwrap().split('"').nth(1).unwrap()
}

#[test]
fn topology_files_under_ibsim() {
    let scratch = tempfile::tempdir().unwrap();
    for file in files(scratch.path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        let hosts = [first_id(&text, "Switch"), first_id(&text, "Ca")];
        compare_before_and_after_routing(&Sim::load(&file), hosts);
    }
}

#[test]
fn topology_files_come_back_whole_and_ibsim_loads_what_we_write() {
    // Some files have lost their tabs, or have a prompt around them.
    let squeezed = |text: &str| {
        let lines = text.lines().map(|line| line.replace(char::is_whitespace, ""));
        let lines = lines.filter(|line| !line.starts_with(['#', '=']) && !line.ends_with('#'));
        lines.collect::<Vec<_>>().join("\n")
    };
    let scratch = tempfile::tempdir().unwrap();
    for file in files(scratch.path()) {
        let (text, what) = (std::fs::read_to_string(&file).unwrap(), file.display().to_string());
        let [_, written] = ["--load", "--sim"].map(|source| {
            let ours =
                Program::new(rigs::ibfabric()).arg("discover").arg(source).arg(&file).run().ok();
            assert_same(&squeezed(&text), &squeezed(&ours), &["vendid="], &what);
            ours
        });
        let [theirs, ours] = [Sim::load(&file), Sim::start(written)]
            .map(|sim| sim.command("ibnetdiscover -o 16").host(first_id(&text, "Ca")).run().ok());
        assert_same(&theirs, &ours, &["vendid="], &what);
    }
}
