//! The `ibfabric` command. It parses arguments and prints; all logic is in the library.

mod cabling;
mod check;
mod completions;
mod counters;
mod diff;
mod discover;
mod errors;
mod flags;
mod health;
mod help;
mod inventory;
mod links;
mod nodelist;
mod nodes;
mod output;
mod ping;
mod report;
mod routes;
mod rules;
mod session;
mod shape;
mod slurm;
mod sm;
mod snapshot;
mod stat;
mod status;
mod stock_flags;
mod trace;
mod unread;
mod watch;
mod why;

use std::ffi::OsString;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::Result;
use flags::{Global, seconds};
use output::warn;
use session::Session;
use status::Verdict;

/// Discover and diagnose InfiniBand fabrics.
///
/// Without InfiniBand, try: ibfabric check --sim demo
#[derive(Parser)]
#[command(name = "ibfabric", bin_name = "ibfabric", version, after_long_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Discover(discover::Args),
    Nodes(nodes::Args),
    Links(links::Args),
    Shape(shape::Args),
    Inventory(inventory::Args),
    Errors(errors::Args),
    Counters(counters::Args),
    Snapshot(snapshot::Args),
    Diff(diff::Args),
    Stat(stat::Args),
    Health(health::Args),
    Sm(sm::Args),
    Check(check::Args),
    Report(report::Args),
    Watch(watch::Args),
    Why(why::Args),
    Trace(trace::Args),
    Routes(routes::Args),
    Ping(ping::Args),
    Cabling(cabling::Args),
    Slurm(slurm::Args),
    Completions(completions::Args),
}

impl Command {
    /// Whether its own output says which local port it used.
    fn names_its_port(&self, global: &Global) -> bool {
        match self {
            Self::Check(_) | Self::Why(_) | Self::Watch(_) => true,
            Self::Ping(args) => args.serve,
            _ => global.json,
        }
    }

    fn run(self, session: &mut Session) -> Result<Verdict> {
        match self {
            Self::Discover(args) => args.run(session),
            Self::Nodes(args) => args.run(session),
            Self::Links(args) => args.run(session),
            Self::Shape(args) => args.run(session),
            Self::Inventory(args) => args.run(session),
            Self::Errors(args) => args.run(session),
            Self::Counters(args) => args.run(session),
            Self::Snapshot(args) => args.run(session),
            Self::Diff(args) => args.run(session),
            Self::Stat(args) => args.run(session),
            Self::Health(args) => args.run(session),
            Self::Sm(args) => args.run(session),
            Self::Check(args) => args.run(session),
            Self::Report(args) => args.run(session),
            Self::Watch(args) => args.run(session),
            Self::Why(args) => args.run(session),
            Self::Trace(args) => args.run(session),
            Self::Routes(args) => args.run(session),
            Self::Ping(args) => args.run(session),
            Self::Cabling(args) => args.run(session),
            Self::Slurm(args) => args.run(session),
            Self::Completions(args) => args.run(session),
        }
    }
}

/// Moves the subcommand ahead of any flags, as clap looks for conflicts only on one side of it.
fn subcommand_first(args: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut args = Vec::from_iter(args);
    for index in 1..args.len() {
        if !args[index].to_str().is_some_and(Command::has_subcommand) {
            continue;
        }
        // The word may be a flag's value, such as a file called `check`.
        let flags = Global::augment_args(clap::Command::new("ibfabric"));
        if flags.try_get_matches_from(&args[..index]).is_ok() {
            args[1..=index].rotate_right(1);
            break;
        }
    }
    args
}

/// The subcommands and their flags.
pub fn command() -> clap::Command {
    help::with_examples(Cli::command())
}

fn parse(args: &[OsString]) -> Result<Cli, clap::Error> {
    Cli::from_arg_matches(&help::grouped_by_job(command()).try_get_matches_from(args)?)
}

/// Runs the command with these arguments, of which the first is its name. Returns the exit status.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args = subcommand_first(args);
    let cli = match parse(&args) {
        Ok(cli) => cli,
        Err(error) => {
            // There is nowhere to report that the message could not be written.
            let _ = error.print();
            if let Some(hint) = stock_flags::hint(&error, &args) {
                warn(hint);
            }
            return error.exit_code() as u8;
        }
    };
    match run(cli) {
        Ok(status) => status,
        Err(error) => {
            warn(error);
            status::COULD_NOT_RUN
        }
    }
}

fn run(Cli { command, global }: Cli) -> Result<u8> {
    let report_has_origin = command.names_its_port(&global);
    let mut session = Session::new(global, report_has_origin)?;
    let verdict = command.run(&mut session);
    session.finish(verdict)
}
