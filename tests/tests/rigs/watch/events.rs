//! Staged faults are told in time, and nothing else is.

use rigs::{Background, Topology};
use serde_json::Value;

use super::*;

struct Stage {
    watcher: Watcher,
    master: Option<Background>,
    sim: Sim,
    /// The lines that have been looked at.
    seen: usize,
}

impl Stage {
    fn new() -> Self {
        let sim = Sim::start(Topology::small());
        let master = sim.opensm().host("host2").master();
        Self { watcher: watch(&sim, "--json --debug --debug"), master: Some(master), sim, seen: 0 }
    }

    /// Does something, and fails if three more sweeps end without an event of this kind.
    fn is_told_in_time(&mut self, kind: &str, stage: impl FnOnce(&mut Self)) -> Value {
        let series = format!("ibfabric_events_total{{kind=\"{kind}\"}}");
        let before = sample(&self.watcher.scrape(), &series);
        stage(self);
        let last = sweeps(&self.watcher.scrape()) + 3.0;
        wait_until("it is told", || {
            let metrics = self.watcher.scrape();
            let is_told = sample(&metrics, &series) > before;
            assert!(is_told || sweeps(&metrics) < last, "no {kind}: {}", self.stdout());
            is_told
        });
        self.await_event(kind, "")
    }

    /// Gives ibsim some commands, of which it cannot see one without the others.
    fn all_at_once(&self, commands: &[&str]) {
        self.watcher.process.signal("STOP");
        for command in commands {
            self.sim.console(command);
        }
        self.watcher.process.signal("CONT");
    }

    fn stdout(&mut self) -> String {
        self.watcher.process.output().stdout
    }

