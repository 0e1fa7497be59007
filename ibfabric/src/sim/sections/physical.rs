//! The physical layer: the agent for Mellanox's vendor class, and FEC.
//!
//! Nothing is made up here, as a serial number would pass for a real one. What the fabric does not
//! hold is unsupported.

use ibmad::wire::vendor::{ACCESS_REGISTER, Readable, UNSUPPORTED_REGISTER};
use ibmad::wire::vendor::{GeneralInfo, LinkDownInfo, ModuleInfo, PhyStatistics};
use ibmad::wire::vendor::{PortMapping, Temperature};
use ibmad::wire::{Mad, Method, PortInfoExtended, Status};

use crate::model::{BitErrors, DownReason, Limits, Module, Node, Port, Unavailable, Version};
use crate::sim::Simulator;

/// How a request fails: with a status, or else in silence.
struct Refusal(Option<Status>);

impl From<Unavailable> for Refusal {
    fn from(why: Unavailable) -> Self {
        match why {
            Unavailable::Silent | Unavailable::Unread(_) => Self(None),
            _ => Self(Some(Status::INVALID_VALUE)),
        }
    }
}

pub(in crate::sim) fn answer_fec(port: Port<'_>, request: &Mad) -> Option<Mad> {
    match port.fec() {
        Ok(fec) => {
            let info = *PortInfoExtended::default().set_has_fec_mode(true).set_fec_mode(fec.0);
            Some(request.reply(Status::OK).with(&info))
        }
        Err(why) => Some(request.reply(Refusal::from(why).0?)),
    }
}

/// The reply to a MAD of the vendor class that arrives at a port. `None` is silence.
pub(in crate::sim) fn answer(sim: &Simulator, arrival: Port<'_>, request: &Mad) -> Option<Mad> {
    if sim.defects.vs_key.is_some_and(|key| key != request.m_key()) {
        return None;
    }
    let header = request.header();
    let reply = match header.attribute() {
        _ if header.method() != Method::GET => Err(Refusal(Some(Status::UNSUPPORTED_METHOD))),
        GeneralInfo::ATTRIBUTE => general_info(arrival.node(), request),
        ACCESS_REGISTER => register(arrival, request),
        _ => Err(Refusal(Some(Status::UNSUPPORTED_ATTRIBUTE))),
    };
    match reply {
        Ok(reply) => Some(reply.reply(Status::OK)),
        Err(Refusal(status)) => Some(request.reply(status?)),
    }
}

fn general_info(node: Node<'_>, request: &Mad) -> Result<Mad, Refusal> {
    let firmware = node.firmware()?;
    let Version(major, minor, subminor) = firmware.version.unwrap_or(Version(0, 0, 0));
    let mut info = GeneralInfo::default();
    info.set_device_id(node.device_id().unwrap_or(0))
        .set_uptime(firmware.uptime_seconds.unwrap_or(0))
        .set_psid(padded(&firmware.psid, 0))
        .set_major(major)
        .set_minor(minor)
        .set_subminor(subminor)
        .set_has_registers(true);
    Ok(info.written_to(*request))
}

fn register(arrival: Port<'_>, request: &Mad) -> Result<Mad, Refusal> {
    let bytes = request.bytes();
    if let Some(mut reply) = Temperature::of(bytes) {
        let eighths = (arrival.node().temperature()? * 8.0) as i16;
        return Ok(reply.set_eighths(eighths as u16).written_to(*request));
    }
    if let Some(mut reply) = PortMapping::of(bytes) {
        let port = local_port(arrival, reply.local_port())?;
        return Ok(reply.set_ib_port(port.number().into()).written_to(*request));
    }
    if let Some(asked) = PhyStatistics::of(bytes) {
        let errors = local_port(arrival, asked.local_port())?.bit_errors()?;
        return Ok(statistics(asked, errors).written_to(*request));
    }
    if let Some(asked) = ModuleInfo::of(bytes).filter(|it| it.page() == 3) {
        let module = local_port(arrival, asked.local_port())?.module()?;
        return Ok(module_info(asked, module).written_to(*request));
    }
    if let Some(mut reply) = LinkDownInfo::of(bytes).filter(|it| it.page() == 6) {
        let down = local_port(arrival, reply.local_port())?.last_down()?;
        let code = |reason: Option<DownReason>| reason.map_or(0, |reason| reason.0);
        reply.set_local_reason(code(down.local)).set_remote_reason(code(down.remote));
        return Ok(reply.written_to(*request));
    }
    Err(Refusal(Some(UNSUPPORTED_REGISTER)))
}

