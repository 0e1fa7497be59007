//! From a reply to what it says. A value that no device could have is left out.

use std::ops::RangeInclusive;

use ibmad::wire::vendor::{GeneralInfo, LinkDownInfo, ModuleInfo, PhyStatistics, Temperature};

use crate::model::{BitErrors, DownReason, Firmware, LastDown, Limits, Module, Version};
use crate::model::{FormFactor, Unavailable};

/// The values of a module's power, and of its limits, in dBm. Modules count up to 8.2.
const POSSIBLE_DBM: RangeInclusive<f64> = Module::DARK..=10.0;
/// An upper limit of power in µW. In whole dBm, none is in this range.
const LIMITS_IN_MICROWATTS: RangeInclusive<u16> = 100..=10_000;
/// No link stays up with this many errors, and JSON can hold any fewer.
const IMPOSSIBLE_ERRORS: u64 = 1 << 53;
/// Fifty years.
const LONGEST_MILLISECONDS: u64 = 50 * 365 * 86_400 * 1000;

pub(super) fn firmware(info: &GeneralInfo) -> Result<Firmware, Unavailable> {
    // An agent that does not know the attribute may send the request's zeros back.
    if info.device_id() == 0 {
        return Err(Unavailable::Unsupported);
    }
    let extended = Version(info.major(), info.minor(), info.subminor());
    let old = Version(info.old_major().into(), info.old_minor().into(), info.old_subminor().into());
    Ok(Firmware {
        version: Version::either(extended, old),
        psid: text(info.psid()),
        uptime_seconds: Some(info.uptime()).filter(|&seconds| seconds != 0),
    })
}

pub(super) fn temperature(reply: &Temperature) -> Result<f64, Unavailable> {
    if reply.eighths() == 0 {
        return Err(Unavailable::Unsupported); // No running chip is at 0 °C.
    }
    Module::possible_celsius(f64::from(reply.eighths() as i16) / 8.0).ok_or(Unavailable::GARBLED)
}

pub(super) fn bit_errors(reply: &PhyStatistics) -> Result<BitErrors, Unavailable> {
    if reply.milliseconds() > LONGEST_MILLISECONDS {
        return Err(Unavailable::GARBLED);
    }
    let possible = |count: u64| if count < IMPOSSIBLE_ERRORS { Some(count) } else { None };
    let errors = BitErrors {
        seconds: reply.milliseconds() as f64 / 1000.0,
        raw_ber: ber(reply.raw_coefficient(), reply.raw_magnitude()),
        effective_ber: ber(reply.effective_coefficient(), reply.effective_magnitude()),
        symbol_ber: ber(reply.symbol_coefficient(), reply.symbol_magnitude()),
        effective_errors: possible(reply.effective_errors()),
        symbol_errors: possible(reply.symbol_errors()),
    };
    // The request's zeros, sent back, would pass for a link without errors.
    if errors.seconds == 0.0 && errors.raw_ber.is_none() && errors.effective_ber.is_none() {
        return Err(Unavailable::Unsupported);
    }
    Ok(errors)
}

fn ber(coefficient: u8, magnitude: u8) -> Option<f64> {
    if magnitude == u8::MAX {
        return Some(0.0); // No errors reads as 15E-255.
    }
    // A division gives the very number that a threshold such as 1e-15 is read as.
    let ber = f64::from(coefficient) / 10f64.powi(magnitude.into());
    if ber > 0.0 && ber < 1.0 { Some(ber) } else { None }
}

pub(super) fn last_down(reply: &LinkDownInfo) -> Result<LastDown, Unavailable> {
    let reason = |code| if code == 0 { None } else { Some(DownReason(code)) };
    Ok(LastDown { local: reason(reply.local_reason()), remote: reason(reply.remote_reason()) })
}

