//! An open port: agents, sending and receiving.

use std::ffi::{c_int, c_long};
use std::time::Duration;
use std::{fmt, io, ptr};

use ibmad_sys::{ib_mad_addr, ib_user_mad};
use zerocopy::IntoBytes;

use super::{Library, c_name, check};
use crate::wire::{Class, Gid, Header, Lid, Mad, Method};
use crate::{Address, Grh, Received};

const MAD_SIZE: usize = size_of::<Mad>();
const HEADER_SIZE: usize = size_of::<ib_user_mad>();

/// What the kernel needs a registration for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::umad) struct Agent {
    pub(in crate::umad) class: Class,
    version: u8,
    oui: Option<[u8; 3]>,
}

impl Agent {
    pub(in crate::umad) fn for_message(message: &[u8]) -> Option<Self> {
        let header = Header::of(message)?;
        let class = header.class();
        let oui = if class.has_oui() { Some(message.get(37..40)?.try_into().ok()?) } else { None };
        Some(Self { class, version: header.class_version(), oui })
    }
}

/// libibumad's header, followed by a message.
#[derive(Default)]
pub(in crate::umad) struct Buffer {
    /// Words, so that the header is aligned.
    words: Vec<u64>,
    offset: usize,
    len: usize,
}

impl Buffer {
    /// Makes room for a whole header and a message of `len` bytes.
    fn reserve(&mut self, len: usize) {
        let words = (HEADER_SIZE + len).div_ceil(8);
        if self.words.len() < words {
            self.words.resize(words, 0);
        }
    }

    fn header(&mut self) -> &mut ib_user_mad {
        self.reserve(0);
        // SAFETY: the words are aligned, initialised and enough, and any bits are a valid header.
        unsafe { &mut *self.words.as_mut_ptr().cast() }
    }

    /// What [`Descriptor::read`] last put here.
    pub(in crate::umad) fn received(&mut self, at: Duration) -> Received<'_> {
        let header = self.header();
        let (from, timed_out) = (decode_address(&header.addr), header.status != 0);
        Received::new(from, &self.words.as_bytes()[self.offset..][..self.len], timed_out, at)
    }
}

/// Leaves out the message, which may hold an M_Key.
impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").finish_non_exhaustive()
    }
}

fn encode_address(to: &Address) -> ib_mad_addr {
    let mut addr = ib_mad_addr {
        qpn: to.qp.to_be(),
        qkey: to.qkey.to_be(),
        lid: to.lid.0.to_be(),
        sl: to.sl.unwrap_or(0),
        path_bits: to.path_bits,
        pkey_index: to.pkey_index.unwrap_or(0),
        ..Default::default()
    };
    if let Some(grh) = to.grh {
        addr.grh_present = 1;
        addr.gid_index = grh.gid_index;
        addr.hop_limit = grh.hop_limit;
        addr.traffic_class = grh.traffic_class;
        addr.flow_label = grh.flow_label.to_be();
        addr.__bindgen_anon_1.gid = grh.gid.0;
    }
    addr
}

fn decode_address(addr: &ib_mad_addr) -> Address {
    let (lid, qp) = (Lid(u16::from_be(addr.lid)), u32::from_be(addr.qpn));
    Address {
        qp,
        sl: Some(addr.sl),
        pkey_index: Some(addr.pkey_index),
        path_bits: addr.path_bits,
        grh: (addr.grh_present != 0).then(|| Grh {
            // SAFETY: both variants of the union are 16 plain bytes.
            gid: Gid(unsafe { addr.__bindgen_anon_1.gid }),
            gid_index: addr.gid_index,
            hop_limit: addr.hop_limit,
            traffic_class: addr.traffic_class,
            flow_label: u32::from_be(addr.flow_label),
        }),
        // The kernel does not report a sender's Q_Key, so a reply takes the well-known one.
        ..if qp == 0 { Address::smi(lid) } else { Address::gsi(lid) }
    }
}

/// An open umad device, closed on drop.
#[derive(Debug)]
pub(in crate::umad) struct Descriptor {
    library: &'static Library,
    id: c_int,
    fd: c_int,
    /// Where a message starts in a buffer. The library knows only after an open.
    offset: usize,
}

impl Library {
    pub(in crate::umad) fn open(&'static self, device: &str, number: u8) -> io::Result<Descriptor> {
        let name = c_name(device)?;
        let _guard = self.lock();
        // SAFETY: the name is valid for the call, and the other calls take only an integer.
        let (id, fd, offset) = unsafe {
            let id = check(self.umad.umad_open_port(name.as_ptr(), number.into()))?;
            (id, self.umad.umad_get_fd(id), self.umad.umad_size())
        };
        let descriptor = Descriptor { library: self, id, fd, offset };
        if offset > HEADER_SIZE {
            return Err(io::Error::other("libibumad's header is larger than this release knows"));
        }
        Ok(descriptor)
    }
}

