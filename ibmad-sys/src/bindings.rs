#[repr(C)]
#[derive(Default)]
pub struct __IncompleteArrayField<T>(::std::marker::PhantomData<T>, [T; 0]);
impl<T> __IncompleteArrayField<T> {
    #[inline]
    pub const fn new() -> Self {
        __IncompleteArrayField(::std::marker::PhantomData, [])
    }
    #[inline]
    pub fn as_ptr(&self) -> *const T {
        self as *const _ as *const T
    }
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self as *mut _ as *mut T
    }
    #[inline]
    pub unsafe fn as_slice(&self, len: usize) -> &[T] {
        ::std::slice::from_raw_parts(self.as_ptr(), len)
    }
    #[inline]
    pub unsafe fn as_mut_slice(&mut self, len: usize) -> &mut [T] {
        ::std::slice::from_raw_parts_mut(self.as_mut_ptr(), len)
    }
}
impl<T> ::std::fmt::Debug for __IncompleteArrayField<T> {
    fn fmt(&self, fmt: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        fmt.write_str("__IncompleteArrayField")
    }
}
pub type __u16 = ::std::os::raw::c_ushort;
pub type __u32 = ::std::os::raw::c_uint;
pub type __u64 = ::std::os::raw::c_ulonglong;
pub type __be16 = __u16;
pub type __be32 = __u32;
pub type __be64 = __u64;
#[repr(C, packed(4))]
#[derive(Copy, Clone)]
pub union umad_gid {
    pub raw: [u8; 16usize],
    pub raw_be16: [__be16; 8usize],
    pub global: umad_gid__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct umad_gid__bindgen_ty_1 {
    pub subnet_prefix: __be64,
    pub interface_id: __be64,
}
impl Default for umad_gid {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ib_mad_addr {
    pub qpn: __be32,
    pub qkey: __be32,
    pub lid: __be16,
    pub sl: u8,
    pub path_bits: u8,
    pub grh_present: u8,
    pub gid_index: u8,
    pub hop_limit: u8,
    pub traffic_class: u8,
    pub __bindgen_anon_1: ib_mad_addr__bindgen_ty_1,
    pub flow_label: __be32,
    pub pkey_index: u16,
    pub reserved: [u8; 6usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union ib_mad_addr__bindgen_ty_1 {
    pub gid: [u8; 16usize],
    pub ib_gid: umad_gid,
}
impl Default for ib_mad_addr__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for ib_mad_addr {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type ib_mad_addr_t = ib_mad_addr;
#[repr(C)]
pub struct ib_user_mad {
    pub agent_id: u32,
    pub status: u32,
    pub timeout_ms: u32,
    pub retries: u32,
    pub length: u32,
    pub addr: ib_mad_addr_t,
    pub data: __IncompleteArrayField<u8>,
}
impl Default for ib_user_mad {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct umad_port {
    pub ca_name: [::std::os::raw::c_char; 20usize],
    pub portnum: ::std::os::raw::c_int,
    pub base_lid: ::std::os::raw::c_uint,
    pub lmc: ::std::os::raw::c_uint,
    pub sm_lid: ::std::os::raw::c_uint,
    pub sm_sl: ::std::os::raw::c_uint,
    pub state: ::std::os::raw::c_uint,
    pub phys_state: ::std::os::raw::c_uint,
    pub rate: ::std::os::raw::c_uint,
    pub capmask: __be32,
    pub gid_prefix: __be64,
    pub port_guid: __be64,
    pub pkeys_size: ::std::os::raw::c_uint,
    pub pkeys: *mut u16,
    pub link_layer: [::std::os::raw::c_char; 20usize],
}
impl Default for umad_port {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type umad_port_t = umad_port;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct umad_ca {
    pub ca_name: [::std::os::raw::c_char; 20usize],
    pub node_type: ::std::os::raw::c_uint,
    pub numports: ::std::os::raw::c_int,
    pub fw_ver: [::std::os::raw::c_char; 20usize],
    pub ca_type: [::std::os::raw::c_char; 40usize],
    pub hw_ver: [::std::os::raw::c_char; 20usize],
    pub node_guid: __be64,
    pub system_guid: __be64,
    pub ports: [*mut umad_port_t; 10usize],
}
impl Default for umad_ca {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type umad_ca_t = umad_ca;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct umad_device_node {
    pub next: *mut umad_device_node,
    pub ca_name: *const ::std::os::raw::c_char,
}
impl Default for umad_device_node {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub struct Umad {
    __library: ::libloading::Library,
    pub umad_init: unsafe extern "C" fn() -> ::std::os::raw::c_int,
    pub umad_get_ca: unsafe extern "C" fn(
        ca_name: *const ::std::os::raw::c_char,
        ca: *mut umad_ca_t,
    ) -> ::std::os::raw::c_int,
    pub umad_release_ca: unsafe extern "C" fn(ca: *mut umad_ca_t) -> ::std::os::raw::c_int,
    pub umad_get_port: unsafe extern "C" fn(
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
        port: *mut umad_port_t,
    ) -> ::std::os::raw::c_int,
    pub umad_release_port: unsafe extern "C" fn(port: *mut umad_port_t) -> ::std::os::raw::c_int,
    pub umad_open_port: unsafe extern "C" fn(
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_close_port:
        unsafe extern "C" fn(portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int,
    pub umad_size: unsafe extern "C" fn() -> usize,
    pub umad_send: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        agentid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
        retries: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_recv: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: *mut ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_get_fd: unsafe extern "C" fn(portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int,
    pub umad_register: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        mgmt_version: ::std::os::raw::c_int,
        rmpp_version: u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int,
    pub umad_register_oui: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        rmpp_version: u8,
        oui: *mut u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int,
    pub umad_get_ca_device_list: unsafe extern "C" fn() -> *mut umad_device_node,
    pub umad_free_ca_device_list: unsafe extern "C" fn(head: *mut umad_device_node),
}
impl Umad {
    pub unsafe fn new<P>(path: P) -> Result<Self, ::libloading::Error>
    where
        P: AsRef<::std::ffi::OsStr>,
    {
        let path = path.as_ref();
        let library = ::libloading::Library::new(path)?;
        Self::from_library(library)
    }
    pub unsafe fn from_library<L>(library: L) -> Result<Self, ::libloading::Error>
    where
        L: Into<::libloading::Library>,
    {
        let __library = library.into();
        let umad_init = __library.get(b"umad_init\0").map(|sym| *sym)?;
        let umad_get_ca = __library.get(b"umad_get_ca\0").map(|sym| *sym)?;
        let umad_release_ca = __library.get(b"umad_release_ca\0").map(|sym| *sym)?;
        let umad_get_port = __library.get(b"umad_get_port\0").map(|sym| *sym)?;
        let umad_release_port = __library.get(b"umad_release_port\0").map(|sym| *sym)?;
        let umad_open_port = __library.get(b"umad_open_port\0").map(|sym| *sym)?;
        let umad_close_port = __library.get(b"umad_close_port\0").map(|sym| *sym)?;
        let umad_size = __library.get(b"umad_size\0").map(|sym| *sym)?;
        let umad_send = __library.get(b"umad_send\0").map(|sym| *sym)?;
        let umad_recv = __library.get(b"umad_recv\0").map(|sym| *sym)?;
        let umad_get_fd = __library.get(b"umad_get_fd\0").map(|sym| *sym)?;
        let umad_register = __library.get(b"umad_register\0").map(|sym| *sym)?;
        let umad_register_oui = __library.get(b"umad_register_oui\0").map(|sym| *sym)?;
        let umad_get_ca_device_list =
            __library.get(b"umad_get_ca_device_list\0").map(|sym| *sym)?;
        let umad_free_ca_device_list =
            __library.get(b"umad_free_ca_device_list\0").map(|sym| *sym)?;
        Ok(Umad {
            __library,
            umad_init,
            umad_get_ca,
            umad_release_ca,
            umad_get_port,
            umad_release_port,
            umad_open_port,
            umad_close_port,
            umad_size,
            umad_send,
            umad_recv,
            umad_get_fd,
            umad_register,
            umad_register_oui,
            umad_get_ca_device_list,
            umad_free_ca_device_list,
        })
    }
    pub unsafe fn umad_init(&self) -> ::std::os::raw::c_int {
        (self.umad_init)()
    }
    pub unsafe fn umad_get_ca(
        &self,
        ca_name: *const ::std::os::raw::c_char,
        ca: *mut umad_ca_t,
    ) -> ::std::os::raw::c_int {
        (self.umad_get_ca)(ca_name, ca)
    }
    pub unsafe fn umad_release_ca(&self, ca: *mut umad_ca_t) -> ::std::os::raw::c_int {
        (self.umad_release_ca)(ca)
    }
    pub unsafe fn umad_get_port(
        &self,
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
        port: *mut umad_port_t,
    ) -> ::std::os::raw::c_int {
        (self.umad_get_port)(ca_name, portnum, port)
    }
    pub unsafe fn umad_release_port(&self, port: *mut umad_port_t) -> ::std::os::raw::c_int {
        (self.umad_release_port)(port)
    }
    pub unsafe fn umad_open_port(
        &self,
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_open_port)(ca_name, portnum)
    }
    pub unsafe fn umad_close_port(&self, portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int {
        (self.umad_close_port)(portid)
    }
    pub unsafe fn umad_size(&self) -> usize {
        (self.umad_size)()
    }
    pub unsafe fn umad_send(
        &self,
        portid: ::std::os::raw::c_int,
        agentid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
        retries: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_send)(portid, agentid, umad, length, timeout_ms, retries)
    }
    pub unsafe fn umad_recv(
        &self,
        portid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: *mut ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_recv)(portid, umad, length, timeout_ms)
    }
    pub unsafe fn umad_get_fd(&self, portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int {
        (self.umad_get_fd)(portid)
    }
    pub unsafe fn umad_register(
        &self,
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        mgmt_version: ::std::os::raw::c_int,
        rmpp_version: u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int {
        (self.umad_register)(portid, mgmt_class, mgmt_version, rmpp_version, method_mask)
    }
    pub unsafe fn umad_register_oui(
        &self,
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        rmpp_version: u8,
        oui: *mut u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int {
        (self.umad_register_oui)(portid, mgmt_class, rmpp_version, oui, method_mask)
    }
    pub unsafe fn umad_get_ca_device_list(&self) -> *mut umad_device_node {
        (self.umad_get_ca_device_list)()
    }
    pub unsafe fn umad_free_ca_device_list(&self, head: *mut umad_device_node) {
        (self.umad_free_ca_device_list)(head)
    }
}
