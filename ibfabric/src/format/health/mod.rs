//! A host's health as text. Its metrics are with the others, in `metrics`.

mod json;
pub(crate) mod state;

use std::fmt::{self, Display, Formatter};

use ibmad::wire::PortState;

use super::columns::Columns;
use super::origin::timestamp;
use super::paragraph::{evidence_and_action, paragraph};
use crate::analyze::health::{Health, HealthFinding, HealthPort, Role};
use crate::model::{Known, Printable, count};

impl Display for Health {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.headline())?;
        for finding in self.findings() {
            finding.fmt(f)?;
        }
        if !self.findings().is_empty() {
            writeln!(f)?;
        }
        port_table(f, self.ports())?;
        for (device, cause) in &self.unreadable {
            paragraph(f, "Not read: ", &Printable(&format!("{device}: {cause}")).to_string())?;
        }
        for sentence in self.not_checked().values() {
            paragraph(f, "Not checked: ", &Printable(sentence).to_string())?;
        }

        let verb = if self.simulated { "Simulated" } else { "Read" };
        write!(f, "{verb} at {}", Known(timestamp(self.time)))?;
        if let Some(host) = &self.host {
            write!(f, " on {}", Printable(host))?;
        }
        if let Some(since) = self.since {
            write!(f, ", and compared with {}", Known(timestamp(since)))?;
        }
        writeln!(f, ".")
    }
}

impl Display for HealthFinding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lead = format!("{:<9}", self.severity);
        paragraph(f, &lead, &format!("{}: {}", self.code, self.summary))?;
        let evidence = self.evidence.iter().map(String::as_str);
        evidence_and_action(f, lead.len(), evidence, self.action.as_deref())
    }
}

fn port_table(f: &mut Formatter<'_>, ports: &[HealthPort]) -> fmt::Result {
    // A hypervisor has hundreds of these.
    let (functions, ports): (Vec<_>, Vec<_>) =
        ports.iter().partition(|it| it.role == Role::VirtualFunction);
    let heading = ["Port", "Link layer", "State", "Gb/s", "PCIe", "Firmware", ""];
    let mut rows = vec![heading.map(String::from)];
    rows.extend(ports.into_iter().map(row));
    let columns = Columns::fitting(rows.iter().map(|row| &row[..]));
    for row in rows.iter().filter(|_| rows.len() > 1) {
        columns.write_row(f, row.iter().map(|cell| Printable(cell)))?;
    }
    if !functions.is_empty() {
        writeln!(f, "Not judged: {}", count(functions.len(), "virtual function"))?;
    }
    Ok(())
}

fn row(it: &HealthPort) -> [String; 7] {
    let (port, card) = (it.port(), &it.seen.card);
    let has_link = port.state != PortState::Down;
    let or_dash = |cell: Option<String>| cell.unwrap_or("-".into());
    [
        port.to_string(),
        port.link_layer.clone(),
        port.state.to_string(),
        // A port without link shows some rate all the same.
        or_dash((has_link && port.rate_gbps > 0.0).then(|| port.rate_gbps.to_string())),
        or_dash(card.pcie.map(|pcie| format!("x{} {} GT/s", pcie.lanes, pcie.speed))),
        or_dash(Some(card.firmware.clone()).filter(|version| !version.is_empty())),
        if it.role == Role::Fabric { String::new() } else { format!("({})", it.role.meaning()) },
    ]
}
