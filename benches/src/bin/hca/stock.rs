//! The command beside the stock tools: how long each takes, and whether they agree.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use benches::{median, same_lines, same_nodes_checked, same_topology};
use ibfabric::{CounterOptions, Fabric, Link, Options, Port, Scanner};
use ibmad::umad::LocalPort;

use crate::{Result, physical};

const ROUNDS: usize = 3;

type Agree = fn(&str, &str) -> bool;

pub(crate) struct Comparison<'a> {
    ours: PathBuf,
    local: &'a LocalPort,
    /// The flags that choose the local port.
    port: String,
}

/// What a program printed, and the seconds that it took.
pub(crate) fn run(program: impl AsRef<OsStr>, args: &str) -> Result<(String, f64)> {
    let (program, start) = (program.as_ref(), Instant::now());
    let path = format!("{}:/usr/sbin", env::var("PATH")?);
    let output = Command::new(program).args(args.split_whitespace()).env("PATH", path).output();
    let output = output.map_err(|cause| format!("cannot run {}: {cause}", program.display()))?;
    Ok((String::from_utf8_lossy(&output.stdout).into_owned(), start.elapsed().as_secs_f64()))
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(local: &'a LocalPort) -> Result<Self> {
        let port = format!("-C {} -P {}", local.device, local.number);
        Ok(Self { ours: env::current_exe()?.with_file_name("ibfabric"), local, port })
    }

    /// Returns whether all results agree.
    pub(crate) fn run(&self, fabric: &Fabric, options: &Options) -> Result<bool> {
        let port = &self.port;
        println!(
            "\n| Stock tool | Its time | Ours | Its / ours | Results |\n|---|---|---|---|---|"
        );
        let mut agree = self.row("ibstat", "stat", "", same_lines)?;
        agree &= self.row("ibnetdiscover", "discover", port, same_topology)?;
        agree &= self.row("iblinkinfo", "links", &format!("-l {port}"), same_lines)?;
        if self.local.is_routed() {
            agree &= self.row("ibqueryerrors --skip-sl", "errors", port, same_nodes_checked)?;
            agree &= self.counters(fabric, options)?;
            agree &= physical::compare(first_cable(fabric)?, self.local, options)?;
        }
        Ok(agree)
    }

    fn row(&self, stock: &str, ours: &str, flags: &str, agree: Agree) -> Result<bool> {
        let (tool, tool_flags) = stock.split_once(' ').unwrap_or((stock, ""));
        let (mut seconds, mut printed) = ([vec![], vec![]], [String::new(), String::new()]);
        for _ in 0..ROUNDS {
            let theirs = run(tool, &format!("{tool_flags} {flags}"))?;
            let runs = [theirs, run(&self.ours, &format!("{ours} {flags}"))?];
            for (side, (text, time)) in runs.into_iter().enumerate() {
                printed[side] = text;
                seconds[side].push(time);
            }
        }
        let agree = agree(&printed[0], &printed[1]);
        let verdict = if agree { "agree".into() } else { keep([tool, ours], &printed)? };
        let [theirs, ours] = seconds.map(median);
        println!("| `{stock}` | {theirs:.3} s | {ours:.3} s | {:.1} | {verdict} |", theirs / ours);
        Ok(agree)
    }

    /// Reads both ends of one cable, between two readings by `perfquery`.
    fn counters(&self, fabric: &Fabric, options: &Options) -> Result<bool> {
        let mut differences = Vec::new();
        for port in first_cable(fabric)?.ends() {
            let before = self.perfquery(port)?;
            let only = CounterOptions::default().ports([port]);
            let sweep = Scanner::open(options.clone())?.counters_with(fabric, &only)?;
            let after = self.perfquery(port)?;
            let reading = sweep.get(port).map_err(|reason| format!("{port}: {reason}"))?;
            for (counter, count) in reading.counts() {
                // libibmad reads the 16-bit QP1Dropped from the wrong place.
                let Some(ours) = count.value().filter(|_| counter.name() != "QP1Dropped") else {
                    continue;
                };
                match [&before, &after].map(|theirs| theirs.get(counter.name())) {
                    [Some(&before), Some(&after)] if (before..=after).contains(&ours) => {}
                    theirs => differences.push(format!("{counter} {ours}, not {theirs:?}")),
                }
            }
        }
        let verdict = match &differences[..] {
            [] => "agree".into(),
            all => format!("**differ**: {}", all.join("; ")),
        };
        println!("| `perfquery`, on one cable | | | | {verdict} |");
        Ok(differences.is_empty())
    }

    /// The widest form of each counter, by its name.
    fn perfquery(&self, port: Port<'_>) -> Result<HashMap<String, u64>> {
        let target = format!("{} {} {}", self.port, port.lid().unwrap_or_default(), port.number());
        let text = run("perfquery", &target)?.0 + &run("perfquery", &format!("-x {target}"))?.0;
        let counter = |line: &str| {
            let (name, value) = line.split_once(':')?;
            Some((name.into(), value.trim_start_matches('.').parse().ok()?))
        };
        Ok(text.lines().filter_map(counter).collect())
    }
}

/// The local port's, or one of the local switch's.
fn first_cable(fabric: &Fabric) -> Result<Link<'_>> {
    let local = fabric.local_port().expect("a discovery has a local port");
    let link = local.link().or_else(|| local.node().ports().find_map(Port::link));
    Ok(link.ok_or("the local node has no cable")?)
}

/// Saves two outputs that differ, and says where.
fn keep(names: [&str; 2], printed: &[String; 2]) -> Result<String> {
    let folder = tempfile::TempDir::with_prefix("ibfabric-")?.keep();
    for (name, text) in names.iter().zip(printed) {
        fs::write(folder.join(name), text)?;
    }
    Ok(format!("**differ**: see {}", folder.display()))
}
