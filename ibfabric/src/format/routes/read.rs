//! Reading forwarding tables from the files of other tools, onto a fabric of the same time.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;
use std::path::Path;

use ibmad::wire::{Guid, Lid};

use super::line::{self, Heading, Line};
use crate::error::{Error, Result};
use crate::format::{MAX_FILE_SIZE, file};
use crate::model::{Cause, Fabric, ForwardingTable, LIDS_PER_BLOCK, NodeId, Tables, UnreadLids};

const EXPECTED: &str = "the output of ibroute or dump_fts, or an opensm-lfts.dump";
const SAME_TIME: &str = "Are the tables and the topology of one subnet, and of the same time?";
/// The most entries of all tables together. A heading alone makes room for a whole table.
const MAX_ENTRIES: usize = 512 << 20;

impl Fabric {
    /// This fabric with the forwarding tables in a file, or in the files of a folder, in place of
    /// any that it has. They may be the output of `ibroute` or `dump_fts`, or OpenSM's
    /// `opensm-lfts.dump`. Where a table stops early, the LIDs after its last row are unread.
    pub fn load_routes(self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !file::is_folder(path) {
            let bytes = file::read(path, MAX_FILE_SIZE)?;
            return self.routes_from_bytes(&bytes).map_err(|error| error.in_file(path));
        }
        let mut reader = Reader::new(&self)?;
        for path in file::files_in(path)? {
            let bytes = file::read(&path, MAX_FILE_SIZE)?;
            let done = file::with_text(&bytes, |text| reader.read_text(text));
            done.map_err(|error| error.in_file(path))?;
        }
        if reader.tables.is_empty() {
            let message = format!("no file in this folder is {EXPECTED}");
            return Err(Error::format(None, message).in_file(path));
        }
        let tables = reader.finish();
        Ok(self.with_tables(tables))
    }

    /// The same for the bytes of one file.
    #[doc(hidden)]
    pub fn routes_from_bytes(self, bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(&self)?;
        file::with_text(bytes, |text| {
            reader.read_text(text)?;
            if reader.tables.is_empty() {
                return Err(Error::format(
                    None,
                    file::why_unknown(text, &format!("not {EXPECTED}")),
                ));
            }
            Ok(())
        })?;
        let tables = reader.finish();
        Ok(self.with_tables(tables))
    }

    fn with_tables(mut self, tables: Tables) -> Self {
        self.sections.forwarding = Some(tables);
        // They were about the routes of the other tables.
        (self.sections.path_sls, self.sections.sl_to_vl) = (None, None);
        self
    }
}

/// A table whose last line has not come.
struct Open {
    switch: NodeId,
    line: usize,
    heading: Heading,
    entries: Vec<u8>,
    unread: Vec<RangeInclusive<u16>>,
    rows: usize,
    /// The LID after that of the last row.
    next: u16,
}

struct Reader<'a> {
    fabric: &'a Fabric,
    highest_lid: Lid,
    tables: Tables,
    open: Option<Open>,
    entries: usize,
    /// Stderr is not buffered, so these may come long before their tables.
    failed_blocks: BTreeMap<NodeId, Vec<RangeInclusive<u16>>>,
}

impl<'a> Reader<'a> {
    fn new(fabric: &'a Fabric) -> Result<Self> {
        if fabric.end_ports().all(|port| port.lid().is_none()) {
            let message = "the topology has no LIDs, so forwarding tables say nothing about it";
            return Err(Error::Invalid(message.into()));
        }
        let (tables, failed_blocks) = Default::default();
        let highest_lid = fabric.highest_lid();
        Ok(Self { fabric, highest_lid, tables, open: None, entries: 0, failed_blocks })
    }

    fn read_text(&mut self, text: &[u8]) -> Result<()> {
        // With `2>&1`, a warning lands anywhere in a line, whose rest is then on the next.
        let mut start = Vec::new();
        let mut lines = file::lines(text).peekable();
        while let Some((number, line)) = lines.next() {
            let next_number = lines.peek().map(|&(number, _)| number);
            let is_cut = next_number.is_none() && file::is_last_line_open(text);
            let (output, warning) =
                line.split_at(line::start_of_warning(line).unwrap_or(line.len()));
            let mut add = |line: &[u8]| self.add(number, line, is_cut);

            if warning.is_empty() && start.is_empty() {
                add(output)?;
                continue;
            }
            add(warning)?;
            start.extend(output);
            if warning.is_empty() || next_number != Some(number + 1) {
                add(&start)?;
                start.clear();
            }
        }
        self.close(false)
    }

    /// `is_cut` says that the file may end within this line.
    fn add(&mut self, number: usize, line: &[u8], is_cut: bool) -> Result<()> {
        let failed = |message: String| Error::format(number, message);
        let line = match line::parse(line) {
            Ok(line) => line,
            Err(_) if is_cut => return Ok(()), // Its switch then has no table.
            Err(expected) => return Err(failed(format!("expected {expected}"))),
        };
        match (line, &mut self.open) {
            (Line::Heading(heading), _) => {
                self.close(false)?;
                self.open = Some(self.start(number, heading).map_err(failed)?);
            }
            (Line::Multicast, _) => self.close(false)?,
            (Line::FailedBlock { switch, block }, _) => {
                let switch = self.switch(switch).map_err(failed)?;
                let first = block * LIDS_PER_BLOCK;
                let lids = first..=first + (LIDS_PER_BLOCK - 1);
                self.failed_blocks.entry(switch).or_default().push(lids);
            }
            // Other files have lines like these too.
            (_, None) | (Line::Foreign, _) => {}
            // The port 01 may be the start of 015.
            (Line::BadRoute | Line::Route { is_padded: false, .. }, _) if is_cut => {}
            (Line::BadRoute, _) => {
                return Err(failed("expected a LID and a port: 0x0002 015".into()));
            }
            (Line::Route { lid, port, .. }, Some(table)) => table.add(lid, port).map_err(failed)?,
            (Line::Unread { first, last }, Some(table)) => table.unread.push(first.0..=last.0),
            (Line::Count { number: count, is_valid }, Some(table)) => {
                let is_top = !is_valid && count == usize::from(table.heading.top.0);
                if count != table.rows && !is_top {
                    let (line, rows) = (table.line, table.rows);
                    return Err(failed(format!(
                        "the table of line {line} has {rows} rows, not {count}"
                    )));
                }
                self.close(true)?;
            }
        }
        Ok(())
    }

