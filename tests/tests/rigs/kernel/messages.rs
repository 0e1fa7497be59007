//! What a user is told when no port can be opened.

use std::fs;

use ibmad::{Client, Error, Options};

use super::shell;

#[track_caller]
fn assert_refusal(parts: &[&str]) -> Error {
    let error = Client::open(Options::default()).unwrap_err();
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
    error
}

/// Hides the link layer, so that the port gets as far as being opened. It goes with the device.
fn pose_as_infiniband() {
    fs::write("/link_layer", "InfiniBand\n").unwrap();
    shell("mount --bind /link_layer /sys/class/infiniband/rxe0/ports/1/link_layer");
}

pub(super) fn a_roce_only_host() {
    assert_refusal(&["rxe0 port 1: its link layer is Ethernet", "RoCE has no subnet management"]);
    // Like some virtual functions, it has no QP0 and does not say so.
    pose_as_infiniband();
    assert_refusal(&["rxe0 port 1: it cannot send SMPs"]);
}

pub(super) fn a_host_without_devices() {
    shell("rdma link delete rxe0");
    assert_refusal(&["this host has no InfiniBand device"]);
}

pub(super) fn a_host_without_ib_umad() {
    pose_as_infiniband();
    shell("rmmod ib_umad");
    assert_refusal(&["rxe0 port 1: the kernel module ib_umad is not loaded", "modprobe ib_umad"]);
}

pub(super) fn a_host_without_libibumad() {
    shell("mv /lib/libibumad.so.3 /");
    let opened = Client::open(Options::default());
    shell("mv /libibumad.so.3 /lib");
    let message = opened.unwrap_err().to_string();
    assert!(message.contains("libibumad.so.3: cannot open shared object file"), "{message}");
    assert!(message.contains("libibumad3 on Debian"), "{message}");
}

pub(super) fn a_container_without_device_files() {
    pose_as_infiniband();
    shell("rm /dev/infiniband/umad*");
    assert_refusal(&["rxe0 port 1: it has no device file", "pass /dev/infiniband in"]);
}

#[allow(unsafe_code)]
pub(super) fn a_user_who_is_not_root() {
    pose_as_infiniband();
    // SAFETY: it takes only a number.
    assert_eq!(unsafe { libc::setuid(65534) }, 0);
    let error = assert_refusal(&["rxe0 port 1: permission to open it was denied", "Run as root"]);
    assert!(matches!(error, Error::NoPort(no_port) if no_port.is_permission_denied()));
    assert!(ibmad::umad::devices().unwrap()[0].is_ok(), "listing needs no privilege");
}
