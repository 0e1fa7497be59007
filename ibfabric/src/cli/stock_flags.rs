//! What to say of a stock tool's flag that we do not take, as people paste them from guides.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// The flags of a tool, with what to do in their place.
struct Tool {
    name: &'static str,
    /// Those that stand in for it.
    subcommands: &'static [&'static str],
    /// The spellings of some flags, separated by spaces, and the rest of a sentence about them.
    flags: &'static [(&'static str, &'static str)],
}

const NOT_NEEDED: &str = "is not needed";
const LOAD: &str = "is --load FILE here, with a file from `ibfabric snapshot`";
const DIFF: &str = "is `ibfabric diff FILE` here, with a file from `ibfabric snapshot`";
const KEYS: &str = "is --m-key-file DIR/guid2mkey here, with --pm-key-file DIR/guid2pmkey";

const TOOLS: [Tool; 16] = [
    Tool {
        name: "ibnetdiscover",
        subcommands: &["discover"],
        flags: &[
            ("-f --full", "is `ibfabric links` here, or --json for all fields"),
            ("-s --show", "is --debug here"),
            ("-g --grouping", "is `ibfabric shape` here, which finds the chassis"),
            ("-m --max_hops", "takes no number. Ours is a limit: -m N"),
            ("--cache", "is `ibfabric snapshot FILE` here"),
            ("--load-cache", LOAD),
            ("--diff --diffcheck", DIFF),
        ],
    },
    Tool {
        name: "iblinkinfo",
        subcommands: &["links"],
        flags: &[
            ("-S --switch", "is -G GUID here"),
            ("-R --GNDN", NOT_NEEDED),
            ("-a --all", "is -n HOPS here, which shows the nodes around one"),
            ("--load-cache", LOAD),
            ("--diff --diffcheck --filterdownports", DIFF),
        ],
    },
    Tool {
        name: "ibqueryerrors",
        subcommands: &["errors"],
        flags: &[
            ("-c --suppress-common", "is -s PortRcvSwitchRelayErrors here"),
            (
                "-G --port-guid -S -D --Direct",
                "is `ibfabric counters NODE` here, by a name, GUID or LID",
            ),
            (
                "--skip-sl",
                "is not needed: the SA is asked only about a port that is silent at --sl",
            ),
            ("-r --report-port", "is --json here, or `ibfabric check`, which names both ends"),
            ("-R --GNDN", NOT_NEEDED),
            ("--data --counters", "is `ibfabric counters` here"),
            ("--details", "is `ibfabric counters --details` here"),
            ("--switch --router", "is `ibfabric counters NODE` here, for one of them"),
            ("--ca", "is -w LIST here, for some hosts. Our --ca DEVICE names the local device"),
            (
                "-k --clear-errors",
                "writes. Here only `ibfabric counters --all --clear --keep-traffic` does",
            ),
            ("-K --clear-counts", "writes. Here only `ibfabric counters --all --clear` does"),
            ("--load-cache", LOAD),
        ],
    },
    Tool {
        name: "ibcheckerrors",
        subcommands: &["errors"],
        flags: &[("-nocolor", "is -N here"), ("-timeout", "is -t MS here")],
    },
    Tool {
        name: "perfquery",
        subcommands: &["counters"],
        flags: &[
            ("-x --extended", "is not needed: 64-bit counters are read wherever a port has them"),
            ("-D --xmtdisc -E --rcverr", "is --details here"),
            ("-a --all_ports -l --loop_ports", "is not needed: without a PORT, each is shown"),
            (
                "-r --reset_after_read -R --Reset_only",
                "writes. Here only --clear does, after it has shown the values",
            ),
            ("-c --smplctl", "has no counterpart here. Our -c N counts intervals"),
            (
                "-X --xmtsl -S --rcvsl -T --extended_speeds --oprcvcounters --flowctlcounters \
                 --vloppackets --vlopdata --vlxmitflowctlerrors --vlxmitcounters --swportvlcong \
                 --rcvcc --slrcvfecn --slrcvbecn --xmitcc --vlxmittimecc",
                "has no counterpart here: use perfquery for those counters",
            ),
        ],
    },
    Tool {
        name: "ibclearerrors",
        subcommands: &["counters"],
        flags: &[("-N -nocolor", NOT_NEEDED), ("-timeout", "is -t MS here")],
    },
    Tool {
        name: "ibdev2netdev",
        subcommands: &["stat"],
        flags: &[("-v --verbose", "is --explain here, as is that of ibstat")],
    },
    Tool {
        name: "sminfo",
        subcommands: &["sm"],
        flags: &[
            (
                "-s --state -p --priority -a --activity",
                "writes to a subnet manager, which we never do",
            ),
            ("-D --Direct -L --Lid -G --Guid", "is not needed: every subnet manager is listed"),
        ],
    },
    Tool {
        name: "ibtracert",
        subcommands: &["trace"],
        flags: &[
            ("-f --force", "is not needed: a broken route is shown as far as it goes"),
            ("-n --no_info", "is --json here, for programs"),
            ("-m --mlid", "has no counterpart here: use ibtracert for multicast"),
            ("--ports-file", "is `ibfabric routes` here, which follows all routes"),
        ],
    },
    Tool {
        name: "ibroute",
        subcommands: &["routes"],
        flags: &[
            (
                "-a --all",
                "has no counterpart here: `ibfabric routes` names the LIDs without a route",
            ),
            ("-M --Multicast", "has no counterpart here: use ibroute for multicast"),
            (
                "-D --Direct",
                "is the switch's name, GUID or LID here. `ibfabric links -D ROUTE` shows them",
            ),
        ],
    },
    Tool {
        name: "ibdmchk",
        subcommands: &["routes"],
        flags: &[
            ("-s --subnet", "is --load FILE here, with the output of ibnetdiscover"),
            ("-f --fdb", "is --load-routes PATH here"),
            ("-m --mcfdb --MFT", "has no counterpart here: multicast is not checked"),
            (
                "-c --psl -d --slvl -l --lmc",
                "is not needed: the fabric is asked for lanes and LIDs",
            ),
            ("-r --roots -u --updn", "is not needed: credit loops are found under any routing"),
            ("-t --topo --node -p --enh", "has no counterpart here: no routing is designed"),
        ],
    },
    Tool {
        name: "ibping",
        subcommands: &["ping"],
        flags: &[("-o --oui", "has no counterpart here: the usual OUI is always used")],
    },
    Tool {
        name: "ibdiagnet",
        subcommands: &["check", "report"],
        flags: &[
            ("-i --device", "is -C DEVICE here"),
            ("-p -g --guid", "is -C DEVICE -P PORT here"),
            ("-r --routing", "is --routes here"),
            ("-pc --pc -scr --scr", "writes. Here only `ibfabric counters --all --clear` does"),
            ("-P --counter", "is -T FILE here, with a threshold on each line"),
            ("--pm_pause_time", "is --interval S here"),
            ("-u -vlr --vlr", "is --routes here, which takes the lanes into account"),
            ("-pm", NOT_NEEDED),
            (
                "-lw --lw -ls --ls",
                "is not needed: links are compared with their peers, or with a --plan",
            ),
            ("-skip --skip", "is --ignore CODE here"),
            (
                "-o --output_path -wt --write_topo_file",
                "is `ibfabric snapshot FILE` here, or --json",
            ),
            ("-t --topo_file -s", "is --plan FILE or --baseline FILE here"),
            ("-load_db", "is --load FILE here"),
            ("--security_keys --m_key_files", KEYS),
            ("--get_phy_info --get_cable_info", "is --physical here, or `ibfabric inventory`"),
        ],
    },
    Tool {
        name: "slurmibtopology",
        subcommands: &["slurm"],
        flags: &[("-c", "is `| grep -v '^#'` here")],
    },
    Tool {
        name: "the stock tools",
        subcommands: &["counters", "trace", "routes"],
        flags: &[
            ("-L --Lid", "is not needed: a number is taken for a LID"),
            ("-G --Guid", "is not needed: a GUID is known by its 0x and its digits"),
        ],
    },
    Tool {
        name: "the stock tools",
        subcommands: &[],
        flags: &[
            ("-d -e --errors -v --verbose", "is --debug here"),
            ("-V --version", "is `ibfabric --version` here"),
            ("-z --config", "has no counterpart here: give -C, -P and --m-key-file"),
            ("-s --sm_port", "has no counterpart here: the local port says where the SM is"),
            ("-Y --pkey-idx", "is --pkey-index INDEX here"),
            ("-K --show_keys", "has no counterpart here: keys are never shown"),
        ],
    },
];

