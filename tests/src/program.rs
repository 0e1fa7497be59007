//! Running a program, with a time limit and its output captured.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::NamedTempFile;

/// Long enough for a loaded machine: it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// Where `make test` unpacks the Debian packages that it does not install.
pub fn unpacked() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../target/debian"))
}

/// Waits until something has happened, and panics after two minutes.
#[track_caller]
pub fn wait_until(what: &str, happened: impl FnMut() -> bool) {
    assert!(within(PATIENCE, happened), "gave up waiting until {what}");
}

fn within(limit: Duration, mut happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !happened() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep((start.elapsed() / 8).min(Duration::from_millis(50)));
    }
    true
}

/// A program to run.
#[derive(Debug)]
#[must_use]
pub struct Program {
    command: Command,
    timeout: Duration,
}

impl Program {
    /// The program at this path, or with this name among those [`unpacked`] or installed.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        // It dies with the thread that starts it, so a killed test leaves nothing running.
        let mut command = Command::new("setpriv");
        command.args(["--pdeathsig", "KILL", "--"]).arg(program).stdin(Stdio::null());
        let (root, path) = (unpacked().display(), env::var("PATH").unwrap());
        command.env("PATH", format!("{root}/usr/sbin:{root}/usr/bin:{path}:/usr/sbin:/sbin"));
        let libraries = ["usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu"];
        command.env("LD_LIBRARY_PATH", libraries.map(|dir| format!("{root}/{dir}")).join(":"));
        Self { command, timeout: PATIENCE }
    }

    /// Adds one argument, which may hold spaces.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    /// Adds each word as an argument.
    pub fn args(self, words: &str) -> Self {
        words.split_whitespace().fold(self, Self::arg)
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Runs it in this folder.
    pub fn dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Runs it on the ibsim node with this ID or description. The default is the file's first.
    pub fn host(self, node: &str) -> Self {
        self.env("SIM_HOST", node)
    }

    /// Allows it this long, instead of two minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs it to its end.
    #[track_caller]
    pub fn run(self) -> Output {
        self.spawn().wait()
    }

    /// Starts it in the background.
    pub fn spawn(mut self) -> Background {
        let words = self.command.get_args().skip(3).map(OsStr::to_string_lossy);
        let line = words.collect::<Vec<_>>().join(" ");
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        self.command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = self.command.spawn().expect("setpriv, of util-linux, is needed");
        Background { line, child, stdout, stderr, timeout: self.timeout }
    }
}

/// A running program, killed on drop.
#[derive(Debug)]
#[must_use = "it is killed on drop"]
pub struct Background {
    line: String,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    timeout: Duration,
}

impl Background {
    /// Its process ID.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends it a signal, such as `INT`.
    pub fn signal(&self, name: &str) {
        Program::new("sh").arg("-c").arg(format!("kill -{name} {}", self.pid())).run().ok();
    }

    /// What it has written so far.
    pub fn output(&mut self) -> Output {
        let status = self.child.try_wait().unwrap().and_then(|status| status.code());
        let read = |file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        let (stdout, stderr) = (read(&self.stdout), read(&self.stderr));
        Output { line: self.line.clone(), status, stdout, stderr }
    }

    /// Waits until something has happened, and panics if the program ends first.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, mut happened: impl FnMut(&Output) -> bool) {
        let mut seen = false;
        within(self.timeout, || {
            let ended = self.has_ended();
            seen = happened(&self.output());
            seen || ended
        });
        assert!(seen, "gave up waiting until {what}: {}", self.output());
    }

    /// Waits for its end.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        assert!(within(self.timeout, || self.has_ended()), "timed out: {}", self.output());
        self.output()
    }

    fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What a program did. `Display` shows all of it.
#[derive(Clone, Debug)]
pub struct Output {
    line: String,
    /// Its exit status, unless a signal ended it or it is still running.
    pub status: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0).stdout
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert!(self.status == Some(status), "expected status {status}: {self}");
        self
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { line, status, stdout, stderr } = self;
        write!(f, "`{line}`, status {status:?}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}
