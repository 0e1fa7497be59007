//! Our metrics, rules and dashboard, as Prometheus and promtool take them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rigs::{Background, Program, Topology};
use serde_json::Value;

use super::*;

const MONITORING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../monitoring");

struct Prometheus {
    _process: Background,
    url: String,
}

impl Prometheus {
    fn scraping(watcher: &Watcher, folder: &Path, rules: &Path) -> Self {
        let config = format!(
            "global: {{ scrape_interval: 500ms, evaluation_interval: 500ms }}\n\
             rule_files: [{rules:?}]\n\
             scrape_configs: [{{ job_name: ibfabric, static_configs: [{{ targets: [{:?}] }}] }}]\n",
            watcher.address
        );
        fs::write(folder.join("prometheus.yml"), config).unwrap();
        let flags = "--config.file=prometheus.yml --storage.tsdb.path=data";
        let program = Program::new("prometheus").args(flags).dir(folder);
        let mut process = program.arg("--web.listen-address=127.0.0.1:0").spawn();
        process.wait_for("it is ready", |output| output.stderr.contains("Server is ready"));
        let log = process.output().stderr;
        let address = log.split_once("\"Listening on\" address=").unwrap().1.lines().next();
        Self { url: format!("http://{}", address.unwrap()), _process: process }
    }

    fn query(&self, query: &str) -> Vec<Value> {
        let promtool = Program::new("promtool").args("query instant -o json");
        serde_json::from_str(&promtool.arg(&self.url).arg(query).run().ok()).unwrap()
    }

    fn await_data(&self, query: &str, mut meanwhile: impl FnMut()) {
        wait_until(&format!("{query} has data"), || {
            meanwhile();
            !self.query(query).is_empty()
        });
    }
}

/// Each series, without its value.
fn series(metrics: &str) -> BTreeSet<&str> {
    let samples = metrics.lines().filter(|line| !line.starts_with('#'));
    samples.map(|line| line.rsplit_once(' ').unwrap().0).collect()
}

#[test]
fn promtool_passes_the_tests_of_our_rules() {
    Program::new("promtool").args("check rules alerts.yml").dir(MONITORING).run().ok();
    Program::new("promtool").args("test rules alerts.test.yml").dir(MONITORING).run().ok();

    let read = |name| fs::read_to_string(Path::new(MONITORING).join(name)).unwrap();
    let (rules, tests) = (read("alerts.yml"), read("alerts.test.yml"));
    for alert in rules.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(tests.contains(alert), "{alert} has no test");
    }
}

#[test]
fn promtool_passes_the_metrics_of_the_physical_layer_and_the_manual_names_each() {
    let folder = tempfile::tempdir().unwrap();
    let metrics = |flag: &str| {
        let watch = Program::new(rigs::ibfabric()).args("watch --sim demo -c 1 --textfile -");
        watch.args(flag).run().stdout
    };
    let (with, without) = (metrics("--physical"), metrics(""));
    assert_eq!(series(&with).len(), with.lines().filter(|it| !it.starts_with('#')).count());
    fs::write(folder.path().join("scrape"), &with).unwrap();
    Program::new("sh").arg("-c").arg("promtool check metrics < scrape").dir(&folder).run().ok();

    let manual = fs::read_to_string(Path::new(MONITORING).join("../docs/prometheus.md")).unwrap();
    let added: Vec<_> =
        with.lines().filter(|it| it.starts_with("# TYPE") && !without.contains(it)).collect();
    assert_eq!(added.len(), 16);
    for name in added.iter().map(|line| line.split(' ').nth(2).unwrap()) {
        assert!(manual.contains(&format!("`{}`", name.trim_start_matches("ibfabric_"))), "{name}");
    }
}

