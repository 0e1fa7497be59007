//! Lists of hosts as Slurm writes them, such as `gpu[001-016,033],login1`.

use std::str::FromStr;

use super::{Fabric, Printable};
use crate::{Error, Result};

/// Slurm keeps a name's number in 64 bits.
const MAX_DIGITS: usize = 18;
/// As long as a host name can be.
const MAX_NAME: usize = 255;

/// Host names, read from a list in Slurm's syntax.
///
/// ```
/// let hosts: ibfabric::HostList = "r[1-2]n[08-09],login".parse()?;
/// assert_eq!(hosts.names(), ["r1n08", "r1n09", "r2n08", "r2n09", "login"]);
/// # Ok::<(), ibfabric::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostList(Vec<String>);

impl HostList {
    /// The names, in the list's order.
    pub fn names(&self) -> &[String] {
        &self.0
    }
}

/// Commas, spaces and line ends separate the items. A list holds up to [`Fabric::MAX_NODES`] names.
impl FromStr for HostList {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut names = Vec::new();
        for item in items(text) {
            let room = Fabric::MAX_NODES - names.len();
            match expand(item, room) {
                Ok(more) => names.extend(more),
                Err(reason) => {
                    let item = Printable(item);
                    return Err(Error::Invalid(format!(
                        "in the host list, \"{item:.80}\" {reason}"
                    )));
                }
            }
        }
        if names.is_empty() {
            return Err(Error::Invalid("the host list is empty".into()));
        }
        Ok(Self(names))
    }
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_brackets = false;
    let is_separator = move |c: char| {
        if c == '[' || c == ']' {
            is_in_brackets = c == '[';
        }
        !is_in_brackets && (c == ',' || c.is_whitespace())
    };
    text.split(is_separator).filter(|item| !item.is_empty())
}

/// The names that one item stands for, if they are no more than `room`.
fn expand(item: &str, room: usize) -> Result<Vec<String>, String> {
    let mut names = vec![String::new()];
    let mut rest = item;
    while !rest.is_empty() {
        let (text, ranges) = match rest.split_once('[') {
            Some((text, inside)) => {
                let (ranges, after) = inside.split_once(']').ok_or("has no closing bracket")?;
                rest = after;
                (text, Some(ranges))
            }
            None => (std::mem::take(&mut rest), None),
        };
        if text.contains(']') {
            return Err("has no opening bracket".into());
        }
        if names[0].len() + text.len() > MAX_NAME {
            return Err(format!("is longer than a host name can be: {MAX_NAME} characters"));
        }
        let endings = match ranges {
            Some(ranges) => numbers(ranges, room)?,
            None => vec![String::new()],
        };
        if names.len().saturating_mul(endings.len()) > room {
            return Err(too_many());
        }
        let mut longer = Vec::new();
        for name in &names {
            longer.extend(endings.iter().map(|ending| format!("{name}{text}{ending}")));
        }
        names = longer;
    }
    Ok(names)
}

/// The numbers in `001-016,033`, each with as many digits as its range starts with.
fn numbers(ranges: &str, room: usize) -> Result<Vec<String>, String> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (Some(from), Some(to)) = (number(first.trim()), number(last.trim())) else {
            return Err("needs numbers in its brackets, such as [01-16,33]".into());
        };
        if from > to {
            return Err(format!("has a range that runs backwards, from {from} to {to}"));
        }
        if to - from >= (room - numbers.len()) as u64 {
            return Err(too_many());
        }
        let width = first.trim().len();
        numbers.extend((from..=to).map(|number| format!("{number:0width$}")));
    }
    Ok(numbers)
}

fn too_many() -> String {
    format!("takes it over the limit of {} hosts", Fabric::MAX_NODES)
}

fn number(digits: &str) -> Option<u64> {
    if digits.len() > MAX_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse().ok()
}

/// A name as what stands before its last digits, and those.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// Whether Slurm takes a text as the name of a node or a switch.
pub(crate) fn is_valid_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    (1..=64).contains(&name.len())
        && name.chars().all(is_plain)
        && split(name).1.len() <= MAX_DIGITS
}

/// Names as one list, in order and each once. Only a name's last digits go in brackets, as Slurm
/// before 23.11 refuses text after them.
pub(crate) fn compress<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.into_iter().map(split).collect();
    names.sort_by_key(|&(prefix, digits)| (prefix, digits.len(), digits));
    names.dedup();

    let mut items = Vec::new();
    let share_brackets = |a: &(&str, &str), b: &(&str, &str)| {
        a.0 == b.0 && !a.0.is_empty() && number(a.1).is_some() && number(b.1).is_some()
    };
    for alike in names.chunk_by(share_brackets) {
        if let [(prefix, digits)] = alike {
            items.push(format!("{prefix}{digits}"));
            continue;
        }
        let mut ranges = Vec::new();
        for run in alike.chunk_by(|a, b| follows(a.1, b.1)) {
            ranges.push(match run {
                [(_, first), .., (_, last)] => format!("{first}-{last}"),
                _ => run[0].1.into(),
            });
        }
        items.push(format!("{}[{}]", alike[0].0, ranges.join(",")));
    }
    items.join(",")
}

/// Whether a range that holds `digits` would give `next` after it: `09` gives `10`, and not `010`.
fn follows(digits: &str, next: &str) -> bool {
    let width = digits.len();
    number(digits).is_some_and(|number| format!("{:0width$}", number + 1) == next)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        text.parse::<HostList>().unwrap().0
    }

    #[test]
    fn ranges_keep_their_padding() {
        assert_eq!(
            names("n[9-10],m[009-010, 7]\r\n x-ib"),
            ["n9", "n10", "m009", "m010", "m7", "x-ib"]
        );
        assert_eq!(names("n[1-2]-ib"), ["n1-ib", "n2-ib"]);
        let all = ["n10", "n9", "n08", "n", "n011", "n012", "a1-ib", "a2-ib", "n9", "7", "8"];
        assert_eq!(compress(all), "7,8,a1-ib,a2-ib,n,n[9,08,10,011-012]");
        assert_eq!(compress(["n8", "n9", "n10", "n12"]), "n[8-10,12]");
    }

    #[test]
    fn what_is_compressed_expands_to_the_same_names() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut all = Vec::new();
            for _ in 0..40 {
                let (prefix, width) = (random.choice(["n", "r1n"]).unwrap(), random.usize(1..4));
                all.push(format!("{prefix}{:0width$}", random.u8(5..105)));
            }
            let mut again = names(&compress(all.iter().map(String::as_str)));
            again.sort();
            all.sort();
            all.dedup();
            assert_eq!(again, all);
        }
    }

    #[test]
    fn a_bad_list_is_refused_with_the_cause() {
        for (text, cause) in [
            (" ,", "is empty"),
            ("a,n[1-2", "\"n[1-2\" has no closing"),
            ("n1]", "no opening"),
            ("n[a-b]", "needs numbers"),
            ("n[]", "needs numbers"),
            ("n[5-2]", "backwards"),
            ("n[0-999999999999]", "over the limit"),
            ("n[1-999]m[1-999]", "over the limit"),
            (&"n[1]".repeat(200), "longer than"),
        ] {
            let error = text.parse::<HostList>().unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
