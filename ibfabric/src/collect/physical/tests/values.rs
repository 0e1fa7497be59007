//! What replies say, and what is left out of them.

use ibmad::wire::vendor::{GeneralInfo, ModuleInfo, PhyStatistics, Temperature};

use crate::collect::physical::values::*;
use crate::model::{Limits, Module, Unavailable};

const OSFP: u8 = 8;

/// An optical QSFP28 module with limits of power in some unit.
fn optical(rx: [i16; 8], [low, high]: [i16; 2]) -> ModuleInfo {
    let (rx, low, high) = (rx.map(|it| it as u16), low as u16, high as u16);
    let mut info = ModuleInfo::request(1);
    info.set_cable_type(2).set_powers(rx, rx).set_temperature(40 * 256);
    *info.set_rx_low(low).set_rx_high(high).set_tx_low(low).set_tx_high(high)
}

fn read(info: &ModuleInfo) -> Module {
    module(info).unwrap().unwrap()
}

#[test]
fn the_limits_tell_microwatts_from_dbm_and_without_them_no_power_is_shown() {
    let fine = read(&optical([1000, 501, 0, 2, 0, 0, 0, 0], [100, 3162]));
    assert_eq!(fine.rx_dbm, [0.0, -3.0, -40.0, -26.99]);
    let whole = read(&optical([1, -3, -40, 2, 0, 0, 0, 0], [-10, 5]));
    assert_eq!(whole.rx_dbm, [1.0, -3.0, -40.0, 2.0]);
    let limits = Some(Limits { low: -10.0, high: 5.0 });
    assert_eq!((fine.rx_limits, whole.tx_limits), (limits, limits));

    for limits in [[0, 0], [-1, -1], [5, -10], [3162, 100], [-10, 20_000]] {
        let unsure = read(&optical([1, 2, 3, 4, 0, 0, 0, 0], limits));
        assert_eq!((unsure.rx_dbm.len(), unsure.rx_limits), (0, None), "{limits:?}");
    }
    assert_eq!(read(&optical([1, 900, 1, 1, 0, 0, 0, 0], [-10, 5])).rx_dbm, [0.0; 0]);
}

#[test]
fn an_osfp_has_eight_lanes_unless_four_are_blank() {
    let lanes = |rx| read(optical(rx, [-10, 5]).set_identifier(OSFP)).rx_dbm;
    assert_eq!(lanes([1, 1, 1, 1, 0, 0, 0, 0]), [1.0; 4]);
    assert_eq!(lanes([0, 0, 0, 0, 1, 1, 1, 1]), [-40.0, -40.0, -40.0, -40.0, 1.0, 1.0, 1.0, 1.0]);
}

#[test]
fn only_what_a_module_measures_is_shown() {
    let mut info = optical([1; 8], [-10, 5]);
    assert_eq!((read(&info).celsius, read(&info).celsius_limits), (Some(40.0), None));
    let only_rx = read(info.set_monitors(ModuleInfo::MONITORS_RX_POWER));
    assert_eq!((only_rx.celsius, only_rx.rx_dbm.len(), only_rx.tx_dbm.len()), (None, 4, 0));
    assert_eq!(read(info.set_monitors(0).set_temperature(0)).celsius, None);
    assert_eq!(read(info.set_temperature(0x8000)).celsius, None);
    assert_eq!(read(info.set_cable_type(Module::PASSIVE_COPPER)).rx_dbm.len(), 0);
    assert_eq!(module(info.set_cable_type(Module::UNPLUGGED)), Ok(None));
    assert_eq!(module(&ModuleInfo::request(1)), Ok(None));
}

#[test]
fn a_length_has_a_multiplier_only_on_a_cmis_module() {
    let metres = |identifier, code| {
        read(optical([0; 8], [0, 0]).set_identifier(identifier).set_length(code)).length_metres
    };
    let cmis = [0x0f, 0x43, 0x85, 0xc2, 0x40].map(|code| metres(OSFP, code));
    assert_eq!(cmis, [Some(1.5), Some(3.0), Some(50.0), Some(200.0), None]);
    assert_eq!([metres(0, 100), metres(99, 100)], [Some(100.0), None]);
}

#[test]
fn text_is_trimmed_and_bytes_that_are_no_text_are_left_out() {
    let texts = [*b"Example  Inc.   ", [0xff; 16], *b"A\x1b[2J\0\0\0\0\0\0\0\0\0\0\0"];
    let module = read(ModuleInfo::request(1).set_texts(texts));
    assert_eq!(module.vendor.as_deref(), Some("Example  Inc."));
    assert_eq!((module.part_number, module.serial_number), (None, None));
}

#[test]
fn a_ber_of_no_errors_is_zero_and_one_that_is_not_reported_is_none() {
    let mut reply = *PhyStatistics::request(1).set_milliseconds(1500);
    let mut ber = |coefficient, magnitude| {
        reply.set_symbol_coefficient(coefficient).set_symbol_magnitude(magnitude);
        bit_errors(&reply).unwrap().symbol_ber
    };
    assert_eq!([ber(15, 255), ber(1, 15), ber(12, 8)], [Some(0.0), Some(1e-15), Some(12e-8)]);
    assert_eq!([ber(0, 0), ber(3, 0)], [None, None]);
    assert_eq!(bit_errors(reply.set_symbol_errors(u64::MAX - 39)).unwrap().symbol_errors, None);
    assert_eq!(bit_errors(reply.set_milliseconds(u64::MAX)), Err(Unavailable::GARBLED));
}

#[test]
fn a_request_that_is_sent_back_says_nothing() {
    assert_eq!(firmware(&GeneralInfo::default()), Err(Unavailable::Unsupported));
    assert_eq!(temperature(&Temperature::default()), Err(Unavailable::Unsupported));
    assert_eq!(bit_errors(&PhyStatistics::request(1)), Err(Unavailable::Unsupported));
}

#[test]
fn a_chip_may_be_below_zero_but_not_at_any_temperature() {
    assert_eq!(temperature(Temperature::default().set_eighths(0xffe6)), Ok(-3.25));
    assert_eq!(temperature(Temperature::default().set_eighths(0x7fff)), Err(Unavailable::GARBLED));
}
