//! ibsim, and programs on its nodes.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use tempfile::TempDir;

use crate::{Background, Program};

/// A running ibsim of its own, so that tests run side by side. It has no subnet manager at first.
#[derive(Debug)]
pub struct Sim {
    ibsim: Child,
    /// Passes commands on, and adds `Quit` if this process dies: ibsim would spin for ever.
    relay: Child,
    replies: Mutex<BufReader<ChildStdout>>,
    /// Each node's ID, by its description.
    ids: HashMap<String, String>,
    dir: TempDir,
}

impl Sim {
    /// Serves a [`Topology`](crate::Topology), or the text of a topology file.
    pub fn start(topology: impl Display) -> Self {
        Self::serve(topology.to_string().as_bytes())
    }

    /// Serves a topology file.
    pub fn load(file: impl AsRef<Path>) -> Self {
        let file = file.as_ref();
        Self::serve(&fs::read(file).unwrap_or_else(|error| panic!("{}: {error}", file.display())))
    }

    fn serve(topology: &[u8]) -> Self {
        let dir = TempDir::with_prefix("ibsim-").unwrap();
        fs::write(dir.path().join("fabric.topo"), topology).unwrap();
        let mut relay = Command::new("sh")
            .args(["-c", "cat; echo Quit"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut ibsim = Command::new("ibsim")
            .args("-s -N 60000 -S 6000 -P 400000 -L 49152 fabric.topo".split(' '))
            .env("IBSIM_SOCKNAME", dir.path().file_name().unwrap())
            .current_dir(&dir)
            .stdin(relay.stdout.take().unwrap())
            .stdout(Stdio::piped())
            .stderr(File::create(dir.path().join("ibsim.log")).unwrap())
            .spawn()
            .expect("ibsim-utils is needed");
        let mut replies = BufReader::new(ibsim.stdout.take().unwrap());
        read_to_prompt(&mut replies, dir.path());
        let ids = ids_by_description(&String::from_utf8_lossy(topology));
        let sim = Self { ibsim, relay, replies: replies.into(), ids, dir };
        // It opens its sockets after the first prompt, and before it reads a command.
        sim.execute("");
        sim
    }

    /// The scratch folder, in which programs run.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    /// The topology file that is served.
    pub fn topology_file(&self) -> PathBuf {
        self.dir().join("fabric.topo")
    }

    /// Executes a console command, such as `Error "leaf1"[5] 100`, and returns what it printed.
    /// A node is named by its ID or its description. Panics if ibsim refuses the command.
    #[track_caller]
    pub fn console(&self, command: &str) -> String {
        let parts = command.split('"').map(|part| self.ids.get(part).map_or(part, String::as_str));
        let reply = self.execute(&parts.collect::<Vec<_>>().join("\""));
        let complains = reply.starts_with("# ") && !reply.starts_with("# Net status");
        assert!(!complains && !reply.starts_with("command '"), "{command}: {reply}");
        reply
    }

    fn execute(&self, command: &str) -> String {
        assert!(command.len() < 126, "too long for ibsim's console: {command}");
        let mut replies = self.replies.lock().unwrap();
        writeln!(self.relay.stdin.as_ref().unwrap(), "{command}").unwrap();
        read_to_prompt(&mut replies, self.dir())
    }

    /// A program and its arguments, separated by spaces, on this fabric.
    pub fn command(&self, line: &str) -> Program {
        let (program, args) = line.split_once(' ').unwrap_or((line, ""));
        self.attach(Program::new(program).args(args))
    }

    /// The `ibfabric` command with these arguments, on this fabric.
    pub fn ibfabric(&self, args: &str) -> Program {
        self.attach(Program::new(crate::ibfabric()).args(args))
    }

    /// Runs the calling test again on this node. See [`is_rerun`](crate::is_rerun).
    #[track_caller]
    pub fn rerun(&self, host: &str) {
        crate::rerun(|test| self.attach(test).host(host));
    }

    /// Puts any program on this fabric, as `ibsim-run` does.
    pub fn attach(&self, program: Program) -> Program {
        self.free_slots();
        let socket = self.dir().file_name().unwrap();
        program.env("LD_PRELOAD", Self::library()).env("IBSIM_SOCKNAME", socket).dir(self.dir())
    }

    /// What `ibsim-run` preloads.
    pub(crate) fn library() -> &'static str {
        static SHIM: LazyLock<String> =
            LazyLock::new(|| Program::new("ibsim-run").args("printenv LD_PRELOAD").run().ok());
        SHIM.trim()
    }

    /// Starts a program that answers requests, such as `ping --serve`, and waits until it is attached.
    /// It poses as a subnet manager, so no OpenSM may be running.
    pub fn server(&self, program: Program) -> Background {
        let mut server = program.env("SIM_SET_ISSM", "1").spawn();
        let pid = format!(" pid {} ", server.pid());
        server.wait_for("the server is attached", |_| self.execute("Attached").contains(&pid));
        server
    }

    /// Starts `ibping -S`, and waits until it serves. It is attached a moment before that, and a
    /// ping that comes in between leaves it answering none.
    pub fn ibping_server(&self, host: &str) -> Background {
        // With two -d, libibumad logs each call.
        let mut server = self.server(self.command("ibping -S -d -d").host(host));
        server.wait_for("it serves", |output| output.stderr.contains("umad_recv"));
        server
    }

    /// Detaches clients that were killed. Each would keep one of ten slots, and its claim to be a
    /// subnet manager.
    fn free_slots(&self) {
        for client in self.execute("Attached").lines() {
            if let ["Client", slot, "", "pid", pid, ..] =
                client.split([' ', ':']).collect::<Vec<_>>()[..]
                && !Path::new("/proc").join(pid).exists()
            {
                self.execute(&format!("X {slot}"));
            }
        }
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        let _ = self.ibsim.kill();
        let _ = self.ibsim.wait();
        let _ = self.relay.wait();
    }
}

fn read_to_prompt(replies: &mut BufReader<ChildStdout>, dir: &Path) -> String {
    let mut reply = Vec::new();
    loop {
        if let Some(text) = reply.strip_suffix(b"sim> ") {
            return String::from_utf8_lossy(text).into_owned();
        }
        if replies.read_until(b' ', &mut reply).unwrap() == 0 {
            let log = fs::read(dir.join("ibsim.log")).unwrap();
            panic!("ibsim ended:\n{}", String::from_utf8_lossy(&[reply, log].concat()));
        }
    }
}

fn ids_by_description(topology: &str) -> HashMap<String, String> {
    let nodes = topology.lines().filter(|line| !line.starts_with(['[', '#']));
    let pair = |line: &str| match line.split('"').collect::<Vec<_>>()[..] {
        [_, id, _, description, ..] => Some((description.into(), id.into())),
        _ => None,
    };
    nodes.filter_map(pair).collect()
}
