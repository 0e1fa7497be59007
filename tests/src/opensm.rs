//! OpenSM under ibsim.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::{Background, Program, Sim};

/// An OpenSM that has not been started.
#[derive(Debug)]
#[must_use]
pub struct OpenSm {
    program: Program,
    dir: PathBuf,
    engine: Option<String>,
}

impl Sim {
    /// Routes the fabric once, from its first node. Ports stay Active, but no SA answers.
    pub fn route(&self) -> &Self {
        self.opensm().once();
        self
    }

    /// An OpenSM with folders of its own, on the first node unless another is chosen.
    pub fn opensm(&self) -> OpenSm {
        let dir = TempDir::with_prefix_in("opensm-", self.dir()).unwrap().keep();
        // -d2 flushes the log after each line.
        let program = self.command("opensm -d2 -F /dev/null -f").arg(dir.join("log"));
        let program = program.env("OSM_CACHE_DIR", &dir).env("OSM_TMP_DIR", &dir);
        OpenSm { program, dir, engine: None }
    }
}

impl OpenSm {
    /// Runs it on the node with this ID or description.
    pub fn host(self, node: &str) -> Self {
        Self { program: self.program.host(node), ..self }
    }

    /// Adds arguments, such as `--priority 5` or `--lmc 2`.
    pub fn args(self, words: &str) -> Self {
        Self { program: self.program.args(words), ..self }
    }

    /// Gives it a partition file with this text.
    pub fn partitions(self, text: &str) -> Self {
        let file = self.dir.join("partitions.conf");
        fs::write(&file, text).unwrap();
        Self { program: self.program.arg("-P").arg(file), ..self }
    }

    /// Has it route with this engine. It is a failure if it falls back to another.
    pub fn engine(self, name: &str) -> Self {
        Self { engine: Some(name.into()), ..self.args(&format!("-R {name}")) }
    }

    /// Gives updn or ftree the GUIDs of the top switches, unless there are none.
    pub fn roots(self, guids: &[u64]) -> Self {
        if guids.is_empty() {
            return self;
        }
        let file = self.dir.join("roots");
        fs::write(&file, String::from_iter(guids.iter().map(|it| format!("{it:#x}\n")))).unwrap();
        Self { program: self.program.arg("-a").arg(file), ..self }
    }

    /// Allows it this long, instead of two minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { program: self.program.timeout(timeout), ..self }
    }

    /// The folder of its log, and of the files that it dumps.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Routes the fabric, and exits.
    pub fn once(self) {
        let output = self.program.arg("-o").run().exits(0);
        let log = fs::read_to_string(self.dir.join("log")).unwrap();
        assert!(log.contains("SUBNET UP"), "the subnet is not up: {output}--- log\n{log}");
        assert_routed_by(self.engine, &log);
    }

    /// Keeps it running. Returns once it has brought the subnet up.
    pub fn master(self) -> Background {
        self.until("SUBNET UP")
    }

    /// Keeps it running. Returns once it stands by for a master of higher priority on another node.
    pub fn standby(self) -> Background {
        self.until("Entering STANDBY state")
    }

    fn until(self, message: &str) -> Background {
        let mut opensm = self.program.spawn();
        let log = || fs::read_to_string(self.dir.join("log")).unwrap_or_default();
        opensm.wait_for(message, |_| log().contains(message));
        assert_routed_by(self.engine, &log());
        opensm
    }
}

fn assert_routed_by(engine: Option<String>, log: &str) {
    if let Some(engine) = engine {
        assert!(log.contains(&format!("{engine} tables configured")), "not by {engine}:\n{log}");
    }
}
