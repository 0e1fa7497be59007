//! Baselines, plans, known faults and jobs.

use std::time::Duration;

use super::{Watch, kinds, line};
use crate::Counter::SymbolErrors;
use crate::sim::Incident::*;
use crate::sim::Simulator;
use crate::testing::{demo, scanner, small};
use crate::{CheckOptions, Code, Fabric, KnownFaults, Monitor, Plan, format};

/// A fabric that lost an uplink before the monitor began.
fn restarted(options: CheckOptions) -> Watch {
    let mut simulator = small();
    let uplink = simulator.at("leaf2", 5);
    simulator.schedule(Duration::ZERO, Unplug(uplink)).schedule(Duration::ZERO, Activate);
    Watch::new(simulator, options)
}

fn known(lines: &str) -> CheckOptions {
    CheckOptions::default().known(KnownFaults::from_bytes(lines.as_bytes(), "known").unwrap())
}

#[test]
fn without_a_baseline_a_dead_link_is_normal() {
    let mut watch = restarted(CheckOptions::default());
    watch.assert_quiet(20);
    assert_eq!(kinds(watch.replug("leaf2", [5]).told(20)), ["link-added once"]);
    assert_eq!(watch.events.len(), 1);
}

#[test]
fn with_a_baseline_it_is_told_at_once_from_a_snapshot_or_a_topology_file() {
    let snapshot = small().survey();
    let file = Fabric::from_bytes(format::topology(&snapshot).to_string().as_bytes()).unwrap();
    let listing = String::from_iter(snapshot.nodes().map(|it| format::port_lines(it).to_string()));
    let listing = Fabric::from_bytes(listing.as_bytes()).unwrap();
    for baseline in [snapshot, file, listing] {
        let mut watch = restarted(CheckOptions::default().baseline(baseline));
        assert_eq!(kinds(watch.events.iter().map(line).collect()), ["link-down start"]);
        assert_eq!(watch.sample("ibfabric_link_state", &["leaf2", "spine1"]), Some(1.0));
        watch.assert_quiet(20);
        assert_eq!(kinds(watch.replug("leaf2", [5]).told(20)), ["link-down end"]);
    }
}

#[test]
fn with_a_plan_too_and_a_later_loss_is_told_only_once() {
    let plan = format::plan(&small().survey()).to_string();
    let plan = Plan::from_bytes(plan.as_bytes(), "plan").unwrap();
    let mut watch = restarted(CheckOptions::default().plan(plan));
    assert!(matches!(&watch.events[..], [only] if only.key.starts_with("miscabled:missing/")));
    watch.assert_quiet(20);
    assert_eq!(kinds(watch.unplug("host12", [1]).told(20)), ["node-missing start"]);
    assert_eq!(kinds(watch.replug("leaf2", [5]).told(20)), ["link-added once", "fault end"]);
}

#[test]
fn a_baseline_of_another_subnet_is_an_error() {
    let text = format::topology(&demo()).to_string().replace("2c903001", "2c903009");
    let options = CheckOptions::default().baseline(Fabric::from_bytes(text.as_bytes()).unwrap());
    let error = Monitor::new(options).update(&mut scanner(small())).unwrap_err();
    assert!(error.to_string().contains("different subnets"), "{error}");
}

#[test]
fn a_known_fault_is_told_only_when_it_gets_worse() {
    let options = known("errors-rising:0x0002c90300100000/4 errors-a-minute=500");
    let mut watch = Watch::new(Simulator::demo(), options);
    watch.assert_quiet(20);
    let faster = Grow(watch.port("leaf1", 4), SymbolErrors, 50.0);
    assert_eq!(kinds(watch.happen([faster]).told(20)), ["errors start"]);
}

#[test]
fn a_known_fault_is_told_on_the_day_after_its_last() {
    let tomorrow = jiff::ZonedDateTime::now().date().tomorrow().unwrap();
    let options = known(&format!("errors-rising:0x0002c90300100000/4 until={tomorrow}"));
    let mut watch = Watch::new(Simulator::demo(), options.interval(Duration::from_secs(3600)));
    let slower = Grow(watch.port("leaf1", 4), SymbolErrors, 0.01);
    watch.happen([slower]).assert_quiet(22);
    assert_eq!(kinds(watch.told(28)), ["errors start"]);
}

#[test]
fn a_host_that_check_has_accepted_as_down_may_come_and_go() {
    let mut off = Watch::small();
    off.unplug("host7", [1]).told(1);
    let report = off.scanner.check().unwrap();
    let finding = report.findings().iter().find(|it| it.code() == Code::LinkDown).unwrap();

    let mut watch = Watch::new(small(), known(finding.key()));
    watch.unplug("host7", [1]).assert_quiet(5);
    assert_eq!(watch.sample("ibfabric_findings", &["\"changed\""]), Some(0.0));
    watch.replug("host7", [1]).assert_quiet(5);
    assert_eq!(kinds(watch.unplug("host8", [1]).told(5)), ["node-missing start"]);
}

#[test]
fn a_job_hears_only_of_its_own_hosts_and_links_and_of_what_stops_everybody() {
    let options = CheckOptions::default().hosts("host[2,5-6]".parse().unwrap());
    let mut watch = Watch::new(small(), options);
    let elsewhere = Grow(watch.port("host12", 1), SymbolErrors, 1.0);
    watch.happen([elsewhere]).unplug("host7", [1]).unplug("leaf3", [5]).assert_quiet(5);
    watch.replug("host7", [1]).assert_quiet(5);

    watch.unplug("leaf2", [5]).told(1);
    watch.unplug("host6", [1]).told(1);
    watch.happen([Manager(watch.port("host1", 1), false)]).told(3);
    let told = watch.events.iter().map(|it| format!("{} {}", it.kind, it.hosts.join(",")));
    assert_eq!(
        Vec::from_iter(told),
        ["link-down host5,host6", "node-missing host6", "no-master host2,host5,host6"]
    );
}

#[test]
fn a_code_can_be_ignored() {
    Watch::new(Simulator::demo(), CheckOptions::default().ignore(Code::ErrorsRising))
        .assert_quiet(5);
}
