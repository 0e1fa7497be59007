//! An inventory as tables for people.

use std::fmt::{self, Display, Formatter};

use crate::analyze::Inventory;
use crate::analyze::physical::evidence::{age, ber, reasons};
use crate::format::columns::Columns;
use crate::model::{Limits, Module, Node, Port, Printable, Unavailable};

const DEVICES: &[&str] = &["DEVICE", "MODEL", "PSID", "FIRMWARE", "UPTIME", "TEMPERATURE"];
const CABLES: &[&str] = &["PORT", "PEER", "VENDOR", "PART", "SERIAL", "TYPE", "LENGTH"];
const LINKS: &[&str] =
    &["PORT", "PEER", "RATE", "FEC", "RAW BER", "EFFECTIVE", "SYMBOL", "OVER", "LAST DOWN"];
/// For what a device does not state.
const NOTHING: &str = "-";

/// A line of a table, and any lines below it that have no columns.
struct Row {
    cells: Vec<String>,
    details: Vec<String>,
}

impl Row {
    fn new(cells: impl IntoIterator<Item = String>) -> Self {
        Self { cells: cells.into_iter().collect(), details: Vec::new() }
    }
}

impl Display for Inventory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut tables = Vec::new();
        if self.devices.is_some() {
            tables.push((DEVICES, Vec::from_iter(self.devices().map(device))));
        }
        // A table with nothing but the ports' names would bury the others. A remark says why.
        if self.cables().any(|port| port.with_peer().any(|end| end.module().is_ok())) {
            tables.push((CABLES, self.cables().flat_map(cable).collect()));
        }
        if self
            .links()
            .any(|it| it.fec().is_ok() || it.bit_errors().is_ok() || it.last_down().is_ok())
        {
            tables.push((LINKS, self.links().map(link).collect()));
        }
        for (index, (headings, rows)) in tables.into_iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            write_table(f, headings, &rows)?;
        }
        Ok(())
    }
}

fn write_table(f: &mut Formatter<'_>, headings: &[&str], rows: &[Row]) -> fmt::Result {
    let heading = Row::new(headings.iter().map(|&heading| heading.into()));
    let rows = [&heading].into_iter().chain(rows);
    let columns = Columns::fitting(rows.clone().map(|row| &row.cells[..]));
    for row in rows {
        columns.write_row(f, &row.cells)?;
        for detail in &row.details {
            writeln!(f, "    {detail}")?;
        }
    }
    Ok(())
}

fn cell(value: Option<impl Display>) -> String {
    match value {
        Some(value) => Printable(&value.to_string()).to_string(),
        None => NOTHING.into(),
    }
}

fn lack(why: Unavailable) -> String {
    match why {
        Unavailable::NotCollected => "?",
        Unavailable::Unread(_) => "unread",
        _ => "unsupported",
    }
    .into()
}

fn device(node: Node<'_>) -> Row {
    let mut row = Row::new([node.unique_name(), cell(node.model_or_id())]);
    row.cells.extend(match node.firmware() {
        Ok(firmware) => {
            let uptime = firmware.uptime_seconds.map(|seconds| age(seconds.into()));
            [cell(firmware.psid.as_ref()), cell(firmware.version), cell(uptime)]
        }
        Err(why) => [NOTHING.into(), lack(why), NOTHING.into()],
    });
    row.cells.push(node.temperature().map_or_else(lack, |celsius| format!("{celsius:.0} C")));
    row
}

/// One row, and another if the far end has a module of its own.
fn cable(port: Port<'_>) -> Vec<Row> {
    let mut rows = vec![Row::new([port.to_string(), cell(port.peer())])];
    rows[0].cells.extend(identity(port));
    rows[0].details = readings(port);
    if let Some(peer) = port.peer().filter(|&peer| peer != port) {
        if identity(peer) != identity(port) {
            rows.push(Row::new(
                [String::new(), "  that end".into()].into_iter().chain(identity(peer)),
            ));
        }
        rows.last_mut().expect("it has a first").details.extend(readings(peer));
    }
    rows
}

fn identity(port: Port<'_>) -> Vec<String> {
    let module = match port.module() {
        Ok(Some(module)) => module,
        Ok(None) => return vec!["no module".into()],
        Err(why) => return vec![lack(why)],
    };
    let Module { vendor, part_number, serial_number, form_factor, cable_type, .. } = module;
    let words: Vec<_> = form_factor.iter().chain(cable_type).cloned().collect();
    vec![
        cell(vendor.as_ref()),
        cell(part_number.as_ref()),
        cell(serial_number.as_ref()),
        cell(Some(words.join(" ")).filter(|words| !words.is_empty())),
        cell(module.length_metres.map(|metres| format!("{metres} m"))),
    ]
}

/// Such as `leaf1 port 21: 45 C [-5..75], rx -1.2 -0.9 dBm [-12..5]`, if it measures anything.
fn readings(port: Port<'_>) -> Vec<String> {
    let Ok(Some(module)) = port.module() else { return Vec::new() };
    let parts = module_readings(module);
    if parts.is_empty() { Vec::new() } else { vec![format!("{port}: {}", parts.join(", "))] }
}

/// Its temperature and its optical powers, those that it measures.
pub(in crate::format) fn module_readings(module: &Module) -> Vec<String> {
    let mut parts = Vec::new();
    if let Some(celsius) = module.celsius {
        parts.push(against(&[celsius], "C", module.celsius_limits));
    }
    for (name, powers, limits) in
        [("rx", &module.rx_dbm, module.rx_limits), ("tx", &module.tx_dbm, module.tx_limits)]
    {
        if !powers.is_empty() {
            parts.push(format!("{name} {}", against(powers, "dBm", limits)));
        }
    }
    parts
}

/// Some readings and their limits, with `!` after each that is outside them.
fn against(values: &[f64], unit: &str, limits: Option<Limits>) -> String {
    let mut text = String::new();
    for &value in values {
        let mark = if limits.is_some_and(|limits| !limits.contains(value)) { "!" } else { "" };
        text += &format!("{value:.1}{mark} ");
    }
    match limits {
        Some(Limits { low, high }) => format!("{text}{unit} [{low:.1}..{high:.1}]"),
        None => text + unit,
    }
}

fn link(port: Port<'_>) -> Row {
    let mut row = Row::new([port.to_string(), cell(port.peer())]);
    if !port.has_link() {
        row.cells.extend(["down", NOTHING, NOTHING, NOTHING, NOTHING, NOTHING].map(String::from));
    } else {
        row.cells.extend([cell(port.rate()), port.fec().map_or_else(lack, |fec| fec.to_string())]);
        row.cells.extend(match port.bit_errors() {
            Ok(errors) => {
                let [raw, effective, symbol] =
                    [errors.raw_ber, errors.effective_ber, errors.symbol_ber];
                [
                    cell(raw.map(ber)),
                    cell(effective.map(ber)),
                    cell(symbol.map(ber)),
                    age(errors.seconds),
                ]
            }
            Err(why) => [lack(why), String::new(), String::new(), String::new()],
        });
    }
    row.cells.push(port.last_down().map_or_else(lack, |down| cell(reasons(down))));
    row
}
