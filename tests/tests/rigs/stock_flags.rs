//! Each flag in a stock tool's own help is taken, or the error says what to do in its place.

use rigs::{Output, Program, Sim, Topology};

use crate::diagnosis::assert_says;

const TOOLS: [(&str, &str); 11] = [
    ("ibnetdiscover", "discover"),
    ("ibnetdiscover", "nodes"),
    ("iblinkinfo", "links"),
    ("ibqueryerrors", "errors"),
    ("perfquery", "counters"),
    ("ibstat", "stat"),
    ("sminfo", "sm"),
    ("ibtracert", "trace"),
    ("ibroute", "routes"),
    ("dump_fts", "routes"),
    ("ibping", "ping"),
];

/// It stops at `--help`, so it does nothing with a flag that it takes.
fn parse(subcommand: &str, args: &str) -> Output {
    Program::new(rigs::ibfabric()).arg(subcommand).args(args).arg("--help").run()
}

fn has_hint(output: &Output, flag: &str) -> bool {
    output.status == Some(2) && output.stderr.contains(&format!("\nibfabric: {flag} of "))
}

#[test]
fn each_flag_of_rdma_cores_tools_is_taken_or_has_its_counterpart_named() {
    let mut seen = 0;
    for (tool, subcommand) in TOOLS {
        let help = Program::new(tool).arg("--help").run();
        for line in help.to_string().lines().filter_map(|line| line.strip_prefix("  --")) {
            // Such as `Ca, -C <ca>  Ca name to use`.
            let words: Vec<_> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
            let long = format!("--{}", line.split([' ', ',']).next().unwrap());
            let short = words.iter().take(2).find(|word| word.len() == 2 && word.starts_with('-'));
            let takes_value = words.iter().take(3).any(|word| word.starts_with('<'));
            let value = match long.as_str() {
                "--suppress" => "VL15Dropped",
                "--Direct" => "0,1",
                "--oui" => "0x1405",
                "--outstanding_smps" | "--threshold-file" => "1",
                _ if takes_value => "1",
                _ => "",
            };
            // The scripts behind `nodes` pass on only these.
            if subcommand == "nodes"
                && !["--Ca", "--Port", "--timeout", "--m_key"].contains(&&*long)
            {
                continue;
            }
            for flag in [long.as_str()].into_iter().filter(|it| *it != "--").chain(short.copied()) {
                let output = parse(subcommand, &format!("{flag} {value}"));
                assert!(output.status == Some(0) || has_hint(&output, flag), "{tool}: {output}");
                seen += 1;
            }
        }
    }
    assert!(seen > 300, "{seen}");
}

#[test]
fn so_has_each_of_the_scripts_and_of_ibdiagnet() {
    let pasted = [
        ("errors", "-nocolor|-timeout 100"),
        ("counters", "-N|-nocolor"),
        ("stat", "-v"),
        ("slurm", "-c"),
        ("routes", "-s subnet.lst|-f fdbs|-m mcfdbs|-c psl|-d slvl|-r roots|-u|-l 2"),
        ("check", "-v|-r|-vlr|-u|-o out|-t my.topo|-s host|-i 1|-p 1|-wt my.topo|-pm|-P all=1"),
        ("check", "-lw 4x|-ls 10|-skip all|-load_db db|--pm_pause_time 60|--security_keys dir"),
    ];
    for (subcommand, lines) in pasted {
        for args in lines.split('|') {
            let output = parse(subcommand, args);
            assert!(has_hint(&output, args.split(' ').next().unwrap()), "{output}");
        }
    }
}

#[test]
fn no_flag_that_writes_is_taken() {
    let writers = [
        ("errors", "-k -K --clear-errors --clear-counts"),
        ("counters", "-r -R --reset_after_read --Reset_only"),
        ("sm", "-s -p -a --state --priority --activity"),
        ("check", "-pc --pc --scr"),
    ];
    for (subcommand, flags) in writers {
        for flag in flags.split(' ') {
            assert_says(
                parse(subcommand, flag).exits(2).stderr,
                &[&format!("ibfabric: {flag} of"), "writes"],
            );
        }
    }
    assert_says(parse("counters", "-Rx").exits(2).stderr, &["-R of perfquery writes"]);
    assert!(!parse("counters", "--nonsense").exits(2).stderr.contains("ibfabric: "));
}

#[test]
fn a_guides_line_for_ibping_works_as_it_does_there() {
    let sim = Sim::start(Topology::small());
    sim.route();
    let _server = sim.ibping_server("host9");
    let topology = Topology::small();
    let args = format!("-c 200 -f -C ibsim0 -P 1 -L {}", topology.lid(topology.node("host9"), 1));
    let stock = sim.command(&format!("ibping {args}")).host("host1").run().stdout;
    let ours = sim.ibfabric(&format!("ping {args}")).host("host1").run().ok();
    let up_to_time = |text: &str| text.split_once(", time").unwrap().0.to_owned();
    assert_eq!(up_to_time(&ours), up_to_time(&stock));
    assert_says(sim.ibfabric("ping -L host9").run().exits(2).stderr, &["is no LID"]);
}
