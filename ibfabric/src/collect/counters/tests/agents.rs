//! What agents have, what they lack, and how they misbehave.

use ibmad::wire::{
    Attribute, ClassPortInfo, PerfCapabilities as Has, PortCounters, PortCountersExtended,
    PortRcvErrorDetails,
};
use ibmad::{Client, Options};

use super::Rig;
use crate::Count::{Exact, NotRead, Saturated, Unsupported};
use crate::sim::{Faults, Faulty, Quirk, Simulator};
use crate::testing::{self, FabricBuilder};
use crate::{Counter, CounterOptions, Scanner};

const BIG: u64 = 1 << 40;

#[test]
fn errors_take_one_request_an_agent_and_one_a_port() {
    let mut rig = Rig::new();
    let sweep = rig.sweep_with(CounterOptions::default().traffic(false));
    let (smps, perf) = rig.sent();
    assert_eq!((smps.len(), perf.len()), (0, 39 + 88));
    assert!(sweep.is_complete() && sweep.ports(&rig.fabric).count() == 88);
    assert_eq!(rig.count(&sweep, ("leaf1", 4), Counter::XmitData), Ok(NotRead));
    assert_eq!(rig.sim().marks(), 0);
}

#[test]
fn each_combination_of_capabilities_gives_the_counters_with_most_bits() {
    let flags = [
        Has::ALL_PORTS,
        Has::EXTENDED,
        Has::EXTENDED_NO_IETF,
        Has::XMIT_WAIT,
        Has::QP1_DROPPED,
        Has::EXTENDED_ERRORS,
    ];
    for bits in 0..1 << flags.len() {
        let has = (0..flags.len()).filter(|bit| bits >> bit & 1 == 1).map(|bit| flags[bit]);
        let has: Has = has.collect();
        let extended =
            |needs: Has, max| if has.intersects(needs) { Exact(BIG) } else { Saturated(max) };
        let optional = |needs, count| if has.contains(needs) { count } else { Unsupported };
        let expected = [
            (Counter::SymbolErrors, extended(Has::EXTENDED_ERRORS, 0xffff)),
            (Counter::LinkDowned, extended(Has::EXTENDED_ERRORS, 0xff)),
            (Counter::BufferOverruns, extended(Has::EXTENDED_ERRORS, 0xf)),
            (
                Counter::Qp1Dropped,
                optional(Has::QP1_DROPPED, extended(Has::EXTENDED_ERRORS, 0xffff)),
            ),
            (
                Counter::XmitWait,
                optional(Has::XMIT_WAIT, extended(Has::EXTENDED_ERRORS, 0xffff_ffff)),
            ),
            (Counter::RcvData, extended(Has::EXTENDED | Has::EXTENDED_NO_IETF, 0xffff_ffff)),
            (Counter::MulticastRcvPackets, optional(Has::EXTENDED, Exact(BIG))),
        ];

        let (mut rig, places) = (Rig::new(), [("leaf1", 4), ("node04", 1)]);
        for at in places {
            rig.capabilities(at.0, has);
            expected.iter().for_each(|&(counter, _)| rig.set(at, counter, BIG));
        }
        let sweep = rig.sweep();
        for (at, (counter, count)) in places.into_iter().flat_map(|at| expected.map(|it| (at, it)))
        {
            assert_eq!(rig.count(&sweep, at, counter), Ok(count), "{counter} with {has:?}");
        }
        assert!(rig.sent().1.iter().all(|mad| mad.data()[1] != 255), "{has:?}");
    }
}

#[test]
fn an_agent_that_refuses_what_it_claims_is_read_by_port_counters() {
    for refused in [PortCountersExtended::ID, ClassPortInfo::ID] {
        let mut rig = Rig::new();
        rig.capabilities("leaf1", Has::EXTENDED | Has::EXTENDED_ERRORS);
        rig.quirks("leaf1", &[Quirk::Refuses(refused)]);
        rig.set(("leaf1", 1), Counter::SymbolErrors, 35);
        rig.set(("leaf1", 1), Counter::XmitData, BIG);
        let sweep = rig.sweep();
        assert!(sweep.is_complete());
        assert_eq!(rig.count(&sweep, ("leaf1", 1), Counter::SymbolErrors), Ok(Exact(35)));
        assert_eq!(rig.count(&sweep, ("leaf1", 1), Counter::XmitData), Ok(Saturated(0xffff_ffff)));
    }
}

#[test]
fn the_mlx5_drivers_substitutes_are_not_taken_for_counters() {
    let (mut rig, at) = (Rig::new(), ("node04", 1));
    rig.capabilities(at.0, Has::EXTENDED);
    rig.quirks(at.0, &[Quirk::Mlx5]);
    rig.set(at, Counter::SymbolErrors, 35);
    rig.set(at, Counter::XmitData, 99);
    let sweep = rig.sweep_with(CounterOptions::default().details(true));
    let counters = [Counter::SymbolErrors, Counter::XmitData, Counter::LocalPhysicalErrors];
    let counts = counters.map(|counter| rig.count(&sweep, at, counter).unwrap());
    assert_eq!(counts, [Exact(35), Exact(99), Unsupported]);

    rig.quirks(at.0, &[Quirk::Mlx5, Quirk::Ignores(PortCountersExtended::ID)]);
    let sweep = rig.sweep();
    assert_eq!(rig.count(&sweep, at, Counter::XmitData), Ok(NotRead));
    assert!(!sweep.is_complete());
}

