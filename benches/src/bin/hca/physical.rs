//! The physical layer of one cable, beside `vendstat` and `mlxlink`.

use std::collections::HashMap;

use ibfabric::{InventoryOptions, Limits, Link, Options, Port, Scanner};
use ibmad::umad::LocalPort;

use crate::Result;
use crate::stock::run;

const QUANTUM_2: u16 = 0xd2f2;

/// Prints a row for each tool. Returns whether no result differs.
pub(crate) fn compare(cable: Link<'_>, local: &LocalPort, options: &Options) -> Result<bool> {
    let (mut vendstat, mut mlxlink) = (Verdict::default(), Verdict::default());
    for end in cable.ends() {
        let guid = end.node().guid().to_string();
        let only = InventoryOptions::default().node(&guid);
        let inventory = Scanner::open(options.clone())?.inventory_with(&only)?;
        let port = inventory.fabric().find(&guid)?.port(end.number()).ok_or("a port has gone")?;
        let (lid, LocalPort { device, number, .. }) = (port.lid().unwrap_or_default(), local);

        if let Ok((text, _)) = run("vendstat", &format!("-C {device} -P {number} -N {lid}")) {
            vendstat.is_installed = true;
            compare_firmware(&mut Fields::of(&text, port, &mut vendstat));
        }
        let Some(which) = mlxlink_port(port) else { continue };
        let args = format!("-d lid-{lid},{device},{number} {which} -m -c");
        // mstflint has the same program under another name.
        if let Ok((text, _)) = run("mlxlink", &args).or_else(|_| run("mstlink", &args)) {
            mlxlink.is_installed = true;
            compare_registers(&mut Fields::of(&text, port, &mut mlxlink));
        }
    }
    vendstat.print("`vendstat -N`, at the ends of that cable");
    mlxlink.print("`mlxlink -m -c`, on that cable");
    Ok(vendstat.differences.is_empty() && mlxlink.differences.is_empty())
}

/// The flag by which mlxlink names a port. `None` for a switch whose front panel is not known.
fn mlxlink_port(port: Port<'_>) -> Option<String> {
    let (node, number) = (port.node(), port.number());
    match node.num_ports() {
        _ if !node.is_switch() => Some(String::new()),
        ..=41 => Some(format!("-p {number}")),
        // Each cage has two ports.
        64 | 65 if node.device_id() == Some(QUANTUM_2) => {
            Some(format!("-p {}/{}", number.div_ceil(2), 2 - number % 2))
        }
        _ => None,
    }
}

fn compare_firmware(theirs: &mut Fields<'_>) {
    let firmware = theirs.port.node().firmware().cloned().unwrap_or_default();
    theirs.text("fw_psid", firmware.psid.as_deref());
    // That is what it prints for a model that it does not know.
    theirs.values.retain(|_, value| *value != "00.00.00");
    let ours = firmware.version.map(|it| vec![it.0.into(), it.1.into(), it.2.into()]);
    theirs.compare("fw_version", ours.unwrap_or_default(), |theirs, ours: &Vec<f64>| {
        numbers(&theirs.replace('.', ",")) == *ours
    });
}

fn compare_registers(theirs: &mut Fields<'_>) {
    let module = theirs.port.module().ok().flatten().cloned().unwrap_or_default();
    theirs.text("Vendor Name", module.vendor.as_deref());
    theirs.text("Vendor Part Number", module.part_number.as_deref());
    theirs.text("Vendor Serial Number", module.serial_number.as_deref());
    theirs.readings("Temperature [C]", module.celsius.as_slice(), module.celsius_limits, 3.0);
    theirs.readings("Rx Power Current [dBm]", &module.rx_dbm, module.rx_limits, 1.0);
    theirs.readings("Tx Power Current [dBm]", &module.tx_dbm, module.tx_limits, 1.0);

    let errors = theirs.port.bit_errors().copied().unwrap_or_default();
    theirs.readings("Time Since Last Clear [Min]", &[errors.seconds / 60.0], None, 2.0);
    for (name, ber) in [
        ("Raw Physical BER", errors.raw_ber),
        ("Effective Physical BER", errors.effective_ber),
        ("Symbol BER", errors.symbol_ber),
    ] {
        theirs.compare(name, ber, |theirs, &ours| match (&numbers(theirs)[..], ours) {
            // It shows no errors as 15E-255.
            (&[theirs], Some(0.0)) => theirs < 1e-200,
            (&[theirs], Some(ours)) => (0.5..=2.0).contains(&(theirs / ours)),
            _ => false,
        });
    }
}

