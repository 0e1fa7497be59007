//! What a dump has of the physical layer: NODES_INFO, TEMP_SENSING, CABLE_INFO and a column of PORTS.
//!
//! The topology does not rest on these, so a row that cannot be read is no reason to refuse the
//! file. It is left out, and the section says so.

use super::nodes::{Draft, Place};
use super::sections::Sections;
use super::table::{Column, Row, Table};
use crate::error::Result;
use crate::model::{Fec, Firmware, Module, Physical, Unavailable, Version};

/// Adds a section's rows, and returns the first error in them.
type Reader = fn(&Table<'_>, &Draft, &mut Physical) -> Result<()>;

const FIRMWARE: &str = "NODES_INFO";
const READERS: [(&str, Reader); 4] =
    [(FIRMWARE, firmware), ("TEMP_SENSING", temperatures), ("CABLE_INFO", modules), ("PORTS", fec)];

/// `None` if the dump has nothing of it.
pub(super) fn read(sections: &Sections<'_>, draft: &Draft) -> Option<Physical> {
    let mut physical = Physical::default();
    for (name, reader) in READERS {
        let done = match sections.get(name) {
            Ok(Some(table)) if !table.is_empty() => reader(&table, draft, &mut physical),
            other => other.map(drop),
        };
        if let Err(error) = done {
            physical.flaw.get_or_insert(format!("part of the file is left out: {error}"));
            if name == FIRMWARE {
                mark_firmware_unread(draft, &mut physical);
            }
        }
    }
    if physical == Physical::default() { None } else { Some(physical) }
}

fn firmware(table: &Table<'_>, draft: &Draft, physical: &mut Physical) -> Result<()> {
    let guid = table.required(&["NodeGUID"])?;
    let (psid, uptime) = (table.column(&["FWInfo_PSID"]), table.column(&["HWInfo_UpTime"]));
    let extended = ["FWInfo_Extended_Major", "FWInfo_Extended_Minor", "FWInfo_Extended_SubMinor"];
    let extended = extended.map(|name| table.column(&[name]));
    let old = ["FWInfo_Major", "FWInfo_Minor", "FWInfo_SubMinor"].map(|name| table.column(&[name]));
    table.each_readable_row(|row| {
        let firmware = Firmware {
            version: Version::either(version(&row, extended)?, version(&row, old)?),
            psid: text(&row, psid),
            uptime_seconds: row.number(uptime)?.filter(|&seconds| seconds != 0),
        };
        if firmware != Firmware::default() {
            physical.firmware.insert(draft.node(&row, guid)?.id(), Ok(firmware));
        }
        Ok(())
    })
}

/// For each node that the bad rows may be about. Nothing is judged from the other sections, so
/// only these can hide a fault.
fn mark_firmware_unread(draft: &Draft, physical: &mut Physical) {
    for node in draft.fabric.nodes().filter(|node| !node.is_aggregator()) {
        physical.firmware.entry(node.id()).or_insert(Err(Unavailable::GARBLED));
    }
}

/// Zeros unless all three numbers are there.
fn version(row: &Row<'_, '_>, [major, minor, subminor]: [Column; 3]) -> Result<Version, String> {
    Ok(match (row.number(major)?, row.number(minor)?, row.number(subminor)?) {
        (Some(major), Some(minor), Some(subminor)) => Version(major, minor, subminor),
        _ => Version(0, 0, 0),
    })
}

fn temperatures(table: &Table<'_>, draft: &Draft, physical: &mut Physical) -> Result<()> {
    let (guid, current) =
        (table.required(&["NodeGUID"])?, table.required(&["CurrentTemperature"])?);
    table.each_readable_row(|row| {
        if let Some(celsius) = celsius(&row, current) {
            physical.temperatures.insert(draft.node(&row, guid)?.id(), Ok(celsius));
        }
        Ok(())
    })
}

/// No real sample of this section is known, so it takes only what can be read in one way.
fn modules(table: &Table<'_>, draft: &Draft, physical: &mut Physical) -> Result<()> {
    let place = Place::of(table)?;
    let [vendor, part, serial, cable_type, temperature] =
        ["Vendor", "PN", "SN", "TypeDesc", "Temperature"].map(|name| table.column(&[name]));
    let length = table.column(&["LengthCopperOrActive"]);
    table.each_readable_row(|row| {
        let module = Module {
            vendor: text(&row, vendor),
            part_number: text(&row, part),
            serial_number: text(&row, serial),
            cable_type: text(&row, cable_type),
            length_metres: quantity(&row, length, "m"),
            celsius: celsius(&row, temperature),
            ..Module::default()
        };
        if module != Module::default() {
            physical.modules.insert(draft.port(&row, place)?.id(), Ok(Some(module)));
        }
        Ok(())
    })
}

fn fec(table: &Table<'_>, draft: &Draft, physical: &mut Physical) -> Result<()> {
    let (place, mode) = (Place::of(table)?, table.column(&["FECActv"]));
    table.each_readable_row(|row| {
        let port = draft.port(&row, place)?;
        // ibdiagnet's codes for "not known" are above those of the modes.
        if let Ok(Some(code @ ..0xff)) = row.number(mode)
            && port.has_link()
        {
            physical.fec.entry(port.first_end().id()).or_insert(Ok(Fec(code)));
        }
        Ok(())
    })
}

fn text(row: &Row<'_, '_>, column: Column) -> Option<String> {
    let text = String::from_utf8_lossy(row.text(column).trim_ascii()).into_owned();
    let is_placeholder =
        ["", "NA", "N/A", "UNKNOWN"].iter().any(|it| it.eq_ignore_ascii_case(&text));
    if is_placeholder { None } else { Some(text) }
}

/// A number above zero, with or without its unit, such as `2 m`. Zero and -1 stand for no value.
fn quantity(row: &Row<'_, '_>, column: Column, unit: &str) -> Option<f64> {
    let number: f64 = text(row, column)?.trim_end_matches(unit).trim().parse().ok()?;
    if number > 0.0 && number.is_finite() { Some(number) } else { None }
}

fn celsius(row: &Row<'_, '_>, column: Column) -> Option<f64> {
    Module::possible_celsius(quantity(row, column, "C")?)
}