impl Descriptor {
    /// Registers an agent, which receives replies and also requests with the `served` method.
    pub(in crate::umad) fn register(
        &self,
        agent: Agent,
        served: Option<Method>,
    ) -> io::Result<u32> {
        const BITS: usize = c_long::BITS as usize;
        let mut methods = [0 as c_long; 128 / BITS];
        let mask = served.map_or(ptr::null_mut(), |method| {
            let bit = usize::from(method.0 & 0x7f);
            methods[bit / BITS] = 1 << (bit % BITS);
            methods.as_mut_ptr()
        });
        // The kernel reassembles the SA's tables, and refuses RMPP for SMPs and PerfMgt.
        let rmpp = u8::from(agent.class == Class::SA);
        let (umad, class) = (&self.library.umad, agent.class.0.into());
        // SAFETY: the mask is null or 128 bits, and the OUI is three bytes; both outlive the call.
        let id = check(unsafe {
            match agent.oui {
                Some(mut oui) => {
                    umad.umad_register_oui(self.id, class, rmpp, oui.as_mut_ptr(), mask)
                }
                None => umad.umad_register(self.id, class, agent.version.into(), rmpp, mask),
            }
        })?;
        Ok(id as u32)
    }

    /// Sends a message once, through `buffer`.
    pub(in crate::umad) fn write(
        &self,
        buffer: &mut Buffer,
        agent: u32,
        to: &Address,
        message: &[u8],
        timeout: Duration,
    ) -> io::Result<()> {
        let len = c_int::try_from(message.len()).map_err(|_| io::ErrorKind::InvalidInput)?;
        // ibsim's shim reads a whole MAD, whatever the length.
        buffer.reserve(message.len().max(MAD_SIZE));
        *buffer.header() = ib_user_mad { addr: encode_address(to), ..Default::default() };
        buffer.words.as_mut_bytes()[self.offset..][..message.len()].copy_from_slice(message);
        let (umad, data) = (&self.library.umad, buffer.words.as_mut_ptr().cast());
        // SAFETY: the buffer holds a header and `len` bytes after it.
        check(unsafe { umad.umad_send(self.id, agent as c_int, data, len, millis(timeout), 0) })?;
        Ok(())
    }

    /// Reads one message if one is queued, growing the buffer to fit it.
    pub(in crate::umad) fn read(&self, buffer: &mut Buffer) -> io::Result<bool> {
        let mut room = MAD_SIZE;
        loop {
            buffer.reserve(room);
            let mut len = room as c_int;
            let data = buffer.words.as_mut_ptr().cast();
            // SAFETY: the buffer has room for a header and `len` bytes after it.
            match check(unsafe { self.library.umad.umad_recv(self.id, data, &mut len, 0) }) {
                Ok(_) => {
                    (buffer.offset, buffer.len) = (self.offset, room.min(len as usize));
                    return Ok(true);
                }
                Err(error) => match error.raw_os_error() {
                    Some(libc::EAGAIN | libc::EINTR) => return Ok(false),
                    // The message stays queued, and `len` is its size.
                    Some(libc::ENOSPC) if len > room as c_int => room = len as usize,
                    _ => return Err(error),
                },
            }
        }
    }

    /// Waits until one of at most two descriptors may be readable, or for `timeout`.
    ///
    /// This calls `poll` because umad_poll takes only one descriptor and hides POLLERR, and
    /// because ibsim's shim wraps no other way of waiting.
    pub(in crate::umad) fn wait(descriptors: &[Self], timeout: Duration) -> io::Result<()> {
        let mut fds = [libc::pollfd { fd: -1, events: libc::POLLIN, revents: 0 }; 2];
        let fds = &mut fds[..descriptors.len()];
        fds.iter_mut().zip(descriptors).for_each(|(poll, open)| poll.fd = open.fd);
        // A failure is a signal, or ibsim's way of timing out. The caller reads, and waits again.
        // SAFETY: the pointer and the length describe one slice.
        unsafe { libc::poll(fds.as_mut_ptr(), fds.len() as libc::nfds_t, millis(timeout)) };
        if fds.iter().any(|poll| poll.revents & (libc::POLLERR | libc::POLLNVAL) != 0) {
            return Err(io::Error::from_raw_os_error(libc::ENODEV));
        }
        Ok(())
    }
}

/// Rounds up, so that no short timeout becomes none.
fn millis(duration: Duration) -> c_int {
    duration.as_micros().div_ceil(1000).try_into().unwrap_or(c_int::MAX)
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        let _guard = self.library.lock();
        // SAFETY: the port is open, and is closed only here.
        unsafe { self.library.umad.umad_close_port(self.id) };
    }
}
