//! The examples in `--help`, and `completions`.

use std::fs;
use std::process::Command;

use crate::{command, finish, run};

fn subcommands() -> Vec<String> {
    let command = ibfabric::cli::command();
    command.get_subcommands().map(|it| it.get_name().to_owned()).collect()
}

/// The arguments of each example, less a shell's quotes and redirection.
fn examples_of(subcommand: &str) -> Vec<String> {
    let help = run(&format!("{subcommand} --help")).1;
    assert!(run(&format!("{subcommand} -h")).1.contains("\nExamples:\n"));
    let (_, ending) = help.split_once("\nExamples:\n").expect(&help);
    let mut examples = Vec::new();
    for line in ending.lines().filter(|line| !line.is_empty() && !line.starts_with("  # ")) {
        let args = line.strip_prefix("  ibfabric ").expect("nothing follows the examples");
        assert!(args.starts_with(subcommand), "{line}");
        examples.push(args.split(" > ").next().unwrap().replace('\'', ""));
    }
    examples
}

#[test]
fn each_help_ends_with_examples_that_work_on_the_demo() {
    let folder = tempfile::tempdir().unwrap();
    let run_there = |args: &str| finish(command(args).current_dir(&folder));
    run_there("snapshot monday.json --sim demo");
    run_there("snapshot tuesday.json --sim demo");
    fs::write(folder.path().join("plan.csv"), run("cabling --sim demo").1).unwrap();
    let dump = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/cases/ibdiagnet2");
    std::os::unix::fs::symlink(dump, folder.path().join("ibdiagnet2")).unwrap();

    for subcommand in subcommands() {
        let examples = examples_of(&subcommand);
        assert!(!examples.is_empty(), "{subcommand}");
        for example in examples {
            // These need a terminal, a fixed port or sysfs, or never end. So they are only parsed.
            if ["--top", "--listen", "--state", "--serve"].iter().any(|flag| example.contains(flag))
            {
                let words = format!("ibfabric {example}");
                ibfabric::cli::command().try_get_matches_from(words.split(' ')).unwrap();
                continue;
            }
            let has_source = ["--sim", "--load", "tuesday"].iter().any(|it| example.contains(it));
            let source = if has_source { "" } else { "--sim demo" };
            let ending = if subcommand == "watch" { "-c 1" } else { "" };
            let (status, _, stderr) = run_there(&format!("{example} {source} {ending}"));
            assert!(status <= 1, "{example}: {stderr}");
        }
    }
}

#[test]
fn bash_completes_subcommands_flags_and_values() {
    let script = run("completions bash").1;
    let offers = |line: &str| {
        let call = format!(
            "COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _ibfabric ibfabric ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[*]}}"
        );
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("script"), format!("{script}\n{call}")).unwrap();
        finish(Command::new("bash").arg("script").current_dir(&folder)).1
    };
    assert_eq!(offers("ibfabric rep"), "report\n");
    assert_eq!(offers("ibfabric report --base"), "--baseline\n");
    assert_eq!(offers("ibfabric check --node-n"), "--node-name-map\n");
    assert_eq!(offers("ibfabric slurm --format b"), "block\n");
}

#[test]
fn zsh_and_fish_get_every_subcommand_and_another_shell_is_refused() {
    for shell in ["zsh", "fish"] {
        let (status, script, _) = run(&format!("completions {shell}"));
        assert_eq!(status, 0);
        assert!(subcommands().iter().all(|name| script.contains(name)), "{shell}");
    }
    let (status, _, stderr) = run("completions csh");
    assert!(status == 2 && stderr.contains("bash"), "{stderr}");
}