#[derive(Default)]
struct Verdict {
    is_installed: bool,
    compared: usize,
    differences: Vec<String>,
}

impl Verdict {
    fn print(&self, tool: &str) {
        let verdict = if !self.is_installed {
            "not installed".into()
        } else if !self.differences.is_empty() {
            format!("**differ**: {}", self.differences.join("; "))
        } else if self.compared == 0 {
            "it gets no answer".into()
        } else {
            "agree".to_owned()
        };
        println!("| {tool} | | | | {verdict} |");
    }
}

/// What a tool printed of a port, as lines of `name : value`.
struct Fields<'a> {
    port: Port<'a>,
    values: HashMap<&'a str, &'a str>,
    verdict: &'a mut Verdict,
}

impl<'a> Fields<'a> {
    fn of(text: &'a str, port: Port<'a>, verdict: &'a mut Verdict) -> Self {
        let mut values = HashMap::new();
        for (name, value) in text.lines().filter_map(|line| line.split_once(':')) {
            values.insert(without_colour(name), without_colour(value).trim_matches('\''));
        }
        // That is what it prints for what a module does not have.
        values.retain(|_, value| !value.is_empty() && !value.starts_with("N/A"));
        Self { port, values, verdict }
    }

    fn compare<T: std::fmt::Debug>(
        &mut self,
        name: &str,
        ours: T,
        agree: impl Fn(&str, &T) -> bool,
    ) {
        let Some(theirs) = self.values.get(name) else { return };
        self.verdict.compared += 1;
        if !agree(theirs, &ours) {
            self.verdict
                .differences
                .push(format!("{}: {name} is {theirs}, and ours {ours:?}", self.port));
        }
    }

    fn text(&mut self, name: &str, ours: Option<&str>) {
        self.compare(name, ours.unwrap_or_default(), |theirs, ours| theirs == *ours);
    }

    /// Such as `-1,-2 [-12..5]`. mlxlink shows only the lanes of the port, and we all of its module's.
    fn readings(&mut self, name: &str, ours: &[f64], limits: Option<Limits>, tolerance: f64) {
        let limits = limits.map_or(Vec::new(), |limits| vec![limits.low, limits.high]);
        let are_near = |a: &[f64], b: &[f64]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance)
        };
        self.compare(name, (ours, limits), |theirs, (ours, limits)| {
            let (values, range) = theirs.split_once('[').unwrap_or((theirs, ""));
            let (values, range) =
                (numbers(values), numbers(&range.replace("..", ",").replace(']', "")));
            if ours.is_empty() {
                return values.iter().all(|&value| value == 0.0); // It has no such sensor.
            }
            are_near(&range, limits)
                && ours.chunks(values.len().max(1)).any(|lanes| are_near(&values, lanes))
        });
    }
}

fn numbers(list: &str) -> Vec<f64> {
    list.split(',').filter_map(|number| number.trim().parse().ok()).collect()
}

/// mlxlink starts names and values with a terminal's codes, wherever it prints to.
fn without_colour(text: &str) -> &str {
    let mut text = text.trim();
    while let Some((_, rest)) = text.strip_prefix('\x1b').and_then(|code| code.split_once('m')) {
        text = rest;
    }
    text.trim()
}
