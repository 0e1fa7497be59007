//! What Debian's slurmctld makes of our `topology.conf`.

use std::fs;

use rigs::{Program, Sim, unpacked};

const RAILS: &str = include_str!("../../../ibfabric/tests/command/cases/rails-miscabled.topo");
const HOSTS: &str = "gpu[001-064],ufm01";

/// slurmctld listens on every address, here without authentication, so it gets a network of its
/// own. Name lookups need an address there besides the loopback's first.
const RUN: &str = r#"
    ip link set lo up && ip addr add 127.0.0.2/8 dev lo || exit 1
    setpriv --pdeathsig KILL -- slurmctld-wlm -D -c > log 2>&1 &
    until grep -q 'Running as primary' log || ! kill -0 $! 2> /dev/null; do sleep 0.05; done
    grep -q 'Running as primary' log && scontrol show topology
    kill $! 2> /dev/null; wait
"#;

/// What `scontrol show topology` prints, and the log's complaints about the topology.
fn slurmctld(topology: &str) -> (String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let (dir, root) = (folder.path().display(), unpacked().display());
    let plugins = format!("{root}/usr/lib/x86_64-linux-gnu/slurm-wlm");
    let settings = format!(
        "ClusterName=t\nSlurmctldHost=localhost\nSlurmUser=root\nAuthType=auth/none\nCredType=cred/none\n\
         PluginDir={plugins}\nStateSaveLocation={dir}\nSlurmctldPidFile={dir}/pid\n\
         TopologyPlugin=topology/tree\nNodeName={HOSTS} State=FUTURE\nPartitionName=p Nodes=ALL\n"
    );
    fs::write(folder.path().join("slurm.conf"), settings).unwrap();
    fs::write(folder.path().join("topology.conf"), topology).unwrap();

    let program = Program::new("unshare").args("--net sh -c").arg(RUN).dir(&folder);
    let program = program.env("SLURM_CONF", folder.path().join("slurm.conf"));
    let libraries = format!("{plugins}:{root}/usr/lib/x86_64-linux-gnu");
    let output = program.env("LD_LIBRARY_PATH", libraries).run();
    let log = fs::read_to_string(folder.path().join("log"));
    let log = log.unwrap_or_else(|_| panic!("slurmctld needs root, for its network: {output}"));

    assert!(log.contains("Running as primary"), "slurmctld did not start: {log}{output}");

    let is_complaint =
        |line: &&str| ["fatal", "WARNING", "TOPOLOGY"].iter().any(|it| line.contains(it));
    (output.stdout, log.lines().filter(is_complaint).map(String::from).collect())
}

#[test]
fn slurmctld_takes_the_tree_of_a_fabric_in_rails_without_a_warning() {
    let ours = Sim::start(RAILS).ibfabric("slurm").run().ok();
    let (shown, complaints) = slurmctld(&ours);
    assert_eq!(complaints, [""; 0], "{ours}");
    let root =
        shown.lines().find(|line| line.contains("Level=1")).unwrap_or_else(|| panic!("{shown}"));
    assert!(root.contains(&format!("Nodes={HOSTS} ")), "{shown}");
    assert!(shown.contains("Level=0 LinkSpeed=1 Nodes=gpu[033-064]"), "{shown}");

    // It does warn of what a line for each leaf would give: a host under several.
    let twice = ours.replace("Nodes=ufm01", "Nodes=ufm01,gpu001");
    assert_ne!(slurmctld(&twice).1, [""; 0]);
}
