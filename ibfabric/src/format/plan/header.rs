//! Which column of a plan holds what.

use csv::StringRecord;

use crate::model::Printable;

/// The places of the columns. The ends are in no particular order.
pub(super) struct Columns {
    pub(super) devices: [usize; 2],
    pub(super) ports: [usize; 2],
    pub(super) rate: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Of the first end or the second.
    Device(usize),
    Port(usize),
    Rate,
}

/// Words for each end, before or after the word for what the column holds.
const SIDES: [&[&str]; 2] = [
    &[
        "src", "source", "start", "from", "a", "aend", "enda", "aside", "sidea", "local", "near",
        "1",
    ],
    &[
        "dst",
        "dest",
        "destination",
        "end",
        "to",
        "b",
        "bend",
        "endb",
        "bside",
        "sideb",
        "z",
        "zend",
        "endz",
        "zside",
        "sidez",
        "remote",
        "far",
        "peer",
        "target",
        "2",
    ],
];
/// These name an end only where no column has one of the words above, as in
/// `node,port,peer,peer_port` and `host,host port,switch,switch port`.
const WEAK_SIDES: [&[&str]; 2] = [&["", "host"], &["switch"]];

const DEVICES: &[&str] = &[
    "device",
    "node",
    "name",
    "host",
    "switch",
    "devicename",
    "nodename",
    "hostname",
    "switchname",
    "nodedesc",
    "nodedescription",
];
/// These stand for the device only where no column has its name.
const WEAK_DEVICES: &[&str] = &["", "guid", "nodeguid"];
const PORTS: &[&str] = &[
    "port",
    "portnum",
    "portnumber",
    "portno",
    "portname",
    "interface",
    "termination",
    "hca",
    "adapter",
];
const RATES: &[&str] = &["rate", "linkrate"];
const WEAK_RATES: &[&str] = &["speed", "linkspeed"];

/// A column that could have a role. The lowest doubt wins.
struct Claim {
    role: Role,
    doubt: u8,
    column: usize,
}

impl Columns {
    /// `None` if the row is no header, and an error if two columns could be the same one.
    pub(super) fn of(row: &StringRecord) -> Result<Option<Self>, String> {
        let claims = claims(row);
        let needed = [Role::Device(0), Role::Device(1), Role::Port(0), Role::Port(1)];
        let has = |role: Role| claims.iter().filter(|claim| claim.role == role).count();
        // `device,port,device,port` is meant as a header, though it does not tell its ends apart.
        let is_doubled = has(Role::Device(0)) > 1 && has(Role::Port(0)) > 1;
        if !is_doubled && needed.iter().any(|&role| has(role) == 0) {
            return Ok(None);
        }

        let mut found = Vec::new();
        for role in needed {
            found.extend(best(row, &claims, role)?);
        }
        let [first, second, first_port, second_port] = found[..] else { return Ok(None) };
        let rate = best(row, &claims, Role::Rate)?;
        Ok(Some(Self { devices: [first, second], ports: [first_port, second_port], rate }))
    }
}

/// The columns of a row that could name the devices at both ends, if it has any such.
pub(super) fn devices_without_ports(row: &StringRecord) -> Option<String> {
    let claims = claims(row);
    let [a, b] = [0, 1].map(|end| claims.iter().find(|claim| claim.role == Role::Device(end)));
    Some(format!("\"{}\" and \"{}\"", Printable(&row[a?.column]), Printable(&row[b?.column])))
}

fn claims(row: &StringRecord) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (column, cell) in row.iter().enumerate() {
        let mut word = cell.to_lowercase();
        word.retain(|c| c.is_alphanumeric());
        // UFM starts its header with `#Fields:`.
        let word = word.strip_prefix("fields").unwrap_or(&word);
        if let Some((mut role, doubt)) = role_of(word) {
            // In `from,port,to,port`, a bare port belongs to the device before it.
            if PORTS.contains(&word)
                && let Some(Claim { role: Role::Device(end), column: before, .. }) = claims.last()
                && before + 1 == column
            {
                role = Role::Port(*end);
            }
            claims.push(Claim { role, doubt, column });
        }
    }
    claims
}

fn role_of(word: &str) -> Option<(Role, u8)> {
    if word.is_empty() {
        return None;
    }
    if RATES.contains(&word) || WEAK_RATES.contains(&word) {
        return Some((Role::Rate, u8::from(WEAK_RATES.contains(&word))));
    }
    for (doubt, sides) in [(0, SIDES), (2, WEAK_SIDES)] {
        // The second end comes first, so that `switch` is not taken for any end's device.
        for (end, side) in
            [1, 0].into_iter().flat_map(|end| sides[end].iter().map(move |it| (end, it)))
        {
            for rest in word.strip_prefix(side).into_iter().chain(word.strip_suffix(side)) {
                if PORTS.contains(&rest) {
                    return Some((Role::Port(end), doubt));
                } else if DEVICES.contains(&rest) {
                    return Some((Role::Device(end), doubt));
                } else if WEAK_DEVICES.contains(&rest) && word.len() > 1 {
                    return Some((Role::Device(end), doubt + u8::from(!rest.is_empty())));
                }
            }
        }
    }
    None
}

fn best(row: &StringRecord, claims: &[Claim], role: Role) -> Result<Option<usize>, String> {
    let mut claims: Vec<_> = claims.iter().filter(|claim| claim.role == role).collect();
    claims.sort_by_key(|claim| claim.doubt);
    match claims[..] {
        [first, second, ..] if first.doubt == second.doubt => {
            let what = match role {
                Role::Device(_) => "the device at one end",
                Role::Port(_) => "the port at one end",
                Role::Rate => "the rate",
            };
            let [a, b] = [first, second].map(|claim| {
                format!("\"{}\" (column {})", Printable(&row[claim.column]), claim.column + 1)
            });
            Err(format!(
                "the header is ambiguous: both {a} and {b} could be {what}. Rename one. The plain \
                 names are src, src_port, dst, dst_port and rate"
            ))
        }
        [first, ..] => Ok(Some(first.column)),
        [] => Ok(None),
    }
}
