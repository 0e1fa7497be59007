//! The command on a machine that runs out of disk or memory.

use std::fs::{self, File};
use std::path::Path;

use rigs::{Output, Program};

/// Runs a shell script in a folder, with the command as `$0`.
fn shell(folder: &Path, script: &str) -> Output {
    Program::new("sh").arg("-c").arg(script).arg(rigs::ibfabric()).dir(folder).run()
}

/// Past the limit on a file's size, the kernel kills the process in the middle of its write. If it
/// ignores that signal, the write fails instead, as on a full disk.
#[test]
fn a_kill_or_a_failed_write_during_a_save_leaves_the_old_file_whole() {
    for name in ["fabric.json", "fabric.json.gz"] {
        let folder = tempfile::tempdir().unwrap();
        let (folder, save) = (folder.path(), format!("exec $0 snapshot {name} --sim demo"));
        shell(folder, &save).ok();
        let old = fs::read(folder.join(name)).unwrap();
        let files = || fs::read_dir(folder).unwrap().count();

        let failed = shell(folder, &format!("ulimit -f 2; trap '' XFSZ; {save}")).exits(2);
        assert!(failed.stderr.contains(&format!("{name}: File too large")), "{failed}");
        assert_eq!((fs::read(folder.join(name)).unwrap() == old, files()), (true, 1));

        let killed = shell(folder, &format!("ulimit -f 2; ulimit -c 0; {save}"));
        assert_eq!(killed.status, None, "{killed}");
        assert_eq!((fs::read(folder.join(name)).unwrap() == old, files()), (true, 2));
    }
}

#[test]
fn oversized_input_is_refused_within_a_gigabyte() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, start) in [("snapshot", "{\"nodes\": ["), ("topology", "# Topology file\n")] {
        fs::write(folder.join(name), start).unwrap();
        // Gzip files can be joined, and these hold 8 GiB.
        let spaces = "head -c 16777216 /dev/zero | tr '\\0' ' ' | gzip >part";
        let join = format!("(gzip <{name}; for n in $(seq 512); do cat part; done) >{name}.gz");
        shell(folder, &format!("{spaces}; {join}")).ok();
        File::options().append(true).open(folder.join(name)).unwrap().set_len(8 << 30).unwrap();
    }
    let refusal = |args: &str| shell(folder, &format!("ulimit -v 976562; {args}")).exits(2).stderr;

    for file in ["snapshot", "topology", "snapshot.gz", "topology.gz", "/dev/zero"] {
        assert_eq!(
            refusal(&format!("$0 nodes --load {file}")),
            format!("ibfabric: {file}: larger than the limit of 512 MiB\n")
        );
    }
    assert!(refusal("cat snapshot | $0 nodes --load -").contains("limit of 512 MiB"));
    let with_map = |file| refusal(&format!("$0 nodes --sim demo --node-name-map {file}"));
    for file in ["topology", "/dev/zero"] {
        assert_eq!(with_map(file), format!("ibfabric: {file}: larger than the limit of 32 MiB\n"));
    }
    assert!(with_map("topology.gz").starts_with("ibfabric: topology.gz: not a node-name map"));
}