#[test]
fn details_are_values_or_unsupported_or_not_read() {
    let mut rig = Rig::new();
    rig.set(("leaf1", 1), Counter::LoopingErrors, 7);
    rig.quirks("leaf2", &[Quirk::Refuses(PortRcvErrorDetails::ID)]);
    rig.quirks("spine1", &[Quirk::Ignores(PortRcvErrorDetails::ID)]);
    let sweep = rig.sweep_with(CounterOptions::default().details(true));
    let of = |counter| ["leaf1", "leaf2", "spine1"].map(|it| rig.count(&sweep, (it, 1), counter));
    assert_eq!(of(Counter::LoopingErrors), [Ok(Exact(7)), Ok(Unsupported), Ok(NotRead)]);
    assert_eq!(of(Counter::InactiveDiscards), [Ok(Exact(0)); 3]);
}

#[test]
fn a_redirect_is_followed_and_a_loop_of_them_ends() {
    let mut rig = Rig::new();
    rig.quirks("leaf1", &[Quirk::Redirects(77)]);
    rig.quirks("node04", &[Quirk::Redirects(1)]);
    rig.set(("leaf1", 4), Counter::RcvErrors, 12);
    let sweep = rig.sweep();
    assert_eq!(rig.count(&sweep, ("leaf1", 4), Counter::RcvErrors), Ok(Exact(12)));
    assert_eq!(rig.unread(&sweep), ["node04 mlx5_0 port 1: redirect"]);
    let lid = rig.fabric.find("node04").unwrap().port(1).unwrap().lid().unwrap();
    assert_eq!(rig.tap.take_sent().iter().filter(|(to, _)| to.lid == lid).count(), 4);
}

#[test]
fn a_silent_agent_is_not_asked_about_every_port() {
    for (quirk, most) in [(Quirk::Silent, 3), (Quirk::Ignores(PortCounters::ID), 100)] {
        let mut rig = Rig::new();
        rig.quirks("leaf2", &[quirk]);
        let sweep = rig.sweep();
        let unread = rig.unread(&sweep);
        assert_eq!(unread.len(), 22);
        assert!(unread.iter().all(|it| it.starts_with("leaf2") && it.ends_with("timeout")));
        let lid = rig.fabric.find("leaf2").unwrap().port(0).unwrap().lid().unwrap();
        let asked = rig.tap.take_sent().iter().filter(|(to, _)| to.lid == lid).count();
        assert!(asked <= most, "{quirk:?}: {asked}");
    }
}

#[test]
fn an_answer_about_another_port_is_refused() {
    let mut rig = Rig::new();
    rig.quirks("spine1", &[Quirk::StuckOn(3)]);
    rig.set(("spine1", 3), Counter::SymbolErrors, 35);
    let sweep = rig.sweep();
    assert_eq!(rig.count(&sweep, ("spine1", 3), Counter::SymbolErrors), Ok(Exact(35)));
    assert_eq!(rig.unread(&sweep).iter().filter(|it| it.ends_with("garbled")).count(), 7);
}

#[test]
fn each_port_of_a_ca_is_asked_at_its_own_lid_and_high_numbers_work() {
    let mut builder = FabricBuilder::new();
    let (switch, both) = (builder.switch("big", 254), builder.ca("both", 2));
    builder.cable((both, 1), (switch, 1)).cable((both, 2), (switch, 254));
    let mut rig = Rig::of(Simulator::new(builder.topology()).unwrap());
    let staged = [(("both", 1), 1), (("both", 2), 2), (("big", 1), 3), (("big", 254), 4)];
    staged.iter().for_each(|&(at, value)| rig.set(at, Counter::RcvErrors, value));
    let sweep = rig.sweep();
    for (at, value) in staged {
        assert_eq!(rig.count(&sweep, at, Counter::RcvErrors), Ok(Exact(value)));
    }
}

#[test]
fn lost_late_and_mangled_replies_change_no_value() {
    let mut faults = Faults { lost: 0.05, delayed: 0.2, late: 0.05, ..Faults::default() };
    (faults.repeated, faults.short, faults.misdirected, faults.busy) = (0.1, 0.05, 0.05, 0.05);
    let value =
        |port: crate::Port| u64::from(port.lid().unwrap().0) * 100 + u64::from(port.number());
    for seed in 0..20 {
        let (fabric, mut simulator) = (testing::demo(), Simulator::new(testing::demo()).unwrap());
        for port in fabric.ports().filter(|port| port.has_link()) {
            simulator.set_counter(port.id(), Counter::RcvErrors, value(port));
        }
        let client = Client::new(Faulty::new(simulator, faults, seed), Options::default());
        let mut scanner = Scanner::from(client.unwrap());
        let fabric = scanner.discover().unwrap();
        let sweep = scanner.counters(&fabric).unwrap();
        assert_eq!(sweep.ports(&fabric).count(), 88);
        for (port, reading) in sweep.ports(&fabric) {
            let count = reading.map(|reading| reading.count(Counter::RcvErrors));
            assert_eq!(count, Ok(Exact(value(port))), "{port}, seed {seed}");
        }
    }
}
