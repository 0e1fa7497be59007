//! Writes `ibfabric.1`, and a page for each subcommand, into the folder that is its argument.

use std::path::PathBuf;
use std::{env, fs, io};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).expect("name a folder"));
    for (name, page) in pages()? {
        fs::write(folder.join(name), page)?;
    }
    Ok(())
}

/// Each with the name of its file.
fn pages() -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut top = ibfabric::cli::command().disable_help_subcommand(true);
    top.build();
    let mut pages = Vec::new();
    for command in [&top].into_iter().chain(top.get_subcommands()) {
        let source = concat!("ibfabric ", env!("CARGO_PKG_VERSION"));
        let man = Man::new(command.clone()).source(source);
        pages.push((man.get_filename(), page(&man, command, &top)?));
    }
    Ok(pages)
}

fn page(man: &Man, command: &Command, top: &Command) -> io::Result<Vec<u8>> {
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    man.render_options_section(&mut page)?;

    // The exit statuses end the top-level help, and the examples that of a subcommand.
    let mut roff = Roff::new();
    for ending in [top.get_after_long_help(), command.get_after_help()].into_iter().flatten() {
        let ending = ending.to_string();
        let (heading, body) = ending.split_once(":\n").expect("it starts with a heading");
        roff.control("SH", [heading.to_uppercase().as_str()]).control("nf", []);
        for line in body.lines() {
            roff.text([roman(line.trim_start())]);
        }
        roff.control("fi", []);
    }
    roff.control("SH", ["SEE ALSO"]);
    if !command.has_subcommands() {
        roff.text([bold("ibfabric"), roman("(1).")]);
    }
    roff.text([roman("The manual is in share/doc/ibfabric, beside share/man.")]);
    roff.to_writer(&mut page)?;
    Ok(page)
}

#[test]
fn each_subcommand_has_a_page_with_its_flags_and_examples() {
    let pages = std::collections::BTreeMap::from_iter(pages().unwrap());
    let text = |name: &str| String::from_utf8_lossy(&pages[name]).replace("\\-", "-");
    for command in ibfabric::cli::command().get_subcommands() {
        let name = command.get_name();
        assert!(text("ibfabric.1").contains(&format!("ibfabric-{name}(1)")), "{name}");
        let page = text(&format!("ibfabric-{name}.1"));
        let (flags, examples) = page.split_once(".SH EXAMPLES\n").unwrap();
        assert!(examples.contains(&format!("\nibfabric {name}")), "{page}");
        for arg in command.get_arguments().filter(|arg| !arg.is_hide_set()) {
            assert!(arg.get_long().is_none_or(|it| flags.contains(&format!("--{it}"))), "{arg}");
        }
    }
}
