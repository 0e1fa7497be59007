//! From CSV to a plan's rows.

use std::path::Path;
use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::header::{Columns, devices_without_ports};
use crate::format::file;
use crate::format::spreadsheet::without_guard;
use crate::model::{Fabric, Place, Plan, PlanEnd, PlanRow, PlannedRate, Printable};
use crate::{Error, Result};

/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 100;
/// The most characters of a device or a port.
const MAX_CELL: usize = 4096;
/// What people write in a cell that has no value.
const BLANKS: [&str; 6] = ["", "-", "n/a", "na", "none", "null"];

const RUNS_ON: &str = "a cell runs on and on. Is a closing quote missing?";

impl Plan {
    /// The most bytes that a plan's file may hold: 64 MiB.
    pub const MAX_SIZE: u64 = 64 << 20;

    /// Reads a plan in CSV, or an NDT file of UFM's. The path `-` is standard input.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file::read(path.as_ref(), Self::MAX_SIZE)?, path)
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts. Messages call it `name`.
    pub fn from_bytes(bytes: &[u8], name: impl AsRef<Path>) -> Result<Self> {
        read(bytes, name.as_ref().into()).map_err(|error| error.in_file(name.as_ref()))
    }
}

fn read(bytes: &[u8], file: Arc<Path>) -> Result<Plan> {
    if bytes.len() as u64 > Plan::MAX_SIZE {
        return Err(file::too_large(Plan::MAX_SIZE));
    }
    let bytes = file::decode(bytes)?;
    file::refuse_mail_quote(&bytes)?;
    if bytes.contains(&0) {
        let message =
            "this is not UTF-8 text. Is it a workbook, or UTF-16? Save it as CSV in UTF-8";
        return Err(Error::format(None, message));
    }
    let text = String::from_utf8_lossy(&bytes);

    let mut nearest_miss = None;
    // The separator is the one under which the file has a header.
    for separator in [b',', b';', b'\t'] {
        let mut rows = rows(&text, separator);
        for (line, row) in rows.by_ref().take(MAX_TITLE_ROWS) {
            if let Some(columns) = Columns::of(&row).map_err(|it| Error::format(line, it))? {
                return read_rows(rows, &row, &columns, &file);
            }
            // It may only be a heading above the real header.
            nearest_miss = devices_without_ports(&row).map(|it| (line, it)).or(nearest_miss);
        }
    }
    if let Some((line, devices)) = nearest_miss {
        let message = format!(
            "the header has {devices}, but no port for each. Name those columns src_port and \
             dst_port"
        );
        return Err(Error::format(line, message));
    }
    let message = "not a cabling plan: no row names a device and a port for each end, as \
        src,src_port,dst,dst_port does";
    Err(Error::format(None, message))
}

/// Each row with the number of its first line.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    let (mut line, mut counted) = (1, 0);
    // Only reading can fail, or bytes that are not text.
    builder.from_reader(text.as_bytes()).into_records().flatten().map(move |row| {
        // The reader's own count is of where the row before ended, and so misses blank lines.
        let end_of_last = row.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[end_of_last..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        (line, row)
    })
}

fn read_rows(
    rows: impl Iterator<Item = (usize, StringRecord)>,
    header: &StringRecord,
    columns: &Columns,
    file: &Arc<Path>,
) -> Result<Plan> {
    let mut plan = Plan::default();
    for (line, row) in rows {
        // Files that were joined repeat their header.
        let is_header =
            columns.ports.iter().all(|&it| cell(&row, it).eq_ignore_ascii_case(&header[it]));
        let is_comment =
            row.get(0).is_some_and(|cell| cell.starts_with('#')) && columns.devices.contains(&0);
        if is_header || is_comment {
            continue;
        }
        if plan.rows.len() == Fabric::MAX_PORTS {
            return Err(Error::format(
                line,
                format!("over the limit of {} rows", Fabric::MAX_PORTS),
            ));
        }
        let place = Place { file: file.clone(), line };
        plan.rows.extend(read_row(&row, columns, place).map_err(|it| Error::format(line, it))?);
    }
    if plan.rows.iter().all(|row| row.far.is_none()) {
        return Err(Error::format(None, "the plan has a header, but no cables"));
    }
    Ok(plan)
}

