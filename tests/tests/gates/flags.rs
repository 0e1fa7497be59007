//! The command's subcommands, flags and arguments, with the spellings that `--help` hides.

use clap::Arg;

use crate::listing::{Listing, assert_kept};

#[test]
fn the_command_keeps_all_released_flags() {
    let mut command = ibfabric::cli::command();
    command.build();
    let mut listing = Listing::new();
    for subcommand in command.get_subcommands() {
        let name = subcommand.get_name();
        let mut required = Vec::new();
        for arg in subcommand.get_arguments() {
            let spellings = spellings(arg);
            for spelling in &spellings {
                listing.insert(format!("{name} {spelling}{}", values(arg)));
            }
            if !arg.get_action().takes_values() {
                continue;
            }
            for value in arg.get_possible_values() {
                listing.insert(format!("{name} {} can be {}", spellings[0], value.get_name()));
            }
            for value in arg.get_default_values() {
                listing.insert(format!(
                    "{name} {} is {} by default",
                    spellings[0],
                    value.display()
                ));
            }
            if arg.is_required_set() {
                required.push(spellings[0].clone());
            }
        }
        listing.insert(format!("{name} needs only {required:?}"));
    }
    assert_kept("flags.txt", &listing);
}

fn spellings(arg: &Arg) -> Vec<String> {
    if let Some(position) = arg.get_index() {
        return vec![format!("argument {position}")];
    }
    let mut spellings = Vec::new();
    for long in arg.get_long().into_iter().chain(arg.get_all_aliases().unwrap_or_default()) {
        spellings.push(format!("--{long}"));
    }
    for short in arg.get_short().into_iter().chain(arg.get_all_short_aliases().unwrap_or_default())
    {
        spellings.push(format!("-{short}"));
    }
    spellings
}

fn values(arg: &Arg) -> &'static str {
    if arg.is_positional() || !arg.get_action().takes_values() {
        ""
    } else if arg.get_value_delimiter().is_some() {
        " VALUE,..."
    } else {
        " VALUE"
    }
}