#[test]
fn prometheus_scrapes_a_sick_fabric_and_each_query_of_our_dashboard_has_data() {
    let mut tree = Topology::small();
    let (leaf, odd) = (tree.node("leaf3"), tree.ca("odd\\é{a=1}", 1));
    tree.cable((leaf, 7), (odd, 1), "1xHDR");
    let sim = Sim::start(&tree);
    fs::write(sim.dir().join("before.topo"), tree.to_string().replace("1xHDR", "4xHDR")).unwrap();
    let _master = sim.opensm().master();
    let watcher = watch(&sim, "--baseline before.topo");
    let prometheus =
        Prometheus::scraping(&watcher, sim.dir(), &Path::new(MONITORING).join("alerts.yml"));
    prometheus.await_data("up == 1", || {});

    sim.console(r#"Unlink "host7""#);
    set_counter(&sim, r#""leaf1"[4]"#, "PortRcvErrors", 65535);
    // PerfMgt's PortCounters, which leaves it unread though it is there.
    sim.console(r#"Error "host12" 100 18"#);
    let mut count = 0;
    let mut keep_counting = || {
        count += 1;
        for counter in ["SymbolErrorCounter", "PortXmitWait", "PortXmitDiscards"] {
            set_counter(&sim, r#""leaf1"[2]"#, counter, count);
        }
        set_counter(&sim, r#""host3"[1]"#, "SymbolErrorCounter", count);
        set_counter(&sim, r#""leaf2"[1]"#, "LinkDownedCounter", count.min(200));
    };

    let dashboard = fs::read_to_string(Path::new(MONITORING).join("dashboard.json")).unwrap();
    let dashboard: Value = serde_json::from_str(&dashboard).unwrap();
    let panels = dashboard["panels"].as_array().unwrap();
    assert!(panels.len() > 10);
    for target in panels.iter().flat_map(|panel| panel["targets"].as_array().unwrap()) {
        let query = target["expr"].as_str().unwrap().replace("$instance", &watcher.address);
        prometheus.await_data(&query.replace("$__rate_interval", "1m"), &mut keep_counting);
    }
    let firing = r#"ALERTS{alertname="InfinibandLinkFlapping", alertstate="firing"}"#;
    prometheus.await_data(firing, &mut keep_counting);
    let odd = prometheus.query(r#"infiniband_hca_info{hca=~"odd.*"}"#);
    assert!(odd[0]["metric"]["hca"].as_str().unwrap().starts_with("odd\\é{a=1}"), "{odd:?}");
    assert_eq!(prometheus.query("min_over_time(up[10m]) == 1").len(), 1);

    let metrics = watcher.scrape();
    assert_eq!(series(&metrics).len(), metrics.lines().filter(|it| !it.starts_with('#')).count());
    fs::write(sim.dir().join("scrape"), &metrics).unwrap();
    Program::new("sh").arg("-c").arg("promtool check metrics < scrape").dir(sim.dir()).run().ok();

    // The rules' own tests have made-up series, which must be some that we have.
    let rules = fs::read_to_string(Path::new(MONITORING).join("alerts.yml")).unwrap();
    for word in rules.split(|c: char| !c.is_alphanumeric() && c != '_') {
        assert!(!word.starts_with("ibfabric_") || metrics.contains(&format!("\n{word}")), "{word}");
    }
    for kind in rules.split("kind=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(metrics.contains(&format!("events_total{{kind=\"{kind}\"}}")), "{kind}");
    }
}

/// The folder has that exporter's `infiniband.rules`, and its output `NAME.prom` for a fabric.
#[test]
#[ignore = "it needs IBFABRIC_FABRICS and IBFABRIC_EXPORTER"]
fn we_have_the_series_of_infiniband_exporter_and_its_rules_record_ours() {
    let folder = |name| std::path::PathBuf::from(std::env::var_os(name).expect(name));
    let (fabrics, exporter) = (folder("IBFABRIC_FABRICS"), folder("IBFABRIC_EXPORTER"));
    let sim = Sim::load(fabrics.join("ufm-lab-mixed.topo"));
    let _master = sim.opensm().master();
    let watcher = Watcher::start(sim.ibfabric("watch -i 0.2"));

    let (theirs, ours) =
        (fs::read_to_string(exporter.join("ufm-lab-mixed.prom")).unwrap(), watcher.scrape());
    let mut compared = 0;
    for series in series(&theirs) {
        let name = series.split('{').next().unwrap();
        if name.ends_with("_info") || name.contains("_data_bytes") || name.contains("_packets") {
            assert!(sample(&ours, series).is_some(), "we lack {series}");
            compared += 1;
        } else if name.ends_with("_bytes_per_second") {
            let (theirs, ours) = (sample(&theirs, series).unwrap(), sample(&ours, series).unwrap());
            // Its lane of HDR has 50 Gb/s on the wire too.
            let is_raw_hdr = name.contains("_raw_") && theirs == 25e9;
            assert_eq!(ours, if is_raw_hdr { 26.5625e9 } else { theirs }, "{series}");
        }
    }
    assert!(compared > 250, "{compared}");

    let prometheus = Prometheus::scraping(&watcher, sim.dir(), &exporter.join("infiniband.rules"));
    for record in ["receive_data_bytes:irate5m", "symbol_error:delta5m", "transmit_wait:delta5m"] {
        prometheus.await_data(&format!("infiniband:switch_port_{record}{{uplink!=\"\"}}"), || {});
    }
    assert_eq!(prometheus.query("ALERTS"), [Value::Null; 0]);
}