fn cell(row: &StringRecord, column: usize) -> &str {
    let text = without_guard(row.get(column).unwrap_or_default());
    if BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank)) { "" } else { text }
}

/// Whether a device's name, once written, is read as it was.
pub(super) fn reads_back(name: &str) -> bool {
    cell(&StringRecord::from(vec![name]), 0) == name.trim() && !name.starts_with('#')
}

/// `None` for a row that is blank, or a heading or a total.
fn read_row(
    row: &StringRecord,
    columns: &Columns,
    place: Place,
) -> Result<Option<PlanRow>, String> {
    // A cell that lacks its closing quote takes in the rows after it, whichever column it is in.
    let last = row.iter().next_back().unwrap_or_default();
    if last.contains('\n')
        && last.lines().skip(1).any(|line| line.matches([',', ';', '\t']).count() >= 3)
    {
        return Err(RUNS_ON.into());
    }
    let mut ends = Vec::new();
    for (device, port) in columns.devices.into_iter().zip(columns.ports) {
        let (device, port) = (cell(row, device), cell(row, port));
        if [device, port].iter().any(|text| text.len() > MAX_CELL || text.contains('\n')) {
            return Err(RUNS_ON.into());
        }
        if !device.is_empty() {
            ends.push(PlanEnd { device: device.into(), port: port.into() });
        } else if !port.is_empty() {
            let port = Printable(port);
            return Err(format!("the port \"{port:.64}\" has no device. Each row needs its own"));
        }
    }

    let mut ends = ends.into_iter();
    let (Some(near), far) = (ends.next(), ends.next()) else { return Ok(None) };
    if far.is_none() {
        let is_heading = near.port.is_empty();
        return Ok(if is_heading { None } else { Some(PlanRow { place, near, far, rate: None }) });
    }
    let rate = match columns.rate.map(|column| cell(row, column)) {
        None | Some("") => None,
        Some(text) => Some(rate(text).ok_or_else(|| {
            format!("\"{:.64}\" is no rate. Write one as 4xHDR, HDR or 200G", Printable(text))
        })?),
    };
    Ok(Some(PlanRow { place, near, far, rate }))
}

/// `4xHDR`, `HDR`, `HDR100`, `200G`, `200 Gb/s`, or `200000` in Mb/s.
fn rate(text: &str) -> Option<PlannedRate> {
    let mut text = text.to_ascii_uppercase();
    text.retain(|c| !c.is_whitespace());
    if let Ok(rate) = text.parse() {
        return Some(PlannedRate::Exact(rate));
    }
    if let Ok(speed) = text.parse() {
        return Some(PlannedRate::Speed(speed));
    }

    let number = text.strip_prefix("HDR").or(text.strip_prefix("NDR")).unwrap_or(&text);
    let unit = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
    let digits = &number[..number.len() - unit.len()];
    // Whichever marks a spreadsheet uses, no rate has three decimals: those are thousands.
    let value: f64 = match digits.rsplit_once(['.', ',']) {
        Some((whole, decimals)) if decimals.len() != 3 => {
            format!("{}.{decimals}", whole.replace(['.', ','], "")).parse().ok()?
        }
        _ => digits.replace(['.', ','], "").parse().ok()?,
    };
    match unit {
        "" if value >= 2500.0 => Some(PlannedRate::Gbps(value / 1000.0)),
        "M" | "MB" | "MBPS" | "MB/S" => Some(PlannedRate::Gbps(value / 1000.0)),
        "" | "G" | "GB" | "GBPS" | "GB/S" | "GBIT/S" | "GB/SEC" => Some(PlannedRate::Gbps(value)),
        _ => None,
    }
}
