//! Measuring whole processes under ibsim.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use benches::median;
use rigs::{Program, Sim};

pub(crate) const PATIENCE: Duration = Duration::from_secs(900);

/// The bytes that `record.c` writes for each MAD.
const RECORD: u64 = 64 + 256;

/// The medians of a command's runs, and what it printed last.
pub(crate) struct Measured {
    pub(crate) seconds: f64,
    pub(crate) megabytes: f64,
    pub(crate) stdout: String,
}

/// Runs the commands in turn, `rounds` times over. Status 1 is that of a command that judges.
pub(crate) fn alternate<const N: usize>(
    sim: &Sim,
    rounds: usize,
    commands: [&[&str]; N],
) -> [Measured; N] {
    let report = sim.dir().join("time");
    let mut runs = [(); N].map(|()| (Vec::new(), Vec::new(), String::new()));
    for _ in 0..rounds {
        for (command, (seconds, megabytes, stdout)) in commands.iter().zip(&mut runs) {
            let time = Program::new("time").args("--quiet --format %e,%M --output").arg(&report);
            let program = command.iter().fold(time, Program::arg);
            let output = sim.attach(program).timeout(PATIENCE).run();
            assert!(matches!(output.status, Some(0 | 1)), "{output}");

            let figures = fs::read_to_string(&report).unwrap();
            let (elapsed, kibibytes) = figures.trim().split_once(',').unwrap();
            seconds.push(elapsed.parse().unwrap());
            megabytes.push(kibibytes.parse::<f64>().unwrap() * 1024e-6);
            *stdout = output.stdout;
        }
    }
    runs.map(|(seconds, megabytes, stdout)| Measured {
        seconds: median(seconds),
        megabytes: median(megabytes),
        stdout,
    })
}

/// Runs a command, and returns the file of the MADs that it sent and their number.
pub(crate) fn record(sim: &Sim, command: &[&str]) -> (PathBuf, u64) {
    let recorder = compile(sim, "record", "-shared -fPIC");
    let preload = format!("LD_PRELOAD={}:$LD_PRELOAD exec \"$@\"", recorder.display());
    let program =
        command.iter().fold(Program::new("sh").arg("-c").arg(preload).arg("sh"), Program::arg);
    let mads = sim.dir().join("mads");
    let output = sim.attach(program.env("RECORD_TO", &mads)).timeout(PATIENCE).run();
    assert!(matches!(output.status, Some(0 | 1)), "{output}");
    let count = fs::metadata(&mads).unwrap().len() / RECORD;
    (mads, count)
}

/// Builds one of the C files beside this one.
pub(crate) fn compile(sim: &Sim, name: &str, flags: &str) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/bin/compare/{name}.c"));
    let built = sim.dir().join(name);
    Program::new("cc").args("-O2 -Wall -Werror -o").arg(&built).arg(source).args(flags).run().ok();
    built
}