/// As on real switches, the chip's numbers are not InfiniBand's. Here they are odd, and backwards.
fn local_port(arrival: Port<'_>, number: u8) -> Result<Port<'_>, Refusal> {
    let node = arrival.node();
    let port = match node.num_ports() {
        _ if !node.is_switch() => Some(arrival).filter(|_| number == 1),
        128.. => node.port(number),
        ports if number % 2 == 1 => node.port(ports.saturating_sub(number / 2)),
        _ => None,
    };
    port.filter(|port| port.number() != 0).ok_or(Refusal(Some(Status::INVALID_VALUE)))
}

fn statistics(mut reply: PhyStatistics, errors: &BitErrors) -> PhyStatistics {
    let [raw, effective, symbol] =
        [errors.raw_ber, errors.effective_ber, errors.symbol_ber].map(coefficient_and_magnitude);
    *reply
        .set_milliseconds((errors.seconds * 1000.0).round() as u64)
        .set_effective_errors(errors.effective_errors.unwrap_or(u64::MAX))
        .set_symbol_errors(errors.symbol_errors.unwrap_or(u64::MAX))
        .set_raw_coefficient(raw.0)
        .set_raw_magnitude(raw.1)
        .set_effective_coefficient(effective.0)
        .set_effective_magnitude(effective.1)
        .set_symbol_coefficient(symbol.0)
        .set_symbol_magnitude(symbol.1)
}

fn coefficient_and_magnitude(ber: Option<f64>) -> (u8, u8) {
    match ber {
        None => (0, 0),
        Some(..=0.0) => (15, u8::MAX),
        Some(ber) => {
            // The coefficient goes up to 15.
            let magnitude = (15.5 / ber).log10().floor();
            ((ber * 10f64.powf(magnitude)).round() as u8, magnitude as u8)
        }
    }
}

fn module_info(mut reply: ModuleInfo, module: Option<&Module>) -> ModuleInfo {
    let Some(module) = module else { return *reply.set_cable_type(Module::UNPLUGGED) };
    let cable_type =
        Module::CABLE_TYPES.iter().find(|(_, name)| module.cable_type.as_deref() == Some(name));
    let form =
        Module::FORM_FACTORS.iter().find(|it| module.form_factor.as_deref() == Some(it.name));
    let metres = module.length_metres.unwrap_or(0.0);
    let length =
        if form.is_some_and(|form| form.is_cmis) { cmis_length(metres) } else { metres as u8 };

    let celsius = |celsius: f64| (celsius * 256.0).round() as i16 as u16;
    let (temperature_low, temperature_high) = bounds(module.celsius_limits, celsius);
    let (rx_low, rx_high) = bounds(module.rx_limits, microwatts);
    let (tx_low, tx_high) = bounds(module.tx_limits, microwatts);
    let lanes = |powers: &[f64]| {
        std::array::from_fn(|lane| powers.get(lane).copied().map_or(0, microwatts))
    };
    *reply
        .set_cable_type(cable_type.map_or(0, |&(code, _)| code))
        .set_identifier(form.map_or(u8::MAX, |form| form.code))
        .set_length(length)
        .set_texts(
            [&module.vendor, &module.part_number, &module.serial_number].map(|it| padded(it, b' ')),
        )
        .set_temperature(module.celsius.map_or(0, celsius))
        .set_temperature_low(temperature_low)
        .set_temperature_high(temperature_high)
        .set_powers(lanes(&module.rx_dbm), lanes(&module.tx_dbm))
        .set_rx_low(rx_low)
        .set_rx_high(rx_high)
        .set_tx_low(tx_low)
        .set_tx_high(tx_high)
}

/// Six bits, in the finest unit in which they hold it.
fn cmis_length(metres: f64) -> u8 {
    for (code, unit) in (0..).zip([0.1, 1.0, 10.0, 100.0]) {
        let units = (metres / unit).round();
        if units < 64.0 {
            return code << 6 | units as u8;
        }
    }
    0
}

fn microwatts(dbm: f64) -> u16 {
    (10f64.powf(dbm / 10.0) * 1000.0).round() as u16
}

fn bounds(limits: Option<Limits>, field: impl Fn(f64) -> u16) -> (u16, u16) {
    limits.map_or((0, 0), |limits| (field(limits.low), field(limits.high)))
}

fn padded(text: &Option<String>, padding: u8) -> [u8; 16] {
    let bytes = text.as_deref().unwrap_or_default().as_bytes();
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(padding))
}