/// A sentence on the stock flag that an error is about, if it is about one. `args` are the
/// program's name, the subcommand, and the rest.
pub(super) fn hint(error: &clap::Error, args: &[OsString]) -> Option<String> {
    let kinds = [ErrorKind::UnknownArgument, ErrorKind::InvalidValue, ErrorKind::ValueValidation];
    let ContextValue::String(refused) = error.get(ContextKind::InvalidArg)? else { return None };
    if !kinds.contains(&error.kind()) {
        return None;
    }
    let subcommand = args.get(1)?.to_str()?;
    // An unknown flag is named as it was typed, and one of ours as `--timeout <MS>`.
    let refused = refused.split([' ', '=']).next()?;
    let short = short_for(subcommand, refused);
    // An alias has underscores where the flag has dashes.
    let is_spelling = |arg: &str| {
        arg.replace('_', "-") == refused || arg == refused || short.as_deref() == Some(arg)
    };
    for arg in args.iter().skip(2).filter_map(|arg| arg.to_str()?.split('=').next()) {
        // clap takes a word after one dash, such as -wt, letter by letter, and fails further on.
        let is_word = arg.len() > 2 && !arg.starts_with("--");
        let is_refused = is_word || is_spelling(arg);
        if is_refused && let Some(hint) = look_up(subcommand, arg) {
            return Some(hint);
        }
    }
    // It may be one of several letters after a dash.
    if error.kind() == ErrorKind::UnknownArgument { look_up(subcommand, refused) } else { None }
}

/// The short spelling of one of our flags.
fn short_for(subcommand: &str, flag: &str) -> Option<String> {
    let long = flag.strip_prefix("--")?;
    let mut command = super::command();
    command.build();
    let mut args = command.find_subcommand(subcommand)?.get_arguments();
    Some(format!("-{}", args.find(|arg| arg.get_long() == Some(long))?.get_short()?))
}

fn look_up(subcommand: &str, flag: &str) -> Option<String> {
    for tool in &TOOLS {
        if !tool.subcommands.is_empty() && !tool.subcommands.contains(&subcommand) {
            continue;
        }
        for (spellings, instead) in tool.flags {
            if spellings.split_whitespace().any(|spelling| spelling == flag) {
                return Some(format!("{flag} of {} {instead}", tool.name));
            }
        }
    }
    None
}
