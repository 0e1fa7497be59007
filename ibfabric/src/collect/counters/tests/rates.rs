//! Growth between two sweeps.

use ibmad::wire::PerfCapabilities;
use ibmad::{Address, Request};

use super::Rig;
use crate::sim::Simulator;
use crate::testing::{self, FabricBuilder};
use crate::{Clear, Counter, Growth, PortRates, Rates, Width};

const AT: (&str, u8) = ("leaf1", 4);

/// Judges one port's rates over ten seconds, with something done half way.
fn judge(mut rig: Rig, meanwhile: impl FnOnce(&mut Rig), judge: impl FnOnce(PortRates<'_>)) {
    let before = rig.sweep();
    rig.wait(5);
    meanwhile(&mut rig);
    rig.wait(5);
    let after = rig.sweep();
    let port = rig.fabric.port(testing::port(&rig.fabric, AT.0, AT.1));
    judge(Rates::between(&rig.fabric, &after, &before).get(port).unwrap());
}

#[track_caller]
fn assert_near(value: Option<f64>, expected: f64) {
    assert!((value.unwrap() / expected - 1.0).abs() < 1e-3, "{value:?} is not {expected}");
}

#[test]
fn a_word_is_four_octets_at_every_width() {
    for (width, share) in [(Width::X1, 0.8), (Width::X4, 0.2), (Width::X8, 0.1)] {
        let mut builder = FabricBuilder::new();
        builder.rate(crate::Rate { width, speed: crate::Speed::Hdr });
        let leaf = builder.switch(AT.0, 4);
        builder.host("host", leaf, AT.1);
        let rig = Rig::of(Simulator::new(builder.topology()).unwrap());
        rig.grow(AT, Counter::XmitData, 1.25e9);
        rig.grow(AT, Counter::XmitWait, 1e6);
        rig.grow(AT, Counter::RcvErrors, 500.0);
        let check = |rates: PortRates| {
            assert_near(rates.xmit_bytes_per_second(), 5e9);
            assert_near(rates.xmit_utilization(), share);
            assert_near(rates.per_second(Counter::XmitWait), 1e6);
            assert_near(rates.errors_per_minute(), 30_000.0);
            assert_eq!(rates.rcv_bytes_per_second(), Some(0.0));
        };
        judge(rig, |_| {}, check);
    }
}

#[test]
fn a_saturated_counter_is_unknown_and_not_quiet() {
    let rig = Rig::new();
    rig.capabilities(AT.0, PerfCapabilities::empty());
    rig.set(AT, Counter::SymbolErrors, 0xffff);
    rig.set(AT, Counter::LinkDowned, 250);
    rig.grow(AT, Counter::LinkDowned, 1.0);
    rig.grow(AT, Counter::XmitData, 3e9);
    let check = |rates: PortRates| {
        assert_eq!(rates.growth(Counter::SymbolErrors), Growth::Saturated);
        assert_eq!(rates.growth(Counter::LinkDowned), Growth::AtLeast(5));
        assert_eq!(rates.growth(Counter::RcvErrors), Growth::Exact(0));
        assert_eq!(rates.growth(Counter::XmitWait), Growth::Unsupported);
        assert_eq!(rates.errors(), Growth::AtLeast(5));
        assert_eq!((rates.errors_per_minute(), rates.xmit_bytes_per_second()), (None, None));
    };
    judge(rig, |_| {}, check);
}

#[test]
fn clearing_by_another_tool_gives_no_rate_at_all() {
    let rig = Rig::new();
    rig.set(AT, Counter::SymbolErrors, 1000);
    rig.set(AT, Counter::XmitData, 1 << 50);
    // This one will have passed its old value again.
    rig.set(AT, Counter::RcvErrors, 10);
    rig.grow(AT, Counter::RcvErrors, 10.0);
    rig.grow(AT, Counter::SymbolErrors, 1.0);
    let clear = |rig: &mut Rig| {
        let lid = rig.fabric.find(AT.0).unwrap().port(0).unwrap().lid().unwrap();
        for mad in Clear::All.mads(AT.1, PerfCapabilities::EXTENDED) {
            rig.scanner.client().call(Request::new(mad, Address::gsi(lid))).unwrap();
        }
    };
    judge(rig, clear, |rates| {
        assert_eq!(rates.growth(Counter::SymbolErrors), Growth::Cleared(5));
        assert_eq!(rates.growth(Counter::RcvErrors), Growth::AtLeast(40));
        assert_eq!(rates.growth(Counter::XmitData), Growth::Cleared(0));
        assert_eq!((rates.errors_per_minute(), rates.xmit_bytes_per_second()), (None, None));
    });
}

#[test]
fn a_change_of_width_is_not_growth() {
    let rig = Rig::new();
    rig.set(AT, Counter::SymbolErrors, 1 << 40);
    let upgrade = |rig: &mut Rig| rig.capabilities(AT.0, PerfCapabilities::EXTENDED_ERRORS);
    // Only the 16-bit form is in both readings.
    judge(rig, upgrade, |rates| assert_eq!(rates.growth(Counter::SymbolErrors), Growth::Saturated));
}

#[test]
fn the_simulator_goes_on_from_stored_sweeps() {
    let mut rig = Rig::of(Simulator::demo());
    let before = rig.sweep();
    rig.wait(10);
    let stored = rig.sweep();
    let mut again = Rig::of(
        Simulator::new(rig.fabric.clone().with_sweep(before).with_sweep(stored.clone())).unwrap(),
    );
    let first = again.sweep();
    for (port, reading) in stored.ports(&rig.fabric) {
        assert!(reading.unwrap().counts().eq(first.get(port).unwrap().counts()), "{port}");
    }
    judge(again, |_| {}, |rates| assert!(matches!(rates.errors().exact(), Some(19..=21))));
}