/// `None` if nothing is plugged in.
pub(super) fn module(reply: &ModuleInfo) -> Result<Option<Module>, Unavailable> {
    let cable_type = Module::CABLE_TYPES.iter().find(|(code, _)| *code == reply.cable_type());
    let mut module = Module {
        vendor: text(reply.vendor()),
        part_number: text(reply.part_number()),
        serial_number: text(reply.serial_number()),
        cable_type: cable_type.map(|&(_, name)| name.into()),
        ..Module::default()
    };
    // A director's backplane has neither a type nor a name.
    if reply.cable_type() == Module::UNPLUGGED || module == Module::default() {
        return Ok(None);
    }

    let form = Module::FORM_FACTORS.into_iter().find(|form| form.code == reply.identifier());
    module.form_factor = form.map(|form| form.name.into());
    module.length_metres = form.and_then(|form| length(reply.length(), form));
    if reply.cable_type() == Module::PASSIVE_COPPER {
        return Ok(Some(module)); // It has no sensors.
    }

    // Firmware that does not say what is monitored leaves the mask zero.
    let monitors = |bit: u8| reply.monitors() == 0 || reply.monitors() & bit != 0;
    if monitors(ModuleInfo::MONITORS_TEMPERATURE) && reply.temperature() != 0 {
        module.celsius = celsius(reply.temperature());
        module.celsius_limits = limits(reply.temperature_low(), reply.temperature_high(), celsius);
    }

    let Some(dbm) = unit_of_power(reply) else { return Ok(Some(module)) };
    let lanes = lanes(reply, form);
    if monitors(ModuleInfo::MONITORS_RX_POWER) {
        module.rx_limits = limits(reply.rx_low(), reply.rx_high(), dbm);
        module.rx_dbm = powers(reply, &reply.rx_power()[..lanes], module.rx_limits, dbm);
    }
    if monitors(ModuleInfo::MONITORS_TX_POWER) {
        module.tx_limits = limits(reply.tx_low(), reply.tx_high(), dbm);
        module.tx_dbm = powers(reply, &reply.tx_power()[..lanes], module.tx_limits, dbm);
    }
    Ok(Some(module))
}

/// ASCII within spaces or NULs. A module that cannot be read gives other bytes.
fn text(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(bytes).ok()?.trim_matches([' ', '\0']);
    let is_ascii = text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
    if is_ascii && !text.is_empty() { Some(text.into()) } else { None }
}

fn length(code: u8, form: FormFactor) -> Option<f64> {
    let metres = if form.is_cmis {
        let tenths = u32::from(code & 0x3f) * 10u32.pow((code >> 6).into());
        f64::from(tenths) / 10.0
    } else {
        code.into()
    };
    if metres > 0.0 { Some(metres) } else { None }
}

/// Converts a field, unless its value is impossible.
type Unit = fn(u16) -> Option<f64>;

fn celsius(field: u16) -> Option<f64> {
    Module::possible_celsius(to_hundredths(f64::from(field as i16) / 256.0))
}

fn from_whole_dbm(field: u16) -> Option<f64> {
    Some(f64::from(field as i16)).filter(|dbm| POSSIBLE_DBM.contains(dbm))
}

fn from_microwatts(field: u16) -> Option<f64> {
    if field == 0 {
        return Some(Module::DARK);
    }
    let dbm = to_hundredths(10.0 * (f64::from(field) / 1000.0).log10());
    Some(dbm).filter(|dbm| POSSIBLE_DBM.contains(dbm))
}

fn to_hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// Only the limits tell whether the firmware gave µW. Without any, 0 could be 1 mW or no light.
fn unit_of_power(reply: &ModuleInfo) -> Option<Unit> {
    if [reply.rx_high(), reply.tx_high()].iter().any(|it| LIMITS_IN_MICROWATTS.contains(it)) {
        return Some(from_microwatts);
    }
    // In dBm, every lower limit is negative.
    let is_negative = |field: u16| from_whole_dbm(field).is_some_and(|dbm| dbm < 0.0);
    if is_negative(reply.rx_low()) || is_negative(reply.tx_low()) {
        return Some(from_whole_dbm);
    }
    None
}

fn limits(low: u16, high: u16, unit: Unit) -> Option<Limits> {
    let (low, high) = (unit(low)?, unit(high)?);
    if low < high { Some(Limits { low, high }) } else { None }
}

/// Whether the firmware has filled in nothing for a lane.
fn is_blank(reply: &ModuleInfo, lane: usize) -> bool {
    reply.rx_power()[lane] == 0 && reply.tx_power()[lane] == 0 && reply.tx_bias()[lane] == 0
}

/// How many lanes it has. An adapter's OSFP module uses only the first four of its eight.
fn lanes(reply: &ModuleInfo, form: Option<FormFactor>) -> usize {
    let most = form.map_or(8, |form| form.lanes);
    if most == 8 && (4..8).all(|lane| is_blank(reply, lane)) { 4 } else { most }
}

/// Empty if they have no limits, as then they are not measured, or if any is impossible.
fn powers(reply: &ModuleInfo, fields: &[u16], limits: Option<Limits>, dbm: Unit) -> Vec<f64> {
    let mut powers = Vec::new();
    for (lane, &field) in fields.iter().enumerate() {
        match dbm(field) {
            Some(_) if limits.is_none() => return Vec::new(),
            // In whole dBm, its zero would pass for 1 mW.
            Some(_) if is_blank(reply, lane) => powers.push(Module::DARK),
            Some(power) => powers.push(power),
            None => return Vec::new(),
        }
    }
    powers
}
