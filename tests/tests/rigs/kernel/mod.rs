//! The real transport and engine against Linux's own `ib_umad`, in QEMU.
//!
//! The guest boots once, and runs this very program for each scenario. Its Soft-RoCE port has only
//! QP1, so a client and a server on that one port talk in the general classes.

mod host;
mod messages;
mod traffic;
mod waiting;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use ibmad::umad::UmadTransport;
use ibmad::wire::{Class, Lid, Mad, Method};
use ibmad::{Address, Client, Grh, Options, Request, Transport};
use rigs::{Output, Program, unpacked};

/// Declares a test for each scenario. It runs the scenario in the guest, and reads its result outside.
macro_rules! scenarios {
    ($($module:ident::$name:ident,)*) => {
        const SCENARIOS: &[&str] = &[$(concat!("kernel::", stringify!($name))),*];
        $(#[test]
        fn $name() {
            match env::var_os("RIGS_GUEST") {
                Some(_) => $module::$name(),
                None => assert_passed(),
            }
        })*
    };
}

scenarios! {
    traffic::a_timeout_returns_only_the_header,
    traffic::a_silent_server_gets_three_attempts_with_fresh_tids,
    traffic::a_retry_is_answered_and_a_late_reply_is_not_taken,
    traffic::an_early_retry_takes_the_late_reply_to_the_attempt_before,
    traffic::replies_in_any_order_find_their_requests,
    traffic::a_tid_in_flight_is_refused_and_the_port_goes_on,
    traffic::sa_tables_arrive_whole,
    traffic::our_server_answers_pings,
    traffic::a_port_has_one_ping_server,
    traffic::a_ping_that_nobody_serves_is_refused,
    waiting::a_signal_does_not_disturb_a_wait,
    waiting::a_signal_can_cancel_a_wait,
    waiting::removing_the_device_ends_a_wait,
    waiting::removing_the_device_fails_the_next_send,
    waiting::a_client_outlives_a_reload_of_the_driver,
    host::an_ordinary_user_sees_the_health_of_soft_roce,
    host::a_port_that_requires_a_grh_gets_one_for_the_sa_and_for_a_lid,
    host::the_device_file_is_all_the_access_that_sending_needs,
    messages::a_roce_only_host,
    messages::a_host_without_devices,
    messages::a_host_without_ib_umad,
    messages::a_host_without_libibumad,
    messages::a_container_without_device_files,
    messages::a_user_who_is_not_root,
}

fn assert_passed() {
    static CONSOLE: LazyLock<Output> = LazyLock::new(boot);
    let heading = format!("@@ {}\r\n", thread::current().name().unwrap());
    let Some((_, rest)) = CONSOLE.stdout.split_once(&heading) else {
        panic!("the guest did not get this far: {}", *CONSOLE);
    };
    let output = rest.split("@@").next().unwrap();
    assert!(output.contains("test result: ok. 1 passed;"), "{output}");
}

fn boot() -> Output {
    let debian = unpacked();
    assert!(debian.exists(), "the guest is missing: run `make target/debian`");
    let dir = tempfile::tempdir().unwrap();
    let (root, initrd) = (dir.path().join("root"), dir.path().join("initrd"));
    fill(&root);
    let pack = r#"find . | "$0" cpio -o -H newc > "$1""#;
    let busybox = debian.join("bin/busybox");
    Program::new("sh").arg("-c").arg(pack).arg(busybox).arg(&initrd).dir(root).run().ok();

    let qemu = Program::new("qemu-system-x86_64")
        .env("QEMU_MODULE_DIR", debian.join("usr/lib/x86_64-linux-gnu/qemu"))
        .args("-m 1024 -nodefaults -display none -serial stdio -no-reboot");
    let qemu = qemu.arg("-L").arg(debian.join("usr/share/seabios"));
    let qemu = qemu.arg("-L").arg(debian.join("usr/share/qemu"));
    let qemu = qemu.arg("-kernel").arg(&find("boot", "vmlinuz-*")[0]).arg("-initrd").arg(initrd);
    let qemu = qemu.arg("-append").arg("console=ttyS0 loglevel=1 panic=-1 no_timer_check");
    qemu.timeout(Duration::from_secs(900)).run()
}

