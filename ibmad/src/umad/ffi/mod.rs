//! Safe wrappers around libibumad. All of the product's unsafe code is in this module.

mod descriptor;
mod devices;

use std::ffi::{CString, c_int};
use std::sync::OnceLock;
use std::{fmt, io, process};

use ibmad_sys::base::BaseUmad;
use ibmad_sys::{LIBRARY, Umad};

pub(super) use descriptor::{Agent, Buffer, Descriptor};

use super::lock::{Guard, Lock};
use crate::{Error, Result};

/// libibumad, loaded once and never unloaded.
pub(super) struct Library {
    umad: BaseUmad,
    /// The same library, if it is of rdma-core 26 or later, and so has the newer list of devices.
    newer: Option<Umad>,
    /// Held while opening a port or reading sysfs. The library sets globals on an open, and
    /// ibsim's shim sets itself up on the first use, without a lock of its own.
    setup: Lock,
    /// The ID of the process that loaded it.
    loaded_by: u32,
}

impl Library {
    pub(super) fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Result<Library, String>> = OnceLock::new();
        LOADED.get_or_init(Self::load).as_ref().map_err(|cause| Error::Library(cause.clone()))
    }

    fn load() -> Result<Self, String> {
        // SAFETY: libibumad's initialisers have no preconditions, and the functions of its third
        // ABI have the signatures that were generated from its header.
        let (umad, newer) = unsafe { (BaseUmad::new(LIBRARY), Umad::new(LIBRARY).ok()) };
        let umad = umad.map_err(|error| match std::error::Error::source(&error) {
            Some(loader) => loader.to_string(),
            None => error.to_string(),
        })?;
        // SAFETY: it takes no arguments.
        if unsafe { umad.umad_init() } < 0 {
            // Since rdma-core 18, it does nothing and cannot fail.
            return Err("this old release needs `modprobe ib_umad` even to list devices".into());
        }
        Ok(Self { umad, newer, setup: Lock::default(), loaded_by: process::id() })
    }

    fn lock(&self) -> Guard<'_> {
        self.setup.lock()
    }

    /// Whether this process was forked from the one that loaded it.
    pub(super) fn is_inherited(&self) -> bool {
        self.loaded_by != process::id()
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(LIBRARY)
    }
}

/// Converts a return code. -EIO and -EPERM (also plain -1) only say that a system call failed;
/// errno has the cause.
fn check(code: c_int) -> io::Result<c_int> {
    if code >= 0 {
        return Ok(code);
    }
    let errno = io::Error::last_os_error();
    match -code {
        libc::EIO | libc::EPERM if errno.raw_os_error() != Some(0) => Err(errno),
        code => Err(io::Error::from_raw_os_error(code)),
    }
}

fn c_name(device: &str) -> io::Result<CString> {
    CString::new(device).map_err(|_| io::Error::from_raw_os_error(libc::ENODEV))
}
