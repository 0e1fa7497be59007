//! Clearing, and that nothing else writes.

use ibmad::wire::{Method, PerfCapabilities as Has};

use super::Rig;
use crate::sim::{Quirk, Simulator};
use crate::{Clear, Count, Counter, CounterOptions, NoReading, testing};

#[test]
fn reading_sends_only_gets() {
    let mut rig = Rig::of(Simulator::demo());
    rig.quirks("leaf2", &[Quirk::Redirects(9)]);
    rig.scanner.discover().unwrap();
    for (traffic, details) in [(false, false), (true, false), (true, true)] {
        rig.sweep_with(CounterOptions::default().traffic(traffic).details(details));
        rig.wait(100);
    }
    let (smps, perf) = rig.sent();
    assert!(!smps.is_empty() && !perf.is_empty());
    assert!(smps.iter().chain(&perf).all(|mad| mad.header().method() == Method::GET));
}

#[test]
fn clears_each_form_of_what_was_chosen_and_nothing_else() {
    let every = Has::EXTENDED | Has::EXTENDED_ERRORS | Has::XMIT_WAIT | Has::QP1_DROPPED;
    for has in [Has::empty(), Has::EXTENDED_NO_IETF, Has::EXTENDED | Has::XMIT_WAIT, every] {
        for what in [Clear::Errors, Clear::All] {
            let mut rig = Rig::new();
            rig.capabilities("leaf1", has);
            for &counter in Counter::ALL {
                rig.set(("leaf1", 4), counter, 9);
                rig.set(("leaf1", 5), counter, 9);
            }
            let options = CounterOptions::default().details(true);
            let chosen = testing::port(&rig.fabric, "leaf1", 4);
            let record = rig.sweep_with(options.clone().ports([rig.fabric.port(chosen)]));
            assert_eq!(rig.scanner.clear_counters(&rig.fabric, &record, what).unwrap(), []);

            let after = rig.sweep_with(options);
            for (counter, _) in record.get(rig.fabric.port(chosen)).unwrap().counts() {
                let left = if counter.is_traffic() && what == Clear::Errors { 9 } else { 0 };
                let counts = [4, 5].map(|number| rig.count(&after, ("leaf1", number), counter));
                let expected = [left, 9].map(|value| Ok(Count::Exact(value)));
                assert_eq!(counts, expected, "{counter}, {what:?}, {has:?}");
            }
        }
    }
}

#[test]
fn a_port_that_was_not_read_or_has_lost_its_lid_is_not_cleared() {
    let mut rig = Rig::new();
    rig.quirks("node09", &[Quirk::Silent]);
    let hosts = ["node05", "node09", "node30"].map(|host| testing::port(&rig.fabric, host, 1));
    let record =
        rig.sweep_with(CounterOptions::default().ports(hosts.map(|id| rig.fabric.port(id))));
    rig.quirks("node09", &[]);
    rig.swap_lids(("node05", 1), ("node30", 1));
    let spared = rig.scanner.clear_counters(&rig.fabric, &record, Clear::All).unwrap();
    let reasons = [NoReading::Moved, NoReading::Failed(ibmad::Failure::Timeout), NoReading::Moved];
    assert_eq!(spared, Vec::from_iter(hosts.into_iter().zip(reasons)));
    assert!(rig.sent().1.iter().all(|mad| mad.header().method() == Method::GET));
}