fn find(folder: &str, pattern: &str) -> Vec<PathBuf> {
    let found = Program::new("find").arg(unpacked().join(folder)).arg("-name").arg(pattern);
    found.run().ok().lines().map(PathBuf::from).collect()
}

/// Writes the guest's files.
fn fill(root: &Path) {
    for folder in ["bin", "dev", "lib", "lib64", "modules", "proc", "sys"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    let copy = |file: &Path, folder: &str| {
        fs::copy(file, root.join(folder).join(file.file_name().unwrap())).unwrap();
    };
    let rdma = Program::new("sh").arg("-c").arg("command -v rdma").run().ok();
    let (test, rdma) = (env::current_exe().unwrap(), Path::new(rdma.trim()));
    let umad = Path::new("/usr/lib/x86_64-linux-gnu/libibumad.so.3");
    // Busybox's has no way to take a link's carrier.
    let ip = Program::new("sh").arg("-c").arg("command -v ip").run().ok();
    let (ip, ours) = (Path::new(ip.trim()), rigs::ibfabric());
    let needed = Program::new("ldd").arg(&test).arg(ours).arg(rdma).arg(ip).arg(umad).run().ok();
    for library in needed.split_whitespace().filter(|w| w.starts_with('/') && !w.ends_with(':')) {
        copy(library.as_ref(), if library.starts_with("/lib64") { "lib64" } else { "lib" });
    }
    copy(umad, "lib");
    copy(rdma, "bin");
    fs::copy(ip, root.join("ip")).unwrap();
    Program::new("strip").arg(ours).arg("-o").arg(root.join("bin/ibfabric")).run().ok();
    copy(&unpacked().join("bin/busybox"), "bin");
    find("lib/modules", "*.ko").iter().for_each(|module| copy(module, "modules"));
    Program::new("strip").arg(test).arg("-o").arg(root.join("test")).run().ok();
    fs::write(root.join("tests"), SCENARIOS.join("\n")).unwrap();
    fs::write(root.join("init"), include_str!("init")).unwrap();
    fs::set_permissions(root.join("init"), fs::Permissions::from_mode(0o755)).unwrap();
}

// The rest runs in the guest.

/// Longer than a scenario may take, so a wait that should have ended fails it.
const FOR_EVER: Duration = Duration::from_secs(600);

fn shell(line: &str) {
    assert!(Command::new("sh").args(["-c", line]).status().unwrap().success(), "{line}");
}

fn open() -> UmadTransport {
    UmadTransport::open("rxe0", 1).unwrap()
}

fn client(options: Options) -> Client {
    Client::new(open(), options).unwrap()
}

/// The port's own address. RoCE ignores the LID, but the engine tells devices apart by it.
fn own_address(lid: u16) -> Address {
    let gid = ibmad::umad::devices().unwrap()[0].as_ref().unwrap().ports[0].gid;
    Address::gsi(Lid(lid)).with_grh(Grh::new(gid))
}

/// A Get in a vendor's class.
fn get(modifier: u32) -> Mad {
    Mad::new(Class(0x09), 1, Method::GET, 0x50, modifier)
}

fn request() -> Request {
    Request::new(get(0), own_address(0))
}

/// The other end, worked step by step.
struct Server(UmadTransport);

impl Server {
    fn of(like: &Mad) -> Self {
        let mut transport = open();
        transport.serve(like).unwrap();
        Self(transport)
    }

    fn next(&mut self) -> (Address, Mad) {
        self.within(FOR_EVER).unwrap()
    }

    fn within(&mut self, wait: Duration) -> Option<(Address, Mad)> {
        let received = self.0.recv(self.0.now() + wait).unwrap()?;
        Some((received.from, Mad::from_bytes(received.message)))
    }

    /// Answers with one byte of data.
    fn answer(&mut self, (asker, request): (Address, Mad), data: u8) {
        let mut reply = request.reply(Default::default());
        reply.data_mut()[0] = data;
        self.0.send(&asker, reply.bytes(), Duration::ZERO).unwrap();
    }
}
