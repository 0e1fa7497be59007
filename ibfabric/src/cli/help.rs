//! What `--help` says beyond the flags: the subcommands by job, and the examples of each.

use clap::Command;
use clap::builder::styling::Styles;

/// A heading of the top-level help, and its subcommands.
struct Job {
    heading: &'static str,
    subcommands: &'static [&'static str],
}

const JOBS: [Job; 7] = [
    Job { heading: "Find faults", subcommands: &["check", "report", "errors", "routes", "sm"] },
    Job { heading: "Troubleshoot one host or link", subcommands: &["why", "trace", "ping"] },
    Job { heading: "Check this host", subcommands: &["stat", "health"] },
    Job { heading: "Monitor", subcommands: &["watch", "counters"] },
    Job {
        heading: "See what is there",
        subcommands: &["shape", "discover", "nodes", "links", "inventory"],
    },
    Job { heading: "Save and compare", subcommands: &["snapshot", "diff", "cabling"] },
    Job { heading: "Set up other tools", subcommands: &["slurm", "completions"] },
];

/// Each is a comment and a command line, with an empty line before the next.
const EXAMPLES: &str = include_str!("examples.txt");

pub(super) fn with_examples(command: Command) -> Command {
    command.mut_subcommands(|subcommand| {
        let examples = examples_of(subcommand.get_name());
        subcommand.after_help(examples)
    })
}

/// clap can list subcommands only under one heading. So they are hidden from it, and listed here.
pub(super) fn grouped_by_job(command: Command) -> Command {
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{}{{all-args}}{{after-help}}",
        subcommands_by_job(&command)
    );
    command
        .help_template(template)
        .override_usage("ibfabric [OPTIONS] <COMMAND>")
        .mut_subcommands(|subcommand| subcommand.hide(true))
}

fn subcommands_by_job(command: &Command) -> String {
    let styles = Styles::default();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut text = String::new();
    for Job { heading, subcommands } in JOBS {
        text += &format!("{header}{heading}:{header:#}\n");
        for name in subcommands {
            let subcommand = command.find_subcommand(name).expect("the jobs name subcommands");
            let about = subcommand.get_about().unwrap_or_default();
            text += &format!("  {literal}{name:<11}{literal:#}  {about}\n");
        }
        text.push('\n');
    }
    text
}

fn examples_of(subcommand: &str) -> String {
    let header = *Styles::default().get_header();
    let mut text = format!("{header}Examples:{header:#}");
    for example in EXAMPLES.split("\n\n") {
        let (comment, line) = example.trim_end().split_once('\n').expect("it has two lines");
        if line.split(' ').nth(1) == Some(subcommand) {
            text += &format!("\n  {comment}\n  {line}\n");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_subcommand_is_under_one_job_in_a_line_of_80_columns() {
        let command = crate::cli::command();
        let mut listed: Vec<_> = JOBS.iter().flat_map(|job| job.subcommands).copied().collect();
        let mut all: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
        listed.sort_unstable();
        all.sort_unstable();
        assert_eq!(listed, all);

        let help = grouped_by_job(command.clone()).render_help().to_string();
        let (subcommands, _flags) = help.split_once("Options:").unwrap();
        assert!(subcommands.lines().all(|line| line.len() <= 80), "{subcommands}");
        assert!(!help.contains("Commands:"), "{help}");
    }
}
