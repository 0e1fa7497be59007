//! `ibfabric completions`.

use std::io::Write;

use clap_complete::Shell;

use super::{Session, Verdict};
use crate::Result;

/// Print a script that lets a shell complete subcommands and flags
#[derive(clap::Args)]
// The flags that all subcommands take mean nothing here.
#[command(help_template = "{about}\n\n{usage-heading} {usage}\n\n{positionals}{after-help}")]
#[command(override_usage = "ibfabric completions <SHELL>")]
pub(super) struct Args {
    /// The shell that it is for
    shell: Shell,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        // clap panics if it cannot write, as to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::command(), "ibfabric", &mut script);
        session.out.with(|out| out.write_all(&script))?;
        Ok(Verdict { fault: false, complete: true })
    }
}
