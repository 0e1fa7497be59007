//! Reading devices and ports.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::{io, slice};

use ibmad_sys::{Umad, umad_ca, umad_port};

use super::{Library, c_name, check};
use crate::umad::{LocalDevice, LocalPort, sysfs};
use crate::wire::{Capabilities, Gid, Guid, Lid, PKey};

/// Room for a host with many virtual functions.
const MAX_DEVICES: usize = 4096;

impl Library {
    pub(in crate::umad) fn device_names(&self) -> io::Result<Vec<String>> {
        let _guard = self.lock();
        match &self.newer {
            Some(umad) => names_from_list(umad),
            None => self.names_from_array(),
        }
    }

    /// The call of releases before 26. It cuts a name short at 20 bytes.
    fn names_from_array(&self) -> io::Result<Vec<String>> {
        let mut array = vec![[0; 20]; MAX_DEVICES];
        // SAFETY: it writes at most that many names, each of that size.
        let count = unsafe { self.umad.umad_get_cas_names(array.as_mut_ptr(), MAX_DEVICES as _) };
        array.truncate(check(count)? as usize);
        let mut names: Vec<_> = array.iter().map(|name| text(name)).collect();
        // On a host without RDMA, it makes up this device.
        if names == ["mthca0"] && !Path::new(sysfs::DEVICES).join("mthca0").exists() {
            names.clear();
        }
        Ok(names)
    }

    pub(in crate::umad) fn device(&self, name: &str) -> io::Result<LocalDevice> {
        let (c_name, mut ca) = (c_name(name)?, umad_ca::default());
        let _guard = self.lock();
        // SAFETY: both pointers are valid for the call.
        check(unsafe { self.umad.umad_get_ca(c_name.as_ptr(), &mut ca) })?;
        let device = LocalDevice {
            name: name.into(),
            kind: (ca.node_type as u8).into(),
            model: text(&ca.ca_type),
            firmware: text(&ca.fw_ver),
            hardware: text(&ca.hw_ver),
            node_guid: Guid(u64::from_be(ca.node_guid)),
            system_guid: Guid(u64::from_be(ca.system_guid)),
            num_ports: ca.numports as u8,
            // SAFETY: each entry is null, or a port that the library filled in and has not released.
            ports: ca
                .ports
                .iter()
                .filter_map(|port| unsafe { Some(read_port(name, port.as_ref()?)) })
                .collect(),
        };
        // SAFETY: the library filled it in, and nothing points into it any more.
        unsafe { self.umad.umad_release_ca(&mut ca) };
        Ok(device)
    }

    pub(in crate::umad) fn port(&self, device: &str, number: u8) -> io::Result<LocalPort> {
        let (c_name, mut port) = (c_name(device)?, umad_port::default());
        let _guard = self.lock();
        // SAFETY: both pointers are valid for the call. The port is read only once filled in, and
        // released once.
        unsafe {
            check(self.umad.umad_get_port(c_name.as_ptr(), number.into(), &mut port))?;
            let read = read_port(device, &port);
            self.umad.umad_release_port(&mut port);
            Ok(read)
        }
    }
}

fn names_from_list(umad: &Umad) -> io::Result<Vec<String>> {
    // SAFETY: it takes no arguments.
    let head = unsafe { umad.umad_get_ca_device_list() };
    let errno = io::Error::last_os_error();
    if head.is_null() && !matches!(errno.raw_os_error(), Some(0 | libc::ENOENT)) {
        return Err(errno);
    }
    let mut names = Vec::new();
    // SAFETY: the list is null or ours, each node's name ends in a NUL, and the names are copied
    // before the list is freed, once.
    unsafe {
        let mut next = head;
        while let Some(node) = next.as_ref() {
            names.push(CStr::from_ptr(node.ca_name).to_string_lossy().into_owned());
            next = node.next;
        }
        umad.umad_free_ca_device_list(head);
    }
    Ok(names)
}

/// # Safety
///
/// `port.pkeys` must be null, or point to `port.pkeys_size` keys.
unsafe fn read_port(device: &str, port: &umad_port) -> LocalPort {
    let pkeys = match port.pkeys.is_null() {
        true => &[],
        // SAFETY: the caller vouches for it.
        false => unsafe { slice::from_raw_parts(port.pkeys, port.pkeys_size as usize) },
    };
    LocalPort {
        device: device.into(),
        number: port.portnum as u8,
        link_layer: text(&port.link_layer),
        state: (port.state as u8).into(),
        phys_state: (port.phys_state as u8).into(),
        // libibumad drops the fraction, which only 1xSDR has.
        rate_gbps: if port.rate == 2 { 2.5 } else { port.rate.into() },
        lid: Lid(port.base_lid as u16),
        lmc: port.lmc as u8,
        sm_lid: Lid(port.sm_lid as u16),
        sm_sl: port.sm_sl as u8,
        capabilities: Capabilities::from_bits_retain(u32::from_be(port.capmask).into()),
        gid: Gid::new(u64::from_be(port.gid_prefix), Guid(u64::from_be(port.port_guid))),
        pkeys: pkeys.iter().map(|&key| PKey(key)).collect(),
        foreign: None,
    }
}

/// A C array's text, which may fill it without a NUL.
fn text(array: &[c_char]) -> String {
    let bytes: Vec<_> = array.iter().map(|c| c.to_ne_bytes()[0]).take_while(|&c| c != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