    fn switch(&self, guid: Guid) -> Result<NodeId, String> {
        let mut switches = self.fabric.nodes_by_guid(guid).filter(|node| node.is_switch());
        match (switches.next(), switches.next()) {
            (Some(switch), None) => Ok(switch.id()),
            (Some(_), Some(_)) => {
                Err(format!("the topology has several switches with the GUID {guid}"))
            }
            (None, _) => Err(format!("the topology has no switch {guid}. {SAME_TIME}")),
        }
    }

    fn start(&mut self, line: usize, heading: Heading) -> Result<Open, String> {
        let switch = self.fabric.node(self.switch(heading.guid)?);
        if let (Some(then), Some(now)) = (heading.lid, switch.lid())
            && then != now
            && !switch.end_ports().filter_map(|port| port.lids()).any(|it| it.contains(&then.0))
        {
            let name = switch.unique_name();
            return Err(format!(
                "{name} has LID {then} here, and {now} in the topology. {SAME_TIME}"
            ));
        }

        let (first, last) = (heading.first.0, heading.top.0);
        let (mut top, mut unread) = (last, Vec::new());
        let own_top = switch.switch_info().map(|info| info.linear_top());
        if first > 0 || own_top > Some(heading.top) {
            // Only some LIDs were asked for, so the heading need not have the table's top.
            top = last.max(self.highest_lid.0).min(Lid::MAX_UNICAST.0);
            unread = vec![1..=first.saturating_sub(1), last + 1..=top];
        }
        self.entries += usize::from(top) + 1;
        if self.entries > MAX_ENTRIES {
            return Err(format!("the tables are over the limit of {MAX_ENTRIES} entries"));
        }
        let entries = vec![ForwardingTable::NO_ROUTE; usize::from(top) + 1];
        Ok(Open { switch: switch.id(), line, heading, entries, unread, rows: 0, next: first })
    }

    /// Ends the open table, if there is one, which is whole only if its last line was the count.
    fn close(&mut self, has_count: bool) -> Result<()> {
        let Some(Open { switch, line, heading, entries, mut unread, next, .. }) = self.open.take()
        else {
            return Ok(());
        };
        let top = heading.top;
        let may_lack_top = !heading.is_from_opensm && top.0 % LIDS_PER_BLOCK == 0 && next <= top.0;
        if !has_count {
            unread.push(next.max(1)..=top.0);
        } else if may_lack_top && self.fabric.ports_by_lid(top).len() > 0 {
            // The stock tools miss a block that has only the top LID in it.
            unread.push(top.0..=top.0);
        }

        let table = table_without(entries, unread);
        match self.tables.entry(switch) {
            Entry::Vacant(new) => _ = new.insert(table),
            Entry::Occupied(earlier) if *earlier.get() == table => {}
            Entry::Occupied(_) => {
                let name = self.fabric.node(switch).unique_name();
                let message = format!("{name} has an earlier table, which differs. Give only one");
                return Err(Error::format(line, message));
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Tables {
        for (switch, mut unread) in self.failed_blocks {
            let Some(table) = self.tables.get_mut(&switch) else { continue };
            unread.extend(table.unread.iter().map(|lids| lids.first.0..=lids.last.0));
            *table = table_without(table.entries.to_vec(), unread);
        }
        self.tables
    }
}

impl Open {
    fn add(&mut self, lid: Lid, port: u8) -> Result<(), String> {
        if lid.0 < self.next || lid > self.heading.top {
            return Err(format!("the LID is out of order in the table of line {}", self.line));
        }
        self.entries[usize::from(lid.0)] = port;
        self.rows += 1;
        self.next = lid.0 + 1;
        Ok(())
    }
}

/// A table of which some LIDs are not known. Their ranges may be empty, overlap or pass its top.
fn table_without(mut entries: Vec<u8>, mut ranges: Vec<RangeInclusive<u16>>) -> ForwardingTable {
    let top = (entries.len() - 1) as u16;
    ranges.sort_by_key(|lids| *lids.start());
    let mut unread: Vec<UnreadLids> = Vec::new();
    for lids in ranges {
        let (first, last) = (Lid(*lids.start()), Lid(top.min(*lids.end())));
        match unread.last_mut() {
            _ if first > last => {}
            Some(earlier) if first.0 <= earlier.last.0 + 1 => earlier.last = last.max(earlier.last),
            _ => unread.push(UnreadLids { first, last, cause: Cause::NotInFile }),
        }
    }
    for UnreadLids { first, last, .. } in &unread {
        entries[usize::from(first.0)..=usize::from(last.0)].fill(ForwardingTable::NO_ROUTE);
    }
    ForwardingTable { entries: entries.into(), unread }
}