    fn events(&mut self) -> Vec<Value> {
        let text = self.stdout();
        let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The next event of a kind, and of a phase unless that is empty.
    fn await_event(&mut self, kind: &str, phase: &str) -> Value {
        let mut found = None;
        wait_until(kind, || {
            let mut events = self.events().into_iter().enumerate().skip(self.seen);
            found = events
                .find(|(_, it)| it["kind"] == kind && (phase.is_empty() || it["phase"] == phase));
            found.is_some()
        });
        let (index, event) = found.unwrap();
        self.seen = index + 1;
        event
    }

    /// Ends it, and returns the kind and phase of all that it told.
    fn finish(mut self) -> Vec<String> {
        await_sweeps(&self.watcher, 5.0);
        let told = self
            .events()
            .iter()
            .map(|it| format!("{} {}", it["kind"], it["phase"]).replace('"', ""))
            .collect();
        self.watcher.process.signal("TERM");
        let log = self.watcher.process.wait().exits(0).stderr;
        let sent: Vec<_> = log.lines().filter(|line| line.contains(" send ")).collect();
        assert!(sent.len() > 500 && sent.iter().all(|line| line.contains(" send Get")));
        told
    }
}

#[test]
fn a_quiet_fabric_gives_no_event() {
    let stage = Stage::new();
    await_sweeps(&stage.watcher, 15.0);
    assert_eq!(stage.finish(), [""; 0]);
}

#[test]
fn nor_do_real_ones() {
    let scratch = tempfile::tempdir().unwrap();
    for file in crate::stock_layouts::files(scratch.path()) {
        let sim = Sim::load(&file);
        let _master = sim.opensm().master();
        assert_eq!(sim.ibfabric("watch -i 0.1 -c 3").run().ok(), "", "{}", file.display());
    }
}

#[test]
fn a_host_that_is_unplugged() {
    let mut stage = Stage::new();
    stage.sim.ibfabric("snapshot --interval 0.01 before.json").host("host1").run().ok();
    let event = stage.is_told_in_time("node-missing", |it| _ = it.sim.console(r#"Unlink "host7""#));
    assert_eq!((&event["place"], &event["hosts"][0]), (&"host7".into(), &"host7".into()));
    let report = crate::diagnosis::check(&stage.sim, "--baseline before.json", 1);
    assert!(report["findings"].as_array().unwrap().iter().any(|it| it["key"] == event["key"]));

    stage.sim.console(r#"ReLink "host7""#);
    assert_eq!(stage.await_event("node-missing", "end")["key"], event["key"]);
    assert_eq!(stage.finish(), ["node-missing start", "node-missing end"]);
}

#[test]
fn a_switch_that_dies() {
    let mut stage = Stage::new();
    let event = stage.is_told_in_time("node-missing", |it| _ = it.sim.console(r#"Unlink "leaf3""#));
    assert_eq!(event["hosts"].as_array().unwrap().len(), 4);
    assert_eq!(stage.finish(), ["node-missing start"]);
}

/// ibsim's links do not count their losses, so the counter is set as a switch would.
#[test]
fn a_link_that_flaps() {
    let mut stage = Stage::new();
    let downs =
        |n| move |it: &mut Stage| set_counter(&it.sim, r#""leaf2"[3]"#, "LinkDownedCounter", n);
    stage.is_told_in_time("link-flap", downs(1));
    let event = stage.is_told_in_time("flapping", downs(3));
    assert_eq!(event["place"], "leaf2 port 3 <-> host7 port 1");
    assert_eq!(stage.finish(), ["link-flap once", "flapping start"]);
}

/// With no subnet manager to activate it, the link shows by its state that it has been down.
#[test]
fn a_link_that_bounces_between_two_sweeps() {
    let mut stage = Stage::new();
    stage.is_told_in_time("no-master", |it| it.master = None);
    let bounce = [r#"Unlink "leaf2"[5]"#, r#"ReLink "leaf2"[5]"#];
    stage.is_told_in_time("link-flap", |it| it.all_at_once(&bounce));
}

#[test]
fn two_cables_that_are_swapped() {
    let mut stage = Stage::new();
    let swap = [
        r#"Unlink "host5"[1]"#,
        r#"Unlink "host9"[1]"#,
        r#"Link "leaf2"[1] "host9"[1]"#,
        r#"Link "leaf3"[1] "host5"[1]"#,
    ];
    let event = stage.is_told_in_time("node-moved", |it| it.all_at_once(&swap));
    let swapped = "the cables of host5 and host9 are swapped: leaf2 port 1 and leaf3 port 1";
    assert_eq!(event["summary"], swapped);
    assert_eq!(stage.finish(), ["node-moved once"]);
}

#[test]
fn errors_that_rise() {
    let mut stage = Stage::new();
    let errors = |it: &mut Stage| set_counter(&it.sim, r#""leaf2"[3]"#, "SymbolErrorCounter", 35);
    let event = stage.is_told_in_time("errors", errors);
    assert!(event["summary"].as_str().unwrap().contains("SymbolErrorCounter +35"), "{event}");
    set_counter(&stage.sim, r#""leaf2"[3]"#, "SymbolErrorCounter", 70);
    assert_eq!(stage.finish(), ["errors start"]);
}

#[test]
fn counters_that_perfquery_clears() {
    let mut stage = Stage::new();
    let tree = Topology::small();
    let reset = format!("perfquery -x -R {} 1", tree.lid(tree.node("host7"), 1));
    await_sweeps(&stage.watcher, 5.0);
    stage.is_told_in_time("counters-cleared", |it| _ = it.sim.command(&reset).run().ok());
    assert_eq!(stage.finish(), ["counters-cleared once"]);
}

#[test]
fn a_subnet_manager_that_dies_and_another_that_gives_all_new_lids() {
    let mut stage = Stage::new();
    assert_eq!(stage.is_told_in_time("no-master", |it| it.master = None)["key"], "no-sm");

    stage.master = Some(stage.sim.opensm().host("host9").args("--reassign_lids --lmc 1").master());
    stage.await_event("new-master", "");
    wait_until("all ports are read", || {
        let metrics = stage.watcher.scrape();
        sample(&metrics, "ibfabric_unread_ports") == Some(0.0)
    });
    let mut told = stage.finish();
    told.sort();
    told.dedup();
    assert_eq!(
        told,
        ["addresses-changed once", "new-master once", "no-master end", "no-master start"]
    );
}

#[test]
fn its_own_cable_that_is_pulled() {
    let mut stage = Stage::new();
    stage.sim.console(r#"Unlink "host1""#);
    stage.await_event("blind", "start");
    assert_eq!(sample(&stage.watcher.scrape(), "ibfabric_up"), Some(0.0));
    stage.sim.console(r#"ReLink "host1""#);
    stage.await_event("blind", "end");
    assert_eq!(stage.finish(), ["blind start", "blind end"]);
}
